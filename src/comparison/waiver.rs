//! `derivcheck: changed` lets a deliberate edit through.
//!
//! It is looked for in the text, so that it serves in any file that has comments: a document, a
//! step file or a file of macros. It counts only in the change that writes it, so that one which
//! is left in place hides no later typo.

use super::Loss;
use super::edits::Revisions;
use super::statements::Statements;
use crate::source::{Place, is_waiver};

const NAME: &str = "derivcheck";

/// A waiver may stand before the edit, or before a link that the edit broke.
pub fn drop_waived(losses: &mut Vec<Loss>, revisions: &Revisions) {
    let Revisions { old, new, pairs } = revisions;
    let is_waived = |was: &Place, is: &Place| {
        waiver(is, new).is_some_and(|line| waiver(was, old) != Some(line))
    };
    losses.retain(|Loss { address, blamed, .. }| {
        let later = new.at(*address);
        let earlier = pairs.old_of[later].map(|at| &old.all[at]);
        !earlier.is_some_and(|it| is_waived(&it.block, &new.all[later].block))
            && !blamed.as_ref().is_some_and(|(_, it)| is_waived(&it.was_within, &it.within))
    });
}

/// The last one before the place, if no displayed formula or step stands between them.
fn waiver<'a>(place: &'a Place, statements: &Statements) -> Option<&'a str> {
    let is_before =
        |it: &&Place| it.file.path == place.file.path && it.range.end <= place.range.start;
    let start = statements.displays.iter().filter(is_before).map(|it| it.range.end).max();
    let text = &place.file.text[start.unwrap_or(0)..place.range.start];
    let mut lines = text.rmatch_indices(NAME).filter_map(|(at, _)| {
        text[at + NAME.len()..].trim_start_matches([':', '：', ' ']).lines().next()
    });
    let closers = ["-->", "*/"];
    let body =
        |line: &'a str| closers.iter().fold(line, |it, end| it.split(end).next().unwrap_or(it));
    lines.by_ref().map(|line| body(line).trim()).find(|body| is_waiver(body))
}
