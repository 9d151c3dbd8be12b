//! What the start of a line makes of it. Each function gives the length of its marker.

/// `marker`, if a space or the end of the line follows it.
fn spaced(text: &str, length: usize) -> Option<usize> {
    text[length..].chars().next().is_none_or(char::is_whitespace).then_some(length)
}

pub fn word(text: &str, word: &str) -> Option<usize> {
    text.starts_with(word).then(|| spaced(text, word.len()))?
}

pub fn bullet(text: &str) -> Option<usize> {
    ["-", "*", "+", "•", "‣", "⁃"].iter().find_map(|bullet| word(text, bullet))
}

/// `1.`, `a)`, `(iv)`, `#.`.
pub fn enumerator(text: &str) -> Option<usize> {
    let marker = text.split(char::is_whitespace).next()?;
    let number = match marker.strip_prefix('(') {
        Some(rest) => rest.strip_suffix(')')?,
        None => marker.strip_suffix(['.', ')'])?,
    };
    let is_of = |digits: &str| !number.is_empty() && number.chars().all(|c| digits.contains(c));
    let is_single = matches!(number.as_bytes(), [b'#' | b'a'..=b'z' | b'A'..=b'Z']);
    (is_single || ["0123456789", "ivxlcdm", "IVXLCDM"].into_iter().any(is_of))
        .then_some(marker.len())
}

/// `:name:`, in which there may be spaces, and colons that start no role.
pub fn field(text: &str) -> Option<usize> {
    let name = text.strip_prefix(':').filter(|name| !name.starts_with([':', ' ']))?;
    let is_end = |&at: &usize| {
        let next = name[at + 1..].chars().next();
        !name[..at].ends_with('\\') && next.is_none_or(|c| c == '`' || c.is_whitespace())
    };
    let end = name.match_indices(':').map(|(at, _)| at).find(is_end)?;
    spaced(text, end + 2).filter(|_| !name[..end].ends_with(' '))
}

/// Letters and digits, with single signs between them.
pub fn name(text: &str) -> usize {
    let (mut end, mut follows_sign) = (0, true);
    for (at, c) in text.char_indices() {
        if c.is_alphanumeric() {
            (end, follows_sign) = (at + c.len_utf8(), false);
        } else if "-._+:".contains(c) && !follows_sign {
            follows_sign = true;
        } else {
            break;
        }
    }
    end
}

/// `[1]`, `[#]`, `[#note]`, `[*]` or a citation's `[Name]`.
pub fn footnote(text: &str) -> Option<usize> {
    let (label, _) = text.strip_prefix('[')?.split_once(']')?;
    let named = label.strip_prefix('#').unwrap_or(label);
    let is_label = label == "*" || !label.is_empty() && name(named) == named.len();
    spaced(text, label.len() + 2).filter(|_| is_label)
}

/// The `|name|` that a substitution defines.
pub fn substitution(text: &str) -> Option<usize> {
    spaced(text, text.strip_prefix('|')?.find('|')? + 2)
}

/// `name::`, with its name.
pub fn directive(text: &str) -> Option<(&str, usize)> {
    let (name, rest) = text.split_at(name(text));
    let rest = rest.strip_prefix(' ').unwrap_or(rest).strip_prefix("::")?;
    Some((name, spaced(text, text.len() - rest.len()).filter(|_| !name.is_empty())?))
}

/// The sign of a line that is one sign over and over, as under a title.
pub fn adornment(text: &str) -> Option<char> {
    let sign = text.chars().next().filter(char::is_ascii_punctuation)?;
    text.chars().all(|c| c == sign).then_some(sign)
}
