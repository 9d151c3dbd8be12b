//! Judging a claim on the kinds of its symbols alone.

use std::borrow::Cow;

use nalgebra::DMatrix;

use serde::{Deserialize, Serialize};

use super::session::{self, Plan, Session};
use super::tally::{self, Conclusion, Reserves};
use super::{counterexample, reason, shrink};
use crate::assumption::Assumption;
use crate::calculus;
use crate::expr::{Arena, Claim, Domain, Id, Op, Rational, Relation};
use crate::numeric::{
    Ball, Effort, Fast, Long192, Machine, Point, Program, Space, Style, TrialResult,
};
use crate::obstacle::Obstacle;
use crate::symbolic::{self, Proof};

/// A screening ends after this many trials that agree; an order, which may fail in few places, gets more.
const SCREEN_AGREEMENTS: usize = 4;
const SCREEN_AGREEMENTS_FOR_ORDERS: usize = 24;
/// It also ends after this many that say nothing, or at this cost in operations.
const SCREEN_FAILURES: usize = 12;
const SCREEN_BUDGET: u64 = 2_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Trials {
    pub seed: u64,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample {
    pub sizes: Vec<(String, i64)>,
    /// By LaTeX name; a family's members are listed one by one.
    pub values: Vec<(String, Value)>,
    pub lhs: Value,
    pub rhs: Value,
    /// For `+ const` and `\propto`: the `wrt` symbols' other values, and the sides there.
    pub second_point: Option<SecondPoint>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SecondPoint {
    pub values: Vec<(String, Value)>,
    pub lhs: Value,
    pub rhs: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Value {
    Scalar(Number),
    Vector(Vec<Number>),
    /// By rows.
    Matrix(Vec<Vec<Number>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Number {
    /// The nearest `f64`, which may have overflowed; not a number, if the value is not real.
    #[serde(with = "bits")]
    pub approximate: f64,
    /// For a reader: `2`, `-1/3`, `1.2e-400`, with enough digits to tell the sides apart.
    pub text: String,
}

/// JSON has no infinities.
mod bits {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &f64, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_u64(number.to_bits())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
        u64::deserialize(from).map(f64::from_bits)
    }
}

/// What the trials say. For a failure, `trials` counts up to and including the one that failed.
#[derive(Clone, Debug)]
pub enum Decision {
    Holds {
        trials: usize,
        assumptions: Vec<Assumption>,
        notes: Vec<String>,
    },
    /// If it fails only on degenerate values, `unless` has the assumptions under which it holds.
    Fails {
        trials: usize,
        unless: Option<Vec<Assumption>>,
    },
    Undecided {
        trials: usize,
        reason: Obstacle,
    },
}

/// The shrunk counterexample of a claim that [`decide`] fails. It is sought apart from the verdict,
/// since most links that fail in a document are never shown.
pub fn refute(arena: &Arena, claim: &Claim, trials: Trials) -> Option<Counterexample> {
    let shrunk = |session: &mut Session| {
        matches!(run_trials(session, arena, claim, trials), Decision::Fails { .. }).then(|| {
            let sides = shrink::shrink(session);
            counterexample::describe(session, &sides)
        })
    };
    with_session(arena, claim, trials.seed, shrunk).ok()?
}

/// The verdict of the full trials.
pub fn decide(arena: &Arena, claim: &Claim, trials: Trials) -> Decision {
    with_session(arena, claim, trials.seed, |session| run_trials(session, arena, claim, trials))
        .unwrap_or_else(|reason| Decision::Undecided { trials: 0, reason })
}

/// What holds of a model, such as one finite distribution, need not hold of what it stands for.
pub fn prove(arena: &Arena, claim: &Claim) -> Option<Proof> {
    let has_more = claim.relation.is_order() || !arena.given.is_empty();
    let from_given = || has_more.then(|| symbolic::prove_from_given(arena, claim))?;
    if claim.modelled { None } else { symbolic::prove(arena, claim).or_else(from_given) }
}

/// The session's claim is the one given, with its arbitrary functions replaced.
pub fn run_trials(session: &mut Session, arena: &Arena, claim: &Claim, asked: Trials) -> Decision {
    let (trials, conclusion) = tally::run(session, asked.count);
    let holds = |Reserves { assumptions, notes }| Decision::Holds { trials, assumptions, notes };
    match conclusion {
        Conclusion::Agreed(reserves) => holds(reserves),
        Conclusion::Swamped { reserves, .. }
            if prove(arena, claim).is_some() || holds_nearer_zero(session, asked) =>
        {
            holds(reserves)
        }
        Conclusion::Swamped { reason, .. } | Conclusion::Undecided(reason) => {
            Decision::Undecided { trials, reason }
        }
        Conclusion::Differed(elsewhere) => {
            Decision::Fails { trials, unless: elsewhere.map(|it| it.assumptions) }
        }
    }
}

/// Whether an analytic identity holds with its ranges scaled toward zero, where terms like `e^{-a}`
/// can be seen. If it does, it holds in the declared ranges too.
fn holds_nearer_zero(session: &Session, trials: Trials) -> bool {
    let mut arena = session.arena.clone();
    let mut is_scaled = false;
    for &symbol in &session.space.symbols {
        if let Domain::Interval(low, high) = arena.symbol(symbol).domain
            && let (Some(first), Some(last)) = (arena.as_number(low), arena.as_number(high))
            && let reach = (-first).max(last.clone())
            && reach > Rational::from(4)
        {
            let scale = arena.number(Rational::from(4) / reach);
            let (low, high) = (arena.mul(scale, low), arena.mul(scale, high));
            arena.symbol_mut(symbol).domain = Domain::Interval(low, high);
            is_scaled = true;
        }
    }
    let agrees =
        |scaled: &mut Session| matches!(tally::run(scaled, trials.count).1, Conclusion::Agreed(_));
    is_scaled
        && !session.program.has_branches()
        && with_session(&arena, session.claim, trials.seed, agrees) == Ok(true)
}

/// What a few cheap trials say. Searches call this thousands of times, and confirm with [`decide`].
pub fn screen(arena: &Arena, claim: &Claim, seed: u64) -> Screening {
    screen_with_cost(arena, claim, seed).0
}

/// The screening with what it cost, in the unit of the searches' budgets: the reading of one factor.
pub fn screen_with_cost(arena: &Arena, claim: &Claim, seed: u64) -> (Screening, usize) {
    /// So many nodes built, or operations run, take as long as that.
    const NODES: usize = 2;
    const OPERATIONS: u64 = 400;
    let screen = |session: &mut Session| (run_screening(session), session.tester.spent);
    let (screening, operations) =
        with_session(arena, claim, seed, screen).unwrap_or((Screening::Unknown, 0));
    (screening, arena.node_count() / NODES + (operations / OPERATIONS) as usize)
}

/// Why a screening says nothing, if one part of the claim is to blame.
pub fn obstacle(arena: &Arena, claim: &Claim, seed: u64) -> Option<Obstacle> {
    let first_trial = |session: &mut Session| match session
        .draw(Plan::FIRST)
        .map(|()| session.trial(Effort::Quick, Plan::FIRST))
    {
        Ok(TrialResult::Undefined { fault, .. }) => {
            Some(reason::fault(session.arena, fault).after("no trial was informative, because "))
        }
        Ok(_) => None,
        Err(failure) => Some(session.space.explain(failure)),
    };
    with_session(arena, claim, seed, first_trial).unwrap_or_else(Some)
}

fn run_screening(session: &mut Session) -> Screening {
    let is_order = session.claim.relation.is_order();
    let wanted = if is_order { SCREEN_AGREEMENTS_FOR_ORDERS } else { SCREEN_AGREEMENTS };
    let (mut agreed, mut failed) = (0, 0);
    while agreed < wanted && failed < SCREEN_FAILURES && session.tester.spent < SCREEN_BUDGET {
        let plan = Plan::for_screening(agreed + failed, is_order);
        match session.draw(plan).map(|()| session.trial(Effort::Quick, plan)) {
            Ok(TrialResult::Differs) => return Screening::Differs,
            Ok(TrialResult::Agrees | TrialResult::Swamped) => agreed += 1,
            _ => failed += 1,
        }
    }
    if agreed > 0 { Screening::Plausible } else { Screening::Unknown }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screening {
    Plausible,
    /// Certain: the ball of the difference excluded zero.
    Differs,
    /// No trial was informative.
    Unknown,
}

/// The values of some nodes at one random point, or `None` where undefined: for blame, never for verdicts.
pub fn sample(arena: &Arena, roots: &[Id], seed: u64) -> Vec<Option<DMatrix<f64>>> {
    let nearest = |it: Fast| if it.excludes_zero() { it.approximate() } else { 0.0 };
    enclose(arena, roots, seed).into_iter().map(|it| Some(it?.map(nearest))).collect()
}

/// The same with their error bounds.
pub fn enclose(arena: &Arena, roots: &[Id], seed: u64) -> Vec<Option<DMatrix<Fast>>> {
    sample_in(arena, roots, seed, Plan::FIRST, |it: Long192| Fast::from_widest(&it.to_widest()))
}

/// The same computed in `f64` balls, and `None` too where those are wide. `positive` draws no negative entry.
pub fn estimate(
    arena: &Arena,
    roots: &[Id],
    seed: u64,
    positive: bool,
) -> Vec<Option<DMatrix<Fast>>> {
    let style = if positive { Style::Positive } else { Style::Moderate };
    sample_in(arena, roots, seed, Plan { style, ..Plan::FIRST }, |it| it)
}

fn sample_in<B: Ball>(
    arena: &Arena,
    roots: &[Id],
    seed: u64,
    plan: Plan,
    shortened: fn(B) -> Fast,
) -> Vec<Option<DMatrix<Fast>>> {
    /// A ball is wide if its radius is not so many bits below its matrix's largest entry, or one.
    const SHARP_BITS: i64 = 20;
    let values = concrete_roots(arena, roots).and_then(|(arena, roots)| {
        let program = Program::compile(&arena, &roots, &[]).ok()?;
        let mut point = Point::default();
        Space::new(&arena, &roots).draw(&mut point, plan.recipe(), &mut session::rng(seed)).ok()?;
        let mut machine = Machine::<B>::new(&program);
        machine.evaluate(&point);
        let value = |index| {
            let matrix = machine.result(index).ok()?;
            let known = matrix.iter().filter(|entry| entry.excludes_zero());
            let size = known.map(|entry| entry.upper().log2()).max().unwrap_or(0);
            let is_sharp = |entry: &B| entry.radius().log2() <= size - SHARP_BITS;
            matrix.iter().all(is_sharp).then(|| matrix.map(shortened))
        };
        Some((0..roots.len()).map(value).collect())
    });
    values.unwrap_or_else(|| vec![None; roots.len()])
}

fn applies_a_function(arena: &Arena, roots: &[Id]) -> bool {
    arena.ops_under(roots).any(|op| matches!(op, Op::Apply(_)))
}

/// The roots as the trials see them. If one is complex, each is its two parts side by side.
fn concrete_roots<'a>(arena: &'a Arena, roots: &[Id]) -> Option<(Cow<'a, Arena>, Vec<Id>)> {
    let (mut arena, mut roots) = without_functions(arena, roots)?;
    if calculus::needs_making_real(&arena, &roots) {
        roots = calculus::real_roots(arena.to_mut(), &roots).ok()?;
    }
    Some((arena, roots))
}

/// The roots with each arbitrary function replaced, by the same stand-in in all of them.
fn without_functions<'a>(arena: &'a Arena, roots: &[Id]) -> Option<(Cow<'a, Arena>, Vec<Id>)> {
    if !applies_a_function(arena, roots) {
        return Some((Cow::Borrowed(arena), roots.to_vec()));
    }
    // A claim has two sides, so the roots travel as the blocks of one, which is never evaluated.
    let mut arena = arena.clone();
    let padding = arena.pi();
    let bundle = arena.blocks(vec![roots.iter().copied().chain([padding]).collect()]);
    let claim = Claim::new(bundle, Relation::Equal, bundle);
    let bundle = calculus::make_concrete(&mut arena, &claim).ok()?.left;
    let roots = arena.op(bundle).children().get(..roots.len())?.to_vec();
    Some((Cow::Owned(arena), roots))
}

/// Compiles the claim and gives `work` a session on it, or says why there can be none.
pub fn with_session<T>(
    arena: &Arena,
    claim: &Claim,
    seed: u64,
    work: impl FnOnce(&mut Session) -> T,
) -> Result<T, Obstacle> {
    let (mut arena, mut claim) = (Cow::Borrowed(arena), Cow::Borrowed(claim));
    if applies_a_function(&arena, &[claim.left, claim.right]) {
        claim = Cow::Owned(calculus::make_concrete(arena.to_mut(), &claim)?);
    }
    if calculus::needs_making_real(&arena, &[claim.left, claim.right]) {
        claim = Cow::Owned(calculus::make_real(arena.to_mut(), &claim)?);
    }
    let (left, right) = (arena.shape(claim.left), arena.shape(claim.right));
    if left != right || (claim.relation.is_order() && !left.is_scalar()) {
        let (left, right) = (arena.show_shape(left), arena.show_shape(right));
        return Err(
            format!("sides that are {left} and {right} cannot be compared in this way").into()
        );
    }
    let wrt = if claim.relation.needs_wrt() { claim.wrt.as_slice() } else { &[] };
    let program = Program::compile(&arena, &[claim.left, claim.right], wrt)?;
    if claim.relation.needs_wrt() && !program.depends_on_wrt() {
        return Err(reason::independent(&arena, wrt).into());
    }
    Ok(work(&mut Session::new(&program, &claim, seed)))
}
