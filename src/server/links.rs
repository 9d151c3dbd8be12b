//! Which link or symbol the cursor is on.

use std::ops::Range;

use super::analysis::Analysis;
use super::diagnostics::underlined;
use crate::finding::{Excerpt, Finding, Symbol};
use crate::report::{Entry, Heading};
use crate::source::Place;
use crate::syntax::Span;

/// Without the space around it.
pub fn place_of(side: &Excerpt) -> Place {
    let range = side.span.range();
    let text = side.snippet.text.get(range.clone()).unwrap_or_default();
    let end = range.start + text.trim_end().len();
    side.snippet.place(Span::new(end - text.trim().len(), end))
}

/// The relation's sign or, if a macro writes that, all that stands between the sides.
pub fn relation(finding: &Finding) -> Option<Place> {
    let Finding { left, right, sign, .. } = finding;
    let end = right.span.range().start;
    let is_one_formula = std::sync::Arc::ptr_eq(&left.snippet, &right.snippet);
    let start = if is_one_formula { left.span.range().end } else { 0 };
    let between = right.snippet.text.get(start..end).filter(|text| !text.trim().is_empty())?;
    let written = between.rfind(sign.as_str()).filter(|_| !sign.is_empty());
    let range = written.map_or(start..end, |at| start + at..start + at + sign.len());
    Some(right.snippet.place(Span::new(range.start, range.end)))
}

/// The link at an offset of the buffer's contents, and the piece of it that is there. A side that
/// two links share counts for the one that it ends.
pub fn at(analysis: &Analysis, offset: usize) -> Option<(Entry<'_>, Place)> {
    let pieces: [fn(&Entry) -> Option<Place>; 4] = [
        |entry| relation(entry.finding),
        |entry| entry.is_alert().then(|| underlined(entry).clone()),
        |entry| Some(place_of(&entry.finding.right)),
        |entry| Some(place_of(&entry.finding.left)),
    ];
    let is_here = |place: &Place| analysis.span(place).is_some_and(|it| it.contains(&offset));
    pieces.into_iter().find_map(|piece| {
        analysis.own_entries().find_map(|entry| Some((entry, piece(&entry).filter(is_here)?)))
    })
}

/// The innermost symbol at an offset, the link in which it stands, and its place there.
pub fn symbol_at(analysis: &Analysis, offset: usize) -> Option<(Entry<'_>, &Symbol, &Place)> {
    let uses = analysis.own_entries().flat_map(|entry| {
        let symbols = entry.finding.symbols.iter();
        symbols.flat_map(move |symbol| symbol.uses.iter().map(move |place| (entry, symbol, place)))
    });
    let here = uses.filter(|it| analysis.span(it.2).is_some_and(|span| span.contains(&offset)));
    here.min_by_key(|it| it.2.range.len())
}

/// The links that a selection touches, or whose blamed terms it does.
pub fn touching<'a>(analysis: &'a Analysis, selection: &Range<usize>) -> Vec<Entry<'a>> {
    let meets = |span: Range<usize>| span.start <= selection.end && selection.start <= span.end;
    let is_touched = |entry: &Entry| {
        let Finding { left, right, place, blame, .. } = entry.finding;
        let sides = analysis.span(&place_of(left)).zip(analysis.span(&place_of(right)));
        let places = blame.iter().map(|(place, _)| place).chain([place]);
        sides.is_some_and(|(left, right)| meets(left.start..right.end))
            || places.filter_map(|place| analysis.span(place)).any(meets)
    };
    analysis.own_entries().filter(is_touched).collect()
}

/// With no assumption.
pub fn holds(entry: &Entry) -> bool {
    matches!(Heading::of(entry), Heading::Proved | Heading::Verified)
        && !entry.finding.internal_error
}
