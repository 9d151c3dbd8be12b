//! What is left of a failing link when its sides cancel: often the missing term itself.

use std::collections::BTreeSet;

use super::algebra::poly::{Poly, is_negative};
use super::algebra::{Algebra, Attempt, Shape};
use super::export::export;
use super::proof::{shown, with_inner_names};
use super::translate::Translator;
use super::{LONGEST_SHOWN, MOST_QUICK_STEPS, Names, search};
use crate::expr::{Arena, Claim, Id, Relation};

/// A difference of more terms than this is not shown.
const MOST_SHOWN_TERMS: usize = 6;

/// Left minus right, simplified, if something cancels and the rest is clearly shorter than the
/// sides. Under `+ const` it has no constant terms.
pub fn difference(arena: &Arena, claim: &Claim, names: &Names) -> Option<String> {
    let is_built = crate::calculus::needs_making_real(arena, &[claim.left, claim.right]);
    if claim.modelled
        || is_built
        || !matches!(claim.relation, Relation::Equal | Relation::EqualUpToConstant)
    {
        return None;
    }
    let translator = || Translator::new(Algebra::new(arena, &claim.wrt, MOST_QUICK_STEPS));
    let defined: BTreeSet<Id> = names.iter().map(|(id, _)| *id).collect();
    let names = with_inner_names(arena, names);
    let mut forms = simplified(translator(), claim, &names);
    if !defined.is_empty() {
        let (mut inside, mut folded) = (translator(), translator());
        let is_symmetric = |id: &&Id| is_symmetric(&mut inside, **id).unwrap_or(false);
        folded.algebra.symmetric_nodes = defined.iter().filter(is_symmetric).copied().collect();
        folded.folded = defined;
        forms.extend(simplified(folded, claim, &names));
    }
    let length = |side| shown(arena, side, &names).chars().count();
    let longest = LONGEST_SHOWN.min((length(claim.left) + length(claim.right)) * 2 / 3);
    forms.retain(|text| text.chars().count() <= longest);
    forms.into_iter().min_by_key(String::len)
}

fn is_symmetric(translator: &mut Translator, id: Id) -> Attempt<bool> {
    let shape = translator.arena.shape(id);
    if !shape.is_square() || shape.is_scalar() {
        return Ok(false);
    }
    let value = translator.value(id)?;
    Ok(translator.algebra.transpose(&value) == value)
}

/// Each form that the difference takes as the search goes on.
fn simplified(mut translator: Translator, claim: &Claim, names: &Names) -> Vec<String> {
    let mut forms = Vec::new();
    // Running out of steps leaves the forms that were found until then.
    _ = search(&mut translator, claim, |translator, [left, right]| {
        let mut difference = left.minus(right);
        if claim.relation.needs_wrt() {
            difference = translator.split_by_variation(&difference).0;
        }
        for form in [translator.algebra.simplify(&difference)?, difference] {
            let is_short = (1..=MOST_SHOWN_TERMS).contains(&form.len());
            if is_short && form.len() < left.len() + right.len() && !forms.contains(&form) {
                forms.push(form);
            }
        }
        Ok(false)
    });
    let Ok(shape) = translator.shape(claim.left) else { return Vec::new() };
    forms.iter().filter_map(|form| text(&translator.algebra, form, shape, names)).collect()
}

/// The terms without brackets around them, the added ones first.
fn text(algebra: &Algebra, form: &Poly, shape: Shape, names: &Names) -> Option<String> {
    let mut terms: Vec<_> = form.terms().rev().collect();
    terms.sort_by_key(|(coefficient, ..)| is_negative(coefficient));
    let mut text = String::new();
    for (coefficient, monomial, word) in terms {
        let (sign, size) = match (is_negative(coefficient), text.is_empty()) {
            (true, is_first) => (if is_first { "-" } else { " - " }, -coefficient),
            (false, is_first) => (if is_first { "" } else { " + " }, coefficient.clone()),
        };
        let (arena, id) = export(algebra, &Poly::term(size, monomial.clone(), word), shape)?;
        text += &format!("{sign}{}", shown(&arena, id, names));
    }
    Some(text)
}
