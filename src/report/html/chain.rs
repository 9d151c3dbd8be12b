//! A step or a block, typeset with a mark on every relation sign.

use std::ops::Range;
use std::sync::Arc;

use super::{class, escaped, evidence, mark, prose};
use crate::finding::{Checked, Excerpt, Group, Verdict};
use crate::report::tally::Heading;
use crate::report::wording::start;
use crate::report::{Entry, Run, Standing};
use crate::source::Place;
use crate::syntax::mathml::Formula;

pub fn card(run: &Run, checked: &Checked, group: &Group, anchor: &str) -> String {
    let entries: Vec<_> = run.policy.entries(checked, group).collect();
    let blamed = blamed(&entries);
    // A link that only repeats a typo stays folded, unless nothing else here would explain it.
    let explained = entries.iter().any(|it| is_wrong(it) && !it.finding.repeats);
    let mut rows = String::new();
    for chain in entries.chunk_by(|_, next| next.finding.continues_chain) {
        let mut first = side(&chain[0].finding.left, &blamed);
        let mut layout = "alone";
        if chain.len() > 1 {
            rows +=
                &format!("<div class=\"formula opening\">{}</div>\n", std::mem::take(&mut first));
            layout = "chained";
        }
        for entry in chain {
            let heading = Heading::of(entry);
            let open = is_wrong(entry) && !(entry.finding.repeats && explained);
            rows += &format!(
                "<details class=\"link {layout} {}\"{}><summary>\
                 <span class=\"formula\">{first}{}{}</span>\
                 <span class=\"verdict\">{}</span></summary>\n{}</details>\n",
                class(heading),
                if open { " open" } else { "" },
                sign(entry),
                side(&entry.finding.right, &blamed),
                heading.label(),
                evidence::render(entry, run.trials),
            );
        }
    }
    let note = group.note.as_ref().map(|it| format!("<p class=\"note\">{}</p>\n", prose(it)));
    format!(
        "<article id=\"{anchor}\"><h3>{}</h3>\
         <span class=\"where\">{}:{}</span>\n{}{rows}</article>\n",
        name(checked, group),
        escaped(&checked.file.path.to_string_lossy()),
        start(&group.place).0,
        note.unwrap_or_default(),
    )
}

pub fn name(checked: &Checked, group: &Group) -> String {
    match (&group.id, group.cell) {
        (Some(id), _) if checked.is_document => format!("Equation {}", escaped(id)),
        (Some(id), _) => escaped(id),
        (None, Some(cell)) => format!("Cell {cell}"),
        (None, None) => format!("Line {}", start(&group.place).0),
    }
}

fn is_wrong(entry: &Entry) -> bool {
    entry.is_alert() || entry.standing == Standing::Expected
}

fn blamed<'a>(entries: &[Entry<'a>]) -> Vec<&'a Place> {
    let of_entry = |entry: &Entry<'a>| {
        let finding = entry.finding;
        let fault = (finding.verdict == Verdict::Invalid).then_some(&finding.place);
        finding.blame.first().map(|(place, _)| place).or(fault)
    };
    entries.iter().filter(|it| is_wrong(it) && !it.finding.repeats).filter_map(of_entry).collect()
}

fn sign(entry: &Entry) -> String {
    let relation = Formula::plain(&entry.finding.sign, &entry.finding.right.snippet.macros).html();
    format!(r#"<span class="sign">{relation}{}</span>"#, mark(Heading::of(entry)))
}

fn side(Excerpt { snippet, span }: &Excerpt, blamed: &[&Place]) -> String {
    let here = blamed.iter().filter(|place| Arc::ptr_eq(&place.file, &snippet.file));
    let highlights: Vec<Range<usize>> = here.map(|place| place.range.clone()).collect();
    let locate = |span| snippet.place(span).range;
    let whole = Formula::plain(&snippet.text, &snippet.macros);
    Formula { span: *span, highlights: &highlights, locate: &locate, ..whole }.html()
}
