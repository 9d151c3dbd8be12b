//! The report for a terminal: diagnostics in the manner of rustc, then a summary.

mod diagnostic;
mod summary;
mod window;

use annotate_snippets::Renderer;

use super::policy::alerts;

use super::{Entry, Run, Standing};
use crate::finding::Checked;
use crate::source::Problem;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub colour: bool,
    pub detail: Detail,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Only what fails the run, and no summary.
    Quiet,
    /// Warnings too, and the summary.
    #[default]
    Normal,
    /// Every link.
    Verbose,
    /// Only the links that may be claims, and were not judged.
    Unchecked,
}

pub fn render(run: &Run, style: Style) -> String {
    let renderer = renderer(style.colour);
    let mut out = String::new();
    for checked in run.files {
        out += &links(run, checked, style);
    }
    if style.detail == Detail::Unchecked {
        out += &unjudged(run);
    }
    for problem in run.all_problems() {
        if !(problem.warning && style.detail == Detail::Quiet) {
            out += &(diagnostic::problem(problem, &renderer) + "\n\n");
        }
    }
    if style.detail != Detail::Quiet {
        out += &summary::render(run, style);
    }
    out
}

/// The problems and the summary alone, for when the report goes elsewhere.
pub fn outline(run: &Run, colour: bool) -> String {
    let renderer = renderer(colour);
    let problems =
        run.all_problems().into_iter().map(|it| diagnostic::problem(it, &renderer) + "\n\n");
    problems.collect::<String>() + &summary::totals(run, Style { colour, detail: Detail::Normal })
}

/// One step's diagnostics, those of an expected failure included.
#[cfg(test)]
pub fn group(run: &Run, checked: &Checked, group: &crate::finding::Group) -> String {
    let entries = || run.policy.entries(checked, group);
    let mut shown = alerts(entries());
    shown.extend(entries().filter(|it| it.standing == Standing::Expected && !it.finding.repeats));
    let renderer = renderer(false);
    let rendered: Vec<_> =
        shown.iter().map(|entry| diagnostic::link(entry, run.trials, &renderer) + "\n").collect();
    rendered.join("\n")
}

pub fn problem(problem: &Problem) -> String {
    diagnostic::problem(problem, &renderer(false)) + "\n"
}

fn links(run: &Run, checked: &Checked, style: Style) -> String {
    let renderer = renderer(style.colour);
    let in_full = |entry: &Entry| diagnostic::link(entry, run.trials, &renderer) + "\n\n";
    let entries = run.policy.file_entries(checked);
    match style.detail {
        Detail::Quiet => alerts(entries.filter(|it| it.standing == Standing::Fails))
            .iter()
            .map(in_full)
            .collect(),
        Detail::Normal => {
            let alerts: String = alerts(entries).iter().map(in_full).collect();
            alerts + &refusals(run, checked)
        }
        Detail::Unchecked => String::new(),
        Detail::Verbose => {
            let (brief, full): (Vec<_>, Vec<_>) =
                entries.partition(|entry| entry.standing == Standing::Passes);
            let list: String = brief.iter().map(diagnostic::brief).collect();
            let gap = if list.is_empty() { "" } else { "\n" };
            list + gap + &full.iter().map(in_full).collect::<String>()
        }
    }
}

/// Of all files, the likeliest slip first. Where no slip was found, claims come before the rest.
fn unjudged(run: &Run) -> String {
    let mut entries: Vec<_> = run.entries().filter(Entry::is_unjudged).collect();
    let margin = |entry: &Entry| entry.finding.margin().unwrap_or(f32::INFINITY);
    let is_guess = |entry: &Entry| entry.finding.may_be_claim;
    entries.sort_by(|a, b| margin(a).total_cmp(&margin(b)).then(is_guess(a).cmp(&is_guess(b))));
    entries.iter().map(|entry| diagnostic::brief(entry) + "\n").collect()
}

/// The links that are past a limit, which no declaration would get checked.
fn refusals(run: &Run, checked: &Checked) -> String {
    const LISTED: usize = 3;
    let is_refused = |entry: &Entry| {
        entry.standing == Standing::Passes
            && entry.finding.cause.as_ref().is_some_and(|it| it.is_limit())
    };
    let refused = run.policy.file_entries(checked).filter(is_refused).take(LISTED);
    let lines: String = refused.map(|entry| diagnostic::line(&entry)).collect();
    if lines.is_empty() { lines } else { lines + "\n" }
}

fn renderer(colour: bool) -> Renderer {
    // `window` has trimmed the lines already, and keeps what the renderer's trimming would lose.
    const NEVER_TRIM: usize = 10_000;
    if colour { Renderer::styled() } else { Renderer::plain() }.term_width(NEVER_TRIM)
}
