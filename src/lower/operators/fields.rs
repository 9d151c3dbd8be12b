//! Vector calculus in space, or in a plane of it. A field is an arbitrary function of place and time.

use crate::alphabet::{Accent, Delimiter, Mark, Operator};
use crate::calculus::{Variable, formula, gradient, hidden_symbol};
use crate::expr::{Application, Arena, Domain, Id, Op, Shape, Symbol, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::{Dimensions, Env, Inference, Read, Usage};
use crate::lower::algebra::{factors, powers, terms};
use crate::lower::draft::{Cursor, Draft, reaching};
use crate::lower::names::indices;
use crate::syntax::Span;
use crate::term::notation::Del;
use crate::term::{Call, Form, Head, Name, Pieces, Stem, Term};

type Coordinates = [Variable; 3];

/// Letters that a document means as scalar fields even where no operator stands before them.
const FIELD_LETTERS: &str = "fghuvφϕψρΦΨ";

/// The gradient, divergence, curl and Laplacian, `(v \cdot \nabla)`, and `\partial_i`.
pub fn read(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let (first, after) = rest.split_first()?;
    let (span, is_nabla) =
        (first.operator_head().unwrap_or(first).span(), first.form() == Form::Nabla);
    if let Some((del, following)) = Del::at(rest).filter(|_| env.is_spatial()) {
        if del == Del::Laplacian && out.infer.choices.usages.has(Usage::Hessian) {
            return Some(Err(env.unsupported(span, "the Hessian of a field is not read")));
        }
        *rest = if is_nabla { after } else { &[] };
        return Some(reaching(env, following, rest, |rest| {
            operand(env, out, rest, del, span).and_then(|it| apply(env, out, del, it))
        }));
    }
    let (weights, following) = match (first.form(), first.children()) {
        (Form::Bracket(Delimiter::Round), [inside])
            if let [along @ .., dot, nabla] = inside.factors()
                && matches!(Del::at(std::slice::from_ref(nabla)), Some((Del::Gradient, [])))
                && dot.operator() == Some(Operator::Dot) =>
        {
            (
                terms::inner(env, out, &along.joined(), span)
                    .and_then(|along| in_space(env, &mut out.infer, along)),
                after,
            )
        }
        (Form::Nabla, [operator, following])
            if let (_, index, []) = operator.unscripted()
                && operator.is_mark(Mark::Partial)
                && env.is_summed_index(index)
                && env.is_spatial() =>
        {
            let (one, three, size) = (
                out.infer.arena.integer(1),
                out.infer.arena.integer(3),
                out.infer.arena.fixed_dim(3),
            );
            (
                indices::index_within(env, out, index, one, three, span)
                    .map(|index| out.infer.arena.unit_vector(size, index)),
                following.factors(),
            )
        }
        _ => return None,
    };
    *rest = if is_nabla { after } else { &[] };
    Some(reaching(env, following, rest, |rest| {
        let (weights, operand) = (weights?, operand(env, out, rest, Del::Gradient, span)?);
        let (rates, arena) = (partials(env, out, operand)?, &mut out.infer.arena);
        let terms: Vec<_> = entries(arena, weights)
            .into_iter()
            .zip(rates)
            .map(|(weight, rate)| arena.mul(weight, rate))
            .collect();
        Ok(total(arena, &terms))
    }))
}

/// The next factor or, where a vector is needed, the factors up to the first that is one.
fn operand(env: &Env, out: &mut Draft, rest: Cursor, del: Del, span: Span) -> Read<Typed> {
    let takes_vector = matches!(del, Del::Divergence | Del::Curl);
    let has_factor = |rest: &[Term]| rest.first().is_some_and(|node| node.operator().is_none());
    if !has_factor(rest) {
        return Err(env.unreadable(span));
    }
    let mut product = factors::factor(env, out, rest)?;
    while takes_vector && out.infer.arena.is_scalar(product.id) && has_factor(rest) {
        let next = factors::factor(env, out, rest)?;
        product = out.infer.multiply(env, product, next)?;
    }
    // A divergence is a scalar, which has no cross product.
    if del == Del::Divergence
        && let [times, after @ ..] = *rest
        && times.operator() == Some(Operator::Times)
        && has_factor(after)
    {
        let mut after = after;
        let next = factors::factor(env, out, &mut after)?;
        if !out.infer.shape(next.id).is_scalar() {
            *rest = after;
            let (a, b) =
                (in_space(env, &mut out.infer, product)?, in_space(env, &mut out.infer, next)?);
            product =
                Typed::new(cross_product(&mut out.infer.arena, a, b), product.span.join(next.span));
        }
    }
    Ok(product)
}

fn apply(env: &Env, out: &mut Draft, del: Del, operand: Typed) -> Read {
    if matches!(del, Del::Divergence | Del::Curl) {
        in_space(env, &mut out.infer, operand)?;
    } else if del == Del::Gradient && !out.infer.shape(operand.id).is_scalar() {
        let message = "the gradient of a vector field is read only as `(v \\cdot \\nabla) F`";
        return Err(env.unsupported(operand.span, message));
    }
    let rates = partials(env, out, operand)?;
    if del == Del::Laplacian {
        let mut terms = rates;
        for (axis, term) in terms.iter_mut().enumerate() {
            *term = partials(env, out, Typed::new(*term, operand.span))?[axis];
        }
        return Ok(total(&mut out.infer.arena, &terms));
    }
    let arena = &mut out.infer.arena;
    if del == Del::Gradient {
        return Ok(column(arena, rates));
    }
    let by = rates.map(|rate| entries(arena, rate));
    Ok(match del {
        Del::Curl => {
            let curl = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| arena.sub(by[i][j], by[j][i]));
            column(arena, curl)
        }
        _ => total(arena, &[by[0][0], by[1][1], by[2][2]]),
    })
}

fn in_space(env: &Env, infer: &mut Inference, vector: Typed) -> Read {
    let space = Shape::column(infer.arena.fixed_dim(3));
    if infer.unify_shapes(infer.arena.shape(vector.id), space) {
        return Ok(vector.id);
    }
    Err(infer.wrong_shape(env, "a vector with three entries is needed here", vector))
}

fn partials(env: &Env, out: &mut Draft, body: Typed) -> Read<[Id; 3]> {
    let mut rates = [body.id; 3];
    for (rate, axis) in rates.iter_mut().zip(coordinates(env, out, body.span)?) {
        let outcome = gradient(&mut out.infer.arena, body.id, &axis);
        *rate = env.computed(outcome, body.span)?;
    }
    Ok(rates)
}

fn entries(arena: &mut Arena, vector: Id) -> [Id; 3] {
    [1, 2, 3].map(|at| {
        let at = arena.integer(at);
        arena.component(vector, at)
    })
}

fn column(arena: &mut Arena, entries: [Id; 3]) -> Id {
    arena.blocks(entries.map(|entry| vec![entry]).into())
}

fn total(arena: &mut Arena, terms: &[Id]) -> Id {
    terms[1..].iter().fold(terms[0], |sum, &term| arena.add(sum, term))
}

pub fn cross_product(arena: &mut Arena, a: Id, b: Id) -> Id {
    let (a, b) = (entries(arena, a), entries(arena, b));
    let product = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
        let (ahead, back) = (arena.mul(a[i], b[j]), arena.mul(a[j], b[i]));
        arena.sub(ahead, back)
    });
    column(arena, product)
}

/// The symbol of this name, if it is declared or a document's link has it.
fn variable(env: &Env, out: &mut Draft, stem: Stem, span: Span) -> Option<Variable> {
    let mut bodies = env.scope.found.iter().filter_map(|entry| entry.definition());
    let is_written = env.scope.is_open()
        && (env.link.has(|tail| tail[0].is_stem(&stem))
            || bodies.any(|it| it.body.term.mentions(&stem)));
    (is_written || env.scope.has_value(&Name::bare(stem))).then_some(())?;
    let value = terms::expression(env, out, &stem.term(span)).ok()?;
    Variable::of(&out.infer.arena, value.id)
}

/// The coordinates of one reading, once it has needed them.
#[derive(Default)]
pub struct Axes(Option<Coordinates>);

/// The entries of a declared `\mathbf{r}` or `\mathbf{x}`; else `x`, `y` and `z`, shown or not.
fn coordinates(env: &Env, out: &mut Draft, span: Span) -> Read<Coordinates> {
    if let Some(known) = &out.axes.0 {
        return Ok(known.clone());
    }
    let mut places = ['r', 'x'].into_iter().flat_map(|letter| Stem::plain(letter).containers());
    let place = places.find_map(|stem| {
        env.scope.is_declared(&Name::bare(stem)).then_some(())?;
        let place = variable(env, out, stem, span)?.value(&mut out.infer.arena);
        in_space(env, &mut out.infer, Typed::new(place, span)).ok()
    });
    let mut axes = Vec::new();
    for (at, letter) in ['x', 'y', 'z'].into_iter().enumerate() {
        let axis = match place {
            Some(place) => {
                let entry = entries(&mut out.infer.arena, place)[at];
                Variable::of(&out.infer.arena, entry)
            }
            None => variable(env, out, Stem::plain(letter), span),
        };
        axes.push(axis.filter(|axis| axis.shape(&out.infer.arena).is_scalar()).unwrap_or_else(
            || Variable::whole(hidden_symbol(&mut out.infer.arena, Domain::Real, Shape::SCALAR)),
        ));
    }
    let axes = axes.try_into().map_err(|_| env.unreadable(span))?;
    Ok(out.axes.0.insert(axes).clone())
}

fn position(env: &Env, out: &mut Draft, span: Span) -> Read<[Id; 3]> {
    Ok(coordinates(env, out, span)?.map(|axis| axis.value(&mut out.infer.arena)))
}

/// The position, which is zero along the axes that the text's space does not have.
fn place_as_stated(env: &Env, out: &mut Draft, span: Span) -> Read<[Id; 3]> {
    let mut place = position(env, out, span)?;
    match env.dialect.dimensions {
        None => {}
        Some(Dimensions::Exactly(count @ 1..=3)) => {
            place[count as usize..].fill(out.infer.arena.integer(0))
        }
        Some(_) => {
            return Err(env.unsupported(span, "a position is read in at most three dimensions"));
        }
    }
    Ok(place)
}

/// The field's value here and now.
pub fn value(env: &Env, out: &mut Draft, function: SymbolId, indices: &[Id], span: Span) -> Read {
    let mut arguments = position(env, out, span)?.to_vec();
    let time =
        variable(env, out, Stem::plain('t'), span).map(|time| time.value(&mut out.infer.arena));
    arguments.extend(time.iter().chain(indices));
    Ok(out.infer.arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() })))
}

/// In a document's vector calculus: the place `\mathbf{r}`, its length `r`, and the fields.
pub fn guessed(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let letter = head.stem.letter().filter(|_| env.scope.is_open())?.symbol;
    let is_called = Call::at(rest).is_some_and(|call| call.holds_arguments());
    let is_coordinate = head.stem.light().is_some_and(|letter| "xyzt".contains(letter));
    (!is_called && !is_coordinate && env.link.has_del()).then_some(())?;
    env.is_spatial().then_some(())?;
    let (sup, power) = head.sup.split_at(env.label_length(head));
    let name = head.name(sup);
    let follows = |dels: &[Del]| {
        env.link.has(|tail| {
            let del = Del::at(tail).filter(|(del, _)| dels.contains(del));
            let next = del.and_then(|(_, after)| Head::of(after.first()?));
            next.is_some_and(|next| next.name(&[]) == head.name(&[]))
        })
    };
    let is_lone_vector =
        !env.link.has(|tail| Head::of(&tail[0]).is_some_and(|it| it.stem.is_heavy()))
            && follows(&[Del::Divergence, Del::Curl]);
    let is_vector = head.stem.is_heavy() || is_lone_vector;
    let is_place = "rx".contains(letter)
        && name == Name::bare(head.stem)
        && head.stem.letter()?.accents.iter().all(|it| *it == Accent::Arrow);
    let is_field =
        is_vector || FIELD_LETTERS.contains(letter) || follows(&[Del::Gradient, Del::Laplacian]);
    let value = if is_place {
        out.infer.choices.say(format!(
            "`{name}` is the {}",
            if is_vector { "position" } else { "distance from the origin" }
        ));
        place_as_stated(env, out, head.span).map(|place| {
            let (place, arena) = (column(&mut out.infer.arena, place), &mut out.infer.arena);
            if is_vector { place } else { formula!(arena, sqrt(squared_norm(place))) }
        })
    } else if is_field {
        out.infer
            .choices
            .say(format!("`{name}` is any {} field", if is_vector { "vector" } else { "scalar" }));
        let function = guessed_field(&mut out.infer, &name, is_vector);
        value(env, out, function, &[], head.span)
    } else {
        return None;
    };
    Some(value.and_then(|value| powers::superscript(env, out, Typed::new(value, head.span), power)))
}

fn guessed_field(infer: &mut Inference, name: &Name, is_vector: bool) -> SymbolId {
    infer.symbols().get(&name.as_function()).copied().unwrap_or_else(|| {
        let shape = Shape::column(infer.arena.fixed_dim(if is_vector { 3 } else { 1 }));
        infer.add_guessed(
            name.as_function(),
            *name,
            Symbol::new(name.to_string(), Domain::Real, shape),
        )
    })
}
