//! Derivatives written as quotients, and what a derivative by each sort of variable is.

use crate::calculus::{Variable, gradient, hidden_symbol, jacobian, mentions, replace_members};
use crate::expr::{Application, Domain, Id, Op, Shape, Symbol, SymbolId};
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::source::Layout;
use crate::syntax::{Kind, Mark, Node, Operator, Row, Span};

/// Of all the derivatives that one operator takes.
const HIGHEST_ORDER: i64 = 8;

/// `∂ⁿ operand / ∂x ∂y`, with a variable for each derivative, the outermost first.
struct Quotient<'n> {
    operand: &'n [Node],
    variables: Vec<Row>,
}

/// The order on a `∂` or a `d`, which is one if none is written.
fn differential_order(node: &Node) -> Option<i64> {
    let (_, sub, sup) = rows::unscripted(node);
    let is_d = Head::of(node).is_some_and(|head| head.stem.light() == Some('d'));
    let order = if sup.is_empty() { 1 } else { rows::whole_number(sup)? };
    ((is_d || rows::is_mark(node, Mark::Partial)) && sub.is_empty() && order > 0).then_some(order)
}

fn quotient<'n>(above: &'n [Node], below: &[Node]) -> Option<Quotient<'n>> {
    let (first, operand) = above.split_first()?;
    let order = differential_order(first).filter(|&order| order <= HIGHEST_ORDER)?;
    differential_order(below.first()?)?;
    let is_partial = rows::is_mark(&below[0], Mark::Partial);
    let starts = |node: &Node| {
        differential_order(node).filter(|_| rows::is_mark(node, Mark::Partial) == is_partial)
    };
    let parts: Vec<_> = below.split(|node| starts(node).is_some()).skip(1).collect();
    let is_operand = |row: &[Node]| row.first().is_none_or(|node| rows::operator(node).is_none());
    if parts
        .iter()
        .any(|part| part.is_empty() || part.iter().any(|node| rows::operator(node).is_some()))
        || !is_operand(operand)
    {
        return None;
    }
    let mut spare = order
        - below.iter().filter_map(starts).map(|times| times.min(HIGHEST_ORDER + 1)).sum::<i64>();
    let mut variables = Vec::new();
    for (part, mut times) in parts.into_iter().zip(below.iter().filter_map(starts)) {
        let mut variable = part.to_vec();
        if let Some(Node { kind: Kind::Scripted { sup, .. }, .. }) = variable.last_mut()
            && let Some(power) =
                rows::whole_number(sup).filter(|power| (2..=spare + 1).contains(power))
        {
            sup.clear();
            (times, spare) = (times + power - 1, spare - (power - 1));
        }
        variables.extend(std::iter::repeat_n(variable, times.min(HIGHEST_ORDER) as usize));
    }
    (spare == 0).then_some(Quotient { operand, variables })
}

/// The quotient that the row starts with, as a fraction or with a slash, and its count of nodes.
fn quotient_at(row: &[Node]) -> Option<(Quotient<'_>, usize)> {
    if let Kind::Fraction(above, below) = &row.first()?.kind {
        return Some((quotient(above, below)?, 1));
    }
    let order = differential_order(&row[0])? as usize;
    let slash = row.iter().position(|node| rows::operator(node).is_some())?;
    if rows::operator(&row[slash]) != Some(Operator::Slash) {
        return None;
    }
    let mut ends = (1..=order.min(HIGHEST_ORDER as usize)).map(|count| slash + 1 + 2 * count);
    ends.find_map(|end| Some((quotient(&row[..slash], row.get(slash + 1..end)?)?, end)))
}

/// Whether the node is a fraction that differentiates.
pub fn is_derivative(node: &Node) -> bool {
    matches!(node.kind, Kind::Fraction(..)) && quotient_at(std::slice::from_ref(node)).is_some()
}

fn starts_derivative(node: &Node) -> bool {
    is_derivative(node) || rows::is_mark(node, Mark::Nabla) || rows::is_mark(node, Mark::Partial)
}

/// What a derivative is taken by.
#[derive(Clone, Debug)]
pub struct By {
    pub variable: Variable,
    pub transposed: bool,
    pub change: Change,
}

/// How what is written below differs from the variable itself.
#[derive(Clone, Debug)]
pub enum Change {
    None,
    /// It is this scalar function of the variable.
    Function(Id),
    Inverse,
    /// The variable stands in for this value, under a name.
    Named(Local, Id),
}

impl Reader<'_> {
    pub(super) fn derivative(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        let (Quotient { operand, variables }, length) = quotient_at(start)?;
        *rest = &rest[length..];
        let span = taken(start, rest);
        Some(self.by_all(&variables).and_then(|by| {
            let body = self.with_variables(&by, |reader| match operand {
                [] => reader.derivative_operand(rest, span),
                _ => reader.expression(operand),
            })?;
            self.differentiate(body, &by, taken(start, rest))
        }))
    }

    pub(super) fn by_all(&mut self, variables: &[Row]) -> Read<Vec<By>> {
        let mut all: Vec<By> = Vec::new();
        for row in variables {
            let mut by = self.by(row)?;
            let is_same = |other: &&By| match (&other.change, &by.change) {
                (Change::Named(a, _), Change::Named(b, _)) => a.name == b.name,
                _ => false,
            };
            if let Some(earlier) = all.iter().find(is_same) {
                by = By { transposed: by.transposed, ..earlier.clone() };
            }
            all.push(by);
        }
        Ok(all)
    }

    pub(super) fn with_variables<T>(
        &mut self,
        by: &[By],
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        let local = |by: &By| {
            if let Change::Named(local, _) = &by.change { Some(local.clone()) } else { None }
        };
        self.with_locals(by.iter().filter_map(local).collect::<Vec<_>>(), read)
    }

    fn by(&mut self, row: &[Node]) -> Read<By> {
        let span = Span::of(row);
        let written = self.inner(row, span)?.id;
        let mut head = Head::spanning(row);
        let is_marked = |node: &Node| rows::is_transpose(node) || rows::is_mark(node, Mark::Prime);
        let transposed =
            row.last().is_some_and(|last| rows::unscripted(last).2.last().is_some_and(is_marked))
                && matches!(self.arena.op(written), Op::Transpose(_));
        let value = if transposed { self.arena.transpose(written) } else { written };
        if let Some(head) = head.as_mut().filter(|_| transposed) {
            head.sup = &head.sup[..head.sup.len().saturating_sub(1)];
        }
        let name = head.as_ref().map(|head| head.name(head.sup));
        let is_defined = head.as_ref().and_then(|head| self.scope.resolve(head, None));
        let is_defined = is_defined
            .is_some_and(|(entry, fit)| entry.definition().is_some() && fit.power.is_empty());
        let is_named = is_defined || name.as_ref().is_some_and(|name| self.local(name).is_some());
        if !is_named && let Some((variable, change)) = self.variable_under(value) {
            return Ok(By { variable, transposed, change });
        }
        let name = name.filter(|_| is_named || matches!(self.arena.op(value), Op::Size(_)));
        let name = name.ok_or_else(|| {
            self.unsupported(span, format!("{} is no variable", self.quote(span)))
        })?;
        let shape = self.shape(value);
        let (symbol, local) = self.stand_in(name, Domain::Real, shape);
        Ok(By {
            variable: Variable::whole(symbol),
            transposed,
            change: Change::Named(local, value),
        })
    }

    fn variable_under(&mut self, value: Id) -> Option<(Variable, Change)> {
        let (inner, change) = match *self.arena.op(value) {
            Op::Inverse(inner) if !self.arena.is_scalar(inner) => (inner, Change::Inverse),
            Op::Inverse(inner) | Op::Map(_, inner) | Op::Power(inner, _)
                if self.arena.is_scalar(inner) =>
            {
                (inner, Change::Function(value))
            }
            _ => (value, Change::None),
        };
        Some((Variable::of(&self.arena, inner)?, change))
    }

    /// The next term; or, where authors differ, the part of it before another derivative or after a bracket.
    pub(super) fn derivative_operand(&mut self, rest: Cursor, operator: Span) -> Read<Typed> {
        let row = *rest;
        if row.is_empty() {
            return Err(self.lacks_operand(operator));
        }
        let term = &row[..rows::term_length(row)];
        let is_cut = |&at: &usize| {
            let follows_bracket = self.scope.is_open() && Call::at(&term[at - 1..]).is_some();
            (starts_derivative(&term[at]) || follows_bracket)
                && !term[..at].iter().all(starts_derivative)
        };
        let cut =
            (1..term.len()).find(is_cut).filter(|&at| !rows::is_mark(&term[at - 1], Mark::Sum));
        match cut {
            Some(cut) if self.choices.other("reach of a derivative") => {
                self.choices.say("a derivative leaves out the later factors of its term".into());
                let cut = cut - usize::from(rows::operator(&term[cut - 1]).is_some());
                *rest = &row[cut..];
                self.inner(&row[..cut], operator)
            }
            _ => self.term(rest),
        }
    }

    /// `by` has the outermost derivative first.
    pub(super) fn differentiate(&mut self, body: Typed, by: &[By], span: Span) -> Read {
        let mut value = body.id;
        let is_spelled_out = by.iter().any(|by| by.transposed);
        for by in by.iter().rev() {
            if self.shape(value).is_scalar() {
                value = self.as_scalar(Typed::new(value, body.span), "")?;
            }
            let dependents = self.let_depend(&mut value, &by.variable);
            self.check_named(value, by, span)?;
            value = self.differentiate_once(value, by, is_spelled_out, span)?;
            value = self.release(value, &dependents);
        }
        for by in by {
            if let Change::Named(_, named) = by.change {
                value = self.arena.substitute_symbol(value, by.variable.symbol, named);
            }
        }
        Ok(value)
    }

    /// A defined name is a variable only where it is written, and `y_n` only outside sums over `n`.
    fn check_named(&mut self, body: Id, by: &By, span: Span) -> Read<()> {
        let Change::Named(local, _) = &by.change else { return Ok(()) };
        let uses = |id| mentions(&self.arena, id, by.variable.symbol);
        let is_summed = |id| self.arena.op(id).binder().is_some_and(|(_, term)| uses(term));
        let is_captured = self.is_indexed(&local.name)
            && self.arena.reachable(&[body]).into_iter().any(is_summed);
        if is_captured || (!uses(body) && !self.arena.symbols_in(&[body]).is_empty()) {
            let reason =
                format!("`{}` is defined, and its operand is no plain function of it", local.name);
            return self.computed(Err(reason), span);
        }
        Ok(())
    }

    fn is_indexed(&self, name: &Name) -> bool {
        self.scope.entries_of(&name.stem).any(|entry| entry.indices().next().is_some())
    }

    fn differentiate_once(&mut self, body: Id, by: &By, is_spelled_out: bool, span: Span) -> Read {
        match by.change {
            Change::Function(function) => {
                let [above, below] =
                    [body, function].map(|id| gradient(&mut self.arena, id, &by.variable));
                let (above, below) = (self.computed(above, span)?, self.computed(below, span)?);
                Ok(self.arena.div(above, below))
            }
            Change::Inverse => {
                let (arena, variable) = (&mut self.arena, &by.variable);
                let symbol = hidden_symbol(arena, Domain::Real, variable.shape(arena));
                let [matrix, inverse] =
                    [arena.value_of(symbol), variable.value(arena)].map(|id| arena.inverse(id));
                let body = variable.assign(arena, body, matrix);
                let rate = self.laid_out(
                    body,
                    &Variable::whole(symbol),
                    by.transposed,
                    is_spelled_out,
                    span,
                )?;
                Ok(self.arena.substitute_symbol(rate, symbol, inverse))
            }
            _ => self.laid_out(body, &by.variable, by.transposed, is_spelled_out, span),
        }
    }

    /// A transpose below spells the layout out: the result then has the shape of what is written there.
    fn laid_out(
        &mut self,
        body: Id,
        variable: &Variable,
        transposed: bool,
        is_spelled_out: bool,
        span: Span,
    ) -> Read {
        let value = variable.value(&mut self.arena);
        let (above, below) = (self.shape(body), self.shape(value));
        let is_vector = |shape: Shape| shape.is_column() || shape.is_row();
        let (rate, flip) = if below.is_scalar() {
            (gradient(&mut self.arena, body, variable), false)
        } else if above.is_scalar() {
            let flip = if is_spelled_out {
                transposed
            } else {
                self.gradient_layout() == Layout::Numerator
            };
            (gradient(&mut self.arena, body, variable), flip)
        } else if is_vector(above) && is_vector(below) {
            let by_row = below.is_row() != transposed;
            let flip = if above.is_row() == by_row {
                self.jacobian_layout() == Layout::Denominator
            } else {
                !by_row
            };
            (jacobian(&mut self.arena, body, variable), flip)
        } else {
            (Err("it has more than two axes".into()), false)
        };
        let rate = self.computed(rate, span)?;
        Ok(if flip { self.arena.transpose(rate) } else { rate })
    }

    fn gradient_layout(&mut self) -> Layout {
        if self.scope.layout().is_some() || !self.scope.is_open() {
            return self.scope.layout().unwrap_or_default();
        }
        if self.choices.other("layout of gradients") {
            self.choices.say(
                "a gradient has the shape of its variable's transpose (numerator layout)".into(),
            );
            return Layout::Numerator;
        }
        self.choices.say("a gradient has the shape of its variable (denominator layout)".into());
        Layout::Denominator
    }

    /// Many who write gradients as columns still give a Jacobian a row for each output.
    fn jacobian_layout(&mut self) -> Layout {
        self.scope.layout().unwrap_or_else(|| {
            let by_outputs = self.choices.other("layout of Jacobians");
            let (layout, rows) = if by_outputs {
                (Layout::Numerator, "output (numerator layout)")
            } else {
                (Layout::Denominator, "input (denominator layout)")
            };
            self.choices.say(format!("the derivative of a vector has a row for each {rows}"));
            layout
        })
    }

    /// In a document, a symbol that is differentiated is a function, and so may be all those of an
    /// operand that does not show the variable. Returns each with the function that replaced it.
    fn let_depend(&mut self, body: &mut Id, variable: &Variable) -> Vec<[SymbolId; 2]> {
        if !self.scope.is_open() {
            return Vec::new();
        }
        let (stems, used) = (self.differentiated_stems(), self.arena.symbols_in(&[*body]));
        let is_hidden = !used.contains(&variable.symbol);
        let depends = |(name, symbol): (&Name, &SymbolId)| {
            let is_index = matches!(self.arena.symbol(*symbol).domain, Domain::Integer(..));
            let is_value = !name.sup.ends_with("()") && !is_index && *symbol != variable.symbol;
            (is_value && used.contains(symbol) && (is_hidden || stems.contains(&name.stem)))
                .then_some(*symbol)
        };
        let mut symbols: Vec<_> = self.symbols.iter().filter_map(depends).collect();
        symbols.sort();
        if is_hidden || !symbols.is_empty() {
            self.doubt("what is differentiated is not written out as a function of the variable");
        }
        let point = Variable { entry: None, ..variable.clone() }.value(&mut self.arena);
        let depend = |symbol: SymbolId| {
            let Symbol { domain, shape, .. } = *self.arena.symbol(symbol);
            let known = self.calculus.dependences.entry([symbol, variable.symbol]);
            let function = *known.or_insert_with(|| hidden_symbol(&mut self.arena, domain, shape));
            *body = replace_members(&mut self.arena, *body, symbol, |arena, indices| {
                let arguments = [&[point], indices].concat();
                arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() }))
            });
            [symbol, function]
        };
        symbols.into_iter().map(depend).collect()
    }

    /// Puts the symbols back for the functions' own values.
    fn release(&mut self, body: Id, dependents: &[[SymbolId; 2]]) -> Id {
        if dependents.is_empty() {
            return body;
        }
        self.arena.rewrite(body, |arena, op| {
            let Op::Apply(call) = op else { return None };
            let [symbol, _] = dependents.iter().find(|[_, function]| *function == call.function)?;
            call.directions
                .is_empty()
                .then(|| arena.make(Op::Symbol(*symbol, call.arguments[1..].to_vec())))
        })
    }

    /// The stems of the names that a derivative of the link takes by themselves, and of their wholes.
    fn differentiated_stems(&self) -> Vec<Stem> {
        let mut stems = Vec::new();
        self.scan_link(|tail| {
            let operand = match quotient_at(tail) {
                Some((Quotient { operand: [], .. }, length)) => &tail[length..],
                Some((quotient, _)) => quotient.operand,
                None if starts_derivative(&tail[0]) && !rows::unscripted(&tail[0]).1.is_empty() => {
                    &tail[1..]
                }
                None => return,
            };
            if let [only] = &operand[..rows::term_length(operand)] {
                stems.extend(Head::of(only).into_iter().flat_map(|head| head.stem.containers()));
            }
        });
        stems
    }

    /// The derivative of this order, at `argument`, of the function that `apply` computes.
    pub fn primed(
        &mut self,
        order: usize,
        argument: Id,
        span: Span,
        apply: &mut dyn FnMut(&mut Self, Id) -> Read,
    ) -> Read {
        let argument =
            self.as_scalar(Typed::new(argument, span), "a prime differentiates by a scalar")?;
        let symbol = hidden_symbol(&mut self.arena, Domain::Real, Shape::SCALAR);
        let point = self.arena.value_of(symbol);
        let mut value = apply(self, point)?;
        for _ in 0..order {
            let rate = gradient(&mut self.arena, value, &Variable::whole(symbol));
            value = self.computed(rate, span)?;
        }
        Ok(self.arena.substitute_symbol(value, symbol, argument))
    }
}
