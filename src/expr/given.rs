//! What is taken as true of an arena's symbols and functions, beyond their kinds.

use std::collections::BTreeSet;

use super::{Arena, Claim, Id, Op, Relation, SymbolId};

/// Which statement of the author's something comes from.
pub type Origin = usize;

#[derive(Clone, Debug, Default)]
pub struct Given {
    pub hypotheses: Vec<Hypothesis>,
    pub classes: Vec<Class>,
    /// Each statement as it was written, by its [`Origin`].
    pub texts: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Hypothesis {
    pub low: Id,
    pub comparison: Comparison,
    pub high: Id,
    /// It holds for all values of these symbols, which stand nowhere else.
    pub bound: Vec<SymbolId>,
    pub origin: Origin,
}

/// Square matrices are ordered by their quadratic forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    AtMost,
    Less,
}

/// What is known of a function with real values.
#[derive(Clone, Debug)]
pub struct Class {
    pub function: SymbolId,
    pub traits: Vec<Trait<Id>>,
    /// For a family of functions, the ranges of the indices that follow its arguments.
    pub family: Vec<(Id, Id)>,
    pub origin: Origin,
}

/// Each constant is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trait<Constant> {
    Convex,
    Concave,
    Increasing,
    Decreasing,
    Lipschitz(Constant),
    /// Its gradient is Lipschitz.
    Smooth(Constant),
    StronglyConvex(Constant),
}

impl<Constant> Trait<Constant> {
    pub fn try_map<T, E>(
        &self,
        convert: impl FnOnce(&Constant) -> Result<T, E>,
    ) -> Result<Trait<T>, E> {
        Ok(match self {
            Self::Convex => Trait::Convex,
            Self::Concave => Trait::Concave,
            Self::Increasing => Trait::Increasing,
            Self::Decreasing => Trait::Decreasing,
            Self::Lipschitz(constant) => Trait::Lipschitz(convert(constant)?),
            Self::Smooth(constant) => Trait::Smooth(convert(constant)?),
            Self::StronglyConvex(constant) => Trait::StronglyConvex(convert(constant)?),
        })
    }

    pub fn map<T>(&self, convert: impl FnOnce(&Constant) -> T) -> Trait<T> {
        let Ok(converted) = self.try_map(|it| Ok::<_, std::convert::Infallible>(convert(it)));
        converted
    }

    /// Whether a function on a whole space can have them all, and is not thereby affine.
    pub fn are_compatible(traits: &[Self]) -> bool {
        let clash = |a: &Self, b: &Self| {
            matches!(
                (a, b),
                (Self::Convex | Self::StronglyConvex(_), Self::Concave)
                    | (Self::Increasing, Self::Decreasing)
                    | (
                        Self::StronglyConvex(_),
                        Self::Lipschitz(_) | Self::Increasing | Self::Decreasing
                    )
            )
        };
        !traits.iter().any(|a| traits.iter().any(|b| clash(a, b)))
    }

    pub fn constant(&self) -> Option<&Constant> {
        match self {
            Self::Lipschitz(it) | Self::Smooth(it) | Self::StronglyConvex(it) => Some(it),
            _ => None,
        }
    }
}

impl Hypothesis {
    /// Another relation from the same statement, for the same values.
    pub fn with(&self, low: Id, comparison: Comparison, high: Id) -> Self {
        Self { low, comparison, high, ..self.clone() }
    }

    /// That it holds, with its bound symbols left free.
    pub fn claim(&self) -> Claim {
        let relation = match self.comparison {
            Comparison::Equal => Relation::Equal,
            Comparison::AtMost => Relation::AtMost,
            Comparison::Less => Relation::Less,
        };
        Claim::new(self.low, relation, self.high)
    }

    pub fn sides(&self) -> [Id; 2] {
        [self.low, self.high]
    }

    pub fn free_symbols(&self, arena: &Arena) -> BTreeSet<SymbolId> {
        let mut symbols = arena.symbols_in(&self.sides());
        symbols.retain(|symbol| !self.bound.contains(symbol));
        symbols
    }
}

impl Class {
    pub fn constants(&self) -> Vec<Id> {
        self.traits.iter().filter_map(Trait::constant).copied().collect()
    }
}

impl Given {
    pub fn is_empty(&self) -> bool {
        self.hypotheses.is_empty() && self.classes.is_empty()
    }

    pub fn origins(&self) -> BTreeSet<Origin> {
        let classes = self.classes.iter().map(|class| class.origin);
        self.hypotheses.iter().map(|it| it.origin).chain(classes).collect()
    }

    pub fn forget(&mut self, origin: Origin) {
        self.hypotheses.retain(|it| it.origin != origin);
        self.classes.retain(|it| it.origin != origin);
    }

    /// Every node that it points to, in the order of [`Self::map_nodes`].
    pub fn nodes(&self) -> Vec<Id> {
        let mut nodes = Vec::new();
        self.clone().map_nodes(|node| {
            nodes.push(node);
            node
        });
        nodes
    }

    pub fn map_nodes(&mut self, mut map: impl FnMut(Id) -> Id) {
        for hypothesis in &mut self.hypotheses {
            (hypothesis.low, hypothesis.high) = (map(hypothesis.low), map(hypothesis.high));
        }
        for class in &mut self.classes {
            class.traits.iter_mut().for_each(|it| *it = it.map(|&constant| map(constant)));
            class.family.iter_mut().for_each(|range| *range = (map(range.0), map(range.1)));
        }
    }

    /// The symbols of which more is known than a range.
    pub fn tied_symbols(&self, arena: &Arena) -> BTreeSet<SymbolId> {
        let related = self
            .hypotheses
            .iter()
            .map(|it| arena.symbols_in(&it.sides()))
            .filter(|it| it.len() > 1);
        let constants = self.classes.iter().map(|it| arena.symbols_in(&it.constants()));
        related
            .chain(constants)
            .flatten()
            .chain(self.classes.iter().map(|it| it.function))
            .collect()
    }

    /// What bears on the roots, directly or through other statements.
    pub fn bearing_on(&self, arena: &Arena, roots: &[Id]) -> Self {
        let mut reached = arena.symbols_in(roots);
        let mut kept = Self { texts: self.texts.clone(), ..Self::default() };
        let (mut hypotheses, mut classes) = (self.hypotheses.clone(), self.classes.clone());
        loop {
            let count = hypotheses.len() + classes.len();
            let bears = |it: &mut Hypothesis| {
                let own = it.free_symbols(arena);
                let bears = own.is_empty() || !own.is_disjoint(&reached);
                reached.extend(own.into_iter().filter(|_| bears));
                bears
            };
            kept.hypotheses.extend(hypotheses.extract_if(.., bears));
            kept.classes.extend(classes.extract_if(.., |it| reached.contains(&it.function)));
            reached.extend(kept.classes.iter().flat_map(|it| arena.symbols_in(&it.constants())));
            if hypotheses.len() + classes.len() == count {
                kept.hypotheses.sort_by_key(|it| it.origin);
                return kept;
            }
        }
    }
}

impl Arena {
    /// Rewrites every node that is given.
    pub fn map_given(&mut self, mut map: impl FnMut(&mut Self, Id) -> Id) {
        let mut given = std::mem::take(&mut self.given);
        given.map_nodes(|node| map(self, node));
        self.given = given;
    }

    /// The terms of a sum, each with whether it is subtracted.
    pub fn signed_terms(&self, sum: Id) -> Vec<(Id, bool)> {
        /// Shared parts could double the count at each level.
        const MOST: usize = 256;
        let (mut pending, mut terms) = (vec![(sum, false)], Vec::new());
        while let Some((id, is_negated)) = pending.pop() {
            match *self.op(id) {
                Op::Add(a, b) if terms.len() + pending.len() < MOST => {
                    pending.extend([(b, is_negated), (a, is_negated)]);
                }
                Op::Neg(inner) => pending.push((inner, !is_negated)),
                _ => terms.push((id, is_negated)),
            }
        }
        terms
    }
}
