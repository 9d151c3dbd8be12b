//! What a derivative by each sort of variable is, and how it is laid out.

use super::quotient::{Quotient, has_unknown_order, is_derivative, quotient_at, starts_derivative};
use crate::calculus::{
    Averaging, Provided, Proviso, Variable, constant_conditions, gradient, hidden_symbol, jacobian,
    mentions, unstack,
};
use crate::expr::{Domain, Function, Id, Op, Shape, SymbolId};
use crate::meaning::FaultKind;
use crate::meaning::dialect;
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::source::Layout;
use crate::syntax::{Mark, Node, Row, Span};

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
    /// The variable stands in for this part of the operand, like `\operatorname{vec} X`.
    Part(Id),
}

impl Reader<'_> {
    pub(super) fn derivative(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        if has_unknown_order(&start[0])
            && !is_derivative(&start[0])
            && !self.is_known(&Name::bare(Stem::plain('d')))
        {
            return Some(self.computed(Err("its order is no small number".into()), start[0].span));
        }
        let (Quotient { operand, variables }, length) = quotient_at(start)?;
        *rest = &rest[length..];
        let span = taken(start, rest);
        Some(self.by_all(&variables).and_then(|by| {
            self.with_variables(&by, |reader| {
                let body = match operand {
                    [] => reader.derivative_operand(rest, span)?,
                    _ => reader.expression(operand)?,
                };
                reader.differentiate(body, &by, taken(start, rest))
            })
        }))
    }

    pub(super) fn by_all(&mut self, variables: &[Row]) -> Read<Vec<By>> {
        let mut all: Vec<By> = Vec::new();
        for row in variables {
            let mut by = self.by(row)?;
            let is_same = |other: &&By| match (&other.change, &by.change) {
                (Change::Named(a, _), Change::Named(b, _)) => a.name == b.name,
                (Change::Part(a), Change::Part(b)) => a == b,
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
        if let Some(head) = head.filter(|_| !is_named)
            && let Some(by) = self.by_entry_of_defined(&head, row)?
        {
            return Ok(by);
        }
        let name = name.filter(|_| is_named || matches!(self.arena.op(value), Op::Size(_)));
        let shape = self.shape(value);
        let Some(name) = name else {
            let variable = Variable::whole(hidden_symbol(&mut self.arena, Domain::Real, shape));
            return Ok(By { variable, transposed, change: Change::Part(value) });
        };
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

    /// The next term; or, where authors differ, the part of it before another derivative or after a
    /// bracket.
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
            Some(cut) if self.choices.follows(&dialect::DERIVATIVE_STOPS) => {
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
        // The `E` of `∂E/∂w` is no identity and the `π` of `∇π` no number, or any rule would hold.
        if self.scope.is_open() && matches!(self.arena.op(value), Op::Identity(_) | Op::Pi) {
            let message =
                format!("{} differentiates what was taken for a constant", self.quote(span));
            return Err(self.fault(FaultKind::Shape, span, message));
        }
        let is_spelled_out = by.iter().any(|by| by.transposed);
        for by in by.iter().rev() {
            if self.shape(value).is_scalar() {
                value = self.as_scalar(Typed::new(value, body.span), "")?;
            }
            if let Change::Part(part) = by.change {
                value = self.in_terms_of(value, part, by.variable.symbol, span)?;
            }
            let dependents = self.let_depend(&mut value, by)?;
            self.check_named(value, by, span)?;
            self.check_distributions(value, by, span)?;
            let provisos = self.conditions_of(value, by);
            let rate = self.differentiate_once(value, by, is_spelled_out, span)?;
            value = self.granted(Provided::new(rate, provisos));
            value = self.release(value, &dependents);
        }
        for by in by {
            if let Change::Named(_, named) | Change::Part(named) = by.change {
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
        // Only a guess or a definition can hide a dependence.
        let may_depend =
            (self.scope.is_open() || !self.definitions.is_empty() || !self.unfolding.is_empty())
                && !self.arena.symbols_in(&[body]).is_empty();
        if is_captured || (!uses(body) && may_depend) {
            let reason =
                format!("`{}` is defined, and its operand is no plain function of it", local.name);
            return self.computed(Err(reason), span);
        }
        Ok(())
    }

    /// What the derivative takes for granted of its operand.
    fn conditions_of(&mut self, body: Id, by: &By) -> Vec<Proviso> {
        let (arena, symbol) = (&self.arena, by.variable.symbol);
        let is_not_analytic = |id| {
            matches!(arena.op(id), Op::Part(..) | Op::Map(Function::Abs, _))
                && mentions(arena, id, symbol)
        };
        let is_partial = |tail: &[Node]| {
            rows::is_mark(&tail[0], Mark::Partial) || rows::is_mark(&tail[0], Mark::Nabla)
        };
        let is_wirtingers = arena.symbol(symbol).domain.is_complex()
            && arena.reachable(&[body]).into_iter().any(is_not_analytic)
            && !self.link_has(is_partial);
        let assumed = [
            is_wirtingers
                .then_some("the derivative is Wirtinger's, since its operand need not be analytic"),
            self.has_remainder(body).then_some("a remainder may be differentiated term by term"),
        ];
        let assumed = assumed.into_iter().flatten().map(|it| Proviso::Assumed(it.into()));
        let tested =
            constant_conditions(&mut self.arena, body, symbol).into_iter().map(Proviso::Tested);
        tested.chain(assumed).collect()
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

    /// A transpose below spells the layout out: the result then has the shape of what is written
    /// there.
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
            // In a document it is likelier that a scalar was guessed to be a matrix.
            let kind = if self.scope.is_open() { FaultKind::Shape } else { FaultKind::Unsupported };
            return Err(self.fault(
                kind,
                span,
                format!("{} has more than two axes", self.quote(span)),
            ));
        };
        let rate = self.computed(rate, span)?;
        Ok(if flip { self.arena.transpose(rate) } else { rate })
    }

    fn gradient_layout(&mut self) -> Layout {
        if self.scope.layout().is_some() || !self.scope.is_open() {
            return self.scope.layout().unwrap_or_default();
        }
        let as_rows = self.choices.follows(&dialect::GRADIENTS_ARE_ROWS);
        if as_rows { Layout::Numerator } else { Layout::Denominator }
    }

    /// Many who write gradients as columns still give a Jacobian a row for each output.
    fn jacobian_layout(&mut self) -> Layout {
        self.scope.layout().unwrap_or_else(|| {
            let by_outputs = self.choices.follows(&dialect::JACOBIANS_BY_OUTPUTS);
            if by_outputs { Layout::Numerator } else { Layout::Denominator }
        })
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

    /// `(…)'`, by the bracket's only variable, or else by its `x` or `t`.
    pub fn primed_bracket(&mut self, body: Typed, span: Span) -> Read {
        let mut variables = self.plain_variables(body.id);
        variables.retain(|variable| variable.shape(&self.arena).is_scalar());
        let named = |letter| variables.iter().find(|v| self.arena.symbol(v.symbol).name == letter);
        let only = variables.first().filter(|_| variables.len() == 1);
        let variable = only.or_else(|| named("x")).or_else(|| named("t")).cloned();
        let variable = variable.ok_or_else(|| self.unreadable(span))?;
        let name = &self.arena.symbol(variable.symbol).name;
        self.choices.say(format!("a prime on a bracket differentiates by `{name}`"));
        if variables.len() > 1 || self.scope.is_open() {
            self.doubt("a prime does not say by what it differentiates");
        }
        let rate = gradient(&mut self.arena, body.id, &variable);
        self.computed(rate, span)
    }

    /// `body` with the symbol for a part, which must be all that it has of that part's symbols.
    fn in_terms_of(&mut self, body: Id, part: Id, symbol: SymbolId, span: Span) -> Read {
        let arena = &mut self.arena;
        let value = arena.value_of(symbol);
        if let Op::Vec(matrix) = *arena.op(part)
            && let Some(variable) = Variable::of(arena, matrix)
        {
            let shape = arena.shape(matrix);
            let matrix = unstack(arena, value, shape);
            return Ok(variable.assign(arena, body, matrix));
        }
        if let Some(whole) = Variable::sliced_by(arena, part) {
            let moved = whole.assign_slice(arena, body, part, value);
            return self.computed(moved, span);
        }
        let body = arena.substitute_node(body, part, value);
        let (own, left) = (arena.symbols_in(&[part]), arena.symbols_in(&[body]));
        if own.is_empty() || !own.is_disjoint(&left) {
            return self.computed(Err("it is taken by something that is no variable".into()), span);
        }
        Ok(body)
    }

    /// The model of an unknown distribution does not move, so it cannot stand for `E_{q_\phi}`
    /// under `\nabla_\phi`.
    fn check_distributions(&self, body: Id, by: &By, span: Span) -> Read<()> {
        if self.calculus.worlds.is_empty() {
            return Ok(());
        }
        let name = match &by.change {
            Change::Named(local, _) => Some(&local.name),
            _ => self
                .symbols
                .iter()
                .find(|(_, symbol)| **symbol == by.variable.symbol)
                .map(|(name, _)| name),
        };
        let used = self.calculus.worlds.averagings_in(&self.arena, body);
        let moves = |(averaging, sub): &(Averaging, Row)| {
            used.contains(&averaging) && name.is_some_and(|name| rows::mentions(sub, &name.stem))
        };
        if self.calculus.subscripts.iter().any(moves) {
            return self
                .computed(Err("an unknown distribution depends on its variable".into()), span);
        }
        Ok(())
    }

    /// `a_j`, where the vector `a` is defined: its other entries stay as they are.
    fn by_entry_of_defined(&mut self, head: &Head, row: &[Node]) -> Read<Option<By>> {
        let is_defined = |stem: &Stem| {
            let whole = Head { stem: stem.clone(), sub: &[], sup: &[], span: head.span };
            self.scope.resolve(&whole, None).is_some_and(|(entry, _)| entry.definition().is_some())
        };
        let Some(stem) = head.stem.containers().into_iter().find(is_defined) else {
            return Ok(None);
        };
        let whole = self.expression(&[stem.node(head.span)])?.id;
        let shape = self.shape(whole);
        let (symbol, local) = self.stand_in(Name::bare(stem), Domain::Real, shape);
        let entry = self.with_locals([local.clone()], |reader| reader.expression(row))?;
        let variable = Variable::of(&self.arena, entry.id).filter(|own| own.symbol == symbol);
        let change = Change::Named(local, whole);
        Ok(variable.map(|variable| By { variable, transposed: false, change }))
    }
}
