//! The joint distribution of a link's undefined densities, once all its variables are known.

use std::collections::{BTreeMap, BTreeSet};

use crate::assumption::{Assumption, Names};
use crate::calculus::{Independences, Slot};
use crate::expr::Id;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Env, Inference, Read};
use crate::lower::names::unfolding::Unfolded;
use crate::lower::probability::independence::{Chancy, Statement};
use crate::lower::probability::omitted::Omission;
use crate::lower::probability::undefined::Conditional;
use crate::lower::probability::{Chance, independence, omitted};
use crate::term::members::Run;

pub fn finish_probabilities(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    unfolded: &Unfolded,
    roots: &mut [Id],
) -> Read<()> {
    if chance.joint.is_empty() {
        return Ok(());
    }
    let is_density = |name: &str| name.starts_with(['p', 'q', 'P']) && name.contains('(');
    if !chance.densities.is_empty()
        || unfolded.definitions().iter().any(|used| is_density(&used.name))
    {
        infer.doubt("the link mixes defined densities with one that is not defined");
    }
    let laws = chance.joint.laws();
    // What is stated is about the model, and not about a `q` that stands beside it.
    let has_model = laws.keys().any(|law| is_model(law));
    let is_meant = |law: &str| laws.len() == 1 || (has_model && is_model(law));
    let omissions = match roots {
        [left, right, ..] if env.scope.is_open() => {
            assumed_omissions(env, infer, chance, [*left, *right], is_meant)
        }
        _ => Vec::new(),
    };
    let mut factors = BTreeMap::new();
    for (law, slots) in &laws {
        let own = omissions.iter().filter(|it| it.law == *law);
        let statements: Vec<_> = own.map(|it| as_statement(env.link, chance, it)).collect();
        // A reading that assumes some independences has all that it needs in those.
        let takes_stated = is_meant(law) && statements.is_empty();
        let factorisation =
            independences_of(env, infer, chance, slots, takes_stated, statements).factorise(slots);
        if !factorisation.is_complete {
            infer.doubt(independence::UNMET);
        }
        factors.insert(law.clone(), factorisation.factors);
    }

    let resolved = std::mem::take(&mut chance.joint).resolve(&mut infer.arena, roots, &factors);
    resolved.map_err(|reason| env.link_fault(reason))
}

fn is_model(law: &str) -> bool {
    !law.starts_with(['q', 'Q']) && !law.contains(['_', '^'])
}

fn independences_of(
    env: &Env,
    infer: &mut Inference,
    chance: &Chance,
    slots: &BTreeSet<Slot>,
    takes_stated: bool,
    mut statements: Vec<Statement>,
) -> Independences<Slot> {
    let variables: Vec<_> =
        slots.iter().map(|slot| (*slot, chancy(env.link, chance, slot))).collect();
    if takes_stated {
        statements.extend(independence::stated_of(env, infer, &variables));
    }
    independence::closure_of(infer, &variables, statements)
}

fn chancy(link: &WholeLink, chance: &Chance, slot: &Slot) -> Chancy {
    Chancy::of(link, &chance.variables[slot])
}

fn as_statement(link: &WholeLink, chance: &Chance, omission: &Omission) -> Statement {
    let each =
        |slots: &BTreeSet<Slot>| slots.iter().map(|slot| chancy(link, chance, slot)).collect();
    Statement {
        groups: vec![each(&omission.own), each(&omission.omitted)],
        given: each(&omission.kept),
    }
}

/// What this reading takes for granted beyond what is stated. Where the author has said how some
/// variables depend on each other, nothing more is assumed of those.
fn assumed_omissions(
    env: &Env,
    infer: &mut Inference,
    chance: &Chance,
    sides: [Id; 2],
    is_meant: impl Fn(&str) -> bool,
) -> Vec<Omission> {
    let mut explanations = omitted::explanations(infer, chance, sides);
    let slots = chance.variables.keys().copied().collect();
    let stated = independences_of(env, infer, chance, &slots, true, Vec::new());
    let is_new =
        |it: &&Omission| !(is_meant(&it.law) && stated.imply(&it.own, &it.omitted, &it.kept));
    let is_described = |omission: &Omission| {
        let slots = || omission.own.iter().chain(&omission.omitted).chain(&omission.kept);
        let runs: Vec<_> = slots().map(|it| chancy(env.link, chance, it).run()).collect();
        // Between sequences, or along one for an unknown way, a statement leaves much unsaid.
        let are_neighbours = |pair: &[Option<Run>]| match pair {
            [Some(a), Some(b)] => {
                (a.sequence, a.first.letter) == (b.sequence, b.first.letter)
                    && a.is_one()
                    && b.is_one()
            }
            _ => pair.iter().all(Option::is_none),
        };
        is_meant(&omission.law)
            && slots().all(|it| stated.speaks_of(it))
            && runs.windows(2).all(are_neighbours)
    };
    explanations.retain(|all| {
        all.iter().any(|it| is_new(&it)) && !all.iter().filter(is_new).any(is_described)
    });
    if explanations.is_empty() {
        return Vec::new();
    }
    let omissions = match infer.choices.choose("independence", explanations.len() + 1) {
        0 => Vec::new(),
        option => explanations.swap_remove(option - 1),
    };
    for omission in omissions.iter().filter(is_new) {
        infer.assume(assumption(chance, omission));
    }
    omissions
}

fn assumption(chance: &Chance, omission: &Omission) -> Assumption {
    let is_own = |term: &&Conditional| {
        (&term.law, &term.outcome, &term.given) == (&omission.law, &omission.own, &omission.kept)
    };
    let names = |slots: &BTreeSet<Slot>| -> Names {
        slots.iter().map(|&slot| chance.joint.name(slot)).collect()
    };
    // The members that were written out all have the author's one wording.
    let (own, others, given) = match chance.terms.iter().find(is_own) {
        Some(Conditional { quoted: [own, kept], .. }) if chance.is_written_out => {
            (own.clone(), None, kept.clone())
        }
        _ => (names(&omission.own), Some(names(&omission.omitted)), names(&omission.kept)),
    };
    let is_named = !is_model(&omission.law) && chance.joint.laws().len() > 1;
    Assumption::IndependentOf { own, others, given, law: is_named.then(|| omission.law.clone()) }
}
