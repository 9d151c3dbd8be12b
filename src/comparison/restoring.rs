//! Where an edit is, and the repair that puts the old text back.

use std::ops::Range;

use super::edits::Edit;
use super::macros::Definitions;
use super::statements::{Part, Statement};
use super::tokens;
use crate::finding::{self, Fix};
use crate::repair;
use crate::source::Place;
use crate::syntax::Span;

/// The edit that broke a link.
pub struct Culprit {
    pub place: Place,
    pub label: String,
    /// The formula or the macro's definition that holds it, and that as it was.
    pub within: Place,
    pub was_within: Place,
    /// What that said, unless it is the link itself.
    pub source_was: Option<String>,
    pub fix: Option<Fix>,
}

impl Culprit {
    pub fn of(edit: &Edit, link: &Statement, definitions: &Definitions) -> Self {
        let retyped: Vec<_> = edit.parts().filter(|(old, new)| old.typed != new.typed).collect();
        let in_macro = || edit.parts().find_map(|(old, new)| definitions.culprit(old, new));
        if let Some(culprit) = retyped.is_empty().then(in_macro).flatten() {
            return culprit;
        }
        let splices: Vec<_> = retyped.iter().flat_map(|(old, new)| splices(old, new)).collect();
        let first = edit.parts().next().map_or(&edit.new.parts[2], |(_, new)| new);
        let place = splices.first().map_or(first.place.clone(), Splice::changed);
        let is_own = link.parts.iter().any(|part| part.place.overlaps(&place));
        let label =
            if is_own { "this was edited" } else { "this was edited, and the link rests on it" };
        Self {
            place,
            label: label.into(),
            within: edit.new.block.clone(),
            was_within: edit.old.block.clone(),
            source_was: (!is_own).then(|| edit.old.text()),
            fix: retyped.first().and_then(|(old, new)| {
                let edits = splices.iter().map(Splice::edit).collect::<Option<_>>()?;
                Some(restoring(edits, new.excerpt.text(), old.excerpt.text()))
            }),
        }
    }
}

/// It is never safe: the author may have meant the edit, and not yet have carried it through.
pub fn restoring(edits: Vec<finding::Edit>, before: &str, after: &str) -> Fix {
    let message = format!("{}, as it was", repair::edit_in_words(before, after));
    let (before, after) = (before.into(), after.into());
    Fix { message, edits, safe: false, is_contested: false, before, after, elsewhere: Vec::new() }
}

/// Only a repair that is certain comes before the old text.
pub fn offer(old_text: Fix, fixes: &mut Vec<Fix>) {
    let result = |fix: &Fix| {
        let file = &fix.edits.first()?.place.file;
        let (mut edits, mut text) = (Vec::from_iter(&fix.edits), file.text.clone());
        edits.retain(|edit| edit.place.file.path == file.path);
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.place.range.start));
        edits.iter().for_each(|it| text.replace_range(it.place.range.clone(), &it.replacement));
        text.retain(|it| !it.is_whitespace() && !"{}".contains(it));
        Some(text)
    };
    let restored = result(&old_text);
    let is_same = |fix: &Fix| result(fix) == restored;
    let safe = usize::from(fixes.first().is_some_and(|fix| fix.safe));
    if !fixes[..safe].iter().any(is_same) {
        fixes.retain(|fix| !is_same(fix));
        fixes.insert(safe, old_text);
    }
}

/// A range of a part's text, and what stood there.
struct Splice<'a> {
    part: &'a Part,
    range: Range<usize>,
    old: &'a str,
}

/// Each reaches from one token that stayed to the next, so that the old spaces come back too.
fn splices<'a>(old: &'a Part, new: &'a Part) -> Vec<Splice<'a>> {
    let texts = [old, new].map(|part| &part.excerpt.snippet.text[part.excerpt.span.range()]);
    let [(from, old_ranges), (to, new_ranges)]: [(Vec<_>, Vec<_>); 2] =
        texts.map(|text| tokens::typed(text).into_iter().unzip());
    let between = |ranges: &[Range<usize>], hunk: Range<usize>, length: usize| {
        let start = hunk.start.checked_sub(1).map_or(0, |at| ranges[at].end);
        start..ranges.get(hunk.end).map_or(length, |next| next.start)
    };
    let splice = |(removed, added)| Splice {
        part: new,
        range: between(&new_ranges, added, texts[1].len()),
        old: &texts[0][between(&old_ranges, removed, texts[0].len())],
    };
    tokens::hunks(&from, &to).into_iter().map(splice).collect()
}

impl Splice<'_> {
    fn place(&self, range: Range<usize>) -> Place {
        let start = self.part.excerpt.span.start;
        self.part.excerpt.snippet.place(Span::new(start + range.start, start + range.end))
    }

    /// What was typed or, where something was only taken out, what stands before the gap.
    fn changed(&self) -> Place {
        let side = &self.part.excerpt.snippet.text[self.part.excerpt.span.range()];
        let text = &side[self.range.clone()];
        let end = self.range.start + text.trim_end().len();
        match text.trim().len() {
            0 => (tokens::typed(&side[..self.range.start]).pop())
                .map_or(self.part.place.clone(), |(_, before)| self.place(before)),
            length => self.place(end - length..end),
        }
    }

    fn edit(&self) -> Option<finding::Edit> {
        let snippet = Some(&self.part.excerpt.snippet).filter(|it| it.is_in_file())?;
        let replacement = snippet.escape(self.old)?;
        Some(finding::Edit { place: self.place(self.range.clone()), replacement })
    }
}
