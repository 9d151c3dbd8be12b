//! What `check` would print, as the editor's underlines.

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Url,
};

use super::analysis::Analysis;
use crate::report::{Entry, Rule, Standing, alerts, printable};
use crate::source::{Place, Problem};

const SOURCE: &str = "derivcheck";
const BAD_INPUT: &str = "bad-input";

/// A diagnostic, and the file or cell that it is for.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub uri: Url,
    pub diagnostic: Diagnostic,
    /// Its rule and what it underlines, which stay the same while text is typed elsewhere.
    pub gist: String,
    /// What it underlines could not be read, as is usual while that is being typed.
    pub is_malformed: bool,
}

pub fn marks(analysis: &Analysis) -> Vec<Mark> {
    let run = analysis.run();
    // A file that this one brings in speaks for itself while it is open.
    let is_ours = |entry: &&Entry| {
        let place = &entry.finding.place;
        analysis.span(place).is_some() || analysis.buffer_of(&place.file.path).is_none()
    };
    let alerts = alerts(run.entries());
    let links = alerts.iter().filter(is_ours).filter_map(|entry| of_link(analysis, entry));
    let problems = run.all_problems().into_iter().filter_map(|it| of_problem(analysis, it));
    links.chain(problems).collect()
}

/// The blamed term or, if that is in another file, the link that it spoils.
pub fn underlined<'a>(entry: &'a Entry) -> &'a Place {
    let (focus, link) = (entry.focus(), &entry.finding.place);
    if focus.file.path == link.file.path { focus } else { link }
}

pub fn of_link(analysis: &Analysis, entry: &Entry) -> Option<Mark> {
    let (finding, place) = (entry.finding, underlined(entry));
    let mut message = printable(&entry.headline());
    if let Some(fix) = finding.fixes.first() {
        message += &format!("\nhelp: {}", printable(&fix.message));
    }
    let is_apart = |other: &Place| {
        other.file.path != place.file.path
            || other.range.end < place.range.start
            || place.range.end < other.range.start
    };
    let blamed = finding.blame.iter().map(|(place, label)| (place, label.as_str()));
    let related: Vec<_> = (blamed.chain([(&finding.place, "so this does not follow")]))
        .filter(|(other, label)| is_apart(other) && !label.is_empty())
        .filter_map(|(other, label)| {
            let (location, message) = (analysis.location(other)?, printable(label));
            Some(DiagnosticRelatedInformation { location, message })
        })
        .collect();
    let fails = entry.standing == Standing::Fails;
    let mut mark = mark(analysis.location(place)?, &entry.code(), fails, message, text_at(place));
    mark.diagnostic.related_information = (!related.is_empty()).then_some(related);
    mark.is_malformed = matches!(entry.rule, Some(Rule::Invalid | Rule::Unchecked));
    Some(mark)
}

fn of_problem(analysis: &Analysis, problem: &Problem) -> Option<Mark> {
    let placed = problem.place.as_ref().and_then(|place| analysis.location(place));
    let location = placed.or_else(|| analysis.start_of(&problem.path))?;
    let message = printable(problem.message.trim_end());
    let mark = mark(location, BAD_INPUT, !problem.warning, message, &problem.message);
    Some(Mark { is_malformed: true, ..mark })
}

fn mark(location: Location, rule: &str, fails: bool, message: String, about: &str) -> Mark {
    let severity = if fails { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
    let diagnostic = Diagnostic {
        range: location.range,
        severity: Some(severity),
        code: Some(NumberOrString::String(rule.into())),
        source: Some(SOURCE.into()),
        message,
        ..Diagnostic::default()
    };
    Mark { uri: location.uri, diagnostic, gist: format!("{rule} {about}"), is_malformed: false }
}

fn text_at(place: &Place) -> &str {
    place.file.text.get(place.range.clone()).unwrap_or_default()
}
