//! Names that mean something without a declaration: π, e, I, 0, 1, δ and unit vectors.

use crate::alphabet::{Accent, Font, Operator, Separator};
use crate::expr::{Dim, Function, Id, Shape};
use crate::infer::choices::Choices;
use crate::infer::shapes::Typed;
use crate::infer::sizes::Origin;
use crate::infer::{Env, Inference, Read, Scope, dialect, meanings};
use crate::lower::algebra::{brackets, conditions, constant, counting, functions, powers, terms};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::indices;
use crate::lower::operators;
use crate::term::{Call, Form, Head, Offset, Pieces, Stem, Term, scripts, words};

pub fn conventional(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let letter = match &head.stem {
        Stem::Word(word) if words::is_constant(word) => {
            return Some(Ok(constant::constant(&mut out.infer)));
        }
        Stem::Word(word) if *word == "Id" => return Some(identity(env, out, head, head.sub)),
        Stem::Word(_) => return None,
        Stem::Letter(letter) => letter,
    };
    if letter.accents.iter().any(|accent| *accent != Accent::Arrow) {
        return None;
    }
    let is_called = Call::at(rest).is_some_and(|call| call.holds_arguments());
    let value = match letter.symbol {
        'I' | '1' if let Some(indicator) = conditions::indicator(env, out, head, rest) => {
            return Some(indicator);
        }
        'I' if letter.font != Font::Calligraphic && !is_called => {
            return Some(identity(env, out, head, head.sub));
        }
        '0' | 'O'
            if letter.symbol == '0'
                || (letter.bold || !env.scope.is_open()) && Call::at(rest).is_none() =>
        {
            zeros(env, out, head.sub)
        }
        'C' if is_binomial(env.scope, &mut out.infer.choices, head) => {
            return Some(indexed_binomial(env, out, head));
        }
        '1' => ones(env, out, head),
        'π' if !letter.bold && head.sub.is_empty() && !is_called && !has_label(env, head) => {
            Ok(out.infer.arena.pi())
        }
        'e' if is_euler(env, &mut out.infer, head) => return Some(exponential(env, out, head)),
        'e' if !env.scope.is_open()
            && !head.sub.is_empty()
            && out.infer.is_index_like(env, head.sub) =>
        {
            unit_vector(env, out, head)
        }
        'δ' if let Some(indicator) = conditions::indicator(env, out, head, rest) => {
            return Some(indicator);
        }
        'δ' if !env.scope.is_open()
            && head.sub.pieces().len() == 1
            && [head.sub, &head.sup.joined()].iter().all(|index| {
                index.whole_number().is_none() && out.infer.is_index_like(env, index)
            }) =>
        {
            return Some(delta(env, out, head.sub, &head.sup.joined()));
        }
        'δ' if !letter.bold => kronecker_delta(env, out, head)?,
        _ => return None,
    };
    Some(value.and_then(|id| powers::superscript(env, out, Typed::new(id, head.span), head.sup)))
}

fn unit_vector(env: &Env, out: &mut Draft, head: &Head) -> Read {
    let size = out.infer.unknown_dim(Origin::Filler);
    let index = indices::index(env, out, head.sub)?;
    // A declared index may run over fewer values than the vector has entries.
    if out.infer.range_of(index).is_some_and(|ranged| ranged.inferred) {
        let (one, last) = (out.infer.arena.integer(1), out.infer.arena.size_value(size));
        out.infer.fits_range(index, one, last);
    }
    Ok(out.infer.arena.unit_vector(size, index))
}

/// `C_n^k`. In a document it is as often a name.
fn is_binomial(scope: &Scope, choices: &mut Choices, head: &Head) -> bool {
    let counts = |script: &Term| {
        Offset::of(script).is_some()
            && Call::of(script).is_none()
            && !script.pieces().iter().any(Term::is_transpose)
    };
    head.stem.light().is_some()
        && counts(head.sub)
        && counts(&head.sup.joined())
        && head.sup.whole_number().is_none_or(|chosen| chosen >= 0)
        && (!scope.is_open() || choices.other("binomial C"))
}

fn indexed_binomial(env: &Env, out: &mut Draft, head: &Head) -> Read {
    let (mut all, mut chosen) =
        (terms::expression(env, out, head.sub)?, terms::expression(env, out, &head.sup.joined())?);
    if env.scope.is_open() && out.infer.choices.follows(&dialect::COUNT_ABOVE) {
        (all, chosen) = (chosen, all);
    }
    out.infer.choices.say("`C_n^k` is a binomial coefficient".into());
    counting::binomial(env, &mut out.infer, all, chosen)
}

fn has_label(env: &Env, head: &Head) -> bool {
    env.scope.is_open() && env.label_length(head) > 0
}

fn is_euler(env: &Env, infer: &mut Inference, head: &Head) -> bool {
    if head.stem.light().is_none() || !head.sub.is_empty() {
        return false;
    }
    // In a document `e` and `e^2` are as often an error term.
    let is_plain_power = head.sup.is_empty() || head.sup.whole_number() == Some(2);
    let is_label = |node: &Term| node.is_transpose() || matches!(node.form(), Form::Mark(_));
    let is_labelled = matches!(head.sup, [only] if is_label(only));
    // In a calculation with decimals and no other letter it is a number too.
    let is_symbol = |tail: &[Term]| {
        tail[0]
            .stem()
            .is_some_and(|it| it.letter().is_some() && !matches!(it.light(), Some('e' | 'π')))
    };
    let is_worked =
        env.link.has(|tail| matches!(tail[0].form(), Form::Number(it) if it.contains('.')))
            && env.link.sides.iter().all(|side| side.term.light_letter().is_none())
            && !env.link.has(is_symbol);
    !env.scope.is_open()
        || (!is_labelled && (!is_plain_power || is_worked || infer.choices.other("e")))
}

fn exponential(env: &Env, out: &mut Draft, head: &Head) -> Read {
    let exponent = if head.sup.is_empty() {
        Typed::new(out.infer.arena.integer(1), head.span)
    } else {
        terms::expression(env, out, &head.sup.joined())?
    };
    operators::exponential(env, &mut out.infer, exponent, true)
        .unwrap_or_else(|| functions::entrywise(env, &mut out.infer, Function::Exp, exponent))
}

/// The one or two sizes in a subscript like `N` or `N \times M`.
fn written_sizes(env: &Env, out: &mut Draft, sub: &Term) -> Read<Vec<Dim>> {
    let is_gap = |node: &Term| {
        node.operator() == Some(Operator::Times) || node.is_separator(Separator::Comma)
    };
    let (span, pieces) = (sub.span(), sub.pieces());
    let sizes = pieces
        .split(is_gap)
        .filter(|_| !sub.is_empty())
        .map(|size| brackets::extent(env, out, &size.joined(), span))
        .collect::<Read<Vec<_>>>()?;
    if sizes.len() > 2 { Err(env.unreadable(span)) } else { Ok(sizes) }
}

pub fn identity(env: &Env, out: &mut Draft, head: &Head, sub: &Term) -> Read {
    if !sub.pieces().iter().any(|node| meanings::is_size(env, &out.infer, node))
        && let Some(delta) = kronecker_delta(env, out, head)
    {
        return delta;
    }
    let size = match written_sizes(env, out, sub)?[..] {
        [] => out.infer.unknown_dim(Origin::Filler),
        [rows, cols] if rows != cols => return Err(env.unreadable(head.span)),
        [size, ..] => size,
    };
    let identity = out.infer.arena.identity(size);
    powers::superscript(env, out, Typed::new(identity, head.span), head.sup)
}

fn zeros(env: &Env, out: &mut Draft, sub: &Term) -> Read {
    let shape = match written_sizes(env, out, sub)?[..] {
        [] => return Ok(out.infer.any_zero()),
        // `0_{np}` has `np` rows, or `n` rows and `p` columns.
        [_] if matches!(sub.factors(), [a, b] if a.stem().is_some() && b.stem().is_some()) => {
            let [rows, cols] = [(); 2].map(|()| out.infer.unknown_dim(Origin::Filler));
            Shape::new(rows, cols)
        }
        [rows] => Shape::new(rows, out.infer.unknown_dim(Origin::Filler)),
        [rows, cols, ..] => Shape::new(rows, cols),
    };
    Ok(out.infer.arena.zero(shape))
}

/// A column of ones; where that cannot fit, a matrix of them or, double-struck, the identity.
fn ones(env: &Env, out: &mut Draft, head: &Head) -> Read {
    let sizes = written_sizes(env, out, head.sub)?;
    let rows = sizes.first().copied().unwrap_or_else(|| out.infer.unknown_dim(Origin::Filler));
    let cols = match sizes.get(1) {
        Some(&cols) => cols,
        None if !out.infer.choices.fall_back("ones") => Dim::ONE,
        None if env.scope.is_open()
            || head.stem.letter().is_some_and(|letter| letter.font == Font::DoubleStruck) =>
        {
            out.infer.choices.say(format!("{} is the identity", env.quote(head.span)));
            return Ok(out.infer.arena.identity(rows));
        }
        None => out.infer.unknown_dim(Origin::Filler),
    };
    Ok(out.infer.arena.ones(Shape::new(rows, cols)))
}

fn kronecker_delta(env: &Env, out: &mut Draft, head: &Head) -> Option<Read> {
    let parts = scripts::split_into(head.sub, 2)
        .filter(|parts| parts.iter().all(|part| out.infer.is_index_like(env, part)))?;
    Some(delta(env, out, &parts[0], &parts[1]))
}

pub fn delta(env: &Env, out: &mut Draft, a: &Term, b: &Term) -> Read<Id> {
    let (a, b) = (indices::index(env, out, a)?, indices::index(env, out, b)?);
    out.infer.share_range(a, b);
    Ok(out.infer.arena.delta(a, b))
}
