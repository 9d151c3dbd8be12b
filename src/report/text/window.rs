//! The part of a file that a diagnostic shows: the marked lines, trimmed where they are long.

use std::ops::Range;

use crate::alphabet::printable::printable_char;
use crate::source::SourceFile;

/// A line is trimmed to about this many columns, around the ends of its marks.
const WIDTH: usize = 100;
/// However many ends there are, this many characters are kept on each side of each.
const LEAST_MARGIN: usize = 12;
/// A gap of up to this many bytes is shown, since an ellipsis would save little and hide much.
const SHORT_GAP: usize = 24;

#[derive(Debug)]
pub struct Window {
    pub text: String,
    pub first_line: usize,
    /// The marks that were asked for, in the same order, as ranges of `text`.
    pub marks: Vec<Range<usize>>,
}

impl Window {
    pub fn around(file: &SourceFile, marks: &[Range<usize>]) -> Self {
        let source = file.text.as_str();
        let ends: Vec<usize> = (marks.iter())
            .flat_map(|mark| [mark.start, mark.end.max(mark.start)])
            .map(|offset| source.floor_char_boundary(offset))
            .collect();
        let first = ends.iter().copied().min().unwrap_or(0);
        let last = ends.iter().copied().max().unwrap_or(0);

        let mut text = String::new();
        let mut moved = vec![None; ends.len()];
        let mut start = source[..first].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        loop {
            let end = source[start..].find(['\n', '\r']).map_or(source.len(), |at| start + at);
            copy_line(source, start..end, &ends, &mut moved, &mut text);
            start = end + if source[end..].starts_with("\r\n") { 2 } else { 1 };
            if start > last {
                break;
            }
            text.push('\n');
        }
        let at = |offset: Option<usize>| offset.unwrap_or(text.len());
        let marks = moved.chunks(2).map(|mark| at(mark[0])..at(mark[1])).collect();
        Self { text, first_line: file.position(first).0, marks }
    }
}

/// Appends what is kept of a line, and notes in `moved` where each of `ends` has gone.
fn copy_line(
    source: &str,
    line: Range<usize>,
    ends: &[usize],
    moved: &mut [Option<usize>],
    text: &mut String,
) {
    let mut note = |offset: usize, now: usize| {
        for (&end, moved) in ends.iter().zip(moved.iter_mut()) {
            if end <= offset {
                moved.get_or_insert(now);
            }
        }
    };
    let mut copied = line.start;
    for piece in kept_pieces(source, line.clone(), ends) {
        if piece.start > copied {
            text.push('…');
        }
        for (offset, character) in source[piece.clone()].char_indices() {
            note(piece.start + offset, text.len());
            text.push(printable_char(character));
        }
        copied = piece.end;
    }
    if copied < line.end {
        text.push('…');
    }
    note(line.end, text.len());
}

/// Ascending, and apart from each other.
fn kept_pieces(source: &str, line: Range<usize>, ends: &[usize]) -> Vec<Range<usize>> {
    let mut centres: Vec<_> =
        ends.iter().copied().filter(|end| (line.start..=line.end).contains(end)).collect();
    centres.sort_unstable();
    if centres.is_empty() {
        centres.push(line.start);
    }
    let with_margin = |margin: usize| {
        let mut pieces: Vec<Range<usize>> = Vec::new();
        for &centre in &centres {
            let before = source[line.start..centre].chars().rev().take(margin).map(char::len_utf8);
            let after = source[centre..line.end].chars().take(margin).map(char::len_utf8);
            let piece = centre - before.sum::<usize>()..centre + after.sum::<usize>();
            match pieces.last_mut() {
                Some(last) if piece.start <= last.end + SHORT_GAP => last.end = piece.end,
                _ => pieces.push(piece),
            }
        }
        pieces
    };
    let fits = |pieces: &Vec<Range<usize>>| {
        // Near enough: East Asian scripts, which take two columns, start here.
        let columns = |character| if character < '\u{2E80}' { 1 } else { 2 };
        let characters = pieces.iter().flat_map(|piece| source[piece.clone()].chars());
        characters.map(columns).sum::<usize>() <= WIDTH
    };
    let widest = (LEAST_MARGIN..=WIDTH).rev().map(with_margin).find(fits);
    widest.unwrap_or_else(|| with_margin(LEAST_MARGIN))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `«…»` marks a range, in the input and in the window.
    fn shown(marked: &str) -> (usize, String) {
        let start = marked.find('«').unwrap();
        let end = marked.find('»').unwrap() - '«'.len_utf8();
        let file = SourceFile::from_text("a.md", marked.replace(['«', '»'], ""));
        let Window { mut text, first_line, marks } =
            Window::around(&file, std::slice::from_ref(&(start..end)));
        text.insert(marks[0].end, '»');
        text.insert(marks[0].start, '«');
        (first_line, text)
    }

    #[test]
    fn shows_the_marked_lines() {
        for (marked, line, window) in [
            ("a\nb «c» d\ne", 2, "b «c» d"),
            ("a\r\nb «c\r\nd» e\r\nf", 2, "b «c\nd» e"),
            ("a«»", 1, "a«»"),
            ("«»", 1, "«»"),
            ("\x1b[31m\t«式»", 1, "␛[31m «式»"),
        ] {
            assert_eq!(shown(marked), (line, window.into()), "{marked:?}");
        }
    }

    #[test]
    fn trims_a_long_line_around_both_ends_of_the_mark() {
        let (long, kept) = ("é".repeat(500), "é".repeat(WIDTH / 4));
        let (_, window) = shown(&format!("{long}«{long}»{long}"));
        assert_eq!(window, format!("…{kept}«{kept}…{kept}»{kept}…"));
    }
}
