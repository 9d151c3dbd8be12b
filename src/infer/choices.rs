//! Places where a formula has several readings, and the walk through their combinations.

use crate::infer::Usages;

/// Readings tried for one link.
pub const MOST_READINGS: usize = 16;

/// The option taken at each kind of ambiguity. An author is taken to be consistent within a link.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    planned: Vec<usize>,
    /// Each ambiguity met so far, with its number of options.
    met: Vec<(String, usize)>,
    /// What this reading took, for the author.
    pub taken: Vec<String>,
    /// This reading counts only if no ordinary one has fitting shapes.
    pub last_resort: bool,
    /// What the text leaves no choice about.
    pub usages: Usages,
}

impl Choices {
    pub fn planned(planned: Vec<usize>, usages: Usages) -> Self {
        Self { planned, usages, ..Self::default() }
    }

    /// The option that this reading takes; the first is the most usual.
    pub fn choose(&mut self, ambiguity: &str, options: usize) -> usize {
        let at = self.met.iter().position(|(met, _)| met == ambiguity).unwrap_or(self.met.len());
        if at == self.met.len() {
            self.met.push((ambiguity.to_owned(), options));
        }
        self.planned.get(at).map_or(0, |&option| option.min(options - 1))
    }

    /// Whether this reading takes the second of two options.
    pub fn other(&mut self, ambiguity: &str) -> bool {
        self.choose(ambiguity, 2) == 1
    }

    /// Like [`Self::other`], for an option that is tried only when the shapes leave no other.
    pub fn fall_back(&mut self, ambiguity: &str) -> bool {
        let other = self.other(ambiguity);
        self.last_resort |= other;
        other
    }

    pub fn say(&mut self, clause: String) {
        if !self.taken.contains(&clause) {
            self.taken.push(clause);
        }
    }

    /// The plans that differ from this one at one later ambiguity.
    pub fn variations(&self) -> Vec<Vec<usize>> {
        let mut plans = Vec::new();
        for (at, (_, options)) in self.met.iter().enumerate().skip(self.planned.len()) {
            for option in 1..*options {
                let mut plan = self.planned.clone();
                plan.resize(at, 0);
                plan.push(option);
                plans.push(plan);
            }
        }
        plans
    }
}
