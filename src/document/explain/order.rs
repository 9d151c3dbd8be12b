//! The order in which edits are tried, by what the text says for each.

use super::costs::delay;
use crate::repair::{Candidate, Chance, Slip};

fn when(applies: bool, delay: f32) -> f32 {
    if applies { delay } else { 0.0 }
}

/// What its form says against an edit, where costs are equal or say little.
pub fn by_form(edit: &Candidate) -> f32 {
    let typo = &edit.changes[0].typo;
    delay::ODD * typo.oddness as f32
        + when(typo.slip > Slip::Decoration || edit.changes.len() > 1, delay::RARE)
        + when(edit.hint.is_echoed, delay::ECHOED)
}

/// An edit in an unlikely place, once confirmed, is as good as any.
pub fn by_place(Candidate { hint, .. }: &Candidate) -> f32 {
    when(hint.is_copied, delay::COPIED) + when(hint.is_far_from_fault, delay::FAR_FROM_FAULT)
}

/// The delay of an edit that is tried alone.
pub fn of_single(edit: &Candidate) -> f32 {
    match edit.chance {
        Chance::Good => delay::SIEVED,
        _ => by_place(edit) + when(!edit.hint.is_suggested, delay::BLIND),
    }
}
