//! Relations that a document states beside a link. They are read with it, so that they share its
//! symbols, and travel with the claim as data.

use crate::alphabet::Sign;
use crate::expr::{Claim, Id, Relation};
use crate::infer::Read;
use crate::lower::algebra::terms;
use crate::lower::context::Lowering;
use crate::term::{Side, Stated};

/// A stated relation, typed.
#[derive(Clone, Debug)]
pub struct Condition {
    pub claim: Claim,
    /// In LaTeX.
    pub text: String,
}

/// The scope's conditions. One that cannot be read restricts nothing.
pub fn conditions(cx: &mut Lowering) -> Vec<Condition> {
    let scalar = cx.scope.conditions.iter().filter(|stated| !stated.sign.is_matrix_order());
    scalar.filter_map(|stated| relation(cx, stated).ok()).collect()
}

/// The equation that the link is said to follow from, with its sizes tied to the link's.
pub fn premise(cx: &mut Lowering, side: Id) -> Read<Option<Condition>> {
    let Some(stated) = &cx.scope.premise else { return Ok(None) };
    let premise = relation(cx, stated)?;
    let (before, now) = (cx.infer.shape(premise.claim.left), cx.infer.shape(side));
    cx.infer.unify_shapes(before, now);
    Ok(Some(premise))
}

fn relation(cx: &mut Lowering, Stated { left, sign, right }: &Stated) -> Read<Condition> {
    let (a, b) = (cx.within(left, terms::expression)?, cx.within(right, terms::expression)?);
    let (a, b) = cx.within(right, |cx, _| cx.infer.conform(a, b, "the sides' shapes differ"))?;
    let (relation, written) = match sign {
        Sign::Less => (Relation::Less, "<"),
        Sign::AtMost => (Relation::AtMost, r"\le"),
        Sign::Greater => (Relation::Greater, ">"),
        Sign::AtLeast => (Relation::AtLeast, r"\ge"),
        _ => (Relation::Equal, "="),
    };
    let [left, right] = [left, right].map(|side: &Side| side.term.to_string());
    Ok(Condition { claim: Claim::new(a, relation, b), text: format!("{left} {written} {right}") })
}
