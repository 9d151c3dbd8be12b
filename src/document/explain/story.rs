//! A story of what the author meant: a few moves, and the features that give it its cost.

use super::costs::{Feature, GRANTED};
use super::flaws::Flaw;
use crate::assumption::Assumption;
use crate::document::fitting::Fitted;
use crate::finding::{self, Cause};
use crate::repair::Repair;

#[derive(Clone, Debug, Default)]
pub struct Story {
    /// Each in words, such as "it uses `S` (line 3)".
    pub moves: Vec<String>,
    pub features: Vec<(Feature, f32)>,
    /// What a reader would not grant unasked.
    pub assumptions: Vec<Assumption>,
}

impl Story {
    pub fn of(feature: Feature) -> Self {
        Self::default().with(feature, true)
    }

    pub fn cost(&self) -> f32 {
        self.features.iter().fold(0.0, |sum, (feature, times)| sum + feature.cost() * times)
    }

    pub fn with(self, feature: Feature, applies: bool) -> Self {
        self.times(feature, f32::from(u8::from(applies)))
    }

    pub fn times(mut self, feature: Feature, times: f32) -> Self {
        self.features.extend((times > 0.0).then_some((feature, times)));
        self
    }

    pub fn saying(mut self, words: String) -> Self {
        self.moves.push(words);
        self
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.features.extend(&other.features);
        self.moves.extend(other.moves.iter().cloned());
        self.assumptions.extend(other.assumptions.iter().cloned());
        self
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.iter().any(|(own, _)| *own == feature)
    }
}

/// How a story ends.
#[derive(Clone)]
pub enum End {
    Holds(Box<Fitted>),
    Defines {
        name: String,
        is_anew: bool,
    },
    Unchecked(Cause),
    /// The link fails in this state of the search, and holds with the repair.
    Mended(usize, Box<Repair>),
    Flawed(Box<Flaw>),
    /// The link is wrong, and no repair was found.
    Wrong,
}

#[derive(Clone)]
pub struct Told {
    pub story: Story,
    pub end: End,
}

impl Told {
    pub fn is_slip(&self) -> bool {
        matches!(self.end, End::Mended(..) | End::Flawed(_) | End::Wrong)
    }

    pub fn cost(&self) -> f32 {
        match self.end {
            End::Defines { .. } | End::Unchecked(_) => self.story.cost().max(GRANTED),
            _ => self.story.cost(),
        }
    }

    pub fn moves(&self) -> Vec<String> {
        let mut moves = self.story.moves.clone();
        if let End::Mended(_, repair) = &self.end {
            moves.push(format!("the author slipped: {}", repair.changes[0].description()));
        }
        moves
    }

    pub fn shown(&self) -> finding::Story {
        let reason = |&(feature, times): &(Feature, f32)| finding::Reason {
            name: feature.name().into(),
            words: feature.words().into(),
            times,
            cost: feature.cost() * times,
        };
        finding::Story {
            is_slip: self.is_slip(),
            moves: self.moves(),
            reasons: self.story.features.iter().map(reason).collect(),
            cost: self.cost(),
        }
    }
}
