//! Bras and kets. A ket is a complex column, and one with a number or an index is a basis vector.

use crate::alphabet::{Delimiter, Separator};
use crate::assumption::Assumption;
use crate::expr::{Application, Dim, Domain, Id, Op, Shape, Structure, Symbol};
use crate::infer::shapes::Typed;
use crate::infer::sizes::Origin;
use crate::infer::{Inference, Read, Usage, dialect};
use crate::lower::algebra::{factors, powers, terms};
use crate::lower::context::{Cursor, Lowering};
use crate::lower::names::symbols;
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Name, Stem, Term, scripts};

/// Each qubit doubles the size.
const MOST_QUBITS: usize = 6;

/// A ket or a bra. Several side by side are their tensor product.
pub fn read(cx: &mut Lowering, rest: Cursor) -> Option<Read> {
    let (base, sub, sup) = rest[0].unscripted();
    let (Form::Bracket(side @ (Delimiter::Ket | Delimiter::Bra)), [label]) =
        (base.form(), base.children())
    else {
        return None;
    };
    let span = rest[0].span();
    *rest = &rest[1..];
    let product = |cx: &mut Lowering, rest: Cursor| {
        if !sub.is_empty() {
            return Err(cx.infer.unreadable(span));
        }
        let ket = ket(cx, label, span)?;
        let value = if side == Delimiter::Bra { cx.infer.arena.adjoint(ket) } else { ket };
        let value = powers::superscript(cx, Typed::new(value, span), sup)?;
        let is_alike = |node: &Term| node.form() == Form::Bracket(side);
        if !sup.is_empty() || !rest.first().is_some_and(is_alike) {
            return Ok(value);
        }
        let next = factors::factor(cx, rest)?;
        terms::kronecker(&mut cx.infer, value, next.id, span)
    };
    Some(product(cx, rest))
}

/// `\langle a | b \rangle` and `\langle a | A | b \rangle`, unless `a` and `b` are ordinary values.
pub fn bracket(cx: &mut Lowering, parts: &[Term], span: Span) -> Option<Read> {
    let ([first, last] | [first, _, last]) = parts else { return None };
    let is_state = |label: &Term| match label.pieces().first().and_then(Head::of) {
        _ if label.whole_number().is_some() || label.is_sign() => true,
        _ if cx.scope.resolve(&ket_head(label, span), None).is_some() => true,
        Some(head) if cx.scope.is_open() => head.stem.light().is_some_and(|it| "ψϕφΨ".contains(it)),
        Some(head) => {
            cx.infer.mentions_bound_index(&head.unraised()) && head.is_bare()
                || (cx.scope.resolve(&head, label.factors().get(1).and_then(Call::of)).is_none()
                    && cx.infer.bindings.local(&head.name(&[])).is_none())
        }
        None => false,
    };
    let is_dirac = cx.infer.spaces.has_kets || cx.infer.dialect.has_operators;
    (is_dirac || is_state(first) || is_state(last)).then_some(())?;
    let product = |cx: &mut Lowering| {
        let (bra, mut ket) = (ket(cx, first, span)?, ket(cx, last, span)?);
        if let [_, middle, _] = parts {
            let middle = terms::inner(cx, middle, span)?;
            if cx.infer.is_guessed_scalar(middle.id) {
                return Err(cx
                    .infer
                    .wrong_shape("an operator stands between a bra and a ket", middle));
            }
            ket = cx.infer.multiply(middle, Typed::new(ket, span))?.id;
        }
        let [bra, ket] = [bra, ket].map(|id| Typed::new(id, span));
        let (bra, ket) = cx.infer.conform(bra, ket, "a bra and a ket need equal sizes")?;
        Ok(cx.infer.arena.hermitian_product(bra, ket))
    };
    Some(product(cx))
}

fn ket_head(label: &Term, span: Span) -> Head<'static> {
    Head::bare(Stem::ket(label), span)
}

fn ket(cx: &mut Lowering, label: &Term, span: Span) -> Read {
    cx.infer.spaces.has_kets = true;
    if let Some(value) = symbols::declared(cx, &ket_head(label, span), &mut &[][..]) {
        return value;
    }
    let factors = tensor_factors(label);
    if factors.len() > MOST_QUBITS || label.is_empty() {
        return Err(cx.infer.unreadable(span));
    }
    if let [first, others @ ..] = &factors[..]
        && !others.is_empty()
    {
        if label.is_number() {
            let two = cx.infer.arena.fixed_dim(2);
            cx.infer.spaces.basis.get_or_insert(two);
        }
        let first = ket(cx, first, span)?;
        return others.iter().try_fold(first, |product, label| {
            let next = ket(cx, label, span)?;
            terms::kronecker(&mut cx.infer, product, next, span)
        });
    }
    if let Some(vector) = basis_vector(cx, label) {
        return vector;
    }
    let is_known = |node: &Term| {
        Head::of(node)
            .is_some_and(|head| cx.scope.resolve(&head, None).is_some() || head.stem.is_heavy())
    };
    if label.pieces().iter().any(is_known)
        && let Ok(value) = terms::expression(cx, label)
        && cx.infer.index_count(value.id) == 1
    {
        return Ok(value.id);
    }
    free_ket(cx, label, span)
}

/// The labels of `|a, b\rangle` and of `|01\rangle`.
fn tensor_factors(label: &Term) -> Vec<Term> {
    match label.form() {
        Form::Number(bits) if bits.chars().all(|bit| "01".contains(bit)) => {
            scripts::index_parts(label)
        }
        _ => label.split(Separator::Comma).to_vec(),
    }
}

fn basis_size(infer: &mut Inference, may_be_qubit: bool) -> Dim {
    let size = infer.spaces.basis.unwrap_or_else(|| {
        if may_be_qubit && infer.choices.follows(&dialect::KETS_ARE_QUBITS) {
            if infer.scope.is_open() && !infer.dialect.usages.has(Usage::Qubits) {
                infer.assume(Assumption::TwoLevels);
            }
            infer.arena.fixed_dim(2)
        } else {
            infer.unknown_dim(Origin::Guess)
        }
    });
    *infer.spaces.basis.insert(size)
}

/// Numbers count from 0, and an index from its first value.
fn basis_vector(cx: &mut Lowering, label: &Term) -> Option<Read> {
    let one = cx.infer.arena.integer(1);
    let (size, position) = if let Some(number) = label.whole_number().filter(|n| *n >= 0) {
        let size = basis_size(&mut cx.infer, number < 2);
        cx.infer.raise_unknown(size, number + 1);
        (size, cx.infer.arena.integer(number + 1))
    } else {
        let name = Name::of(label).filter(|name| name.sub.is_empty() && name.sup.is_empty())?;
        let is_free = name.stem.is_index_letter()
            && name.stem.light() != Some('t')
            && !cx.infer.is_known(&name);
        let index = if is_free {
            cx.infer.free_index(&name)
        } else {
            cx.infer.is_known(&name).then(|| terms::scalar(cx, label).ok())??
        };
        let ranged = cx.infer.range_of(index).filter(|_| cx.infer.is_whole(index))?;
        let size = basis_size(&mut cx.infer, false);
        let offset = cx.infer.arena.sub(one, ranged.from);
        let count = cx.infer.arena.add(ranged.to, offset);
        if let Some(count) = cx.infer.arena.as_dim(count) {
            cx.infer.unify(count, size);
        }
        (size, cx.infer.arena.add(index, offset))
    };
    // As a column of the identity it is undefined beyond the size, and not zero.
    let identity = cx.infer.arena.identity(size);
    let column = Shape::column(size);
    Some(Ok(cx.infer.arena.tabulate(column, |arena, row, _| arena.entry(identity, row, position))))
}

/// Any ket; `|\psi(t)\rangle` is any function of `t`.
fn free_ket(cx: &mut Lowering, label: &Term, span: Span) -> Read {
    if cx.infer.mentions_bound_index(label) {
        let message = format!("nothing says how {} depends on its index", cx.infer.quote(span));
        return Err(cx.infer.unsupported(span, message));
    }
    let call = match label.factors() {
        [name, bracket] if Head::of(name).is_some() => Call::of(bracket),
        _ => None,
    };
    let name = Name::bare(Stem::ket(if call.is_some() { &label.factors()[0] } else { label }));
    let key = if call.is_some() { name.as_function() } else { name };
    let symbol = cx.infer.bindings.symbols.get(&key).copied().unwrap_or_else(|| {
        let shape = Shape::column(cx.infer.unknown_dim(Origin::Guess));
        let domain = Domain::Built(Structure::Complex);
        let symbol = cx.infer.arena.add_symbol(Symbol::new(key.to_string(), domain, shape));
        cx.infer.bindings.symbols.insert(key, symbol);
        if cx.scope.is_open() {
            cx.infer.guessed.symbols.push((name, symbol));
        }
        symbol
    });
    let Some(call) = call else { return Ok(cx.infer.arena.value_of(symbol)) };
    let arguments: Vec<Id> = symbols::arguments(cx, &call)?;
    let call = Application { function: symbol, arguments, directions: Vec::new() };
    Ok(cx.infer.arena.make(Op::Apply(call)))
}
