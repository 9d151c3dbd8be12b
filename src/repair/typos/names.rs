//! Slips of names: one for another, and two in each other's places.

use super::{Effect, Planter, Slip, at};
use crate::repair::spelling::{Name, Parts, script_span};
use crate::syntax::{self, Kind, Letter, Node, Span};

/// Names of one side among which exchanges are tried.
const MOST_EXCHANGED: usize = 16;
const LONGEST_LABEL: usize = 24;

impl Planter<'_> {
    pub(super) fn names(&mut self, node: &Node, letter: &Letter) {
        let Parts { base, sub, .. } = Parts::of(node);
        let index = syntax::print(sub);
        let subscript = match script_span(node, sub, self.text) {
            Some(span) => span,
            None if sub.is_empty() => at(base.span.end),
            None => return,
        };
        let habits = self.model.habits;
        let is_size = |text: &str| habits.sizes.iter().any(|size| size == text);
        // The distribution under an expectation is no label.
        let is_label = |index: &str| index.len() <= LONGEST_LABEL && !index.contains('|');
        for name in habits
            .names
            .iter()
            .filter(|it| it.index == index || is_label(&it.index) && is_label(&index))
        {
            let (same_letter, same_index) = (name.letter == *letter, name.index == index);
            // The order of the partial derivatives in `u_{xy}` does not matter.
            if same_letter && !self.model.has_matrices && name.index.chars().eq(index.chars().rev())
            {
                continue;
            }
            let is_variant = name.letter.symbol == letter.symbol && (same_letter || same_index);
            let (slip, extra) = match (is_variant, name.is_near) {
                (true, is_near) => (Slip::Decoration, i32::from(!is_near)),
                (false, _) if is_size(self.source(base.span)) && is_size(&name.base) => {
                    (Slip::Index, 0)
                }
                (false, is_near) => (Slip::Symbol, if is_near { 0 } else { 7 }),
            };
            let Name { base: new_base, subscript: new_subscript, .. } = name;
            let splices = [(base.span, new_base.as_str()), (subscript, new_subscript.as_str())];
            let (extra, splices) = match (same_letter, same_index) {
                (true, true) => continue,
                (true, false) => (extra, &splices[1..]),
                (false, true) => (extra, &splices[..1]),
                (false, false) => (extra + 1, &splices[..]),
            };
            let effect = Effect::Rename(node.span, name.letter.clone(), name.index.clone());
            self.with_effect(Some(effect), |it| it.add(slip, extra, node.span, splices));
        }
    }

    /// `p(e) / p(c)` for `p(c) / p(e)`. Neighbours in a product are a slip of order.
    pub(super) fn exchanges(&mut self, row: &[Node]) {
        if !self.wants(Slip::Exchange) {
            return;
        }
        let mut spans = Vec::new();
        unraised_names(row, &mut spans);
        spans.sort_unstable();
        spans.truncate(MOST_EXCHANGED);
        for (index, &first) in spans.iter().enumerate() {
            for &second in spans[index + 1..].iter().take(3).filter(|it| it.start > first.end + 1) {
                let (a, b) = (self.source(first), self.source(second));
                if a != b && !a.eq_ignore_ascii_case(b) {
                    self.add(Slip::Exchange, 0, first, &[(first, b), (second, a)]);
                }
            }
        }
    }
}

fn unraised_names(row: &[Node], spans: &mut Vec<Span>) {
    for (at, node) in row.iter().enumerate() {
        let Parts { base, sup, .. } = Parts::of(node);
        let is_called = matches!(row.get(at + 1), Some(Node { kind: Kind::Bracket(..), .. }));
        match base.kind {
            Kind::Letter(_) if sup.is_empty() && !is_called => spans.push(node.span),
            _ => base.rows().into_iter().for_each(|inner| unraised_names(inner, spans)),
        }
    }
}
