//! `derivcheck: changed` lets a deliberate edit through.
//!
//! It is looked for in the text, so that it serves in any file that has comments: a document, a
//! step file or a file of macros. It counts only in the change that writes it, and only for the
//! next edit, so that it hides no other typo.

use std::collections::BTreeMap;

use super::Loss;
use super::edits::Revisions;
use crate::source::{Place, is_waiver};

const NAME: &str = "derivcheck";
const OPENERS: [&str; 6] = ["<!--", "/*", "//", "%", "#", ".."];
const CLOSERS: [&str; 2] = ["-->", "*/"];

/// A waiver may stand before the edit, or before a link that the edit broke.
pub fn drop_waived(losses: &mut Vec<Loss>, revisions: &Revisions) {
    let Revisions { old, new, pairs } = revisions;
    // Deleting the formula under an old waiver does not hand that on to the next.
    let mut old_displays = Vec::from_iter(&old.displays);
    let kept = Vec::from_iter(pairs.old_of.iter().flatten().map(|&at| &old.all[at].block));
    old_displays.retain(|display| kept.iter().any(|block| block.overlaps(display)));
    let new_displays = Vec::from_iter(&new.displays);
    // Where a new waiver stands, and the line that it would serve.
    let claim = |(was, is): (&Place, &Place)| {
        let (before, now) = (waivers(was, &old_displays), waivers(is, &new_displays));
        let &(at, last) = now.last()?;
        let times =
            |all: &[(usize, &str)], body: &str| all.iter().filter(|it| it.1 == body).count();
        let is_new = |body: &str| times(&now, body) > times(&before, body);
        // A new one may be written just above one that was left in place.
        let is_stacked = |from: usize| is.file.text[from..at].matches('\n').count() <= 2;
        let is_written = is_new(last) || now.iter().any(|it| is_stacked(it.0) && is_new(it.1));
        is_written.then(|| {
            ((is.file.path.clone(), at), is.file.text[at..is.range.start].matches('\n').count())
        })
    };
    let claims = |Loss { address, blamed, .. }: &Loss| {
        let later = new.at(*address);
        let link = pairs.old_of[later].map(|at| (&old.all[at].block, &new.all[later].block));
        let edit = blamed.as_ref().map(|(_, it)| (&it.was_within, &it.within));
        Vec::from_iter(link.into_iter().chain(edit).filter_map(claim))
    };
    let claims = Vec::from_iter(losses.iter().map(claims));
    let mut nearest = BTreeMap::new();
    for (waiver, line) in claims.iter().flatten() {
        let least = nearest.entry(waiver).or_insert(line);
        *least = line.min(*least);
    }
    let mut waived = claims.iter().map(|it| it.iter().any(|(at, line)| nearest[at] == line));
    losses.retain(|_| waived.next() != Some(true));
}

/// Those between the place and the displayed formula or step before it, each with its offset.
fn waivers<'a>(place: &'a Place, displays: &[&Place]) -> Vec<(usize, &'a str)> {
    let is_before =
        |it: &&&Place| it.file.path == place.file.path && it.range.end <= place.range.start;
    let start = displays.iter().filter(is_before).map(|it| it.range.end).max().unwrap_or(0);
    let text = &place.file.text[start..place.range.start];
    let waiver = |(at, _): (usize, &str)| {
        let is_comment = OPENERS.iter().any(|opener| text[..at].trim_end().ends_with(opener));
        let line = text[at + NAME.len()..].trim_start_matches([':', '：', ' ']).lines().next()?;
        let body = CLOSERS.iter().fold(line, |it, end| it.split(end).next().unwrap_or(it)).trim();
        (is_comment && is_waiver(body)).then_some((start + at, body))
    };
    text.match_indices(NAME).filter_map(waiver).collect()
}
