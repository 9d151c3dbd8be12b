//! A sum that is broken over two lines, and has lost its `+` at the break.

use super::context::Row;
use super::uses::series;
use super::{Alarm, Context};
use crate::syntax::Span;
use crate::term::{Form, Term};

pub fn check(context: &Context) -> Vec<Alarm> {
    let mut alarms = Vec::new();
    for (at, row) in context.rows().iter().enumerate().filter(|it| it.1.term.form() == Form::Sum) {
        let terms: Vec<_> = row.term.terms().iter().map(|it| spread(it.signed().1)).collect();
        // A line that starts at the margin is read as a formula of its own.
        let is_loose = |next: &&Row| {
            context.own.formula.chains[next.chain].sides.len() == 1
                && !context.own.formula.chains[next.chain].is_led
        };
        let loose = context
            .rows()
            .get(at + 1)
            .filter(is_loose)
            .map(|it| spread(it.term.factors()))
            .unwrap_or_default();
        for (nth, term) in terms.iter().enumerate() {
            let rest = loose.first().filter(|_| nth + 1 == terms.len());
            let factors: Vec<_> = term.iter().chain(rest).collect();
            // What follows the break starts as this term and another do, so it is one more.
            let is_term = |next: &Term| {
                *factors[0] == next
                    && terms.iter().filter(|it| it.first() == Some(&next)).count() > 1
            };
            let pairs = factors.windows(2).filter(|pair| is_term(pair[1]));
            alarms.extend(pairs.filter_map(|pair| at_break(row, pair[0], pair[1])));
        }
    }
    alarms
}

fn at_break(row: &Row, before: &Term, after: &Term) -> Option<Alarm> {
    let gap = row.side.snippet.text.get(before.span().end..after.span().start)?;
    let is_joined =
        before.operator().is_some() || gap.contains([',', '.', ';']) || gap.contains(r"\cdot");
    let end = before.span().end + gap.find(r"\\").filter(|_| !is_joined)?;
    let alarm =
        Alarm::new(row.side, before.span(), "no operator joins this line to the next".into());
    Some(Alarm { repair: vec![(Span::new(end, end), "+ ".into())], ..alarm })
}

/// The factors as they stand on the line, with the sign of a sum as one of them.
fn spread(factors: &[Term]) -> Vec<&Term> {
    let mut all = Vec::new();
    for factor in factors {
        match series(factor) {
            Some((operator, body)) => {
                all.extend([operator].into_iter().chain(spread(body.factors())))
            }
            None => all.push(factor),
        }
    }
    all
}
