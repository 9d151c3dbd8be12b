//! Typos applied to a link, and written out as edits of the user's file.

use std::borrow::Cow;
use std::sync::Arc;

use super::spelling::{self, Splice, spliced, squeezed};
use super::typos::{Run, Slip, Typo};
use super::wording;
use crate::finding::{Edit, Fix};
use crate::infer::Scope;
use crate::source::Place;
use crate::syntax::Span;
use crate::term::{Link, Side, Stated, Term};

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

/// Equal for the same slip made in two places: what was there, and what comes.
#[derive(PartialEq, Eq, Hash)]
pub enum Key {
    Atoms(Slip, Run, Vec<Term>),
    Text(String, String),
}

impl Change {
    fn splices(&self) -> Option<Vec<Splice>> {
        spelling::splices(&self.typo, &self.side.snippet.text)
    }

    /// The site's text before and after the edit.
    fn texts(&self) -> (&str, String) {
        let (text, site) = (&self.side.snippet.text, self.typo.site);
        (
            text.get(site.range()).unwrap_or_default(),
            spliced(text, site, &self.splices().unwrap_or_default()),
        )
    }

    /// What becomes of the typo's part.
    pub fn new_part(&self) -> Vec<Term> {
        let edited = |atoms: Vec<Term>, edit: &super::edit::Edit| {
            edit.among(atoms.clone(), &self.side.snippet).unwrap_or(atoms)
        };
        self.typo.edits.iter().fold(self.typo.part.to_vec(), edited)
    }

    pub fn key(&self) -> Key {
        if !self.typo.is_retyping() {
            return Key::Atoms(self.typo.slip, self.typo.part.clone(), self.new_part());
        }
        let (old, new) = self.texts();
        Key::Text(squeezed(old), squeezed(&new))
    }

    /// Whether it has a text, in a side whose text alone gives its term, as that of `\mathbf{a = b}` does not.
    pub fn can_be_written(&self) -> bool {
        let side = &self.side;
        self.splices().is_some()
            && (side.error().is_some() || side.read_back(side.text().into()).term == side.term)
    }

    pub fn is_in(&self, side: &Side) -> bool {
        is_same_side(&self.side, side)
    }

    pub fn place(&self) -> Place {
        self.side.snippet.place(self.typo.site)
    }

    pub fn collides_with(&self, other: &Self) -> bool {
        let meet = |a: Span, b: Span| a.start == b.start || (a.start < b.end && b.start < a.end);

        Arc::ptr_eq(&self.side.snippet, &other.side.snippet)
            && self.typo.footprint().any(|a| other.typo.footprint().any(|b| meet(a, b)))
    }

    pub fn description(&self) -> String {
        let (old, new) = self.texts();
        match self.typo.slip {
            Slip::Constant => r"add `+ \mathrm{const}`".into(),
            _ => wording::edit(old, &new),
        }
    }
}

/// The side's text with those of the changes that are in it. `None` if they do not go together.
fn changed_text(side: &Side, changes: &[&Change]) -> Option<String> {
    let mut splices = Vec::new();
    for change in changes.iter().filter(|change| change.is_in(side)) {
        splices.extend(change.splices()?);
    }
    splices.sort_by_key(|(span, _)| *span);
    spelling::are_apart(&splices).then(|| spliced(&side.snippet.text, side.span, &splices))
}

/// The side as it would be read with the changes typed into it.
pub fn changed_side(side: &Side, changes: &[&Change]) -> Side {
    let text = changes.iter().any(|it| it.is_in(side)).then(|| changed_text(side, changes));
    text.flatten().map_or_else(|| side.clone(), |text| side.read_back(text))
}

/// The side with the changes made to its term. Its text stays as it was.
pub fn edited_side(side: &Side, changes: &[&Change]) -> Side {
    let own = || changes.iter().filter(|change| change.is_in(side));
    if own().any(|change| change.typo.is_retyping()) {
        return changed_side(side, changes);
    }
    let mut edits = own().flat_map(|change| &change.typo.edits);
    let term = edits.try_fold(side.term.clone(), |term, edit| edit.applied(&term, &side.snippet));
    Side { term: term.unwrap_or_else(|| side.term.clone()), ..side.clone() }
}

/// The link and its scope, read again from their text with the changes, for a repair that is reported.
pub fn changed<'a>(link: &Link, scope: &'a Scope, changes: &[&Change]) -> (Link, Cow<'a, Scope>) {
    with_each_side(link, scope, changes, changed_side)
}

/// The same without any text, which is what a search can afford.
pub fn edited<'a>(link: &Link, scope: &'a Scope, changes: &[&Change]) -> (Link, Cow<'a, Scope>) {
    with_each_side(link, scope, changes, edited_side)
}

fn with_each_side<'a>(
    link: &Link,
    scope: &'a Scope,
    changes: &[&Change],
    changed_side: fn(&Side, &[&Change]) -> Side,
) -> (Link, Cow<'a, Scope>) {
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
    for change @ Change { side, .. } in changes {
        for (span, replacement) in &change.splices()? {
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
