//! Derivatives, integrals, limits, series and transforms.

pub mod applied;
pub mod dependence;
pub mod derivative;
pub mod differential;
pub mod evaluation;
pub mod impulse;
pub mod integrals;
pub mod limits;
pub mod nabla;
mod primitives;
pub mod rates;
pub mod remainder;
pub mod restated;
pub mod sums;
#[cfg(test)]
mod tests;
pub mod transform;
pub mod variable;

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::calculus::hidden_symbol;
use crate::expr::{Arena, Domain, Id, Shape, SymbolId};
use crate::infer::{Env, Inference, Read};
use crate::lower::analysis::remainder::Remainder;
use crate::lower::analysis::transform::Signals;
use crate::lower::draft::Draft;
use crate::lower::probability::{Chance, randomness, sequences, structure};
use crate::term::Link;

/// What one reading has learnt about its functions.
#[derive(Debug, Default)]
pub struct Functions {
    /// Hidden symbols that go with a symbol in some role, like its differential.
    companions: BTreeMap<(SymbolId, String), SymbolId>,
    remainders: Vec<Remainder>,
    signals: Signals,
    /// An integral has no value but on the finite model.
    needs_points: bool,
    /// All integrals are taken on the finite model, whether or not they need it.
    prefers_points: bool,
}

impl Functions {
    pub fn has_remainders(&self) -> bool {
        !self.remainders.is_empty()
    }

    /// Forgets them, and tells whether there were any.
    pub fn drop_remainders(&mut self) -> bool {
        !std::mem::take(&mut self.remainders).is_empty()
    }
}

/// The link to read in the place of one with antiderivatives, inverse transforms or sequences.
pub fn rewritten<'l>(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    link: &'l Link,
) -> Cow<'l, Link> {
    primitives::differentiated(env.scope, &mut infer.choices, link)
        .or_else(|| transform::transformed(env, link))
        .or_else(|| sequences::written_out(env, infer, chance, link))
        .map_or(Cow::Borrowed(link), Cow::Owned)
}

/// Called once both sides are read, which are the first two roots.
pub fn finish_calculus(env: &Env, out: &mut Draft, roots: &mut [Id]) -> Read<()> {
    impulse::finish_signals(env, &mut out.infer, &out.functions, roots)?;
    integrals::finish_integrals(env, &out.functions)?;
    randomness::finish_expectations(env, out, roots)?;
    structure::finish_probabilities(env, &mut out.infer, &mut out.chance, &out.unfolded, roots)
}

pub fn companion(
    arena: &mut Arena,
    functions: &mut Functions,
    symbol: SymbolId,
    role: &str,
    domain: Domain,
    shape: Shape,
) -> SymbolId {
    let known = functions.companions.entry((symbol, role.to_owned()));
    *known.or_insert_with(|| hidden_symbol(arena, domain, shape))
}
