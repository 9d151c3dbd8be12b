//! `0 \ge p \ge 1`: a range that no number lies in.

use super::{Alarm, Context};
use crate::alphabet::{Operator, Sign};
use crate::term::{Form, Name, Term};

pub fn check(context: &Context) -> Vec<Alarm> {
    let mut alarms = Vec::new();
    for (at, chain) in context.own.formula.chains.iter().enumerate() {
        let ([first, middle, last], &[a, b]) = (context.own.chain(at), &chain.signs[..]) else {
            continue;
        };
        let Some((from, to)) = value(first.term).zip(value(last.term)) else { continue };
        let is_empty = match (rises(a), rises(b)) {
            (Some(true), Some(true)) => from > to,
            (Some(false), Some(false)) => from < to,
            _ => false,
        };
        if is_empty && Name::of(middle.term).is_some() {
            let message = format!("no `{}` lies in this range", middle.term);
            let mut alarm = Alarm::new(middle.side, first.side.span.join(last.side.span), message);
            alarm.repair = vec![
                (first.side.span, last.side.text().into()),
                (last.side.span, first.side.text().into()),
            ];
            alarms.push(alarm);
        }
    }
    alarms
}

fn rises(sign: Sign) -> Option<bool> {
    sign.is_order().then_some(matches!(sign, Sign::Less | Sign::AtMost))
}

fn value(term: &Term) -> Option<f64> {
    let (signs, [number]) = term.signed() else { return None };
    let Form::Number(digits) = number.form() else { return None };
    match signs {
        [] => digits.parse().ok(),
        [sign] if sign.operator() == Some(Operator::Minus) => {
            digits.parse().ok().map(|it: f64| -it)
        }
        _ => None,
    }
}
