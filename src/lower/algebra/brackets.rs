//! Brackets: groups, bars, norms and inner products.

use crate::alphabet::{Delimiter, Mark, Separator};
use crate::expr::{Arena, Dim, Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Inference, Read, dialect};
use crate::lower::algebra::extremes::Extreme;
use crate::lower::algebra::{conditions, extremes, factors, matrices, powers, sets, terms};
use crate::lower::builtin::spectra;
use crate::lower::context::Lowering;
use crate::lower::names::indices;
use crate::lower::operators;
use crate::lower::operators::dirac;
use crate::lower::probability::moment;
use crate::syntax::Span;
use crate::term::statistics::Moment;
use crate::term::{Form, Head, Pieces, Term};

pub fn bracket(cx: &mut Lowering, delimiter: Delimiter, inside: &Term, span: Span) -> Read {
    if let Some(commutator) = operators::commutator(cx, delimiter, inside, Term::none(), span) {
        return commutator;
    }
    if matches!(delimiter, Delimiter::Round | Delimiter::Square)
        && let Some(columns) = matrices::loose_columns(cx.scope, inside)
    {
        return matrices::matrix(cx, &[columns.to_vec()], span);
    }
    if inside.operator().is_some() {
        return Err(cx.infer.unreadable(span));
    }
    let is_list = matches!(inside.form(), Form::List(_) | Form::Relations)
        || (cx.scope.is_open() && inside.has_separator());
    match delimiter {
        Delimiter::Square if inside.has_relation() => conditions::condition(cx, inside, span),
        Delimiter::Cases => conditions::cases(cx, inside, span),
        Delimiter::Round if is_list && is_round_inner_product(cx, inside) => {
            inner_product(cx, inside, Term::none(), span)
        }
        Delimiter::Round | Delimiter::Square if is_list => matrices::list(cx, inside, span),
        Delimiter::Round | Delimiter::Square | Delimiter::Curly if !is_list => {
            Ok(terms::inner(cx, inside, span)?.id)
        }
        Delimiter::Curly | Delimiter::ClosedOpen | Delimiter::OpenClosed => {
            Err(cx.infer.unsupported(span, format!("{} is a set", cx.infer.quote(span))))
        }
        Delimiter::Bars => bars(cx, inside, span),
        Delimiter::DoubleBars => norm(cx, inside, Term::none(), &[], span),
        Delimiter::Angle => angled(cx, inside, Term::none(), span),
        _ => Err(cx.infer.unreadable(span)),
    }
}

fn bars(cx: &mut Lowering, inside: &Term, span: Span) -> Read {
    if let Some(size) = sets::size(cx, inside) {
        return size;
    }
    let value = terms::inner(cx, inside, span)?;
    let shape = cx.infer.shape(value.id);
    if shape.is_scalar() {
        cx.infer.guess_modulus(value.id);
        return Ok(cx.infer.arena.map(Function::Abs, value.id));
    }
    if shape.is_column() || shape.is_row() {
        let squared = cx.infer.arena.squared_norm(value.id);
        return Ok(cx.infer.arena.sqrt(squared));
    }
    determinant(&mut cx.infer, value)
}

pub fn determinant(infer: &mut Inference, value: Typed) -> Read {
    let square = infer.as_square(value, "only a square matrix has a determinant")?;
    Ok(infer.arena.det(square))
}

/// An inner product or a mean.
pub fn angled(cx: &mut Lowering, inside: &Term, sub: &Term, span: Span) -> Read {
    let parts =
        around_bars(inside).map_or_else(|| inside.split(Separator::Bar).to_vec(), Vec::from);
    if sub.is_empty()
        && let Some(form) = dirac::bracket(cx, &parts, span)
    {
        return form;
    }
    if sub.is_empty()
        && let Some(form) = bra_ket(cx, inside, span)
    {
        return form;
    }
    if inside.has_separator() {
        return inner_product(cx, inside, sub, span);
    }
    moment::averaged(cx, Moment::Mean, sub, inside, span)
}

/// `\langle u | A | v \rangle`, whose bars are no determinant if vectors stand around them.
fn bra_ket(cx: &mut Lowering, inside: &Term, span: Span) -> Option<Read> {
    let [bra, middle, ket] = around_bars(inside).filter(|_| !cx.scope.is_open())?;
    let (bra, ket) = (column(cx, &bra)?, column(cx, &ket)?);
    Some(terms::inner(cx, &middle, span).and_then(|middle| {
        let image = cx.infer.multiply(middle, ket)?;
        let (a, b) = cx.infer.conform(bra, image, "an inner product needs equal shapes")?;
        Ok(cx.infer.arena.hermitian_product(a, b))
    }))
}

/// Where the text has operators, `(u, v)` of two vectors is first of all their inner product.
fn is_round_inner_product(cx: &mut Lowering, inside: &Term) -> bool {
    let items: Vec<_> = inside.split(Separator::Comma).iter().collect();
    let is_product = cx.infer.dialect.has_operators
        && items.len() == 2
        && items.into_iter().all(|item| column(cx, item).is_some())
        && !cx.infer.choices.fall_back("round pair as a list");
    if is_product {
        cx.infer.choices.say("`(u, v)` is an inner product".into());
    }
    is_product
}

fn column(cx: &mut Lowering, row: &Term) -> Option<Typed> {
    let value = terms::expression(cx, row).ok()?;
    let shape = cx.infer.shape(value.id);
    (shape.is_column() && !shape.is_scalar()).then_some(value)
}

/// A subscript is `F`, or the matrix between the two.
fn inner_product(cx: &mut Lowering, inside: &Term, sub: &Term, span: Span) -> Read {
    let parts: Vec<_> =
        inside.split(Separator::Bar).iter().flat_map(|it| it.split(Separator::Comma)).collect();
    let [a, b] = parts[..] else { return Err(cx.infer.unreadable(span)) };
    let (a, mut b) = (terms::inner(cx, a, span)?, terms::inner(cx, b, span)?);
    if !matches!(sub.label().as_str(), "" | "2" | "F") {
        // The subscript may as well name a space.
        let weight = terms::expression(cx, sub).ok().filter(|_| !cx.scope.is_open());
        let weight = weight.filter(|weight| !cx.infer.arena.is_scalar(weight.id));
        b = cx.infer.multiply(weight.ok_or_else(|| cx.infer.unreadable(span))?, b)?;
    }
    let (a, b) = cx.infer.conform(a, b, "an inner product needs equal shapes")?;
    let is_open = (cx.infer.arena.is_complex(a) || cx.infer.arena.is_complex(b))
        && inside.split(Separator::Comma).iter().count() > 1;
    let (a, b) = if is_open && cx.infer.choices.follows(&dialect::CONJUGATES_SECOND) {
        (b, a)
    } else {
        (a, b)
    };
    Ok(cx.infer.arena.hermitian_product(a, b))
}

pub fn norm(cx: &mut Lowering, inside: &Term, sub: &Term, sup: &[Term], span: Span) -> Read {
    let value = terms::inner(cx, inside, span)?;
    factors::refuse_coefficient(&mut cx.infer, inside, value)?;
    let shape = cx.infer.shape(value.id);
    let is_vector = shape.is_column() || shape.is_row();
    let sub = order_of_norm(sub);
    let squared = match sub.label().as_str() {
        "F" | "Fro" | "fro" | "Frob" => cx.infer.arena.squared_norm(value.id),
        "" | "2" if is_vector => cx.infer.arena.squared_norm(value.id),
        order @ ("2" | "op" | "*") if !is_vector && !cx.scope.is_open() => {
            let norm = if order == "*" { spectra::nuclear_norm } else { spectra::spectral_norm };
            let norm = norm(&mut cx.infer.arena, value.id);
            return powers::superscript(cx, Typed::new(norm, span), sup);
        }
        _ if is_vector && sub.has_mark(Mark::Infinity) => {
            let sizes = cx.infer.arena.map(Function::Abs, value.id);
            let norm = extremes::extreme_entry(&mut cx.infer.arena, Extreme::Largest, sizes);
            return powers::superscript(cx, Typed::new(norm, span), sup);
        }
        _ if is_vector => {
            let weight = terms::expression(cx, sub)?;
            if cx.infer.shape(weight.id).is_scalar() {
                let norm = p_norm(&mut cx.infer.arena, value.id, weight.id);
                return powers::superscript(cx, Typed::new(norm, span), sup);
            }
            weighted_square(&mut cx.infer, value, weight)?
        }
        _ => {
            let message = format!(
                "{} is a norm that derivcheck does not compute; \
                 it knows those of vectors, and the Frobenius, spectral and nuclear norms",
                cx.infer.quote(span)
            );
            return Err(cx.infer.unsupported(span, message));
        }
    };
    match sup.whole_number() {
        Some(power) if power % 2 == 0 => Ok(cx.infer.arena.powi(squared, power / 2)),
        _ => {
            let norm = cx.infer.arena.sqrt(squared);
            powers::superscript(cx, Typed::new(norm, span), sup)
        }
    }
}

fn p_norm(arena: &mut Arena, vector: Id, p: Id) -> Id {
    let column = arena.vec(vector);
    let var = arena.fresh_var();
    let (index, one, count) =
        (arena.var(var), arena.integer(1), arena.size_value(arena.shape(column).rows));
    let entry = arena.component(column, index);
    let size = arena.map(Function::Abs, entry);
    let power = arena.power(size, p);
    let sum = arena.sum(var, one, count, power);
    let root = arena.inverse(p);
    arena.power(sum, root)
}

fn weighted_square(infer: &mut Inference, vector: Typed, mut weight: Typed) -> Read {
    if infer.scope.is_open() && infer.choices.follows(&dialect::NORM_BY_INVERSE) {
        weight.id = powers::invert(infer, weight)?;
    }
    let weighted = infer.multiply(weight, vector)?;
    let (a, b) = infer.conform(vector, weighted, "a norm's weight must be square")?;
    Ok(infer.arena.hermitian_product(a, b))
}

/// A written size, like the subscript of `I_N`.
pub fn extent(cx: &mut Lowering, row: &Term, span: Span) -> Read<Dim> {
    let value = indices::limit(cx, row)?;
    let dim =
        cx.infer.arena.as_dim(value).filter(|&dim| {
            cx.infer.arena.polynomial(dim).as_constant().is_none_or(|fixed| fixed > 0)
        });
    dim.ok_or_else(|| {
        cx.infer.unsupported(span, format!("{} is not a size", cx.infer.quote(row.span())))
    })
}

/// What stands before, between and after two bars, whether or not they were paired.
fn around_bars(inside: &Term) -> Option<[Term; 3]> {
    if inside.has_separator() {
        return inside.split(Separator::Bar).to_vec().try_into().ok();
    }
    let pieces = inside.pieces();
    (0..pieces.len()).find_map(|at| {
        let (between, after) = (pieces[at].inside(Delimiter::Bars)?, &pieces[at + 1..]);
        (after.first()?.operator().is_none() || after.len() == 1)
            .then(|| [pieces[..at].joined(), between.clone(), after.joined()])
    })
}

/// The `p` of `\ell_p` or `L^p`.
fn order_of_norm(sub: &Term) -> &Term {
    let order =
        match Head::of(sub).filter(|head| matches!(head.stem.light(), Some('ℓ' | 'l' | 'L'))) {
            Some(Head { sub, sup: [], .. }) => sub,
            Some(Head { sub, sup: [order], .. }) if sub.is_empty() => order,
            _ => return sub,
        };
    if matches!(order.form(), Form::Number(_) | Form::Mark(Mark::Infinity)) { order } else { sub }
}
