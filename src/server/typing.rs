//! Tells a formula that is half typed from one that is wrong.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::analysis::Analysis;
use super::buffer::Buffer;
use super::diagnostics::Mark;
use super::links;
use super::text::difference;

/// The last edit, until the author pauses.
#[derive(Clone, Debug)]
pub struct Typing {
    pub until: Instant,
    /// The identity of the file.
    file: PathBuf,
    /// Where the edit ended, in the buffer's contents.
    caret: usize,
    /// Text gave way to other text, as by a quick fix.
    is_replacement: bool,
    /// It went on from where the edit before it ended.
    continues: bool,
}

impl Typing {
    pub fn after(last: Option<&Self>, old: &Buffer, new: &Buffer, pause: Duration) -> Self {
        let (removed, added) = difference(&old.contents, &new.contents);
        let is_replacement = !removed.is_empty() && !added.is_empty();
        let goes_on = |last: &Self| {
            last.file == new.identity && (removed.start..=removed.end).contains(&last.caret)
        };
        Self {
            until: Instant::now() + pause,
            file: new.identity.clone(),
            caret: added.end,
            is_replacement,
            continues: last.is_some_and(goes_on),
        }
    }

    /// Whether marks that the author has not seen yet are likely to go with the next few keys.
    pub fn is_midway(&self, analysis: &Analysis, unseen: &[&Mark]) -> bool {
        if analysis.buffer().identity != self.file {
            let is_edited =
                |path| analysis.buffer_of(path).is_some_and(|it| it.identity == self.file);
            return analysis.stamps.iter().any(|(path, _)| is_edited(path));
        }
        unseen.iter().any(|mark| mark.is_malformed)
            || !self.is_replacement && (self.continues || self.ends_a_side(analysis))
    }

    fn ends_a_side(&self, analysis: &Analysis) -> bool {
        let contents = &analysis.buffer().contents;
        let sides = analysis.own_entries().flat_map(|it| [&it.finding.left, &it.finding.right]);
        sides.filter_map(|side| analysis.span(&links::place_of(side))).any(|side| {
            // Editors close a bracket as it is opened, and the author types on inside.
            let between = contents.get(self.caret.min(side.end)..self.caret.max(side.end));
            between.is_some_and(|text| text.chars().all(|it| " \t)]}".contains(it)))
        })
    }
}
