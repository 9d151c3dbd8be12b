//! What the page shows of a check.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::project::{Document, Project, cleaned};
use super::sheet::Sheet;
use super::{kinds, sizes};
use crate::finding::{Checked, Finding, Fix, Group};
use crate::report::html::parts;
use crate::report::{DEFAULT_TRIALS, Entry, Heading, Run, Standing, slashed};
use crate::source::{Place, Problem};

pub fn of(project: &Project, documents: &[Document], checked: Vec<Checked>) -> Json {
    let mut stretches: Vec<_> = checked.into_iter().flat_map(stretches).collect();
    let mut findings = by_file(&mut stretches);
    let is_read = |sheet: &&Sheet| documents.iter().any(|it| it.reads(sheet));
    let file = |sheet: &Sheet| {
        let mut findings = findings.remove(&sheet.path).unwrap_or_default();
        sizes::name_alike(&mut findings, sheet.text);
        let kinds = kinds::table(sheet, documents, &findings);
        json!({"name": sheet.name, "format": sheet.format, "kinds": kinds})
    };
    let files: Json = project.sheets.iter().filter(is_read).map(file).collect();

    let loaded = || documents.iter().map(|it| &it.loaded);
    let missing: BTreeMap<_, _> =
        loaded().flat_map(|it| &it.missing).map(|(place, path)| (cleaned(path), place)).collect();
    let is_of_missing = |place: &Place| {
        let mut missing = loaded().flat_map(|it| &it.missing);
        missing.any(|(it, _)| it.file.path == place.file.path && it.range == place.range)
    };
    let problems: Vec<_> = loaded().flat_map(|it| it.problems.clone()).collect();
    let run = Run { problems: &problems, ..Run::new(&stretches, DEFAULT_TRIALS) };
    let problems = run.all_problems().into_iter();
    let problems = problems.filter(|it| !it.place.as_ref().is_some_and(is_of_missing));
    let missing = missing
        .iter()
        .map(|(path, place)| json!({"name": slashed(path), "spot": project.spot(place)}));
    json!({
        "roots": documents.iter().filter_map(|it| project.sheet_at(&it.path)).map(|it| it.name).collect::<Json>(),
        "files": files,
        "doubt": project.doubt(),
        "totalsHtml": parts::totals(&run),
        "problems": problems.map(|it| problem(project, it)).collect::<Json>(),
        "missing": missing.collect::<Json>(),
        "cards": cards(project, &run),
    })
}

/// A document's results in reading order, cut wherever another file starts.
fn stretches(mut whole: Checked) -> Vec<Checked> {
    let groups = std::mem::take(&mut whole.groups);
    let model = Checked { problems: Vec::new(), ..whole.clone() };
    let mut stretches = vec![whole];
    for group in groups.into_iter().filter(|it| !it.findings.is_empty()) {
        let file = group.place.file.clone();
        match stretches.last_mut().filter(|last| last.file.path == file.path) {
            Some(last) => last.groups.push(group),
            None => stretches.push(Checked { file, groups: vec![group], ..model.clone() }),
        }
    }
    stretches
}

fn by_file(stretches: &mut [Checked]) -> BTreeMap<PathBuf, Vec<&mut Finding>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for Checked { file, groups, .. } in stretches {
        let findings = groups.iter_mut().flat_map(|group| &mut group.findings);
        files.entry(cleaned(&file.path)).or_default().extend(findings);
    }
    files
}

fn problem(project: &Project, problem: &Problem) -> Json {
    let place = problem.place.as_ref();
    json!({
        "file": project.sheet_at(&problem.path).map_or(slashed(&problem.path), |it| it.name.into()),
        "line": place.map(|it| it.line()),
        "spot": place.map(|it| project.spot(it)),
        "severity": if problem.warning { "warning" } else { "error" },
        "message": problem.message,
    })
}

fn cards(project: &Project, run: &Run) -> Json {
    let groups = run.files.iter().flat_map(|file| file.groups.iter().map(move |it| (file, it)));
    let card = |(nth, (checked, group)): (usize, (&Checked, &Group))| {
        let links = run.policy.entries(checked, group).map(|entry| link(project, &entry));
        json!({
            "file": project.sheet_at(&checked.file.path).map_or("", |it| it.name),
            "html": parts::card(run, checked, nth, group),
            "links": links.collect::<Json>(),
        })
    };
    groups.enumerate().map(card).collect()
}

fn link(project: &Project, entry: &Entry) -> Json {
    let finding = entry.finding;
    let severity = match entry.standing {
        _ if finding.repeats => None,
        Standing::Fails => Some("error"),
        Standing::Warns => Some("warning"),
        _ => None,
    };
    let fix = |fix: &Fix| {
        let edits = fix.edits.iter().map(|edit| {
            project.sheet_at(&edit.place.file.path)?.edit_of_file(&edit.place, &edit.replacement)
        });
        let edits: Option<Vec<_>> = edits.collect();
        json!({"message": fix.message, "isCertain": fix.safe, "edits": edits})
    };
    json!({
        "verdict": format!("{:?}", finding.verdict).to_lowercase(),
        "claim": claim(entry),
        "assumptions": finding.assumed(),
        "message": entry.headline(),
        "severity": severity,
        "spot": project.spot(&finding.place),
        "focus": project.spot(entry.focus()),
        "fixes": finding.fixes.iter().map(fix).collect::<Json>(),
    })
}

/// Under which words the headline counts a link. A definition, for one, claims nothing.
fn claim(entry: &Entry) -> Option<&'static str> {
    match Heading::of(entry) {
        Heading::Unchecked => Some("unjudged"),
        Heading::Assumed => Some("assumed"),
        Heading::Expected => Some("expected"),
        _ if entry.is_alert() => Some("wrong"),
        Heading::Proved | Heading::Verified => Some("holds"),
        _ => None,
    }
}
