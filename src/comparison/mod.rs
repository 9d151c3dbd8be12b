//! Two revisions' findings are compared: a link that held, and that an edit broke, has regressed.
//!
//! ```text
//! findings ─statements→ what each revision says ─pairing→ what became of each ─edits→ the culprit
//! ```
//!
//! A link that stops holding is not enough, since a guess about it may have changed. There must be
//! an edit to blame: in the link, in something that it rested on, or in a macro.

mod edits;
mod macros;
mod pairing;
mod restoring;
mod statements;
mod tokens;
mod unread;
mod version;
mod waiver;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use edits::Revisions;
use restoring::Culprit;
use statements::{Address, Statements};
pub use version::Version;

use crate::assumption::Assumption;
use crate::finding::{Cause, Checked, Effect, Finding, Harm, Lapse, Regression, Verdict};
use crate::source::{Place, Problem};

/// A link that held and no longer does.
struct Loss {
    address: Address,
    was: String,
    blamed: Option<(Harm, Culprit)>,
}

/// Marks the findings of `now` that held `before`, and no longer do. The warnings are for links
/// that have no finding now.
pub fn compare(before: &Version, now: &mut Version) -> (Effect, Vec<Problem>) {
    let (old, new) = (Statements::of(before), Statements::of(now));
    let revisions = Revisions { pairs: pairing::pair(&old.all, &new.all), old: &old, new: &new };
    let definitions = macros::Definitions::new(before, now, &new);
    let (mut effect, mut losses, mut kept) = (Effect::default(), Vec::new(), 0);
    for (index, statement) in new.all.iter().enumerate() {
        let Some((address, finding)) = statement.link else { continue };
        let earlier = revisions.pairs.old_of[index];
        let Some((earlier, held)) = earlier.and_then(|at| Some((at, old.all[at].held()?))) else {
            effect.newly_checked += usize::from(finding.holds());
            continue;
        };
        let harm = harm(held, finding);
        if finding.holds() && harm.is_none() {
            kept += 1;
            continue;
        }
        let blamed = harm.filter(|_| !statement.is_meant_to_fail).and_then(|harm| {
            let edit = revisions.slip(earlier, index, harm)?;
            Some((harm, Culprit::of(&edit, statement, &definitions)))
        });
        losses.push(Loss { address, was: old.all[earlier].text(), blamed });
    }
    waiver::drop_waived(&mut losses, &revisions);
    let is_broken = |loss: &&Loss| loss.blamed.is_some();
    effect.broken = losses.iter().filter(is_broken).count();
    let still_hold = losses.iter().filter(|it| !is_broken(it) && new.link(it.address).holds());
    let held = old.all.iter().filter_map(|it| it.held()).count();
    effect.no_longer_checked = held - kept - effect.broken - still_hold.count();
    let warnings = unread::warnings(&revisions, now.loader);
    drop((definitions, revisions));
    record(losses, now);
    (effect, warnings)
}

/// Tells the links that may have held `before` from those that are known not to have.
pub fn may_have_held(before: &[Checked]) -> impl Fn(&Finding) -> bool + Sync + use<> {
    let text = |it: &Finding| (it.left.text().to_owned(), it.right.text().to_owned());
    let findings = before.iter().flat_map(|it| &it.groups).flat_map(|it| &it.findings);
    let (held, failed): (Vec<_>, Vec<_>) = findings.partition(|it| it.holds());
    let [held, failed] = [held, failed].map(|it| FxHashSet::from_iter(it.into_iter().map(text)));
    move |finding| held.contains(&text(finding)) || !failed.contains(&text(finding))
}

/// `None` if the link holds as it did, or cannot be judged.
fn harm(before: &Finding, now: &Finding) -> Option<Harm> {
    match (now.verdict, &now.cause) {
        (Verdict::Proved | Verdict::Verified, _) => {
            assumes_more(before, now).then_some(Harm::NeedsAssumption)
        }
        (Verdict::Invalid, _) => Some(Harm::Malformed),
        (Verdict::Refuted | Verdict::Suspect, _) => Some(Harm::SidesDiffer),
        (_, Some(Cause::Shapes(_))) => Some(Harm::ShapesClash),
        (_, Some(Cause::OnlyScalars(_) | Cause::BothZero | Cause::Rounded)) => {
            Some(Harm::SidesDiffer)
        }
        _ if !now.fails_as_claim => None,
        (Verdict::Defined, _) => Some(Harm::BecameDefinition),
        (_, Some(Cause::Statement(_))) => Some(Harm::BecameEquation),
        _ => Some(Harm::SidesDiffer),
    }
}

/// An assumption's words change with a renaming or a move, which makes it no other.
fn assumes_more(before: &Finding, now: &Finding) -> bool {
    let is_known = |name: &String| before.symbols.iter().any(|symbol| symbol.name == *name);
    let is_other = |assumption: &Assumption| {
        // A relation is the author's own, and changes as they edit it.
        !matches!(assumption, Assumption::Relation { .. })
            && assumption.names().into_iter().all(is_known)
            && !before.assumptions.iter().any(|it| it.is_like(assumption))
    };
    now.assumptions.len() > before.assumptions.len() || now.assumptions.iter().any(is_other)
}

/// Each edit is reported with the first link that it broke.
fn record(losses: Vec<Loss>, now: &mut Version) {
    let site = |place: &Place| (place.file.path.clone(), place.range.start);
    let mut broken = BTreeMap::<_, Vec<Place>>::new();
    for Loss { address, blamed, .. } in &losses {
        if let Some((_, culprit)) = blamed {
            let place = address.finding(now).place.clone();
            broken.entry(site(&culprit.place)).or_default().push(place);
        }
    }
    for Loss { address, was, blamed } in losses {
        let finding = address.finding(now);
        let regression = blamed.map(|(harm, culprit)| {
            let links = broken.remove(&site(&culprit.place));
            finding.repeats = links.is_none();
            finding.counterexample = finding.counterexample.take().or(finding.witness.take());
            finding.is_contested = false;
            finding.blame = vec![(culprit.place, culprit.label)];
            if let Some(fix) = culprit.fix {
                restoring::offer(fix, &mut finding.fixes);
            }
            let others = links.into_iter().flatten().skip(1).collect();
            Regression { harm, source_was: culprit.source_was, others, edited: culprit.within }
        });
        finding.lapse = Some(Box::new(Lapse { was, regression }));
    }
}
