//! Slips in what a probability is conditioned on.

use super::{Planter, Slip, at};
use crate::meaning::rows::{self, Call};
use crate::meaning::{Head, Name};
use crate::syntax::{Kind, Node, Span};

/// The bracket of the `p(…)` that the row starts with.
pub fn probability_at(row: &[Node]) -> Option<Call<'_>> {
    Head::of(row.first()?).filter(|head| head.stem.is_probability())?;
    Call::at(&row[1..])
        .filter(|call| call.arguments().iter().all(|it| it.len() == 1 && Name::of(it).is_some()))
}

impl Planter<'_> {
    pub(super) fn events(&mut self, call: &Call) {
        for node in call.inside {
            if let Kind::Letter(letter) = rows::unscripted(node).0 {
                self.names(node, letter);
                self.inside(node);
            }
        }
    }

    pub(super) fn conditions(&mut self, factors: &[Node]) {
        let Some(call) = probability_at(factors) else { return };
        let (site, arguments, end) =
            (Span::of(&factors[..2]), call.arguments(), Span::of(call.inside).end);
        if factors.len() > 2 || self.term != site {
            self.remove(Slip::Factor, -1, self.term, site);
        }
        let given = call
            .conditional()
            .map_or(0, |(_, given)| rows::split(given, crate::syntax::Separator::Comma).count());
        for at in (arguments.len() - given..arguments.len()).filter(|at| *at > 0) {
            let (before, own) = (Span::of(arguments[at - 1]), Span::of(arguments[at]));
            let span = arguments.get(at + 1).map_or(Span::new(before.end, own.end), |next| {
                Span::new(own.start, Span::of(next).start)
            });
            self.replace(Slip::Decoration, 0, site, span, "");
        }
        let habits = self.model.habits;
        let own: Vec<_> = arguments.iter().map(|it| self.source(Span::of(it))).collect();
        for name in habits.events.iter().filter(|it| !own.contains(&it.as_str())) {
            let lead = if given > 0 { ", " } else { r" \mid " };
            self.replace(
                Slip::Decoration,
                if given > 0 { 0 } else { 5 },
                site,
                at(end),
                &format!("{lead}{name}"),
            );
        }
    }
}
