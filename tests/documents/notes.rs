//! The two derivations of Bayesian linear regression that the project starts from, with their
//! formulas as they were printed and nothing declared. Each erratum must be found at its place,
//! with its repair, and nothing else may raise an alarm.

use libtest_mimic::{Failed, Trial};
use serde_json::Value;

use super::{is_alarm, results, verdict};

struct Note {
    name: &'static str,
    text: &'static str,
    /// Each as printed, with enough around it to be the first such text, and as it was meant.
    errata: &'static [[&'static str; 2]],
    least_holding: usize,
}

const NOTES: [Note; 2] = [
    Note {
        name: "regression",
        text: include_str!("notes/regression.md"),
        errata: &[
            [r"\boldsymbol{\Lambda} \mathbf{m})", r"\boldsymbol{\Lambda} \mathbf{m}"],
            [
                r"\hat{\mathbf{m}}, \hat{\boldsymbol{\Lambda}})",
                r"\hat{\mathbf{m}}, \hat{\boldsymbol{\Lambda}}^{-1})",
            ],
            [r"\mathbf{x}_{*}, \lambda)", r"\mathbf{x}_{*}, \lambda^{-1})"],
            ["\\mathbf{m}\n\\Bigr)", "\\mathbf{m}\n\\Bigr\\}"],
        ],
        least_holding: 27,
    },
    Note {
        name: "evidence",
        text: include_str!("notes/evidence.md"),
        errata: &[
            [r"{\bf m}_N)^\top{\bf S}_0^{-1}", r"{\bf m}_N)^\top{\bf S}_N^{-1}"],
            [r"{\bf m}^\top", r"{\bf m}_N^\top"],
        ],
        least_holding: 14,
    },
];

pub fn tests() -> Vec<Trial> {
    NOTES.iter().map(|note| Trial::test(format!("notes::{}", note.name), || check(note))).collect()
}

/// The text with those edits of the alarm's best repair that lie between `start` and `end`, from
/// `start` on.
fn repaired(alarm: &Value, text: &str, start: usize, end: usize) -> Option<String> {
    let offset = |value: &Value| value.as_u64().unwrap_or_default() as usize;
    let edits = alarm["fixes"][0]["edits"].as_array()?;
    let edit =
        edits.iter().find(|it| start <= offset(&it["start"]) && offset(&it["end"]) <= end)?;
    let (before, after) = (&text[start..offset(&edit["start"])], &text[offset(&edit["end"])..end]);
    Some([before, edit["replacement"].as_str()?, after].concat())
}

fn check(note: &Note) -> Result<(), Failed> {
    let results = results("note.md", note.text)?;
    let mut alarms: Vec<_> = results.iter().filter(|it| is_alarm(it)).collect();
    for [printed, meant] in note.errata {
        let start = note.text.find(printed).ok_or(format!("`{printed}` is not in the note"))?;
        let mends = |alarm: &&Value| {
            repaired(alarm, note.text, start, start + printed.len()).is_some_and(|it| it == *meant)
        };
        if !alarms.iter().any(mends) {
            return Err(format!("no alarm turns `{printed}` into `{meant}`").into());
        }
        alarms.retain(|it| !mends(it));
    }
    if let Some(other) = alarms.first() {
        return Err(format!("a false alarm in line {}: {}", other["line"], other["message"]).into());
    }
    match results.iter().filter(|it| verdict(it) == "holds").count() {
        holding if holding < note.least_holding => Err(format!("only {holding} links hold").into()),
        _ => Ok(()),
    }
}
