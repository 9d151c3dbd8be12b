//! A link's shapes as constraints on the guesses. They are collected once, and each new guess solves
//! them again without building an expression.
//!
//! They ask less than `lower` does, and never more: notation that they do not model has an unknown
//! shape. So a clash rules the guesses out, and its absence promises nothing.

mod collect;
mod names;
mod rules;
mod solve;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use crate::infer::whole_link::WholeLink;
use crate::infer::{Ground, Guesser, Scope};
use crate::term::{Link, Name};
use collect::Collector;
use rules::{Rule, SIZES};

#[derive(Debug, Default)]
pub struct Constraints {
    /// The guessed names, in the order in which they were met.
    names: Vec<Name>,
    /// The rules of each reading. One that fits is enough.
    readings: Vec<Vec<Rule>>,
}

/// The link has no reading for as long as all these guesses stay.
#[derive(Debug, PartialEq)]
pub struct Clash {
    pub names: Vec<Name>,
    /// The sizes that the text states are among them.
    pub has_sizes: bool,
}

impl Constraints {
    /// Those of so many of the most usual readings. They hold for any guesser that differs from the
    /// scope's in classes and sizes alone, and makes no further name a size or the identity.
    pub fn of(link: &Link, scope: &Scope, readings: usize) -> Self {
        let (ground, unsided) = (Ground::default(), WholeLink::unsided(link, scope));
        let outermost = ground.env(scope, link.right.quotes());
        let env = &outermost.of_link(&unsided);
        let (mut all, mut plans) = (Self::default(), VecDeque::from([Vec::new()]));
        while let Some(plan) = plans.pop_front().filter(|_| all.readings.len() < readings) {
            let Some((rules, choices)) = Collector::run(env, link, &plan, &mut all.names) else {
                return Self { readings: Vec::new(), ..all };
            };
            all.readings.push(rules);
            plans.extend(choices.variations());
        }
        all
    }

    pub fn names(&self) -> &[Name] {
        &self.names
    }

    /// Why no reading fits these guesses. Empty if one may.
    pub fn clashes(&self, guesser: &dyn Guesser) -> Vec<Clash> {
        let guesses: Vec<_> = self.names.iter().map(|name| guesser.guess(name)).collect();
        let mut readings = self.readings.iter().map(|rules| solve::clashes(rules, &guesses));
        let first = readings.next().unwrap_or_default();
        // To mend any one reading would do.
        let least = |others, own: Vec<u64>| {
            Some(others | own.into_iter().min_by_key(|why| why.count_ones())?)
        };
        let Some(others) = readings.try_fold(0, least) else { return Vec::new() };
        let clash = |why: u64| {
            let names = self.names.iter().enumerate().filter(|(at, _)| why >> at & 1 == 1);
            Clash { names: names.map(|it| *it.1).collect(), has_sizes: why & SIZES != 0 }
        };
        first.into_iter().map(|why| clash(why | others)).collect()
    }
}
