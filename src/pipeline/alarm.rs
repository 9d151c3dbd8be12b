//! Whether a link that fails is reported. In a document, most that fail were never claims, or rest
//! on something that only the prose says; so with guesses it takes the evidence of a typo.

use super::outcome::Outcome;
use super::plan::{Setting, Task};
use crate::document::Doubt;
use crate::meaning::{self, Fault, FaultKind, Link, Name, Scope};
use crate::repair::{Breadth, Diagnosis, Effort, Repair, Slip};
use crate::syntax::{Node, Sign};

/// The work spent on a failing link with guessed kinds, displayed and inline.
const DISPLAY_BUDGET: usize = 30_000;
const INLINE_BUDGET: usize = 4_000;

/// Whether a failure is the author's mistake beyond doubt.
pub fn is_sure(task: &Task, outcome: &Outcome) -> bool {
    let Some(context) = task.context() else { return false };
    let is_plain = context.doubt.is_none() && context.guesses.is_empty();
    let is_step = task.setting == Setting::Step;
    match outcome {
        Outcome::Fails { reading, .. } => {
            reading.confirm_only.is_none() && (is_step || (is_plain && reading.guesses.is_empty()))
        }
        Outcome::Faulty(fault) => match fault.kind {
            FaultKind::Malformed => true,
            FaultKind::Shape => {
                is_step || misfits_as_declared(&task.link, fault, &context.scope, is_plain)
            }
            FaultKind::Undeclared => is_step,
            FaultKind::Unsupported => false,
        },
        _ => false,
    }
}

/// Whether shapes clash without any guess: within a side or, for a sure claim, between the sides.
fn misfits_as_declared(link: &Link, fault: &Fault, scope: &Scope, is_claim: bool) -> bool {
    if !scope.has_declarations() {
        return false;
    }
    let mut closed = scope.clone();
    closed.guesser = None;
    let is_shape = |fault: Option<Fault>| fault.is_some_and(|fault| fault.kind == FaultKind::Shape);
    let definition = scope.definition_at(&fault.place);
    let mut sides = [&link.left, &link.right].into_iter().chain(&definition);
    sides.any(|side| is_shape(meaning::read_expression(side, &closed).err()))
        || (is_claim && is_shape(meaning::read(link, &closed).err()))
}

pub fn effort(task: &Task, outcome: &Outcome) -> Effort {
    let is_equation = matches!(task.link.sign, Sign::Equal | Sign::Proportional | Sign::Defines);
    let budget = if task.setting == Setting::Inline { INLINE_BUDGET } else { DISPLAY_BUDGET };
    let is_doubted = task.context().is_some_and(|context| context.doubt.is_some());
    let breadth = if is_doubted { Breadth::Common } else { Breadth::Likely };
    match outcome {
        // However a bracket is mended, a link with guessed kinds is as likely as not to fail.
        Outcome::Faulty(Fault { kind: FaultKind::Malformed, .. })
            if task.setting != Setting::Step =>
        {
            Effort { budget: 2 * DISPLAY_BUDGET, ..Effort::FULL }
        }
        _ if is_sure(task, outcome) => Effort::FULL,
        _ if !is_equation || task.setting == Setting::Step => Effort::NONE,
        Outcome::Holds { .. } | Outcome::Broken(_) => Effort::NONE,
        // A typo can break the pattern of an ellipsis, or leave a sign without its operand.
        Outcome::Undecided { .. } | Outcome::Faulty(Fault { kind: FaultKind::Unsupported, .. }) => {
            Effort { breadth: Breadth::Common, budget: budget / 8, blind_budget: budget / 32 }
        }
        // These are slow to read, and most fail for a fact that only the prose states.
        Outcome::Fails { reading, .. } if reading.confirm_only.is_some() => {
            Effort { breadth: Breadth::Common, budget: budget / 4, blind_budget: budget / 32 }
        }
        _ => Effort { breadth, budget, blind_budget: budget / 3 },
    }
}

/// Whether the repair shows that a link which fails under guesses has a typo.
pub fn is_evidence(task: &Task, diagnosis: &Diagnosis, repair: &Repair) -> bool {
    let doubt = task.context().and_then(|context| context.doubt.as_ref());
    let edited = repair.changes[0].side.row();
    let edits_a_lone_name = edited.len() == 1 && Name::of(edited).is_some();
    let least_size = match (repair.slip(), doubt) {
        // `P^2 = P` is more often a property of `P` than a typo.
        (Slip::MatrixSquare, _) if !diagnosis.skips_next_row => return false,
        // Another name for a whole side, or a multiple of it, makes another statement.
        (Slip::Decoration | Slip::Index, _) | (Slip::Two, Some(_)) if edits_a_lone_name => {
            return false;
        }
        // `A^\top = A` says something of `A`; a long row that is copied with another sign does not.
        (Slip::Sign | Slip::Two, _) if repair.is_trivial => 16,
        _ if repair.is_trivial => return false,
        // If the rows below agree with this one, it is more likely a new statement than a slip.
        (_, Some(_)) if repair.carried > 0 => return false,
        _ if diagnosis.supports(repair) => 0,
        _ if repair.loses_a_name => return false,
        (_, None | Some(Doubt::MayRebind(_))) => 4,
        (_, Some(_)) => 6,
    };
    repair.breaks == 0 && size(task.link.left.row()) + size(task.link.right.row()) >= least_size
}

/// How many nodes a row has. The larger a link, the less likely that an edit fits by chance.
fn size(row: &[Node]) -> usize {
    row.iter().map(|node| node.rows().into_iter().map(size).sum::<usize>().max(1)).sum()
}
