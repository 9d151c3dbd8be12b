//! Entries, rows and columns of vectors and matrices.

use crate::expr::{Dim, Id, Shape};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, meanings};
use crate::lower::algebra::powers;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::{blocks, guesses, indices, symbols};
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Pieces, Stem, Term, scripts};

/// `A_{ij}^2` squares an entry, but `A^\top_{ij}` and mostly `A^{-1}_{ij}` are entries themselves.
pub fn entry_with_power(
    env: &Env,
    out: &mut Draft,
    container: Typed,
    parts: &[Term],
    sup: &[Term],
    span: Span,
) -> Read {
    let is_matrix = parts.len() == 2 && !parts.iter().any(scripts::is_whole_range);
    if is_matrix
        && !sup.is_empty()
        && let Some(block) = blocks::block(env, &mut out.infer, container.id, parts, span)
    {
        return blocks::block_with_power(env, out, container, Typed::new(block, span), parts, sup);
    }
    let mut power_first = is_matrix
        && sup.last().is_some_and(|last| powers::transposes(env, &mut out.infer, container, last));
    if is_matrix && sup.whole_number() == Some(-1) && out.infer.shape(container.id).is_square() {
        power_first = !out.infer.choices.other("inverse of an entry");
        out.infer.choices.say(format!(
            "{} is {}",
            env.quote(span),
            if power_first { "an entry of the inverse" } else { "the reciprocal of an entry" }
        ));
    }
    if power_first {
        let container = powers::superscript(env, out, container, sup)?;
        return entry(env, out, container, parts, span);
    }
    let entry = entry(env, out, container.id, parts, span)?;
    powers::superscript(env, out, Typed::new(entry, span), sup)
}

/// With as many parts as `index_count` asks for.
pub fn entry(env: &Env, out: &mut Draft, container: Id, parts: &[Term], span: Span) -> Read {
    if let Some(block) = blocks::block(env, &mut out.infer, container, parts, span) {
        return Ok(block);
    }
    let shape = out.infer.shape(container);
    let one = out.infer.arena.integer(1);
    let mut remaining = parts.iter();
    let mut indices = [Some(one); 2];
    for (index, dim) in
        indices.iter_mut().zip([shape.rows, shape.cols]).filter(|(_, dim)| *dim != Dim::ONE)
    {
        let last = out.infer.arena.size_value(dim);
        *index = remaining
            .next()
            .filter(|part| !scripts::is_whole_range(part))
            .map(|part| indices::index_within(env, out, part, one, last, span))
            .transpose()?;
    }
    blocks::note_possible_block(env, &mut out.infer, container, parts, span);
    Ok(match indices {
        [Some(row), Some(col)] => out.infer.arena.entry(container, row, col),
        [Some(row), None] => {
            out.infer.arena.tabulate(Shape::new(Dim::ONE, shape.cols), |arena, _, col| {
                arena.entry(container, row, col)
            })
        }
        [None, Some(col)] => out
            .infer
            .arena
            .tabulate(Shape::column(shape.rows), |arena, row, _| arena.entry(container, row, col)),
        [None, None] => container,
    })
}

/// An undeclared `t_n`, `A_{ij}` or `x_{n,d}` as an entry of something that is known.
pub fn element(env: &Env, out: &mut Draft, head: &Head, _: Cursor) -> Option<Read> {
    (!head.sub.is_empty()).then_some(())?;
    // Whatever `\Delta` is, `\delta_{ij}` is Kronecker's.
    let capital = head.stem.capital().filter(|_| head.stem.light() != Some('δ'));
    let capitals = capital.map(|capital| capital.containers()).unwrap_or_default();
    let stems = head
        .stem
        .containers()
        .into_iter()
        .map(|stem| (stem, 1))
        .chain(capitals.into_iter().map(|stem| (stem, 2)));
    for (stem, fewest) in stems {
        if !meanings::may_contain(env, &out.infer, &stem) {
            continue;
        }
        let mut splits: Vec<_> = scripts::split_into(head.sub, 1).into_iter().collect();
        splits.push(scripts::index_parts(head.sub));
        for parts in splits {
            for count in (fewest..=parts.len().min(2)).rev() {
                if let Some(value) = element_of(env, out, head, &stem, &parts, count) {
                    return Some(value);
                }
            }
        }
    }
    None
}

/// An undeclared `\phi_m(x)` as an entry of `\boldsymbol{\phi}(x)`.
pub fn element_of_call(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest)?;
    let parts = [1, 2].into_iter().find_map(|count| scripts::split_into(head.sub, count))?;
    let mut containers = head.stem.containers().into_iter().map(|stem| Head {
        stem,
        sub: Term::none(),
        sup: &[],
        span: head.span,
    });
    let container = containers.find(|container| {
        let resolved = env.scope.resolve(container, Some(call));
        resolved.is_some_and(|(entry, _)| entry.arguments.is_some() && !env.is_unfolding(&entry))
    })?;
    parts.iter().all(|part| out.infer.is_index_like(env, part)).then_some(())?;
    let bracket = [Term::new(Form::Bracket(call.delimiter), [call.inside.clone()], call.span)];
    let value = symbols::declared(env, out, &container, &mut &bracket[..])?.ok()?;
    (out.infer.index_count(value) == parts.len()).then(|| {
        let entry = entry(env, out, value, &parts, head.span)?;
        symbols::finish_call(env, out, Typed::new(entry, head.span), head.sup, Some(call), rest)
    })
}

/// The last `count` parts pick the entry, and those before them belong to the container's name.
fn element_of(
    env: &Env,
    out: &mut Draft,
    head: &Head,
    stem: &Stem,
    parts: &[Term],
    count: usize,
) -> Option<Read> {
    let (own, indices) = parts.split_at(parts.len() - count);
    if !indices
        .iter()
        .all(|part| out.infer.is_index_like(env, part) || scripts::is_whole_range(part))
        || indices.iter().all(scripts::is_whole_range)
        || !out.infer.may_be_element(env, head, stem, indices)
    {
        return None;
    }
    let sub = Term::listed(own.to_vec());
    let labels = container_labels(env, &mut out.infer, &Head { stem: *stem, sub: &sub, ..*head })?;
    let container = Head { stem: *stem, sub: &sub, sup: &head.sup[..labels], span: head.span };
    let value = match symbols::declared(env, out, &container, &mut &[][..])
        .unwrap_or_else(|| guesses::guessed_value(env, out, &container, &mut &[][..]))
    {
        Ok(value) => value,
        Err(fault) => return Some(Err(fault)),
    };
    (out.infer.index_count(value) == count).then(|| {
        entry_with_power(
            env,
            out,
            Typed::new(value, head.span),
            indices,
            &head.sup[labels..],
            head.span,
        )
    })
}

/// If the head names something that is known, how much of its superscript belongs to the name.
fn container_labels(env: &Env, infer: &mut Inference, head: &Head) -> Option<usize> {
    if env.local(&head.name(&[])).is_some() {
        return Some(0);
    }
    match env.scope.resolve(head, None) {
        Some((entry, fit)) => (entry.arguments.is_none() && !env.is_unfolding(&entry))
            .then_some(head.sup.len() - fit.power.len()),
        None => infer.is_guessed_container(env, head).then(|| env.label_length(head)),
    }
}
