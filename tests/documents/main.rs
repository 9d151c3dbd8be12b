//! Short posts with the verdict that each link must get, one named test a post.

mod lints;
mod notes;
mod slips;

use std::error::Error;
use std::path::Path;
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Post {
    text: String,
    /// One word a link. `holds` is proved or verified outright, and `assumed` under a condition.
    verdicts: String,
    /// What some message, assumption, guess, note or fix must say.
    #[serde(default)]
    says: Vec<String>,
    /// All that the links were given, in order.
    given: Option<Vec<String>>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut tests = notes::tests();
    tests.extend(lints::tests()?);
    for topic in [
        "definitions",
        "equations",
        "kinds",
        "cases",
        "denials",
        "facts",
        "inequalities",
        "stances",
        "limits",
        "alarms",
        "notation",
        "independence",
    ] {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/documents/{topic}.toml"));
        for (name, post) in std::fs::read_to_string(path)?.parse::<toml::Table>()? {
            let post: Post = post.try_into()?;
            tests.push(Trial::test(format!("{topic}::{name}"), move || check(&post)));
        }
    }
    for entry in
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/documents/slips"))?
    {
        let path = entry?.path();
        let topic = path.file_stem().unwrap_or_default().display().to_string();
        for (name, text) in std::fs::read_to_string(&path)?.parse::<toml::Table>()? {
            let text: String = text.try_into()?;
            tests.push(Trial::test(format!("slips::{topic}::{name}"), move || {
                slips::check(&name, &text)
            }));
        }
    }
    tests.push(Trial::test("undischarged", undischarged));
    libtest_mimic::run(&Arguments::from_args(), tests).exit()
}

fn report(name: &str, text: &str) -> Result<Value, Failed> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(name);
    std::fs::write(&path, text)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_derivcheck"));
    let output = command
        .args(["check", "--format", "json", "--trials", "32", "--no-cache"])
        .arg(path)
        .output()?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn results(name: &str, text: &str) -> Result<Vec<Value>, Failed> {
    Ok(report(name, text)?["results"].as_array().ok_or("the report has no results")?.clone())
}

fn check(post: &Post) -> Result<(), Failed> {
    let results = results("post.md", &post.text)?;
    let verdicts = results.iter().map(verdict).collect::<Vec<_>>().join(" ");
    if verdicts != post.verdicts {
        return Err(format!("expected `{}`, got `{verdicts}`", post.verdicts).into());
    }
    let given = results.iter().filter_map(|it| it["given"].as_array()).flatten();
    let given: Vec<_> = given.filter_map(|it| it["text"].as_str()).collect();
    if let Some(expected) = post.given.as_ref().filter(|it| **it != given) {
        return Err(format!("expected to be given {expected:?}, got {given:?}").into());
    }
    let remarks = |result: &Value| {
        ["message", "given", "assumptions", "guesses", "notes", "fixes"]
            .map(|it| result[it].to_string())
    };
    let said = results.iter().flat_map(remarks).collect::<String>().replace(r"\\", r"\");
    match post.says.iter().find(|words| !said.contains(*words)) {
        Some(words) => Err(format!("nothing says {words:?} in {said}").into()),
        None => Ok(()),
    }
}

/// Steps for which it matters whether they are unchecked, assumed or passed outright.
fn undischarged() -> Result<(), Failed> {
    let results = results("steps.toml", include_str!("undischarged.toml"))?;
    let is_as_named =
        |it: &&Value| it["step"].as_str().is_some_and(|id| id.starts_with(verdict(it)));
    match results.iter().find(|it| !is_as_named(it)) {
        Some(result) => Err(format!("{} is {}", result["step"], verdict(result)).into()),
        None if results.is_empty() => Err("no step was read".into()),
        None => Ok(()),
    }
}

fn is_alarm(result: &Value) -> bool {
    matches!(verdict(result), "refuted" | "invalid" | "suspect")
}

fn verdict(result: &Value) -> &str {
    match result["verdict"].as_str().unwrap_or_default() {
        "proved" | "verified" if result["assumptions"][0].is_null() => "holds",
        "proved" | "verified" => "assumed",
        other => other,
    }
}
