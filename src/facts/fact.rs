//! A fact, how far it holds, and the one rule for what is in force at a link.

use std::ops::{Deref, Range};

use crate::outline::{Outline, Position, Reach, Site};

/// Facts of one sort that are looked through before a link, and after it.
const EARLIER_FACTS: usize = 1000;
const LATER_FACTS: usize = 32;
/// Of the facts of one sort that are in force, a link is given so many, the nearest first.
pub const NEAREST: usize = 24;

/// Something that a document puts forward, in a formula or in words.
#[derive(Clone, Debug)]
pub struct Fact<Content> {
    pub content: Content,
    pub at: Position,
    /// The link that states it, if one does.
    pub site: Option<Site>,
    pub extent: Extent,
    /// Which of its display's cases it is stated for.
    pub case: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Extent {
    /// The formulas in which it holds unless they cite it. A "where" makes them start before it.
    pub formulas: Range<usize>,
    /// Those among them that an "otherwise" sets apart, and in which it does not hold.
    pub other_case: Range<usize>,
    /// How far it reaches out of its passage.
    pub furthest: Reach,
    /// The first formula for which the text has taken it back. Then no citation helps.
    pub withdrawn: usize,
    /// A theorem concludes it, so its proof may not use it.
    pub is_to_be_proved: bool,
}

/// How a fact comes to be in force at a link, from the most natural way to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Via {
    SamePassage,
    /// A "where" just after the link gives it.
    Where,
    /// The link's text cites it by its number.
    Citation,
    OuterText,
    Value,
    /// It follows from one that is written.
    Derivation,
    EarlierSection,
    /// The name has been defined again since.
    Superseded,
    ClosedPassage,
}

impl<Content> Deref for Fact<Content> {
    type Target = Content;

    fn deref(&self) -> &Content {
        &self.content
    }
}

impl<Content> Fact<Content> {
    /// One that holds everywhere.
    pub fn new(content: Content, at: Position) -> Self {
        let extent = Extent {
            formulas: 0..usize::MAX,
            other_case: 0..0,
            furthest: Reach::Closed,
            withdrawn: usize::MAX,
            is_to_be_proved: false,
        };
        Self { content, at, site: None, extent, case: None }
    }

    pub fn stated_by(content: Content, site: Site, outline: &Outline) -> Self {
        let case = outline.chain(site).case;
        Self { site: Some(site), case, ..Self::new(content, outline.formula(site).at) }
    }

    pub fn within(self, formulas: Range<usize>, furthest: Reach) -> Self {
        Self { extent: Extent { formulas, furthest, ..self.extent }, ..self }
    }

    /// What no link states comes after all the links of its formula.
    pub fn is_before(&self, site: Site) -> bool {
        self.site.map_or(self.at.formula < site.formula, |own| own < site)
    }

    pub fn is_withdrawn_at(&self, site: Site) -> bool {
        site.formula >= self.extent.withdrawn && site.formula != self.at.formula
    }

    /// How it is in force at a link, if it is.
    pub fn via(&self, outline: &Outline, site: Site) -> Option<Via> {
        let is_other_case = self.extent.other_case.contains(&site.formula)
            || (self.at.formula == site.formula
                && self
                    .case
                    .is_some_and(|own| outline.chain(site).case.is_some_and(|it| it != own)));
        let is_circular = self.extent.is_to_be_proved
            && outline.passages.is_proof_of(outline.formula(site).at.passage, self.at.passage);
        if is_other_case || is_circular || self.is_withdrawn_at(site) {
            return None;
        }
        let reach = Some(site.formula)
            .filter(|it| self.extent.formulas.contains(it))
            .map(|_| outline.reach(self.at, outline.formula(site).at))
            .filter(|it| *it <= self.extent.furthest);
        match reach {
            _ if !self.is_before(site.in_chain(site.chain)) => reach.map(|_| Via::Where),
            Some(Reach::Inside) => Some(Via::SamePassage),
            _ if self.site.is_some_and(|own| outline.cites(site, own)) => Some(Via::Citation),
            Some(Reach::Outer) => Some(Via::OuterText),
            Some(Reach::Earlier) => Some(Via::EarlierSection),
            Some(Reach::Closed) => Some(Via::ClosedPassage),
            None => None,
        }
    }
}

/// Of facts in the document's order, those around a link: the later ones, and then the earlier,
/// each the nearest first.
pub fn around<C>(facts: &[Fact<C>], site: Site) -> impl Iterator<Item = &Fact<C>> {
    let start = site.in_chain(site.chain);
    let (earlier, later) = facts.split_at(facts.partition_point(|it| it.is_before(start)));
    later.iter().take(LATER_FACTS).chain(earlier.iter().rev().take(EARLIER_FACTS))
}

/// Those of them that are in force there.
pub fn in_force<'f, C>(
    facts: &'f [Fact<C>],
    outline: &'f Outline,
    site: Site,
) -> impl Iterator<Item = (&'f Fact<C>, Via)> {
    around(facts, site).filter_map(move |fact| Some((fact, fact.via(outline, site)?)))
}

/// Those that a link is given without being asked.
pub fn nearest<'f, C>(
    facts: &'f [Fact<C>],
    outline: &'f Outline,
    site: Site,
) -> impl Iterator<Item = &'f Fact<C>> {
    in_force(facts, outline, site).take(NEAREST).map(|it| it.0)
}

/// The same as [`in_force`] for those that pass a test, which is the cheaper question.
pub fn in_force_where<'f, C>(
    facts: &'f [Fact<C>],
    outline: &'f Outline,
    site: Site,
    test: impl Fn(&C) -> bool,
) -> impl Iterator<Item = &'f Fact<C>> {
    around(facts, site).filter(move |it| test(it) && it.via(outline, site).is_some())
}
