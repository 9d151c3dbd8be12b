//! Derivatives, integrals, special functions and probability, as they are written.

mod approach;
mod density;
mod density_letters;
mod dependence;
mod derivative;
mod differential;
mod distributed;
mod evaluation;
mod events;
mod family;
mod impulse;
mod information;
mod integral;
mod integrand;
mod law;
pub mod limit;
mod moment;
mod nabla;
mod path;
mod probability;
mod quotient;
mod random;
mod randomness;
pub mod rates;
pub mod remainder;
mod restated;
mod stated;
mod sums;
#[cfg(test)]
mod tests;
pub mod transform;
mod variable;

pub use approach::Approach;
pub use family::starts_density;
pub use quotient::{is_derivative, marked_order};
pub use remainder::is_remainder;
pub use stated::{is_moment, is_moment_of_a_name};

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::{Link, Side};
use crate::calculus::{Averaging, Joint, Outcome, Provided, Proviso, Worlds, hidden_symbol};
use crate::expr::{Domain, Id, Shape, SymbolId};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::names::entry::Binding;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, placed_at};
use crate::source::Values;
use crate::syntax::{Delimiter, Kind, Mark, Node, Row, Span};

/// What one reading has learnt about its functions and random variables.
#[derive(Debug, Default)]
pub struct Calculus {
    /// The link's sides, for what only the whole link tells.
    sides: Vec<Side>,
    /// The first side of its chain.
    head: Option<Side>,
    /// Each named density that has been read.
    densities: Vec<density::Density>,
    /// A distribution is being read, which needs no variable.
    in_law: bool,
    joint: Joint,
    /// The variables on each side of the bar of each undefined density.
    terms: Vec<probability::Term>,
    /// An integral has no value but on the finite model.
    needs_points: bool,
    /// All integrals are taken on the finite model, whether or not they need it.
    prefers_points: bool,
    worlds: Worlds,
    /// What stands under each expectation whose distribution is not known.
    subscripts: Vec<(Averaging, Row)>,
    /// The parameters of the declared distributions that were used.
    parameters: BTreeSet<SymbolId>,
    /// The variables that those distributions averaged out.
    averaged: BTreeSet<SymbolId>,
    /// Hidden symbols that go with a symbol in some role, like its differential.
    companions: BTreeMap<(SymbolId, String), SymbolId>,
    remainders: Vec<remainder::Remainder>,
    signals: transform::Signals,
}

/// Whether bare letters like `Var` spell an operator.
pub fn is_operator_name(word: &str) -> bool {
    let stem = Stem::Word(word.to_owned());
    // Short names in capitals or in small letters are more often products.
    matches!(word, "KL" | "Pr" | "St" | "Ga")
        || word.len() > 2
            && (moment::Moment::named(&stem).is_some()
                || super::builtin::is_bracketed_function(word)
                || family::is_family_word(word))
}

/// Whether the row has a limit, a transform, an infinite sum or a series that is cut off.
pub fn is_worked_series(row: &[Node]) -> bool {
    let mut found = false;
    each_tail(row, &mut |tail| {
        let is_endless = rows::is_mark(&tail[0], Mark::Sum)
            && rows::unscripted(&tail[0]).2.iter().any(|it| rows::is_mark(it, Mark::Infinity));
        found |= is_endless
            || limit::is_limit(&tail[0])
            || remainder::is_remainder(tail)
            || transform::starts_transform(tail);
    });
    found
}

/// Calls `visit` with what is left of its row at each node, at any depth.
fn each_tail(row: &[Node], visit: &mut impl FnMut(&[Node])) {
    for (at, node) in row.iter().enumerate() {
        visit(&row[at..]);
        node.rows().into_iter().for_each(|inner| each_tail(inner, visit));
    }
}

impl Reader<'_> {
    /// Called before either side is read. Gives the link to read in its place.
    pub fn start_calculus<'l>(&mut self, link: &'l Link) -> Cow<'l, Link> {
        let link = self
            .differentiated(link)
            .or_else(|| self.transformed(link))
            .map_or(Cow::Borrowed(link), Cow::Owned);
        self.calculus.sides = vec![link.left.clone(), link.right.clone()];
        self.calculus.head = Some(link.head.clone());
        link
    }

    pub fn sides(&self) -> &[Side] {
        &self.calculus.sides
    }

    pub fn chain_head(&self) -> Option<&Side> {
        self.calculus.head.as_ref()
    }

    /// Asked first for every factor, since no declaration can give these another meaning.
    pub fn calculus_operator(&mut self, rest: Cursor) -> Option<Read> {
        let node = &rest[0];
        if rows::is_mark(node, Mark::Integral) {
            return Some(self.integral(rest));
        }
        if rows::is_mark(node, Mark::Sum) {
            return self
                .infinite_sum(rest)
                .or_else(|| self.sum_over_listed(rest))
                .or_else(|| self.sum_over_values(rest));
        }
        self.derivative(rest)
            .or_else(|| self.nabla(rest))
            .or_else(|| self.differential(rest))
            .or_else(|| self.evaluation(rest))
            .or_else(|| self.lettered_divergence(rest))
            .or_else(|| self.compound_density(rest))
            .or_else(|| self.conditional_probability(rest))
    }

    /// A named density, a moment or a measure of information, with the row after its name.
    pub fn statistic(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        self.named_density(head, rest)
            .or_else(|| self.moment(head, rest))
            .or_else(|| self.information(head, rest))
    }

    /// Called once both sides are read, which are the first two roots.
    pub fn finish_calculus(&mut self, roots: &mut [Id]) -> Read<()> {
        self.finish_signals(roots)?;
        self.finish_integrals()?;
        self.finish_expectations(roots)?;
        self.finish_probabilities(roots)
    }

    pub fn computed<T>(&self, outcome: Outcome<T>, span: Span) -> Read<T> {
        outcome.map_err(|reason| {
            self.unsupported(
                span,
                format!("derivcheck cannot compute {}: {reason}", self.quote(span)),
            )
        })
    }

    /// The value of a rewrite, whose conditions become the link's.
    pub fn granted(&mut self, provided: Provided) -> Id {
        let (value, provisos) = provided.guarded(&mut self.arena);
        for proviso in provisos {
            match proviso {
                Proviso::Assumed(clause) => self.assume(clause),
                Proviso::Doubted(reason) => self.doubt(reason),
                Proviso::Tested(_) => {}
            }
        }
        value
    }

    /// A failure of the whole link, which has no place of its own.
    fn link_fault(&self, reason: String) -> crate::meaning::Fault {
        self.unsupported(
            self.calculus.sides.last().map(|side| side.span).unwrap_or_default(),
            reason,
        )
    }

    /// From here on the link may be confirmed, but a difference of its sides proves nothing.
    pub(super) fn doubt(&mut self, reason: impl Into<String>) {
        self.confirm_only.get_or_insert_with(|| reason.into());
    }

    /// Calls `visit` with what is left of its row at each node of the link.
    fn scan_link(&self, mut visit: impl FnMut(&[Node])) {
        self.calculus.sides.iter().for_each(|side| each_tail(side.row(), &mut visit));
    }

    fn lacks_operand(&self, span: Span) -> crate::meaning::Fault {
        self.unsupported(span, format!("{} lacks an operand", self.quote(span)))
    }

    fn assume(&mut self, assumption: String) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    fn names_of(&self, symbols: &BTreeSet<SymbolId>) -> String {
        symbols
            .iter()
            .map(|&symbol| format!("`{}`", self.arena.symbol(symbol).name))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub(super) fn link_has(&self, mut test: impl FnMut(&[Node]) -> bool) -> bool {
        let mut found = false;
        self.scan_link(|tail| found = found || test(tail));
        found
    }

    fn companion(
        &mut self,
        symbol: SymbolId,
        role: &str,
        domain: Domain,
        shape: Shape,
    ) -> SymbolId {
        let known = self.calculus.companions.entry((symbol, role.to_owned()));
        *known.or_insert_with(|| hidden_symbol(&mut self.arena, domain, shape))
    }

    pub fn declared_values(&self, name: &Name) -> Option<&Values> {
        self.scope.entries().find_map(|entry| match &entry.binding {
            Binding::Symbol(kind, _) if entry.name == *name => Some(&kind.values),
            _ => None,
        })
    }

    /// Whether the link has a name like `x_{t-1}`, so that its `x_0` is a member of that family.
    pub fn steps_back(&self, stem: &Stem) -> bool {
        let is_earlier = |head: Head| {
            head.stem == *stem && rows::Offset::of(head.sub).is_some_and(|offset| offset.by < 0)
        };
        self.link_has(|tail| Head::of(&tail[0]).is_some_and(is_earlier))
    }
}

fn bracketed(inside: &[Node], span: Span) -> Node {
    Node { kind: Kind::Bracket(Delimiter::Round, inside.to_vec()), span }
}
