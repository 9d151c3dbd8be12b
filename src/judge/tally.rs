//! Runs a claim's trials, and says what they add up to.

use std::collections::BTreeSet;

use super::large::Reached;
use super::session::{Plan, Reach, Session};
use super::tied::TiedSizes;
use super::{descent, landmarks, large, reason};
use crate::assumption::Assumption;
use crate::expr::{Function, Id, Op, Routine};
use crate::numeric::{Effort, Fault, NoPoint, Sizing, Style, TrialResult, Trouble};
use crate::obstacle::Obstacle;

/// So many trials must agree in long balls, at sizes above 1.
const DEEP_TRIALS: usize = 2;
/// One trial in this many must be informative.
const INFORMATIVE_SHARE: usize = 16;
/// While too few are, up to this many times the trials are run.
const EXTRA_ROUNDS: usize = 4;
/// If terms of a sum are this many bits apart, `f64` balls are blind, and every trial is long.
const BLIND_DEPTH: i64 = 24;
/// A link stops at this cost for each trial that was asked for, in operations on `f64` balls.
const BUDGET_PER_TRIAL: u64 = 1_200_000;
/// The same for a link whose functions or distributions are stood in for by large random tables.
const BUDGET_PER_MODEL: u64 = 120_000;
/// Trials that are cut short by that budget still make a verdict, if this many were informative.
const FEWEST_COSTLY_TRIALS: usize = 8;
/// A link with an integral that is left to quadrature runs one trial in this many.
const QUADRATURE_SHARE: usize = 8;
const DEFAULT_TRIALS: usize = 256;

/// What jumps where a matrix loses rank, so that no ordinary value shows how it behaves there.
const JUMPS: [Routine; 2] = [Routine::Rank, Routine::PseudoInverse];
/// Trials on degenerate values, for a link with one of those or with eigenvalues.
const DEGENERATE_TRIALS: usize = 320;

pub enum Conclusion {
    Agreed(Reserves),
    /// The sides agree as far as any precision can see, which by itself is not far enough.
    Swamped {
        reserves: Reserves,
        reason: Obstacle,
    },
    /// At the session's points. If those are degenerate, what the link holds with elsewhere.
    Differed(Option<Reserves>),
    Undecided(Obstacle),
}

/// What trials that agreed leave open.
#[derive(Clone, Debug)]
pub struct Reserves {
    pub assumptions: Vec<Assumption>,
    /// Where just one side had a value, and no assumption says so.
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct Tally {
    pub trials: usize,
    pub agreed: usize,
    pub deep: usize,
    pub still: usize,
    pub swamped: usize,
    pub ties: usize,
    /// Ties at small whole numbers, which are not likely to be mere closeness.
    pub plain_ties: usize,
    pub no_ratio: usize,
    /// Each fault, and how often it was met.
    pub faults: Vec<(Fault, usize)>,
    /// The logarithms, roots and integrals that left just one side undefined.
    one_sided: BTreeSet<Id>,
    /// The first fault of each other sort that did.
    gaps: Vec<Fault>,
    is_blind: bool,
    pub tied_sizes: TiedSizes,
}

/// The number of trials run, and their conclusion.
pub fn run(session: &mut Session, count: usize) -> (usize, Conclusion) {
    let mut tally = Tally { tied_sizes: TiedSizes::of(&session.space.sizes), ..Tally::default() };
    let conclusion = tally.run(session, count);
    (tally.trials, conclusion)
}

impl Tally {
    fn run(&mut self, session: &mut Session, asked: usize) -> Conclusion {
        let share = if session.program.has_integral() { QUADRATURE_SHARE } else { 1 };
        let count = (asked / share).max(asked.min(FEWEST_COSTLY_TRIALS)).max(DEEP_TRIALS);
        let mut needed = (asked / INFORMATIVE_SHARE).min(count / 2).max(DEEP_TRIALS);
        let most = count.max(DEFAULT_TRIALS / share / EXTRA_ROUNDS).saturating_mul(EXTRA_ROUNDS);
        let per_trial = if session.claim.modelled { BUDGET_PER_MODEL } else { BUDGET_PER_TRIAL };
        let budget = per_trial.saturating_mul(asked.max(DEFAULT_TRIALS) as u64);
        let (mut reach, jumps) = (session.reach(), session.program.has_routine(&JUMPS));
        while self.trials < count || (self.trials < most && self.is_worth_more(needed)) {
            if session.tester.spent > budget {
                needed = needed.min(FEWEST_COSTLY_TRIALS);
                if !self.suffices(needed) && self.faults.is_empty() {
                    return Conclusion::Undecided(reason::too_costly());
                }
                break;
            }
            // The domain of `ln(x - 100)` starts far from the usual values.
            if self.trials >= INFORMATIVE_SHARE && self.agreed == 0 {
                reach = reach.max(Reach::Branches);
            }
            let mut plan = Plan::for_trial(self.trials, reach);
            if self.deep < DEEP_TRIALS && plan.sizing == Sizing::Any && self.trials % 32 < 16 {
                plan.sizing = Sizing::Roomy;
            }
            if jumps && plan.style.is_special() {
                plan = Plan::new(plan.sizing, Style::Moderate);
            }
            if let Some(conclusion) = self.trial(session, plan) {
                return conclusion;
            }
        }
        let reached = if self.agreed > 0 { large::search(session) } else { Reached::Enough };
        if matches!(reached, Reached::Failure) {
            self.trials += 1;
            return Conclusion::Differed(None);
        }
        if self.suffices(needed)
            && (jumps || session.program.has_routine(&[Routine::Eigenvalues]))
            && self.fails_when_degenerate(session, budget)
        {
            let mut reserves = self.reserves(session, &reached);
            reserves.assumptions.push(reason::generic(session));
            return Conclusion::Differed(Some(reserves));
        }
        if landmarks::find_a_failure(session) || descent::finds_a_failure(session) {
            self.trials += 1;
            return Conclusion::Differed(None);
        }
        self.conclude(session, needed, &reached)
    }

    fn fails_when_degenerate(&mut self, session: &mut Session, budget: u64) -> bool {
        (0..DEGENERATE_TRIALS).any(|index| {
            session.tester.spent <= budget
                && matches!(
                    self.trial(session, Plan::degenerate(index)),
                    Some(Conclusion::Differed(_))
                )
        })
    }

    fn suffices(&self, needed: usize) -> bool {
        self.agreed >= needed && self.deep >= DEEP_TRIALS && self.tied_sizes.forced().is_none()
    }

    fn is_worth_more(&self, needed: usize) -> bool {
        !self.suffices(needed) && (self.agreed > 0 || self.trials < DEFAULT_TRIALS / EXTRA_ROUNDS)
    }

    /// Runs and counts one trial; returns the conclusion if it ends the run.
    fn trial(&mut self, session: &mut Session, plan: Plan) -> Option<Conclusion> {
        match session.draw(plan) {
            Err(NoPoint::Empty(_)) if self.trials > 0 => {
                self.trials += 1;
                return None;
            }
            Err(failure) => return Some(Conclusion::Undecided(session.space.explain(failure))),
            Ok(()) => self.trials += 1,
        }
        let is_deep = self.deep < DEEP_TRIALS
            && !plan.style.is_special()
            && session.space.is_roomy(&session.points[0]);
        let effort = match (is_deep, self.is_blind) {
            (true, _) => Effort::Deep,
            (false, true) => Effort::Careful,
            (false, false) => Effort::Usual,
        };
        let outcome = session.trial(effort, plan);
        self.is_blind |= is_deep && session.tester.depth > BLIND_DEPTH;
        self.tied_sizes.note(outcome, &session.points[0]);
        match outcome {
            TrialResult::Differs => return Some(Conclusion::Differed(None)),
            TrialResult::Agrees => {
                self.agreed += 1;
                self.deep += usize::from(is_deep);
            }
            TrialResult::Still => self.still += 1,
            TrialResult::Swamped => self.swamped += 1,
            TrialResult::NoRatio => self.no_ratio += 1,
            TrialResult::Blurred => {}
            TrialResult::Tie => {
                self.ties += 1;
                self.plain_ties += usize::from(plan.style.is_special());
            }
            // Quadrature may need many steps at an awkward point, and few at the others.
            TrialResult::Undefined { fault, .. }
                if fault.trouble == Trouble::TooMuchWork && !session.program.has_integral() =>
            {
                return Some(Conclusion::Undecided(reason::fault(session.arena, fault)));
            }
            TrialResult::Undefined { fault, one_sided } => {
                if one_sided {
                    self.note_one_sided(session, fault, plan);
                }
                match self.faults.iter_mut().find(|(known, _)| *known == fault) {
                    Some((_, count)) => *count += 1,
                    None => self.faults.push((fault, 1)),
                }
            }
        }
        None
    }

    /// A whole region where a side has no value is a condition on the link. The rest is noted.
    fn note_one_sided(&mut self, session: &Session, fault: Fault, plan: Plan) {
        let is_condition = match fault.trouble {
            Trouble::Negative | Trouble::NotReal | Trouble::NotSpd | Trouble::Diverges => true,
            // A zero that ordinary values meet, as `δ_ij` is, is no accident of the trial.
            Trouble::Singular => {
                let is_logarithm = matches!(session.arena.op(fault.node), Op::Map(Function::Ln, _));
                !plan.style.is_special()
                    && (is_logarithm || is_reciprocal_of_step(session, fault.node))
            }
            // At terms like `0^k`, and at outlying values, it is rather the search for a bound that fails.
            Trouble::NoConvergence => !plan.style.is_special() && plan.style != Style::Extreme,
            _ => false,
        };
        if is_condition {
            self.one_sided.insert(fault.node);
        } else if self.gaps.iter().all(|known| known.trouble != fault.trouble) {
            self.gaps.push(fault);
        }
    }

    fn reserves(&self, session: &Session, reached: &Reached) -> Reserves {
        let mut assumptions = reason::assumptions(session.arena, &self.one_sided);
        if let Reached::Only(size) = reached {
            assumptions.push(Assumption::SizesAtMost(*size));
        }
        let gaps = self.gaps.iter().filter(|gap| !self.one_sided.contains(&gap.node));
        let mut notes: Vec<_> = gaps.map(|&gap| reason::gap(session.arena, gap)).collect();
        notes.dedup();
        Reserves { assumptions, notes }
    }

    fn conclude(&self, session: &Session, needed: usize, reached: &Reached) -> Conclusion {
        let reserves = self.reserves(session, reached);
        if self.suffices(needed) && self.plain_ties == 0 {
            return Conclusion::Agreed(reserves);
        }
        let reason = reason::shortfall(session, self);
        if self.swamped >= needed && !session.claim.relation.is_order() {
            Conclusion::Swamped { reserves, reason }
        } else {
            Conclusion::Undecided(reason)
        }
    }
}

fn is_reciprocal_of_step(session: &Session, node: Id) -> bool {
    let Op::Inverse(of) = *session.arena.op(node) else { return false };
    let is_step = |op: &Op| matches!(op, Op::Delta(..) | Op::Map(Function::Sign, _));
    session.arena.is_scalar(of) && session.arena.ops_under(&[of]).any(is_step)
}
