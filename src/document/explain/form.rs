//! What the form of a failing link says of its role.

use std::collections::BTreeSet;

use crate::alphabet::{Delimiter, Mark, Separator, Sign};
use crate::expr::{Op, SymbolId};
use crate::infer::Approach;
use crate::lower::Reading;
use crate::probe::{Probe, Probed};
use crate::term::units::DEGREE;
use crate::term::{self, Head, Link, Name, Term, notation, written};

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
    /// It gives a number to the name of an integral, a sum or a derivative that has no symbols.
    pub ends_a_calculation: bool,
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
        let tied = arena.given.bearing_on(arena, &[claim.left, claim.right]).tied_symbols(arena);
        let only = |own: &BTreeSet<_>, other| -> Vec<String> {
            own.difference(other)
                .filter(shown)
                .filter(|it| !tied.contains(it))
                .map(|&it| arena.symbol(it).name.clone())
                .collect()
        };
        let (lost, new) = match &probed.scope.premise {
            Some(_) => (Vec::new(), new_in_step(probed)),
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
            .any(|it| Head::spanning(&it.term).is_some() && !is_contraction)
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
                        .any(|it| notation::is_worked_series(&it.term))),
            is_of_defined: !is_step
                && !on_left.is_empty()
                && on_left.iter().all(|name| probed.scope.found.iter().any(|it| it.name == *name)),
            is_abstract,
            ends_a_calculation: !has_symbols
                && !is_step
                && Name::of(&probed.link.left.term).is_some()
                && (reading.definitions.iter())
                    .any(|it| written::on_line(&it.body.term).into_iter().any(is_worked_out)),
            evaluates: is_explicit
                && !is_step
                && written::on_line(&probed.link.left.term).into_iter().any(is_worked_out),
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

/// The names of a step that neither its premise nor a definition has.
pub fn new_in_step(Probed { link, scope, .. }: &Probed) -> Vec<String> {
    let before = written::variables(scope.premise.iter().flat_map(|it| [&it.left, &it.right]));
    let is_defined = |name: &Name| {
        scope.found.iter().any(|it| written::letter(&it.name) == written::letter(name))
    };
    let now = written::variables([&link.left, &link.right]).into_iter();
    now.filter(|name| !before.contains(name) && !is_defined(name))
        .map(|it| it.to_string())
        .collect()
}

/// Where the link's own sentence says that its variables tend.
pub fn tending(probed: &Probed) -> impl Iterator<Item = &Approach> {
    probed.scope.approaches.iter().filter(|it| it.is_binding)
}

fn is_worked_out(factor: &Term) -> bool {
    let has_end = factor.operator_head().is_some_and(|it| !it.unscripted().2.is_empty());
    matches!(factor.form(), term::Form::Derivative { .. })
        || [Mark::Integral, Mark::Nabla].into_iter().any(|mark| factor.is_mark(mark))
        || (factor.is_mark(Mark::Sum) && has_end)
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
    let sides = [&link.left.term, &link.right.term];
    let is_list = |term: &Term| term.pieces().iter().any(|it| it.is_separator(Separator::Comma));
    let is_mixed = |pair: &[Term]| pair[0].is_number() && pair[1].form() == term::Form::Fraction;
    let has_degrees =
        sides.iter().any(|side| side.any(&mut |it| it.form() == term::Form::Unit(DEGREE.into())));
    let mut is_unusual = |term: &Term| match (term.form(), term.word()) {
        (_, Some("sin" | "cos" | "tan")) => !has_degrees,
        (_, Some(word)) => word == "log" || word.starts_with("arc"),
        (term::Form::Bracket(_), _) => term.children().iter().any(is_list),
        _ => false,
    };
    let is_word = |term: &Term| term.inside(Delimiter::Angle).is_some_and(Term::is_number);
    let is_odd = |side: &&Term| {
        written::is_zero(side)
            || side.pieces().windows(2).any(is_mixed)
            || side.any(&mut is_unusual)
    };
    // Two antiderivatives may differ by a constant.
    let is_indefinite = |side: &Term| {
        side.has_mark(Mark::Integral)
            && !side.any(&mut |it| it.form() == term::Form::Scripted && it.is_mark(Mark::Integral))
    };
    (form.is_explicit && sides.into_iter().any(is_indefinite))
        || sides.into_iter().any(is_list)
        || sides.into_iter().any(is_word)
        || (form.has_only_numbers && (is_remarked || sides.iter().any(is_odd)))
}
