//! JUnit XML: a suite for each file, and a case for each link.

use std::path::Path;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::wording::start;
use super::{Entry, Rule, Run, Standing, printable, slashed};
use crate::source::Problem;

pub fn render(run: &Run) -> Result<String, String> {
    let mut report = Report::new("derivcheck");
    for checked in run.files.iter().filter(|checked| !checked.groups.is_empty()) {
        let mut suite = TestSuite::new(name_of(&checked.file.path));
        suite.add_test_cases(run.policy.file_entries(checked).map(|entry| link_case(&entry)));
        report.add_test_suite(suite);
    }
    let errors: Vec<_> = run.all_problems().into_iter().filter(|it| !it.warning).collect();
    if !errors.is_empty() {
        let mut suite = TestSuite::new("bad input");
        suite.add_test_cases(errors.into_iter().map(problem_case));
        report.add_test_suite(suite);
    }
    if let Some(effect) = run.effect {
        let mut suite = TestSuite::new("change");
        suite.set_system_out(effect.to_string());
        report.add_test_suite(suite);
    }
    let xml = report.to_string().map_err(|error| error.to_string())?;
    Ok(xml.lines().map(with_skipped).collect())
}

/// The writer counts skipped cases as `disabled`, which Jenkins's schema refuses.
fn with_skipped(line: &str) -> String {
    let is_suite = line.trim_start().starts_with("<testsuite ");
    line.replacen(" disabled=\"", " skipped=\"", usize::from(is_suite)) + "\n"
}

fn link_case(entry: &Entry) -> TestCase {
    let mut status = match (entry.standing, entry.rule) {
        (_, Some(Rule::InternalError)) => TestCaseStatus::non_success(NonSuccessKind::Error),
        (Standing::Fails, _) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        (Standing::Accepted, _)
        | (_, Some(Rule::Unchecked | Rule::Suspect | Rule::NoLongerChecked)) => {
            TestCaseStatus::skipped()
        }
        _ => TestCaseStatus::success(),
    };
    let (line, column) = start(&entry.finding.place);
    let file = name_of(&entry.checked.file.path);
    let description = format!("{file}:{line}:{column}: {}", entry.explanation());
    status.set_message(printable(&entry.headline()));
    if entry.standing == Standing::Fails {
        status.set_type(entry.label()).set_description(description.as_str());
    }
    // CI services follow a case by its name, and a step's id outlasts its line.
    let name = match &entry.group.id {
        Some(id) if !entry.checked.is_document => format!("{id}, link {}", entry.finding.link),
        _ => format!("line {line}, column {column}"),
    };
    let mut case = TestCase::new(printable(&name), status);
    case.set_classname(file);
    if matches!(entry.standing, Standing::Warns | Standing::Expected) {
        case.set_system_out(description);
    }
    case
}

fn problem_case(problem: &Problem) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_type("bad-input").set_message(printable(&problem.message));
    let name = match problem.place.as_ref().map(start) {
        Some((line, column)) => format!("line {line}, column {column}"),
        None => "file".into(),
    };
    let mut case = TestCase::new(name, status);
    case.set_classname(name_of(&problem.path));
    case
}

fn name_of(path: &Path) -> String {
    printable(&slashed(path))
}
