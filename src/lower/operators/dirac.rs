//! Bras and kets. A ket is a complex column, and one with a number or an index is a basis vector.

use crate::alphabet::{Delimiter, Separator};
use crate::assumption::Assumption;
use crate::expr::{Application, Dim, Domain, Id, Op, Shape, Structure, Symbol};
use crate::infer::shapes::Typed;
use crate::infer::sizes::Origin;
use crate::infer::{Env, Inference, Read, Usage, dialect};
use crate::lower::algebra::{factors, powers, terms};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::symbols;
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Name, Stem, Term, scripts};

/// Each qubit doubles the size.
const MOST_QUBITS: usize = 6;

/// A ket or a bra. Several side by side are their tensor product.
pub fn read(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let (base, sub, sup) = rest[0].unscripted();
    let (Form::Bracket(side @ (Delimiter::Ket | Delimiter::Bra)), [label]) =
        (base.form(), base.children())
    else {
        return None;
    };
    let span = rest[0].span();
    *rest = &rest[1..];
    let product = |out: &mut Draft, rest: Cursor| {
        if !sub.is_empty() {
            return Err(env.unreadable(span));
        }
        let ket = ket(env, out, label, span)?;
        let value = if side == Delimiter::Bra { out.infer.arena.adjoint(ket) } else { ket };
        let value = powers::superscript(env, out, Typed::new(value, span), sup)?;
        let is_alike = |node: &Term| node.form() == Form::Bracket(side);
        if !sup.is_empty() || !rest.first().is_some_and(is_alike) {
            return Ok(value);
        }
        let next = factors::factor(env, out, rest)?;
        terms::kronecker(env, &mut out.infer, value, next.id, span)
    };
    Some(product(out, rest))
}

/// `\langle a | b \rangle` and `\langle a | A | b \rangle`, unless `a` and `b` are ordinary values.
pub fn bracket(env: &Env, out: &mut Draft, parts: &[Term], span: Span) -> Option<Read> {
    let ([first, last] | [first, _, last]) = parts else { return None };
    let is_state = |label: &Term| match label.pieces().first().and_then(Head::of) {
        _ if label.whole_number().is_some() || label.is_sign() => true,
        _ if env.scope.resolve(&ket_head(label, span), None).is_some() => true,
        Some(head) if env.scope.is_open() => {
            head.stem.light().is_some_and(|it| "ψϕφΨ".contains(it))
        }
        Some(head) => {
            out.infer.mentions_bound_index(env, &head.unraised()) && head.is_bare()
                || (env.scope.resolve(&head, label.factors().get(1).and_then(Call::of)).is_none()
                    && env.local(&head.name(&[])).is_none())
        }
        None => false,
    };
    let is_dirac = out.infer.spaces.has_kets || env.dialect.has_operators;
    (is_dirac || is_state(first) || is_state(last)).then_some(())?;
    let product = |out: &mut Draft| {
        let (bra, mut ket) = (ket(env, out, first, span)?, ket(env, out, last, span)?);
        if let [_, middle, _] = parts {
            let middle = terms::inner(env, out, middle, span)?;
            if out.infer.is_guessed_scalar(middle.id) {
                return Err(out.infer.wrong_shape(
                    env,
                    "an operator stands between a bra and a ket",
                    middle,
                ));
            }
            ket = out.infer.multiply(env, middle, Typed::new(ket, span))?.id;
        }
        let [bra, ket] = [bra, ket].map(|id| Typed::new(id, span));
        let (bra, ket) = out.infer.conform(env, bra, ket, "a bra and a ket need equal sizes")?;
        Ok(out.infer.arena.hermitian_product(bra, ket))
    };
    Some(product(out))
}

fn ket_head(label: &Term, span: Span) -> Head<'static> {
    Head::bare(Stem::ket(label), span)
}

fn ket(env: &Env, out: &mut Draft, label: &Term, span: Span) -> Read {
    out.infer.spaces.has_kets = true;
    if let Some(value) = symbols::declared(env, out, &ket_head(label, span), &mut &[][..]) {
        return value;
    }
    let factors = tensor_factors(label);
    if factors.len() > MOST_QUBITS || label.is_empty() {
        return Err(env.unreadable(span));
    }
    if let [first, others @ ..] = &factors[..]
        && !others.is_empty()
    {
        if label.is_number() {
            let two = out.infer.arena.fixed_dim(2);
            out.infer.spaces.basis.get_or_insert(two);
        }
        let first = ket(env, out, first, span)?;
        return others.iter().try_fold(first, |product, label| {
            let next = ket(env, out, label, span)?;
            terms::kronecker(env, &mut out.infer, product, next, span)
        });
    }
    if let Some(vector) = basis_vector(env, out, label) {
        return vector;
    }
    let is_known = |node: &Term| {
        Head::of(node)
            .is_some_and(|head| env.scope.resolve(&head, None).is_some() || head.stem.is_heavy())
    };
    if label.pieces().iter().any(is_known)
        && let Ok(value) = terms::expression(env, out, label)
        && out.infer.index_count(value.id) == 1
    {
        return Ok(value.id);
    }
    free_ket(env, out, label, span)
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

fn basis_size(env: &Env, infer: &mut Inference, may_be_qubit: bool) -> Dim {
    let size = infer.spaces.basis.unwrap_or_else(|| {
        if may_be_qubit && infer.choices.follows(&dialect::KETS_ARE_QUBITS) {
            if env.scope.is_open() && !env.dialect.usages.has(Usage::Qubits) {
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
fn basis_vector(env: &Env, out: &mut Draft, label: &Term) -> Option<Read> {
    let one = out.infer.arena.integer(1);
    let (size, position) = if let Some(number) = label.whole_number().filter(|n| *n >= 0) {
        let size = basis_size(env, &mut out.infer, number < 2);
        out.infer.raise_unknown(size, number + 1);
        (size, out.infer.arena.integer(number + 1))
    } else {
        let name = Name::of(label).filter(|name| name.sub.is_empty() && name.sup.is_empty())?;
        let is_free =
            name.stem.is_index_letter() && name.stem.light() != Some('t') && !env.is_known(&name);
        let index = if is_free {
            out.infer.free_index(env, &name)
        } else {
            env.is_known(&name).then(|| terms::scalar(env, out, label).ok())??
        };
        let ranged = out.infer.range_of(index).filter(|_| out.infer.is_whole(index))?;
        let size = basis_size(env, &mut out.infer, false);
        let offset = out.infer.arena.sub(one, ranged.from);
        let count = out.infer.arena.add(ranged.to, offset);
        if let Some(count) = out.infer.arena.as_dim(count) {
            out.infer.unify(count, size);
        }
        (size, out.infer.arena.add(index, offset))
    };
    // As a column of the identity it is undefined beyond the size, and not zero.
    let identity = out.infer.arena.identity(size);
    let column = Shape::column(size);
    Some(Ok(out.infer.arena.tabulate(column, |arena, row, _| arena.entry(identity, row, position))))
}

/// Any ket; `|\psi(t)\rangle` is any function of `t`.
fn free_ket(env: &Env, out: &mut Draft, label: &Term, span: Span) -> Read {
    if out.infer.mentions_bound_index(env, label) {
        let message = format!("nothing says how {} depends on its index", env.quote(span));
        return Err(env.unsupported(span, message));
    }
    let call = match label.factors() {
        [name, bracket] if Head::of(name).is_some() => Call::of(bracket),
        _ => None,
    };
    let name = Name::bare(Stem::ket(if call.is_some() { &label.factors()[0] } else { label }));
    let key = if call.is_some() { name.as_function() } else { name };
    let symbol = out.infer.symbols().get(&key).copied().unwrap_or_else(|| {
        let shape = Shape::column(out.infer.unknown_dim(Origin::Guess));
        let domain = Domain::Built(Structure::Complex);
        let symbol = Symbol::new(key.to_string(), domain, shape);
        match env.scope.is_open() {
            true => out.infer.add_guessed(key, name, symbol),
            false => out.infer.symbol_for(key, |arena| arena.add_symbol(symbol)),
        }
    });
    let Some(call) = call else { return Ok(out.infer.arena.value_of(symbol)) };
    let arguments: Vec<Id> = symbols::arguments(env, out, &call)?;
    let call = Application { function: symbol, arguments, directions: Vec::new() };
    Ok(out.infer.arena.make(Op::Apply(call)))
}
