//! The part of a file that an `include` directive asks for.

use std::ops::Range;

/// By default, all of it. Lines count from 0, or back from the end if negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Excerpt {
    pub start_line: Option<isize>,
    pub end_line: Option<isize>,
    pub start_after: Option<String>,
    pub end_before: Option<String>,
}

impl Excerpt {
    /// Where it is in `text`, or the marker that is not there.
    pub fn within(&self, text: &str) -> Result<Range<usize>, &str> {
        let start_of = |line: isize| {
            let lines = text.split_inclusive('\n').map(str::len);
            match usize::try_from(line) {
                Ok(line) => lines.take(line).sum(),
                Err(_) => text.len() - lines.rev().take(line.unsigned_abs()).sum::<usize>(),
            }
        };
        let mut start = self.start_line.map_or(0, start_of);
        let mut end = self.end_line.map_or(text.len(), start_of).max(start);
        if let Some(marker) = &self.start_after {
            start += locate(&text[start..end], marker)?.end;
        }
        if let Some(marker) = &self.end_before {
            end = start + locate(&text[start..end], marker)?.start;
        }
        Ok(start..end)
    }
}

/// In MyST, whose options are YAML, a marker may stand in quotes.
fn locate<'a>(text: &str, marker: &'a str) -> Result<Range<usize>, &'a str> {
    let find = |marker: &str| text.find(marker).map(|at| at..at + marker.len());
    find(marker).or_else(|| find(marker.trim_matches(['"', '\'']))).ok_or(marker)
}
