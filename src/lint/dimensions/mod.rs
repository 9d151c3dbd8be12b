//! `\frac{x - \mu}{\sigma^2} + 1`: a formula that fits no units which the rest of the passage fits.
//!
//! Each sum, equation and argument of a logarithm says that two products of names have one
//! dimension. That is a linear equation in the names' exponents. Any set of them is solved by
//! giving no name a dimension, so the sign of a slip is that one equation alone forces that on a
//! name which many others leave free.

mod balances;
mod space;

use balances::Balance;
use space::Space;

use super::context::Indexed;
use super::uses::Use;
use super::{Alarm, Context, tokens};
use crate::term::{Name, Pieces, Term};

/// Displays on either side of a formula that count as its passage.
const PASSAGE: usize = 6;
/// Other balances that have the name, and leave it a dimension.
const FEWEST_WITNESSES: usize = 2;
/// Names that both products of the odd balance have, without which they need not be alike.
const FEWEST_SHARED: usize = 2;
/// More are not solved.
const MOST_BALANCES: usize = 200;

pub fn check(context: &Context) -> Vec<Alarm> {
    let own = if context.is_display() { balances::of(context.own) } else { Vec::new() };
    if !own.iter().any(is_telling) {
        return Vec::new();
    }
    let is_in_section = |it: &&Indexed| it.formula.section == context.own.formula.section;
    let is_display = |it: &&Indexed| it.formula.is_display;
    let before = context.before().take_while(is_in_section).filter(is_display).take(PASSAGE);
    let after = context.after().take_while(is_in_section).filter(is_display).take(PASSAGE);
    let around: Vec<_> = before.chain(after).flat_map(balances::of).collect();
    if own.len() + around.len() > MOST_BALANCES {
        return Vec::new();
    }
    let passage = Space::of(around.iter().map(|it| &it.excess));
    let of_balance = |odd: &Balance| {
        is_telling(odd).then_some(())?;
        // A wrong term unbalances its side and both links of that.
        let others = || own.iter().filter(|it| !it.touches(odd.row));
        let space = passage.with(others().map(|it| &it.excess));
        let witnesses = |name: &Name| {
            others()
                .chain(&around)
                .filter(|it| {
                    it.shared().any(|own| own == name)
                        || (odd.is_long_link() && it.excess.has(name))
                })
                .count()
        };
        // They all have one dimension, or its powers.
        let culprits =
            odd.names().filter_map(|name| Some((*name, space.power_of(name, &odd.excess)?)));
        let culprits: Vec<_> = culprits.filter(|it| it.1.abs() <= 2).collect();
        let is_witnessed = culprits.iter().any(|it| witnesses(&it.0) >= FEWEST_WITNESSES);
        let &(name, power) =
            culprits.iter().max_by_key(|it| (odd.excess.has(&it.0), witnesses(&it.0)))?;
        // An equation between other names may be a law, whose constants do lack a dimension.
        let is_step = odd.row.at > 1 || odd.differs_only_in(&name) || odd.is_long_link();
        (is_step && is_witnessed).then(|| alarm(odd, &name, power))
    };
    own.iter().filter_map(of_balance).take(1).collect()
}

fn is_telling(balance: &Balance) -> bool {
    balance.is_long_link()
        || (!balance.excess.is_zero() && balance.shared().count() >= FEWEST_SHARED)
}

/// The balance's second term has the name so many times too often.
fn alarm(odd: &Balance, name: &Name, power: i64) -> Alarm {
    let (row, text) = (odd.row, &odd.row.side.snippet.text);
    let is_it = |it: &&Use| balances::quantity(it.term) == Some(*name);
    let written = row.uses.iter().chain(&odd.other.uses).find(is_it);
    let letter = written.map_or(name.to_string(), |it| {
        Term::scripted(it.letter.clone(), it.term.unscripted().1, Term::none()).to_string()
    });
    let message = format!(
        "the dimensions fit only if `{letter}` has none, though the formulas around allow it one"
    );
    let alarm = Alarm::new(row.side, odd.term.span(), message);
    let squares = row
        .uses
        .iter()
        .filter(is_it)
        .filter(|it| it.is_in(odd.term) && it.term.unscripted().2.whole_number() == Some(2));
    if let [square] = squares.collect::<Vec<_>>()[..]
        && let Some(span) = tokens::last_power(square.term, text)
    {
        return alarm.splicing(span, "");
    }
    let factor = if power.abs() == 1 { letter } else { format!("{letter}^{}", power.abs()) };
    let factor = if power < 0 { format!("{factor} ") } else { format!(r"\frac{{1}}{{{factor}}} ") };
    match odd
        .term
        .signed()
        .1
        .iter()
        .find(|it| !it.is_number())
        .filter(|_| odd.term.terms().len() == 1)
    {
        Some(first) => alarm.inserting(first.span().start, &factor),
        None => alarm,
    }
}
