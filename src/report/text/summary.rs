//! The last lines of a text report.

use annotate_snippets::renderer::{AnsiColor, Style as Ink};

use super::{Detail, Style};
use crate::report::tally::{Heading, Tally};
use crate::report::{Run, Standing, Status, count, printable};

/// With more files than this, only `--verbose` gives each a line.
const LISTED_FILES: usize = 24;

pub fn render(run: &Run, style: Style) -> String {
    let files: Vec<_> = (run.files.iter())
        .map(|it| {
            (printable(&it.file.path.to_string_lossy()), Tally::of(run.policy.file_entries(it)))
        })
        .filter(|(_, tally)| tally.links() > 0)
        .collect();
    let mut out = String::new();
    if files.len() > 1 && (files.len() <= LISTED_FILES || style.detail == Detail::Verbose) {
        let width = files.iter().map(|(path, _)| path.chars().count()).max().unwrap_or(0);
        for (path, tally) in &files {
            out += &format!("{path:width$}  {}\n", counts(tally.found(), style));
        }
        out.push('\n');
    }
    out + &totals(run, style) + &hints(run, style)
}

pub fn totals(run: &Run, style: Style) -> String {
    let tally = Tally::of(run.entries());
    let files = run.files.iter().filter(|it| run.policy.file_entries(it).next().is_some());
    let effect = run.effect.map(|it| format!("{it}\n")).unwrap_or_default();
    if tally.links() == 0 {
        return format!("{}: no link was checked\n{effect}", ending(run, &tally, style));
    }
    format!(
        "{}: {} in {}: {}\n{effect}",
        ending(run, &tally, style),
        count(tally.links(), "link"),
        count(files.count(), "file"),
        counts(tally.stated(), style),
    )
}

fn ending(run: &Run, tally: &Tally, style: Style) -> String {
    let (word, colour) = match run.status() {
        Status::Passed if run.entries().any(|entry| entry.is_alert()) => {
            ("passed with warnings", AnsiColor::Yellow)
        }
        Status::Passed if tally.unjudged > 0 => ("passed", AnsiColor::Yellow),
        Status::Passed => ("passed", AnsiColor::Green),
        Status::Failed => ("failed", AnsiColor::Red),
        Status::Trouble => ("incomplete", AnsiColor::Red),
    };
    let caveat = tally.caveat().filter(|_| run.status() == Status::Passed).unwrap_or_default();
    painted(&format!("{word}{caveat}"), colour.on_default().bold(), style)
}

fn counts(counts: impl Iterator<Item = (Heading, usize)>, style: Style) -> String {
    let phrase = |(heading, links): (Heading, usize)| {
        let ink = match heading {
            _ if links == 0 => Ink::new(),
            Heading::Regressed | Heading::Refuted | Heading::Invalid => AnsiColor::Red.on_default(),
            Heading::Suspect | Heading::Assumed | Heading::Unchecked => {
                AnsiColor::Yellow.on_default()
            }
            Heading::Proved | Heading::Verified => AnsiColor::Green.on_default(),
            Heading::Defined | Heading::Stated | Heading::Expected | Heading::Accepted => {
                Ink::new()
            }
        };
        painted(&format!("{links} {}", heading.label()), ink, style)
    };
    counts.map(phrase).collect::<Vec<_>>().join(", ")
}

fn hints(run: &Run, style: Style) -> String {
    let mut hints = String::new();
    let unexplained = (run.entries()).any(|it| it.is_unjudged() && it.standing == Standing::Passes);
    if unexplained && !matches!(style.detail, Detail::Verbose | Detail::Unchecked) {
        hints += "`--show unchecked` lists what went unjudged and why, the likeliest slip first.\n";
    }
    if run.entries().any(|entry| entry.has_file() && entry.safe_fix().is_some()) {
        hints += "`--diff` shows the repairs that are certain, and `--fix` applies them.\n";
    }
    if run
        .entries()
        .any(|entry| entry.has_file() && entry.fix(false).is_none() && entry.fix(true).is_some())
    {
        hints +=
            "With `--unsafe-fixes`, `--diff` and `--fix` take in the repairs that need your eye.\n";
    }
    hints
}

fn painted(text: &str, ink: Ink, style: Style) -> String {
    if style.colour { format!("{ink}{text}{ink:#}") } else { text.into() }
}
