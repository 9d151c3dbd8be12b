//! Slips of brackets: a pair missing or extra, and one without its partner.

use super::{Planter, Slip, Typo};
use crate::bind::atoms_of;
use crate::repair::atoms::{is_factor, parts, terms};
use crate::repair::edit::{Edit, at, closer, is_label};
use crate::repair::phrase::HALF;
use crate::repair::spelling::runs_together;
use crate::syntax::Span;
use crate::term::{Call, Form, Term};

const PAIRS: [(&str, &str); 3] = [(r"\{", r"\}"), ("(", ")"), ("[", "]")];
/// The most terms that a missing pair of brackets is taken to hold.
const MAX_GROUPED_TERMS: usize = 4;

impl Planter<'_> {
    /// Brackets from within one term to the end of a later one, as `a (b + c)` for `a b + c`.
    pub(super) fn groupings(&mut self, terms: &[&[Term]]) {
        if !self.wants(Slip::Grouping) {
            return;
        }
        for (index, term) in terms.iter().enumerate() {
            for (more, later) in terms[index + 1..].iter().take(MAX_GROUPED_TERMS - 1).enumerate() {
                let part = terms[index..index + more + 2].concat();
                let first = term.iter().find(|atom| is_factor(atom)).unwrap_or(&term[0]);
                let opens = term.iter().skip(1).map(|atom| (atom, &later[later.len() - 1]));
                let closes = later.iter().rev().skip(1).filter(|atom| is_factor(atom));
                for (first, last) in opens.chain(closes.map(|atom| (first, atom))) {
                    let (first, last) = (first.clone(), last.clone());
                    self.add(
                        Slip::Grouping,
                        0,
                        &part,
                        [Edit::Enclose { first, last, lead: None, script: None }],
                    );
                }
            }
        }
    }

    /// A closing bracket one term too early or too late, as `(a + b) + c` for `(a + b + c)`.
    pub(super) fn misplaced_closer(&mut self, bracket: &Term, next_term: Option<&[Term]>) {
        let is_plain = bracket.form() != Form::Scripted && self.wants(Slip::Grouping);
        let Some(call) = Call::of(bracket).filter(|_| is_plain && is_written_out(bracket)) else {
            return;
        };
        let inside = atoms_of(call.inside);
        let all: Vec<_> = terms(&inside).collect();
        let after = |term: &[Term]| Edit::Close {
            bracket: bracket.clone(),
            after: term[term.len() - 1].clone(),
        };
        if let [.., before, _] = all[..] {
            // Nobody brackets one letter.
            let extra = if all.len() == 2 && before.len() == 1 { 6 } else { -1 };
            self.add_to_term(Slip::Grouping, extra, after(before));
        }
        if let Some(next) = next_term {
            self.add(Slip::Grouping, -1, &[&self.term, next].concat(), [after(next)]);
        }
    }

    /// `(8 x)^3` for `8 x^3`.
    pub(super) fn narrow_power(&mut self, factors: &[Term]) {
        if let [first, .., last] = factors
            && factors.len() <= 3
            && factors.iter().all(is_factor)
            && let (_, _, power) = parts(last)
            && !power.is_empty()
            && !power.is_transpose()
            && !is_label(power)
        {
            self.add_to_term(Slip::Grouping, 0, Edit::Spread(first.clone(), last.clone()));
        }
    }

    pub(super) fn without_brackets(&mut self, atom: &Term) {
        let is_long = Call::of(atom).is_some_and(|call| atoms_of(call.inside).len() > 1);
        if is_long && is_written_out(parts(atom).0) {
            self.add_to_atom(Slip::Grouping, 0, atom, Edit::Unbracket(atom.clone()));
        }
    }

    /// Braces with nothing in them, from which a half was lost.
    pub(super) fn empty_braces(&mut self, side: Span) {
        for (offset, _) in self.source(side).match_indices('{') {
            let start = side.start + offset + 1;
            if self.source(Span::new(start, side.end)).trim_start().starts_with('}') {
                self.retype(Slip::Two, 0, side, at(start), &HALF.text());
            }
        }
    }

    fn retype(&mut self, slip: Slip, oddness: i32, site: Span, span: Span, text: &str) {
        if self.admits(slip, oddness) {
            self.typos
                .push(Typo { oddness, ..Typo::retyping(slip, site.join(span), span, text.into()) });
        }
    }

    /// Edits of a side that does not parse. The fault is only where the imbalance came to light.
    pub(super) fn unbalanced(&mut self, side: Span, fault: Span) {
        let text = self.source(side);
        let offsets = |bracket: &'static str| {
            let found = text.match_indices(bracket).map(|(offset, _)| offset);
            found.filter(move |&offset| {
                !matches!(bracket, "{" | "}") || !text[..offset].ends_with('\\')
            })
        };
        let surplus =
            |(open, close)| offsets(open).count() as isize - offsets(close).count() as isize;
        for pair @ (open, close) in PAIRS.into_iter().chain([("{", "}")]) {
            let (extra, missing) = match surplus(pair) {
                0 => continue,
                1.. => (open, close),
                _ => (close, open),
            };
            for offset in offsets(extra) {
                let span = Span::new(side.start + offset, side.start + offset + extra.len());
                let distance = i32::from(span.end != fault.end);
                let site = self.with_size(span);
                self.retype(Slip::Unbalanced, distance + 1, site, site, "");
                for other in PAIRS.into_iter().filter(|other| surplus(*other) * surplus(pair) < 0) {
                    let replacement = if extra == open { other.0 } else { other.1 };
                    self.retype(
                        Slip::Unbalanced,
                        distance + i32::from(extra == open),
                        site,
                        span,
                        replacement,
                    );
                }
            }
            for offset in self.joints(side, missing == close) {
                let start =
                    self.snippet.text[side.start..offset].trim_end().rfind(char::is_whitespace);
                let site = Span::new(start.map_or(side.start, |space| side.start + space), offset);
                let in_group = self.snippet.text[offset..].starts_with('}')
                    || self.snippet.text[..offset].ends_with('{');
                self.retype(
                    Slip::Unbalanced,
                    2 + 2 * i32::from(in_group),
                    site,
                    at(offset),
                    missing,
                );
            }
        }
    }

    /// A bracket with any `\left` or `\Bigr` before it.
    fn with_size(&self, bracket: Span) -> Span {
        let before = self.snippet.text[..bracket.start].trim_end();
        let stem = before.trim_end_matches(|symbol: char| symbol.is_ascii_alphabetic());
        let name = before[stem.len()..].to_lowercase();
        let is_size =
            stem.ends_with('\\') && (name == "left" || name == "right" || name.starts_with("big"));
        Span::new(if is_size { stem.len() - 1 } else { bracket.start }, bracket.end)
    }

    /// Where a bracket could be put without splitting a command, a number or a script.
    fn joints(&self, side: Span, closing: bool) -> Vec<usize> {
        let is_joint = |&offset: &usize| {
            let (before, after) = self.snippet.text.split_at(offset);
            let is_hugging = if closing {
                !before.ends_with(char::is_whitespace) && offset > side.start
            } else {
                !after.starts_with(char::is_whitespace) && offset < side.end
            };
            let next = after.chars().next().filter(|_| offset < side.end).unwrap_or(' ');
            let in_number =
                before.ends_with(|last: char| last.is_ascii_digit()) && next.is_ascii_digit();
            is_hugging
                && !in_number
                && !before.ends_with(['\\', '^', '_'])
                && !matches!(next, '{' | '_')
                && self.with_size(at(offset)).start == offset
                && !runs_together(before, after)
        };
        let offsets =
            (side.start..=side.end).filter(|&offset| self.snippet.text.is_char_boundary(offset));
        offsets.filter(is_joint).collect()
    }
}

/// Whether both halves stand in the text around what they hold, as they do not in a macro's body.
fn is_written_out(bracket: &Term) -> bool {
    let inside = &bracket.children()[0];
    !inside.is_empty()
        && bracket.span().start < inside.span().start
        && !closer(bracket).range().is_empty()
}
