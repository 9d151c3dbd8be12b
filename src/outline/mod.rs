//! A document as its formulas in order, each with the prose, the section and the declarations around it.

mod answers;
pub mod cases;
mod cues;
mod overhangs;
mod passages;
pub mod prose;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use rayon::prelude::*;

use cues::Sentences;
pub use cues::{Cue, Cues};
use passages::Passages;
pub use passages::Reach;

use crate::alphabet::{Mark, Separator, Sign};
use crate::bind;
use crate::infer::Scope;
use crate::source::{Body, Derivation, Item, Math, Problem, Unit};
use crate::syntax::{self, Span, WrittenRelation};
use crate::term::{Head, Link, Name, Pieces, Side, Stem, Term, written};

/// What may stand between the items of a list of formulas.
const JOINERS: [&str; 10] = ["", ",", "and", ", and", "と", "、", "，", "和", "与", "や"];

#[derive(Debug, Default)]
pub struct Outline {
    pub formulas: Vec<Formula>,
    /// The prose after the last formula.
    pub closing: String,
    closing_prose: String,
    pub passages: Passages,
}

#[derive(Debug)]
pub struct Formula {
    pub math: Math,
    pub tag: Option<String>,
    pub chains: Vec<Chain>,
    /// What braces label: the body, then the label.
    pub braces: Vec<(Side, Side)>,
    /// The prose since the formula before.
    pub before: String,
    /// The same, [`prose::normalised`].
    pub prose: String,
    /// What the sentence that leads into it says.
    pub cues: Cues,
    /// Formulas of one sentence share this number.
    pub sentence: usize,
    /// How often each letter stands in it, without a subscript and with one.
    pub letters: Vec<(Stem, bool, usize)>,
    /// It stands in a block that is headed as an assumption.
    pub is_assumed: bool,
    pub at: Position,
    pub declared: Arc<Scope>,
}

/// Where a formula stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub formula: usize,
    /// Displayed formulas so far, this one included.
    pub displays: usize,
    pub section: usize,
    /// Its place among the [`Passages`].
    pub passage: usize,
}

/// A link, by its formula, its chain and its place in that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub formula: usize,
    pub chain: usize,
    pub link: usize,
}

impl From<Position> for Site {
    fn from(at: Position) -> Self {
        Self { formula: at.formula, chain: 0, link: 0 }
    }
}

impl Site {
    /// The first link of a chain of the same formula.
    pub fn in_chain(self, chain: usize) -> Self {
        Self { chain, link: 0, ..self }
    }

    pub fn shares_a_chain(self, other: Self) -> bool {
        (self.formula, self.chain) == (other.formula, other.chain)
    }
}

impl Formula {
    pub fn has_relation(&self) -> bool {
        self.chains.iter().any(|chain| !chain.relations.is_empty())
    }

    /// Whether only a comma or an "and" parts it from the formula before, within a sentence.
    pub fn is_joined(&self) -> bool {
        !self.math.display && self.at.formula > 0 && JOINERS.contains(&self.prose.trim())
    }
}

#[derive(Clone, Debug)]
pub struct Chain {
    pub sides: Vec<Side>,
    pub relations: Vec<WrittenRelation>,
    pub implied: bool,
    pub lead: String,
    /// It only gives a reason or a range for what precedes it.
    pub is_aside: bool,
    /// The first side of the chain that this one continues, or its own.
    pub head: Side,
    /// It opened with a relation, so its first side is the last one of the chain before.
    pub resumes: bool,
    /// Which of the formula's cases it states or stands under, if its row has a condition.
    pub case: Option<usize>,
}

impl Chain {
    pub fn link(&self, index: usize, wrt: &[Side]) -> Link {
        let (left, right) = (self.sides[index].clone(), self.sides[index + 1].clone());
        Link {
            left,
            sign: self.relations[index].sign,
            right,
            head: self.head.clone(),
            wrt: wrt.to_vec(),
        }
    }

    /// Takes off the relations from `at` on, as a chain that starts from `first`.
    pub fn split_off(&mut self, at: usize, first: &Side) -> Self {
        let sides = std::iter::once(first.clone()).chain(self.sides.drain(at + 1..)).collect();
        let relations = self.relations.split_off(at);
        Self { sides, relations, implied: false, resumes: false, ..self.clone() }
    }

    /// Each relation with its two sides.
    pub fn pairs(&self) -> impl Iterator<Item = (&Side, Sign, &Side)> {
        self.sides
            .windows(2)
            .zip(&self.relations)
            .map(|(pair, relation)| (&pair[0], relation.sign, &pair[1]))
    }
}

impl Outline {
    pub fn of(derivation: &Derivation) -> (Self, Vec<Problem>) {
        let items = match &derivation.body {
            Body::Document(items) => &items[..],
            Body::Steps(_) => &[],
        };
        let (mut passages, mut sentences) = (Passages::default(), Sentences::default());
        // A file's directives end with it.
        let mut files: Vec<(usize, Arc<Scope>)> = Vec::new();
        let mut declared = Arc::new(Scope::default());
        let mut problems: Vec<_> = derivation
            .declarations
            .iter()
            .flat_map(|tables| Arc::make_mut(&mut declared).declare(tables))
            .collect();
        let parse = |item: &Item| match item {
            Item::Math(math) if !math.skip => bind::block(&math.latex),
            _ => syntax::Block::default(),
        };
        let blocks: Vec<_> = items.par_iter().map(parse).collect();
        let (mut formulas, mut prose, mut at) =
            (Vec::<Formula>::new(), String::new(), Position::default());
        let (mut last_displayed, mut is_assumed) = (None::<(Side, Side)>, false);
        for (item, block) in items.iter().zip(blocks) {
            match item {
                Item::Prose(text) => {
                    let starts_paragraph =
                        formulas.last().is_none_or(|it| it.math.display) || !prose.is_empty();
                    at.section += usize::from(passages.read_heads(text, starts_paragraph));
                    prose += text;
                }
                Item::Within(within) => {
                    passages.enter(within);
                    is_assumed = within.iter().any(passages::is_assumption);
                    while let Some((_, outer)) =
                        files.pop_if(|(id, _)| within.iter().all(|it| it.id != *id))
                    {
                        declared = outer;
                    }
                    for file in within.iter().filter(|it| matches!(it.unit, Unit::File(_))) {
                        if files.iter().all(|(id, _)| *id != file.id) {
                            files.push((file.id, declared.clone()));
                        }
                    }
                }
                Item::Heading => (at.section, last_displayed) = (at.section + 1, None),
                Item::Declare(tables) => {
                    problems.extend(Arc::make_mut(&mut declared).declare(tables))
                }
                Item::Math(math) => {
                    at.displays += usize::from(math.display);
                    let worked = last_displayed
                        .clone()
                        .filter(|_| formulas.last().is_some_and(|it| it.math.display));
                    let mut inline = None;
                    let previous = if math.display { &mut last_displayed } else { &mut inline };
                    let chains: Vec<_> = block
                        .chains
                        .into_iter()
                        .filter_map(|chain| resumed(math, chain, previous))
                        .collect();
                    let mut chains = cases::separated(chains);
                    if let (Some(worked), [chain]) = (worked, &mut chains[..]) {
                        answers::link_up(chain, worked, math, &prose);
                    }
                    let braces = block.braces.into_iter().map(Into::into).collect();
                    let before = std::mem::take(&mut prose);
                    let (sentence, cues) = sentences.advance(&before, math);
                    at.passage = passages.here();
                    formulas.push(Formula {
                        math: math.clone(),
                        tag: block.tag,
                        letters: letters(&chains),
                        chains,
                        braces,
                        prose: prose::normalised(&before),
                        before,
                        cues,
                        sentence,
                        is_assumed,
                        at,
                        declared: declared.clone(),
                    });
                    at.formula += 1;
                }
            }
        }
        let closing_prose = prose::normalised(&prose);
        (Self { formulas, closing: prose, closing_prose, passages }, problems)
    }

    pub fn formula(&self, site: Site) -> &Formula {
        &self.formulas[site.formula]
    }

    pub fn chain(&self, site: Site) -> &Chain {
        &self.formula(site).chains[site.chain]
    }

    /// This formula, and those that an "and" or a comma joins it to, the last first.
    pub fn listed_up_to(&self, last: usize) -> Vec<usize> {
        let joined = |it: &usize| self.formulas[*it].is_joined().then(|| it - 1);
        std::iter::successors(Some(last), joined).collect()
    }

    /// The formulas of the sentence in which this one stands.
    pub fn sentence(&self, formula: usize) -> Range<usize> {
        let own = self.formulas[formula].sentence;
        self.numbered(own..=own, |it| it.sentence)
    }

    pub fn section(&self, formula: usize) -> Range<usize> {
        let own = self.formulas[formula].at.section;
        self.numbered(own..=own, |it| it.at.section)
    }

    /// These displays, each with the formulas between it and the next.
    pub fn displays(&self, numbers: RangeInclusive<usize>) -> Range<usize> {
        self.numbered(numbers, |it| it.at.displays)
    }

    fn numbered(&self, numbers: RangeInclusive<usize>, of: fn(&Formula) -> usize) -> Range<usize> {
        self.formulas.partition_point(|it| of(it) < *numbers.start())
            ..self.formulas.partition_point(|it| of(it) <= *numbers.end())
    }

    pub fn prose_after(&self, formula: usize) -> &str {
        self.formulas.get(formula + 1).map_or(&self.closing_prose, |next| &next.prose)
    }

    /// Whether two chains of one formula stand side by side.
    pub fn share_a_row(&self, first: Site, second: Site) -> bool {
        let end = self.chain(first).sides.last().map_or(0, |side| side.span.end);
        let between =
            self.formula(first).math.latex.text.get(end..self.chain(second).sides[0].span.start);
        between.is_some_and(|text| !text.contains(r"\\") && !text.contains("intertext"))
    }

    /// Whether the display gives the same left side for another case too.
    pub fn is_one_case_of_several(&self, site: Site) -> bool {
        let chains = &self.formula(site).chains;

        (0..chains.len()).any(|other| {
            chains[other].case.zip(chains[site.chain].case).is_some_and(|(a, b)| a != b)
                && chains[other].sides[0].term == chains[site.chain].sides[0].term
        })
    }

    /// Whether the link's formula, or its sentence, names the number or the label of the other.
    pub fn cites(&self, site: Site, cited: Site) -> bool {
        const SENTENCE: usize = 300;
        let (own, formula) = (&self.formula(site).math.latex, self.formula(cited));
        let rows = self.chain(cited).relations.iter().filter_map(|it| it.tag.as_ref());
        rows.chain(&formula.tag).chain(&formula.math.label).any(|tag| {
            let (text, range) = (&own.file.text, own.place(own.whole()).range);
            let goes_on = self.after(site.formula).trim_start().starts_with(char::is_lowercase);
            let rest = &text[range.end
                ..text.floor_char_boundary(range.end + if goes_on { SENTENCE } else { 0 })];
            let end = range.end
                + [". ", ".\n"].iter().filter_map(|it| rest.find(it)).min().unwrap_or(rest.len());
            let text = &text[text.floor_char_boundary(range.start.saturating_sub(SENTENCE))..end];
            site.formula != cited.formula
                && text.match_indices(tag.as_str()).any(|(at, _)| {
                    let (before, after) = (&text[..at], &text[at + tag.len()..]);
                    before.ends_with("ref{") && after.starts_with('}')
                        || before.ends_with('(') && after.starts_with(')')
                        || before.ends_with(['@', '`']) && !after.starts_with(char::is_alphanumeric)
                })
        })
    }

    pub fn reach(&self, from: Position, to: Position) -> Reach {
        self.passages.reach(from.passage, to.passage)
    }

    /// The prose between a formula and the next.
    pub fn after(&self, formula: usize) -> &str {
        self.formulas.get(formula + 1).map_or(&self.closing, |next| &next.before)
    }
}

fn letters(chains: &[Chain]) -> Vec<(Stem, bool, usize)> {
    let sides = chains.iter().flat_map(|chain| &chain.sides[usize::from(chain.resumes)..]);
    let mut letters: Vec<(Stem, bool, usize)> = Vec::new();
    for Head { stem, sub, .. } in sides.flat_map(|side| written::heads(&side.term)) {
        match letters.iter_mut().find(|it| it.0 == stem && it.1 == sub.is_empty()) {
            Some(known) => known.2 += 1,
            None => letters.push((stem, sub.is_empty(), 1)),
        }
    }
    letters
}

/// `previous` is the head and the last side of the chain before.
fn resumed(
    math: &Math,
    mut written: syntax::Chain<Side>,
    previous: &mut Option<(Side, Side)>,
) -> Option<Chain> {
    let mut sides = written.sides;
    // A formula that is refused as a whole must still be counted, so it becomes one link.
    if let [side] = &sides[..]
        && side.error().is_some_and(|error| error.kind == syntax::ErrorKind::PastLimit)
    {
        written.relations.push(WrittenRelation {
            sign: Sign::Equal,
            span: Span::new(0, 0),
            tag: None,
        });
        sides.push(side.clone());
    }

    sides.iter_mut().for_each(|side| overhangs::excuse(side, math));
    // In `f'' = 2, \ldots` the dots stand for further equations, and in `i = 1, \ldots` for values.
    if let [.., left, right] = &mut sides[..]
        && let [value, dots] = right.term.list()
        && dots.is_mark(Mark::Dots)
        && !value.is_empty()
        && !value.has_separator()
        && Head::spanning(&left.term).is_none()
    {
        *right = right.with(value.clone());
    }
    let mut head = sides.first()?.clone();
    let opens_with_relation = head.error().is_none() && head.term.is_empty();
    let resumes = opens_with_relation && previous.is_some();
    if let Some((earlier_head, last)) = previous.clone().filter(|_| resumes) {
        (head, sides[0]) = (earlier_head, last);
    }
    if written.lead.is_empty() {
        *previous = Some((head.clone(), sides.last()?.clone()));
    }
    Some(Chain {
        sides,
        relations: written.relations,
        implied: written.implied,
        lead: written.lead,
        is_aside: written.is_aside,
        head,
        resumes,
        case: None,
    })
}

/// Whether a relation is a link at all. `x \in S`, `i = 1, …, n` and a passing `x > 0` only describe.
pub fn is_link(left: &Side, sign: Sign, right: &Side, display: bool) -> bool {
    let (values, is_dots) = (right.term.pieces(), |it: &Term| it.is_mark(Mark::Dots));
    let is_range = matches!(&values[..], [first, dots, _] if first.is_number() && is_dots(dots));
    let has_comma = values.iter().any(|it| it.is_separator(Separator::Comma));
    let lists_values = is_range || (has_comma && values.iter().any(is_dots));
    let is_number = |term: &Term| term.pieces().iter().all(|it| it.is_number() || it.is_sign());
    let are_names =
        |term: &Term| term.split(Separator::Comma).iter().all(|it| Name::of(it).is_some());
    let is_simple =
        |side: &Side| side.error().is_none() && (is_number(&side.term) || are_names(&side.term));
    let has_power = |side: &&Side| side.term.unscripted().2.whole_number().is_some();
    match sign {
        Sign::Equal
        | Sign::Defines
        | Sign::DefinedBy
        | Sign::Required
        | Sign::Proportional
        | Sign::UpToConstant
        | Sign::Approximate => !lists_values,
        Sign::Less | Sign::AtMost | Sign::Greater | Sign::AtLeast => {
            // Between names, a power makes a claim of what would be a range.
            let compares_powers = [left, right].iter().any(has_power)
                && are_names(&left.term)
                && are_names(&right.term);
            (compares_powers || !(is_simple(left) && is_simple(right)))
                && (display || !is_simple(left))
        }
        _ if sign.is_matrix_order() => {
            // `A^{-1}` is no mere name.
            let is_plain = |side: &Side| is_simple(side) && !has_power(&side);
            display && !is_plain(left) && !is_plain(right)
        }
        _ => false,
    }
}
