//! What a reading takes for granted, and what it therefore cannot show.

use crate::assumption::Assumption;
use crate::calculus::{Provided, Proviso};
use crate::expr::Id;
use crate::infer::Inference;

#[derive(Debug, Default)]
pub struct Caveats {
    /// See [`Claim::modelled`](crate::expr::Claim::modelled).
    pub modelled: bool,
    assumptions: Vec<Assumption>,
    /// Why a failure of the reading would show nothing, if so.
    doubt: Option<String>,
    /// See [`Reading::has_uncomputed`](crate::lower::Reading::has_uncomputed).
    pub has_uncomputed: bool,
    /// What was read as an entry but may be a block of unknown size, quoted.
    pub possible_block: Option<String>,
}

impl Caveats {
    /// The assumptions, and the doubt.
    pub fn take(&mut self) -> (Vec<Assumption>, Option<String>) {
        (std::mem::take(&mut self.assumptions), self.doubt.take())
    }
}

impl Inference {
    /// The value of a rewrite, whose conditions become the link's.
    pub fn granted(&mut self, provided: Provided) -> Id {
        let (value, provisos) = provided.guarded(&mut self.arena);
        for proviso in provisos {
            match proviso {
                Proviso::Assumed(assumption) => self.assume(assumption),
                Proviso::Doubted(reason) => self.doubt(reason),
                Proviso::Tested(_) => {}
            }
        }
        value
    }

    /// From here on the link may be confirmed, but a difference of its sides proves nothing.
    pub fn doubt(&mut self, reason: impl Into<String>) {
        self.caveats.doubt.get_or_insert_with(|| reason.into());
    }

    /// A part gets a made-up value. That is a graver doubt than any other, and takes its place.
    pub fn doubt_as_uncomputed(&mut self, reason: String) {
        if !std::mem::replace(&mut self.caveats.has_uncomputed, true) {
            self.caveats.doubt = Some(reason);
        }
    }

    pub fn assume(&mut self, assumption: Assumption) {
        if !self.caveats.assumptions.contains(&assumption) {
            self.caveats.assumptions.push(assumption);
        }
    }
}
