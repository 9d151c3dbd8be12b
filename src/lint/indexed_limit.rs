//! `\sum_{j=1}^k k_j`: the letter that counts a sum's terms is given the sum's index.

use super::context::{Indexed, Row};
use super::uses::{Role, series};
use super::{Alarm, Context};
use crate::term::Term;

pub fn check(context: &Context) -> Vec<Alarm> {
    context.parts().into_iter().filter_map(|(row, part)| in_series(context, row, part)).collect()
}

fn in_series(context: &Context, row: &Row, term: &Term) -> Option<Alarm> {
    let (operator, body) = series(term)?;
    let ([index], [limit]) = (&term.bound_names()[..], operator.unscripted().2) else {
        return None;
    };
    let (index, limit) = (Some(index.stem), limit.stem()?);
    let member = row.uses.iter().find(|it| {
        it.name.stem == limit && it.is_in(body) && it.term.unscripted().1.stem() == index
    })?;
    // The sizes `n_i` of groups are often summed to their total `n`.
    (!matches!(limit.light(), Some('n' | 'N' | 'm' | 'p'))).then_some(())?;
    let is_introduced = |it: &&Indexed| !it.formula.is_display;
    let mut in_text = context
        .before()
        .chain(context.after())
        .filter(is_introduced)
        .flat_map(|it| &it.sides)
        .flat_map(|it| &it.uses);
    (!in_text.any(|it| it.name.stem == limit && !it.name.sub.is_empty())).then_some(())?;
    let message = "the letter that counts the sum's terms has the sum's index".into();
    let alarm = Alarm::new(row.side, member.term.span(), message);
    let rivals =
        || context.near_uses().filter(|it| it.name.sub == member.name.sub && it.name.stem != limit);
    let left = &context.own.chain(row.chain)[0];
    let meant = rivals()
        .find(|it| {
            left.uses.iter().any(|own| own.name.stem == it.name.stem && own.role == Role::Argument)
        })
        .or(rivals().next());
    Some(match meant {
        Some(meant) => alarm.replacing([member.letter], &meant.letter.to_string()),
        None => alarm,
    })
}
