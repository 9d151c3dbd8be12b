//! Lines with their indentation, which is what gives reStructuredText its structure.

use std::ops::Range;

const TAB: usize = 8;

/// What is left of a line without the spaces round it and the markers that were read.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub start: usize,
    pub column: usize,
}

impl<'a> Line<'a> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Without its first `length` bytes and the spaces after them.
    pub fn after(self, length: usize) -> Self {
        let text = self.text[length..].trim_start_matches([' ', '\t', '\x0B', '\x0C']);
        let passed = &self.text[..self.text.len() - text.len()];
        let advance = |column, c| if c == '\t' { column / TAB * TAB + TAB } else { column + 1 };
        Self {
            text,
            start: self.start + passed.len(),
            column: passed.chars().fold(self.column, advance),
        }
    }
}

pub fn of(text: &str) -> Vec<Line<'_>> {
    let mut end = 0;
    let line = |whole: &'_ str| {
        let start = end;
        end += whole.len();
        Line { text: text[start..end].trim_end(), start, column: 0 }.after(0)
    };
    text.split_inclusive('\n').map(line).collect()
}

/// The least indentation.
pub fn margin(lines: &[Line]) -> Option<usize> {
    lines.iter().filter(|line| !line.is_blank()).map(|line| line.column).min()
}

/// The first lines, as far as they are blank or indented to `column` or further.
pub fn indented<'l, 'a>(lines: &'l [Line<'a>], column: usize) -> &'l [Line<'a>] {
    &lines[..lines.iter().take_while(|line| line.is_blank() || line.column >= column).count()]
}

/// The lines up to the first blank one.
pub fn unbroken<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    &lines[..lines.iter().take_while(|line| !line.is_blank()).count()]
}

/// A body that starts on the line of its marker, in whatever column.
pub fn hanging<'a>(first: Line<'a>, rest: &[Line<'a>]) -> Vec<Line<'a>> {
    let first = Line { column: margin(rest).unwrap_or(first.column), ..first };
    std::iter::once(first).chain(rest.iter().copied()).collect()
}

pub fn range(lines: &[Line]) -> Range<usize> {
    lines.first().zip(lines.last()).map_or(0..0, |(first, last)| first.start..last.end())
}
