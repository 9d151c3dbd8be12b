//! The rows of a display define `B_1`, `B_2` and `B_2`.

use super::context::Row;
use super::{Alarm, Context, tokens};
use crate::term::Head;

pub fn check(context: &Context) -> Vec<Alarm> {
    let chains = &context.own.formula.chains;
    let is_lone_row = |rows: &&[Row]| rows.len() == 2 && !chains[rows[0].chain].is_led;
    let rows: Vec<_> = context.own.statements().map(|it| it.0).collect();
    let [.., first, second, last] = rows[..] else { return Vec::new() };
    let is_list = context.is_display() && [first, second, last].iter().all(is_lone_row);
    Vec::from_iter(is_list.then(|| of_names(first, second, last)).flatten())
}

fn of_names(first: &[Row], second: &[Row], last: &[Row]) -> Option<Alarm> {
    Head::spanning(last[0].term).filter(|_| second[0].term == last[0].term)?;
    let (a, b) = (&first[0].tokens, &last[0].tokens);
    let at = tokens::shared_start(a, b);
    (a.len() == b.len() && at + 1 + tokens::shared_end(a, b) == a.len()).then_some(())?;
    let number =
        b[at].term.whole_number().filter(|it| a[at].term.whole_number() == Some(it - 1))?;
    // A row that works out the one above has no other names, and is no part of it.
    let is_part = second[1].term.terms().len() > 1
        && second[1].term.terms().iter().any(|it| it.signed().1 == last[1].term.signed().1);
    let has_new_name = last[1].uses.iter().any(|it| !second[1].has_symbol(&it.name));
    (is_part || has_new_name).then(|| {
        let alarm = Alarm::new(
            last[0].side,
            last[0].term.span(),
            "the row above defines the same name".into(),
        );
        alarm.replacing([b[at].term], &(number + 1).to_string())
    })
}
