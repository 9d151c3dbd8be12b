//! Indefinite integrals. A link between antiderivatives is checked by its derivative.

use crate::alphabet::{Delimiter, Mark, Sign};
use crate::infer::Scope;
use crate::infer::choices::Choices;
use crate::term::statistics::{self, Moment};
use crate::term::{Form, Head, Link, Name, Pieces, Term, words};

/// The variable and the integrand of an integral without limits.
fn indefinite(term: &Term) -> Option<(&Term, &Term)> {
    let (Form::Integral, [sign, variable, body]) = (term.form(), term.children()) else {
        return None;
    };
    (sign.form() != Form::Scripted).then_some((variable, body))
}

/// For `∫ f dx = F + C`, the link `f = dF/dx`. The variable must stand outside the integrals too,
/// which shows that they do not run over all its values.
pub fn differentiated(scope: &Scope, choices: &mut Choices, link: &Link) -> Option<Link> {
    let sides = [&link.left.term, &link.right.term];
    // Further down a chain, a constant of integration may take in other constants.
    let has_constant = |side: &&Term| side.terms().iter().any(is_constant_of_integration);
    let integrals = match sides.iter().all(has_constant) {
        true => [sides[0], sides[1], &link.head.term],
        false => [sides[0], sides[1], sides[1]],
    };
    (link.sign == Sign::Equal && integrals.iter().any(|side| side.has_mark(Mark::Integral)))
        .then_some(())?;
    let mut variable = None;
    integrals.iter().any(|side| {
        side.any(&mut |it| {
            variable = indefinite(it).map(|(variable, _)| variable.clone());
            variable.is_some()
        })
    });
    let variable = variable?;
    // An integral over one of several entries, such as `w_1`, takes that entry out.
    let stem = Name::of(&variable).filter(|name| name.sub.is_empty())?.stem;
    let mut is_statistic = |tail: &[Term]| {
        statistics::starts_density(tail)
            || Head::of(&tail[0]).is_some_and(|it| Moment::named(&it.stem).is_some())
    };
    if stem.is_heavy()
        || !sides.iter().any(|side| side.has_free(&stem))
        || !sides.iter().all(|side| side.mentions(&stem))
        || sides.iter().any(|side| side.any_tail(&mut is_statistic))
    {
        return None;
    }
    let [left, right] = sides.map(|side| rate(scope, side, &variable));
    let (left, right) = (link.left.with(left?), link.right.with(right?));
    choices.say("an indefinite integral is checked by its derivative".into());
    Some(Link { left, right, ..link.clone() })
}

fn is_constant_of_integration(term: &Term) -> bool {
    let is_named = |name: Name| {
        matches!(name.stem.light(), Some('C' | 'D' | 'K' | 'c'))
            || name.stem.word().is_some_and(words::is_constant)
    };
    matches!(term.signed().1, [only] if Name::of(only).is_some_and(is_named))
}

/// The derivative of a sum in which each integral has a constant factor.
fn rate(scope: &Scope, sum: &Term, variable: &Term) -> Option<Term> {
    let stem = Name::of(variable)?.stem;
    let is_constant = |it: &Term| !it.mentions(&stem) && scope.definitions_in(it, &[]).is_empty();
    let of_term = |term: &Term| {
        let ((signs, body), span) = (term.signed(), term.span());
        if !term.has_mark(Mark::Integral) {
            let form = Form::Derivative { is_partial: true, follows: false };
            let own = match is_constant_of_integration(term) && is_constant(term) {
                true => Term::number(0, span),
                false => {
                    Term::new(form, [body.joined().bracketed(span), variable.placed_at(span)], span)
                }
            };
            return Some(Term::product([signs, &[own]].concat()));
        }
        let (last, factors) =
            term.factors().split_last().filter(|(_, factors)| factors.iter().all(is_constant))?;
        let own = match indefinite(last) {
            Some((own, integrand)) => (own == variable).then(|| integrand.clone())?,
            None => rate(
                scope,
                last.inside(Delimiter::Round).or(last.inside(Delimiter::Square))?,
                variable,
            )?,
        };
        let is_divisor =
            factors.last().and_then(Term::operator) == Some(crate::alphabet::Operator::Slash);
        (!is_divisor)
            .then(|| Term::product([factors, &[Term::new(Form::Group, [own], span)]].concat()))
    };
    sum.terms().iter().map(of_term).collect::<Option<Vec<_>>>().map(Term::sum)
}
