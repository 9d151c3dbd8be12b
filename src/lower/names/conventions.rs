//! Names that mean something without a declaration: π, e, I, 0, 1, δ and unit vectors.

use crate::alphabet::{Accent, Font, Operator, Separator};
use crate::expr::{Dim, Function, Id, Shape};
use crate::infer::choices::Choices;
use crate::infer::shapes::Typed;
use crate::infer::sizes::Origin;
use crate::infer::{Inference, Read, Scope, dialect, meanings};
use crate::lower::algebra::{brackets, conditions, constant, counting, functions, powers, terms};
use crate::lower::context::{Cursor, Lowering};
use crate::lower::names::indices;
use crate::lower::operators;
use crate::term::{Call, Form, Head, Offset, Pieces, Stem, Term, scripts, words};

pub fn conventional(cx: &mut Lowering, head: &Head, rest: Cursor) -> Option<Read> {
    let letter = match &head.stem {
        Stem::Word(word) if words::is_constant(word) => {
            return Some(Ok(constant::constant(&mut cx.infer.arena, &mut cx.infer.bindings)));
        }
        Stem::Word(word) if *word == "Id" => return Some(identity(cx, head, head.sub)),
        Stem::Word(_) => return None,
        Stem::Letter(letter) => letter,
    };
    if letter.accents.iter().any(|accent| *accent != Accent::Arrow) {
        return None;
    }
    let is_called = Call::at(rest).is_some_and(|call| call.holds_arguments());
    let value = match letter.symbol {
        'I' | '1' if let Some(indicator) = conditions::indicator(cx, head, rest) => {
            return Some(indicator);
        }
        'I' if letter.font != Font::Calligraphic && !is_called => {
            return Some(identity(cx, head, head.sub));
        }
        '0' | 'O'
            if letter.symbol == '0'
                || (letter.bold || !cx.scope.is_open()) && Call::at(rest).is_none() =>
        {
            zeros(cx, head.sub)
        }
        'C' if is_binomial(cx.scope, &mut cx.infer.choices, head) => {
            return Some(indexed_binomial(cx, head));
        }
        '1' => ones(cx, head),
        'π' if !letter.bold && head.sub.is_empty() && !is_called && !has_label(&cx.infer, head) => {
            Ok(cx.infer.arena.pi())
        }
        'e' if is_euler(&mut cx.infer, head) => return Some(exponential(cx, head)),
        'e' if !cx.scope.is_open() && !head.sub.is_empty() && cx.infer.is_index_like(head.sub) => {
            unit_vector(cx, head)
        }
        'δ' if let Some(indicator) = conditions::indicator(cx, head, rest) => {
            return Some(indicator);
        }
        'δ' if !cx.scope.is_open()
            && head.sub.pieces().len() == 1
            && [head.sub, &head.sup.joined()]
                .iter()
                .all(|index| index.whole_number().is_none() && cx.infer.is_index_like(index)) =>
        {
            return Some(delta(cx, head.sub, &head.sup.joined()));
        }
        'δ' if !letter.bold => kronecker_delta(cx, head)?,
        _ => return None,
    };
    Some(value.and_then(|id| powers::superscript(cx, Typed::new(id, head.span), head.sup)))
}

fn unit_vector(cx: &mut Lowering, head: &Head) -> Read {
    let size = cx.infer.unknown_dim(Origin::Filler);
    let index = indices::index(cx, head.sub)?;
    // A declared index may run over fewer values than the vector has entries.
    if cx.infer.range_of(index).is_some_and(|ranged| ranged.inferred) {
        let (one, last) = (cx.infer.arena.integer(1), cx.infer.arena.size_value(size));
        cx.infer.fits_range(index, one, last);
    }
    Ok(cx.infer.arena.unit_vector(size, index))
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

fn indexed_binomial(cx: &mut Lowering, head: &Head) -> Read {
    let (mut all, mut chosen) =
        (terms::expression(cx, head.sub)?, terms::expression(cx, &head.sup.joined())?);
    if cx.scope.is_open() && cx.infer.choices.follows(&dialect::COUNT_ABOVE) {
        (all, chosen) = (chosen, all);
    }
    cx.infer.choices.say("`C_n^k` is a binomial coefficient".into());
    counting::binomial(&mut cx.infer, all, chosen)
}

fn has_label(infer: &Inference, head: &Head) -> bool {
    infer.scope.is_open() && infer.label_length(head) > 0
}

fn is_euler(infer: &mut Inference, head: &Head) -> bool {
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
        infer.link.has(|tail| matches!(tail[0].form(), Form::Number(it) if it.contains('.')))
            && infer.link.sides.iter().all(|side| side.term.light_letter().is_none())
            && !infer.link.has(is_symbol);
    !infer.scope.is_open()
        || (!is_labelled && (!is_plain_power || is_worked || infer.choices.other("e")))
}

fn exponential(cx: &mut Lowering, head: &Head) -> Read {
    let exponent = if head.sup.is_empty() {
        Typed::new(cx.infer.arena.integer(1), head.span)
    } else {
        terms::expression(cx, &head.sup.joined())?
    };
    operators::exponential(&mut cx.infer, exponent, true)
        .unwrap_or_else(|| functions::entrywise(&mut cx.infer, Function::Exp, exponent))
}

/// The one or two sizes in a subscript like `N` or `N \times M`.
fn written_sizes(cx: &mut Lowering, sub: &Term) -> Read<Vec<Dim>> {
    let is_gap = |node: &Term| {
        node.operator() == Some(Operator::Times) || node.is_separator(Separator::Comma)
    };
    let (span, pieces) = (sub.span(), sub.pieces());
    let sizes = pieces
        .split(is_gap)
        .filter(|_| !sub.is_empty())
        .map(|size| brackets::extent(cx, &size.joined(), span))
        .collect::<Read<Vec<_>>>()?;
    if sizes.len() > 2 { Err(cx.infer.unreadable(span)) } else { Ok(sizes) }
}

pub fn identity(cx: &mut Lowering, head: &Head, sub: &Term) -> Read {
    if !sub.pieces().iter().any(|node| meanings::is_size(&cx.infer, node))
        && let Some(delta) = kronecker_delta(cx, head)
    {
        return delta;
    }
    let size = match written_sizes(cx, sub)?[..] {
        [] => cx.infer.unknown_dim(Origin::Filler),
        [rows, cols] if rows != cols => return Err(cx.infer.unreadable(head.span)),
        [size, ..] => size,
    };
    let identity = cx.infer.arena.identity(size);
    powers::superscript(cx, Typed::new(identity, head.span), head.sup)
}

fn zeros(cx: &mut Lowering, sub: &Term) -> Read {
    let shape = match written_sizes(cx, sub)?[..] {
        [] => return Ok(cx.infer.any_zero()),
        // `0_{np}` has `np` rows, or `n` rows and `p` columns.
        [_] if matches!(sub.factors(), [a, b] if a.stem().is_some() && b.stem().is_some()) => {
            let [rows, cols] = [(); 2].map(|()| cx.infer.unknown_dim(Origin::Filler));
            Shape::new(rows, cols)
        }
        [rows] => Shape::new(rows, cx.infer.unknown_dim(Origin::Filler)),
        [rows, cols, ..] => Shape::new(rows, cols),
    };
    Ok(cx.infer.arena.zero(shape))
}

/// A column of ones; where that cannot fit, a matrix of them or, double-struck, the identity.
fn ones(cx: &mut Lowering, head: &Head) -> Read {
    let sizes = written_sizes(cx, head.sub)?;
    let rows = sizes.first().copied().unwrap_or_else(|| cx.infer.unknown_dim(Origin::Filler));
    let cols = match sizes.get(1) {
        Some(&cols) => cols,
        None if !cx.infer.choices.fall_back("ones") => Dim::ONE,
        None if cx.scope.is_open()
            || head.stem.letter().is_some_and(|letter| letter.font == Font::DoubleStruck) =>
        {
            cx.infer.choices.say(format!("{} is the identity", cx.infer.quote(head.span)));
            return Ok(cx.infer.arena.identity(rows));
        }
        None => cx.infer.unknown_dim(Origin::Filler),
    };
    Ok(cx.infer.arena.ones(Shape::new(rows, cols)))
}

fn kronecker_delta(cx: &mut Lowering, head: &Head) -> Option<Read> {
    let parts = scripts::split_into(head.sub, 2)
        .filter(|parts| parts.iter().all(|part| cx.infer.is_index_like(part)))?;
    Some(delta(cx, &parts[0], &parts[1]))
}

pub fn delta(cx: &mut Lowering, a: &Term, b: &Term) -> Read<Id> {
    let (a, b) = (indices::index(cx, a)?, indices::index(cx, b)?);
    cx.infer.share_range(a, b);
    Ok(cx.infer.arena.delta(a, b))
}
