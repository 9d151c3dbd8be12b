//! A document as its formulas in order, each with the prose, the section and the declarations around it.

use std::sync::Arc;

use rayon::prelude::*;

use super::cues::{Cues, Sentences};
use super::denials::Denials;
use super::passages::{Passages, Reach};
use crate::meaning::{Head, Link, Scope, Side, Stem, rows};
use crate::source::{Body, Derivation, Item, Math, Problem, Unit};
use crate::syntax::{self, Kind, Mark, Node, Separator, Sign, Span, WrittenRelation};

pub struct Outline {
    pub formulas: Vec<Formula>,
    /// The prose after the last formula.
    pub closing: String,
    pub passages: Passages,
    pub denials: Denials,
}

pub struct Formula {
    pub math: Math,
    pub tag: Option<String>,
    pub chains: Vec<Chain>,
    /// What braces label: the body, then the label.
    pub braces: Vec<(Side, Side)>,
    /// The prose since the formula before.
    pub before: String,
    /// What the sentence that leads into it says.
    pub cues: Cues,
    /// Formulas of one sentence share this number.
    pub sentence: usize,
    /// How often each letter stands in it, without a subscript and with one.
    pub letters: Vec<(Stem, bool, usize)>,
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

#[derive(Clone)]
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
            Item::Math(math) if !math.skip => {
                syntax::parse_block(&math.latex.text, &math.latex.macros)
            }
            _ => syntax::Block::default(),
        };
        let blocks: Vec<_> = items.par_iter().map(parse).collect();
        let (mut formulas, mut prose, mut at) =
            (Vec::<Formula>::new(), String::new(), Position::default());
        let mut last_displayed: Option<(Side, Side)> = None;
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
                    let mut inline = None;
                    let previous = if math.display { &mut last_displayed } else { &mut inline };
                    let chains: Vec<_> = block
                        .chains
                        .into_iter()
                        .filter_map(|chain| resumed(math, chain, previous))
                        .collect();
                    let chains = super::cases::separated(chains);
                    let whole = Side {
                        snippet: math.latex.clone(),
                        span: math.latex.whole(),
                        nodes: Ok(Arc::default()),
                    };
                    let braces = block
                        .braces
                        .iter()
                        .map(|(body, label)| (whole.part(body), whole.part(label)))
                        .collect();
                    let before = std::mem::take(&mut prose);
                    let (sentence, cues) = sentences.advance(&before, math);
                    at.passage = passages.here();
                    formulas.push(Formula {
                        math: math.clone(),
                        tag: block.tag,
                        letters: letters(&chains),
                        chains,
                        braces,
                        before,
                        cues,
                        sentence,
                        at,
                        declared: declared.clone(),
                    });
                    at.formula += 1;
                }
            }
        }
        let mut outline = Self { formulas, closing: prose, passages, denials: Denials::default() };
        outline.denials = Denials::of(&outline);
        super::approaches::declare(&mut outline);
        (outline, problems)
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
    fn count(row: &[Node], letters: &mut Vec<(Stem, bool, usize)>) {
        for node in row {
            let head = Head::of(node);
            node.rows()
                .into_iter()
                .skip(usize::from(head.is_some()))
                .for_each(|it| count(it, letters));
            let Some(Head { stem, sub, .. }) = head else { continue };
            match letters.iter_mut().find(|it| it.0 == stem && it.1 == sub.is_empty()) {
                Some(known) => known.2 += 1,
                None => letters.push((stem, sub.is_empty(), 1)),
            }
        }
    }
    let mut letters = Vec::new();
    for chain in chains {
        chain
            .sides
            .iter()
            .skip(usize::from(chain.resumes))
            .for_each(|it| count(it.row(), &mut letters));
    }
    letters
}

/// `previous` is the head and the last side of the chain before.
fn resumed(
    math: &Math,
    mut written: syntax::Chain,
    previous: &mut Option<(Side, Side)>,
) -> Option<Chain> {
    // A formula that is refused as a whole must still be counted, so it becomes one link.
    if let [side] = &written.sides[..]
        && side.nodes.as_ref().is_err_and(|error| error.kind == syntax::ErrorKind::PastLimit)
    {
        written.relations.push(WrittenRelation {
            sign: Sign::Equal,
            span: Span::new(0, 0),
            tag: None,
        });
        written.sides.push(side.clone());
    }
    let mut sides: Vec<_> = written.sides.iter().map(|side| Side::new(&math.latex, side)).collect();
    sides.iter_mut().for_each(|side| super::overhangs::excuse(side, math));
    // In `f'' = 2, \ldots` the dots stand for further equations, and in `i = 1, \ldots` for values.
    if let [.., left, right] = &mut sides[..]
        && let [value @ .., comma, dots] = right.row()
        && rows::is_separator(comma, Separator::Comma)
        && rows::is_mark(dots, Mark::Dots)
        && !value.is_empty()
        && !rows::has_separator(value)
        && Head::spanning(left.row()).is_none()
    {
        *right = right.part(value);
    }
    let mut head = sides.first()?.clone();
    let opens_with_relation = head.nodes.as_ref().is_ok_and(|row| row.is_empty());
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
    let is_dots = |node: &Node| rows::is_mark(node, Mark::Dots);
    let has_comma = right.row().iter().any(|node| rows::is_separator(node, Separator::Comma));
    let is_range =
        matches!(right.row(), [Node { kind: Kind::Number(_), .. }, dots, _] if is_dots(dots));
    let lists_values = is_range || (has_comma && right.row().iter().any(is_dots));
    let is_number = |side: &Side| {
        side.row()
            .iter()
            .all(|node: &Node| matches!(node.kind, Kind::Number(_)) || rows::is_sign(node))
    };
    let is_name = |side: &Side| {
        rows::split(side.row(), Separator::Comma)
            .all(|item| crate::meaning::Name::of(item).is_some())
    };
    let is_simple = |side: &Side| side.nodes.is_ok() && (is_number(side) || is_name(side));
    match sign {
        Sign::Equal
        | Sign::Defines
        | Sign::DefinedBy
        | Sign::Required
        | Sign::Proportional
        | Sign::UpToConstant
        | Sign::Approximate => !lists_values,
        Sign::Less | Sign::AtMost | Sign::Greater | Sign::AtLeast => {
            !(is_simple(left) && is_simple(right)) && (display || !is_simple(left))
        }
        _ => false,
    }
}
