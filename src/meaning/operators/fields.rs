//! Vector calculus in space, or in a plane of it. A field is an arbitrary function of place and time.

use super::summation;
use crate::calculus::{Variable, formula, gradient, hidden_symbol};
use crate::expr::{Application, Arena, Domain, Id, Op, Shape, Symbol, SymbolId};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::guessed::function_key;
use crate::meaning::names::entry::Binding;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::meaning::{Dimensions, Usage};
use crate::source::Values;
use crate::syntax::{Delimiter, Kind, Mark, Node, Operator, Span};

pub type Coordinates = [Variable; 3];

/// Letters that a document means as scalar fields even where no operator stands before them.
const FIELD_LETTERS: &str = "fghuvφϕψρΦΨ";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Del {
    Gradient,
    Divergence,
    Curl,
    Laplacian,
}

/// The operator that the row starts with, and how many nodes it takes.
fn del_at(row: &[Node]) -> Option<(Del, usize)> {
    let (base, [], sup) = rows::unscripted(row.first()?) else { return None };
    let is_nabla = match base {
        Kind::Mark(Mark::Nabla) => true,
        Kind::Word(word) if sup.is_empty() => match word.as_str() {
            "grad" => return Some((Del::Gradient, 1)),
            "div" => return Some((Del::Divergence, 1)),
            "curl" | "rot" => return Some((Del::Curl, 1)),
            _ => false,
        },
        _ => false,
    };
    match (sup, row.get(1).and_then(rows::operator)) {
        _ if !is_nabla => None,
        ([], Some(Operator::Dot)) => Some((Del::Divergence, 2)),
        ([], Some(Operator::Times)) => Some((Del::Curl, 2)),
        ([], _) => Some((Del::Gradient, 1)),
        _ => (rows::whole_number(sup) == Some(2)).then_some((Del::Laplacian, 1)),
    }
}

pub fn starts_curl(row: &[Node]) -> bool {
    matches!(del_at(row), Some((Del::Curl, _)))
}

fn has_del(reader: &Reader) -> bool {
    *reader.spaces.has_del.get_or_init(|| reader.link_has(|tail| del_at(tail).is_some()))
}

/// Whether a `\nabla` without a variable differentiates by place in this link.
fn is_spatial(reader: &Reader) -> bool {
    let is_field = |binding: &Binding| matches!(binding, Binding::Symbol(kind, _) if kind.values == Values::Field);
    (reader.dialect().is_spatial && has_del(reader))
        || reader.link_has(starts_curl)
        || reader.scope.entries().any(|entry| is_field(&entry.binding))
}

/// The gradient, divergence, curl and Laplacian, `(v \cdot \nabla)`, and `\partial_i`.
pub fn read(reader: &mut Reader, rest: Cursor) -> Option<Read> {
    let (row, span) = (*rest, rest[0].span);
    if let Some((del, length)) = del_at(row).filter(|_| is_spatial(reader)) {
        *rest = &rest[length..];
        if del == Del::Laplacian && reader.choices.usages.has(Usage::Hessian) {
            return Some(Err(reader.unsupported(span, "the Hessian of a field is not read")));
        }
        return Some(operand(reader, rest, del, span).and_then(|it| apply(reader, del, it)));
    }
    let weights = match rows::unscripted(&row[0]) {
        (Kind::Bracket(Delimiter::Round, inside), [], [])
            if let [along @ .., dot, nabla] = &inside[..]
                && matches!(nabla.kind, Kind::Mark(Mark::Nabla))
                && rows::operator(dot) == Some(Operator::Dot) =>
        {
            reader.inner(along, span).and_then(|along| in_space(reader, along))
        }
        (Kind::Mark(Mark::Partial), index @ [letter], [])
            if summation::is_index(reader, letter) && is_spatial(reader) =>
        {
            let (one, three) = (reader.arena.integer(1), reader.arena.integer(3));
            let size = reader.arena.fixed_dim(3);
            let index = reader.index_within(index, one, three, span);
            index.map(|index| reader.arena.unit_vector(size, index))
        }
        _ => return None,
    };
    *rest = &rest[1..];
    Some(weights.and_then(|weights| {
        let operand = operand(reader, rest, Del::Gradient, span)?;
        let rates = partials(reader, operand)?;
        let arena = &mut reader.arena;
        let terms = entries(arena, weights)
            .into_iter()
            .zip(rates)
            .map(|(weight, rate)| arena.mul(weight, rate));
        let terms: Vec<_> = terms.collect();
        Ok(total(arena, &terms))
    }))
}

/// The next factor or, where a vector is needed, the factors up to the first that is one.
fn operand(reader: &mut Reader, rest: Cursor, del: Del, span: Span) -> Read<Typed> {
    let takes_vector = matches!(del, Del::Divergence | Del::Curl);
    let has_factor =
        |rest: &[Node]| rest.first().is_some_and(|node| rows::operator(node).is_none());
    if !has_factor(rest) {
        return Err(reader.unreadable(span));
    }
    let mut product = reader.factor(rest)?;
    while takes_vector && reader.arena.is_scalar(product.id) && has_factor(rest) {
        let next = reader.factor(rest)?;
        product = reader.multiply(product, next)?;
    }
    // A divergence is a scalar, which has no cross product.
    if del == Del::Divergence
        && let [times, after @ ..] = *rest
        && rows::operator(times) == Some(Operator::Times)
        && has_factor(after)
    {
        let mut after = after;
        let next = reader.factor(&mut after)?;
        if !reader.shape(next.id).is_scalar() {
            *rest = after;
            let (a, b) = (in_space(reader, product)?, in_space(reader, next)?);
            product =
                Typed::new(cross_product(&mut reader.arena, a, b), product.span.join(next.span));
        }
    }
    Ok(product)
}

fn apply(reader: &mut Reader, del: Del, operand: Typed) -> Read {
    if matches!(del, Del::Divergence | Del::Curl) {
        in_space(reader, operand)?;
    } else if del == Del::Gradient && !reader.shape(operand.id).is_scalar() {
        let message = "the gradient of a vector field is read only as `(v \\cdot \\nabla) F`";
        return Err(reader.unsupported(operand.span, message));
    }
    let rates = partials(reader, operand)?;
    if del == Del::Laplacian {
        let mut terms = rates;
        for (axis, term) in terms.iter_mut().enumerate() {
            *term = partials(reader, Typed::new(*term, operand.span))?[axis];
        }
        return Ok(total(&mut reader.arena, &terms));
    }
    let arena = &mut reader.arena;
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

fn in_space(reader: &mut Reader, vector: Typed) -> Read {
    let space = Shape::column(reader.arena.fixed_dim(3));
    if reader.unify_shapes(reader.arena.shape(vector.id), space) {
        return Ok(vector.id);
    }
    Err(reader.wrong_shape("a vector with three entries is needed here", vector))
}

fn partials(reader: &mut Reader, body: Typed) -> Read<[Id; 3]> {
    let mut rates = [body.id; 3];
    for (rate, axis) in rates.iter_mut().zip(coordinates(reader, body.span)?) {
        let outcome = gradient(&mut reader.arena, body.id, &axis);
        *rate = reader.computed(outcome, body.span)?;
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
fn variable(reader: &mut Reader, stem: Stem, span: Span) -> Option<Variable> {
    let is_written =
        reader.scope.is_open() && reader.link_has(|tail| rows::is_stem(&tail[0], &stem));
    (is_written || reader.scope.has_value(&Name::bare(stem.clone()))).then_some(())?;
    let value = reader.expression(&[stem.node(span)]).ok()?;
    Variable::of(&reader.arena, value.id)
}

/// The entries of a declared `\mathbf{r}` or `\mathbf{x}`; else `x`, `y` and `z`, shown or not.
fn coordinates(reader: &mut Reader, span: Span) -> Read<Coordinates> {
    if let Some(known) = &reader.spaces.coordinates {
        return Ok(known.clone());
    }
    let mut places = ['r', 'x'].into_iter().flat_map(|letter| Stem::plain(letter).containers());
    let place = places.find_map(|stem| {
        reader.scope.is_declared(&Name::bare(stem.clone())).then_some(())?;
        let place = variable(reader, stem, span)?.value(&mut reader.arena);
        in_space(reader, Typed::new(place, span)).ok()
    });
    let mut axes = Vec::new();
    for (at, letter) in ['x', 'y', 'z'].into_iter().enumerate() {
        let axis = match place {
            Some(place) => {
                let entry = entries(&mut reader.arena, place)[at];
                Variable::of(&reader.arena, entry)
            }
            None => variable(reader, Stem::plain(letter), span),
        };
        axes.push(axis.filter(|axis| axis.shape(&reader.arena).is_scalar()).unwrap_or_else(|| {
            Variable::whole(hidden_symbol(&mut reader.arena, Domain::Real, Shape::SCALAR))
        }));
    }
    let axes = axes.try_into().map_err(|_| reader.unreadable(span))?;
    Ok(reader.spaces.coordinates.insert(axes).clone())
}

fn position(reader: &mut Reader, span: Span) -> Read<[Id; 3]> {
    Ok(coordinates(reader, span)?.map(|axis| axis.value(&mut reader.arena)))
}

/// The position, which is zero along the axes that the text's space does not have.
fn place_as_stated(reader: &mut Reader, span: Span) -> Read<[Id; 3]> {
    let mut place = position(reader, span)?;
    match reader.dialect().dimensions {
        None => {}
        Some(Dimensions::Exactly(count @ 1..=3)) => {
            place[count as usize..].fill(reader.arena.integer(0))
        }
        Some(_) => {
            return Err(reader.unsupported(span, "a position is read in at most three dimensions"));
        }
    }
    Ok(place)
}

/// The field's value here and now.
pub fn value(reader: &mut Reader, function: SymbolId, indices: &[Id], span: Span) -> Read {
    let mut arguments = position(reader, span)?.to_vec();
    let time = variable(reader, Stem::plain('t'), span).map(|time| time.value(&mut reader.arena));
    arguments.extend(time.iter().chain(indices));
    Ok(reader.arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() })))
}

/// In a document's vector calculus: the place `\mathbf{r}`, its length `r`, and the fields.
pub fn guessed(reader: &mut Reader, head: &Head, rest: Cursor) -> Option<Read> {
    let letter = head.stem.letter().filter(|_| reader.scope.is_open())?.symbol;
    let is_called = Call::at(rest).is_some_and(|call| crate::meaning::holds_arguments(&call));
    let is_coordinate = head.stem.light().is_some_and(|letter| "xyzt".contains(letter));
    (!is_called && !is_coordinate && has_del(reader)).then_some(())?;
    is_spatial(reader).then_some(())?;
    let (sup, power) = head.sup.split_at(reader.label_length(head));
    let name = head.name(sup);
    let follows = |reader: &Reader, dels: &[Del]| {
        reader.link_has(|tail| {
            let del = del_at(tail).filter(|(del, _)| dels.contains(del));
            let next = del.and_then(|(_, length)| Head::of(tail.get(length)?));
            next.is_some_and(|next| next.name(&[]) == head.name(&[]))
        })
    };
    let is_lone_vector = !reader
        .link_has(|tail| Head::of(&tail[0]).is_some_and(|it| it.stem.is_heavy()))
        && follows(reader, &[Del::Divergence, Del::Curl]);
    let is_vector = head.stem.is_heavy() || is_lone_vector;
    let is_place = "rx".contains(letter)
        && name == Name::bare(head.stem.clone())
        && head.stem.letter()?.accents.iter().all(|it| *it == crate::syntax::Accent::Arrow);
    let is_field = is_vector
        || FIELD_LETTERS.contains(letter)
        || follows(reader, &[Del::Gradient, Del::Laplacian]);
    let value = if is_place {
        reader.choices.say(format!(
            "`{name}` is the {}",
            if is_vector { "position" } else { "distance from the origin" }
        ));
        place_as_stated(reader, head.span).map(|place| {
            let (place, arena) = (column(&mut reader.arena, place), &mut reader.arena);
            if is_vector { place } else { formula!(arena, sqrt(squared_norm(place))) }
        })
    } else if is_field {
        reader
            .choices
            .say(format!("`{name}` is any {} field", if is_vector { "vector" } else { "scalar" }));
        let function = guessed_field(reader, &name, is_vector);
        value(reader, function, &[], head.span)
    } else {
        return None;
    };
    Some(value.and_then(|value| reader.superscript(Typed::new(value, head.span), power)))
}

fn guessed_field(reader: &mut Reader, name: &Name, is_vector: bool) -> SymbolId {
    reader.symbols.get(&function_key(name)).copied().unwrap_or_else(|| {
        let shape = Shape::column(reader.arena.fixed_dim(if is_vector { 3 } else { 1 }));
        let symbol = reader.arena.add_symbol(Symbol::new(name.to_string(), Domain::Real, shape));
        reader.symbols.insert(function_key(name), symbol);
        reader.guessed.symbols.push((name.clone(), symbol));
        symbol
    })
}
