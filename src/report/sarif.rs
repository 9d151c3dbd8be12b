//! SARIF 2.1.0, for code scanning.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::policy::alerts;
use super::wording::start;
use super::{Entry, Rule, Run, Standing, Status, printable, slashed};
use crate::finding::Fix;
use crate::source::{Place, Problem};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const RULES: [(Rule, &str); 10] = [
    (Rule::Refuted, "The two sides differ at a confirmed counterexample."),
    (Rule::Invalid, "The formula is malformed: a bracket, a shape or a name is wrong."),
    (Rule::Suspect, "The link fails under guessed kinds, or a lint sees a typo in its form."),
    (Rule::Unchecked, "The link could not be judged."),
    (Rule::Assumed, "The link holds only under a condition beyond the kinds of its symbols."),
    (Rule::Unproved, "The link passed its trials, but a proof was required."),
    (Rule::UnmetExpectation, "A step that is expected to fail has no refuted or invalid link."),
    (Rule::InternalError, "The prover and the trials disagree, which is a bug in derivcheck."),
    (Rule::Regressed, "The link held at the earlier revision, and an edit has broken it."),
    (Rule::NoLongerChecked, "The link held at the earlier revision, and can no longer be judged."),
];

pub fn render(run: &Run) -> String {
    let rules = RULES.map(|(rule, description)| {
        let text = json!({"text": description});
        json!({"id": rule.name(), "shortDescription": text, "fullDescription": text, "help": text})
    });
    let entries = run.files.iter().flat_map(|checked| alerts(run.policy.file_entries(checked)));
    let summary = json!({"level": "note", "message": message(&run.summary())});
    let notifications: Json =
        run.all_problems().into_iter().map(notification).chain([summary]).collect();
    let driver =
        json!({"name": "derivcheck", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "invocations": [{
                "executionSuccessful": run.status() != Status::Trouble,
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "unicodeCodePoints",
            "results": entries.map(|entry| result(&entry)).collect::<Json>(),
        }],
    });
    format!("{log:#}\n")
}

fn result(entry: &Entry) -> Json {
    let mut result = json!({
        "ruleId": entry.label(),
        "level": if entry.standing == Standing::Fails { "error" } else { "warning" },
        "message": message(&entry.explanation()),
        "locations": [location(&entry.focus().file.path, Some(entry.focus()))],
    });
    let mut fixes: Vec<Json> = Vec::new();
    for fix in entry.finding.fixes.iter().filter(|fix| !fix.edits.is_empty()).map(fix) {
        if !fixes.contains(&fix) {
            fixes.push(fix);
        }
    }
    if !fixes.is_empty() {
        result["fixes"] = fixes.into();
    }
    result
}

fn fix(fix: &Fix) -> Json {
    let mut edits: Vec<_> = fix.edits.iter().collect();
    edits.sort_by_key(|edit| (&edit.place.file.path, edit.place.range.start));
    let changes = edits.chunk_by(|a, b| a.place.file.path == b.place.file.path).map(|edits| {
        let replacements = edits.iter().map(|edit| {
            let inserted = json!({"text": edit.replacement});
            json!({"deletedRegion": region(&edit.place), "insertedContent": inserted})
        });
        json!({
            "artifactLocation": {"uri": uri(&edits[0].place.file.path)},
            "replacements": replacements.collect::<Json>(),
        })
    });
    let description = message(&printable(&fix.message));
    json!({"description": description, "artifactChanges": changes.collect::<Json>()})
}

fn notification(problem: &Problem) -> Json {
    json!({
        "level": if problem.warning { "warning" } else { "error" },
        "message": message(&printable(&problem.message)),
        "locations": [location(&problem.path, problem.place.as_ref())],
    })
}

/// In a SARIF message `{0}` is a placeholder and `[a](b)` a link, and LaTeX is full of both.
fn message(text: &str) -> Json {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn location(path: &Path, place: Option<&Place>) -> Json {
    let mut physical = json!({"artifactLocation": {"uri": uri(path)}});
    if let Some(place) = place {
        physical["region"] = region(place);
    }
    json!({"physicalLocation": physical})
}

fn region(place: &Place) -> Json {
    let (line, column) = start(place);
    let (end_line, end_column) = place.file.position(place.range.end);
    json!({"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column})
}

fn uri(path: &Path) -> String {
    let text = slashed(path);
    let mut uri = String::from(match (path.is_absolute(), text.starts_with('/')) {
        (true, true) => "file://",
        (true, false) => "file:///",
        (false, _) => "",
    });
    for byte in text.bytes() {
        // In a relative reference, a colon would end a scheme.
        if byte.is_ascii_alphanumeric()
            || b"/-._~".contains(&byte)
            || byte == b':' && path.is_absolute()
        {
            uri.push(byte.into());
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}
