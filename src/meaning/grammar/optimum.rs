//! `\arg\max_\theta f = \arg\max_\theta g`. No maximum is sought: the link holds if one objective, or
//! its logarithm, is a positive multiple of the other plus a constant.

use super::extremes::Extreme;
use crate::expr::{Id, Op, Symbol, SymbolId};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows;
use crate::meaning::{Link, Side};
use crate::syntax::{self, Node, Separator, Sign};

/// Two optimisations over the same variables.
pub struct Optima {
    /// The link between their objectives.
    pub objectives: Link,
    directions: [Extreme; 2],
    variables: Side,
}

impl Optima {
    pub fn of(link: &Link) -> Option<Self> {
        let [(left_direction, over, left), (right_direction, same, right)] =
            [optimum(link.left.row())?, optimum(link.right.row())?];
        (link.sign == Sign::Equal && syntax::print(over) == syntax::print(same)).then_some(())?;
        let variables = link.right.part(rows::split(same, Separator::Relation(Sign::In)).next()?);
        let objectives = Link {
            left: link.left.part(left),
            right: link.right.part(right),
            wrt: vec![variables.clone()],
            ..link.clone()
        };
        Some(Self { objectives, directions: [left_direction, right_direction], variables })
    }
}

/// The direction, the subscript and the objective of a row that is one `\arg\max` or `\arg\min`.
pub fn optimum(row: &[Node]) -> Option<(Extreme, &[Node], &[Node])> {
    let (mut name, mut over) = (String::new(), &[][..]);
    for (at, node) in row.iter().enumerate().take("argmax".len()) {
        let head = Head::of(node).filter(|head| head.sup.is_empty())?;
        match &head.stem {
            Stem::Word(word) => name += word,
            letter => name.push(letter.light()?),
        }
        over = if head.sub.is_empty() { over } else { head.sub };
        let direction = match name.replace(' ', "").as_str() {
            "argmax" => Extreme::Largest,
            "argmin" => Extreme::Least,
            _ => continue,
        };
        return (!over.is_empty()).then_some((direction, over, &row[at + 1..]));
    }
    None
}

impl Reader<'_> {
    /// The symbols that are optimised over.
    pub fn optimised(&mut self, optima: &Optima) -> Read<Vec<SymbolId>> {
        self.within(&optima.variables, |reader, row| {
            let symbol = |name: &[Node]| {
                let value = reader.inner(name, optima.variables.span)?;
                match reader.arena.op(value.id) {
                    Op::Symbol(symbol, indices) if indices.is_empty() => Ok(*symbol),
                    _ => Err(reader.unsupported(
                        value.span,
                        format!("{} is no plain symbol to optimise over", reader.quote(value.span)),
                    )),
                }
            };
            rows::split(row, Separator::Comma).map(symbol).collect()
        })
    }

    /// Puts in each objective's place a value that no shift or positive scale changes.
    pub fn compare_objectives(
        &mut self,
        optima: &Optima,
        variables: &[SymbolId],
        sides: &mut [Id],
    ) -> Read<()> {
        let depends = |side: &Id| {
            self.arena.is_scalar(*side)
                && variables
                    .iter()
                    .any(|variable| self.arena.symbols_in(&[*side]).contains(variable))
        };
        if !sides.iter().all(depends) {
            return Err(self.unsupported(
                optima.variables.span,
                "an objective is not written out as a scalar function of its variable",
            ));
        }
        let logged = self.choices.choose("logarithm of an objective", 3).checked_sub(1);
        self.choices.say(format!(
            "the objectives differ by {}a positive factor and a constant",
            if logged.is_some() { "a logarithm, " } else { "" }
        ));
        let doubt = "the objectives differ by more than a logarithm, a factor and a constant, \
                     but may still have the same optimum";
        self.confirm_only = Some(doubt.into());
        let points = ["′", "″"].map(|mark| self.copies(variables, mark));
        for (at, side) in sides.iter_mut().enumerate() {
            let arena = &mut self.arena;
            let objective = if logged == Some(at) { arena.ln(*side) } else { *side };
            let gain = if optima.directions[at] == Extreme::Least {
                arena.neg(objective)
            } else {
                objective
            };
            let [first, second] = points.each_ref().map(|point| {
                let there = point.iter().fold(gain, |value, &(symbol, copy)| {
                    arena.substitute_symbol(value, symbol, copy)
                });
                arena.sub(there, gain)
            });
            let unit = arena.map(crate::expr::Function::Abs, second);
            *side = arena.div(first, unit);
        }
        Ok(())
    }

    /// Another point: each variable with an independent one of its kind.
    fn copies(&mut self, variables: &[SymbolId], mark: &str) -> Vec<(SymbolId, Id)> {
        let copy = |&variable: &SymbolId| {
            let original = self.arena.symbol(variable).clone();
            let copy = self
                .arena
                .add_symbol(Symbol { name: format!("{}{mark}", original.name), ..original });
            (variable, self.arena.value_of(copy))
        };
        variables.iter().map(copy).collect()
    }
}
