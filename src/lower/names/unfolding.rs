//! A defined name becomes its body, at the indices and arguments of its use.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::expr::{Arena, Id, VarId};
use crate::infer::bindings::{Bindings, Local};
use crate::infer::dependencies::has_loose_index;
use crate::infer::entry::Fit;
use crate::infer::shapes::Typed;
use crate::infer::{Definition, Entry, FaultKind, Inference, Read, Scope, Undo};
use crate::lower::algebra::{dotted_matrices, functions, powers, terms};
use crate::lower::context::Lowering;
use crate::lower::names::indices;
use crate::obstacle::Obstacle;
use crate::syntax::Span;
use crate::term::{Head, Name, Pieces, Side, Stem, Term};

#[derive(Clone, Debug)]
pub struct UsedDefinition {
    /// The head, in LaTeX.
    pub name: String,
    pub body: Side,
    /// Its value where it was first used.
    pub value: Id,
    pub has_parameters: bool,
}

/// The definitions that a reading has used.
#[derive(Default)]
pub struct Unfolded {
    /// By definition, arguments, the overrides in force, and labels.
    values: FxHashMap<(*const Entry, Vec<Id>, Labels), Id>,
    definitions: Vec<UsedDefinition>,
}

impl Unfolded {
    pub fn definitions(&self) -> &[UsedDefinition] {
        &self.definitions
    }

    pub fn take_definitions(&mut self) -> Vec<UsedDefinition> {
        std::mem::take(&mut self.definitions)
    }

    /// Forgets the values at arguments that have the variable.
    pub fn forget(&mut self, arena: &Arena, var: VarId) {
        self.values.retain(|(_, arguments, _), _| {
            arguments.iter().all(|&id| !arena.free_vars(id).contains(&var))
        });
    }
}

/// Letters of a definition's body, each with the label that takes its place.
type Labels = Vec<(Stem, Term)>;

/// Definitions that use one another.
const DEEPEST_DEFINITIONS: usize = 64;

pub fn unfold(
    cx: &mut Lowering,
    entry: &Arc<Entry>,
    definition: &Definition,
    fit: &Fit,
    arguments: Option<&[Id]>,
    head: &Head,
) -> Read {
    let span = head.span;
    if cx.infer.bindings.is_unfolding(entry) {
        return Err(cx
            .infer
            .malformed(span, format!("circular definition: `{}` uses itself", entry.spelling)));
    }
    if cx.infer.bindings.unfolding.len() >= DEEPEST_DEFINITIONS {
        return Err(cx.infer.unsupported(
            span,
            Obstacle::limit(format!(
                "definitions are nested past the limit of {DEEPEST_DEFINITIONS}"
            )),
        ));
    }
    let (mut locals, labels) = bind_indices(cx, definition, fit)?;
    let index_count = locals.len();
    locals.extend(bind_parameters(&mut cx.infer, entry, arguments, span)?);
    locals.extend(bound_labels(cx.scope, &cx.infer.bindings, head, fit, entry));
    let in_force = cx.infer.bindings.locals.iter().filter(|local| local.overrides).chain(&locals);
    let key = (Arc::as_ptr(entry), in_force.map(|local| local.value).collect(), labels.clone());
    if let Some(&value) = cx.unfolded.values.get(&key) {
        return Ok(value);
    }
    let has_parameters = !locals.is_empty() || !labels.is_empty();
    let outer = std::mem::replace(
        &mut cx.infer.bindings.first_visible_local,
        cx.infer.bindings.locals.len(),
    );
    let preferred = std::mem::take(&mut cx.infer.sizes.preferred);
    cx.infer.bindings.unfolding.push(entry.clone());
    let result = cx.with_locals(locals, |cx| {
        let body = cx.within(&definition.body, |cx, row| {
            let row = &labels
                .iter()
                .fold(row.clone(), |body, (letter, label)| body.substitute(letter, label));
            let table = (entry.name.sub.is_empty() && !has_parameters)
                .then(|| dotted_matrices::table_of_entries(cx, row))
                .flatten();
            table.unwrap_or_else(|| terms::expression(cx, row))
        })?;
        let value = definition
            .solved
            .iter()
            .try_fold(body, |value, step| undo(cx, value, step, &definition.body))?;
        Ok((
            value.id,
            cx.infer.bindings.locals[cx.infer.bindings.first_visible_local..][..index_count]
                .iter()
                .all(|local| local.used),
        ))
    });
    cx.infer.bindings.unfolding.pop();
    (cx.infer.bindings.first_visible_local, cx.infer.sizes.preferred) = (outer, preferred);
    let (value, uses_its_indices) = result?;
    if !uses_its_indices && fit.indices.iter().any(|(index, written)| !written.is_stem(index)) {
        return Err(cx.infer.fault(
            FaultKind::Undeclared,
            span,
            format!(
                "{} is not declared; the subscript of `{}` is only a label",
                cx.infer.quote(span),
                entry.spelling
            ),
        ));
    }
    if !cx.unfolded.definitions.iter().any(|used| used.body.is_at(&definition.body)) {
        cx.unfolded.definitions.push(UsedDefinition {
            name: entry.spelling.clone(),
            body: definition.body.clone(),
            value,
            has_parameters,
        });
    }
    cx.unfolded.values.insert(key, value);
    Ok(value)
}

/// The definition's indices as locals. In a document a free index is a label, so there the body
/// is relabelled instead: `r_{t+1}` then uses the same `y_{t+1}` as the rest of the link.
fn bind_indices(
    cx: &mut Lowering,
    definition: &Definition,
    fit: &Fit,
) -> Read<(Vec<Local>, Labels)> {
    let (mut locals, mut labels) = (Vec::new(), Labels::new());
    for (index, written) in &fit.indices {
        let name = Name::bare(*index);
        if written.is_stem(index) && cx.infer.bindings.local(&name).is_none() {
            continue;
        }
        let is_in_body = |letter: &Stem| {
            labels.iter().any(|(_, label)| label.mentions(letter))
                || (labels.iter().all(|it| it.0 != *letter)
                    && definition.body.term.mentions(letter))
        };
        let meets_a_name = written
            .pieces()
            .iter()
            .filter_map(Head::of)
            .any(|letter| letter.stem != *index && is_in_body(&letter.stem));
        if cx.scope.is_open() && !meets_a_name && !cx.infer.mentions_bound_index(written) {
            labels.push((*index, written.clone()));
        } else {
            locals.push(Local {
                name,
                value: indices::index(cx, written)?,
                overrides: false,
                used: false,
            });
        }
    }
    Ok((locals, labels))
}

/// The bound letters that a definition speaks of without having them for indices. Under
/// `\sum_k`, that of `u_{k+1}` means this `k`, and in a document so does `z = a x_k`.
fn bound_labels(
    scope: &Scope,
    bindings: &Bindings,
    head: &Head,
    fit: &Fit,
    entry: &Arc<Entry>,
) -> Vec<Local> {
    let label = &head.sup[..head.sup.len() - fit.power.len()];
    let is_label = |local: &&Local| {
        let stem = &local.name.stem;
        let is_passed = |(index, written): &(Stem, Term)| index == stem || written.mentions(stem);
        !local.overrides
            && !fit.indices.iter().any(is_passed)
            && (head.sub.mentions(stem)
                || label.mentions(stem)
                || (scope.is_open() && has_loose_index(scope, entry, stem)))
    };
    bindings.visible_locals().iter().filter(is_label).cloned().collect()
}

fn bind_parameters(
    infer: &mut Inference,
    entry: &Entry,
    arguments: Option<&[Id]>,
    span: Span,
) -> Read<Vec<Local>> {
    let parameters = entry.parameters().map(|call| call.arguments()).unwrap_or_default();
    let Some(arguments) = arguments else {
        // The same arguments as in the head: only the caller's own locals need passing on.
        let is_named = |local: &&Local| {
            parameters.iter().any(|parameter| parameter.mentions(&local.name.stem))
        };
        return Ok(infer.bindings.visible_locals().iter().filter(is_named).cloned().collect());
    };
    let bind = |(parameter, &value): (&&Term, &Id)| {
        let Some(name) = Name::of(parameter) else {
            let head = &entry.spelling;
            let message = format!(
                "the arguments of `{head}` are not all names, \
                 so others cannot take their place"
            );
            return Err(infer.unsupported(span, message));
        };
        Ok(Local {
            overrides: infer.scope.is_open() || infer.scope.has_value(&name),
            name,
            value,
            used: false,
        })
    };
    parameters.iter().zip(arguments).map(bind).collect()
}

fn undo(cx: &mut Lowering, value: Typed, undo: &Undo, body: &Side) -> Read<Typed> {
    let id = cx.within(body, |cx, _| match undo {
        Undo::Inverse => powers::invert(&mut cx.infer, value),
        Undo::Transpose => Ok(cx.infer.arena.transpose(value.id)),
        Undo::Logarithm => functions::entrywise(&mut cx.infer, crate::expr::Function::Exp, value),
        Undo::LeftFactor(factor) => {
            let factor = cx.within(factor, terms::expression)?;
            let inverse = Typed::new(powers::invert(&mut cx.infer, factor)?, factor.span);
            Ok(cx.infer.multiply(inverse, value)?.id)
        }
    })?;
    Ok(Typed::new(id, value.span))
}
