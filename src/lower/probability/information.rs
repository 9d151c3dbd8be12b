//! Entropy, mutual information and the Kullback–Leibler divergence.

use crate::alphabet::{Delimiter, Font, Separator};
use crate::calculus::formula;
use crate::expr::Shape;
use crate::infer::shapes::Typed;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Inference, Read, Scope};
use crate::lower::analysis::variable::locals_of;
use crate::lower::analysis::{Functions, variable};
use crate::lower::context::{Cursor, Lowering};
use crate::lower::names::symbols;
use crate::lower::probability::law::Law;
use crate::lower::probability::{Chance, density_letters, law, random, sequences, undefined};
use crate::source::Values;
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Name, Stem, Term, statistics};

fn is_divergence(head: &Head) -> bool {
    match &head.stem {
        Stem::Word(word) => matches!(word.as_str(), "KL" | "DKL" | "KLD" | "kl"),
        letter => letter.unaccented() == Some('D') && head.sub.label().eq_ignore_ascii_case("KL"),
    }
}

/// `D_{KL}(…)` and `\mathcal{KL}(…)`, whatever `D`, `K` and `L` may be by themselves.
pub fn lettered_divergence(cx: &mut Lowering, rest: Cursor) -> Option<Read> {
    let row = *rest;
    let letter = |at: usize| row.get(at).and_then(Head::of).and_then(|head| head.stem.unaccented());
    let length = if (letter(0), letter(1)) == (Some('K'), Some('L')) { 2 } else { 1 };
    let call = Call::at(&row[length..])?;
    let has_bars = call.inside.form() == Form::List(Separator::DoubleBar);
    let head = Head::of(&row[length - 1])?;
    let is_named = if length == 2 {
        has_bars
    } else {
        is_divergence(&head) || (letter(0) == Some('D') && head.is_bare() && has_bars)
    };
    if !is_named
        || cx.scope.resolve(&head, Some(call)).is_some_and(|(entry, _)| entry.arguments.is_some())
    {
        return None;
    }
    *rest = &row[length..];
    let value = divergence(cx, call.inside, head.span.join(call.span));
    Some(value.and_then(|value| {
        symbols::finish_call(cx, Typed::new(value, head.span), head.sup, Some(call), rest)
    }))
}

pub fn information(cx: &mut Lowering, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest)?;
    let span = head.span.join(call.span);
    let first = &call.inside.split(Separator::Comma)[0];
    let value = match head.stem.unaccented() {
        _ if is_divergence(head) => divergence(cx, call.inside, span),
        Some('H' | 'h')
            if head.sub.is_empty()
                && !head.stem.is_heavy()
                && (law::is_law(&cx.infer, first) || is_chances(&cx.infer, first)) =>
        {
            entropy(cx, call.inside, span)
        }
        Some('H') if is_about_variables(&mut cx.infer, head, &call) => {
            entropy_of_variables(cx, call.inside, span)
        }
        Some('I') if call.is_conditional() && is_about_variables(&mut cx.infer, head, &call) => {
            mutual_information(cx, call.inside, span)
        }
        _ => return None,
    };
    Some(value.and_then(|value| {
        symbols::finish_call(cx, Typed::new(value, head.span), head.sup, Some(call), rest)
    }))
}

/// In a document `H(x)` is as often a Hessian.
fn is_about_variables(infer: &mut Inference, head: &Head, call: &Call) -> bool {
    if !head.sub.is_empty()
        || head.stem.is_heavy()
        || !listed_names(call.inside).into_iter().all(|it| Name::of(it).is_some())
    {
        return false;
    }
    let is_set_off = head.stem.letter().is_some_and(|letter| letter.font != Font::Plain);
    let is_probabilistic = infer.link.has(statistics::starts_density);
    let is_likely = is_set_off || call.delimiter == Delimiter::Square || is_probabilistic;
    !infer.scope.is_open() || infer.choices.other("information") != is_likely
}

fn divergence(cx: &mut Lowering, inside: &Term, span: Span) -> Read {
    let (Form::List(Separator::DoubleBar | Separator::Bar | Separator::Comma), [first, second]) =
        (inside.form(), inside.children())
    else {
        return Err(cx.infer.unreadable(span));
    };
    let (own, other) = pair_of_laws(cx, first, second, span)?;
    if let (Some(own), Some(other)) = (own.named(), other.named()) {
        let (own, other) = (
            law::distribution_of(&mut cx.infer, own)?,
            law::distribution_of(&mut cx.infer, other)?,
        );
        let divergence = own.divergence(&mut cx.infer.arena, other);
        return cx.infer.computed(divergence, span);
    }
    let (arena, p, q) = (&mut cx.infer.arena, own.density, other.density);
    let ratio = formula!(arena, sub(ln(p), ln(q)));
    law::expectation(&mut cx.infer, &mut cx.functions, &mut cx.chance, &own, ratio, span)
}

/// Two laws of the same variables.
fn pair_of_laws(cx: &mut Lowering, first: &Term, second: &Term, span: Span) -> Read<(Law, Law)> {
    if is_chances(&cx.infer, first) || is_chances(&cx.infer, second) {
        let (own, other) =
            (law::categorical(cx, first, span)?, law::categorical(cx, second, span)?);
        let [a, b] = [&own, &other].map(|law| law.named().map(|named| named.parameters[0]));
        a.zip(b)
            .map(|(a, b)| cx.infer.conform(a, b, "the distributions differ in size"))
            .transpose()?;
        return Ok((own, other));
    }
    let mut names = variables_named(cx.scope, &cx.infer.link, first)
        .or_else(|| variables_named(cx.scope, &cx.infer.link, second));
    if names.is_none() && [first, second].iter().all(|law| is_undefined_law(cx.scope, law)) {
        names = Some(Stem::Word("outcome".into()).term(span));
    }
    let names = names.unwrap_or_else(|| Term::none().clone());
    let own = law::law(cx, first, &names)?;
    let other = cx.with_locals(locals_of(&own.variables), |cx| law::law(cx, second, &names))?;
    let value = own.variables[0].variable.value(&mut cx.infer.arena);
    // A normal that is written with `0` and `I` takes the other's size.
    if own.is_anonymous()
        && (!other.is_anonymous() || cx.infer.is_unknown(cx.infer.arena.shape(value).rows))
    {
        return Ok((
            law::moved_to(&mut cx.infer, &mut cx.chance, &own, &other.variables, span)?,
            other,
        ));
    }
    let other = law::moved_to(&mut cx.infer, &mut cx.chance, &other, &own.variables, span)?;
    Ok((own, other))
}

fn is_undefined_law(scope: &Scope, law: &Term) -> bool {
    Name::of(law).is_some_and(|name| scope.entries_of(&name.stem).next().is_none())
}

/// The variables of `q(z | x)`; for a bare `q` that nothing defines, those that the link gives it.
fn variables_named(scope: &Scope, link: &WholeLink, law: &Term) -> Option<Term> {
    let subjects =
        |tail: &[Term]| Some(statistics::probability_at(tail)?.1.subject().placed_at(law.span()));
    let mut names = subjects(law.factors()).filter(|_| law.factors().len() == 2);
    if is_undefined_law(scope, law) {
        link.scan(|tail| {
            if names.is_none() && tail[0] == *law {
                names = subjects(tail);
            }
        });
    }
    names
}

/// With two distributions, their cross-entropy.
fn entropy(cx: &mut Lowering, inside: &Term, span: Span) -> Read {
    let (own, other) = match inside.split(Separator::Comma).iter().collect::<Vec<_>>()[..] {
        [first, second] => pair_of_laws(cx, first, second, span)?,
        [only] if is_chances(&cx.infer, only) => {
            let law = law::categorical(cx, only, span)?;
            (law.clone(), law)
        }
        [only] => {
            let is_unnamed = is_undefined_law(cx.scope, only)
                && variables_named(cx.scope, &cx.infer.link, only).is_none();
            let names = Term::listed(is_unnamed.then(|| Stem::Word("outcome".into()).term(span)));
            let law = law::law(cx, only, &names)?;
            (law.clone(), law)
        }
        _ => return Err(cx.infer.unreadable(span)),
    };
    cross_entropy(&mut cx.infer, &mut cx.functions, &mut cx.chance, &own, &other, span)
}

fn cross_entropy(
    infer: &mut Inference,
    functions: &mut Functions,
    chance: &mut Chance,
    own: &Law,
    other: &Law,
    span: Span,
) -> Read {
    if let (Some(own), Some(other)) = (own.named(), other.named()) {
        let (own, other) = (law::distribution_of(infer, own)?, law::distribution_of(infer, other)?);
        let entropy = own.cross_entropy(&mut infer.arena, other);
        return infer.computed(entropy, span);
    }
    let (arena, density) = (&mut infer.arena, other.density);
    let surprise = formula!(arena, neg(ln(density)));
    law::expectation(infer, functions, chance, own, surprise, span)
}

/// `H(X, Y | Z)`: under the variable's declared distribution, or else under an undefined `p`.
fn entropy_of_variables(cx: &mut Lowering, inside: &Term, span: Span) -> Read {
    if let Some(law) = random::declared_law(cx, inside, span)? {
        return cross_entropy(&mut cx.infer, &mut cx.functions, &mut cx.chance, &law, &law, span);
    }
    let names = listed_names(inside);
    let given = inside.split(Separator::Bar).get(1).map_or(0, |given| given.list().len());
    let (all, known) =
        (joint_entropy(cx, &names, span)?, joint_entropy(cx, &names[names.len() - given..], span)?);
    Ok(cx.infer.arena.sub(all, known))
}

/// `I(X; Y | Z)`.
fn mutual_information(cx: &mut Lowering, inside: &Term, span: Span) -> Read {
    let mut parts = inside.split(Separator::Bar).iter();
    let (pair, given) = (parts.next().unwrap_or(inside), parts.next().unwrap_or(Term::none()));
    let [x, y] = pair.split(Separator::Semicolon).iter().collect::<Vec<_>>()[..] else {
        return Err(cx.infer.unreadable(span));
    };
    let mut entropy = |lists: &[&Term]| {
        let names = lists.iter().flat_map(|list| list.split(Separator::Comma).iter());
        joint_entropy(cx, &names.filter(|name| !name.is_empty()).collect::<Vec<_>>(), span)
    };
    let (a, b, both, neither) = (
        entropy(&[x, given])?,
        entropy(&[y, given])?,
        entropy(&[x, y, given])?,
        entropy(&[given])?,
    );
    let arena = &mut cx.infer.arena;
    Ok(formula!(arena, sub(add(a, b), both, neither)))
}

fn joint_entropy(cx: &mut Lowering, names: &[&Term], span: Span) -> Read {
    if names.is_empty() {
        return Ok(cx.infer.arena.integer(0));
    }
    let values: Vec<_> = names
        .iter()
        .map(|name| density_letters::as_an_argument(&cx.infer.link, name))
        .flat_map(|it| sequences::parts(cx.scope, &cx.infer.link, &it))
        .collect();
    let names = &values;
    let variables = names
        .iter()
        .map(|name| variable::bound(cx, name, Shape::SCALAR))
        .collect::<Read<Vec<_>>>()?;
    let density = cx.with_locals(locals_of(&variables), |cx| {
        undefined::undefined_density(cx, "p", names, &[], span)
    })?;
    let law = Law { variables, density, factors: None };
    cross_entropy(&mut cx.infer, &mut cx.functions, &mut cx.chance, &law, &law, span)
}

/// Whether the row names a vector of probabilities that is not itself random.
fn is_chances(infer: &Inference, row: &Term) -> bool {
    Name::of(row).is_some_and(|name| {
        infer.declared_values(&name) == Some(&Values::Simplex)
            && !infer.scope.random.iter().any(|(names, _)| names.term.mentions(&name.stem))
    })
}

/// The names between all its separators.
fn listed_names(term: &Term) -> Vec<&Term> {
    match term.form() {
        Form::List(_) | Form::DoubleDot => term.children().iter().flat_map(listed_names).collect(),
        Form::Relations => term.chain().0,
        _ => vec![term],
    }
}
