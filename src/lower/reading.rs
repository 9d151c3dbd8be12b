//! What comes out of lowering a link.

use crate::assumption::Assumption;
use crate::expr::{Arena, Claim, Id, SymbolId};
use crate::lower::names::unfolding::UsedDefinition;
use crate::lower::stated::Condition;
use crate::lower::variants::{self, Variant};
use crate::source::Place;

use crate::syntax::Span;
use crate::term::Name;

/// One way to read a link, typed.
#[derive(Clone, Debug)]
pub struct Reading {
    pub arena: Arena,
    pub claim: Claim,
    /// Where authors differ or a layout was chosen, what this reading took, as a clause.
    pub choices: Vec<String>,
    /// The top-level terms of the left and the right side, each with its sign.
    pub terms: [Vec<(Span, Id)>; 2],
    /// The definitions that were unfolded, innermost first.
    pub definitions: Vec<UsedDefinition>,
    /// Conditions beyond the kinds that this reading takes for granted.
    pub assumptions: Vec<Assumption>,
    /// Why a failure of this reading would show nothing, if so.
    pub confirm_only: Option<String>,
    /// A part could not be computed, so a failure is not even that of a special case.
    pub has_uncomputed: bool,
    /// The names that were not declared, with their symbols.
    pub guessed: Vec<(Name, SymbolId)>,
    /// The scope's conditions and its premise, which the claim does not yet take in.
    pub conditions: Vec<Condition>,
    pub premise: Option<Condition>,
    /// Where each statement that the arena is given stands. The scope's conditions have none.
    pub given_places: Vec<Option<Place>>,
    /// The inputs are moved to meet a condition, so the values drawn are not the author's symbols.
    pub is_shifted: bool,
    /// The reading is a mere guess at unknown notation. Unless it holds, the link has this fault.
    pub unless_it_holds: Option<crate::infer::Fault>,
    /// It has an expectation or an undefined density, on which hypotheses about chance may bear.
    pub has_chance: bool,
    /// The indices that stand for the outcome of a random variable outside an expectation.
    pub states: Vec<SymbolId>,
    /// Empty, unless it comes from [`with_variants`](super::with_variants) and could take them.
    pub variants: Vec<Variant>,
}

impl Reading {
    /// Replaces every node that the reading points to.
    pub fn map_values(&mut self, mut map: impl FnMut(&mut Arena, Id) -> Id) {
        let stated = self.conditions.iter_mut().chain(&mut self.premise).map(|it| &mut it.claim);
        let claims = stated.chain([&mut self.claim]).flat_map(|it| [&mut it.left, &mut it.right]);
        let terms = self.terms.iter_mut().flatten().map(|(_, value)| value);
        let definitions = self.definitions.iter_mut().map(|used| &mut used.value);
        for value in
            claims.chain(terms).chain(definitions).chain(variants::gaps(&mut self.variants))
        {
            *value = map(&mut self.arena, *value);
        }
        self.arena.map_given(map);
    }

    /// The nodes that stand for a definition without parameters, each with its name.
    pub fn names(&self) -> Vec<(Id, String)> {
        let is_compound = |id| !self.arena.op(id).children().is_empty();
        let plain =
            self.definitions.iter().filter(|it| !it.has_parameters && is_compound(it.value));
        plain.map(|it| (it.value, it.name.clone())).collect()
    }
}
