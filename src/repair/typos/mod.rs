//! The typo model: the small edits of a side's text that are tried as repairs and planted as mutants.

mod brackets;
mod factors;
mod names;
mod probabilities;
mod terms;

pub use probabilities::probability_at;
pub use terms::terms;

use super::spelling::{Habits, Parts, is_operator, is_transpose, runs_together};
use crate::meaning::Side;
use crate::syntax::{self, Kind, Letter, Node, Span};

/// The kinds of slip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slip {
    Sign,
    Transpose,
    Inverse,
    Square,
    /// A factor of 2 or ½, missing or extra.
    Two,
    /// A square of what may be a matrix.
    MatrixSquare,
    /// A bracket without its partner.
    Unbalanced,
    /// The right letter with the wrong subscript, accent, weight or label.
    Decoration,
    Number,
    Order,
    Index,
    /// Two names in each other's places.
    Exchange,
    Grouping,
    Symbol,
    Factor,
    Operator,
    Constant,
    Term,
}

impl Slip {
    /// With a letter, a factor or a bracket more or less, many a false formula can be made a true
    /// one. These slips are likelier than that.
    pub const fn is_common(self) -> bool {
        self.cost() <= Self::Order.cost()
    }

    /// How seldom such an edit is the true cause, rather than one that happens to fit.
    pub const fn cost(self) -> i32 {
        match self {
            Self::Sign | Self::Transpose | Self::Inverse | Self::Unbalanced => 10,
            Self::Square | Self::Two => 11,
            Self::Decoration | Self::MatrixSquare => 12,
            Self::Number | Self::Order | Self::Index => 15,
            Self::Exchange | Self::Grouping | Self::Symbol => 20,
            Self::Factor | Self::Operator => 22,
            Self::Constant | Self::Term => 28,
        }
    }
}

/// What an edit does to the value of one part, where that can be said without reading it again.
#[derive(Clone, Debug)]
pub enum Effect {
    /// The term is multiplied by a fraction.
    Scale(Span, i64, u64),
    /// The term is multiplied by the factor with this text, if that is a scalar.
    Times(Span, String),
    /// The factor gets this exponent.
    Raise(Span, i64),
    Transpose(Span),
    /// The factor loses its superscript.
    Lower(Span),
    /// The factor becomes this number.
    Number(Span, i64),
    /// The factor's letter and subscript become these.
    Rename(Span, Letter, String),
}

#[derive(Clone, Debug)]
pub struct Typo {
    pub slip: Slip,
    pub cost: i32,
    /// The part that a reader would say has changed.
    pub site: Span,
    /// The innermost term around the site, with its sign.
    pub term: Span,
    /// Replacements within the site, in order.
    pub splices: Vec<(Span, String)>,
    pub effect: Option<Effect>,
}

impl Typo {
    /// The site before and after the edit.
    pub fn texts<'a>(&self, text: &'a str) -> (&'a str, String) {
        (&text[self.site.range()], spliced(text, self.site, &self.splices))
    }
}

/// `text[span]` with the splices, which are in order and do not overlap.
pub fn spliced<'a>(
    text: &str,
    span: Span,
    splices: impl IntoIterator<Item = &'a (Span, String)>,
) -> String {
    let mut result = String::with_capacity(span.range().len() + 16);
    let mut at = span.start;
    for (replaced, replacement) in splices {
        result.extend([text.get(at..replaced.start).unwrap_or_default(), replacement]);
        at = replaced.end;
    }
    result + text.get(at..span.end).unwrap_or_default()
}

/// The most edits that are considered for one side.
const MAX_TYPOS: usize = 6000;
/// A longer side, in bytes, was not typed by hand, and each edit of it is costly.
const LONGEST_SIDE: usize = 5000;

/// What the edits of a side may be.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub habits: &'a Habits,
    /// Whether an edit of this kind and cost is wanted.
    pub admits: &'a dyn Fn(Slip, i32) -> bool,
    /// Without matrices, transposes and the order of factors change nothing.
    pub has_matrices: bool,
}

impl Model<'_> {
    /// Every edit of the side; none if its text alone does not give its nodes, as in `\mathbf{a = b}`.
    pub fn typos(self, side: &Side) -> Vec<Typo> {
        let (text, span) = (side.snippet.text.as_str(), side.span);
        let mut planter = Planter { model: self, text, term: span, typos: Vec::new() };
        match (&side.nodes, syntax::parse_row(text, span, &side.snippet.macros)) {
            _ if span.range().len() > LONGEST_SIDE => {}
            (Err(error), _) if error.is_malformed() => planter.unbalanced(span, error.span),
            (Ok(row), Ok(again)) if syntax::print(row) == syntax::print(&again) => {
                planter.row(row);
                planter.whole(row, span);
                planter.exchanges(row);
                planter.missing_terms(row, span);
            }
            _ => {}
        }
        planter.typos
    }

    /// The edit that multiplies a whole side of several terms by a fraction.
    pub fn scaling_all(self, side: &Side, (above, below): (i64, u64)) -> Option<Typo> {
        let mut planter =
            Planter { model: self, text: &side.snippet.text, term: side.span, typos: Vec::new() };
        let size = match (above.abs(), below) {
            (1, 1) => return None,
            (whole, 1) => whole.to_string(),
            (above, below) => format!(r"\frac{{{above}}}{{{below}}}"),
        };
        let opening = format!("{}{size}(", if above < 0 { "-" } else { "" });
        let slip =
            if matches!((above.abs(), below), (2, 1) | (1, 2)) { Slip::Two } else { Slip::Factor };
        let extra = 2 + 2 * i32::from(above < 0);
        planter.add(
            slip,
            extra,
            side.span,
            &[(at(side.span.start), &opening), (at(side.span.end), ")")],
        );
        planter.typos.pop().filter(|_| crate::meaning::rows::terms(side.row()).count() > 1)
    }

    /// The edit that multiplies the term at `span` by a positive fraction.
    pub fn rescaling(self, side: &Side, span: Span, by: (i64, i64)) -> Option<Typo> {
        let mut planter =
            Planter { model: self, text: &side.snippet.text, term: span, typos: Vec::new() };
        let mut rows = vec![side.row()];
        while let Some(row) = rows.pop() {
            terms(row)
                .filter(|term| Span::of(term) == span)
                .for_each(|term| planter.rescale(term, by));
            rows.extend(row.iter().flat_map(Node::rows));
        }
        planter.typos.pop()
    }
}

struct Planter<'a> {
    model: Model<'a>,
    text: &'a str,
    term: Span,
    typos: Vec<Typo>,
}

fn at(offset: usize) -> Span {
    Span::new(offset, offset)
}

impl<'a> Planter<'a> {
    fn wants(&self, slip: Slip) -> bool {
        (self.model.admits)(slip, slip.cost())
            && self.typos.len() < MAX_TYPOS
            && (self.model.has_matrices || slip != Slip::Transpose)
    }

    fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// Adds an edit that costs `extra` more than is usual for its slip.
    fn add(&mut self, slip: Slip, extra: i32, site: Span, splices: &[(Span, &str)]) {
        let cost = slip.cost()
            + extra
            + if slip == Slip::Transpose && !self.model.habits.transposes { 8 } else { 0 };
        let is_ordered = splices.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start);
        if !self.wants(slip) || !(self.model.admits)(slip, cost) || !is_ordered {
            return;
        }
        let site = splices.iter().fold(site, |site, (span, _)| site.join(*span));
        let splices = splices.iter().map(|&(span, text)| (span, self.spaced(span, text))).collect();
        self.typos.push(Typo { slip, cost, site, term: self.term, splices, effect: None });
    }

    /// Notes the effect of the edits that `plant` adds.
    fn with_effect(&mut self, effect: Option<Effect>, plant: impl FnOnce(&mut Self)) {
        let first = self.typos.len();
        plant(self);
        self.typos[first..].iter_mut().for_each(|typo| typo.effect.clone_from(&effect));
    }

    /// The replacement, with a space wherever it would run into a command.
    fn spaced(&self, span: Span, replacement: &str) -> String {
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        let first = if replacement.is_empty() { after } else { replacement };
        let space = |needed| if needed { " " } else { "" };
        [space(runs_together(before, first)), replacement, space(runs_together(replacement, after))]
            .concat()
    }

    fn replace(&mut self, slip: Slip, extra: i32, site: Span, span: Span, text: &str) {
        self.add(slip, extra, site, &[(span, text)]);
    }

    /// Removes the span, and the space after it if there is one before it too.
    fn remove(&mut self, slip: Slip, extra: i32, site: Span, span: Span) {
        let is_spaced = self.text[..span.start].ends_with([' ', '\n', '\'', '(', '{', '['])
            && self.text[span.end..].starts_with(' ')
            && span.end < site.end;
        self.replace(
            slip,
            extra,
            site,
            Span::new(span.start, span.end + usize::from(is_spaced)),
            "",
        );
    }

    /// A word to put before `offset`, set apart as the words around it are.
    fn apart(&self, word: &str, offset: usize) -> String {
        let is_coefficient = word.ends_with(|last: char| last.is_ascii_digit())
            && !word.contains(['_', '^'])
            && !self.text[offset..].starts_with('\\');
        let is_tight = is_coefficient
            || self.text[offset..].starts_with(' ')
            || !self.source(self.term).contains(' ');
        format!("{word}{}", if is_tight { "" } else { " " })
    }

    fn inside(&mut self, node: &Node) {
        let Parts { base, sub, sup } = Parts::of(node);
        match base.kind {
            Kind::Scripted { .. } => {
                self.scripts(base);
                self.inside(base);
            }
            _ => base.rows().into_iter().for_each(|row| self.row(row)),
        }
        // The subscript of an expectation names what is averaged, and is no index.
        if !crate::meaning::is_moment(std::slice::from_ref(node)) {
            self.indices(node, sub);
        }
        if is_operator(base) {
            self.indices(node, sup);
        } else if !is_transpose(sup) {
            self.exponent(node, sup);
        }
    }
}
