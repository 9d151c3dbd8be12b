//! The goal and the instances as normal forms.

use std::collections::BTreeSet;

use super::instances::{Condition, Instance, Problem};
use super::orders;
use super::rewriting::Rules;
use super::steps::without_content;
use crate::expr::{Comparison, Id};
use crate::symbolic::algebra::poly::Poly;
use crate::symbolic::algebra::{Attempt, Signs};
use crate::symbolic::proof::Law;
use crate::symbolic::translate::Translator;

/// How often the hypotheses and the goal are translated, each time with the signs that were learnt.
const PASSES: usize = 3;

/// A scalar that is not negative or, if the flag is set, is positive.
pub type Bound = (Poly, bool);

/// Zero is compared with the value.
#[derive(Clone)]
pub struct Fact {
    pub value: Poly,
    pub comparison: Comparison,
    /// What must be shown before it may be used.
    pub conditions: Vec<Bound>,
    pub law: Option<Law>,
}

pub struct Facts(pub Vec<Fact>);

/// The larger side less the smaller, and the laws that were used on them. The translator's
/// conditions are then those of the goal alone.
pub fn goal(translator: &mut Translator, problem: &Problem) -> Attempt<(Poly, BTreeSet<Law>)> {
    let goal = &problem.goal;
    translator.note_extents(&[goal.low, goal.high]);
    let mut found = Default::default();
    for _ in 0..PASSES {
        translator.pass([])?;
        let conditions = translator.conditions.clone();
        for stated in &problem.stated {
            // One that has no normal form teaches nothing.
            _ = learn(translator, stated);
        }
        translator.conditions = conditions;
        translator.algebra.laws.clear();
        found = (gap(translator, goal)?, translator.algebra.laws.clone());
        if !translator.algebra.has_learnt {
            break;
        }
    }
    Ok(found)
}

fn learn(translator: &mut Translator, stated: &Instance) -> Attempt<()> {
    let value = gap(translator, stated)?;
    let signs = match stated.comparison {
        Comparison::Equal => return Ok(()),
        Comparison::AtMost => Signs::NOT_NEGATIVE,
        Comparison::Less => Signs::POSITIVE,
    };
    let algebra = &mut translator.algebra;
    if translator.arena.is_scalar(stated.low) {
        let factored = algebra.factor(&value)?;
        algebra.assume(&factored, signs);
    } else {
        orders::learn(algebra, &value, signs);
    }
    Ok(())
}

pub fn gap(translator: &mut Translator, instance: &Instance) -> Attempt<Poly> {
    translator.unguarded = !instance.is_defined;
    let sides = [instance.high, instance.low].map(|side| translator.value(side));
    translator.unguarded = false;
    let [high, low] = sides;
    Ok(high?.minus(&low?))
}

/// The conditions that are not evident; none at all if one cannot be stated.
pub fn open_conditions(
    translator: &mut Translator,
    problem: &Problem,
    instance: &Instance,
) -> Option<Vec<Bound>> {
    let mut open = Vec::new();
    for &condition in &instance.conditions {
        let (node, signs) = match condition {
            Condition::NotNegative(node) => (node, Signs::NOT_NEGATIVE),
            Condition::Positive(node) => (node, Signs::POSITIVE),
            Condition::Weights(series) => {
                let signs = translator.of_each_term(series, Translator::signs).ok().flatten();
                let is_evident = signs.is_some_and(|it| it.within(Signs::NOT_NEGATIVE));
                (is_evident || problem.states_weights(series)).then_some(())?;
                continue;
            }
        };
        let value = translator.value(node).ok()?;
        if !translator.algebra.signs(&value).within(signs) {
            open.push((value, signs == Signs::POSITIVE));
        }
    }
    Some(open)
}

impl Facts {
    pub fn of(
        translator: &mut Translator,
        problem: &Problem,
        goal: &Poly,
        rules: &Rules,
    ) -> Attempt<Self> {
        let (mut facts, mut matrices) = (Self(Vec::new()), Vec::new());
        let is_scalar = |id: Id| problem.arena.is_scalar(id);
        for instance in problem.stated.iter().chain(&problem.derived) {
            let Some(conditions) = open_conditions(translator, problem, instance) else { continue };
            // Outside its conditions an instance of a hypothesis need not be defined.
            let is_defined =
                instance.is_defined && (conditions.is_empty() || instance.law.is_some());
            let Ok(value) = gap(translator, &Instance { is_defined, ..instance.clone() }) else {
                continue;
            };

            let fact =
                Fact { value, comparison: instance.comparison, conditions, law: instance.law };
            match (is_scalar(instance.low), instance.comparison) {
                (true, _) => facts.add(translator, fact, rules)?,
                (false, Comparison::Equal) => {}
                (false, _) if fact.conditions.is_empty() => {
                    matrices.extend(orders::Order::of(translator, instance).ok())
                }
                (false, _) => {}
            }
        }
        for fact in orders::instances(&mut translator.algebra, matrices, goal)? {
            facts.add(translator, fact, rules)?;
        }
        Ok(facts)
    }

    fn add(&mut self, translator: &mut Translator, mut fact: Fact, rules: &Rules) -> Attempt<()> {
        let algebra = &mut translator.algebra;
        let value = without_content(algebra, &fact.value, true)?;
        let value = rules.apply(algebra, &value)?;
        fact.value = without_content(algebra, &value, true)?;
        let is_known = |it: &Fact| {
            it.value == fact.value && it.conditions.is_empty() && it.comparison == fact.comparison
        };
        if fact.value.as_constant().is_some() || self.0.iter().any(is_known) {
            return Ok(());
        }
        // From `A r ≤ B` with a root `r`, also `A² r² ≤ B²`. The table has its own squares.
        let squared = super::steps::roots(algebra, &fact.value)?
            .into_iter()
            .filter(|_| fact.law.is_none())
            .find(|root| algebra.signs(&root.factor).negated().within(Signs::NOT_NEGATIVE));
        let squared = squared.map(|root| Fact { value: root.squares.negated(), ..fact.clone() });
        self.0.extend([fact].into_iter().chain(squared));
        Ok(())
    }
}
