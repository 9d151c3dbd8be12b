//! Prose in the one form in which phrases are looked for.

/// What ends a clause, in English, Japanese and Chinese.
const CLAUSE_ENDS: [char; 13] =
    ['.', ',', ';', ':', '?', '!', '(', '。', '．', '、', '，', '；', '：'];

/// In small letters and without emphasis, with one space for each gap, a full stop for a paragraph
/// break, and contractions spelled out.
pub fn normalised(text: &str) -> String {
    let (mut plain, mut newlines) = (String::with_capacity(text.len()), 0);
    for symbol in text.chars().filter(|it| !"*_\"".contains(*it)) {
        newlines = if symbol == '\n' { newlines + 1 } else { 0 };
        match symbol {
            '\n' if newlines == 2 => plain += ". ",
            '’' => plain.push('\''),
            _ if !symbol.is_whitespace() && symbol != '~' => plain.extend(symbol.to_lowercase()),
            _ if plain.ends_with(' ') => {}
            _ => plain.push(' '),
        }
    }
    const SPELLINGS: [(&str, &str); 7] = [
        ("can't", "can not"),
        ("cannot", "can not"),
        ("won't", "will not"),
        ("n't", " not"),
        ("i.i.d.", "iid"),
        ("i.i.d", "iid"),
        ("without loss of generality", "wlog"),
    ];
    let respelled = |text: String, (old, new): &(&str, &str)| {
        if text.contains(old) { text.replace(old, new) } else { text }
    };
    SPELLINGS.iter().fold(plain, respelled)
}

/// A run of Japanese or Chinese is one word.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty())
}

/// Whether a word is the known one. Latin words match whole, and a final `*` takes any ending.
pub fn is_form_of(word: &str, known: &str) -> bool {
    match known.strip_suffix('*') {
        Some(stem) => word.starts_with(stem),
        None if known.is_ascii() => word == known,
        None => !word.is_ascii() && word.contains(known),
    }
}

/// The same for a list of known words with a space between each two.
pub fn is_among(word: &str, known: &str) -> bool {
    known.split(' ').any(|it| is_form_of(word, it))
}

pub fn clauses(text: &str) -> impl Iterator<Item = &str> {
    text.split(CLAUSE_ENDS)
}

pub fn last_clause(text: &str) -> &str {
    text.rsplit(CLAUSE_ENDS).next().unwrap_or_default()
}

pub fn first_clause(text: &str) -> &str {
    text.split(CLAUSE_ENDS).next().unwrap_or_default()
}

pub fn last_sentence(text: &str) -> &str {
    text.rsplit(['.', '?', '!', '。', '．']).next().unwrap_or_default()
}

/// Whether it is in a script without spaces, as Japanese and Chinese are.
pub fn is_unspaced(text: &str) -> bool {
    text.chars().any(|it| ('\u{3040}'..='\u{9FFF}').contains(&it))
}
