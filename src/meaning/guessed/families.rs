//! Undeclared names with an index, such as `x_n` under a sum: members of a guessed family.

use std::borrow::Cow;

use super::{ANY_INDEX, Class};
use crate::expr::{Id, Op, Polynomial, Shape};
use crate::meaning::names::entry::raised;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::sizes::Origin;
use crate::meaning::written::name::label;
use crate::meaning::{Head, Name, Stem, rows};
use crate::syntax::Node;

#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    stem: Stem,
    /// The parts of the subscript: a label, or none for an index.
    parts: Vec<Option<String>>,
    /// The superscript's label, or none for an index as in `x^{(i)}`.
    sup: Option<String>,
}

impl Reader<'_> {
    /// The head's name, its indices if it belongs to a family, and the rest of its superscript.
    pub(super) fn member<'n>(
        &mut self,
        head: &Head<'n>,
    ) -> (Name, Vec<Cow<'n, [Node]>>, &'n [Node]) {
        let (sup, power) = head.sup.split_at(self.label_length(head));
        let raised = raised(sup).filter(|inside| self.is_index_like(inside));
        if self.mentions_bound_index(head.sub)
            || raised.is_some_and(|inside| self.mentions_bound_index(inside))
        {
            let parts = rows::split_into(head.sub, 1)
                .filter(|_| head.sub.len() == 1 || head.sub.iter().any(rows::is_sign))
                .unwrap_or_else(|| rows::index_parts(head.sub));
            let parts = parts
                .iter()
                .map(|part| {
                    (!self.is_index_like(part) && !self.mentions_bound_index(part))
                        .then(|| label(part))
                })
                .collect();
            let family = Family {
                stem: head.stem.clone(),
                parts,
                sup: raised.is_none().then(|| label(sup)),
            };
            if !self.guessed.hindsight.families.contains(&family) {
                self.guessed.is_stale |= self.symbols.keys().any(|name| {
                    name.stem == head.stem && (!name.sub.is_empty() || !name.sup.is_empty())
                });
                self.guessed.hindsight.families.push(family);
            }
        }
        let fit = |family: &Family| {
            let mut indices = Vec::new();
            for (expected, part) in
                family.parts.iter().zip(rows::split_into(head.sub, family.parts.len())?)
            {
                match expected {
                    Some(text) => (*text == label(&part)).then_some(())?,
                    None => indices.push(Some(part).filter(|part| {
                        self.is_index_like(part)
                            || self.mentions_bound_index(part)
                            || (rows::whole_number(part) == Some(0) && self.steps_back(&head.stem))
                    })?),
                }
            }
            match &family.sup {
                Some(text) => (*text == label(sup)).then_some(())?,
                None => indices.push(Cow::Borrowed(raised?)),
            }
            let parts: Vec<_> =
                family.parts.iter().map(|part| part.as_deref().unwrap_or(ANY_INDEX)).collect();
            let sub = parts.join(if parts.iter().all(|part| part.len() == 1) { "" } else { "," });
            Some((
                Name {
                    stem: head.stem.clone(),
                    sub,
                    sup: family.sup.clone().unwrap_or_else(|| format!("({ANY_INDEX})")),
                },
                indices,
                power,
            ))
        };
        let families =
            self.guessed.hindsight.families.iter().filter(|family| family.stem == head.stem);
        families.filter_map(fit).next().unwrap_or_else(|| (head.name(sup), Vec::new(), power))
    }

    pub(super) fn guessed_member(
        &mut self,
        name: &Name,
        written: &[Cow<[Node]>],
        head: &Head,
    ) -> Read {
        if written.is_empty() && self.mentions_bound_index(head.sub) {
            return Err(self.unreadable(head.span));
        }
        let indices = written.iter().map(|index| self.index(index)).collect::<Read<Vec<_>>>()?;
        if let [index] = indices[..]
            && let Some(line) = self.line_of_matrix(name, index, head)?
        {
            return Ok(line);
        }
        // A label that happens to be spelled like the family's index names another symbol.
        let key = if indices.is_empty() {
            name.clone()
        } else {
            Name { sup: format!("{}[]", name.sup), ..name.clone() }
        };
        let symbol = self.guessed_symbol(&key, name, head)?;
        for (at, &index) in indices.iter().enumerate() {
            if self.arena.symbol(symbol).family.len() == at {
                let range = (self.arena.integer(1), self.unknown_dim(Origin::Range));
                let range = (range.0, self.arena.size_value(range.1));
                self.arena.symbol_mut(symbol).family.push(range);
            }
            let (first, last) = self.arena.symbol(symbol).family[at];
            let is_plain =
                self.range_of(index).is_some_and(|ranged| self.arena.as_dim(ranged.to).is_some())
                    || self.arena.as_dim(index).is_some();
            if !is_plain || !self.fits_range(index, first, last) {
                self.guessed.stretched.push(symbol);
            }
        }
        Ok(self.arena.make(Op::Symbol(symbol, indices)))
    }

    /// The vectors `x_n` may be the rows or the columns of an `X` in the same link.
    pub(super) fn line_of_matrix(
        &mut self,
        name: &Name,
        index: Id,
        head: &Head,
    ) -> Read<Option<Id>> {
        let stems = name.stem.capital().map(|capital| capital.containers()).unwrap_or_default();
        let matrix = stems.into_iter().map(Name::bare).find(|matrix| {
            self.guessed.hindsight.containers.contains(matrix) && !self.scope.has_value(matrix)
        });
        let Some(matrix) = matrix.filter(|matrix| {
            self.class_of(name) == Some(Class::Vector)
                && self.class_of(matrix) == Some(Class::Matrix)
        }) else {
            return Ok(None);
        };
        let by_rows = match self.choices.choose(&format!("lines of {matrix}"), 3) {
            0 => return Ok(None),
            option => option == 1,
        };
        self.choices.say(format!(
            "the vectors `{name}` are the {} of `{matrix}`",
            if by_rows { "rows" } else { "columns" }
        ));
        let whole = self.guessed_symbol(&matrix, &matrix, head)?;
        let whole = self.arena.value_of(whole);
        let columns = if by_rows { self.arena.transpose(whole) } else { whole };
        let shape = self.arena.shape(columns);
        let (one, count) = (self.arena.integer(1), self.arena.size_value(shape.cols));
        if !self.fits_range(index, one, count) {
            return Err(
                self.wrong_shape("an index runs over other values", Typed::new(whole, head.span))
            );
        }
        Ok(Some(
            self.arena.tabulate(Shape::column(shape.rows), |arena, row, _| {
                arena.entry(columns, row, index)
            }),
        ))
    }

    /// Gives the stretched families room for every index that the link can reach.
    pub fn stretch_families(&mut self) {
        if self.guessed.stretched.is_empty() {
            return;
        }
        let named = self.sizes.named().map(|(_, id)| id).chain(
            self.sizes
                .unsettled()
                .into_iter()
                .filter(|(_, origin)| *origin == Origin::Range)
                .map(|(id, _)| id),
        );
        let reach =
            named.take(3).fold(Polynomial::constant(4), |sum, id| sum.plus(&Polynomial::size(id)));
        let reach = self.arena.dim(reach);
        let range = (self.arena.integer(-2), self.arena.size_value(reach));
        for &symbol in &self.guessed.stretched {
            self.arena.symbol_mut(symbol).family.fill(range);
        }
    }
}
