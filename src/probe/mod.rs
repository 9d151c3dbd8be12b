//! Does this reading of a link hold? Every search and every verdict asks here, and nowhere else.

mod conditions;
mod follow;
mod given;
mod joins;
mod lost_solutions;
mod memo;
mod rounding;

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::alphabet::Sign;
use crate::assumption::Assumption;
use crate::expr::{Arena, Claim, Id, Relation, SymbolId};
use crate::finding::Cause;
use crate::infer::guesses::opinions::Opinion;
use crate::infer::{Fault, FaultKind, Scope};
use crate::judge::{self, Decision, Screening, Trials};
use crate::lower::{self, Reading};
use crate::term::{Link, Name};

pub use conditions::on_inputs_that_meet_all;
pub use memo::Memo;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Holds {
        trials: usize,
        assumptions: Vec<Assumption>,
        notes: Vec<String>,
    },
    /// Under every reading.
    Fails {
        trials: usize,
    },
    Faulty(FaultKind),
    Undecided {
        trials: usize,
        cause: Cause,
    },
    /// A bug in derivcheck.
    Broken(String),
}

impl Outcome {
    const UNTRIED: Self = Self::Undecided { trials: 0, cause: Cause::Uninformative };

    /// Which reading speaks for the link: it fails only if all do.
    fn precedence(&self) -> u8 {
        match self {
            Self::Broken(_) => 0,
            Self::Holds { assumptions, .. } => u8::from(!assumptions.is_empty()),
            Self::Undecided { .. } | Self::Faulty(_) => 2,
            Self::Fails { .. } => 3,
        }
    }
}

/// How closely a link is looked at. The number is that of the most usual readings to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    /// Only whether it can be read.
    Shapes(usize),
    /// A few cheap trials, which is what searches can afford.
    Quick(usize),
    /// The full trials.
    Verdict,
}

impl Depth {
    pub const QUICK: Self = Self::Quick(usize::MAX);

    fn readings(self) -> usize {
        match self {
            Self::Shapes(readings) | Self::Quick(readings) => readings,
            Self::Verdict => usize::MAX,
        }
    }
}

/// Work that is left, in factors read. It counts steps and not seconds, so that runs repeat.
#[derive(Clone, Copy, Debug)]
pub struct Budget(pub usize);

impl Budget {
    pub fn spend(&mut self, cost: usize) {
        self.0 = self.0.saturating_sub(cost);
    }

    pub fn is_spent(self) -> bool {
        self.0 == 0
    }
}

/// What is remembered of a question. It names no place, so it outlives edits of the file.
#[derive(Debug)]
struct Answer {
    outcome: Outcome,
    /// The reading that speaks for the link.
    which: usize,
    is_rounded: bool,
    asked: Vec<Name>,
    /// It stands for as long as these do.
    opinions: Vec<Arc<Opinion>>,
    suspects: Option<Vec<Name>>,
    progress: usize,
    cost: usize,
    proof: OnceLock<Option<crate::symbolic::Proof>>,
}

/// A link in one scope, and what became of it.
#[derive(Clone, Debug)]
pub struct Probed {
    pub link: Link,
    pub scope: Scope,
    depth: Depth,
    seed: u64,
    answer: Arc<Answer>,
    /// Read again only when asked for, if the answer was remembered.
    read: Arc<OnceLock<Option<Result<Reading, Fault>>>>,
}

impl Probed {
    pub fn outcome(&self) -> &Outcome {
        &self.answer.outcome
    }

    pub fn holds(&self) -> bool {
        matches!(self.outcome(), Outcome::Holds { .. })
    }

    pub fn fails(&self) -> bool {
        matches!(self.outcome(), Outcome::Fails { .. })
    }

    /// Whether it was tried under hypotheses, and neither a proof nor a counterexample was found.
    pub fn is_unproved(&self) -> bool {
        matches!(self.outcome(), Outcome::Undecided { trials: 1.., cause: Cause::Undecided(_) })
            && self.reading().is_some_and(|it| !it.given_places.is_empty())
    }

    /// Whether its hypotheses may have turned away all the few trials of a quick check.
    pub fn needs_full_trials(&self) -> bool {
        *self.outcome() == Outcome::UNTRIED
            && self.reading().is_some_and(|it| !it.given_places.is_empty())
    }

    pub fn fault_kind(&self) -> Option<FaultKind> {
        match self.outcome() {
            Outcome::Faulty(kind) => Some(*kind),
            _ => None,
        }
    }

    /// Whether it fails, or has a fault that is the author's.
    pub fn is_wrong(&self) -> bool {
        self.fails() || self.fault_kind().is_some_and(|kind| kind != FaultKind::Unsupported)
    }

    pub fn assumptions(&self) -> &[Assumption] {
        match self.outcome() {
            Outcome::Holds { assumptions, .. } => assumptions,
            _ => &[],
        }
    }

    /// Whether it holds only to the digits that its decimals show.
    pub fn is_rounded(&self) -> bool {
        self.answer.is_rounded
    }

    /// Whether another reading than the most usual speaks for it.
    pub fn is_reread(&self) -> bool {
        self.answer.which > 0
    }

    /// The undeclared names that were met.
    pub fn asked(&self) -> &[Name] {
        &self.answer.asked
    }

    /// The names whose guesses may be why its shapes clash.
    pub fn suspects(&self) -> &[Name] {
        self.answer.suspects.as_deref().unwrap_or(self.asked())
    }

    /// How many factors the first reading got through.
    pub fn progress(&self) -> usize {
        self.answer.progress
    }

    pub fn reading(&self) -> Option<&Reading> {
        self.fault_kind().is_none().then(|| self.read()?.as_ref().ok())?
    }

    /// Frees the reading, which is made again if it is asked for.
    pub fn forget_reading(&mut self) {
        self.read = Arc::default();
    }

    pub fn fault(&self) -> Option<&Fault> {
        self.fault_kind().and_then(|_| self.read()?.as_ref().err())
    }

    /// Why it has no verdict, or would have none that could be trusted.
    pub fn cause(&self) -> Cause {
        match (self.outcome(), self.fault()) {
            (_, Some(Fault { kind: FaultKind::Shape, message, .. })) => {
                Cause::Shapes(message.to_string())
            }
            (_, Some(fault)) => Cause::Unreadable(fault.message.clone()),
            (Outcome::Undecided { cause: Cause::Uninformative, .. }, _) => {
                let obstacle =
                    self.reading().and_then(|it| judge::obstacle(&it.arena, &it.claim, self.seed));
                obstacle.map_or(Cause::Uninformative, Cause::Undecided)
            }
            (Outcome::Undecided { cause, .. }, _) => cause.clone(),
            (Outcome::Broken(message), _) => Cause::Internal(message.clone()),
            _ => match self.reading().and_then(|it| it.confirm_only.clone()) {
                Some(reason) => Cause::Abstract(reason),
                None => Cause::Unstated { lost: Vec::new(), new: Vec::new() },
            },
        }
    }

    pub fn proof(&self) -> Option<crate::symbolic::Proof> {
        let prove = || {
            let reading = self.reading().filter(|_| !self.is_rounded())?;
            let proof = judge::prove(&reading.arena, &reading.claim)?;
            Some(proof.naming(&reading.arena, &reading.names()))
        };
        self.answer.proof.get_or_init(prove).clone()
    }

    /// What a step from its premise takes for granted, though any reader would.
    pub fn provisos(&self) -> Vec<Assumption> {
        if self.scope.premise.is_none() || !self.assumptions().is_empty() {
            return Vec::new();
        }
        let reading = self.plain_reading().ok().flatten();
        let provisos = |it| lost_solutions::provisos(conditions::met(it, self.seed), self.seed);
        reading.map(provisos).unwrap_or_default()
    }

    /// The one that speaks for the link, before its conditions are met and its premise is taken in.
    fn plain_reading(&self) -> Result<Option<Reading>, Fault> {
        let (link, mut all) = (rounding::as_equation(&self.link, &self.scope), Vec::new());
        let take = |reading| {
            all.push(reading);
            if all.len() > self.answer.which {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        lower::attempt_until(&link, &self.scope, self.depth.readings(), take).readings?;
        Ok(all.into_iter().nth(self.answer.which))
    }

    fn read(&self) -> Option<&Result<Reading, Fault>> {
        let again = || {
            if matches!(self.outcome(), Outcome::Broken(_)) {
                return None;
            }
            let read = self.plain_reading().transpose()?.map(|it| claim(it, self.depth, self.seed));
            Some(read.and_then(|it| {
                it.unless_it_holds.clone().filter(|_| !self.holds()).map_or(Ok(it), Err)
            }))
        };
        self.read.get_or_init(again).as_ref()
    }
}

/// Asks questions under one budget.
#[derive(Clone)]
pub struct Probe<'m> {
    pub trials: Trials,
    pub budget: Budget,
    /// The first panic among its questions.
    pub bug: Option<String>,
    /// Once it is set, every question is left open.
    pub cancel: Option<&'m AtomicBool>,
    memo: &'m Memo,
}

impl<'m> Probe<'m> {
    pub fn new(memo: &'m Memo, trials: Trials, budget: Budget) -> Self {
        Self { trials, budget, bug: None, cancel: None, memo }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|it| it.load(Ordering::Relaxed))
    }

    pub fn quick(&mut self, link: &Link, scope: &Scope) -> Probed {
        self.ask(link, scope, Depth::QUICK)
    }

    pub fn verdict(&mut self, link: &Link, scope: &Scope) -> Probed {
        self.ask(link, scope, Depth::Verdict)
    }

    /// The verdict of trials that no search has seen.
    pub fn confirm(&mut self, link: &Link, scope: &Scope) -> Probed {
        let seen = self.trials;
        self.trials.seed = seen.seed.wrapping_add(0x9E37_79B9);
        let probed = self.verdict(link, scope);
        self.trials = seen;
        probed
    }

    pub fn ask(&mut self, link: &Link, scope: &Scope, depth: Depth) -> Probed {
        let (trials, read) = (self.trials, OnceLock::new());
        let fresh = || {
            let (answer, reading) = guarded(|| answer(link, scope, depth, trials))
                .unwrap_or_else(|message| (Answer::bare(Outcome::Broken(message)), None));
            read.get_or_init(|| reading);
            answer
        };
        let answer = if self.is_cancelled() {
            read.get_or_init(|| None);
            Arc::new(Answer { cost: usize::MAX, ..Answer::bare(Outcome::UNTRIED) })
        } else {
            self.memo.recall(link, scope, depth, trials, fresh)
        };
        self.budget.spend(answer.cost);
        if let Outcome::Broken(message) = &answer.outcome {
            self.bug.get_or_insert_with(|| message.clone());
        }
        let (link, scope) = (link.clone(), scope.clone());
        Probed { link, scope, depth, seed: trials.seed, answer, read: Arc::new(read) }
    }

    /// Whether a claim that is typed already passes a full check.
    pub fn holds(&self, arena: &Arena, claim: &Claim) -> bool {
        self.is_plausible(arena, claim)
            && matches!(judge::decide(arena, claim, self.trials), Decision::Holds { .. })
    }

    /// Whether the value seems to stay as it is when these symbols change.
    pub fn is_free_of(&self, arena: &Arena, value: Id, symbols: BTreeSet<SymbolId>) -> bool {
        let mut arena = arena.clone();
        let moved = symbols.into_iter().zip(2..).fold(value, |value, (symbol, by)| {
            let by = arena.integer(by);
            conditions::Shift::Scaled(symbol, by).apply(&mut arena, value)
        });
        self.is_plausible(&arena, &Claim::new(value, Relation::Equal, moved))
    }

    /// Whether both sides of an identity that holds seem to be zero.
    pub fn vanishes(&self, held: &Probed) -> bool {
        let reading = held.scope.premise.is_none().then(|| held.reading()).flatten();
        reading.filter(|it| it.claim.relation == Relation::Equal).is_some_and(|reading| {
            let mut arena = reading.arena.clone();
            let zero = arena.zero(arena.shape(reading.claim.left));
            self.is_plausible(&arena, &Claim::new(reading.claim.left, Relation::Equal, zero))
        })
    }

    pub fn is_plausible(&self, arena: &Arena, claim: &Claim) -> bool {
        judge::screen(arena, claim, self.trials.seed) == Screening::Plausible
    }
}

impl Answer {
    fn bare(outcome: Outcome) -> Self {
        let (asked, proof) = (Vec::new(), OnceLock::new());
        Self {
            outcome,
            which: 0,
            is_rounded: false,
            asked,
            opinions: Vec::new(),
            suspects: None,
            progress: 0,
            cost: 1,
            proof,
        }
    }
}

/// What a reading claims once its conditions are met and its premise is taken in.
fn claim(reading: Reading, depth: Depth, seed: u64) -> Reading {
    match depth {
        Depth::Shapes(_) => reading,
        _ => follow::step(conditions::met(reading, seed), seed),
    }
}

fn answer(
    link: &Link,
    scope: &Scope,
    depth: Depth,
    trials: Trials,
) -> (Answer, Option<Result<Reading, Fault>>) {
    /// What the full trials are charged, since most of a quick check is the reading.
    const QUICK_CHECKS_IN_A_VERDICT: usize = 8;
    let is_rough = link.sign == Sign::Approximate;
    let link = &*rounding::as_equation(link, scope);
    let mut answer = Answer::bare(Outcome::UNTRIED);
    answer.cost = (link.left.text().len() + link.right.text().len()) / 32 + 4;
    let (mut best, mut places) = (None, 0..);
    let attempt = lower::attempt_until(link, scope, depth.readings(), |reading| {
        let (which, reading) =
            (places.next().unwrap_or_default(), claim(reading, depth, trials.seed));
        let mut quick = || quick_check(&reading, trials.seed, &mut answer.cost);
        let outcome = match depth {
            Depth::Shapes(_) => Outcome::UNTRIED,
            Depth::Quick(_) => quick(),
            Depth::Verdict if which > 0 && matches!(quick(), Outcome::Fails { .. }) => {
                return ControlFlow::Continue(());
            }
            Depth::Verdict => decide(&reading, trials),
        };
        // Only the most usual reading keeps a failing link from being wrong by being undecided.
        let is_idle = matches!(outcome, Outcome::Undecided { .. }) && scope.is_open();
        if which == 0 || (outcome.precedence() < answer.outcome.precedence() && !is_idle) {
            (answer.outcome, answer.which, best) = (outcome, which, Some(reading));
        }
        let is_enough = answer.outcome.precedence() == 0 || matches!(depth, Depth::Shapes(_));
        if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    (answer.asked, answer.opinions, answer.suspects) =
        (attempt.asked, attempt.opinions, attempt.suspects);
    (answer.progress, answer.cost) = (attempt.progress, answer.cost + attempt.cost);
    if let Err(fault) = attempt.readings {
        answer.outcome = Outcome::Faulty(fault.kind);
        return (answer, Some(Err(fault)));
    }
    if depth == Depth::Verdict {
        answer.cost *= QUICK_CHECKS_IN_A_VERDICT;
    }
    if matches!(answer.outcome, Outcome::Fails { .. })
        && let Some(outcome) = best
            .as_ref()
            .and_then(|it| rounding::excuse(link, is_rough, scope, (answer.which, it), trials.seed))
    {
        (answer.outcome, answer.is_rounded) = (outcome, true);
    }
    if let Some(fault) = best.as_ref().and_then(|it| it.unless_it_holds.clone())
        && !matches!(answer.outcome, Outcome::Holds { .. })
    {
        answer.outcome = Outcome::Faulty(fault.kind);
        return (answer, Some(Err(fault)));
    }
    (answer, best.map(Ok))
}

fn quick_check(reading: &Reading, seed: u64, cost: &mut usize) -> Outcome {
    let (screening, work) = judge::screen_with_cost(&reading.arena, &reading.claim, seed);
    *cost += work;
    match screening {
        Screening::Plausible => Outcome::Holds {
            trials: 0,
            assumptions: joins::assumptions(reading, seed),
            notes: Vec::new(),
        },
        Screening::Differs => Outcome::Fails { trials: 0 },
        Screening::Unknown => Outcome::UNTRIED,
    }
}

fn decide(reading: &Reading, trials: Trials) -> Outcome {
    let holds = |count, own: Vec<Assumption>, notes| Outcome::Holds {
        trials: count,
        assumptions: own.into_iter().chain(joins::assumptions(reading, trials.seed)).collect(),
        notes,
    };
    match judge::decide(&reading.arena, &reading.claim, trials) {
        Decision::Holds { trials, assumptions, notes } => holds(trials, assumptions, notes),
        // A kind that was guessed may be wider than the author's.
        Decision::Fails { trials, unless: Some(needed) } if !reading.guessed.is_empty() => {
            holds(trials, needed, Vec::new())
        }
        Decision::Fails { trials, .. } => Outcome::Fails { trials },
        Decision::Undecided { trials, reason } => {
            Outcome::Undecided { trials, cause: Cause::Undecided(reason) }
        }
    }
}

/// The result of `work` or, so that one bug hides no other result, what it panicked with.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        format!(
            "derivcheck panicked: {}",
            text.and_then(|it| it.lines().next()).unwrap_or("no message")
        )
    })
}
