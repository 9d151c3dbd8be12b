//! Brackets: groups, bars, norms and inner products.

use crate::alphabet::{Delimiter, Mark, Separator};
use crate::expr::{Arena, Dim, Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, dialect};
use crate::lower::algebra::extremes::Extreme;
use crate::lower::algebra::{conditions, extremes, factors, matrices, powers, sets, terms};
use crate::lower::builtin::spectra;
use crate::lower::draft::Draft;
use crate::lower::names::indices;
use crate::lower::operators;
use crate::lower::operators::dirac;
use crate::lower::probability::moment;
use crate::syntax::Span;
use crate::term::statistics::Moment;
use crate::term::{Form, Head, Pieces, Term};

pub fn bracket(
    env: &Env,
    out: &mut Draft,
    delimiter: Delimiter,
    inside: &Term,
    span: Span,
) -> Read {
    if let Some(commutator) = operators::commutator(env, out, delimiter, inside, Term::none(), span)
    {
        return commutator;
    }
    if matches!(delimiter, Delimiter::Round | Delimiter::Square)
        && let Some(columns) = matrices::loose_columns(env.scope, inside)
    {
        return matrices::matrix(env, out, &[columns.to_vec()], span);
    }
    if inside.operator().is_some() {
        return Err(env.unreadable(span));
    }
    let is_list = matches!(inside.form(), Form::List(_) | Form::Relations)
        || (env.scope.is_open() && inside.has_separator());
    match delimiter {
        Delimiter::Square if inside.has_relation() => conditions::condition(env, out, inside, span),
        Delimiter::Cases => conditions::cases(env, out, inside, span),
        Delimiter::Round if is_list && is_round_inner_product(env, out, inside) => {
            inner_product(env, out, inside, Term::none(), span)
        }
        Delimiter::Round | Delimiter::Square if is_list => matrices::list(env, out, inside, span),
        Delimiter::Round | Delimiter::Square | Delimiter::Curly if !is_list => {
            Ok(terms::inner(env, out, inside, span)?.id)
        }
        Delimiter::Curly | Delimiter::ClosedOpen | Delimiter::OpenClosed => {
            Err(env.unsupported(span, format!("{} is a set", env.quote(span))))
        }
        Delimiter::Bars => bars(env, out, inside, span),
        Delimiter::DoubleBars => norm(env, out, inside, Term::none(), &[], span),
        Delimiter::Angle => angled(env, out, inside, Term::none(), span),
        _ => Err(env.unreadable(span)),
    }
}

fn bars(env: &Env, out: &mut Draft, inside: &Term, span: Span) -> Read {
    if let Some(size) = sets::size(env, out, inside) {
        return size;
    }
    let value = terms::inner(env, out, inside, span)?;
    let shape = out.infer.shape(value.id);
    if shape.is_scalar() {
        out.infer.guess_modulus(env, value.id);
        return Ok(out.infer.arena.map(Function::Abs, value.id));
    }
    if shape.is_column() || shape.is_row() {
        let squared = out.infer.arena.squared_norm(value.id);
        return Ok(out.infer.arena.sqrt(squared));
    }
    determinant(env, &mut out.infer, value)
}

pub fn determinant(env: &Env, infer: &mut Inference, value: Typed) -> Read {
    let square = infer.as_square(env, value, "only a square matrix has a determinant")?;
    Ok(infer.arena.det(square))
}

/// An inner product or a mean.
pub fn angled(env: &Env, out: &mut Draft, inside: &Term, sub: &Term, span: Span) -> Read {
    let parts =
        around_bars(inside).map_or_else(|| inside.split(Separator::Bar).to_vec(), Vec::from);
    if sub.is_empty()
        && let Some(form) = dirac::bracket(env, out, &parts, span)
    {
        return form;
    }
    if sub.is_empty()
        && let Some(form) = bra_ket(env, out, inside, span)
    {
        return form;
    }
    if inside.has_separator() {
        return inner_product(env, out, inside, sub, span);
    }
    moment::averaged(env, out, Moment::Mean, sub, inside, span)
}

/// `\langle u | A | v \rangle`, whose bars are no determinant if vectors stand around them.
fn bra_ket(env: &Env, out: &mut Draft, inside: &Term, span: Span) -> Option<Read> {
    let [bra, middle, ket] = around_bars(inside).filter(|_| !env.scope.is_open())?;
    let (bra, ket) = (column(env, out, &bra)?, column(env, out, &ket)?);
    Some(terms::inner(env, out, &middle, span).and_then(|middle| {
        let image = out.infer.multiply(env, middle, ket)?;
        let (a, b) = out.infer.conform(env, bra, image, "an inner product needs equal shapes")?;
        Ok(out.infer.arena.hermitian_product(a, b))
    }))
}

/// Where the text has operators, `(u, v)` of two vectors is first of all their inner product.
fn is_round_inner_product(env: &Env, out: &mut Draft, inside: &Term) -> bool {
    let items: Vec<_> = inside.split(Separator::Comma).iter().collect();
    let is_product = env.dialect.has_operators
        && items.len() == 2
        && items.into_iter().all(|item| column(env, out, item).is_some())
        && !out.infer.choices.fall_back("round pair as a list");
    if is_product {
        out.infer.choices.say("`(u, v)` is an inner product".into());
    }
    is_product
}

fn column(env: &Env, out: &mut Draft, row: &Term) -> Option<Typed> {
    let value = terms::expression(env, out, row).ok()?;
    let shape = out.infer.shape(value.id);
    (shape.is_column() && !shape.is_scalar()).then_some(value)
}

/// A subscript is `F`, or the matrix between the two.
fn inner_product(env: &Env, out: &mut Draft, inside: &Term, sub: &Term, span: Span) -> Read {
    let parts: Vec<_> =
        inside.split(Separator::Bar).iter().flat_map(|it| it.split(Separator::Comma)).collect();
    let [a, b] = parts[..] else { return Err(env.unreadable(span)) };
    let (a, mut b) = (terms::inner(env, out, a, span)?, terms::inner(env, out, b, span)?);
    if !matches!(sub.label().as_str(), "" | "2" | "F") {
        // The subscript may as well name a space.
        let weight = terms::expression(env, out, sub).ok().filter(|_| !env.scope.is_open());
        let weight = weight.filter(|weight| !out.infer.arena.is_scalar(weight.id));
        b = out.infer.multiply(env, weight.ok_or_else(|| env.unreadable(span))?, b)?;
    }
    let (a, b) = out.infer.conform(env, a, b, "an inner product needs equal shapes")?;
    let is_open = (out.infer.arena.is_complex(a) || out.infer.arena.is_complex(b))
        && inside.split(Separator::Comma).iter().count() > 1;
    let (a, b) = if is_open && out.infer.choices.follows(&dialect::CONJUGATES_SECOND) {
        (b, a)
    } else {
        (a, b)
    };
    Ok(out.infer.arena.hermitian_product(a, b))
}

pub fn norm(
    env: &Env,
    out: &mut Draft,
    inside: &Term,
    sub: &Term,
    sup: &[Term],
    span: Span,
) -> Read {
    let value = terms::inner(env, out, inside, span)?;
    factors::refuse_coefficient(env, &mut out.infer, inside, value)?;
    let shape = out.infer.shape(value.id);
    let is_vector = shape.is_column() || shape.is_row();
    let sub = order_of_norm(sub);
    let squared = match sub.label().as_str() {
        "F" | "Fro" | "fro" | "Frob" => out.infer.arena.squared_norm(value.id),
        "" | "2" if is_vector => out.infer.arena.squared_norm(value.id),
        order @ ("2" | "op" | "*") if !is_vector && !env.scope.is_open() => {
            let norm = if order == "*" { spectra::nuclear_norm } else { spectra::spectral_norm };
            let norm = norm(&mut out.infer.arena, value.id);
            return powers::superscript(env, out, Typed::new(norm, span), sup);
        }
        _ if is_vector && sub.has_mark(Mark::Infinity) => {
            let sizes = out.infer.arena.map(Function::Abs, value.id);
            let norm = extremes::extreme_entry(&mut out.infer.arena, Extreme::Largest, sizes);
            return powers::superscript(env, out, Typed::new(norm, span), sup);
        }
        _ if is_vector => {
            let weight = terms::expression(env, out, sub)?;
            if out.infer.shape(weight.id).is_scalar() {
                let norm = p_norm(&mut out.infer.arena, value.id, weight.id);
                return powers::superscript(env, out, Typed::new(norm, span), sup);
            }
            weighted_square(env, &mut out.infer, value, weight)?
        }
        _ => {
            let message = format!(
                "{} is a norm that derivcheck does not compute; \
                 it knows those of vectors, and the Frobenius, spectral and nuclear norms",
                env.quote(span)
            );
            return Err(env.unsupported(span, message));
        }
    };
    match sup.whole_number() {
        Some(power) if power % 2 == 0 => Ok(out.infer.arena.powi(squared, power / 2)),
        _ => {
            let norm = out.infer.arena.sqrt(squared);
            powers::superscript(env, out, Typed::new(norm, span), sup)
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

fn weighted_square(env: &Env, infer: &mut Inference, vector: Typed, mut weight: Typed) -> Read {
    if env.scope.is_open() && infer.choices.follows(&dialect::NORM_BY_INVERSE) {
        weight.id = powers::invert(env, infer, weight)?;
    }
    let weighted = infer.multiply(env, weight, vector)?;
    let (a, b) = infer.conform(env, vector, weighted, "a norm's weight must be square")?;
    Ok(infer.arena.hermitian_product(a, b))
}

/// A written size, like the subscript of `I_N`.
pub fn extent(env: &Env, out: &mut Draft, row: &Term, span: Span) -> Read<Dim> {
    let value = indices::limit(env, out, row)?;
    let dim =
        out.infer.arena.as_dim(value).filter(|&dim| {
            out.infer.arena.polynomial(dim).as_constant().is_none_or(|fixed| fixed > 0)
        });
    dim.ok_or_else(|| env.unsupported(span, format!("{} is not a size", env.quote(row.span()))))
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
