//! A failing point as names and numbers for a reader.

use super::plain::{Counterexample, Number, SecondPoint, Value};
use super::session::Session;
use crate::calculus;
use crate::expr::{Arena, Id, Op, Shape, SymbolId};
use crate::numeric::{Ball, Long192, Machine, Point, Program, Space, Widest};

/// Significant digits, unless more are needed to tell the sides apart.
const DIGITS: usize = 6;
/// Enough to read an `f64` back.
const INPUT_DIGITS: usize = 17;
/// Of an input that was computed from others.
const COMPUTED_DIGITS: usize = 10;

/// Describes the session's points, at which the sides have these entries.
pub fn describe(session: &Session, [left, right]: &[Vec<Widest>; 2]) -> Counterexample {
    let (arena, [first, second]) = (session.arena, &session.points);
    let shape = arena.shape(session.claim.left);
    let rows = first.dim(arena, shape.rows) as usize;
    let length = rows * first.dim(arena, shape.cols) as usize;
    let digits = telling_digits(left, right, length);
    let side = |entries: &[Widest], point: usize| {
        let pair = arena.shape_of_pair(session.claim.left);
        value(
            pair.unwrap_or(shape),
            rows,
            &numbers(&entries[point * length..][..length], pair.is_some(), digits),
        )
    };
    let mut sizes = session.space.sizes.clone();
    sizes.sort_unstable();
    Counterexample {
        sizes: sizes.iter().map(|&id| (arena.size(id).name.clone(), first.size(id))).collect(),
        values: values(arena, first, &session.space.symbols),
        lhs: side(left, 0),
        rhs: side(right, 0),
        second_point: (left.len() > length).then(|| SecondPoint {
            values: values(arena, second, &session.moving),
            lhs: side(left, 1),
            rhs: side(right, 1),
        }),
    }
}

/// The digits that show the most visible difference: of the sides, or of their changes or ratios.
fn telling_digits(left: &[Widest], right: &[Widest], length: usize) -> usize {
    let hidden_bits = |difference: Widest, terms: &[Widest]| {
        let largest = terms.iter().map(|term| term.upper().log2()).max()?;
        difference.excludes_zero().then(|| largest - difference.lower().log2())
    };
    let bits = (0..length).filter_map(|i| {
        let (a, b) = (left[i], right[i]);
        match left.get(i + length).zip(right.get(i + length)) {
            None => hidden_bits(a - b, &[a, b]),
            Some((&c, &d)) => hidden_bits((a - b) - (c - d), &[a, b, c, d])
                .max(hidden_bits(a * d - b * c, &[a * d, b * c])),
        }
    });
    DIGITS.max(bits.min().unwrap_or(0).clamp(0, Widest::BITS) as usize * 31 / 100 + 3)
}

/// The symbols that are not hidden, with a family's members one by one.
pub fn values(arena: &Arena, point: &Point, symbols: &[SymbolId]) -> Vec<(String, Value)> {
    let mut shown: Vec<_> = symbols.iter().filter(|&&id| !arena.symbol(id).hidden).collect();
    shown.sort_unstable();
    let mut values = Vec::new();
    for &id in shown {
        let (symbol, drawn) = (arena.symbol(id), point.drawn(id));
        if let Some(whole) = symbol.whole {
            // The first part stands for the whole.
            if arena
                .symbols()
                .find(|(_, it)| it.whole == symbol.whole)
                .is_some_and(|(first, _)| first == id)
            {
                values.extend(
                    drawn.members().filter_map(|(indices, _)| built(arena, point, whole, &indices)),
                );
            }
            continue;
        }
        for (indices, free) in drawn.members() {
            let entries = drawn.matrices.built::<Long192>(free).map(Ball::to_widest);
            let value = value(
                symbol.shape,
                entries.nrows(),
                &numbers(entries.as_slice(), false, INPUT_DIGITS),
            );
            values.push((member_name(&symbol.name, &indices), value));
        }
    }
    values
}

/// The value of a node at the session's point. `arena` is the session's, perhaps with more nodes.
pub fn computed(session: &Session, arena: &Arena, node: Id) -> Option<Value> {
    let space = Space::new(arena, &[node]);
    let is_drawn = space.symbols.iter().all(|it| session.space.symbols.contains(it))
        && space.sizes.iter().all(|it| session.space.sizes.contains(it));
    let program = Program::compile(arena, &[node], &[]).ok().filter(|_| is_drawn)?;
    let mut machine = Machine::<Long192>::new(&program);
    machine.evaluate(&session.points[0]);
    let entries = machine.result(0).ok()?.map(Ball::to_widest);
    Some(value(
        arena.shape(node),
        entries.nrows(),
        &numbers(entries.as_slice(), false, COMPUTED_DIGITS),
    ))
}

/// The name and value of a symbol of a built kind, or of one member of its family.
fn built(
    arena: &Arena,
    point: &Point,
    whole: SymbolId,
    indices: &[i64],
) -> Option<(String, Value)> {
    let (symbol, mut arena) = (arena.symbol(whole), arena.clone());
    let member = Op::Symbol(whole, indices.iter().map(|&index| arena.integer(index)).collect());
    let member = arena.make(member);
    let roots = calculus::real_roots(&mut arena, &[member]).ok()?;
    let program = Program::compile(&arena, &roots, &[]).ok()?;
    let mut machine = Machine::<Long192>::new(&program);
    machine.evaluate(point);
    let entries = machine.result(0).ok()?.map(Ball::to_widest);
    let numbers = numbers(entries.as_slice(), symbol.domain.is_complex(), INPUT_DIGITS);
    Some((member_name(&symbol.name, indices), value(symbol.shape, entries.nrows(), &numbers)))
}

/// `y_n` becomes `y_2`, `r_{nk}` becomes `r_{1,2}`, `x^{(i)}` becomes `x^{(2)}`, and `f(x_n)`
/// becomes `f(x_2)`.
pub fn member_name(name: &str, indices: &[i64]) -> String {
    if indices.is_empty() {
        return name.into();
    }
    if let Some((function, arguments)) = name.strip_suffix(')').and_then(|it| it.split_once('(')) {
        return format!("{function}({})", member_arguments(arguments, indices));
    }
    let list = indices.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    if let Some((stem, _)) = name.rsplit_once("^{(").filter(|_| name.ends_with(")}")) {
        return format!("{stem}^{{({list})}}");
    }
    let stem = name.rsplit_once('_').map_or(name, |(stem, _)| stem);
    if list.len() == 1 { format!("{stem}_{list}") } else { format!("{stem}_{{{list}}}") }
}

/// Deals the indices out: one to each argument that has a script, and the rest to the last.
fn member_arguments(arguments: &str, mut indices: &[i64]) -> String {
    let is_indexed = |argument: &&str| argument.contains(['_', '^']);
    let mut waiting = arguments.split(", ").filter(is_indexed).count();
    let member = |argument: &str| {
        if !is_indexed(&argument) {
            return argument.to_owned();
        }
        waiting -= 1;
        let own;
        (own, indices) =
            indices.split_at(if waiting == 0 { indices.len() } else { indices.len().min(1) });
        member_name(argument, own)
    };
    arguments.split(", ").map(member).collect::<Vec<_>>().join(", ")
}

/// The entries of a pair are all the real parts, and then all the imaginary ones.
fn numbers(entries: &[Widest], is_pair: bool, digits: usize) -> Vec<Number> {
    let real = |entry: &Widest| Number {
        approximate: if entry.excludes_zero() { entry.approximate() } else { 0.0 },
        text: entry.to_text(digits),
    };
    if !is_pair {
        return entries.iter().map(real).collect();
    }
    let complex = |(x, y): (&Widest, &Widest)| {
        if !y.excludes_zero() {
            return real(x);
        }
        let size = match y.abs().to_text(digits) {
            one if one == "1" => String::new(),
            size if size.contains(['/', 'e']) => format!("({size})"),
            size => size,
        };
        let text = match (x.excludes_zero(), y.is_negative()) {
            (true, is_negative) => {
                format!("{} {} {size}i", x.to_text(digits), if is_negative { '-' } else { '+' })
            }
            (false, true) => format!("-{size}i"),
            (false, false) => format!("{size}i"),
        };
        Number { approximate: f64::NAN, text }
    };
    let (reals, imaginaries) = entries.split_at(entries.len() / 2);
    reals.iter().zip(imaginaries).map(complex).collect()
}

/// The declared shape decides between a scalar, a vector and a matrix, whatever the sizes drawn.
fn value(shape: Shape, rows: usize, by_columns: &[Number]) -> Value {
    if shape.is_scalar() {
        Value::Scalar(by_columns[0].clone())
    } else if shape.is_column() {
        Value::Vector(by_columns.to_vec())
    } else {
        let row = |index| by_columns[index..].iter().step_by(rows).cloned().collect();
        Value::Matrix((0..rows).map(row).collect())
    }
}
