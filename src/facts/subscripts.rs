//! The subscripts of a definition, by which those that it cannot name are passed over.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::infer::{Entry, Undo};
use crate::term::{Side, written};

/// What a definition may rest on, found once. Which of these it does rest on depends on the link,
/// since a name can be defined again.
#[derive(Clone, Debug)]
pub struct Dependencies {
    /// The hash of the subscript that a use of it must have, unless several will do.
    pub subscript: Option<u64>,
    /// Those of the names in its bodies. Only subscripts make definitions many.
    pub subscripts: Vec<u64>,
}

impl Dependencies {
    /// For the entries that one statement gives its name.
    pub fn of<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> Self {
        let (mut subscripts, mut is_fixed, mut subscript) = (Vec::new(), true, None);
        for entry in entries {
            is_fixed &= !entry.name.sub.is_empty() && entry.indices().next().is_none();
            subscript = is_fixed.then(|| FxBuildHasher.hash_one(entry.name.sub));
            let Some(definition) = entry.definition() else { continue };
            let factors = definition.solved.iter().filter_map(|undo| match undo {
                Undo::LeftFactor(factor) => Some(factor),
                _ => None,
            });
            subscripts.extend(factors.chain([&definition.body]).flat_map(subscripts_in));
        }
        Self { subscript, subscripts }
    }
}

pub fn subscripts_in(side: &Side) -> Vec<u64> {
    let heads = written::heads(&side.term).into_iter().filter(|it| !it.sub.is_empty());
    heads.map(|it| FxBuildHasher.hash_one(it.sub.label())).collect()
}
