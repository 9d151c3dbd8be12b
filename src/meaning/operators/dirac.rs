//! Bras and kets. A ket is a complex column, and one with a number or an index is a basis vector.

use crate::expr::{Application, Dim, Domain, Id, Op, Shape, Structure, Symbol};
use crate::meaning::dialect;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::guessed::is_index_letter;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::sizes::Origin;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Delimiter, Kind, Node, Separator, Span};

/// Each qubit doubles the size.
const MOST_QUBITS: usize = 6;

/// A ket or a bra. Several side by side are their tensor product.
pub fn read(reader: &mut Reader, rest: Cursor) -> Option<Read> {
    let (Kind::Bracket(side @ (Delimiter::Ket | Delimiter::Bra), label), sub, sup) =
        rows::unscripted(&rest[0])
    else {
        return None;
    };
    let span = rest[0].span;
    *rest = &rest[1..];
    let product = |reader: &mut Reader, rest: Cursor| {
        if !sub.is_empty() {
            return Err(reader.unreadable(span));
        }
        let ket = ket(reader, label, span)?;
        let value = if *side == Delimiter::Bra { reader.arena.adjoint(ket) } else { ket };
        let value = reader.superscript(Typed::new(value, span), sup)?;
        let is_alike = |node: &Node| matches!(&node.kind, Kind::Bracket(next, _) if next == side);
        if !sup.is_empty() || !rest.first().is_some_and(is_alike) {
            return Ok(value);
        }
        let next = reader.factor(rest)?;
        reader.kronecker(value, next.id, span)
    };
    Some(product(reader, rest))
}

/// `\langle a | b \rangle` and `\langle a | A | b \rangle`, unless `a` and `b` are ordinary values.
pub fn bracket(reader: &mut Reader, parts: &[&[Node]], span: Span) -> Option<Read> {
    let (&[first, last] | &[first, _, last]) = parts else { return None };
    let is_state = |label: &[Node]| match label.first().and_then(Head::of) {
        _ if rows::whole_number(label).is_some()
            || matches!(label, [sign] if rows::is_sign(sign)) =>
        {
            true
        }
        _ if reader.scope.resolve(&ket_head(label, span), None).is_some() => true,
        Some(head) if reader.scope.is_open() => {
            head.stem.light().is_some_and(|it| "ψϕφΨ".contains(it))
        }
        Some(head) => {
            reader.mentions_bound_index(&label[..1]) && head.is_bare()
                || (reader.scope.resolve(&head, Call::at(&label[1..])).is_none()
                    && reader.local(&head.name(&[])).is_none())
        }
        None => false,
    };
    let is_dirac = reader.spaces.has_kets || reader.dialect().has_operators;
    (is_dirac || is_state(first) || is_state(last)).then_some(())?;
    let product = |reader: &mut Reader| {
        let (bra, mut ket) = (ket(reader, first, span)?, ket(reader, last, span)?);
        if let [_, middle, _] = parts {
            let middle = reader.inner(middle, span)?;
            if reader.is_guessed_scalar(middle.id) {
                return Err(
                    reader.wrong_shape("an operator stands between a bra and a ket", middle)
                );
            }
            ket = reader.multiply(middle, Typed::new(ket, span))?.id;
        }
        let [bra, ket] = [bra, ket].map(|id| Typed::new(id, span));
        let (bra, ket) = reader.conform(bra, ket, "a bra and a ket need equal sizes")?;
        Ok(reader.arena.hermitian_product(bra, ket))
    };
    Some(product(reader))
}

fn ket_head(label: &[Node], span: Span) -> Head<'static> {
    Head { stem: Stem::ket(label), sub: &[], sup: &[], span }
}

fn ket(reader: &mut Reader, label: &[Node], span: Span) -> Read {
    reader.spaces.has_kets = true;
    if let Some(value) = reader.declared(&ket_head(label, span), &mut &[][..]) {
        return value;
    }
    let factors = tensor_factors(label);
    if factors.len() > MOST_QUBITS || label.is_empty() {
        return Err(reader.unreadable(span));
    }
    if let [first, others @ ..] = &factors[..]
        && !others.is_empty()
    {
        if matches!(label, [Node { kind: Kind::Number(_), .. }]) {
            let two = reader.arena.fixed_dim(2);
            reader.spaces.basis.get_or_insert(two);
        }
        let first = ket(reader, first, span)?;
        return others.iter().try_fold(first, |product, label| {
            let next = ket(reader, label, span)?;
            reader.kronecker(product, next, span)
        });
    }
    if let Some(vector) = basis_vector(reader, label) {
        return vector;
    }
    let is_known = |node: &Node| {
        Head::of(node)
            .is_some_and(|head| reader.scope.resolve(&head, None).is_some() || head.stem.is_heavy())
    };
    if label.iter().any(is_known)
        && let Ok(value) = reader.expression(label)
        && reader.index_count(value.id) == 1
    {
        return Ok(value.id);
    }
    free_ket(reader, label, span)
}

/// The labels of `|a, b\rangle` and of `|01\rangle`.
fn tensor_factors(label: &[Node]) -> Vec<Vec<Node>> {
    match label {
        [Node { kind: Kind::Number(bits), .. }] if bits.chars().all(|bit| "01".contains(bit)) => {
            rows::index_parts(label).into_iter().map(|bit| bit.into_owned()).collect()
        }
        _ => rows::split(label, Separator::Comma).map(<[Node]>::to_vec).collect(),
    }
}

fn basis_size(reader: &mut Reader, may_be_qubit: bool) -> Dim {
    let size = reader.spaces.basis.unwrap_or_else(|| {
        if may_be_qubit && reader.choices.follows(&dialect::KETS_ARE_QUBITS) {
            reader.arena.fixed_dim(2)
        } else {
            reader.unknown_dim(Origin::Guess)
        }
    });
    *reader.spaces.basis.insert(size)
}

/// Numbers count from 0, and an index from its first value.
fn basis_vector(reader: &mut Reader, label: &[Node]) -> Option<Read> {
    let one = reader.arena.integer(1);
    let (size, position) = if let Some(number) = rows::whole_number(label).filter(|n| *n >= 0) {
        let size = basis_size(reader, number < 2);
        reader.raise_unknown(size, number + 1);
        (size, reader.arena.integer(number + 1))
    } else {
        let name = Name::of(label).filter(|name| name.sub.is_empty() && name.sup.is_empty())?;
        let is_free = is_index_letter(&name.stem)
            && name.stem.light() != Some('t')
            && !reader.is_known(&name);
        let index = if is_free {
            reader.free_index(&name)
        } else {
            reader.is_known(&name).then(|| reader.scalar(label).ok())??
        };
        let ranged = reader.range_of(index).filter(|_| reader.is_whole(index))?;
        let size = basis_size(reader, false);
        let offset = reader.arena.sub(one, ranged.from);
        let count = reader.arena.add(ranged.to, offset);
        if let Some(count) = reader.arena.as_dim(count) {
            reader.unify(count, size);
        }
        (size, reader.arena.add(index, offset))
    };
    // As a column of the identity it is undefined beyond the size, and not zero.
    let identity = reader.arena.identity(size);
    let column = Shape::column(size);
    Some(Ok(reader.arena.tabulate(column, |arena, row, _| arena.entry(identity, row, position))))
}

/// Any ket; `|\psi(t)\rangle` is any function of `t`.
fn free_ket(reader: &mut Reader, label: &[Node], span: Span) -> Read {
    if reader.mentions_bound_index(label) {
        let message = format!("nothing says how {} depends on its index", reader.quote(span));
        return Err(reader.unsupported(span, message));
    }
    let call = Call::at(&label[1..]).filter(|_| label.len() == 2 && Head::of(&label[0]).is_some());
    let name = Name::bare(Stem::ket(if call.is_some() { &label[..1] } else { label }));
    let key =
        if call.is_some() { crate::meaning::guessed::function_key(&name) } else { name.clone() };
    let symbol = reader.symbols.get(&key).copied().unwrap_or_else(|| {
        let shape = Shape::column(reader.unknown_dim(Origin::Guess));
        let domain = Domain::Built(Structure::Complex);
        let symbol = reader.arena.add_symbol(Symbol::new(key.to_string(), domain, shape));
        reader.symbols.insert(key, symbol);
        if reader.scope.is_open() {
            reader.guessed.symbols.push((name, symbol));
        }
        symbol
    });
    let Some(call) = call else { return Ok(reader.arena.value_of(symbol)) };
    let arguments: Vec<Id> = reader.arguments(&call)?;
    let call = Application { function: symbol, arguments, directions: Vec::new() };
    Ok(reader.arena.make(Op::Apply(call)))
}
