//! What a document leaves unsaid: each link's role, the scope as it grows, guessed kinds.
//!
//! `explain` weighs the stories of each link. It draws on the `facts` in force, and on the kinds
//! that the other modules guess.

mod assumptions;
mod constants;
mod evidence;
mod explain;
mod fitting;
mod guesses;
mod linting;
mod means;
mod overruling;
mod sidecar;
mod survey;
mod transposes;
mod usage;

use crate::outline::{self, Outline, Site};
pub use explain::{Conclusion, Explanation, explain_claims};
pub use sidecar::{declaration, sidecar, with_declared};
use survey::Survey;
pub use survey::with_itself;

use std::sync::Arc;

use crate::lint::{Alarm, Lint};
use crate::probe::Probe;
use crate::repair::{self, Change};
use crate::source::{Body, Derivation, Item, Math, Problem};
use crate::syntax::WrittenRelation;
use crate::term::Link;

/// A block of a document, understood.
#[derive(Clone, Debug)]
pub struct Block {
    pub math: Math,
    pub tag: Option<String>,
    pub statements: Vec<Statement>,
    pub alarms: Vec<(&'static Lint, Alarm)>,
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
    let block = |(formula, alarms): (&outline::Formula, _)| Block {
        math: formula.math.clone(),
        tag: formula.tag.clone(),
        statements: Vec::new(),
        alarms,
    };
    let mut blocks: Vec<_> =
        survey.outline.formulas.iter().zip(linting::alarms(&survey)).map(block).collect();
    let mut next_in_chain = None;
    for (site, explanation) in explanations {
        let chain = survey.chain(site);
        let continues_chain = next_in_chain == Some(site);
        let (link, relation) = (chain.link(site.link, &[]), chain.relations[site.link].clone());
        blocks[site.formula].statements.push(Statement {
            link,
            relation,
            continues_chain,
            explanation,
        });
        next_in_chain = Some(Site { link: site.link + 1, ..site });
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
