//! What the form of a failing link says of its role.

use std::collections::BTreeSet;

use crate::document::written;
use crate::expr::{Op, SymbolId};
use crate::meaning::{Approach, Head, Link, Name, Reading, rows};
use crate::probe::{Probe, Probed};
use crate::syntax::{Delimiter, Kind, Mark, Node, Separator, Sign};

/// What the likeliest failing reading shows of the link.
#[derive(Default)]
pub struct Form {
    /// The symbols that only the left side has, and only the right.
    pub lost: Vec<String>,
    pub new: Vec<String>,
    pub is_balanced: bool,
    pub has_symbols: bool,
    pub has_only_numbers: bool,
    pub is_declared: bool,
    pub is_explicit: bool,
    pub is_abstract: bool,
    pub evaluates: bool,
    /// It has a series, a limit or a transform, or it gives a law.
    pub expands: bool,
    /// Each name on its left side stands for a definition that was used.
    pub is_of_defined: bool,
}

impl Form {
    pub fn of(probed: &Probed) -> Self {
        let Some(reading) = probed.reading().filter(|_| probed.fails()) else {
            return Self::default();
        };
        let Reading { arena, claim, .. } = reading;
        let shown =
            |symbol: &&SymbolId| !arena.symbol(**symbol).hidden && !claim.relation.needs_wrt();
        let [left, right] = [claim.left, claim.right].map(|side| arena.symbols_in(&[side]));
        let only = |own: &BTreeSet<_>, other| -> Vec<String> {
            own.difference(other).filter(shown).map(|&it| arena.symbol(it).name.clone()).collect()
        };
        let (lost, new) = match &probed.scope.premise {
            Some(premise) => {
                let before = written::variables([&premise.left, &premise.right]);
                let mut now = written::variables([&probed.link.left, &probed.link.right]);
                now.retain(|name| {
                    !before.contains(name)
                        && !probed
                            .scope
                            .found
                            .iter()
                            .any(|it| written::letter(&it.name) == written::letter(name))
                });
                (Vec::new(), now.iter().map(ToString::to_string).collect())
            }
            None => {
                // The parameters of a stated law are not new where a moment is worked out.
                let laws = probed.scope.random.iter().map(|(_, law)| law);
                let parameters: Vec<_> =
                    written::variables(laws.filter(|_| reading.confirm_only.is_some()))
                        .iter()
                        .map(Name::to_string)
                        .collect();
                let (mut lost, mut new) = (only(&left, &right), only(&right, &left));
                if new.iter().any(|it| parameters.contains(it)) {
                    new.retain(|it| !parameters.contains(it));
                    lost.clear();
                }
                // What tends somewhere is not missing from a side that is cut off before it.
                lost.retain(|name| !tending(probed).any(|it| it.is_of(name)));
                new.retain(|name| !tending(probed).any(|it| it.is_of(name)));
                (lost, new)
            }
        };
        let (is_step, on_left) =
            (probed.scope.premise.is_some(), written::variables([&probed.link.left]));
        let nodes = arena.reachable(&[claim.left, claim.right]);
        let is_abstract = reading.confirm_only.is_some();
        let is_sure = |name: &Name| !arena.symbols().any(|(_, it)| it.name == name.to_string());
        // A name is given one value after another, in examples and cases.
        let is_contraction = reading.definitions.is_empty()
            && nodes.iter().any(|&id| matches!(arena.op(id), Op::Sum(_)));
        let names_a_value = [&probed.link.left, &probed.link.right]
            .iter()
            .any(|it| Head::spanning(it.row()).is_some() && !is_contraction)
            || !written::variables([&probed.link.left, &probed.link.right]).iter().all(is_sure);
        let is_explicit =
            !is_abstract && !nodes.iter().any(|&id| matches!(arena.op(id), Op::Apply(_)));
        let has_symbols = !left.is_empty()
            || !right.is_empty()
            || tending(probed).next().is_some()
            || nodes.iter().any(|&id| matches!(arena.op(id), Op::Size(_)));
        Self {
            is_balanced: lost.is_empty() && new.is_empty() && has_symbols && !is_step,
            lost,
            new,
            has_symbols,
            has_only_numbers: !has_symbols && !names_a_value,
            is_declared: probed.scope.has_declarations()
                && reading.guessed.is_empty()
                && !is_abstract
                && !is_step,
            is_explicit,
            expands: !is_step
                && (probed.link.sign == Sign::Distributed
                    || [&probed.link.left, &probed.link.right]
                        .iter()
                        .any(|it| crate::meaning::is_worked_series(it.row()))),
            is_of_defined: !is_step
                && !on_left.is_empty()
                && on_left.iter().all(|name| probed.scope.found.iter().any(|it| it.name == *name)),
            is_abstract,
            evaluates: is_explicit && !is_step && probed.link.left.row().iter().any(is_worked_out),
        }
    }

    /// Symbols that cancel on the left are not missing on the right.
    pub fn forget_what_cancels(&mut self, probed: &Probed, probe: &Probe) {
        let is_asked = self.is_explicit && !self.lost.is_empty();
        let Some(Reading { arena, claim, .. }) = probed.reading().filter(|_| is_asked) else {
            return;
        };
        let mut lost = arena.symbols_in(&[claim.left]);
        lost.retain(|it| self.lost.contains(&arena.symbol(*it).name));
        if probe.is_free_of(arena, claim.left, lost) {
            self.lost.clear();
            self.is_balanced = self.new.is_empty();
        }
    }
}

/// Where the link's own sentence says that its variables tend.
pub fn tending(probed: &Probed) -> impl Iterator<Item = &Approach> {
    probed.scope.approaches.iter().filter(|it| it.is_binding)
}

fn is_worked_out(node: &Node) -> bool {
    crate::meaning::is_derivative(node)
        || [Mark::Integral, Mark::Nabla].into_iter().any(|mark| rows::is_mark(node, mark))
        || (rows::is_mark(node, Mark::Sum) && !rows::unscripted(node).2.is_empty())
}

/// Whether more than layout and punctuation follows the right side in its row.
pub fn has_remark(link: &Link, latex: &str) -> bool {
    let rest = latex.get(link.right.span.end..).unwrap_or_default();
    let row = rest.split(r"\\").next().unwrap_or_default().split('=').next().unwrap_or_default();
    let is_bracketed = row.contains('(') && row.contains(['<', '>']);
    let commands = row
        .split('\\')
        .skip(1)
        .map(|it| it.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default());
    is_bracketed
        || commands.into_iter().any(|it| {
            matches!(
                it,
                "text"
                    | "mathrm"
                    | "mbox"
                    | "textrm"
                    | "because"
                    | "pmod"
                    | "mod"
                    | "bmod"
                    | "eqref"
                    | "ref"
                    | "forall"
                    | "in"
            )
        })
}

/// Whether a link may follow a convention: a list, a word of digits, logarithms to another
/// base, angles in degrees, a mixed fraction, entrywise products or a finite field.
pub fn may_be_conventional(link: &Link, is_remarked: bool, form: &Form) -> bool {
    let sides = [link.left.row(), link.right.row()];
    let is_list = |row: &[Node]| row.iter().any(|node| rows::is_separator(node, Separator::Comma));
    let is_unusual = |node: &Node| match &node.kind {
        Kind::Word(word) => {
            matches!(word.as_str(), "log" | "sin" | "cos" | "tan") || word.starts_with("arc")
        }
        Kind::Bracket(_, inside) => is_list(inside),
        _ => false,
    };
    let is_word = |row: &[Node]| {
        matches!(row, [Node { kind: Kind::Bracket(Delimiter::Angle, digits), .. }]
            if matches!(digits[..], [Node { kind: Kind::Number(_), .. }]))
    };
    let is_mixed = |pair: &[Node]| {
        matches!((&pair[0].kind, &pair[1].kind), (Kind::Number(_), Kind::Fraction(..)))
    };
    let is_odd = |row: &&[Node]| {
        written::is_zero(row)
            || row.windows(2).any(is_mixed)
            || rows::any(row, &mut |it| is_unusual(it))
    };
    // Two antiderivatives may differ by a constant.
    let is_indefinite = |row: &[Node]| {
        rows::any(row, &mut |it| it.rows().is_empty() && rows::is_mark(it, Mark::Integral))
            && !rows::any(row, &mut |it| rows::is_mark(it, Mark::Integral) && !it.rows().is_empty())
    };
    (form.is_explicit && sides.into_iter().any(is_indefinite))
        || sides.into_iter().any(is_list)
        || sides.into_iter().any(is_word)
        || (form.has_only_numbers && (is_remarked || sides.iter().any(is_odd)))
}
