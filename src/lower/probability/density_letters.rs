//! The liberties that documents take with the names of densities and of their variables.

use std::collections::BTreeSet;

use crate::alphabet::{Mark, Separator};
use crate::assumption::Assumption;
use crate::calculus::hidden_symbol;
use crate::expr::{Application, Domain, Op, Shape};
use crate::infer::whole_link::WholeLink;
use crate::infer::{Env, Inference, Read, meanings};
use crate::lower::algebra::terms;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::probability::undefined;
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Name, Pieces, Stem, Term, notation, statistics};

/// Whether the subscript only repeats the arguments as random variables, as in `f_{X|Y}(x | y)`.
pub fn names_its_variables(head: &Head, call: &Call) -> bool {
    let letters = |term: &Term| -> Option<Vec<char>> {
        term.pieces()
            .iter()
            .filter(|it| !it.has_separator() && !statistics::is_intersection(it))
            .map(Term::light_letter)
            .collect()
    };
    letters(head.sub).zip(letters(call.inside)).is_some_and(|(capitals, values)| {
        !values.is_empty()
            && capitals.iter().all(char::is_ascii_uppercase)
            && capitals.iter().map(char::to_ascii_lowercase).eq(values)
    })
}

/// In a document `f(x | \theta)`, `\pi(a | s)` and `Q(z | x)` may be densities too.
pub fn lettered_density(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let row = *rest;
    let head = Head::of(&row[0]).filter(|_| env.scope.is_open())?;
    let letter = head.stem.light().filter(|letter| matches!(letter, 'f' | 'π' | 'Q'))?;
    let call =
        Call::at(&row[1..]).filter(|call| !meanings::takes_arguments(env.scope, &head, *call))?;
    let shows_density = env.link.has(|tail| {
        Head::of(&tail[0]).zip(Call::at(&tail[1..])).is_some_and(|(other, call)| {
            let has_bar = call.has_bar();
            other.stem == head.stem && (has_bar || names_its_variables(&other, &call))
        })
    });
    if !shows_density || !out.infer.choices.other("letters for densities") {
        return None;
    }
    out.infer.choices.say(format!("`{}` is a density", Name::bare(head.stem)));
    let is_merged = |other: &Head| {
        other.stem != head.stem && matches!(other.stem.light(), Some('p' | 'f' | 'π'))
    };
    if letter != 'Q' && has_namesake(env.link, call, is_merged) {
        out.infer.assume(Assumption::DensitiesByArguments);
    }
    *rest = &row[1..];
    // Likelihood, prior and policy belong to one model, whatever their letters.
    let stem = if letter == 'Q' { head.stem } else { Stem::plain('p') };
    Some(undefined::general_density(env, out, &Head { stem, ..head }, call, rest))
}

/// Whether the link has another such name with the same arguments. An author who writes both
/// most likely tells them apart.
fn has_namesake(link: &WholeLink, call: Call, is_such: impl Fn(&Head) -> bool) -> bool {
    let arguments = call.inside;
    link.has(|tail| {
        Head::of(&tail[0])
            .zip(Call::at(&tail[1..]))
            .is_some_and(|(other, call)| is_such(&other) && call.inside == arguments)
    })
}

/// Beside `p_\theta(x | z)`, a bare `p(z)` is often of the same model.
pub fn leaves_parameter_out(env: &Env, infer: &mut Inference, head: &Head, call: Call) -> bool {
    let is_bare = |tail: &[Term]| {
        statistics::probability_at(tail)
            .is_some_and(|(other, _)| other.stem == head.stem && other.is_bare())
    };
    let is_left_out = env.scope.is_open()
        && env.link.has(is_bare)
        && !env.link.has(|tail| notation::is_derivative(&tail[0]))
        && !env.link.has(|tail| {
            statistics::probability_at(tail).is_some_and(|(other, _)| {
                other.stem == head.stem
                    && !other.is_bare()
                    && other.name(other.sup) != head.name(head.sup)
            })
        })
        && infer.choices.other("parameters of densities");
    if is_left_out {
        let (full, bare) = (head.name(&[]), Name::bare(head.stem));
        let liberty = Assumption::OneDistribution([full, bare].map(|it| it.to_string()));
        if has_namesake(env.link, call, |other| other.stem == head.stem && other.is_bare()) {
            infer.assume(liberty);
        } else {
            infer.choices.say(liberty.to_string());
        }
    }
    is_left_out
}

/// `x` for `X`, where the link's densities are written with that.
pub fn as_an_argument(link: &WholeLink, name: &Term) -> Term {
    let is_argument = |name: &Term| {
        link.has(|tail| {
            statistics::probability_at(tail).is_some() && statistics::takes_argument(tail, name)
        })
    };
    let small = name
        .light_letter()
        .filter(char::is_ascii_uppercase)
        .map(|it| Stem::plain(it.to_ascii_lowercase()).term(name.span()));
    small.filter(|small| is_argument(small) && !is_argument(name)).unwrap_or_else(|| name.clone())
}

/// Where a link spells an expectation out as a sum or an integral over `p(x)`: that density,
/// and the operand in its variables.
pub fn implied_density(
    env: &Env,
    infer: &mut Inference,
    inside: &Term,
    span: Span,
) -> Option<(Term, Term)> {
    (env.link.has_mark(Mark::Integral) || env.link.has_mark(Mark::Sum)).then_some(())?;
    let (mut subjects, mut name) = (Vec::new(), None);
    env.link.scan(|tail| {
        if let Some((_, call)) = statistics::probability_at(tail) {
            name.get_or_insert_with(|| tail[0].clone());
            subjects.extend(call.subjects().iter().map(|subject| subject.placed_at(span)));
        }
    });
    let (name, mut inside) = (name?, inside.clone());
    for (stem, subject) in
        subjects.iter().filter_map(|subject| Some((Name::of(subject)?.stem, subject)))
    {
        if let Some(capital) = stem.capital().filter(|_| !inside.mentions(&stem)) {
            inside = match subject.stem() {
                Some(_) => inside.renamed(&capital, &stem),
                None => inside.substitute(&capital, subject),
            };
        }
    }
    let (operand, condition) = inside.split(Separator::Bar).split_first()?;
    let mut seen = BTreeSet::new();
    subjects.retain(|subject| {
        Name::of(subject).is_some_and(|name| {
            operand.mentions(&name.stem)
                && !condition.mentions(&name.stem)
                && seen.insert(name.to_string())
        })
    });
    if subjects.is_empty() || infer.choices.other("implied density") {
        return None;
    }
    let arguments =
        Term::gathered(Form::List(Separator::Bar), [&[Term::listed(subjects)], condition].concat());
    let stem = Head::of(&name)?.stem;
    let is_rival = |other: Stem| other.is_probability() && other != stem;
    let has_rival =
        env.scope.entries().any(|entry| entry.arguments.is_some() && is_rival(entry.name.stem))
            || env.link.has(|tail| {
                statistics::probability_at(tail).is_some_and(|(head, _)| is_rival(head.stem))
            });
    let law = Term::product([name, arguments.bracketed(span)]).placed_at(span);
    let clause = Assumption::ExpectationUnder(law.to_string());
    if has_rival {
        infer.assume(clause)
    } else {
        infer.choices.say(clause.to_string())
    }
    Some((law, operand.clone()))
}

/// The joint model tells variables apart by name, so for it `x_t` at `t = 1` is not `x_1`.
pub fn shifts_indices(env: &Env, infer: &mut Inference) -> bool {
    let has_limits = |tail: &[Term]| {
        [Mark::Sum, Mark::Product].iter().any(|&mark| tail[0].is_mark(mark))
            && !tail[0].unscripted().2.is_empty()
    };
    let is_shifted = |node: &Term| {
        let sub = node.unscripted().1;
        sub.whole_number().is_some() || sub.pieces().iter().any(Term::is_sign)
    };
    env.scope.is_open()
        && env.link.has(has_limits)
        && env.link.has(|tail| {
            statistics::probability_at(tail)
                .is_some_and(|(_, call)| call.inside.pieces().iter().any(is_shifted))
        })
        && infer.choices.other("densities by position")
}

/// A density as any positive function, with one for each pattern of letters.
pub fn by_position(
    env: &Env,
    out: &mut Draft,
    law: &str,
    outcome: &[Term],
    given: &[Term],
    span: Span,
) -> Read {
    let letters = |items: &[Term]| -> Vec<_> {
        items
            .iter()
            .map(|item| item.pieces().first().and_then(Head::of).map(|head| head.stem))
            .collect()
    };
    let key = format!("{law} of {:?} given {:?}", letters(outcome), letters(given));
    let function = out.infer.symbol_for(Name::bare(Stem::Word(key.into())), |arena| {
        hidden_symbol(arena, Domain::Positive, Shape::SCALAR)
    });
    let arguments = outcome
        .iter()
        .chain(given)
        .map(|item| Ok(terms::inner(env, out, item, span)?.id))
        .collect::<Read<_>>()?;
    out.infer.caveats.modelled = true;
    Ok(out.infer.arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() })))
}
