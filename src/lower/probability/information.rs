//! Entropy, mutual information and the Kullback–Leibler divergence.

use crate::alphabet::{Delimiter, Font, Separator};
use crate::calculus::formula;
use crate::expr::Shape;
use crate::infer::shapes::Typed;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Env, Inference, Read, Scope};
use crate::lower::analysis::variable::locals_of;
use crate::lower::analysis::{Functions, variable};
use crate::lower::draft::{Cursor, Draft};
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
pub fn lettered_divergence(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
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
        || env.scope.resolve(&head, Some(call)).is_some_and(|(entry, _)| entry.arguments.is_some())
    {
        return None;
    }
    *rest = &row[length..];
    let value = divergence(env, out, call.inside, head.span.join(call.span));
    Some(value.and_then(|value| {
        symbols::finish_call(env, out, Typed::new(value, head.span), head.sup, Some(call), rest)
    }))
}

pub fn information(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest)?;
    let span = head.span.join(call.span);
    let first = &call.inside.split(Separator::Comma)[0];
    let value = match head.stem.unaccented() {
        _ if is_divergence(head) => divergence(env, out, call.inside, span),
        Some('H' | 'h')
            if head.sub.is_empty()
                && !head.stem.is_heavy()
                && (law::is_law(env, first) || is_chances(env, first)) =>
        {
            entropy(env, out, call.inside, span)
        }
        Some('H') if is_about_variables(env, &mut out.infer, head, &call) => {
            entropy_of_variables(env, out, call.inside, span)
        }
        Some('I')
            if call.is_conditional() && is_about_variables(env, &mut out.infer, head, &call) =>
        {
            mutual_information(env, out, call.inside, span)
        }
        _ => return None,
    };
    Some(value.and_then(|value| {
        symbols::finish_call(env, out, Typed::new(value, head.span), head.sup, Some(call), rest)
    }))
}

/// In a document `H(x)` is as often a Hessian.
fn is_about_variables(env: &Env, infer: &mut Inference, head: &Head, call: &Call) -> bool {
    if !head.sub.is_empty()
        || head.stem.is_heavy()
        || !listed_names(call.inside).into_iter().all(|it| Name::of(it).is_some())
    {
        return false;
    }
    let is_set_off = head.stem.letter().is_some_and(|letter| letter.font != Font::Plain);
    let is_probabilistic = env.link.has(statistics::starts_density);
    let is_likely = is_set_off || call.delimiter == Delimiter::Square || is_probabilistic;
    !env.scope.is_open() || infer.choices.other("information") != is_likely
}

fn divergence(env: &Env, out: &mut Draft, inside: &Term, span: Span) -> Read {
    let (Form::List(Separator::DoubleBar | Separator::Bar | Separator::Comma), [first, second]) =
        (inside.form(), inside.children())
    else {
        return Err(env.unreadable(span));
    };
    let (own, other) = pair_of_laws(env, out, first, second, span)?;
    if let (Some(own), Some(other)) = (own.named(), other.named()) {
        let (own, other) = (
            law::distribution_of(env, &mut out.infer, own)?,
            law::distribution_of(env, &mut out.infer, other)?,
        );
        let divergence = own.divergence(&mut out.infer.arena, other);
        return env.computed(divergence, span);
    }
    let (arena, p, q) = (&mut out.infer.arena, own.density, other.density);
    let ratio = formula!(arena, sub(ln(p), ln(q)));
    law::expectation(env, &mut out.infer, &mut out.functions, &mut out.chance, &own, ratio, span)
}

/// Two laws of the same variables.
fn pair_of_laws(
    env: &Env,
    out: &mut Draft,
    first: &Term,
    second: &Term,
    span: Span,
) -> Read<(Law, Law)> {
    if is_chances(env, first) || is_chances(env, second) {
        let (own, other) =
            (law::categorical(env, out, first, span)?, law::categorical(env, out, second, span)?);
        let [a, b] = [&own, &other].map(|law| law.named().map(|named| named.parameters[0]));
        a.zip(b)
            .map(|(a, b)| out.infer.conform(env, a, b, "the distributions differ in size"))
            .transpose()?;
        return Ok((own, other));
    }
    let mut names = variables_named(env.scope, env.link, first)
        .or_else(|| variables_named(env.scope, env.link, second));
    if names.is_none() && [first, second].iter().all(|law| is_undefined_law(env.scope, law)) {
        names = Some(Stem::Word("outcome".into()).term(span));
    }
    let names = names.unwrap_or_else(|| Term::none().clone());
    let own = law::law(env, out, first, &names)?;
    let other = law::law(&env.binding(locals_of(&own.variables)), out, second, &names)?;
    let value = own.variables[0].variable.value(&mut out.infer.arena);
    // A normal that is written with `0` and `I` takes the other's size.
    if own.is_anonymous()
        && (!other.is_anonymous() || out.infer.is_unknown(out.infer.arena.shape(value).rows))
    {
        return Ok((
            law::moved_to(env, &mut out.infer, &mut out.chance, &own, &other.variables, span)?,
            other,
        ));
    }
    let other = law::moved_to(env, &mut out.infer, &mut out.chance, &other, &own.variables, span)?;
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
fn entropy(env: &Env, out: &mut Draft, inside: &Term, span: Span) -> Read {
    let (own, other) = match inside.split(Separator::Comma).iter().collect::<Vec<_>>()[..] {
        [first, second] => pair_of_laws(env, out, first, second, span)?,
        [only] if is_chances(env, only) => {
            let law = law::categorical(env, out, only, span)?;
            (law.clone(), law)
        }
        [only] => {
            let is_unnamed = is_undefined_law(env.scope, only)
                && variables_named(env.scope, env.link, only).is_none();
            let names = Term::listed(is_unnamed.then(|| Stem::Word("outcome".into()).term(span)));
            let law = law::law(env, out, only, &names)?;
            (law.clone(), law)
        }
        _ => return Err(env.unreadable(span)),
    };
    cross_entropy(env, &mut out.infer, &mut out.functions, &mut out.chance, &own, &other, span)
}

fn cross_entropy(
    env: &Env,
    infer: &mut Inference,
    functions: &mut Functions,
    chance: &mut Chance,
    own: &Law,
    other: &Law,
    span: Span,
) -> Read {
    if let (Some(own), Some(other)) = (own.named(), other.named()) {
        let (own, other) =
            (law::distribution_of(env, infer, own)?, law::distribution_of(env, infer, other)?);
        let entropy = own.cross_entropy(&mut infer.arena, other);
        return env.computed(entropy, span);
    }
    let (arena, density) = (&mut infer.arena, other.density);
    let surprise = formula!(arena, neg(ln(density)));
    law::expectation(env, infer, functions, chance, own, surprise, span)
}

/// `H(X, Y | Z)`: under the variable's declared distribution, or else under an undefined `p`.
fn entropy_of_variables(env: &Env, out: &mut Draft, inside: &Term, span: Span) -> Read {
    if let Some(law) = random::declared_law(env, out, inside, span)? {
        return cross_entropy(
            env,
            &mut out.infer,
            &mut out.functions,
            &mut out.chance,
            &law,
            &law,
            span,
        );
    }
    let names = listed_names(inside);
    let given = inside.split(Separator::Bar).get(1).map_or(0, |given| given.list().len());
    let (all, known) = (
        joint_entropy(env, out, &names, span)?,
        joint_entropy(env, out, &names[names.len() - given..], span)?,
    );
    Ok(out.infer.arena.sub(all, known))
}

/// `I(X; Y | Z)`.
fn mutual_information(env: &Env, out: &mut Draft, inside: &Term, span: Span) -> Read {
    let mut parts = inside.split(Separator::Bar).iter();
    let (pair, given) = (parts.next().unwrap_or(inside), parts.next().unwrap_or(Term::none()));
    let [x, y] = pair.split(Separator::Semicolon).iter().collect::<Vec<_>>()[..] else {
        return Err(env.unreadable(span));
    };
    let mut entropy = |lists: &[&Term]| {
        let names = lists.iter().flat_map(|list| list.split(Separator::Comma).iter());
        joint_entropy(env, out, &names.filter(|name| !name.is_empty()).collect::<Vec<_>>(), span)
    };
    let (a, b, both, neither) = (
        entropy(&[x, given])?,
        entropy(&[y, given])?,
        entropy(&[x, y, given])?,
        entropy(&[given])?,
    );
    let arena = &mut out.infer.arena;
    Ok(formula!(arena, sub(add(a, b), both, neither)))
}

fn joint_entropy(env: &Env, out: &mut Draft, names: &[&Term], span: Span) -> Read {
    if names.is_empty() {
        return Ok(out.infer.arena.integer(0));
    }
    let values: Vec<_> = names
        .iter()
        .map(|name| density_letters::as_an_argument(env.link, name))
        .flat_map(|it| sequences::parts(env.scope, env.link, &it))
        .collect();
    let names = &values;
    let variables = names
        .iter()
        .map(|name| variable::bound(env, out, name, Shape::SCALAR))
        .collect::<Read<Vec<_>>>()?;
    let density = undefined::undefined_density(
        &env.binding(locals_of(&variables)),
        out,
        "p",
        names,
        &[],
        span,
    )?;
    let law = Law { variables, density, factors: None };
    cross_entropy(env, &mut out.infer, &mut out.functions, &mut out.chance, &law, &law, span)
}

/// Whether the row names a vector of probabilities that is not itself random.
fn is_chances(env: &Env, row: &Term) -> bool {
    Name::of(row).is_some_and(|name| {
        env.declared_values(&name) == Some(&Values::Simplex)
            && !env.scope.random.iter().any(|(names, _)| names.term.mentions(&name.stem))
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
