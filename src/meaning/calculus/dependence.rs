//! Symbols that a document differentiates without ever writing them as functions.

use super::derivative::{By, Change};
use super::quotient::{Quotient, quotient_at, starts_derivative};
use super::{bracketed, each_tail};
use crate::calculus::{Variable, formula, mentions, replace_members};
use crate::expr::{Application, Domain, Id, Op, Symbol, SymbolId};
use crate::meaning::Side;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows;
use crate::syntax::{self, Font, Kind, Letter, Mark, Node, Operator, Row, Span};

/// Steps along a chain of such symbols.
const LONGEST_CHAIN: usize = 8;

/// A symbol that is a function while it is differentiated.
pub struct Dependent {
    symbol: SymbolId,
    function: SymbolId,
    /// The function's first arguments; any others are the symbol's indices.
    arity: usize,
}

/// A first derivative of a lone name.
struct Rate {
    of: Name,
    operand: Row,
    variable: Row,
    /// The sum over the variable's index that it stands in.
    sum: Option<Node>,
}

fn rates_in(side: &Side) -> Vec<Rate> {
    let (mut rates, mut sum) = (Vec::new(), None);
    each_tail(side.row(), &mut |tail| {
        if rows::is_mark(&tail[0], Mark::Sum) && index_of(&tail[0]).is_some() {
            sum = Some(tail[0].clone());
        }
        if let Some((Quotient { operand, variables }, _)) = quotient_at(tail)
            && let (Some(of), [variable]) = (Name::of(operand), &variables[..])
        {
            let runs =
                |sum: &Node| index_of(sum).is_some_and(|index| rows::mentions(variable, &index));
            let (operand, sum) = (operand.to_vec(), sum.clone().filter(runs));
            rates.push(Rate { of, operand, variable: variable.clone(), sum });
        }
    });
    rates
}

impl Reader<'_> {
    /// Puts functions in place of the symbols that depend on the variable.
    pub(super) fn let_depend(&mut self, body: &mut Id, by: &By) -> Read<Vec<Dependent>> {
        if !self.scope.is_open() {
            return Ok(Vec::new());
        }
        match self.chain() {
            Some(rates) => self.depend_along(&rates, body, by),
            None => Ok(self.depend_directly(body, by)),
        }
    }

    /// A symbol that is differentiated is a function, and so may be all those of an operand that
    /// does not show the variable.
    fn depend_directly(&mut self, body: &mut Id, by: &By) -> Vec<Dependent> {
        let variable = &by.variable;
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

        let role = match &by.change {
            Change::Named(local, _) => local.name.to_string(),
            _ => self.arena.symbol(variable.symbol).name.clone(),
        };
        symbols.into_iter().map(|symbol| self.depend(body, symbol, &role, &[point])).collect()
    }

    /// The derivatives on the longer side of a chain rule, which say what depends on what.
    fn chain(&mut self) -> Option<Vec<Rate>> {
        let [left, right] = &self.calculus.sides[..] else { return None };
        let (left, right) = (rates_in(left), rates_in(right));
        let is_rerouted = |a: &Rate, b: &Rate| {
            a.of == b.of
                && !self.is_known(&a.of)
                && syntax::print(&a.variable) != syntax::print(&b.variable)
        };
        let is_chain = left.iter().any(|a| right.iter().any(|b| is_rerouted(a, b)));
        (is_chain && !self.choices.other("chain rule")).then_some(if left.len() > right.len() {
            left
        } else {
            right
        })
    }

    fn depend_along(&mut self, rates: &[Rate], body: &mut Id, by: &By) -> Read<Vec<Dependent>> {
        self.doubt("what is differentiated is not written out as a function of the variable");
        let mut dependents = Vec::new();
        for rate in rates.iter().cycle().take(rates.len() * LONGEST_CHAIN) {
            let value = self.expression(&rate.operand)?.id;
            let Op::Symbol(symbol, _) = *self.arena.op(value) else { continue };
            let is_stand_in = self.arena.symbol(symbol).hidden;
            if symbol == by.variable.symbol || is_stand_in || !mentions(&self.arena, *body, symbol)
            {
                continue;
            }
            let (mut arguments, mut names) = (Vec::new(), Vec::new());
            for own in rates.iter().filter(|other| other.of == rate.of) {
                let name = format!("`{}`", syntax::print(&own.variable));
                if !names.contains(&name) {
                    arguments.push(match &own.sum {
                        Some(sum) => self.all_members(&own.variable, sum, by)?,
                        None => self.expression(&own.variable)?.id,
                    });
                    names.push(name);
                }
            }
            self.choices.say(format!("`{}` is any function of {}", rate.of, names.join(", ")));
            dependents.push(self.depend(body, symbol, "chain", &arguments));
        }
        Ok(dependents)
    }

    /// The same `role` gives the same function throughout the link.
    fn depend(&mut self, body: &mut Id, symbol: SymbolId, role: &str, point: &[Id]) -> Dependent {
        let Symbol { domain, shape, .. } = *self.arena.symbol(symbol);
        let function = self.companion(symbol, role, domain, shape);
        *body = replace_members(&mut self.arena, *body, symbol, |arena, indices| {
            let arguments = [point, indices].concat();
            arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() }))
        });
        Dependent { symbol, function, arity: point.len() }
    }

    /// Puts the symbols back for the functions' own values.
    pub(super) fn release(&mut self, body: Id, dependents: &[Dependent]) -> Id {
        if dependents.is_empty() {
            return body;
        }
        self.arena.rewrite(body, |arena, op| {
            let Op::Apply(call) = op else { return None };
            let own = dependents.iter().find(|own| own.function == call.function)?;
            let indices = call.arguments[own.arity..].to_vec();
            call.directions.is_empty().then(|| arena.make(Op::Symbol(own.symbol, indices)))
        })
    }

    /// The stems of the names that a derivative of the link takes by themselves, and of their
    /// wholes.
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

    /// `Σₖ sin(zₖ + k)`: one number, on which each `zₖ` has an effect of its own.
    fn all_members(&mut self, member: &[Node], sum: &Node, by: &By) -> Read {
        let span = Span::of(member);
        let Some(Stem::Letter(letter)) = index_of(sum) else { return Err(self.unreadable(span)) };
        let node = |kind| Node { kind, span };
        let index = node(Kind::Letter(letter.clone()));
        let phase = [member, &[node(Kind::Operator(Operator::Plus)), index.clone()]].concat();
        let total = [sum.clone(), node(Kind::Word("sin".into())), bracketed(&phase, span)];
        // Under another index no member is the one that a stand-in has replaced.
        let other = node(Kind::Letter(Letter { font: Font::Fraktur, ..letter.clone() }));
        let total = self.scalar(&rows::substitute(&total, &Stem::Letter(letter), &[other]))?;
        let (Change::Named(_, value) | Change::Part(value)) = by.change else { return Ok(total) };
        let (own, written) = (by.variable.value(&mut self.arena), self.scalar(member)?);
        if ![own, value].contains(&written) || !self.arena.is_scalar(value) {
            return Ok(total);
        }
        let (index, arena) = (self.scalar(&[index])?, &mut self.arena);
        Ok(formula!(arena, add(total, sub(sin(add(own, index)), sin(add(value, index))))))
    }
}

fn index_of(sum: &Node) -> Option<Stem> {
    Some(Head::of(rows::unscripted(sum).1.first()?)?.stem)
}
