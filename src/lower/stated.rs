//! Relations that a document states beside a link. They are read with it, so that they share its
//! symbols, and travel with the claim as data.

use crate::alphabet::Sign;
use crate::expr::{Claim, Id, Relation};
use crate::infer::{Env, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::term::{Side, Stated};

/// A stated relation, typed.
#[derive(Clone, Debug)]
pub struct Condition {
    pub claim: Claim,
    /// In LaTeX.
    pub text: String,
}

/// The scope's conditions. One that cannot be read restricts nothing.
pub fn conditions(env: &Env, out: &mut Draft) -> Vec<Condition> {
    let scalar = env.scope.conditions.iter().filter(|stated| !stated.sign.is_matrix_order());
    scalar.filter_map(|stated| relation(env, out, stated).ok()).collect()
}

/// The equation that the link is said to follow from, with its sizes tied to the link's.
pub fn premise(env: &Env, out: &mut Draft, side: Id) -> Read<Option<Condition>> {
    let Some(stated) = &env.scope.premise else { return Ok(None) };
    let premise = relation(env, out, stated)?;
    let (before, now) = (out.infer.shape(premise.claim.left), out.infer.shape(side));
    out.infer.unify_shapes(before, now);
    Ok(Some(premise))
}

fn relation(env: &Env, out: &mut Draft, Stated { left, sign, right }: &Stated) -> Read<Condition> {
    let (a, b) =
        (out.within(env, left, terms::expression)?, out.within(env, right, terms::expression)?);
    let (a, b) =
        out.infer.conform(&env.quoting(right.quotes()), a, b, "the sides' shapes differ")?;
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
