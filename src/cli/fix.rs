//! `--fix` and `--diff`: repairs are applied in memory, and checked before anything is written.

use std::ops::Range;
use std::sync::Arc;

use similar::TextDiff;

use super::inputs::error;
use super::results::{Results, in_parallel};
use super::write;
use crate::finding::{Checked, Edit, Fix, Verdict};
use crate::pipeline::Options;
use crate::report::{Policy, count, printable};
use crate::source::{self, Problem, SourceFile};

/// One repair can bring the next to light, so a file is mended and checked up to this many times.
const MAX_ROUNDS: usize = 16;

/// A file as it is, and as it would be.
pub struct Mended {
    before: Arc<SourceFile>,
    after: Arc<SourceFile>,
    /// Each repair's line and message.
    repairs: Vec<(usize, String)>,
}

/// The files that have a repair which is certain.
pub fn mend_all(files: &[Checked], options: &Options, quiet: bool) -> Vec<Mended> {
    in_parallel(files, quiet, |checked| mend(checked, options)).into_iter().flatten().collect()
}

/// Returns an account of what was written, and the reasons for what was not.
pub fn write_all(files: &[Mended]) -> (String, Vec<Problem>) {
    let (mut news, mut refusals, mut applied) = (String::new(), Vec::new(), 0);
    for Mended { before, after, repairs } in files {
        if let Err(cause) = write::replace(&before.path, before.bytes(), after.bytes()) {
            refusals.push(error(&before.path, format!("not fixed: {cause}")));
            continue;
        }
        applied += repairs.len();
        for (line, message) in repairs {
            news +=
                &(printable(&format!("fixed {}:{line}: {message}", before.path.display())) + "\n");
        }
    }
    if applied > 0 {
        news += &format!("{} applied\n\n", count(applied, "repair"));
    }
    (news, refusals)
}

impl Mended {
    /// A unified diff: exact for `patch`, but with no control characters for a terminal.
    pub fn diff(&self, for_terminal: bool) -> String {
        const BOM: &str = "\u{feff}";
        let bom = if self.before.bytes().starts_with(BOM.as_bytes()) { BOM } else { "" };
        let [before, after] = [&self.before, &self.after].map(|file| format!("{bom}{}", file.text));
        let mut name = printable(&self.before.path.to_string_lossy());
        if name.contains(' ') {
            // Without the tab, `patch` ends the name at its first space.
            name.push('\t');
        }
        let diff =
            TextDiff::from_lines(&before, &after).unified_diff().header(&name, &name).to_string();
        if for_terminal { diff.lines().map(|line| printable(line) + "\n").collect() } else { diff }
    }
}

fn mend(original: &Checked, options: &Options) -> Option<Mended> {
    let mut latest: Option<Checked> = None;
    let mut repairs = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let current = latest.as_ref().unwrap_or(original);
        let fixes = independent_fixes(current);
        // Each is safe alone. Should they spoil each other, one at a time will do.
        let singly = fixes.chunks(1).filter(|_| fixes.len() > 1).take(MAX_ROUNDS);
        let mut attempts = std::iter::once(&fixes[..]).filter(|all| !all.is_empty()).chain(singly);
        let Some((applied, better)) =
            attempts.find_map(|it| Some((it, attempt(current, it, options)?)))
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

/// The safe repairs, less those that touch an earlier one, as the same repair from two links does.
fn independent_fixes(checked: &Checked) -> Vec<&Fix> {
    let touch = |a: &Range<usize>, b: &Range<usize>| a.start <= b.end && b.start <= a.end;
    let mut taken: Vec<&Fix> = Vec::new();
    for fix in Policy::default().file_entries(checked).filter_map(|entry| entry.safe_fix()) {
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
fn attempt(current: &Checked, fixes: &[&Fix], options: &Options) -> Option<Checked> {
    let path = &current.file.path;
    let bytes = edited(&current.file, fixes.iter().flat_map(|fix| &fix.edits).collect())?;
    let next = Results::of(path, || source::load_bytes(path, bytes), options).files.pop()?;
    let links = |checked: &Checked, verdicts: &[Verdict]| {
        let findings = checked.groups.iter().flat_map(|group| &group.findings);
        findings.filter(|finding| verdicts.contains(&finding.verdict)).count()
    };
    let wrong = [Verdict::Refuted, Verdict::Invalid, Verdict::Suspect];
    let holding = [Verdict::Proved, Verdict::Verified];
    let better = links(&next, &wrong) < links(current, &wrong)
        && links(&next, &holding) >= links(current, &holding)
        && next.problems.len() <= current.problems.len();
    better.then_some(next)
}

/// Splices the edits into the file's own bytes, so that no other byte is decoded and encoded again.
fn edited(file: &SourceFile, mut edits: Vec<&Edit>) -> Option<Vec<u8>> {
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
