//! What a lint sees: a formula, and the formulas around it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tokens::{self, Token};
use super::uses::{self, Use};
use crate::alphabet::Sign;
use crate::source::Snippet;
use crate::term::{Name, Side, Stem, Term};

/// A longer formula was not typed by hand, and comparing its parts would take long.
const MOST_TOKENS: usize = 4000;
/// Formulas on either side of one in which a name counts as used.
const NEAR: usize = 40;
/// Formulas within the text on either side of one, which may say what its letters are.
const BESIDE: usize = 6;

pub struct Formula {
    pub snippet: Arc<Snippet>,
    pub is_display: bool,
    pub section: usize,
    pub chains: Vec<Chain>,
    pub lints_off: Vec<String>,
}

pub struct Chain {
    pub sides: Vec<Side>,
    pub signs: Vec<Sign>,
    /// Its first side is the last one of the chain before.
    pub resumes: bool,
    /// It only gives a reason or a range for what precedes it.
    pub is_aside: bool,
    /// A word or an arrow leads into it.
    pub is_led: bool,
}

/// A side, with what the lints ask of it.
pub struct Row<'f> {
    pub side: &'f Side,
    pub term: &'f Term,
    pub chain: usize,
    /// Its place in that chain.
    pub at: usize,
    pub uses: Vec<Use<'f>>,
    pub tokens: Vec<Token<'f>>,
}

impl Row<'_> {
    pub fn has_free(&self, name: &Name) -> bool {
        self.uses.iter().any(|it| it.name == *name && !it.is_bound)
    }

    /// In any font and with any scripts, bound or free.
    pub fn has_symbol(&self, name: &Name) -> bool {
        self.uses.iter().any(|it| uses::symbol(&it.name) == uses::symbol(name))
    }
}

pub struct Indexed<'f> {
    pub formula: &'f Formula,
    pub sides: Vec<Row<'f>>,
    /// How often each stem stands in it, without a subscript and with one.
    counts: FxHashMap<Stem, [usize; 2]>,
}

impl<'f> Indexed<'f> {
    pub fn of(formula: &'f Formula) -> Self {
        let mut sides = Vec::new();
        for (chain, Chain { sides: own, resumes, .. }) in formula.chains.iter().enumerate() {
            for (at, side) in own.iter().enumerate().skip(usize::from(*resumes)) {
                let (term, tokens) = (&side.term, tokens::of(&side.term));
                sides.push(Row { side, term, chain, at, uses: Vec::new(), tokens });
            }
        }
        if sides.iter().map(|it| it.tokens.len() + 1).sum::<usize>() > MOST_TOKENS {
            sides.clear();
        }
        let mut counts = FxHashMap::<_, [usize; 2]>::default();
        for row in &mut sides {
            row.uses = uses::of(row.term);
            for Use { name, .. } in &row.uses {
                counts.entry(name.stem).or_default()[usize::from(!name.sub.is_empty())] += 1;
            }
        }
        Self { formula, sides, counts }
    }

    pub fn chain(&self, chain: usize) -> &[Row<'f>] {
        let start = self.sides.partition_point(|it| it.chain < chain);
        &self.sides[start..self.sides.partition_point(|it| it.chain <= chain)]
    }

    /// Each chain that starts here and is no aside, with its signs.
    pub fn statements(&self) -> impl Iterator<Item = (&[Row<'f>], &'f [Sign])> {
        let chains = self.sides.chunk_by(|a, b| a.chain == b.chain);
        chains.filter_map(|rows| {
            let chain = &self.formula.chains[rows[0].chain];
            (!chain.resumes && !chain.is_aside).then_some((rows, &chain.signs[..]))
        })
    }

    /// Whether the letter stands in a remark, or in a part that could not be read.
    pub fn hides(&self, name: &Name) -> bool {
        let (text, letter) = (&self.formula.snippet.text, name.stem.to_string());
        let is_read = |at: usize| {
            self.sides
                .iter()
                .flat_map(|it| &it.uses)
                .any(|it| it.letter.span().range().contains(&at))
        };
        text.match_indices(&letter).any(|(at, _)| {
            !text[..at].ends_with(|it: char| it.is_alphabetic() || it == '\\')
                && !text[at + letter.len()..].starts_with(char::is_alphabetic)
                && !is_read(at)
        })
    }
}

pub struct Context<'a> {
    pub own: &'a Indexed<'a>,
    all: &'a [Indexed<'a>],
    at: usize,
}

impl<'a> Context<'a> {
    pub fn new(all: &'a [Indexed<'a>], at: usize) -> Self {
        Self { own: &all[at], all, at }
    }

    pub fn rows(&self) -> &'a [Row<'a>] {
        &self.own.sides
    }

    pub fn is_display(&self) -> bool {
        self.own.formula.is_display
    }

    /// Each part of each side, the outermost first.
    pub fn parts(&self) -> Vec<(&'a Row<'a>, &'a Term)> {
        fn collect<'t>(row: &'t Row<'t>, term: &'t Term, parts: &mut Vec<(&'t Row<'t>, &'t Term)>) {
            parts.push((row, term));
            term.children().iter().for_each(|child| collect(row, child, parts));
        }
        let mut parts = Vec::new();
        self.rows().iter().for_each(|row| collect(row, row.term, &mut parts));
        parts
    }

    /// The near formulas before this one, the nearest first.
    pub fn before(&self) -> impl Iterator<Item = &'a Indexed<'a>> + use<'a> {
        self.all[..self.at].iter().rev().take(NEAR)
    }

    pub fn after(&self) -> impl Iterator<Item = &'a Indexed<'a>> + use<'a> {
        self.all[self.at + 1..].iter().take(NEAR)
    }

    /// This formula, and those near it.
    pub fn near(&self) -> impl Iterator<Item = &'a Indexed<'a>> + use<'a> {
        [self.own].into_iter().chain(self.before()).chain(self.after())
    }

    pub fn near_rows(&self) -> impl Iterator<Item = &'a Row<'a>> + use<'a> {
        self.near().flat_map(|it| &it.sides)
    }

    pub fn near_uses(&self) -> impl Iterator<Item = &'a Use<'a>> + use<'a> {
        self.near_rows().flat_map(|it| &it.uses)
    }

    /// The first two sides of each equation that starts here.
    pub fn equations(&self) -> impl Iterator<Item = (&'a Row<'a>, &'a Row<'a>)> + use<'a> {
        self.own.statements().filter_map(|statement| match statement {
            ([left, right, ..], [sign, ..]) if sign.is_equality() => Some((left, right)),
            _ => None,
        })
    }

    /// How often the stem stands near, without a subscript and with one.
    pub fn count(&self, stem: &Stem) -> [usize; 2] {
        let counts = self.near().filter_map(|it| it.counts.get(stem));
        counts.fold([0, 0], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
    }

    /// Whether something other than the chain may give the letter a meaning: an aside, a remark, or
    /// the text around the formula.
    pub fn explains(&self, name: &Name, chain: usize) -> bool {
        let is_inline = |it: &&Indexed| !it.formula.is_display;
        let before = self.before().take(BESIDE).take_while(is_inline);
        let beside = before.chain(self.after().take(BESIDE).take_while(is_inline));
        let others = self.rows().iter().filter(|it| it.chain != chain);
        self.own.hides(name)
            || others.chain(beside.flat_map(|it| &it.sides)).any(|it| it.has_free(name))
    }

    /// Whether the name is free on another side of the row's chain, or may be.
    pub fn stands_opposite(&self, row: &Row, name: &Name) -> bool {
        let mut others = self.own.chain(row.chain).iter().filter(|it| it.at != row.at);
        self.own.formula.chains[row.chain].resumes
            || others.any(|it| it.has_free(name) || uses::may_hide_names(it.term))
    }
}
