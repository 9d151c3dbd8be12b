//! What is left of a failing link when its sides cancel: often the missing term itself.

use std::collections::BTreeSet;

use super::algebra::{Algebra, Attempt};
use super::export::export;
use super::proof::with_inner_names;
use super::translate::Translator;
use super::{LONGEST_SHOWN, MOST_QUICK_STEPS, Names, search};
use crate::expr::{Arena, Claim, Id, Relation};

/// A difference of more terms than this is not shown.
const MOST_SHOWN_TERMS: usize = 6;

/// Left minus right, simplified, if something cancels and the rest is short. Under `+ const` it
/// has no constant terms.
pub fn difference(arena: &Arena, claim: &Claim, names: &Names) -> Option<String> {
    if claim.modelled || !matches!(claim.relation, Relation::Equal | Relation::EqualUpToConstant) {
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
    forms.retain(|text| text != "0" && text.chars().count() <= LONGEST_SHOWN);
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
        let shape = translator.shape(claim.left)?;
        for form in [translator.algebra.simplify(&difference)?, difference] {
            if form.len() <= MOST_SHOWN_TERMS && form.len() < left.len() + right.len() {
                let exported = export(&translator.algebra, &form, shape);
                forms.extend(exported.map(|(arena, id)| arena.show_naming(id, names)));
            }
        }
        Ok(false)
    });
    forms
}
