//! `p(y \mid m)` among many a `p(Y \mid m)`: a name that is used nowhere else, in the very place where
//! one stands that differs from it only by case, weight or font.

use super::alarm::spelling;
use super::context::Row;
use super::tokens::{self, Token};
use super::uses::{self, Role, Use};
use super::{Alarm, Context};
use crate::term::Name;

/// A slip may be copied once or twice.
const MOST_USES: usize = 3;
/// Times that the other name is used near by.
const FEWEST_USES: usize = 5;
/// Names and numbers around the two that must be the same.
const CONTEXT: usize = 2;

pub fn check(context: &Context) -> Vec<Alarm> {
    let rows = context.rows().iter().filter(|_| context.is_display());
    let names = rows.flat_map(|row| row.uses.iter().map(move |it| (row, it)));
    names.filter_map(|(row, name)| of_name(context, row, name)).collect()
}

fn of_name(context: &Context, row: &Row, stray: &Use) -> Option<Alarm> {
    let count = |stem| context.count(&stem).iter().sum::<usize>();
    let (stem, own) = (stray.name.stem, stray.name.stem.letter()?);
    (!stray.is_bound
        && matches!(stray.role, Role::Value | Role::Argument)
        && count(stem) <= MOST_USES)
        .then_some(())?;
    let at = row.tokens.iter().position(|it| it.term.is(stray.letter))?;
    let shared = |other: &[Token], place: usize| {
        let before = tokens::shared_end(&row.tokens[..at], &other[..place]);
        let after = tokens::shared_start(&row.tokens[at + 1..], &other[place + 1..]);
        if before.min(after) == 0 {
            0
        } else {
            tokens::size(&row.tokens[at - before..=at + after]) - 1
        }
    };
    let places = || {
        context.near().flat_map(|it| it.sides.iter().map(move |row| (it, row))).flat_map(
            |(formula, row)| (0..row.tokens.len()).map(move |place| (formula, row, place)),
        )
    };
    // A name that the text introduces, or that serves in two ways, is meant.
    let mut again = places().filter(|(_, row, place)| row.tokens[*place].term.is_stem(&stem));
    again
        .all(|(formula, row, place)| {
            formula.formula.is_display && shared(&row.tokens, place) >= CONTEXT
        })
        .then_some(())?;
    let (_, donor, place) = places().find(|(_, donor, place)| {
        donor.tokens[*place].term.stem().is_some_and(|other| {
            let is_alike = other.letter().is_some_and(|it| it.accents == own.accents && it != own)
                && uses::symbol(&Name::bare(other)) == uses::symbol(&stray.name);
            is_alike && shared(&donor.tokens, *place) >= CONTEXT && count(other) >= FEWEST_USES
        })
    })?;
    let meant = donor.tokens[place].term;
    let message =
        format!("`{stem}` is used nowhere else, and `{meant}` stands in its place elsewhere");
    let alarm = Alarm::new(row.side, stray.letter.span(), message)
        .replacing([stray.letter], &spelling(donor.side, meant));
    // In `\mathbf{2 a x}` the letter only shares the font of its neighbours.
    (!alarm.repair.is_empty()).then_some(alarm)
}
