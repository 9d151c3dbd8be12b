//! One pass over the rules under some guesses. Each shape carries the guesses that it rests on.

use smallvec::SmallVec;

use super::rules::{Part, Rule, SIZES, Turn, Use};
use crate::infer::{Class, Guess};
use crate::term::Name;

/// The guesses behind each clash.
pub fn clashes(rules: &[Rule], guesses: &[Guess]) -> Vec<u64> {
    let (values, shared) = (Vec::with_capacity(rules.len()), vec![None; guesses.len()]);
    let mut solver = Solver { guesses, values, shared, sizes: vec![Size::default()] };
    let mut clashes = Vec::new();
    for rule in rules {
        let value = solver.value(rule).unwrap_or_else(|why| {
            clashes.push(why);
            Value::UNKNOWN
        });
        solver.values.push(value);
    }
    clashes
}

/// A place among the solver's sizes.
type Dim = usize;

/// No other size ever becomes this one.
const ONE: Dim = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Unknown,
    /// Rows and columns.
    Known(Dim, Dim),
    /// A scalar that fits beside anything if it comes out as `0`.
    Number,
    /// A square matrix or a scalar.
    Square,
    NoScalar,
}

const SCALAR: Shape = Shape::Known(ONE, ONE);

#[derive(Clone, Copy)]
struct Value {
    shape: Shape,
    /// While these guesses stay, it has that shape or the link has no reading.
    why: u64,
    /// It is a name that is a scalar by its guess alone.
    is_guessed_scalar: bool,
}

impl Value {
    const UNKNOWN: Self = Self::new(Shape::Unknown, 0);

    const fn new(shape: Shape, why: u64) -> Self {
        Self { shape, why, is_guessed_scalar: false }
    }

    fn is_scalar(self) -> bool {
        matches!(self.shape, SCALAR | Shape::Number)
    }

    fn is_no_scalar(self) -> bool {
        matches!(self.shape, Shape::Known(..) | Shape::NoScalar) && !self.is_scalar()
    }

    fn is_matrix(self) -> bool {
        matches!(self.shape, Shape::Known(rows, cols) if rows != ONE && cols != ONE)
    }

    fn worked(self) -> Self {
        Self::new(if self.is_scalar() { Shape::Number } else { self.shape }, self.why)
    }
}

/// Or else the guesses behind a clash.
type Solved<T = Value> = Result<T, u64>;

#[derive(Clone, Copy, Default)]
struct Size {
    same_as: Option<Dim>,
    name: Option<Name>,
    /// The guesses by which other sizes became this one.
    why: u64,
}

/// The factors of a product that are no scalars. A row opens a group, and a column closes it.
type Groups = SmallVec<[(Dim, Dim); 4]>;

struct Solver<'g> {
    guesses: &'g [Guess],
    values: Vec<Value>,
    /// The shape of each name's symbol, once it is met.
    shared: Vec<Option<Shape>>,
    sizes: Vec<Size>,
}

impl Solver<'_> {
    fn value(&mut self, rule: &Rule) -> Solved {
        let fixed = |shape| Ok(Value::new(shape, 0));
        match *rule {
            Rule::Unknown => fixed(Shape::Unknown),
            Rule::Scalar => fixed(SCALAR),
            Rule::Number => fixed(Shape::Number),
            Rule::Identity => fixed(Shape::Square),
            Rule::Guessed(ref used) => Ok(self.guessed(used)),
            Rule::Declared(names) => {
                let [rows, cols] = names.map(|name| name.map_or(ONE, |_| self.size(name, 0)));
                fixed(Shape::Known(rows, cols))
            }
            Rule::Alike(ref parts) => {
                let zero = Value::new(Shape::Number, 0);
                parts.iter().try_fold(zero, |sum, &part| self.alike(sum, self.values[part]))
            }
            Rule::Product { ref runs, has_cross } => self.product(runs, has_cross),
            Rule::Transpose { of, mark } => transposed(self.values[of], mark),
            Rule::Square(of) => self.square(self.values[of]),
            Rule::Power { base, exponent } => {
                let (base, exponent) = (self.values[base], self.values[exponent]);
                match base.shape {
                    // The exponent may be a label.
                    Shape::Unknown => fixed(Shape::Unknown),
                    _ if exponent.is_no_scalar() => Err(base.why | exponent.why),
                    _ => self.square(base),
                }
            }
            Rule::OfScalar(of) if self.values[of].is_no_scalar() => Err(self.values[of].why),
            Rule::OfScalar(_) => fixed(SCALAR),
            Rule::OfSquare(of) => self.square(self.values[of]).and(fixed(SCALAR)),
            Rule::Derivative { of, by } => derivative(self.values[of], self.values[by]),
            Rule::Worked(of) => Ok(self.values[of].worked()),
            Rule::AmongScalars(ref parts) => {
                let mut values = parts.iter().map(|&part| self.values[part]);
                let why = values.try_fold(0, |why, it| it.is_scalar().then_some(why | it.why));
                Ok(why.map_or(Value::UNKNOWN, |why| Value::new(Shape::Number, why)))
            }
        }
    }

    fn guessed(&mut self, used: &Use) -> Value {
        let Guess { class, sizes, .. } = self.guesses[used.name];
        let why = used.rivals.iter().fold(1 << used.name, |why, rival| why | 1 << rival);
        let (has_rows, has_cols) = match class {
            _ if used.rivals.iter().any(|&it| self.guesses[it].class != class) => {
                return Value::UNKNOWN;
            }
            Class::Scalar => {
                // An entry may be transposed.
                let is_guessed_scalar = used.is_shared && !used.may_be_scalar;
                return Value { shape: SCALAR, why, is_guessed_scalar };
            }
            Class::Size => return Value::new(SCALAR, why),
            _ if used.may_be_scalar => return Value::UNKNOWN,
            Class::Identity => return Value::UNKNOWN,
            Class::Vector => (true, false),
            Class::Row => (false, true),
            Class::Matrix => (true, true),
        };
        if let Some(shape) = self.shared[used.name].filter(|_| used.is_shared) {
            return Value::new(shape, why);
        }
        let [rows, cols] = [(has_rows, sizes[0]), (has_cols, sizes[1])].map(|(extends, name)| {
            if extends { self.size(name.filter(|_| used.is_shared), SIZES) } else { ONE }
        });
        if used.is_shared {
            self.shared[used.name] = Some(Shape::Known(rows, cols));
        }
        Value::new(Shape::Known(rows, cols), why)
    }

    /// A new size. `why` is what its name rests on.
    fn size(&mut self, name: Option<Name>, why: u64) -> Dim {
        self.sizes.push(Size { same_as: None, name, why: if name.is_some() { why } else { 0 } });
        self.sizes.len() - 1
    }

    fn unify(&mut self, a: Dim, b: Dim, why: u64) -> Solved<()> {
        if (a == ONE) != (b == ONE) {
            return Err(why);
        }
        let [a, b] = [a, b].map(|mut dim| {
            while let Some(other) = self.sizes[dim].same_as {
                dim = other;
            }
            dim
        });
        let (kept, merged) = (self.sizes[a], self.sizes[b]);
        let why = why | kept.why | merged.why;
        if kept.name.zip(merged.name).is_some_and(|(a, b)| a != b) {
            return Err(why);
        }
        if a != b {
            self.sizes[b].same_as = Some(a);
            self.sizes[a] = Size { same_as: None, name: kept.name.or(merged.name), why };
        }
        Ok(())
    }

    fn square(&mut self, value: Value) -> Solved {
        match value.shape {
            Shape::Known(rows, cols) => self.unify(rows, cols, value.why)?,
            Shape::Unknown => return Ok(Value::new(Shape::Square, 0)),
            _ => {}
        }
        Ok(Value::new(value.shape, value.why))
    }

    fn alike(&mut self, a: Value, b: Value) -> Solved {
        let why = a.why | b.why;
        let kept = match (a.shape, b.shape) {
            (Shape::Known(rows, cols), Shape::Known(other_rows, other_cols)) => {
                self.unify(rows, other_rows, why)?;
                self.unify(cols, other_cols, why)?;
                a
            }
            (SCALAR, Shape::NoScalar) | (Shape::NoScalar, SCALAR) => return Err(why),
            (Shape::Known(..), Shape::Square) => self.square(Value { why, ..a }).and(Ok(a))?,
            (Shape::Square, Shape::Known(..)) => self.square(Value { why, ..b }).and(Ok(b))?,
            (Shape::Number, Shape::Number) => Value { why, ..a },
            (Shape::Known(..), _) | (_, Shape::Number) => a,
            (_, Shape::Known(..)) | (Shape::Unknown | Shape::Number, _) => b,
            _ => a,
        };
        Ok(Value::new(kept.shape, kept.why))
    }

    fn product(&mut self, runs: &[Vec<Part>], has_cross: bool) -> Solved {
        let factors = || runs.iter().flatten().map(|&part| self.values[part]);
        let mut others = factors().filter(|it| !it.is_scalar()).map(|it| it.shape);
        let all_why = factors().fold(0, |why, it| why | it.why);
        let has = |shape| factors().any(|it| it.shape == shape);
        if (others.next(), others.next()) == (Some(Shape::NoScalar), None) {
            return Ok(Value::new(Shape::NoScalar, all_why));
        }
        let without_groups = [Shape::Square, Shape::Number].into_iter().find(|&it| has(it));

        let (mut all, mut why) = (Groups::new(), 0);
        for run in runs {
            let mut own = Groups::new();
            for &factor in run {
                why |= self.values[factor].why;
                match self.values[factor].shape {
                    Shape::Known(rows, cols) => self.push(&mut own, (rows, cols), why)?,
                    // Neither changes the shape of what it multiplies.
                    Shape::Number | Shape::Square => {}
                    Shape::Unknown | Shape::NoScalar => return Ok(Value::UNKNOWN),
                }
            }
            match (&mut all[..], &mut own[..]) {
                ([(_, ONE)], [(_, ONE)]) if has_cross => return Ok(Value::UNKNOWN),
                ([column @ (_, ONE)], [(_, ONE)]) => *column = (ONE, column.0),
                ([(ONE, _)], [row @ (ONE, _)]) => *row = (row.1, ONE),
                _ => {}
            }
            own.into_iter().try_for_each(|group| self.push(&mut all, group, why))?;
        }
        let product = all.into_iter().try_fold((ONE, ONE), |a, b| self.multiply(a, b, why))?;
        let shape = without_groups.filter(|_| product == (ONE, ONE));
        Ok(Value::new(shape.unwrap_or(Shape::Known(product.0, product.1)), why))
    }

    fn push(&mut self, groups: &mut Groups, mut factor: (Dim, Dim), why: u64) -> Solved<()> {
        if factor.0 != ONE
            && let Some(last) = groups.pop()
        {
            factor = self.multiply(last, factor, why)?;
        }
        groups.extend(Some(factor).filter(|&it| it != (ONE, ONE)));
        Ok(())
    }

    fn multiply(&mut self, a: (Dim, Dim), b: (Dim, Dim), why: u64) -> Solved<(Dim, Dim)> {
        match (a, b) {
            ((ONE, ONE), other) | (other, (ONE, ONE)) => Ok(other),
            _ => self.unify(a.1, b.0, why).map(|()| (a.0, b.1)),
        }
    }
}

fn transposed(value: Value, mark: Turn) -> Solved {
    let shape = match (value.shape, mark) {
        (_, Turn::Top) if value.is_guessed_scalar => return Err(value.why),
        (_, Turn::Prime) if value.is_scalar() => Shape::Number,
        (Shape::Known(rows, cols), _) => Shape::Known(cols, rows),
        (shape, _) => shape,
    };
    Ok(Value::new(shape, value.why))
}

/// Authors lay derivatives out in both ways, so only the number of axes is known.
fn derivative(of: Value, by: Value) -> Solved {
    let why = of.why | by.why;
    match by.is_no_scalar() {
        true if of.is_no_scalar() && (of.is_matrix() || by.is_matrix()) => Err(why),
        true => Ok(Value::new(Shape::NoScalar, by.why)),
        false if by.is_scalar() => Ok(Value { why, ..of.worked() }),
        false => Ok(Value::UNKNOWN),
    }
}
