//! What a lint has found, and the edit that would mend it.

use crate::syntax::Span;
use crate::term::{Side, Term};

#[derive(Clone, Debug)]
pub struct Alarm {
    pub side: Side,
    pub span: Span,
    pub message: String,
    /// Pieces of the side's text in order, each with its replacement. There are none if the
    /// mistake stands inside a macro, or nothing shows what was meant.
    pub repair: Vec<(Span, String)>,
}

impl Alarm {
    pub(super) fn new(side: &Side, span: Span, message: String) -> Self {
        Self { side: side.clone(), span, message, repair: Vec::new() }
    }

    /// With `new` in the place of each of the terms.
    pub(super) fn replacing<'t>(self, old: impl IntoIterator<Item = &'t Term>, new: &str) -> Self {
        let splice = |old: &Term| {
            typed(&self.side, old)?;
            Some((old.span(), fitted(&self.side.snippet.text, old.span(), new)))
        };
        let mut repair: Vec<_> =
            old.into_iter().map(splice).collect::<Option<_>>().unwrap_or_default();
        repair.sort();
        repair.dedup();
        Self { repair, ..self }
    }

    /// With `new` in the place of this text, unless that leaves the side malformed.
    pub(super) fn splicing(self, span: Span, new: &str) -> Self {
        let (text, whole) = (&self.side.snippet.text, self.side.span);
        let mended = text.get(whole.start..span.start).zip(text.get(span.end..whole.end));
        let is_sound = mended.is_some_and(|(before, after)| {
            self.side.read_back([before, new, after].concat()).error().is_none()
        });
        Self { repair: Vec::from_iter(is_sound.then(|| (span, new.into()))), ..self }
    }

    pub(super) fn inserting(self, at: usize, new: &str) -> Self {
        let is_glued = self.side.snippet.text.get(..at).is_some_and(ends_in_command)
            && new.starts_with(is_letter);
        self.splicing(Span::new(at, at), &format!("{}{new}", if is_glued { " " } else { "" }))
    }
}

/// The author's text of a part of the side, unless a macro makes that stand for more.
fn typed<'s>(side: &'s Side, part: &Term) -> Option<&'s str> {
    let text = side.snippet.text.get(part.span().range())?;
    (side.read_back(text.into()).term == *part).then_some(text)
}

/// A part of the side in the author's spelling, or else in the usual one.
pub(super) fn spelling(side: &Side, part: &Term) -> String {
    let is_plain = |text: &&str| !text.contains(['&', '\n']);
    typed(side, part).filter(is_plain).map_or_else(|| part.to_string(), Into::into)
}

/// With the braces or spaces that keep `new` apart from the text around the span.
fn fitted(text: &str, span: Span, new: &str) -> String {
    let (before, after) = (&text[..span.start], &text[span.end..]);

    let is_one_token = new.chars().count() == 1
        || new.strip_prefix('\\').is_some_and(|name| name.chars().all(is_letter));
    if before.trim_end().ends_with(['_', '^']) && !is_one_token {
        return format!("{{{new}}}");
    }
    let gap = |left, right: &str| {
        if ends_in_command(left) && right.starts_with(is_letter) { " " } else { "" }
    };
    [gap(before, new), new, gap(new, after)].concat()
}

fn is_letter(symbol: char) -> bool {
    symbol.is_ascii_alphabetic()
}

fn ends_in_command(text: &str) -> bool {
    text.ends_with(is_letter) && text.trim_end_matches(is_letter).ends_with('\\')
}
