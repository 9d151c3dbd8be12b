//! `(a = b)^2`: an `=` where only a value can stand. It shares its key with `+`, and is next to `-`.

use super::{Alarm, Context};
use crate::alphabet::{Delimiter, Sign};
use crate::term::{Form, Head, Pieces, Term};

pub fn check(context: &Context) -> Vec<Alarm> {
    let mut alarms = Vec::new();
    for (row, part) in context.parts() {
        let mut values: Vec<&Term> = Vec::new();
        if matches!(part.form(), Form::Fraction | Form::Root) {
            values.extend(part.children());
        }
        let children = part.children();
        let alone = part.is(row.term).then_some((part, false));
        let is_called = |at: usize| {
            matches!(part.form(), Form::Product | Form::Apply)
                && at > 0
                && children[at - 1].operator().is_none()
                && !children[at - 1].is_number()
        };
        for (factor, is_called) in
            children.iter().enumerate().map(|(at, it)| (it, is_called(at))).chain(alone)
        {
            let (base, _, power) = factor.unscripted();
            let is_raised = power.whole_number().is_some() && !is_called;
            values.extend(base.inside(Delimiter::Round).filter(|_| is_raised));
            if Head::of(factor).is_some_and(|it| it.stem.light() == Some('e') && it.sub.is_empty())
            {
                values.extend(power);
            }
        }
        for value in values.into_iter().filter(|it| it.sides_of(Sign::Equal).is_some()) {
            let sign = value.children()[1].span();
            let message = "an `=` stands where only a value can".into();
            alarms.push(Alarm::new(row.side, sign, message).splicing(sign, "-"));
        }
    }
    alarms
}
