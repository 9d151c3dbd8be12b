//! Text, and the protocol's positions in it.

use std::ops::Range;

use lsp_types::{Position, PositionEncodingKind, TextDocumentContentChangeEvent};

use super::surrogates;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    /// The first that the client offers; every client has UTF-16.
    pub fn among(offered: &[PositionEncodingKind]) -> Self {
        let known = |kind: &PositionEncodingKind| {
            [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| it.kind() == *kind)
        };
        offered.iter().find_map(known).unwrap_or_default()
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }

    /// The position of `offset`, whose line is known and counted from 0.
    pub fn position(self, text: &str, line: usize, offset: usize) -> Position {
        let before = text[..offset].chars().rev().take_while(|it| !matches!(it, '\n' | '\r'));
        Position::new(line as u32, before.map(|it| self.width(it)).sum::<usize>() as u32)
    }
}

#[derive(Clone, Debug)]
pub struct Text {
    string: String,
    line_starts: Vec<usize>,
    encoding: Encoding,
}

impl Text {
    pub fn new(string: String, encoding: Encoding) -> Self {
        let ends = string.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = ends.filter(|&at| !string[at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(ends.map(|at| at + 1)).collect();
        Self { string, line_starts, encoding }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.string.floor_char_boundary(offset);
        self.encoding.position(&self.string, self.line_of(offset), offset)
    }

    pub fn range(&self, range: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line, or of the text, is that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.line(position.line as usize);
        let mut width = 0;
        let is_past = |&(_, character): &(usize, char)| {
            width += self.encoding.width(character);
            width > position.character as usize
        };
        let past = self.string[line.clone()].char_indices().find(is_past);
        past.map_or(line.end, |(at, _)| line.start + at)
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// Without its ending. A line past the last is empty, and at the end.
    pub fn line(&self, number: usize) -> Range<usize> {
        let start_of = |line| self.line_starts.get(line).copied().unwrap_or(self.string.len());
        let start = start_of(number);
        let whole = &self.string[start..start_of(number.saturating_add(1))];
        start..start + whole.trim_end_matches(['\n', '\r']).len()
    }

    /// How the first line ends.
    pub fn line_ending(&self) -> &str {
        self.line_starts.get(1).map_or("\n", |&next| &self.string[self.line(0).end..next])
    }

    pub fn apply(&mut self, change: TextDocumentContentChangeEvent) {
        match change.range.map(|it| (it.start.min(it.end), it.start.max(it.end))) {
            None => self.string = change.text,
            Some((start, end)) if self.encoding == Encoding::Utf16 => {
                self.splice_units(start, end, &change.text);
            }
            Some((start, end)) => {
                self.string.replace_range(self.offset(start)..self.offset(end), &change.text);
            }
        }
        *self = Self::new(std::mem::take(&mut self.string), self.encoding);
    }

    /// An edit may take a surrogate pair apart, or complete one, so its neighbours are recoded too.
    fn splice_units(&mut self, start: Position, end: Position, text: &str) {
        let from = self.string.floor_char_boundary(self.offset(start).saturating_sub(1));
        let to = self.string.ceil_char_boundary((self.offset(end) + 1).min(self.string.len()));
        let index = |position: Position| {
            let at = self.offset(position);
            let is_within_pair = self.string[at..].starts_with(|it: char| it.len_utf16() == 2)
                && self.position(at) < position;
            self.string[from..at].encode_utf16().count() + usize::from(is_within_pair)
        };
        let mut units: Vec<_> = surrogates::units(&self.string[from..to]).collect();
        units.splice(index(start)..index(end), surrogates::units(text));
        self.string.replace_range(from..to, &surrogates::text(units.into_iter()));
    }
}

/// The least stretch of `old` and of `new` outside which the two are the same.
pub fn difference(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    let same = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(same).sum();
    let ends = old[start..].chars().rev().zip(new[start..].chars().rev());
    let end: usize = ends.map_while(same).sum();
    (start..old.len() - end, start..new.len() - end)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIXED: &str = "é𝑥=1\r\nb\rc\n";

    #[test]
    fn columns_count_the_units_of_the_encoding() {
        let equals = MIXED.find('=').unwrap();
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)]
        {
            let text = Text::new(MIXED.into(), encoding);
            assert_eq!(text.position(equals), Position::new(0, column));
            assert_eq!(text.offset(Position::new(0, column)), equals);
            assert_eq!(text.position(MIXED.find('c').unwrap()), Position::new(2, 0));
        }
    }

    #[test]
    fn a_position_that_is_none_is_moved_back() {
        let text = Text::new(MIXED.into(), Encoding::Utf16);
        assert_eq!(text.offset(Position::new(0, 2)), "é".len());
        assert_eq!(text.offset(Position::new(0, 99)), MIXED.find('\r').unwrap());
        assert_eq!(text.offset(Position::new(u32::MAX, u32::MAX)), MIXED.len());
    }

    #[test]
    fn halves_of_a_surrogate_pair_come_apart_and_together() {
        let mut text = Text::new("a𝑥b".into(), Encoding::Utf16);
        let mut edit = |start: u32, end: u32, escaped: &str| {
            let at = |column| format!(r#"{{"line": 0, "character": {column}}}"#);
            let (start, end) = (at(start), at(end));
            let json =
                format!(r#"{{"range": {{"start": {start}, "end": {end}}}, "text": "{escaped}"}}"#);
            text.apply(serde_json::from_slice(&surrogates::stood_in_for(json.as_bytes())).unwrap());
            text.as_str().to_owned()
        };
        assert_eq!(edit(2, 3, r"\udc66"), "a𝑦b");
        assert_eq!(edit(1, 2, "").encode_utf16().count(), 3);
        assert_eq!(edit(1, 1, r"\ud835"), "a𝑦b");
        assert_eq!(edit(3, 4, r"\ud835\udc65\\ud835"), r"a𝑦𝑥\ud835");
    }

    #[test]
    fn a_difference_is_whole_characters() {
        assert_eq!(difference("aéb", "aèb"), (1..3, 1..3));
        assert_eq!(difference("aa", "aaa"), (2..2, 2..3));
    }
}
