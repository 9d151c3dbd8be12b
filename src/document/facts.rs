//! What a document states without claiming it: the equations on which a link may rest, and the
//! equation that it may follow from.

use std::sync::Arc;

use super::cues::{Cue, Cues};
use super::definitions::{self, Found, Site, Strength};
use super::passages::Reach;
use super::survey::Survey;
use super::written;
use crate::meaning::{self, Entry, Head, Link, Name, Side, Stated, rows};
use crate::syntax::{self, Sign, Span};

/// Equations before a link that are looked through, and how many of them it may use.
const NEAREST_EQUATIONS: usize = 24;
const MOST_EQUATIONS_USED: usize = 3;

/// An equation that was found to be no identity.
#[derive(Clone)]
pub struct Equation {
    pub site: Site,
    pub stated: Stated,
    /// It is set out like a condition, and not like a result, which may be wrong.
    pub is_condition: bool,
}

/// An equation that a link may follow from.
pub struct Premise {
    /// `None` for the derivative of the function that was last defined.
    pub site: Option<Site>,
    pub stated: Stated,
    /// `p` is `\hat p`, where the link gives the solution a mark of its own.
    pub renaming: Option<Arc<Entry>>,
}

impl Survey {
    /// The link as an equation that later links may rest on, given that it is no identity.
    pub fn equation(&self, site: Site, link: &Link) -> Option<Equation> {
        let (chain, formula) = (self.chain(site), self.formula(site));
        let is_value = written::is_value(link.right.row());
        let is_equation = matches!(link.sign, Sign::Equal | Sign::Required)
            && !definitions::is_up_to_constant(link)
            && (is_value || link.sign == Sign::Required || (site.2 == 0 && !chain.resumes));
        let is_condition = is_value
            || !formula.math.display
            || !chain.lead.is_empty()
            || formula.cues.has(Cue::Posits);
        let stated =
            Stated { left: link.left.clone(), sign: Sign::Equal, right: link.right.clone() };
        is_equation.then_some(Equation { site, stated, is_condition })
    }

    /// The nearest stated equations that tie some of these names, at the link's own indices.
    pub fn ties(&self, site: Site, names: &[Name], equations: &[Equation]) -> Vec<Equation> {
        let own = self.formula(site);
        // An equation may also come in a "since …" just after the link.
        let end = equations.partition_point(|it| {
            let other = self.formula(it.site);
            it.site < site
                || (other.sentence == own.sentence && other.at.displays == own.at.displays)
        });
        let is_usable = |it: &&Equation| {
            let other = self.formula(it.site);
            let is_reason =
                it.site.0 > site.0 && other.cues.has(Cue::Rests) || self.chain(it.site).is_aside;
            // A value holds only where it is given, whether or not it defines its name.
            let is_value = Head::spanning(it.stated.left.row()).is_some()
                && written::is_value(it.stated.right.row());
            (it.site.0, it.site.1) != (site.0, site.1)
                && (!is_value || other.at.displays + 1 >= own.at.displays)
                && (it.site < site || is_reason)
                && self.outline.denials.stands(it.site.0, site.0)
                && !self.are_other_cases(it.site, site)
                && self.defined_here(it.site).is_none_or(Found::is_circular)
                && (self.outline.reach(other.at, own.at) < Reach::Closed
                    || self.cites(site, it.site))
        };
        let ties = |it: &Equation| {
            let tied = written::variables([&it.stated.left, &it.stated.right]);
            let is_index =
                |name: &&Name| name.sub.is_empty() && meaning::is_index_letter(&name.stem);
            !tied.is_empty()
                && tied.iter().filter(|name| !is_index(name)).all(|name| names.contains(name))
        };
        let near = equations[..end].iter().rev().take(NEAREST_EQUATIONS).filter(is_usable);
        near.filter_map(|it| spellings(it, names).find(ties)).take(MOST_EQUATIONS_USED).collect()
    }

    /// The equations just before the link of which it may be the next step, the nearest first.
    pub fn premises(&self, site: Site, link: &Link, equations: &[Equation]) -> Vec<Premise> {
        let own = self.formula(site);
        if site.2 > 0
            || self.chain(site).resumes
            || Cues::of(&self.chain(site).lead).has(Cue::Restricts)
            || link.sign != Sign::Equal
            || definitions::is_up_to_constant(link)
        {
            return Vec::new();
        }
        let before = &equations[..equations.partition_point(|it| it.site < site)];
        let is_near = |it: &&Equation| {
            let other = self.formula(it.site);
            other.at.displays + 2 >= own.at.displays
                && other.at.section == own.at.section
                && !self.are_other_cases(it.site, site)
                && self.outline.reach(other.at, own.at) == Reach::Inside
        };
        let is_like = |it: &&Equation| {
            let other = self.formula(it.site);
            self.outline.denials.stands(it.site.0, site.0)
                && (other.math.display || (!own.math.display && other.sentence + 1 >= own.sentence))
        };
        let near =
            before.iter().rev().take(NEAREST_EQUATIONS).take_while(is_near).filter(is_like).take(2);
        let concluded = |it: &Equation| {
            let chain = self.chain(it.site);
            let is_exact = it.site.2 == 0 && chain.pairs().all(|(_, sign, _)| sign == Sign::Equal);
            let right = chain.sides.last().filter(|_| is_exact).unwrap_or(&it.stated.right).clone();
            (Some(it.site), Stated { right, ..it.stated.clone() })
        };
        let stationary = self.stationary(site, link).map(|stated| (None, stated));
        let all = stationary.into_iter().chain(near.map(concluded));
        all.filter_map(|(from, stated)| self.premise(site, link, from, stated)).collect()
    }

    fn premise(
        &self,
        site: Site,
        link: &Link,
        from: Option<Site>,
        stated: Stated,
    ) -> Option<Premise> {
        let printed = |left: &Side, right: &Side| [left, right].map(|it| syntax::print(it.row()));
        // A copy of an equation is no step, and would only repeat a mistake in it.
        if printed(&link.left, &link.right) == printed(&stated.left, &stated.right) {
            return None;
        }
        let (before, now) = (
            written::variables([&stated.left, &stated.right]),
            written::variables([&link.left, &link.right]),
        );
        let is_known =
            |name: &Name| before.iter().any(|it| written::letter(it) == written::letter(name));
        let own = self.defined_here(site).filter(|own| own.strength != Strength::Unknown);
        let is_solved_for = |own: &Found| {
            is_known(&own.entry.name)
                && (own.entry.arguments.is_none() || before.contains(&own.entry.name))
        };
        let continues = own.is_none_or(is_solved_for)
            && 3 * now.iter().filter(|it| is_known(it)).count() >= 2 * now.len();
        // `\hat p` is the `p` that was solved for, but `\bar p` is a conjugate or a mean.
        let is_barred = |name: &Name| {
            name.stem.letter().is_some_and(|it| it.accents.contains(&syntax::Accent::Bar))
        };
        let renaming = own
            .filter(|own| !before.contains(&own.entry.name) && !is_barred(&own.entry.name))
            .and_then(|own| {
                let symbol = |name: &Name| name.stem.letter().map(|it| (it.symbol, it.bold));
                let mut alike = before
                    .iter()
                    .filter(|it| symbol(it) == symbol(&own.entry.name) && !now.contains(it));
                let plain =
                    own.key.variant(alike.next().filter(|_| alike.next().is_none())?.to_string());
                definitions::entry(&plain, &[], &own.key, &|_| true).map(Arc::new)
            });
        (continues && !now.is_empty()).then_some(Premise { site: from, stated, renaming })
    }

    /// "Setting the derivative to zero", where one function of one variable was just defined.
    fn stationary(&self, site: Site, link: &Link) -> Option<Stated> {
        let own = self.formula(site);
        if !own.cues.has(Cue::Differentiates) || !written::is_zero(link.right.row()) {
            return None;
        }
        let found =
            self.definitions[..self.definitions.partition_point(|it| it.site < site)].last()?;
        let [variable] = found.entry.parameters()?.arguments()[..] else { return None };
        let body = found
            .concluded
            .as_ref()
            .unwrap_or(&found.entry)
            .definition()
            .filter(|it| it.solved.is_empty())?;
        let (variable, body) = (syntax::print(variable), syntax::print(body.body.row()));
        let left = link.left.variant(format!(r"\frac{{\partial}}{{\partial {variable}}} ({body})"));
        (found.at.displays + 2 >= own.at.displays
            && self.outline.reach(found.at, own.at) == Reach::Inside)
            .then(|| Stated { left, sign: Sign::Equal, right: link.right.variant("0".into()) })
    }
}

/// The equation as written and, if it has one free index, at each index of these names.
fn spellings<'e>(equation: &'e Equation, names: &'e [Name]) -> impl Iterator<Item = Equation> + 'e {
    let Stated { left, sign, right } = &equation.stated;
    let mut indices = Vec::new();
    for side in [left, right] {
        rows::any(side.row(), &mut |node| {
            let index = Head::of(node).and_then(|it| Head::spanning(it.sub)).map(|it| it.stem);
            indices
                .extend(index.filter(|it| meaning::is_index_letter(it) && !indices.contains(it)));
            false
        });
    }
    // With two indices it may hold only where they differ, as `u_i^\top u_j = 0` does.
    let index = indices.pop().filter(|_| indices.is_empty());
    let respelled = names.iter().filter_map(move |name| {
        let [letter] = name.sub.chars().collect::<Vec<_>>()[..] else { return None };
        let other = [meaning::Stem::plain(letter).node(Span::default())];
        let at =
            |side: &Side| Some(side.part(&rows::substitute(side.row(), index.as_ref()?, &other)));
        let is_letter = letter.is_alphabetic();
        let stated =
            Stated { left: at(left).filter(|_| is_letter)?, sign: *sign, right: at(right)? };
        Some(Equation { stated, ..equation.clone() })
    });
    std::iter::once(equation.clone()).chain(respelled)
}
