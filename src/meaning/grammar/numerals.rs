//! Numbers as school books write them: `2\frac{1}{2}` and `5\%`.

use crate::calculus::{Provided, Proviso};
use crate::expr::Id;
use crate::meaning::dialect;
use crate::meaning::reader::Reader;
use crate::meaning::written::rows;
use crate::syntax::{Kind, Node, Operator};

pub const PERCENT: &str = r"\%";

/// Whether a whole number and a proper fraction stand side by side.
pub fn is_mixed(whole: &Node, fraction: &Node) -> bool {
    let Kind::Fraction(above, below) = &fraction.kind else { return false };
    let parts = [std::slice::from_ref(whole), above, below].map(rows::whole_number);
    matches!(parts, [Some(1..), Some(above @ 1..), Some(below)] if above < below)
}

fn is_percent(node: &Node) -> bool {
    matches!(&node.kind, Kind::Unknown(command) if command == PERCENT)
}

/// The `100` of `\frac{3}{200} \times 100`, but not that of `\frac{3}{100}`.
fn multiplies_by_hundred(row: &[Node]) -> bool {
    let is_in_product = |term: &[Node]| {
        let term = &term[usize::from(rows::is_sign(&term[0]))..];
        let is_hundred = |at: usize| {
            let is_divisor = at > 0 && rows::operator(&term[at - 1]) == Some(Operator::Slash);
            rows::whole_number(&term[at..=at]) == Some(100) && !is_divisor
        };
        term.len() > 1 && (0..term.len()).any(is_hundred)
    };
    let is_inside = |node: &Node| match &node.kind {
        Kind::Fraction(inside, _) | Kind::Bracket(_, inside) => multiplies_by_hundred(inside),
        _ => false,
    };
    rows::terms(row).any(is_in_product) || row.iter().any(is_inside)
}

/// `100 - 35` may be a sum of percentages, but `1 - 0.35` is one of shares.
fn may_add_percentages(row: &[Node]) -> bool {
    let is_share = |node: &Node| matches!(&node.kind, Kind::Number(it) if it.trim_start_matches('0').starts_with('.'));
    let is_plain = |term: &[Node]| {
        term.iter().all(|it| rows::is_sign(it) || matches!(it.kind, Kind::Number(_)))
    };
    rows::terms(row).count() > 1 && rows::terms(row).all(is_plain) && !row.iter().any(is_share)
}

impl Reader<'_> {
    /// A hundredth. Only where a bare side is in per cent already may the sign just label the other.
    pub(super) fn percent(&mut self) -> Id {
        let is_bare = |row: &&[Node]| !rows::any(row, &mut is_percent);
        let bare: Vec<_> = self.sides().iter().map(|side| side.row()).filter(is_bare).collect();
        let head = self.chain_head().map(|side| side.row()).filter(is_bare);
        let is_converted =
            !bare.is_empty() && bare.iter().copied().chain(head).any(multiplies_by_hundred);
        let is_sum = bare.iter().any(|row| may_add_percentages(row));
        let is_label = self.scope.is_open()
            && (is_converted || is_sum)
            && self.choices.follows(&dialect::PERCENT_IS_A_LABEL);
        let factor = self.arena.fraction(1, if is_label { 1 } else { 100 });
        let unsaid = (is_label && !is_converted)
            .then(|| Proviso::Assumed("the numbers without `\\%` are percentages too".into()));
        self.granted(Provided::new(factor, unsaid))
    }
}
