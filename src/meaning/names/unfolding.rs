//! A defined name becomes its body, at the indices and arguments of its use.

use std::borrow::Cow;
use std::sync::Arc;

use super::entry::{Definition, Entry, Fit, Undo};
use crate::expr::Id;
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows;
use crate::meaning::{FaultKind, UsedDefinition};
use crate::syntax::{self, Node, Row, Span};

/// Definitions that use one another.
const DEEPEST_DEFINITIONS: usize = 64;

impl Reader<'_> {
    pub fn is_unfolding(&self, entry: &Arc<Entry>) -> bool {
        self.unfolding.iter().any(|outer| Arc::ptr_eq(outer, entry))
    }

    pub(super) fn unfold(
        &mut self,
        entry: &Arc<Entry>,
        definition: &Definition,
        fit: &Fit,
        arguments: Option<&[Id]>,
        head: &Head,
    ) -> Read {
        let span = head.span;
        if self.is_unfolding(entry) {
            return Err(self.malformed(
                span,
                format!("circular definition: `{}` uses itself", entry.spelling),
            ));
        }
        if self.unfolding.len() >= DEEPEST_DEFINITIONS {
            return Err(self.unsupported(
                span,
                format!("definitions are nested past the limit of {DEEPEST_DEFINITIONS}"),
            ));
        }
        let (mut locals, relabelled) = self.bind_indices(definition, fit)?;
        let index_count = locals.len();
        locals.extend(self.bind_parameters(entry, arguments, span)?);
        locals.extend(self.bound_labels(head, fit, entry));
        let in_force = self.locals.iter().filter(|local| local.overrides).chain(&locals);
        let key = (
            Arc::as_ptr(entry),
            in_force.map(|local| local.value).collect(),
            relabelled.as_deref().map(syntax::print).unwrap_or_default(),
        );
        if let Some(&value) = self.unfolded.get(&key) {
            return Ok(value);
        }
        let has_parameters = !locals.is_empty() || relabelled.is_some();
        let outer = std::mem::replace(&mut self.first_visible_local, self.locals.len());
        let preferred = std::mem::take(&mut self.sizes.preferred);
        self.unfolding.push(entry.clone());
        let result = self.with_locals(locals, |reader| {
            let body = reader.within(&definition.body, |reader, row| {
                let row = relabelled.as_deref().unwrap_or(row);
                let table = (entry.name.sub.is_empty() && !has_parameters)
                    .then(|| reader.table_of_entries(row))
                    .flatten();
                table.unwrap_or_else(|| reader.expression(row))
            })?;
            let value = definition
                .solved
                .iter()
                .try_fold(body, |value, undo| reader.undo(value, undo, &definition.body))?;
            Ok((
                value.id,
                reader.locals[reader.first_visible_local..][..index_count]
                    .iter()
                    .all(|local| local.used),
            ))
        });
        self.unfolding.pop();
        (self.first_visible_local, self.sizes.preferred) = (outer, preferred);
        let (value, uses_its_indices) = result?;
        if !uses_its_indices && fit.indices.iter().any(|(index, written)| !is_just(written, index))
        {
            return Err(self.fault(
                FaultKind::Undeclared,
                span,
                format!(
                    "{} is not declared; the subscript of `{}` is only a label",
                    self.quote(span),
                    entry.spelling
                ),
            ));
        }
        if !self.definitions.iter().any(|used| used.body.is_at(&definition.body)) {
            self.definitions.push(UsedDefinition {
                name: entry.spelling.clone(),
                body: definition.body.clone(),
                value,
                has_parameters,
            });
        }
        self.unfolded.insert(key, value);
        Ok(value)
    }

    /// The definition's indices as locals. In a document a free index is a label, so there the body
    /// is relabelled instead: `r_{t+1}` then uses the same `y_{t+1}` as the rest of the link.
    fn bind_indices(
        &mut self,
        definition: &Definition,
        fit: &Fit,
    ) -> Read<(Vec<Local>, Option<Row>)> {
        let (mut locals, mut relabelled) = (Vec::new(), None::<Row>);
        for (index, written) in &fit.indices {
            let name = Name::bare(index.clone());
            if is_just(written, index) && self.local(&name).is_none() {
                continue;
            }
            let body = relabelled.as_deref().unwrap_or(definition.body.row());
            let captures = written
                .iter()
                .filter_map(Head::of)
                .any(|letter| letter.stem != *index && rows::mentions(body, &letter.stem));
            if self.scope.is_open() && !captures && !self.mentions_bound_index(written) {
                relabelled = Some(rows::substitute(body, index, written));
            } else {
                locals.push(Local {
                    name,
                    value: self.index(written)?,
                    overrides: false,
                    used: false,
                });
            }
        }
        Ok((locals, relabelled))
    }

    /// The bound letters that a definition speaks of without having them for indices. Under
    /// `\sum_k`, that of `u_{k+1}` means this `k`, and in a document so does `z = a x_k`.
    fn bound_labels(&self, head: &Head, fit: &Fit, entry: &Arc<Entry>) -> Vec<Local> {
        let label = &head.sup[..head.sup.len() - fit.power.len()];
        let is_label = |local: &&Local| {
            let stem = &local.name.stem;
            let is_passed = |(index, written): &(Stem, Cow<[Node]>)| {
                index == stem || rows::mentions(written, stem)
            };
            !local.overrides
                && !fit.indices.iter().any(is_passed)
                && (rows::mentions(head.sub, stem)
                    || rows::mentions(label, stem)
                    || (self.scope.is_open() && self.has_loose_index(entry, stem)))
        };
        self.visible_locals().iter().filter(is_label).cloned().collect()
    }

    /// Whether the letter is an unbound subscript in the body, or in a definition that it uses.
    fn has_loose_index(&self, entry: &Arc<Entry>, letter: &Stem) -> bool {
        let is_own = |entry: &Entry| {
            let in_script = |node: &Node| rows::mentions(rows::unscripted(node).1, letter);
            let binds = |node: &Node| Head::of(node).is_none() && in_script(node);
            let row = entry.definition().map_or(&[][..], |it| it.body.row());
            entry.indices().all(|index| index != letter)
                && rows::any(row, &mut |node| in_script(node))
                && !rows::any(row, &mut |node| binds(node))
        };
        if !self.scope.found.iter().any(|it| is_own(it)) {
            return false;
        }
        let (mut reached, mut next) = (vec![entry.clone()], 0);
        while let Some(entry) = reached.get(next) {
            if is_own(entry) {
                return true;
            }
            let mut used = self.scope.dependencies(entry);
            used.retain(|it| !reached.iter().any(|known| Arc::ptr_eq(known, it)));
            reached.extend(used);
            next += 1;
        }
        false
    }

    fn visible_locals(&self) -> &[Local] {
        &self.locals[self.first_visible_local.min(self.locals.len())..]
    }

    fn bind_parameters(
        &mut self,
        entry: &Entry,
        arguments: Option<&[Id]>,
        span: Span,
    ) -> Read<Vec<Local>> {
        let parameters = entry.parameters().map(|call| call.arguments()).unwrap_or_default();
        let Some(arguments) = arguments else {
            // The same arguments as in the head: only the caller's own locals need passing on.
            let is_named = |local: &&Local| {
                parameters.iter().any(|parameter| rows::mentions(parameter, &local.name.stem))
            };
            return Ok(self.visible_locals().iter().filter(is_named).cloned().collect());
        };
        let bind = |(parameter, &value): (&&[Node], &Id)| {
            let Some(name) = Name::of(parameter) else {
                let head = &entry.spelling;
                let message = format!(
                    "the arguments of `{head}` are not all names, \
                     so others cannot take their place"
                );
                return Err(self.unsupported(span, message));
            };
            Ok(Local {
                overrides: self.scope.is_open() || self.scope.has_value(&name),
                name,
                value,
                used: false,
            })
        };
        parameters.iter().zip(arguments).map(bind).collect()
    }

    fn undo(&mut self, value: Typed, undo: &Undo, body: &crate::meaning::Side) -> Read<Typed> {
        let id = self.within(body, |reader, _| match undo {
            Undo::Inverse => reader.invert(value),
            Undo::Transpose => Ok(reader.arena.transpose(value.id)),
            Undo::Logarithm => reader.entrywise(crate::expr::Function::Exp, value),
            Undo::LeftFactor(factor) => {
                let factor = reader.within(factor, Self::expression)?;
                let inverse = Typed::new(reader.invert(factor)?, factor.span);
                Ok(reader.multiply(inverse, value)?.id)
            }
        })?;
        Ok(Typed::new(id, value.span))
    }
}

fn is_just(row: &[Node], letter: &Stem) -> bool {
    matches!(row, [only] if rows::is_stem(only, letter))
}
