//! Slips of brackets: a pair missing or extra, and one without its partner.

use super::terms::{is_factor, terms};
use super::{Planter, Slip, at};
use crate::repair::spelling::{Parts, runs_together};
use crate::syntax::{Delimiter, Kind, Node, Span};

const PAIRS: [(&str, &str); 3] = [(r"\{", r"\}"), ("(", ")"), ("[", "]")];
/// The most terms that a missing pair of brackets is taken to hold.
const MAX_GROUPED_TERMS: usize = 4;

impl Planter<'_> {
    /// Brackets from within one term to the end of a later one, as `a (b + c)` for `a b + c`.
    pub(super) fn groupings(&mut self, terms: &[&[Node]]) {
        if !self.wants(Slip::Grouping) {
            return;
        }
        for (index, term) in terms.iter().enumerate() {
            for later in terms[index + 1..].iter().take(MAX_GROUPED_TERMS - 1) {
                let site = Span::of(term).join(Span::of(later));
                let opens = term.iter().skip(1).map(|node| (node.span.start, site.end));
                let closes = later.iter().rev().skip(1).filter(|node| is_factor(node));
                let first =
                    term.iter().find(|node| is_factor(node)).map_or(site.start, |n| n.span.start);
                for (open, close) in opens.chain(closes.map(|node| (first, node.span.end))) {
                    self.add(Slip::Grouping, 0, site, &[(at(open), "("), (at(close), ")")]);
                }
            }
        }
    }

    /// A closing bracket one term too early or too late, as `(a + b) + c` for `(a + b + c)`.
    pub(super) fn misplaced_closer(&mut self, node: &Node, next_term: Option<&[Node]>) {
        let Kind::Bracket(Delimiter::Round | Delimiter::Square | Delimiter::Curly, inside) =
            &node.kind
        else {
            return;
        };
        let (inner, all) = (Span::of(inside), terms(inside).collect::<Vec<_>>());
        if inside.is_empty() || inner.end >= node.span.end {
            return;
        }
        let (closer, site) = (Span::new(inner.end, node.span.end), self.term);
        let text = self.source(closer);
        if let [.., before, _] = all[..] {
            // Nobody brackets one letter.
            let extra = if all.len() == 2 && before.len() == 1 { 6 } else { -1 };
            self.add(
                Slip::Grouping,
                extra,
                site,
                &[(at(Span::of(before).end), text), (closer, "")],
            );
        }
        if let Some(next) = next_term {
            self.add(Slip::Grouping, -1, site, &[(closer, ""), (at(Span::of(next).end), text)]);
        }
    }

    pub(super) fn without_brackets(&mut self, node: &Node) {
        let base = Parts::of(node).base;
        if let Kind::Bracket(Delimiter::Round | Delimiter::Square | Delimiter::Curly, inside) =
            &base.kind
            && inside.len() > 1
        {
            let (outer, inner) = (base.span, Span::of(inside));
            let ends = [Span::new(outer.start, inner.start), Span::new(inner.end, outer.end)];
            if ends.iter().all(|end| end.start < end.end) {
                self.add(Slip::Grouping, 0, node.span, &ends.map(|end| (end, "")));
            }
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
                self.remove(Slip::Unbalanced, distance + 1, site, site);
                for other in PAIRS.into_iter().filter(|other| surplus(*other) * surplus(pair) < 0) {
                    let replacement = if extra == open { other.0 } else { other.1 };
                    self.replace(
                        Slip::Unbalanced,
                        distance + i32::from(extra == open),
                        site,
                        span,
                        replacement,
                    );
                }
            }
            for offset in self.joints(side, missing == close) {
                let start = self.text[side.start..offset].trim_end().rfind(char::is_whitespace);
                let site = Span::new(start.map_or(side.start, |space| side.start + space), offset);
                let in_group =
                    self.text[offset..].starts_with('}') || self.text[..offset].ends_with('{');
                self.replace(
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
        let before = self.text[..bracket.start].trim_end();
        let stem = before.trim_end_matches(|symbol: char| symbol.is_ascii_alphabetic());
        let name = before[stem.len()..].to_lowercase();
        let is_size =
            stem.ends_with('\\') && (name == "left" || name == "right" || name.starts_with("big"));
        Span::new(if is_size { stem.len() - 1 } else { bracket.start }, bracket.end)
    }

    /// Where a bracket could be put without splitting a command, a number or a script.
    fn joints(&self, side: Span, closing: bool) -> Vec<usize> {
        let is_joint = |&offset: &usize| {
            let (before, after) = self.text.split_at(offset);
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
        let offsets = (side.start..=side.end).filter(|&offset| self.text.is_char_boundary(offset));
        offsets.filter(is_joint).collect()
    }
}
