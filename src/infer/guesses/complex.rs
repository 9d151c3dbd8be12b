//! What a link and its document's dialect add to a guess: complex values, operators, vectors in space.

use crate::alphabet::{Delimiter, Mark, Operator};
use crate::expr::{Domain, Id, Structure};
use crate::infer::spaces::wears_a_hat;
use crate::infer::{Class, Env, Guess, Inference, Nature};
use crate::source::Values;
use crate::term::{Head, Name, Stem, Term};

impl Env<'_> {
    /// A number can stand for an operator that commutes with all else in the link, and authors
    /// divide by such a one.
    fn must_be_operator(&self, name: &Name, head: &Head) -> bool {
        let Some(Nature::Operator(own)) = self.nature_of(name) else { return false };
        let is_adjoint = |mark: &Term| mark.is_mark(Mark::Dagger) || mark.is_mark(Mark::Star);
        let is_rival = |other: Head| match self.nature_of(&other.name(&[])) {
            Some(Nature::Operator(theirs)) => {
                let is_apart = own.is_none() || own != theirs;
                (is_apart && other.name(&[]) != head.name(&[])) || other.sup.iter().any(is_adjoint)
            }
            _ => false,
        };
        let is_commutator =
            |node: &Term| node.inside(Delimiter::Square).is_some_and(Term::has_separator);
        (own.is_none() && self.dialect.has_operators)
            || self.link.has(|tail| is_commutator(&tail[0]))
            || self.link.has(|tail| Head::of(&tail[0]).is_some_and(is_rival))
    }
}

impl Inference {
    /// Nobody conjugates what is real, or takes its real part: so its guessed symbols are complex.
    pub fn guess_complex(&mut self, env: &Env, id: Id) {
        if !env.scope.is_open() || self.arena.is_complex(id) {
            return;
        }
        let used = self.arena.symbols_in(&[id]);
        let mut names = self.guessed.symbols.clone();
        names.retain(|(_, symbol)| {
            used.contains(symbol) && self.arena.symbol(*symbol).domain == Domain::Real
        });
        // Of `x(t)` it is the function that is complex, and not its argument.
        let is_argument = |symbol| {
            self.arena.reachable(&[id]).into_iter().any(|node| match self.arena.op(node) {
                crate::expr::Op::Apply(call) => {
                    self.arena.symbols_in(&call.arguments).contains(symbol)
                }
                _ => false,
            })
        };
        let stems: Vec<_> = names
            .iter()
            .filter(|(_, symbol)| !is_argument(symbol))
            .map(|(name, _)| name.stem)
            .collect();
        for stem in stems {
            self.remember_complex(stem);
        }
    }

    pub fn remember_complex(&mut self, stem: Stem) {
        if !self.guessed.roles.complex.contains(&stem) {
            self.guessed.roles.complex.push(stem);
            self.guessed.is_stale = true;
        }
    }

    /// Where complex numbers are about, `|z|` is a modulus.
    pub fn guess_modulus(&mut self, env: &Env, id: Id) {
        let is_z = |(name, symbol): &(Name, _)| {
            name.stem.light() == Some('z') && self.guessed_symbol_of(id) == Some(*symbol)
        };
        if self.guessed.symbols.iter().any(is_z) && self.expects_complex(env) {
            self.guess_complex(env, id);
        }
    }

    pub fn is_guessed_complex(&self, env: &Env, name: &Name) -> bool {
        let guess = env.opinion(name).map(|it| it.guess.values.clone());
        self.guessed.roles.complex.contains(&name.stem)
            || matches!(guess, Some(Values::Built(structure)) if structure.is_complex())
    }

    pub fn in_dialect(&self, env: &Env, mut guess: Guess, name: &Name, head: &Head) -> Guess {
        let dialect = env.dialect;
        let is_crossed = || env.link.has(|tail| tail[0].operator() == Some(Operator::Times));
        let is_named = guess.class != Class::Matrix && env.must_be_operator(name, head);
        let is_marked = is_named || (dialect.has_operators && wears_a_hat(head));
        if is_marked && guess.class != Class::Matrix {
            guess = Guess { class: Class::Matrix, values: Values::Real, sizes: [None, None] };
        } else if dialect.is_spatial
            && name.stem.is_heavy()
            && guess.class == Class::Matrix
            && is_crossed()
        {
            guess = Guess { class: Class::Vector, values: Values::Real, sizes: [None, None] };
        }
        let is_operator = guess.class == Class::Matrix
            && (is_named || dialect.has_operators || self.spaces.has_kets);
        if guess.values == Values::Real
            && (is_operator || self.guessed.roles.complex.contains(&name.stem))
        {
            guess.values = Values::Built(Structure::Complex);
        }
        guess
    }
}
