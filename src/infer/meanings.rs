//! Questions about what a name is, which several families of notation ask.

use crate::infer::{Env, Inference, Scope};
use crate::source::Values;
use crate::term::{Call, Head, Name, Stem, Term, words};

/// Whether the name has a value of its own, so that `T` in a superscript is no transpose.
pub fn is_number(env: &Env, infer: &Inference, node: &Term) -> bool {
    Name::of(node).is_some_and(|name| env.is_known(&name) || infer.is_guessed_count(env, &name))
}

pub fn is_size(env: &Env, infer: &Inference, node: &Term) -> bool {
    Head::of(node).is_some_and(|head| {
        env.scope.size(&head.name(&[])).is_some() || infer.is_guessed_size(env, &head.name(&[]))
    })
}

pub fn is_count(env: &Env, infer: &Inference, name: &Name) -> bool {
    let is_customary =
        env.scope.is_open() && name.stem.light().is_some_and(|letter| "nNmMkK".contains(letter));
    env.scope.size(name).is_some()
        || infer.is_guessed_count(env, name)
        || is_customary
        || matches!(env.declared_values(name), Some(Values::Integer(..)))
}

/// Whether it is declared as a set of indices.
pub fn is_subset(env: &Env, set: &Term) -> bool {
    Name::of(set).is_some_and(|name| env.declared_values(&name) == Some(&Values::Subset))
}

/// Whether a family of this letter is declared or defined.
pub fn is_indexed(scope: &Scope, name: &Name) -> bool {
    scope.entries_of(&name.stem).any(|entry| entry.indices().next().is_some())
}

/// Whether the head is declared or defined with such arguments.
pub fn takes_arguments(scope: &Scope, head: &Head, call: Call) -> bool {
    scope.resolve(head, Some(call)).is_some_and(|(entry, _)| entry.arguments.is_some())
}

pub fn mentions_local(env: &Env, row: &Term) -> bool {
    let is_local = |name: Name| env.locals.iter().any(|local| local.name == name);
    row.free_names().iter().any(|head| is_local(head.name(head.sup)) || is_local(head.name(&[])))
}

/// Whether the letter may name something that has entries.
pub fn may_contain(env: &Env, infer: &Inference, stem: &Stem) -> bool {
    env.scope.entries_of(stem).next().is_some()
        || env.locals.iter().any(|local| local.name.stem == *stem)
        || infer.guessed.roles.has_container(stem)
}

/// Whether bare letters make one word: a declared one, or an operator's name like `Var`.
pub fn is_word(env: &Env, head: &Head, letters: &[Term], after: &[Term]) -> bool {
    let Some(word) = head.stem.word() else { return false };
    if env.scope.entries_of(&head.stem).next().is_some()
        || env.scope.size(&head.name(&[])).is_some()
    {
        return true;
    }
    let is_declared =
        |it: &Term| Head::of(it).is_some_and(|letter| env.is_known(&Name::bare(letter.stem)));
    // The `cte` of `c t e^{at}` is no "constante".
    let is_raised_constant = words::is_constant(word) && !head.sup.is_empty();
    (Call::at(after).is_some() || word.len() > 2 || !env.scope.is_open())
        && words::is_operator_name(word)
        && !is_raised_constant
        && !letters.iter().all(is_declared)
}
