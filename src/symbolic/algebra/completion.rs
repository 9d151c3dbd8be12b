//! Bounded noncommutative Gröbner completion of the equations that define inverses and roots.
//!
//! An inverse is a letter `X` with `XP = PX = I`. Where the leading words of two such equations
//! overlap, the two ways to rewrite the overlap give a new equation. Woodbury's identity,
//! push-through and the Kalman forms all come out in a few rounds.

use std::collections::BTreeMap;
use std::rc::Rc;

use smallvec::SmallVec;

use super::poly::{Factored, Letter, Monomial, Poly, Word, is_negative};
use super::signs::Signs;
use super::{Algebra, Attempt, Head, Matrix};
use crate::symbolic::proof::Law;

/// The longest overlap of two rules that is followed up.
const LONGEST_OVERLAP: usize = 12;

/// `guard · lead = rest`, in which every word of `rest` ranks below `lead`.
struct Rule {
    /// Scalars that may be zero, and so cannot be divided by.
    guard: Monomial,
    lead: Word,
    rest: Poly,
}

enum Pending {
    Zero(Poly),
    /// The first's lead ends with so many letters as the second's begins with.
    Overlap(Rc<Rule>, Rc<Rule>, usize),
}

#[derive(Default)]
pub struct Rules {
    /// The inverses, roots and powers in the latest normal forms.
    pub wanted: Vec<Letter>,
    defined: Vec<Letter>,
    rules: Vec<Rc<Rule>>,
    /// Those with a sum in their guard, which no single term shows. They are not completed.
    wide: Vec<Rc<Rule>>,
    /// By length, then by age.
    pending: BTreeMap<(usize, usize), Pending>,
    queued: usize,
}

impl Rules {
    fn queue(&mut self, length: usize, pending: Pending) {
        self.queued += 1;
        self.pending.insert((length, self.queued), pending);
    }

    fn is_live(&self, rule: &Rc<Rule>) -> bool {
        self.rules.iter().any(|live| Rc::ptr_eq(live, rule))
    }
}

/// Words rank by their inverses of sums and products, latest first, so that rules eliminate
/// those; then by length.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank<'w> {
    pub inverses: SmallVec<[u32; 4]>,
    length: usize,
    word: &'w [Letter],
}

impl Algebra<'_> {
    pub fn is_compound_inverse(&self, letter: Letter) -> bool {
        let facts = self.letter_facts(letter);
        matches!(*facts.kind, Matrix::Inverse(_)) && facts.inverse.is_none()
    }

    pub fn rank<'w>(&self, word: &'w [Letter]) -> Rank<'w> {
        let mut inverses: SmallVec<_> =
            word.iter().filter(|&&letter| self.is_compound_inverse(letter)).map(|l| l.id).collect();
        inverses.sort_unstable_by(|a: &u32, b| b.cmp(a));
        Rank { inverses, length: word.len(), word }
    }

    /// A term after one rewriting, if a rule applies.
    fn rewrite(&mut self, monomial: &Monomial, word: &[Letter]) -> Attempt<Option<Poly>> {
        let found = first_match(&self.rules.rules, monomial, word);
        found.map(|(rule, at)| self.apply(&rule, at, monomial, word)).transpose()
    }

    fn apply(
        &mut self,
        rule: &Rule,
        at: usize,
        monomial: &Monomial,
        word: &[Letter],
    ) -> Attempt<Poly> {
        self.cite(Law::Completion);
        let rewritten = self.between(&word[..at], &rule.rest, &word[at + rule.lead.len()..])?;
        self.times_monomial(&rewritten, &monomial.over(&rule.guard))
    }

    /// The value after one rewriting by a rule with a sum in its guard, if one applies.
    pub fn rewrite_factored(&mut self, value: &Poly) -> Attempt<Option<Poly>> {
        if self.rules.wide.is_empty() {
            return Ok(None);
        }
        for (word, scalar) in value.by_word() {
            let Factored { coefficient, monomial } = self.factor(&scalar)?;
            if let Some((rule, at)) = first_match(&self.rules.wide, &monomial, &word) {
                let rewritten = self.apply(&rule, at, &monomial, &word)?.scaled(&coefficient);
                return Ok(Some(value.minus(&scalar.with_word(&word)).plus(&rewritten)));
            }
        }
        Ok(None)
    }

    pub fn rewrite_word(&mut self, word: &[Letter]) -> Attempt<Option<Poly>> {
        let Some(rewritten) = self.rewrite(&Monomial::default(), word)? else { return Ok(None) };
        self.reduce(&rewritten).map(Some)
    }

    /// Rewrites until no rule applies.
    pub fn reduce(&mut self, value: &Poly) -> Attempt<Poly> {
        if self.rules.rules.is_empty() {
            return Ok(value.clone());
        }
        let (mut reduced, mut open) = (Poly::zero(), value.clone());
        while !open.is_zero() {
            self.spend(open.len())?;
            for (coefficient, monomial, word) in std::mem::take(&mut open).terms() {
                match self.rewrite(monomial, word)? {
                    Some(rewritten) => open.add(rewritten.scaled(coefficient)),
                    None => reduced.add_term(coefficient.clone(), monomial.clone(), word.clone()),
                }
            }
        }
        Ok(reduced)
    }

    /// Finds up to so many more rules, and says whether there were any.
    pub fn complete(&mut self, most_rules: usize) -> Attempt<bool> {
        for letter in std::mem::take(&mut self.rules.wanted) {
            self.define(letter)?;
        }
        let mut found = 0;
        while found < most_rules
            && let Some((_, pending)) = self.rules.pending.pop_first()
        {
            let zero = match pending {
                Pending::Zero(zero) => zero,
                Pending::Overlap(a, b, _) if !self.rules.is_live(&a) || !self.rules.is_live(&b) => {
                    continue;
                }
                Pending::Overlap(a, b, shared) => self.disagreement(&a, &b, shared)?,
            };
            if let Some(rule) = self.orient(&zero)? {
                self.add_rule(Rc::new(rule))?;
                found += 1;
            }
        }
        Ok(found > 0)
    }

    fn define(&mut self, letter: Letter) -> Attempt<()> {
        if self.rules.defined.contains(&letter) {
            return Ok(());
        }
        self.rules.defined.push(letter);
        let value = Poly::word(&[letter]);
        let zeros = match *self.matrix(letter) {
            Matrix::Inverse(base) => {
                let base = self.poly(base);
                vec![
                    self.mul(&value, &base)?.minus(&Poly::one()),
                    self.mul(&base, &value)?.minus(&Poly::one()),
                ]
            }
            Matrix::Root(base, degree) => {
                vec![self.natural_power(&value, degree.into())?.minus(&self.poly(base))]
            }
            Matrix::Call(ref power) if power.head == Head::Power => {
                let base = self.poly(power.arguments[0].value);
                vec![self.mul(&value, &base)?.minus(&self.mul(&base, &value)?)]
            }
            _ => Vec::new(),
        };
        for zero in zeros {
            self.rules.queue(0, Pending::Zero(self.transpose(&zero)));
            self.rules.queue(0, Pending::Zero(zero));
        }
        Ok(())
    }

    fn disagreement(&mut self, a: &Rule, b: &Rule, shared: usize) -> Attempt<Poly> {
        let by_a = self.between(&[], &a.rest, &b.lead[shared..])?;
        let by_b = self.between(&a.lead[..a.lead.len() - shared], &b.rest, &[])?;
        Ok(self.times_monomial(&by_a, &b.guard)?.minus(&self.times_monomial(&by_b, &a.guard)?))
    }

    /// What is left of a zero, solved for its leading word.
    fn orient(&mut self, zero: &Poly) -> Attempt<Option<Rule>> {
        let zero = self.reduce(zero)?;
        let zero = self.simplify(&zero)?;
        let Some(lead) = zero.words().max_by_key(|word| self.rank(word)).filter(|w| !w.is_empty())
        else {
            return Ok(None);
        };
        let mut divisor = self.factor(&zero.coefficient_of(lead))?;
        let may_vanish = |atom| {
            !self.facts(atom).signs.within(Signs::NOT_ZERO)
                && !is_negative(&divisor.monomial.exponent(atom))
        };
        let (guard, units) = divisor.monomial.split(may_vanish);
        divisor.monomial = units;
        let Some(reciprocal) = divisor.inverse() else { return Ok(None) };
        let reciprocal = self.expand(&reciprocal)?;
        let rest = self.mul(&zero.split(|_, word| *word == **lead).1.negated(), &reciprocal)?;
        Ok(Some(Rule { guard, lead: lead.clone(), rest: self.simplify(&rest)? }))
    }

    fn add_rule(&mut self, rule: Rc<Rule>) -> Attempt<()> {
        self.spend(self.rules.rules.len())?;
        if rule.guard.atoms().any(|atom| self.is_sum(atom)) {
            self.rules.wide.push(rule);
            return Ok(());
        }
        self.chains.clear();
        for old in std::mem::take(&mut self.rules.rules) {
            let is_covered = old.guard.is_multiple_of(&rule.guard)
                && old.lead.windows(rule.lead.len()).any(|part| *part == *rule.lead);
            if is_covered {
                self.rules.queue(0, Pending::Zero(old.zero()))
            } else {
                self.rules.rules.push(old)
            }
        }
        self.rules.rules.push(rule.clone());
        for other in self.rules.rules.clone() {
            self.queue_overlaps(&rule, &other);
            if !Rc::ptr_eq(&rule, &other) {
                self.queue_overlaps(&other, &rule);
            }
        }
        // A letter and its inverse cancel without a rule, but they overlap like one.
        let length = rule.lead.len() + 1;
        if let Some(inverse) = self.simple_inverse(rule.lead[0])? {
            let zero = self.mul(&inverse, &rule.zero())?;
            self.rules.queue(length, Pending::Zero(zero));
        }
        if let Some(inverse) = self.simple_inverse(rule.lead[rule.lead.len() - 1])? {
            let zero = self.mul(&rule.zero(), &inverse)?;
            self.rules.queue(length, Pending::Zero(zero));
        }
        Ok(())
    }

    fn simple_inverse(&mut self, letter: Letter) -> Attempt<Option<Poly>> {
        if self.is_compound_inverse(letter) || !self.is_invertible_letter(letter) {
            return Ok(None);
        }
        self.inverse_of_letter(letter).map(Some)
    }

    fn queue_overlaps(&mut self, a: &Rc<Rule>, b: &Rc<Rule>) {
        for shared in 1..a.lead.len().min(b.lead.len()) {
            let length = a.lead.len() + b.lead.len() - shared;
            if length <= LONGEST_OVERLAP && a.lead.ends_with(&b.lead[..shared]) {
                self.rules.queue(length, Pending::Overlap(a.clone(), b.clone(), shared));
            }
        }
    }
}

/// The first rule that applies to a term, and where in its word.
fn first_match(
    rules: &[Rc<Rule>],
    monomial: &Monomial,
    word: &[Letter],
) -> Option<(Rc<Rule>, usize)> {
    rules.iter().find_map(|rule| {
        let at = word.windows(rule.lead.len()).position(|part| *part == *rule.lead)?;
        monomial.is_multiple_of(&rule.guard).then(|| (rule.clone(), at))
    })
}

impl Rule {
    fn zero(&self) -> Poly {
        Poly::term(1.into(), self.guard.clone(), &self.lead).minus(&self.rest)
    }
}
