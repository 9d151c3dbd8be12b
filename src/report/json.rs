//! The JSON report. Fields may be added, but none removed or changed: scripts read them.

use serde_json::{Map, Value as Json, json};

use super::tally::{VERDICTS, verdict_name};
use super::wording::{start, value_text};
use super::{Entry, Rule, Run, Standing};
use crate::finding::{Cause, Effect, Fix, Given, Story};
use crate::judge::{Counterexample, Number, Value};
use crate::source::{Place, Problem};

const VERSION: u32 = 1;

pub fn render(run: &Run) -> String {
    let problems = |warning: bool| -> Vec<Json> {
        run.all_problems().into_iter().filter(|it| it.warning == warning).map(problem).collect()
    };
    let links_with = |verdict| run.entries().filter(|it| it.finding.verdict == verdict).count();
    let summary: Map<_, _> =
        VERDICTS.iter().map(|&it| (verdict_name(it).into(), links_with(it).into())).collect();
    let mut report = json!({"version": VERSION, "seed": run.trials.seed});
    report["results"] = run.entries().map(|entry| result(&entry)).collect();
    report["errors"] = problems(false).into();
    report["warnings"] = problems(true).into();
    report["summary"] = summary.into();
    report["change"] = run.effect.map(effect).into();
    format!("{report:#}\n")
}

fn effect(effect: &Effect) -> Json {
    json!({
        "since": effect.revision,
        "newly_checked": effect.newly_checked,
        "broken": effect.broken,
        "no_longer_checked": effect.no_longer_checked,
    })
}

fn result(entry: &Entry) -> Json {
    let finding = entry.finding;
    let (line, column) = start(&finding.place);
    let blame = finding.blame.iter().map(|(place, label)| {
        let (line, column) = start(place);
        let mut blamed = bytes(place);
        blamed["line"] = line.into();
        blamed["column"] = column.into();
        blamed["label"] = label.as_str().into();
        blamed
    });
    let proof = finding
        .proof
        .as_ref()
        .map(|it| json!({"laws": it.laws, "conditions": it.conditions_in_words()}));
    json!({
        "file": finding.place.file.path.to_string_lossy(),
        "step": finding.step,
        "link": finding.link,
        "line": line,
        "column": column,
        "cell": entry.group.cell,
        "verdict": verdict_name(finding.verdict),
        "message": entry.lapse_headline().unwrap_or_else(|| finding.message.clone()),
        "fails": entry.standing == Standing::Fails,
        "rule": entry.rule.map(Rule::name),
        "lint": finding.lint,
        "may_be_claim": entry.is_unjudged(),
        "expected_failure": entry.standing == Standing::Expected,
        "in_baseline": entry.standing == Standing::Accepted,
        "lhs": finding.left.text(),
        "relation": finding.sign,
        "rhs": finding.right.text(),
        "was": finding.lapse.as_ref().map(|it| &it.was),
        "waiver": entry.waiver(),
        "trials": finding.trials,
        "assumptions": finding.assumed(),
        "given": finding.given.iter().map(given).collect::<Json>(),
        "guesses": finding.all_guesses(),
        "notes": finding.all_notes(),
        "proof": proof,
        "counterexample": finding.counterexample.as_ref().map(counterexample),
        "blame": blame.collect::<Json>(),
        "cause": finding.cause.as_ref().map(Cause::name),
        "declare": entry.unblocking(),
        "stories": finding.stories.iter().map(story).collect::<Json>(),
        "repeats": finding.repeats,
        "fixes": finding.fixes.iter().map(fix).collect::<Json>(),
    })
}

fn given(Given { text, place }: &Given) -> Json {
    json!({"text": text, "file": place.file.path.to_string_lossy(), "line": start(place).0})
}

fn story(story: &Story) -> Json {
    let rounded = |number: f32| (f64::from(number) * 100.0).round() / 100.0;
    let reasons = story
        .reasons
        .iter()
        .map(|it| json!({"name": it.name, "times": rounded(it.times), "cost": rounded(it.cost)}));
    json!({"slip": story.is_slip, "moves": story.moves, "cost": rounded(story.cost), "reasons": reasons.collect::<Json>()})
}

fn problem(problem: &Problem) -> Json {
    let (line, column) = problem.place.as_ref().map(start).unzip();
    let file = problem.path.to_string_lossy();
    json!({"file": file, "line": line, "column": column, "message": problem.message})
}

fn fix(fix: &Fix) -> Json {
    let edits = fix.edits.iter().map(|edit| {
        let mut range = bytes(&edit.place);
        range["replacement"] = edit.replacement.as_str().into();
        range
    });
    json!({"message": fix.message, "safe": fix.safe, "edits": edits.collect::<Json>()})
}

fn bytes(Place { file, range }: &Place) -> Json {
    json!({
        "file": file.path.to_string_lossy(),
        "start": file.byte_offset(range.start),
        "end": file.byte_offset(range.end),
    })
}

fn counterexample(example: &Counterexample) -> Json {
    let sizes = example.sizes.iter().map(|(name, size)| (name.clone(), Json::from(*size)));
    let mut fields = Map::from_iter([("sizes".into(), sizes.collect())]);
    fields.extend(point(&example.values, &example.lhs, &example.rhs));
    if let Some(second) = &example.second_point {
        fields
            .insert("second_point".into(), point(&second.values, &second.lhs, &second.rhs).into());
    }
    fields.into()
}

fn point(values: &[(String, Value)], lhs: &Value, rhs: &Value) -> Map<String, Json> {
    let fields = [
        ("values", values.iter().map(|(name, it)| (name.clone(), value(it))).collect()),
        ("lhs", value(lhs)),
        ("rhs", value(rhs)),
        // The sides may differ by less than a double can show.
        ("lhs_text", value_text(lhs).into()),
        ("rhs_text", value_text(rhs).into()),
    ];
    fields.into_iter().map(|(name, field)| (name.into(), field)).collect()
}

fn value(value: &Value) -> Json {
    let row = |numbers: &Vec<Number>| numbers.iter().map(number).collect::<Json>();
    match value {
        Value::Scalar(scalar) => number(scalar),
        Value::Vector(numbers) => row(numbers),
        Value::Matrix(rows) => rows.iter().map(row).collect(),
    }
}

/// JSON has no infinity, so a number too large for a double is given as its text.
fn number(number: &Number) -> Json {
    const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
    match number.approximate {
        huge if !huge.is_finite() => number.text.as_str().into(),
        whole if whole.fract() == 0.0 && whole.abs() < EXACT_INTEGERS => (whole as i64).into(),
        other => other.into(),
    }
}
