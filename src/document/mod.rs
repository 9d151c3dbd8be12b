//! What a document leaves unsaid: each link's role, the scope as it grows, guessed kinds.
//!
//! `explain` weighs the stories of each link. The other modules index what the text offers it.

mod approaches;
mod assumptions;
mod cases;
mod constants;
mod cues;
mod definitions;
mod denials;
mod derived;
mod dialect;
mod evidence;
mod explain;
mod factorisations;
mod facts;
mod fitting;
mod guesses;
mod in_force;
mod laws;
mod means;
mod natures;
mod outline;
mod overhangs;
mod passages;
mod prose;
mod ranges;
mod sidecar;
mod stances;
mod survey;
mod transposes;
mod usage;
mod vocabulary;
mod written;

pub use explain::{Conclusion, Explanation};
use outline::Outline;
pub use sidecar::{declaration, sidecar};
use survey::Survey;
pub use survey::with_itself;

use std::sync::Arc;

use crate::meaning::Link;
use crate::probe::Probe;
use crate::repair::{self, Change};
use crate::source::{Body, Derivation, Item, Math, Problem};
use crate::syntax::WrittenRelation;

/// A block of a document, understood.
#[derive(Clone, Debug)]
pub struct Block {
    pub math: Math,
    pub tag: Option<String>,
    pub statements: Vec<Statement>,
}

/// One written link and what became of it.
#[derive(Clone, Debug)]
pub struct Statement {
    pub link: Link,
    pub relation: WrittenRelation,
    pub continues_chain: bool,
    pub explanation: Explanation,
}

/// `advance` is called at each step of the work, with the number of all steps.
pub fn understand(
    derivation: &Derivation,
    probe: &Probe,
    advance: &(dyn Fn(usize) + Sync),
) -> (Vec<Block>, Vec<Problem>) {
    let (outline, problems) = Outline::of(derivation);
    let mut survey = Survey::of(outline, probe);
    let explanations = explain::explain(&mut survey, derivation.is_one_formula(), probe, advance);
    let block = |formula: &outline::Formula| Block {
        math: formula.math.clone(),
        tag: formula.tag.clone(),
        statements: Vec::new(),
    };
    let mut blocks: Vec<_> = survey.outline.formulas.iter().map(block).collect();
    let mut previous = None;
    for (site @ (formula, number, index), explanation) in explanations {
        let chain = survey.chain(site);
        let continues_chain = index > 0 && previous == Some((formula, number, index - 1));
        let (link, relation) = (chain.link(index, &[]), chain.relations[index].clone());
        blocks[formula].statements.push(Statement { link, relation, continues_chain, explanation });
        previous = Some(site);
    }
    (blocks, problems)
}

/// The block that holds a typo, once that is planted in it and the document is read again.
pub fn understand_with_typo(derivation: &Derivation, typo: &Change, probe: &Probe) -> Block {
    let (side, mut derivation) = (&typo.side, derivation.clone());
    let mut text = side.snippet.text.clone();
    text.replace_range(side.span.range(), &repair::changed_side(side, &[typo]).snippet.text);
    let mut at = 0;
    if let Body::Document(items) = &mut derivation.body {
        let formulas = items.iter_mut().filter_map(|item| match item {
            Item::Math(math) => Some(math),
            _ => None,
        });
        if let Some((index, math)) =
            formulas.enumerate().find(|it| Arc::ptr_eq(&it.1.latex, &side.snippet))
        {
            (at, math.latex) = (index, side.snippet.retyped(text));
        }
    }
    understand(&derivation, probe, &|_| {}).0.swap_remove(at)
}
