//! Expressions, shapes and kinds as text for messages.

use super::{Arena, Dim, Domain, Function, Id, Op, Part, Routine, Series, Shape, SymbolId, VarId};

/// Shared nodes can make the text exponentially long, so it is cut.
const LONGEST_TEXT: usize = 4000;

impl Arena {
    pub fn show_dim(&self, dim: Dim) -> String {
        let mut text = String::new();
        for (sizes, coefficient) in self.polynomial(dim).terms().rev() {
            if coefficient < 0 {
                text.push('-');
            } else if !text.is_empty() {
                text.push('+');
            }
            if coefficient.unsigned_abs() != 1 || sizes.is_empty() {
                text += &coefficient.unsigned_abs().to_string();
            }
            text.extend(sizes.iter().map(|&size| self.size(size).name.as_str()));
        }
        if text.is_empty() { "0".into() } else { text }
    }

    /// As in `N×D`.
    pub fn show_shape(&self, shape: Shape) -> String {
        let side = |dim| match self.show_dim(dim) {
            text if text.contains(['+', '-']) => format!("({text})"),
            text => text,
        };
        format!("{}×{}", side(shape.rows), side(shape.cols))
    }

    /// The kind as a step file would declare it, without a family's ranges.
    pub fn show_kind(&self, symbol: SymbolId) -> String {
        let symbol = self.symbol(symbol);
        let (rows, cols) = (self.show_dim(symbol.shape.rows), self.show_dim(symbol.shape.cols));
        let dense = match symbol.shape {
            shape if shape.is_scalar() => String::new(),
            shape if shape.is_column() => format!(" vector({rows})"),
            _ => format!(" matrix({rows}, {cols})"),
        };
        match symbol.domain {
            Domain::Real if dense.is_empty() => "real".into(),
            Domain::Real => dense.trim_start().into(),
            Domain::Positive => format!("positive{dense}"),
            Domain::Interval(low, high) => {
                format!("real({}, {}){dense}", self.show(low), self.show(high))
            }
            Domain::Integer(low, high) => {
                format!("integer({}, {}){dense}", self.show(low), self.show(high))
            }
            Domain::Symmetric => format!("symmetric({rows})"),
            Domain::Spd => format!("spd({rows})"),
            Domain::Diagonal => format!("diagonal({rows})"),
            Domain::PositiveDiagonal => format!("positive diagonal({rows})"),
            Domain::Lower => format!("lower({rows})"),
            Domain::Orthogonal => format!("orthogonal({rows})"),
            Domain::Simplex => format!("simplex({rows})"),
            Domain::Built(structure) => {
                let [rows, cols] =
                    [&rows, &cols].map(|size| Some(size.as_str()).filter(|size| *size != "1"));
                structure.kind(rows, cols)
            }
        }
    }

    /// The expression, bracketed so that it has one reading.
    pub fn show(&self, id: Id) -> String {
        self.show_naming(id, &[])
    }

    /// Like [`Self::show`], with the given nodes below the root written by name.
    pub fn show_naming(&self, id: Id, names: &[(Id, String)]) -> String {
        let mut printer = Printer { arena: self, names, bound: Vec::new(), text: String::new() };
        printer.operation(id);
        if printer.text.len() > LONGEST_TEXT {
            printer.text.push('…');
        }
        printer.text
    }
}

struct Printer<'a> {
    arena: &'a Arena,
    names: &'a [(Id, String)],
    /// Each variable's letter, the innermost last.
    bound: Vec<(VarId, String)>,
    text: String,
}

impl Printer<'_> {
    fn push(&mut self, text: &str) {
        if self.text.len() <= LONGEST_TEXT {
            self.text += text;
        }
    }

    fn name(&self, id: Id) -> Option<&str> {
        self.names.iter().find(|(named, _)| *named == id).map(|(_, name)| name.as_str())
    }

    fn bare(&mut self, id: Id) {
        match self.name(id).map(str::to_owned) {
            Some(name) => self.push(&name),
            None => self.operation(id),
        }
    }

    fn bracketed(&mut self, id: Id) {
        let is_atom = match self.arena.op(id) {
            Op::Number(value) => value.is_int() && *value >= 0.into(),
            Op::Size(dim) => self.arena.polynomial(*dim).as_size().is_some(),
            Op::Add(..)
            | Op::Neg(_)
            | Op::Scale(..)
            | Op::Mul(..)
            | Op::Kronecker(..)
            | Op::Hadamard(..)
            | Op::Power(..) => false,
            _ => true,
        };
        if is_atom || self.name(id).is_some() { self.bare(id) } else { self.call("", &[id]) }
    }

    fn list(&mut self, open: &str, items: &[Id], close: &str) {
        self.push(open);
        for (position, &item) in items.iter().enumerate() {
            self.push(if position == 0 { "" } else { ", " });
            self.bare(item);
        }
        self.push(close);
    }

    fn call(&mut self, name: &str, arguments: &[Id]) {
        self.push(name);
        self.list("(", arguments, ")");
    }

    fn infix(&mut self, a: Id, sign: &str, b: Id) {
        self.bracketed(a);
        self.push(sign);
        self.bracketed(b);
    }

    /// Sums and products associate, so their left operand of the same kind needs no bracket.
    fn chain(&mut self, whole: Id, a: Id, sign: &str, b: Id) {
        let is_sum = |id| matches!(self.arena.op(id), Op::Add(..));
        let is_product = |id| matches!(self.arena.op(id), Op::Scale(..) | Op::Mul(..));
        if (is_sum(whole) && is_sum(a)) || (is_product(whole) && is_product(a)) {
            self.bare(a)
        } else {
            self.bracketed(a)
        }
        self.push(sign);
        self.bracketed(b);
    }

    fn binder(&mut self, name: &str, var: VarId, body: Id, range: impl FnOnce(&mut Self)) {
        let letter = self.unused_letter(if name == "∫" { "tuvs" } else { "ijkl" });
        self.push(&format!("{name}[{letter} = "));
        range(self);
        self.bound.push((var, letter));
        self.call("]", &[body]);
        self.bound.pop();
    }

    /// The first of the letters that names nothing else, with primes if need be.
    fn unused_letter(&self, letters: &str) -> String {
        let is_free = |name: &String| {
            self.arena.symbols().all(|(_, symbol)| symbol.name != *name)
                && self.arena.sizes().all(|(_, size)| size.name != *name)
                && self.names.iter().all(|(_, taken)| taken != name)
                && self.bound.iter().all(|(_, taken)| taken != name)
        };
        let primed = |primes| letters.chars().map(move |it| format!("{it}{}", "′".repeat(primes)));
        (0..).flat_map(primed).find(is_free).unwrap_or_default()
    }

    /// A variable that is bound outside what is shown gets its letter at first sight.
    fn variable(&mut self, var: VarId) {
        let known = self.bound.iter().rfind(|(bound, _)| *bound == var).map(|it| it.1.clone());
        let letter = known.unwrap_or_else(|| {
            let letter = self.unused_letter("ijkl");
            self.bound.insert(0, (var, letter.clone()));
            letter
        });
        self.push(&letter);
    }

    fn series(&mut self, name: &str, series: Series) {
        self.binder(name, series.var, series.body, |p| p.infix(series.from, "..", series.to));
    }

    fn limit(&mut self, limit: Option<Id>, infinity: &str) {
        match limit {
            Some(limit) => self.bracketed(limit),
            None => self.push(infinity),
        }
    }

    fn operation(&mut self, id: Id) {
        if self.text.len() > LONGEST_TEXT {
            return;
        }
        let arena = self.arena;
        match *arena.op(id) {
            Op::Number(ref value) => self.push(&value.to_string()),
            Op::Pi => self.push("π"),
            Op::Imaginary => self.push("i"),
            Op::Part(Part::Real, a) => self.call("Re", &[a]),
            Op::Part(Part::Imaginary, a) => self.call("Im", &[a]),
            Op::Part(Part::Conjugate, a) => self.call("conj", &[a]),
            Op::Routine(routine, a) => self.call(routine_name(routine), &[a]),
            Op::Size(dim) => self.push(&arena.show_dim(dim)),
            Op::Var(var) => self.variable(var),
            Op::Symbol(symbol, ref indices) if indices.is_empty() => {
                self.push(&arena.symbol(symbol).name)
            }
            Op::Symbol(symbol, ref indices) => {
                let name = &arena.symbol(symbol).name;
                self.push(
                    name.rsplit_once('_')
                        .filter(|_| !name.ends_with(')'))
                        .map_or(name, |(stem, _)| stem),
                );
                self.list("[", indices, "]");
            }
            Op::Apply(ref call) => {
                self.push(&arena.symbol(call.function).name);
                self.call(&"′".repeat(call.directions.len()), &call.arguments);
            }
            Op::Identity(dim) => self.push(&format!("I[{}]", arena.show_dim(dim))),
            Op::Zero(shape) => self.push(&format!("0[{}]", arena.show_shape(shape))),
            Op::Ones(shape) => self.push(&format!("1[{}]", arena.show_shape(shape))),
            Op::Add(a, b) => match *arena.op(b) {
                Op::Neg(negated) if self.name(b).is_none() => self.chain(id, a, " - ", negated),
                _ => self.chain(id, a, " + ", b),
            },
            Op::Neg(a) => {
                self.push("-");
                self.bracketed(a);
            }
            Op::Scale(a, b) | Op::Mul(a, b) => self.chain(id, a, " · ", b),
            Op::Inverse(a) | Op::Transpose(a) => {
                self.bracketed(a);
                self.push(if matches!(arena.op(id), Op::Inverse(_)) { "⁻¹" } else { "ᵀ" });
            }
            Op::Power(a, b) => self.infix(a, "^", b),
            Op::Det(a) => self.call("det", &[a]),
            Op::Trace(a) => self.call("tr", &[a]),
            Op::Diag(a) => self.call("diag", &[a]),
            Op::Vec(a) => self.call("vec", &[a]),
            Op::Kronecker(a, b) => self.infix(a, " ⊗ ", b),
            Op::Hadamard(a, b) => self.infix(a, " ⊙ ", b),
            Op::Map(function, a) => self.call(&function_name(function), &[a]),
            Op::Entry(a, row, col) => {
                self.bracketed(a);
                self.list("[", &[row, col][..if arena.shape(a).is_column() { 1 } else { 2 }], "]");
            }
            Op::Blocks(ref rows) => {
                for (position, row) in rows.iter().enumerate() {
                    self.list(if position == 0 { "[" } else { "; " }, row, "");
                }
                self.push("]");
            }
            Op::Columns { var, count, body } => self
                .binder("columns", var, body, |p| p.push(&format!("1..{}", arena.show_dim(count)))),
            Op::Sum(series) => self.series("Σ", series),
            Op::Product(series) => self.series("Π", series),
            Op::Delta(a, b) => self.call("δ", &[a, b]),
            Op::Integral(integral) => {
                let sign = if integral.over_integers { "Σ" } else { "∫" };
                self.binder(sign, integral.var, integral.body, |p| {
                    p.limit(integral.from, "-∞");
                    p.push("..");
                    p.limit(integral.to, "∞");
                })
            }
        }
    }
}

fn function_name(function: Function) -> String {
    match function {
        Function::LnGamma => "lnΓ".into(),
        Function::Polygamma(order) => format!("ψ{}", "′".repeat(order.into())),
        _ => format!("{function:?}").to_lowercase(),
    }
}

fn routine_name(routine: Routine) -> &'static str {
    match routine {
        Routine::Angle => "arg",
        Routine::RealValue => "complex",
        Routine::Finite => "limit",
        Routine::ComplexDeterminant => "det",
        Routine::Exp => "expm",
        Routine::Eigenvalues => "eigenvalues",
        Routine::Rank => "rank",
        Routine::PseudoInverse => "pinv",
    }
}
