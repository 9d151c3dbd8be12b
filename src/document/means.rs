//! A barred name that nothing defines is the mean of what the link sums, or its expectation.

use std::sync::Arc;

use crate::alphabet::{Accent, Delimiter, Letter, Mark, Sign};
use crate::facts::definitions;
use crate::infer::Entry;
use crate::term::statistics::Moment;
use crate::term::{Call, Form, Head, Link, Name, Pieces, Side, Stem, Term, written};

/// `\bar{x} = \frac{1}{n} \sum_{i=1}^n x_i`, for each `\bar{x}` beside such a sum.
pub fn customary(link: &Link) -> Vec<Arc<Entry>> {
    let (sides, mut sums) = ([&link.right.term, &link.left.term], Vec::new());
    for side in sides {
        side.each_tail(|tail| {
            let is_sum = tail[0].form() == Form::Series && tail[0].is_mark(Mark::Sum);
            sums.extend(is_sum.then(|| tail[0].clone()));
        });
    }
    let mut entries: Vec<Arc<Entry>> = Vec::new();
    for name in sides.into_iter().flat_map(written::heads) {
        let summed = sums.iter().find_map(|sum| mean(&name, sum));
        let Some(body) = summed.or_else(|| expectation(&name, sides)) else { continue };
        let [key, body] = [name.unraised(), body].map(|it| Side::built(&link.right.snippet, &it));
        let entry = definitions::entry(&key, &[], &body, &|_| false);
        entries
            .extend(entry.filter(|new| entries.iter().all(|it| it.name != new.name)).map(Arc::new));
    }
    entries
}

fn unbarred(head: &Head) -> Option<Stem> {
    let letter = head.stem.letter()?;
    Some(Stem::Letter(Letter { accents: letter.accents.below(Accent::Bar)?, ..*letter }))
}

/// The `E[x]` of the sides, for `\bar{x}`.
fn expectation(barred: &Head, sides: [&Term; 2]) -> Option<Term> {
    let (name, mut found) = (Name { stem: unbarred(barred)?, ..barred.name(&[]) }, None);
    let of_name = |tail: &[Term]| {
        let (operator, call) = (Head::of(&tail[0]).filter(Head::is_bare)?, Call::at(&tail[1..])?);
        let of = Head::of(call.inside).filter(|it| it.sup.iter().all(Term::is_transpose))?;
        let bracket = Term::around(Form::Bracket(Delimiter::Square), [of.unraised()]);
        (Moment::named(&operator.stem) == Some(Moment::Mean) && of.name(&[]) == name)
            .then(|| Term::product([tail[0].clone(), bracket]))
    };
    for side in sides {
        side.each_tail(|tail| found = found.take().or_else(|| of_name(tail)));
    }
    found
}

fn mean(barred: &Head, sum: &Term) -> Option<Term> {
    let stem = unbarred(barred)?;
    let [operator, body] = sum.children() else { return None };
    let (_, range, count @ [_, ..]) = operator.unscripted() else { return None };
    let (index, first) = range.sides_of(Sign::Equal)?;
    let index = Head::of(index).filter(|_| first.whole_number() == Some(1))?.stem;
    let is_member = |head: &Head| {
        let (own, others): (Vec<_>, Vec<_>) =
            head.sub.pieces().into_iter().partition(|it| it.is_stem(&index));
        head.stem == stem && !own.is_empty() && others == barred.sub.pieces()
    };
    let member = written::heads(body.terms().first()?).into_iter().find(is_member)?.unraised();
    let share = Term::around(Form::Fraction, [Term::number(1, sum.span()), count.joined()]);
    Some(Term::product([share, sum.with_children([operator.clone(), member])]))
}
