//! Repairs are applied in memory, and the result is checked.

use std::ops::Range;
use std::sync::Arc;

use crate::finding::{Checked, Edit, Fix, Verdict};
use crate::report::Policy;
use crate::source::SourceFile;

/// One repair can bring the next to light, so a file is mended and checked up to this many times.
const MAX_ROUNDS: usize = 16;

/// A file as it is, and as it would be.
pub struct Mended {
    pub before: Arc<SourceFile>,
    pub after: Arc<SourceFile>,
    /// Each repair's line and message.
    pub repairs: Vec<(usize, String)>,
}

/// Checks the file as if it held these bytes.
pub type Recheck<'a> = dyn Fn(Vec<u8>) -> Option<Checked> + 'a;

/// `None` if there is no repair to apply.
pub fn mend(original: &Checked, unsafe_too: bool, recheck: &Recheck) -> Option<Mended> {
    let mut latest: Option<Checked> = None;
    let mut repairs = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let current = latest.as_ref().unwrap_or(original);
        let fixes = independent_fixes(current, unsafe_too);
        // Each is safe alone. Should they spoil each other, one at a time will do.
        let singly = fixes.chunks(1).filter(|_| fixes.len() > 1).take(MAX_ROUNDS);
        let mut attempts = std::iter::once(&fixes[..]).filter(|all| !all.is_empty()).chain(singly);
        let Some((applied, better)) =
            attempts.find_map(|it| Some((it, attempt(current, it, recheck)?)))
        else {
            break;
        };
        let line = |fix: &Fix| current.file.position(fix.edits[0].place.range.start).0;
        repairs.extend(applied.iter().map(|fix| (line(fix), fix.message.clone())));
        latest = Some(better);
    }
    repairs.sort();
    Some(Mended { before: original.file.clone(), after: latest?.file, repairs })
}

/// The repairs, less those that touch an earlier one, as the same repair from two links does.
fn independent_fixes(checked: &Checked, unsafe_too: bool) -> Vec<&Fix> {
    let touch = |a: &Range<usize>, b: &Range<usize>| a.start <= b.end && b.start <= a.end;
    let mut taken: Vec<&Fix> = Vec::new();
    for fix in Policy::default().file_entries(checked).filter_map(|entry| entry.fix(unsafe_too)) {
        let mut earlier = taken.iter().flat_map(|fix| &fix.edits);
        let clashes =
            earlier.any(|a| fix.edits.iter().any(|b| touch(&a.place.range, &b.place.range)));
        if !clashes && !fix.edits.is_empty() {
            taken.push(fix);
        }
    }
    taken
}

/// The file with `fixes` applied, if that is better in some way and worse in none.
fn attempt(current: &Checked, fixes: &[&Fix], recheck: &Recheck) -> Option<Checked> {
    let bytes = edited(&current.file, fixes.iter().flat_map(|fix| &fix.edits).collect())?;
    let next = recheck(bytes)?;
    let links = |checked: &Checked, verdicts: &[Verdict]| {
        let findings = checked.groups.iter().flat_map(|group| &group.findings);
        findings.filter(|finding| verdicts.contains(&finding.verdict)).count()
    };
    let wrong = [Verdict::Refuted, Verdict::Invalid, Verdict::Suspect];
    let holding = [Verdict::Proved, Verdict::Verified];
    let [wrong, holding] =
        [&wrong[..], &holding].map(|it| links(&next, it).cmp(&links(current, it)));
    // A link that has regressed need not count as wrong by itself.
    let mut findings = current.groups.iter().flat_map(|group| &group.findings);
    let is_restored = holding.is_gt() && findings.any(|it| it.regression().is_some());
    let better = (wrong.is_lt() || wrong.is_eq() && is_restored)
        && holding.is_ge()
        && next.problems.len() <= current.problems.len();
    better.then_some(next)
}

/// Splices the edits into the file's own bytes, so that no other byte is decoded and encoded again.
pub fn edited(file: &SourceFile, mut edits: Vec<&Edit>) -> Option<Vec<u8>> {
    edits.sort_by_key(|edit| (edit.place.range.start, edit.place.range.end));
    let (mut bytes, mut copied) = (Vec::new(), 0);
    for edit in edits {
        bytes.extend(file.bytes().get(copied..file.byte_offset(edit.place.range.start))?);
        bytes.extend(file.encode(&edit.replacement)?);
        copied = file.byte_offset(edit.place.range.end);
    }
    bytes.extend(file.bytes().get(copied..)?);
    Some(bytes)
}
