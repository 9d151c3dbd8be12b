//! A lint's alarm becomes a finding: that of the link whose side it is in, or else one of its own.

use crate::finding::{Edit, Excerpt, Finding, Fix, Group, Verdict};
use crate::lint::{Alarm, Lint};
use crate::repair;
use crate::source::Place;
use crate::syntax::Span;

pub fn record(groups: &mut [Group], alarms: Vec<(usize, &'static Lint, Alarm)>) {
    let findings = groups.iter().flat_map(|group| &group.findings);
    let mended = findings.filter(|it| it.is_wrong() && !it.fixes.is_empty());
    let mut blamed: Vec<Place> =
        mended.filter_map(|it| Some(it.blame.first()?.0.clone())).collect();
    for (group, lint, alarm) in alarms {
        let (group, side) = (&mut groups[group], alarm.side.place());
        if blamed.iter().any(|place| place.overlaps(&side)) {
            continue;
        }
        let has_side = |it: &Excerpt| it.snippet.place(it.span).overlaps(&side);
        let at = group.findings.iter().position(|it| has_side(&it.right) || has_side(&it.left));
        let at = at.unwrap_or_else(|| add_finding(group, &alarm));
        let finding = &mut group.findings[at];
        if gives_way(finding) {
            blamed.push(side);
            sound(finding, lint, &alarm);
        }
    }
}

/// A link that holds vouches for its form, and a repair that was tried is better than a lint's.
fn gives_way(finding: &Finding) -> bool {
    match finding.verdict {
        Verdict::Unchecked | Verdict::Defined => !finding.internal_error,
        Verdict::Suspect => finding.fixes.is_empty() && finding.lint.is_none(),
        Verdict::Proved | Verdict::Verified | Verdict::Refuted | Verdict::Invalid => false,
    }
}

/// For a side that stands in no link. It comes last, so that the links keep their numbers.
fn add_finding(group: &mut Group, Alarm { side, .. }: &Alarm) -> usize {
    let excerpt = |span| Excerpt { snippet: side.snippet.clone(), span };
    let (left, right) = (excerpt(Span::new(side.span.start, side.span.start)), excerpt(side.span));
    let link = group.findings.len() + 1;
    group.findings.push(Finding { step: group.id.clone(), ..Finding::new(link, left, right) });
    link - 1
}

fn sound(finding: &mut Finding, lint: &Lint, alarm: &Alarm) {
    let Finding { link, left, right, .. } = finding.clone();
    *finding = Finding {
        step: finding.step.take(),
        sign: std::mem::take(&mut finding.sign),
        continues_chain: finding.continues_chain,
        fails_as_claim: finding.fails_as_claim,
        witness: finding.witness.take(),
        verdict: Verdict::Suspect,
        lint: Some(lint.name.into()),
        message: alarm.message.clone(),
        blame: vec![(alarm.side.snippet.place(alarm.span), "the mistake seems to be here".into())],
        fixes: Vec::from_iter(fix(alarm)),
        ..Finding::new(link, left, right)
    };
}

/// Nothing has tried it, so it is never safe.
fn fix(Alarm { side, repair, .. }: &Alarm) -> Option<Fix> {
    let (snippet, mut edits) = (&side.snippet, Vec::new());
    let whole = repair.iter().map(|it| it.0).reduce(Span::join)?.join(side.span);
    let (mut after, mut copied) = (String::new(), whole.start);
    for (span, new) in repair {
        after.extend([snippet.text.get(copied..span.start)?, new]);
        copied = span.end;
        edits.push(Edit { place: snippet.place(*span), replacement: snippet.escape(new)? });
    }
    after += snippet.text.get(copied..whole.end)?;
    let before = snippet.text.get(whole.range())?.to_owned();
    let message = repair::describe_edit(&before, &after);
    Some(Fix {
        message,
        edits,
        safe: false,
        is_contested: false,
        before,
        after,
        elsewhere: Vec::new(),
    })
}
