//! The editor ends every line with `\n`. A file may end each in its own way, and keeps that.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

/// A range of a text, and what takes its place.
pub type Splice = (Range<usize>, String);

pub fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Each line with its end, and where it starts.
pub fn located(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}

/// The splices are in order and do not overlap.
pub fn spliced(text: &str, splices: &[Splice]) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in splices {
        result.extend([&text[copied..range.start], replacement]);
        copied = range.end;
    }
    result + &text[copied..]
}

/// The edits of `stored` that make the editor show `edited`, and touch nothing else.
pub fn edits(stored: &str, edited: &str) -> Vec<Splice> {
    // Where the editor has each line end that is stored as two bytes.
    let doubled: Vec<_> =
        stored.match_indices("\r\n").enumerate().map(|(nth, (at, _))| at - nth).collect();
    let offset = |at: usize| at + doubled.partition_point(|&end| end < at);
    let in_stored = |(range, text): Splice| {
        let range = offset(range.start)..offset(range.end);
        let line_end = line_end_near(stored, range.start);
        (range, text.replace('\n', line_end))
    };
    differences(&plain(stored), edited).into_iter().map(in_stored).collect()
}

fn line_end_near(text: &str, at: usize) -> &'static str {
    let next = text[at..].find(['\r', '\n']).map(|length| at + length);
    match next.or_else(|| text.find(['\r', '\n'])).map(|end| &text.as_bytes()[end..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

fn differences(old: &str, new: &str) -> Vec<Splice> {
    let [olds, news] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let starts: Vec<_> = located(old).map(|line| line.0).chain([old.len()]).collect();
    let splice = |from: Range<usize>, to: Range<usize>| {
        narrowed(old, starts[from.start]..starts[from.end], &news[to].concat())
    };
    let mut splices = Vec::new();
    for change in similar::capture_diff_slices(Algorithm::Myers, &olds, &news) {
        match change.as_tag_tuple() {
            (DiffTag::Equal, ..) => {}
            (_, from, to) if from.len() == to.len() => {
                splices.extend(from.zip(to).map(|(from, to)| splice(from..from + 1, to..to + 1)));
            }
            (_, from, to) => splices.push(splice(from, to)),
        }
    }
    splices
}

/// Without the start and the end that stay as they are.
fn narrowed(text: &str, range: Range<usize>, new: &str) -> Splice {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let old = &text[range.clone()];
    let head = shared(old.chars().zip(new.chars()));
    let tail = shared(old[head..].chars().rev().zip(new[head..].chars().rev()));
    (range.start + head..range.end - tail, new[head..new.len() - tail].into())
}
