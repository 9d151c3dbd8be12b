//! `\max` and `\min`: of a few values, of a vector's entries, and over an index.

use crate::calculus::elementary;
use crate::expr::{Function, Id, Series};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    Largest,
    Least,
}

impl Extreme {
    pub fn of(node: &Node) -> Option<Self> {
        match Head::of(node)?.stem {
            Stem::Word(word) if word == "max" => Some(Self::Largest),
            Stem::Word(word) if word == "min" => Some(Self::Least),
            _ => None,
        }
    }
}

/// Whether the row starts like `\max_i x_i`, and not with a maximum over some parameter.
pub fn runs_over_an_index(row: &[Node]) -> bool {
    let is_index = |node: &Node| {
        Name::of(std::slice::from_ref(node)).is_some_and(|name| {
            let term = &row[1..][..rows::term_length(&row[1..])];
            crate::meaning::guessed::is_index_letter(&name.stem)
                && rows::any(term, &mut |node| rows::mentions(rows::unscripted(node).1, &name.stem))
        })
    };
    Extreme::of(&row[0]).is_some() && rows::unscripted(&row[0]).1.iter().any(is_index)
}

impl Reader<'_> {
    pub(super) fn extreme(&mut self, extreme: Extreme, call: &Call) -> Read {
        let items = call.arguments();
        if items.iter().any(|item| crate::meaning::written::ellipsis::is_dots(item))
            || items.len() == 1
        {
            let values = self.bracket(crate::syntax::Delimiter::Round, call.inside, call.span)?;
            // The maximum of one scalar is over something that is not written.
            if self.index_count(values) != 1 {
                return Err(self.unreadable(call.span));
            }
            return Ok(self.extreme_entry(extreme, values));
        }
        let scalar = |item| {
            let value = self.inner(item, call.span)?;
            if self.scope.is_open() || self.shape(value.id).is_scalar() {
                return self.as_scalar(value, "only scalars are ordered");
            }
            Err(self.unreadable(call.span))
        };
        let values = items.into_iter().map(scalar).collect::<Read<Vec<_>>>()?;
        Ok(values[1..].iter().fold(values[0], |a, &b| match extreme {
            Extreme::Largest => elementary::larger(&mut self.arena, a, b),
            Extreme::Least => elementary::lesser(&mut self.arena, a, b),
        }))
    }

    pub(super) fn extreme_entry(&mut self, extreme: Extreme, vector: Id) -> Id {
        let (column, var) = (self.arena.vec(vector), self.arena.fresh_var());
        let (index, from) = (self.arena.var(var), self.arena.integer(1));
        let to = self.arena.size_value(self.arena.shape(column).rows);
        let body = self.arena.component(column, index);
        self.extreme_over(extreme, Series { var, from, to, body })
    }

    /// The mean of the terms that no other term beats.
    pub(super) fn extreme_over(
        &mut self,
        extreme: Extreme,
        Series { var, from, to, body }: Series,
    ) -> Id {
        let arena = &mut self.arena;
        let (index, rival_var) = (arena.var(var), arena.fresh_var());
        let rival_index = arena.var(rival_var);
        let rival = arena.substitute_var(body, var, rival_index);
        let lead = match extreme {
            Extreme::Largest => arena.sub(body, rival),
            Extreme::Least => arena.sub(rival, body),
        };
        // A term beats itself: rounding would leave the sign of that zero open.
        let (itself, one) = (arena.delta(index, rival_index), arena.integer(1));
        let lead = arena.add(lead, itself);
        let sign = arena.map(Function::Sign, lead);
        let vote = arena.add(one, sign);
        let weight = arena.product(rival_var, from, to, vote);
        let weighted = arena.mul(weight, body);
        let (total, weights) =
            (arena.sum(var, from, to, weighted), arena.sum(var, from, to, weight));
        arena.div(total, weights)
    }
}
