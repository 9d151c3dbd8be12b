//! Typos applied to a link, and written out as edits of the user's file.

use std::borrow::Cow;
use std::sync::Arc;

use super::spelling::squeezed;
use super::typos::{Slip, Typo, spliced};
use super::wording;
use crate::finding::{Edit, Fix};
use crate::meaning::{Link, Scope, Side, Stated};
use crate::source::Place;
use crate::syntax::Span;

/// A typo in a side. Its spans are always those of the text as the author wrote it.
#[derive(Clone, Debug)]
pub struct Change {
    pub side: Side,
    /// The side is the body of a definition.
    pub in_definition: bool,
    pub typo: Typo,
}

pub fn is_same_side(a: &Side, b: &Side) -> bool {
    a.span == b.span && Arc::ptr_eq(&a.snippet, &b.snippet)
}

impl Change {
    pub fn texts(&self) -> (&str, String) {
        self.typo.texts(&self.side.snippet.text)
    }

    /// Equal for the same slip made in two places.
    pub fn key(&self) -> (Slip, String, String) {
        let (old, new) = self.texts();
        (self.typo.slip, squeezed(old), squeezed(&new))
    }

    pub fn is_in(&self, side: &Side) -> bool {
        is_same_side(&self.side, side)
    }

    pub fn place(&self) -> Place {
        self.side.snippet.place(self.typo.site)
    }

    pub fn collides_with(&self, other: &Self) -> bool {
        let meet = |a: Span, b: Span| a.start == b.start || (a.start < b.end && b.start < a.end);
        let (own, others) = (&self.typo.splices, &other.typo.splices);
        Arc::ptr_eq(&self.side.snippet, &other.side.snippet)
            && own.iter().any(|(a, _)| others.iter().any(|(b, _)| meet(*a, *b)))
    }

    pub fn description(&self) -> String {
        let (old, new) = self.texts();
        match self.typo.slip {
            Slip::Constant => r"add `+ \mathrm{const}`".into(),
            _ => wording::edit(old, &new),
        }
    }
}

/// The side's text with those of the changes that are in it; `None` if there are none.
fn changed_text(side: &Side, changes: &[&Change]) -> Option<String> {
    let own = changes.iter().filter(|change| is_same_side(&change.side, side));
    let mut splices: Vec<_> = own.flat_map(|change| &change.typo.splices).collect();
    splices.sort_by_key(|(span, _)| *span);
    (!splices.is_empty()).then(|| spliced(&side.snippet.text, side.span, splices))
}

pub fn changed_side(side: &Side, changes: &[&Change]) -> Side {
    changed_text(side, changes).map_or_else(|| side.clone(), |text| side.variant(text))
}

pub fn changed<'a>(link: &Link, scope: &'a Scope, changes: &[&Change]) -> (Link, Cow<'a, Scope>) {
    let left = changed_side(&link.left, changes);
    let is_first = is_same_side(&link.head, &link.left);
    let head = if is_first { left.clone() } else { changed_side(&link.head, changes) };
    let right = changed_side(&link.right, changes);
    let mut scope = Cow::Borrowed(scope);
    for (index, change) in changes.iter().enumerate().filter(|(_, change)| change.in_definition) {
        if !changes[..index].iter().any(|c| c.in_definition && is_same_side(&c.side, &change.side))
        {
            scope = Cow::Owned(scope.with_body(&change.side, changed_side(&change.side, changes)));
        }
    }
    if let Some(premise) = scope.premise.clone()
        && changes.iter().any(|it| it.is_in(&premise.left) || it.is_in(&premise.right))
    {
        let [left, right] = [&premise.left, &premise.right].map(|side| changed_side(side, changes));
        scope.to_mut().premise = Some(Stated { left, right, ..premise });
    }
    (Link { left, right, head, ..link.clone() }, scope)
}

/// The changes as a fix that is not yet known to be safe, unless the file cannot hold their text.
pub fn fix(changes: &[Change]) -> Option<Fix> {
    let mut edits = Vec::new();
    for Change { side, typo, .. } in changes {
        for (span, replacement) in
            typo.splices.iter().filter(|(s, r)| s.start < s.end || !r.is_empty())
        {
            let (span, replacement) = narrowed(&side.snippet.text, *span, replacement);
            edits.push(Edit {
                place: side.snippet.place(span),
                replacement: side.snippet.escape(replacement)?,
            });
        }
    }
    edits.sort_by_key(|edit| (edit.place.file.path.clone(), edit.place.range.start));
    let mut versions = versions(changes).into_iter();
    let ((before, after), elsewhere) = (versions.next()?, versions.collect());
    let message = message(changes);
    Some(Fix { message, edits, safe: false, is_contested: false, before, after, elsewhere })
}

/// Each side that is changed, as it is and as it would be.
fn versions(changes: &[Change]) -> Vec<(String, String)> {
    let all: Vec<_> = changes.iter().collect();
    let version = |(nth, Change { side, .. }): (usize, &Change)| {
        let is_new = !changes[..nth].iter().any(|earlier| is_same_side(&earlier.side, side));
        let after = changed_text(side, &all).filter(|_| is_new)?;
        Some((side.snippet.text[side.span.range()].to_owned(), after))
    };
    changes.iter().enumerate().filter_map(version).collect()
}

/// The splice without what it leaves as it was; a command is kept whole.
fn narrowed<'a>(text: &str, mut span: Span, mut replacement: &'a str) -> (Span, &'a str) {
    let is_kept = |symbol: char| !symbol.is_alphabetic() && symbol != '\\';
    while let Some(first) = text[span.range()].chars().next().filter(|first| is_kept(*first))
        && let Some(rest) = replacement.strip_prefix(first)
    {
        (span.start, replacement) = (span.start + first.len_utf8(), rest);
    }
    while let Some(last) = text[span.range()].chars().next_back().filter(|last| is_kept(*last))
        && let Some(rest) = replacement.strip_suffix(last)
    {
        (span.end, replacement) = (span.end - last.len_utf8(), rest);
    }
    (span, replacement)
}

fn message(changes: &[Change]) -> String {
    const MOST_NAMED: usize = 2;
    let mut groups: Vec<(&Change, usize)> = Vec::new();
    for change in changes {
        match groups.iter_mut().find(|(first, _)| first.key() == change.key()) {
            Some((_, count)) => *count += 1,
            None => groups.push((change, 1)),
        }
    }
    let phrase = |&(change, count): &(&Change, usize)| {
        let definition = if change.in_definition { " in the definition" } else { "" };
        let places = if count > 1 { format!(" in {count} places") } else { String::new() };
        format!("{}{definition}{places}", change.description())
    };
    let named: Vec<String> = groups.iter().take(MOST_NAMED).map(phrase).collect();
    named.join(", and ") + if groups.len() > MOST_NAMED { ", and so on" } else { "" }
}
