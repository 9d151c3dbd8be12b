//! What the page shows of a check.

use serde_json::{Value as Json, json};

use super::kinds;
use super::sheet::Sheet;
use crate::finding::{Checked, Fix};
use crate::report::html::parts;
use crate::report::{DEFAULT_TRIALS, Entry, Run, Standing};
use crate::source::Problem;

pub fn of(sheet: &Sheet, files: &[Checked]) -> Json {
    let run = Run { problems: &sheet.loaded.problems, ..Run::new(files, DEFAULT_TRIALS) };
    let groups = files.iter().flat_map(|file| file.groups.iter().map(move |group| (file, group)));
    let groups = groups.filter(|(_, group)| !group.findings.is_empty());
    let cards = groups.enumerate().map(|(nth, (checked, group))| {
        let links = run.policy.entries(checked, group).map(|entry| link(sheet, &entry));
        json!({"html": parts::card(&run, checked, nth, group), "links": links.collect::<Json>()})
    });
    let problem = |problem: &Problem| {
        json!({
            "range": problem.place.as_ref().map(|place| sheet.range(place)),
            "severity": if problem.warning { "warning" } else { "error" },
            "message": problem.message,
        })
    };
    json!({
        "format": sheet.format,
        "headline": parts::headline(&run),
        "totalsHtml": parts::totals(&run),
        "problemsHtml": parts::problems(&run),
        "problems": run.all_problems().into_iter().map(problem).collect::<Json>(),
        "cards": cards.collect::<Json>(),
        "kinds": kinds::table(sheet, files),
    })
}

fn link(sheet: &Sheet, entry: &Entry) -> Json {
    let finding = entry.finding;
    let severity = match entry.standing {
        _ if finding.repeats => None,
        Standing::Fails => Some("error"),
        Standing::Warns => Some("warning"),
        _ => None,
    };
    let fix = |fix: &Fix| {
        let edits = fix.edits.iter().map(|edit| sheet.edit(&edit.place, &edit.replacement));
        let edits: Option<Vec<_>> = edits.collect();
        json!({"message": fix.message, "isCertain": fix.safe, "edits": edits})
    };
    json!({
        "verdict": format!("{:?}", finding.verdict).to_lowercase(),
        "assumptions": finding.assumptions,
        "message": entry.headline(),
        "severity": severity,
        "range": sheet.range(&finding.place),
        "focus": sheet.range(entry.focus()),
        "fixes": finding.fixes.iter().map(fix).collect::<Json>(),
    })
}
