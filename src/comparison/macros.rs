//! The edit of a macro, found among the changed lines of whatever file defines it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::restoring::{Culprit, restoring};
use super::statements::{Part, Statements};
use super::{Version, tokens};
use crate::finding::Edit;
use crate::source::{Loader, Place, SourceFile};

/// How far before an edit the name of its macro may stand, in bytes.
const LONGEST_DEFINITION: usize = 1000;

pub struct Definitions<'a> {
    read: BTreeSet<&'a PathBuf>,
    loaders: [&'a Loader; 2],
    formulas: &'a Statements<'a>,
    /// Lines as they were and as they are. Few runs need them.
    changes: OnceCell<Vec<[Place; 2]>>,
}

impl<'a> Definitions<'a> {
    pub fn new(before: &Version<'a>, now: &Version<'a>, formulas: &'a Statements<'a>) -> Self {
        let (read, loaders) = (now.read.iter().copied().collect(), [before.loader, now.loader]);
        Self { read, loaders, formulas, changes: OnceCell::new() }
    }

    /// For a part that is typed as it was, and reads differently.
    pub fn culprit(&self, old: &Part, new: &Part) -> Option<Culprit> {
        let [before, now] = [old, new].map(|part| &part.excerpt.snippet.macros);
        let name = now.redefined_in(new.excerpt.text(), before)?;
        let named = self.changes().iter().filter_map(|it| Some((self.naming(name, &it[1])?, it)));
        let (named_at, [was, is]) =
            named.min_by_key(|(at, it)| it[1].range.start.saturating_sub(*at))?;
        let [was_text, is_text] = [was, is].map(|it| it.text());
        let edits = vec![Edit { place: is.clone(), replacement: was_text.into() }];
        Some(Culprit {
            place: is.clone(),
            label: format!("`\\{name}` was edited here"),
            within: Place { range: named_at..is.range.end, ..is.clone() },
            was_within: was.clone(),
            source_was: Some(was_text.split_whitespace().collect::<Vec<_>>().join(" ")),
            fix: Some(restoring(edits, is_text, was_text)),
        })
    }

    /// Where the name last stands before the end of these lines, other than in a formula.
    fn naming(&self, name: &str, lines: &Place) -> Option<usize> {
        let text = &lines.file.text[..lines.range.end];
        let start = text.floor_char_boundary(lines.range.start.saturating_sub(LONGEST_DEFINITION));
        let is_naming = |&at: &usize| {
            let end = at + name.len();
            !text[..at].ends_with(char::is_alphabetic)
                && !text[end..].starts_with(char::is_alphabetic)
                && self.formulas.around(&lines.file.path, &(at..end)).is_none()
        };
        let is_formula = self.formulas.around(&lines.file.path, &lines.range).is_some();
        let mut places = text[start..].rmatch_indices(name).map(|(at, _)| start + at);
        places.find(is_naming).filter(|at| !is_formula || lines.range.contains(at))
    }

    fn changes(&self) -> &[[Place; 2]] {
        let of_file = |path: &&PathBuf| match self.loaders.map(|loader| loader.read(path)) {
            [Some(old), Some(new)] if old.text != new.text => changed_lines([old, new]),
            _ => Vec::new(),
        };
        self.changes.get_or_init(|| self.read.iter().flat_map(of_file).collect())
    }
}

/// Line by line where their number stays, and without the indentation and the last line end.
fn changed_lines(files: [Arc<SourceFile>; 2]) -> Vec<[Place; 2]> {
    let [old, new] = files.each_ref().map(|file| Vec::from_iter(file.text.lines().map(str::trim)));
    let place = |file: &Arc<SourceFile>, lines: &[&str]| {
        let start = |line: &str| line.as_ptr().addr() - file.text.as_ptr().addr();
        let (first, last) = (lines.first()?, lines.last()?);
        Some(Place { file: file.clone(), range: start(first)..start(last) + last.len() })
    };
    let singly = |(removed, added): (Range<usize>, Range<usize>)| {
        if removed.len() == added.len() {
            return removed.zip(added).map(|(a, b)| (a..a + 1, b..b + 1)).collect();
        }
        // With the line before, so that neither is empty.
        let lead =
            usize::from(removed.start.min(added.start) > 0 && removed.len().min(added.len()) == 0);
        vec![(removed.start - lead..removed.end, added.start - lead..added.end)]
    };
    let hunks = tokens::hunks(&old, &new).into_iter().flat_map(singly);
    hunks
        .filter_map(|(from, to)| Some([place(&files[0], &old[from])?, place(&files[1], &new[to])?]))
        .collect()
}
