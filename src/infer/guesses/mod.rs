//! Undeclared names in an open scope. A guesser says what sort of thing each is, and the link's own
//! use of it settles the rest: its sizes, its sign, and whether its subscript is an index.

pub mod complex;
pub mod domains;
pub mod families;
mod guessed;
mod guesser;
pub mod labels;
pub mod opinions;

use std::sync::Arc;

pub use guessed::{Guessed, Roles};
pub use guesser::{ANY_INDEX, Class, Guess, Guesser, Nature};

use crate::alphabet::Delimiter;
use crate::expr::{Application, Id, Op, SymbolId};
use crate::infer::guesses::opinions::Opinion;
use crate::infer::{Env, Inference};
use crate::term::{Call, Head, Name, Stem, Term, scripts};

impl Env<'_> {
    /// None where every name must be declared.
    pub fn opinion(&self, name: &Name) -> Option<Arc<Opinion>> {
        self.opinions.on(name, self.scope.guesser.as_deref()?)
    }

    pub fn label_length(&self, head: &Head) -> usize {
        let opinion = (!head.sup.is_empty()).then(|| self.opinion(&head.name(&[]))).flatten();
        opinion.map_or(0, |opinion| labels::guessed_label_length(head, &opinion))
    }

    pub fn class_of(&self, name: &Name) -> Option<Class> {
        self.opinion(name).map(|it| it.guess.class)
    }

    pub fn nature_of(&self, name: &Name) -> Option<Nature> {
        self.opinion(name)?.nature
    }
}

impl Inference {
    /// The guessed symbols that the text calls so.
    pub fn symbols_called(
        &self,
        env: &Env,
        is_so: fn(Nature) -> bool,
    ) -> impl Iterator<Item = SymbolId> {
        let symbols = self.guessed.symbols.iter();
        symbols.filter(move |(name, _)| env.nature_of(name).is_some_and(is_so)).map(|it| it.1)
    }

    pub fn is_guessed_size(&self, env: &Env, name: &Name) -> bool {
        self.guessed.roles.sizes.contains(name)
            || (env.class_of(name) == Some(Class::Size)
                && !matches!(env.nature_of(name), Some(Nature::Operator(_)))
                && !self.guessed.roles.indices.contains(name))
    }

    pub fn is_guessed_count(&self, env: &Env, name: &Name) -> bool {
        self.is_guessed_size(env, name) || self.guessed.roles.indices.contains(name)
    }

    pub fn guessed_symbol_of(&self, id: Id) -> Option<SymbolId> {
        let symbol = match self.arena.op(id) {
            Op::Symbol(symbol, _) | Op::Apply(Application { function: symbol, .. }) => *symbol,
            _ => return None,
        };
        self.guessed.symbols.iter().any(|(_, guessed)| *guessed == symbol).then_some(symbol)
    }

    /// Notes the guesses on which the shapes of these values rest: those of their own symbols, and
    /// of what has the same letter, since one may be an entry of the other.
    pub fn suspect(&mut self, env: &Env, values: &[Id]) {
        let used = self.arena.symbols_in(values);
        let letter =
            |name: &Name| name.stem.letter().and_then(|it| it.symbol.to_lowercase().next());
        let own = || self.guessed.symbols.iter().filter(|(_, symbol)| used.contains(symbol));
        let is_suspect = |name: &Name| {
            own().any(|(own, _)| own.stem == name.stem || letter(own) == letter(name))
                || self.is_guessed_size(env, name)
        };
        self.guessed.suspects =
            Some(self.guessed.asked.iter().copied().filter(is_suspect).collect());
    }

    pub fn is_guessed_scalar(&self, id: Id) -> bool {
        self.arena.is_scalar(id) && self.guessed_symbol_of(id).is_some()
    }

    /// Whatever is undeclared in a limit counts something.
    pub fn guess_counts(&mut self, env: &Env, row: &Term) {
        let heads = row.terms().iter().flat_map(Term::factors).filter_map(Head::of);
        for name in heads.map(|head| head.name(&[])).filter(|_| env.scope.is_open()) {
            if env.is_known(&name)
                || self.is_guessed_count(env, &name)
                || name.stem.letter().is_none()
                || name.stem.is_heavy()
                || self.mentions_bound_index(env, row) && !name.sub.is_empty()
            {
                continue;
            }
            if matches!(name.stem.light(), Some('i' | 'j')) {
                self.remember_index(env, &name);
            } else {
                self.guessed.is_stale |= self.symbols.contains_key(&name);
                self.guessed.roles.sizes.push(name);
            }
        }
    }

    pub fn remember_index(&mut self, env: &Env, name: &Name) {
        if env.scope.is_open() && !self.guessed.roles.indices.contains(name) {
            self.guessed.is_stale |= self.symbols.contains_key(name);
            self.guessed.roles.indices.push(*name);
        }
    }

    pub fn remember_container(&mut self, env: &Env, name: &Name, value: Id) {
        if !env.scope.is_open()
            || self.arena.is_scalar(value)
            || self.guessed.roles.containers.contains(name)
        {
            return;
        }
        let letter =
            |name: &Name| name.stem.letter().map(|letter| letter.symbol.to_lowercase().to_string());
        let may_be_part = |part: &Name| {
            part != name
                && letter(part) == letter(name)
                && (part.sub.len() > name.sub.len() || part.sup.ends_with("()"))
        };
        self.guessed.is_stale |= self.symbols.keys().any(may_be_part);
        self.guessed.roles.containers.push(*name);
    }

    pub fn is_guessed_container(&mut self, env: &Env, head: &Head) -> bool {
        let name = self.member(env, head).0;
        self.guessed.roles.containers.contains(&name)
    }

    /// In a document `\mathbf{x}_n` is no entry of `\mathbf{x}`, nor `\Lambda_n` one of `\Lambda`.
    pub fn may_be_element(
        &self,
        env: &Env,
        head: &Head,
        container: &Stem,
        indices: &[Term],
    ) -> bool {
        if !env.scope.is_open() {
            return true;
        }
        let is_bound = indices.iter().any(|part| self.mentions_bound_index(env, part));
        let own = if is_bound {
            Name { sub: ANY_INDEX.repeat(indices.len()).into(), ..head.name(&[]) }
        } else {
            head.name(&[])
        };
        let is_evident = is_bound
            || self.guessed.roles.has_container(container)
            || env.scope.is_declared(&Name::bare(*container));
        is_evident
            && (env.class_of(&own) == Some(Class::Scalar)
                || indices.iter().any(scripts::is_whole_range))
    }

    pub fn is_called(&mut self, env: &Env, head: &Head, call: &Call) -> bool {
        let name = head.name(&[]);
        if head.sup.iter().any(Term::is_transpose) && !call.holds_arguments()
            || self.is_guessed_count(env, &name) && !call.inside.has_separator()
        {
            return false;
        }
        let is_word = matches!(head.stem, Stem::Word(_)) && call.delimiter != Delimiter::Curly;
        let is_factor = !call.sup.is_empty()
            && !call.inside.has_separator()
            && self.symbols.contains_key(&name);
        if call.holds_arguments() && !is_factor && !self.guessed.roles.functions.contains(&name) {
            self.guessed.is_stale |= self.symbols.contains_key(&name);
            self.guessed.roles.functions.push(name);
        }
        is_word
            || (call.delimiter != Delimiter::Curly
                && (env.opinion(&name).is_some_and(|it| it.is_function)
                    || self.guessed.roles.functions.contains(&name)))
    }

    pub fn share_argument_shapes(&mut self, function: SymbolId, arguments: &[Id]) {
        let earlier =
            (0..self.arena.node_count() as u32).find_map(|id| match self.arena.op(Id(id)) {
                Op::Apply(call) if call.function == function => Some(call.arguments.clone()),
                _ => None,
            });
        for (a, &b) in earlier.into_iter().flatten().zip(arguments) {
            self.unify_shapes(self.arena.shape(a), self.arena.shape(b));
        }
    }

    pub fn ask(&mut self, name: &Name) {
        if !self.guessed.asked.contains(name) {
            self.guessed.asked.push(*name);
        }
    }
}
