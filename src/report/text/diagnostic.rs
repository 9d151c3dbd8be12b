//! One link or one problem, with the user's own lines underlined.

use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Patch, Renderer, Snippet};

use super::window::Window;
use crate::finding::Fix;
use crate::judge::Trials;
use crate::report::wording::start;
use crate::report::{Entry, Standing, printable};
use crate::source::{Place, Problem};

/// How many repairs are named after the best one.
const OTHER_REPAIRS: usize = 2;
/// The renderer follows a path with a position of its own, which in a trimmed line is not the
/// file's. It is cut off at this character, which [`printable`] leaves in no other text.
const END_OF_ORIGIN: char = '\u{ffff}';

pub fn link(entry: &Entry, trials: Trials, renderer: &Renderer) -> String {
    let level = match entry.standing {
        Standing::Fails => Level::ERROR,
        Standing::Warns => Level::WARNING,
        Standing::Expected => Level::NOTE.with_name("expected"),
        Standing::Accepted => Level::NOTE.with_name("baseline"),
        Standing::Passes => Level::NOTE,
    };
    let remark = |name: &'static str, text| Level::NOTE.with_name(name).message(text);
    let context = Some(printable(&entry.context())).filter(|context| !context.is_empty());
    let remarks = entry.remarks().into_iter().map(|(name, lines)| remark(name, lines.join("\n")));
    let main = (level.primary_title(printable(&entry.headline())).id(entry.code()))
        .elements(underlined(&marks(entry)))
        .elements(context.map(|context| remark("in", context)))
        .elements(remarks)
        .elements(entry.repeat_command(trials).map(|command| remark("repeat", command)));
    let mut groups = vec![main];
    groups.extend(repairs(&entry.finding.fixes, entry.focus()));
    render(&groups, renderer)
}

/// A link with nothing against it: its line, and its remarks.
pub fn brief(entry: &Entry) -> String {
    let remarks = entry.remarks().into_iter();
    let remarks = remarks.map(|(name, lines)| format!("    {name}: {}\n", lines.join(" ")));
    line(entry) + &remarks.collect::<String>()
}

pub fn line(entry: &Entry) -> String {
    let place = &entry.finding.place;
    let mut text = format!("{}: {}{}", origin(place), entry.label(), entry.after_label());
    let context = entry.context();
    if !context.is_empty() {
        text += &format!(" ({context})");
    }
    printable(&text) + "\n"
}

pub fn problem(problem: &Problem, renderer: &Renderer) -> String {
    let level = if problem.warning { Level::WARNING } else { Level::ERROR };
    let message = printable(problem.message.trim_end());
    let group = match &problem.place {
        Some(place) => level.primary_title(message).elements(underlined(&[(place, "")])),
        None => {
            let path = printable(&problem.path.to_string_lossy());
            Group::with_title(level.primary_title(format!("{path}: {message}")))
        }
    };
    render(&[group], renderer)
}

/// What is blamed, and the link itself unless that would underline something twice.
fn marks<'a>(entry: &Entry<'a>) -> Vec<(&'a Place, &'a str)> {
    let link = &entry.finding.place;
    let mut marks: Vec<_> =
        entry.finding.blame.iter().map(|(place, label)| (place, label.as_str())).collect();
    let touches_link = |place: &Place| {
        same_file(place, link)
            && place.range.start <= link.range.end
            && link.range.start <= place.range.end
    };
    if !marks.iter().any(|(place, _)| touches_link(place)) {
        marks.push((link, if marks.is_empty() { "" } else { "so this does not follow" }));
    }
    marks
}

/// The first mark is the primary one.
fn underlined(marks: &[(&Place, &str)]) -> Vec<Element<'static>> {
    let mut elements = Vec::new();
    for (index, (first, _)) in marks.iter().enumerate() {
        if marks[..index].iter().any(|(earlier, _)| same_file(earlier, first)) {
            continue;
        }
        let here: Vec<_> = marks.iter().filter(|(place, _)| same_file(place, first)).collect();
        let ranges: Vec<_> = here.iter().map(|(place, _)| place.range.clone()).collect();
        let window = Window::around(&first.file, &ranges);
        let annotations = here.iter().zip(window.marks).enumerate().map(|(nth, (mark, range))| {
            let kind =
                if index + nth == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            kind.span(range).label((!mark.1.is_empty()).then(|| printable(mark.1)))
        });
        let snippet = Snippet::source(window.text).line_start(window.first_line);
        let snippet = snippet.path(format!("{}{END_OF_ORIGIN}", origin(first)));
        elements.push(snippet.annotations(annotations).into());
    }
    elements
}

fn origin(place: &Place) -> String {
    let (line, column) = start(place);
    printable(&format!("{}:{line}:{column}", place.file.path.display()))
}

fn render(groups: &[Group], renderer: &Renderer) -> String {
    let rendered = renderer.render(groups);
    let mut parts = rendered.split(END_OF_ORIGIN);
    let is_position = |it: char| it == ':' || it.is_ascii_digit();
    parts.next().into_iter().chain(parts.map(|it| it.trim_start_matches(is_position))).collect()
}

/// The best repair as a patch, and the next ones by name.
fn repairs(fixes: &[Fix], focus: &Place) -> Option<Group<'static>> {
    let (best, others) = fixes.split_first()?;
    let mut group = Group::with_title(Level::HELP.secondary_title(printable(&best.message)));
    for edits in best.edits.chunk_by(|a, b| same_file(&a.place, &b.place)) {
        let first = &edits[0].place;
        let ranges: Vec<_> = edits.iter().map(|edit| edit.place.range.clone()).collect();
        let window = Window::around(&first.file, &ranges);
        let patches = edits.iter().zip(window.marks).map(|(edit, range)| {
            Patch::new(
                range,
                edit.replacement.lines().map(printable).collect::<Vec<_>>().join("\n"),
            )
        });
        if !same_file(first, focus) {
            group = group.element(Origin::path(origin(first)));
        }
        group = group
            .element(Snippet::source(window.text).line_start(window.first_line).patches(patches));
    }
    let other = |fix: &Fix| Level::HELP.with_name("or").message(printable(&fix.message));
    Some(group.elements(others.iter().take(OTHER_REPAIRS).map(other)))
}

fn same_file(a: &Place, b: &Place) -> bool {
    Arc::ptr_eq(&a.file, &b.file)
}
