//! One self-contained page: no script, and nothing fetched.

mod chain;
mod evidence;

#[cfg(any(feature = "web", test))]
pub mod parts;

use super::tally::{Heading, Tally};
use super::wording::start;
use super::{Entry, Run, Standing, Status, count};
use crate::alphabet::printable::escaped;
use crate::finding::{Checked, Group};
use crate::source::Problem;

/// With more files than this, each starts folded.
const OPEN_FILES: usize = 12;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"#;

pub fn render(run: &Run) -> String {
    let tally = Tally::of(run.entries());
    let headline = headline(run, &tally);
    let files: Vec<_> =
        run.files.iter().enumerate().filter(|(_, it)| !it.groups.is_empty()).collect();
    let open = files.len() <= OPEN_FILES;
    let sections: String =
        files.iter().map(|&(nth, checked)| file(run, nth, checked, open)).collect();
    format!(
        r#"{HEAD}<title>derivcheck: {headline}</title>
<style>
{style}</style>
</head>
<body>
<header>
<p class="product">derivcheck</p>
<h1>{headline}</h1>
<p class="scope">{links} in {files}{effect}</p>
{bar}
{legend}
</header>
<main>
{problems}{attention}{sections}</main>
<footer>derivcheck {version}, seed {seed}, up to {trials} a link.
<b>Proved</b> holds for all sizes, <b>verified</b> held in every random trial, and
<b>not checked</b> says nothing either way. Select a line for its details.</footer>
</body>
</html>
"#,
        style = include_str!("report.css"),
        links = count(tally.links(), "link"),
        files = count(files.len(), "file"),
        effect = run.effect.map(|it| escaped(&format!("; {it}"))).unwrap_or_default(),
        bar = bar(&tally),
        legend = legend(tally.stated()),
        problems = problems(&run.all_problems()),
        attention = attention(run),
        version = env!("CARGO_PKG_VERSION"),
        seed = run.trials.seed,
        trials = count(run.trials.count, "trial"),
    )
}

fn headline(run: &Run, tally: &Tally) -> String {
    match (run.status(), tally.failing, run.entries().filter(Entry::is_alert).count()) {
        (Status::Trouble, ..) => "The check is incomplete".into(),
        (_, 0, 0) => format!("No link fails{}", tally.caveat().unwrap_or_default()),
        (_, 0, 1) => "1 link needs a look".into(),
        (_, 0, doubtful) => format!("{doubtful} links need a look"),
        (_, 1, _) => "1 link fails".into(),
        (_, failing, _) => format!("{failing} links fail"),
    }
}

fn bar(tally: &Tally) -> String {
    let part =
        |(heading, links)| format!(r#"<i class="{}" style="flex:{links}"></i>"#, class(heading));
    format!(
        r#"<div class="bar" aria-hidden="true">{}</div>"#,
        tally.found().map(part).collect::<String>()
    )
}

fn legend(counts: impl Iterator<Item = (Heading, usize)>) -> String {
    let item = |(heading, links): (Heading, usize)| {
        format!(
            r#"<span class="{}">{} {links} {}</span> "#,
            class(heading),
            mark(heading),
            heading.label()
        )
    };
    format!(r#"<span class="legend">{}</span>"#, counts.map(item).collect::<String>())
}

fn problems(problems: &[&Problem]) -> String {
    if problems.is_empty() {
        return String::new();
    }
    let item = |problem: &&Problem| {
        let (level, heading) = if problem.warning {
            ("Warning", Heading::Suspect)
        } else {
            ("Error", Heading::Invalid)
        };
        let line = problem.place.as_ref().map(|it| format!(":{}", start(it).0)).unwrap_or_default();
        format!(
            "<li class=\"{}\"><b>{level}</b> <span class=\"where\">{}{line}</span><p>{}</p></li>\n",
            class(heading),
            escaped(&problem.path.to_string_lossy()),
            prose(&problem.message),
        )
    };
    let items: String = problems.iter().map(item).collect();
    format!(
        "<section id=\"problems\"><h2>Problems with the input</h2><ul>\n{items}</ul></section>\n"
    )
}

/// The steps with a failure, then those with a suspect, then those that only need an assumption.
fn attention(run: &Run) -> String {
    let mut cards = Vec::new();
    for (file, checked) in run.files.iter().enumerate() {
        for (nth, group) in checked.groups.iter().enumerate() {
            if let Some(standing) = alert(run, checked, group) {
                cards.push((standing, chain::card(run, checked, group, &anchor(file, nth))));
            }
        }
    }
    if cards.is_empty() {
        return String::new();
    }
    cards.sort_by_key(|card| card.0);
    let cards: String = cards.into_iter().map(|card| card.1).collect();
    format!("<section id=\"attention\"><h2>Needs attention</h2>\n{cards}</section>\n")
}

fn file(run: &Run, file: usize, checked: &Checked, open: bool) -> String {
    let card = |(nth, group): (usize, &Group)| match alert(run, checked, group) {
        None => chain::card(run, checked, group, &anchor(file, nth)),
        Some(_) => {
            let (anchor, name) = (anchor(file, nth), chain::name(checked, group));
            format!("<a class=\"moved\" href=\"#{anchor}\">↑ {name} needs attention</a>\n")
        }
    };
    let path = escaped(&checked.file.path.to_string_lossy());
    let heading = match &checked.title {
        Some(title) => format!(r#"<h2>{}</h2><span class="where">{path}</span>"#, prose(title)),
        None => format!("<h2>{path}</h2>"),
    };
    let groups = checked.groups.iter().enumerate().filter(|(_, group)| !group.findings.is_empty());
    format!(
        "<details class=\"file\"{}><summary>{heading}{}</summary>\n{}</details>\n",
        if open { " open" } else { "" },
        legend(Tally::of(run.policy.file_entries(checked)).found()),
        groups.map(card).collect::<String>(),
    )
}

/// How urgent the group is, the most urgent least.
fn alert(run: &Run, checked: &Checked, group: &Group) -> Option<(Standing, bool)> {
    let urgency = |entry: Entry| (entry.standing, Heading::of(&entry) == Heading::Assumed);
    run.policy.entries(checked, group).filter(|it| it.is_alert()).map(urgency).min()
}

fn anchor(file: usize, group: usize) -> String {
    format!("step-{}-{}", file + 1, group + 1)
}

fn class(heading: Heading) -> &'static str {
    look(heading).0
}

fn mark(heading: Heading) -> String {
    format!(r#"<b class="mark" aria-hidden="true">{}</b>"#, look(heading).1)
}

/// A class for the colour, and a sign of its own for those who cannot tell the colours apart.
fn look(heading: Heading) -> (&'static str, &'static str) {
    match heading {
        Heading::Regressed | Heading::Refuted => ("refuted", "✕"),
        Heading::Invalid => ("invalid", "!"),
        Heading::Suspect => ("suspect", "?"),
        Heading::Proved => ("proved", "✓"),
        Heading::Verified => ("verified", "✓"),
        Heading::Assumed => ("assumed", "if"),
        Heading::Defined => ("defined", "d"),
        Heading::Stated => ("stated", "s"),
        Heading::Expected => ("expected", "✕"),
        Heading::Accepted => ("accepted", "b"),
        Heading::Unchecked => ("unchecked", "–"),
    }
}

/// A sentence, in which backquotes enclose code.
fn prose(text: &str) -> String {
    prose_with(text, code)
}

fn prose_with(text: &str, quoted: impl Fn(&str) -> String) -> String {
    let last = text.matches('`').count();
    let part = |(nth, part): (usize, &str)| match nth % 2 {
        0 => escaped(part),
        _ if nth == last => format!("`{}", escaped(part)),
        _ => quoted(part),
    };
    text.split('`').enumerate().map(part).collect()
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}
