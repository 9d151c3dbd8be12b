//! A defined name becomes its body, at the indices and arguments of its use.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::calculus::mentions;
use crate::expr::{Arena, Id, VarId};
use crate::infer::Local;
use crate::infer::dependencies::has_loose_index;
use crate::infer::entry::Fit;
use crate::infer::shapes::Typed;
use crate::infer::{Definition, Entry, Env, FaultKind, Read, Undo};
use crate::lower::algebra::{dotted_matrices, functions, powers, terms};
use crate::lower::draft::Draft;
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
    /// Within definitions, in order.
    locals_read: Vec<(Name, Id)>,
    /// The arguments that were first shown after a name which is defined without any.
    shown: FxHashMap<Name, Term>,
}

impl Unfolded {
    pub fn definitions(&self) -> &[UsedDefinition] {
        &self.definitions
    }

    pub fn take_definitions(&mut self) -> Vec<UsedDefinition> {
        std::mem::take(&mut self.definitions)
    }

    pub fn is_shown_alike(&mut self, name: Name, arguments: &Term) -> bool {
        self.shown.entry(name).or_insert_with(|| arguments.clone()) == arguments
    }

    pub fn note_read(&mut self, env: &Env, local: &Local) {
        self.locals_read.extend((!env.unfolding.is_empty()).then_some((local.name, local.value)));
    }

    /// Forgets the values that have one of these free indices, whose letters now mean others.
    pub fn forget_indices(&mut self, arena: &Arena, indices: &[(Name, Id)]) {
        for symbol in indices.iter().filter_map(|it| arena.op(it.1).symbol()) {
            self.values.retain(|_, value| !mentions(arena, *value, symbol));
        }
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
    env: &Env,
    out: &mut Draft,
    entry: &Arc<Entry>,
    definition: &Definition,
    fit: &Fit,
    arguments: Option<&[Id]>,
    head: &Head,
) -> Read {
    let span = head.span;
    if env.is_unfolding(entry) {
        return Err(
            env.malformed(span, format!("circular definition: `{}` uses itself", entry.spelling))
        );
    }
    if env.unfolding.len() >= DEEPEST_DEFINITIONS {
        return Err(env.unsupported(
            span,
            Obstacle::limit(format!(
                "definitions are nested past the limit of {DEEPEST_DEFINITIONS}"
            )),
        ));
    }
    let (mut locals, labels) = bind_indices(env, out, definition, fit)?;
    let index_count = locals.len();
    locals.extend(bind_parameters(env, entry, arguments, span)?);
    locals.extend(bound_labels(env, head, fit, entry));
    let in_force = env.locals.iter().filter(|local| local.overrides).chain(&locals);
    let key = (Arc::as_ptr(entry), in_force.map(|local| local.value).collect(), labels.clone());
    if let Some(&value) = out.unfolded.values.get(&key) {
        return Ok(value);
    }
    let has_parameters = !locals.is_empty() || !labels.is_empty();
    let (inner, read_before) = (&env.in_definition(entry, locals), out.unfolded.locals_read.len());
    let body = out.within(inner, &definition.body, |env, out, row| {
        let row = &labels
            .iter()
            .fold(row.clone(), |body, (letter, label)| body.substitute(letter, label));
        let table = (entry.name.sub.is_empty() && !has_parameters)
            .then(|| dotted_matrices::table_of_entries(env, out, row))
            .flatten();
        table.unwrap_or_else(|| terms::expression(env, out, row))
    })?;
    let solved = |value, step| undo(inner, out, value, step, &definition.body);
    let value = definition.solved.iter().try_fold(body, solved)?.id;
    let is_read =
        |it: &Local| out.unfolded.locals_read[read_before..].contains(&(it.name, it.value));
    let uses_its_indices = inner.visible_locals()[..index_count].iter().all(is_read);
    if !uses_its_indices && fit.indices.iter().any(|(index, written)| !written.is_stem(index)) {
        return Err(env.fault(
            FaultKind::Undeclared,
            span,
            format!(
                "{} is not declared; the subscript of `{}` is only a label",
                env.quote(span),
                entry.spelling
            ),
        ));
    }
    if !out.unfolded.definitions.iter().any(|used| used.body.is_at(&definition.body)) {
        out.unfolded.definitions.push(UsedDefinition {
            name: entry.spelling.clone(),
            body: definition.body.clone(),
            value,
            has_parameters,
        });
    }
    out.unfolded.values.insert(key, value);
    Ok(value)
}

/// The definition's indices as locals. In a document a free index is a label, so there the body
/// is relabelled instead: `r_{t+1}` then uses the same `y_{t+1}` as the rest of the link.
fn bind_indices(
    env: &Env,
    out: &mut Draft,
    definition: &Definition,
    fit: &Fit,
) -> Read<(Vec<Local>, Labels)> {
    let (mut locals, mut labels) = (Vec::new(), Labels::new());
    for (index, written) in &fit.indices {
        let name = Name::bare(*index);
        if written.is_stem(index) && env.local(&name).is_none() {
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
        if env.scope.is_open() && !meets_a_name && !out.infer.mentions_bound_index(env, written) {
            labels.push((*index, written.clone()));
        } else {
            locals.push(Local {
                name,
                value: indices::index(env, out, written)?,
                overrides: false,
            });
        }
    }
    Ok((locals, labels))
}

/// The bound letters that a definition speaks of without having them for indices. Under
/// `\sum_k`, that of `u_{k+1}` means this `k`, and in a document so does `z = a x_k`.
fn bound_labels(env: &Env, head: &Head, fit: &Fit, entry: &Arc<Entry>) -> Vec<Local> {
    let label = &head.sup[..head.sup.len() - fit.power.len()];
    let is_label = |local: &&Local| {
        let stem = &local.name.stem;
        let is_passed = |(index, written): &(Stem, Term)| index == stem || written.mentions(stem);
        !local.overrides
            && !fit.indices.iter().any(is_passed)
            && (head.sub.mentions(stem)
                || label.mentions(stem)
                || (env.scope.is_open() && has_loose_index(env.scope, entry, stem)))
    };
    env.visible_locals().iter().filter(is_label).cloned().collect()
}

fn bind_parameters(
    env: &Env,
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
        return Ok(env.visible_locals().iter().filter(is_named).cloned().collect());
    };
    let bind = |(parameter, &value): (&&Term, &Id)| {
        let Some(name) = Name::of(parameter) else {
            let head = &entry.spelling;
            let message = format!(
                "the arguments of `{head}` are not all names, \
                 so others cannot take their place"
            );
            return Err(env.unsupported(span, message));
        };
        Ok(Local { overrides: env.scope.is_open() || env.scope.has_value(&name), name, value })
    };
    parameters.iter().zip(arguments).map(bind).collect()
}

fn undo(env: &Env, out: &mut Draft, value: Typed, undo: &Undo, body: &Side) -> Read<Typed> {
    let id = out.within(env, body, |env, out, _| match undo {
        Undo::Inverse => powers::invert(env, &mut out.infer, value),
        Undo::Transpose => Ok(out.infer.arena.transpose(value.id)),
        Undo::Logarithm => {
            functions::entrywise(env, &mut out.infer, crate::expr::Function::Exp, value)
        }
        Undo::LeftFactor(factor) => {
            let factor = out.within(env, factor, terms::expression)?;
            let inverse = Typed::new(powers::invert(env, &mut out.infer, factor)?, factor.span);
            Ok(out.infer.multiply(env, inverse, value)?.id)
        }
    })?;
    Ok(Typed::new(id, value.span))
}
