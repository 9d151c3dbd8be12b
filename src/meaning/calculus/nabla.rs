//! `\nabla` and `\partial_x`, with or without their variable.

use super::bracketed;
use super::derivative::{By, Change};
use crate::calculus::{Variable, hidden_symbol, mentions};
use crate::expr::{Domain, Id};
use crate::meaning::Usage;
use crate::meaning::builtin::is_function_name;
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call, placed_at};
use crate::syntax::{Delimiter, Kind, Mark, Node, Operator, Row, Separator, Span};

/// Symbols that are tried as the variable of a `\nabla` that names none.
const MOST_CANDIDATES: usize = 4;

/// One or more operators in a row that share their variables.
struct Nabla<'n> {
    /// Empty if no variable is written.
    subscript: &'n [Node],
    order: usize,
    transposed: bool,
    /// `\nabla^2` is the Laplacian where the text says so, or says nothing and no Hessian fits.
    is_squared: bool,
}

impl Reader<'_> {
    pub(super) fn nabla(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        let is_nabla = rows::is_mark(&start[0], Mark::Nabla);
        if !is_nabla && !rows::is_mark(&start[0], Mark::Partial) {
            return None;
        }
        let (_, subscript, sup) = rows::unscripted(&start[0]);
        let transposed = matches!(sup, [only] if rows::is_transpose(only));
        let order = if sup.is_empty() || transposed { Some(1) } else { rows::whole_number(sup) };
        let Some(order @ 1..=4) = order.filter(|_| is_nabla || !subscript.is_empty()) else {
            return Some(Err(self.unreadable(start[0].span)));
        };
        *rest = &rest[1..];
        if is_nabla {
            // Those who lay `∂f/∂x` out as a row still write `∇f` as a column.
            self.choices.usages.remove(Usage::NumeratorLayout);
        }
        let mut nabla = Nabla {
            subscript,
            order: order as usize,
            transposed,
            is_squared: is_nabla && order == 2,
        };
        if subscript.is_empty()
            && order == 1
            && rest.first().is_some_and(|next| matches!(next.kind, Kind::Mark(Mark::Nabla)))
        {
            (*rest, nabla.order) = (&rest[1..], 2);
        }
        let is_divergence = rest.first().and_then(rows::operator) == Some(Operator::Dot);
        *rest = &rest[usize::from(is_divergence)..];
        Some(self.apply_nabla(&nabla, rest, start[0].span).and_then(|value| {
            let is_laplacian =
                nabla.is_squared && !self.shape(value).is_scalar() && self.squares_to_laplacian();
            if !is_divergence && !is_laplacian {
                return Ok(value);
            }
            let square = self.as_square(
                Typed::new(value, taken(start, rest)),
                "a divergence needs as many outputs as inputs",
            )?;
            Ok(self.arena.trace(square))
        }))
    }

    fn squares_to_laplacian(&mut self) -> bool {
        let usages = self.choices.usages;
        let is_laplacian = usages.has(Usage::Laplacian)
            || (!usages.has(Usage::Hessian) && self.choices.fall_back("Laplacian"));
        if is_laplacian {
            self.choices.say("`\\nabla^2` is the Laplacian".into());
        }
        is_laplacian
    }

    fn apply_nabla(&mut self, nabla: &Nabla, rest: Cursor, operator: Span) -> Read {
        let start = *rest;
        let function = function_at(start);
        if let Some(entries) = function.and_then(|call| self.by_entries(&start[0], &call))
            && let Some(rate) = self.in_scalar_arguments(nabla, &mut &entries[..])?
        {
            *rest = &rest[2..];
            return Ok(rate);
        }
        if nabla.subscript.is_empty() {
            return match function {
                Some(call) => self.in_own_argument(nabla, &call, rest),
                None => match self.in_scalar_arguments(nabla, rest)? {
                    Some(rate) => Ok(rate),
                    None => self.by_evident_variable(nabla, rest, operator),
                },
            };
        }
        let by = self.written_variables(nabla, nabla.subscript)?;
        let is_transposed = function.is_some_and(|call| call.sup.iter().any(rows::is_transpose));
        if let Some(call) = function.filter(|_| is_transposed) {
            *rest = &rest[2..];
            return self.of_function(&start[0], call.inside, &call, &by);
        }
        let body = self.with_variables(&by, |reader| reader.derivative_operand(rest, operator))?;
        // `\nabla_w L(w^*)` is the gradient in the function's argument, at another point.
        if let Some(call) =
            function.filter(|_| !mentions(&self.arena, body.id, by[0].variable.symbol))
            && self.is_parameter_of(nabla.subscript, &start[0], call)
        {
            *rest = start;
            return self.in_own_argument(nabla, &call, rest);
        }
        self.differentiate(body, &by, operator.join(body.span))
    }

    /// `h(w_1, w_2)` for `h(w)`, where `h` is defined by the entries of its argument.
    fn by_entries(&self, function: &Node, call: &Call) -> Option<Row> {
        let (entry, _) = self.scope.resolve(&Head::of(function)?, None)?;
        let (parameters, whole) = (entry.parameters()?, Name::of(call.inside)?);
        let is_entry = |row: &&[Node]| {
            Name::of(row)
                .is_some_and(|it| !it.sub.is_empty() && it.stem.containers().contains(&whole.stem))
        };
        let arguments = parameters.arguments();
        (arguments.len() > 1 && arguments.iter().all(is_entry)).then(|| {
            vec![function.clone(), bracketed(&placed_at(parameters.inside, call.span), call.span)]
        })
    }

    fn is_parameter_of(&self, variable: &[Node], function: &Node, call: Call) -> bool {
        let entry = Head::of(function).and_then(|head| self.scope.resolve(&head, Some(call)));
        let parameter = entry.and_then(|(entry, _)| Name::of(entry.arguments.as_deref()?));
        match parameter {
            Some(parameter) => Name::of(variable) == Some(parameter),
            None => self.scope.is_open(),
        }
    }

    /// `\nabla_{xy}^2` names one variable for each derivative.
    fn written_variables(&mut self, nabla: &Nabla, written: &[Node]) -> Read<Vec<By>> {
        let parts: Vec<Row> = written
            .iter()
            .filter(|node| Head::of(node).is_some())
            .map(|node| vec![node.clone()])
            .collect();
        let is_list = parts.len() == 2 && nabla.order == 2;
        let rows = if is_list { parts } else { vec![written.to_vec(); nabla.order] };
        let by = self.by_all(&rows)?;
        Ok(oriented(nabla, by))
    }

    /// The derivative of `f` in its one argument, at what is written there.
    fn in_own_argument(&mut self, nabla: &Nabla, call: &Call, rest: Cursor) -> Read {
        let function = &rest[0];
        *rest = &rest[2..];
        let point = self.inner(call.inside, call.span)?;
        if Name::of(call.inside).is_some() && Variable::of(&self.arena, point.id).is_some() {
            let by = self.written_variables(nabla, call.inside)?;
            return self.of_function(function, call.inside, call, &by);
        }
        let (name, shape) = (Stem::Word("argument of a gradient".into()), self.shape(point.id));
        let (symbol, local) = self.stand_in(Name::bare(name.clone()), Domain::Real, shape);
        let by = By {
            variable: Variable::whole(symbol),
            transposed: false,
            change: Change::Named(local, point.id),
        };
        let by = oriented(nabla, vec![by; nabla.order]);
        self.of_function(function, &[name.node(call.span)], call, &by)
    }

    /// The scripts on the function's bracket apply to the derivative.
    fn of_function(&mut self, function: &Node, argument: &[Node], call: &Call, by: &[By]) -> Read {
        let bracket = bracketed(argument, call.span);
        let body =
            self.with_variables(by, |reader| reader.expression(&[function.clone(), bracket]))?;
        let rate = self.differentiate(body, by, body.span)?;
        self.scripts(Typed::new(rate, body.span), call.sub, call.sup)
    }

    /// The parameter of a defined function; else one of the operand's vectors and matrices.
    fn by_evident_variable(&mut self, nabla: &Nabla, rest: Cursor, operator: Span) -> Read {
        let defined =
            rest.first().and_then(Head::of).and_then(|head| self.scope.resolve(&head, None));
        let parameter = defined
            .and_then(|(entry, _)| entry.arguments.clone())
            .filter(|row| Name::of(row).is_some());
        if let Some(parameter) = parameter {
            let (by, function) =
                (self.written_variables(nabla, &placed_at(&parameter, operator))?, &rest[0]);
            let (bare, power) = without_transpose(function);
            *rest = &rest[1..];
            let body = self.with_variables(&by, |reader| reader.expression(&[bare]))?;
            let rate = self.differentiate(body, &by, operator.join(body.span))?;
            return self.superscript(Typed::new(rate, body.span), power);
        }
        let body = self.derivative_operand(rest, operator)?;
        let candidates = self.candidates(body.id);
        if candidates.is_empty() || candidates.len() > MOST_CANDIDATES {
            return Err(self.unsupported(
                operator,
                format!("{} does not say by what it differentiates", self.quote(operator)),
            ));
        }
        let variable =
            candidates[self.choices.choose("variable of nabla", candidates.len())].clone();
        self.choices.say(format!(
            "`\\nabla` differentiates by `{}`",
            self.arena.symbol(variable.symbol).name
        ));
        if candidates.len() > 1 || self.scope.is_open() {
            self.doubt("`\\nabla` does not say by what it differentiates");
        }
        let by = By { variable, transposed: false, change: Change::None };
        self.differentiate(body, &oriented(nabla, vec![by; nabla.order]), operator.join(body.span))
    }

    /// The whole symbols of an expression that the author can see.
    pub(super) fn plain_variables(&self, body: Id) -> Vec<Variable> {
        let plain = self
            .arena
            .reachable(&[body])
            .into_iter()
            .filter_map(|id| Variable::of(&self.arena, id));
        let is_shown = |v: &Variable| {
            v.indices.is_empty() && v.entry.is_none() && !self.arena.symbol(v.symbol).hidden
        };
        plain.filter(is_shown).collect()
    }

    fn candidates(&self, body: Id) -> Vec<Variable> {
        let (scalars, others): (Vec<_>, Vec<_>) =
            self.plain_variables(body).into_iter().partition(|v| v.shape(&self.arena).is_scalar());
        if others.is_empty() && scalars.len() == 1 && !self.scope.is_open() {
            scalars
        } else {
            others
        }
    }

    /// `\nabla f(x, y)`, as a derivative by the column of the function's arguments.
    fn in_scalar_arguments(&mut self, nabla: &Nabla, rest: Cursor) -> Read<Option<Id>> {
        let row = *rest;
        let is_function =
            row.first().and_then(Head::of).is_some_and(|head| !head.stem.is_probability());
        let call = row.get(1..).and_then(Call::at).filter(|call| {
            is_function && call.conditional().is_none() && call.arguments().len() > 1
        });
        let Some(call) = call else { return Ok(None) };
        let arguments = self.arguments(&call)?;
        if !arguments.iter().all(|&argument| self.arena.is_scalar(argument)) {
            return Ok(None);
        }
        *rest = &rest[2..];
        let point = self.arena.blocks(arguments.iter().map(|&argument| vec![argument]).collect());
        let shape = self.shape(point);
        let symbol = hidden_symbol(&mut self.arena, Domain::Real, shape);
        let local = |number| {
            let (column, index) = (self.arena.value_of(symbol), self.arena.integer(number));
            let name = Name::bare(Stem::Word(format!("argument {number} of a gradient")));
            Local {
                name,
                value: self.arena.component(column, index),
                overrides: false,
                used: false,
            }
        };
        let locals: Vec<_> = (1..=arguments.len() as i64).map(local).collect();
        let names: Vec<_> =
            locals.iter().map(|local| vec![local.name.stem.node(call.span)]).collect();
        let names = names.join(&Node { kind: Kind::Separator(Separator::Comma), span: call.span });
        let by = By { variable: Variable::whole(symbol), transposed: false, change: Change::None };
        let by = oriented(nabla, vec![by; nabla.order]);
        let rate =
            self.with_locals(locals, |reader| reader.of_function(&row[0], &names, &call, &by))?;
        Ok(Some(self.arena.substitute_symbol(rate, symbol, point)))
    }
}

/// A second derivative is a Hessian in either layout.
fn oriented(nabla: &Nabla, mut by: Vec<By>) -> Vec<By> {
    if let Some(inner) = by.last_mut().filter(|_| nabla.transposed || nabla.order == 2) {
        inner.transposed = !inner.transposed;
    }
    by
}

/// The bracket of a named function of one argument at the start of the row.
fn function_at(row: &[Node]) -> Option<Call<'_>> {
    let head = Head::of(row.first()?)?;
    let is_builtin = matches!(&head.stem, Stem::Word(word) if is_function_name(word));
    Call::at(&row[1..]).filter(|call| {
        call.delimiter == Delimiter::Round
            && !is_builtin
            && !call.inside.is_empty()
            && !rows::has_separator(call.inside)
    })
}

fn without_transpose(node: &Node) -> (Node, &[Node]) {
    match &node.kind {
        Kind::Scripted { base, sub, sup } if sup.iter().any(rows::is_transpose) => {
            let kind = Kind::Scripted { base: base.clone(), sub: sub.clone(), sup: Vec::new() };
            (Node { kind, span: node.span }, sup)
        }
        _ => (node.clone(), &[]),
    }
}
