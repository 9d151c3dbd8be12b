//! Telling sentences from formulas, for when a delimiter may have lost its partner.

/// Words that formulas have too, typed without their backslash.
const OPERATORS: [&str; 22] = [
    "arg", "argmax", "argmin", "const", "cos", "cov", "det", "diag", "erf", "exp", "inf", "lim",
    "log", "max", "min", "mod", "sin", "sup", "tan", "tanh", "trace", "var",
];
const SHORT_WORDS: [&str; 12] =
    ["as", "be", "if", "in", "is", "it", "of", "on", "or", "so", "to", "we"];

/// What stands outside all braces, with each command reduced to its backslash.
pub struct Bare(String);

impl Bare {
    pub fn of(text: &str) -> Self {
        let (mut bare, mut depth) = (String::new(), 0_usize);
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            match c {
                '\\' if characters.next_if(|c| !c.is_ascii_alphabetic()).is_some() => {}
                '\\' => while characters.next_if(char::is_ascii_alphabetic).is_some() {},
                '%' => while characters.next_if(|&c| c != '\n').is_some() {},
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                // An unclosed brace hides no more than its paragraph.
                '\n' if characters.peek() == Some(&'\n') => depth = 0,
                _ => {}
            }
            if depth == 0 {
                bare.push(c);
            }
        }
        Self(bare)
    }

    pub fn has_word(&self) -> bool {
        has_word(&self.0)
    }

    /// Two words in a row, or a script that needs no spaces.
    pub fn has_phrase(&self) -> bool {
        has_phrase(&self.0)
    }

    /// Whether some line reads as text and not as a row of a formula.
    pub fn has_sentence(&self) -> bool {
        let is_text = |line: &str| has_phrase(line) || has_word(line) && !has_signs(line);
        self.0.lines().any(|line| line.contains('$') || is_text(line))
    }

    pub fn has_signs(&self) -> bool {
        has_signs(&self.0)
    }
}

fn has_signs(text: &str) -> bool {
    text.contains(['\\', '=', '^', '_', '+', '}'])
}

fn has_word(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(is_word)
}

fn has_phrase(text: &str) -> bool {
    let tokens = text.split_whitespace().map(|token| token.trim_matches([',', '.', ':', '*']));
    let words = tokens.map(is_word);
    words.clone().zip(words.skip(1)).any(|(first, second)| first && second)
        || text.contains(|c| matches!(c, '\u{3040}'..='\u{D7AF}'))
}

fn is_word(token: &str) -> bool {
    if token.contains(|c| matches!(c, '\u{400}'..='\u{1CFF}' | '\u{3040}'..='\u{D7AF}')) {
        return true;
    }
    let lower = token.to_lowercase();
    token.chars().all(char::is_alphabetic)
        && token.chars().skip(1).all(char::is_lowercase)
        && lower.contains(['a', 'e', 'i', 'o', 'u'])
        && (lower.len() > 2 && !OPERATORS.contains(&&*lower) || SHORT_WORDS.contains(&&*lower))
}

/// One space for each run of them, and `"\n\n"` for each paragraph break.
pub fn tidy(text: &str) -> String {
    let (mut tidy, mut gap) = (String::new(), None);
    let close = |tidy: &mut String, gap: Option<usize>| {
        tidy.push_str(gap.map_or("", |breaks| if breaks > 1 { "\n\n" } else { " " }));
    };
    for c in text.chars() {
        if c.is_whitespace() {
            *gap.get_or_insert(0) += usize::from(c == '\n');
        } else {
            close(&mut tidy, gap.take());
            tidy.push(c);
        }
    }
    close(&mut tidy, gap);
    tidy
}
