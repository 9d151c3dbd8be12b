//! The stated relations on which a link may rest, and the equation that it may follow from.

use std::sync::Arc;

use super::Facts;
use super::definitions::{self, Definition, Strength};
use super::fact::{Fact, NEAREST, Via, around, in_force};
use super::relations::{Relation, Standing};
use crate::alphabet::{Accent, Sign};
use crate::infer::Entry;
use crate::outline::{Cue, Cues, Reach, Site};
use crate::term::{Form, Head, Link, Name, Side, Stated, Stem, Term, notation, written};

/// How many a link may use.
const MOST_EQUATIONS: usize = 3;
const MOST_INEQUALITIES: usize = 6;

/// An equation that a link may follow from.
pub struct Step {
    /// `None` for the derivative of the function that was last defined.
    pub from: Option<Site>,
    pub stated: Stated,
    /// `p` is `\hat p`, where the link gives the solution a mark of its own.
    pub renaming: Option<Arc<Entry>>,
}

impl Facts {
    /// Forgets the equations of the links that turned out to be identities, or plainly false.
    pub fn retain_equations(&mut self, is_stated: impl Fn(Site) -> bool) {
        // What words or a law give is no link.
        let is_kept = |site: Site| {
            self.outline
                .chain(site)
                .relations
                .get(site.link)
                .is_none_or(|it| matches!(it.sign, Sign::Distributed | Sign::In))
                || is_stated(site)
        };
        self.relations.retain(|it| it.is_order() || it.site.is_some_and(is_kept));
    }

    /// The nearest equations in force that tie some of these names, at the link's own indices.
    /// Then the nearest conditions among them, which their own consequences may have crowded out.
    pub fn ties(&self, site: Site, names: &[Name]) -> [Vec<Fact<Relation>>; 2] {
        let tying = |(count, (fact, via)): (usize, (&'_ Fact<Relation>, Via))| {
            let is_near =
                count < NEAREST || via == Via::Citation || fact.standing == Standing::Hypothesis;
            (is_near && self.is_usable(fact, site)).then(|| at_indices_of(fact, names))?
        };
        let all = in_force(&self.relations, &self.outline, site).filter(|it| !it.0.is_order());
        let all: Vec<_> = all.enumerate().filter_map(tying).take(2 * MOST_EQUATIONS).collect();
        let from = |least| {
            all.iter().filter(|it| it.standing >= least).take(MOST_EQUATIONS).cloned().collect()
        };
        [Standing::Mentioned, Standing::Condition].map(from)
    }

    /// The inequalities about some of these names that are supposed for the link, or that it cites.
    pub fn bounds(&self, site: Site, names: &[Name]) -> Vec<Fact<Relation>> {
        let bears = |(fact, _): &(&Fact<Relation>, Via)| {
            let is_granted = fact.standing == Standing::Hypothesis
                || (fact.standing == Standing::Condition
                    && self.voices[fact.at.formula].supposes())
                || (fact.standing >= Standing::Result
                    && fact.site.is_some_and(|it| self.outline.cites(site, it)));
            let is_named = |name: &Name| {
                !name.stem.is_index_letter() && names.iter().any(|it| it.stem == name.stem)
            };
            is_granted && self.is_usable(fact, site) && fact.free_names().iter().any(is_named)
        };
        let all = in_force(&self.relations, &self.outline, site).filter(|it| it.0.is_order());
        all.filter(bears).map(|it| it.0.clone()).take(MOST_INEQUALITIES).collect()
    }

    fn is_usable(&self, fact: &Fact<Relation>, site: Site) -> bool {
        let Some(own) = fact.site.filter(|it| !it.shares_a_chain(site)) else { return false };
        // It may also come in a "since …" just after the link.
        let is_reason = self.outline.chain(own).is_aside
            || (own.formula > site.formula
                && (self.outline.formula(own).cues.has(Cue::Rests) || fact.is_order()));
        (own < site || is_reason)
            && fact.standing != Standing::Excepted
            && self.defined_here(own).is_none_or(|it| it.is_circular())
    }

    /// The equations about these names that the text has just taken back, the earliest first.
    pub fn withdrawn(&self, site: Site, names: &[Name]) -> Vec<Stated> {
        const DISPLAYS: usize = 1;
        let is_recent = |fact: &&Fact<Relation>| {
            let (own, end) = (self.outline.formula(site).at, fact.extent.withdrawn);
            let is_near = || {
                let then = self.outline.formulas[end].at;
                then.section == own.section && then.displays + DISPLAYS >= own.displays
            };
            !fact.is_order() && end > fact.at.formula && fact.is_withdrawn_at(site) && is_near()
        };
        let all = around(&self.relations, site)
            .filter(is_recent)
            .filter_map(|it| at_indices_of(it, names));
        let nearest: Vec<_> = all.take(MOST_EQUATIONS).collect();
        nearest.into_iter().rev().map(|it| it.content.stated).collect()
    }

    /// The equations just before the link of which it may be the next step, the nearest first.
    pub fn steps(&self, site: Site, link: &Link) -> Vec<Step> {
        let (outline, own) = (&self.outline, self.outline.formula(site));
        if site.link > 0
            || outline.chain(site).resumes
            || Cues::of(&outline.chain(site).lead).has(Cue::Restricts)
            || link.sign != Sign::Equal
            || definitions::is_up_to_constant(link)
        {
            return Vec::new();
        }
        let is_near = |it: &&Fact<Relation>| {
            it.at.displays + 2 >= own.at.displays
                && it.at.section == own.at.section
                && outline.reach(it.at, own.at) == Reach::Inside
        };
        let concluded = |it: &Fact<Relation>| {
            let (from, other) = (it.site?, &outline.formulas[it.at.formula]);
            let is_like =
                other.math.display || (!own.math.display && other.sentence + 1 >= own.sentence);
            let chain =
                Some(outline.chain(from)).filter(|it| is_like && !it.relations.is_empty())?;
            it.via(outline, site).filter(|_| it.standing != Standing::Excepted)?;
            let is_exact = from.link == 0 && chain.pairs().all(|(_, sign, _)| sign == Sign::Equal);
            let right = chain.sides.last().filter(|_| is_exact).unwrap_or(&it.stated.right).clone();
            Some((Some(from), Stated { right, ..it.stated.clone() }))
        };
        let before =
            around(&self.relations, site).filter(|it| !it.is_order() && it.is_before(site));
        let near = before.take(NEAREST).take_while(is_near).filter_map(concluded).take(2);
        let stationary = self.stationary(site, link).or_else(|| self.zeroed(site, link));
        let stationary = stationary.map(|stated| (None, stated));
        let all = stationary.into_iter().chain(near);
        all.filter_map(|(from, stated)| self.step(site, link, from, stated)).collect()
    }

    fn step(&self, site: Site, link: &Link, from: Option<Site>, stated: Stated) -> Option<Step> {
        // A copy of an equation is no step, and would only repeat a mistake in it.
        if link.left.term == stated.left.term && link.right.term == stated.right.term {
            return None;
        }
        let (before, now) = (
            written::variables([&stated.left, &stated.right]),
            written::variables([&link.left, &link.right]),
        );
        let is_known =
            |name: &Name| before.iter().any(|it| written::letter(it) == written::letter(name));
        let own = self.defined_here(site).filter(|own| own.strength != Strength::Unknown);
        let is_solved_for = |own: &Fact<Definition>| {
            is_known(&own.entry.name)
                && (own.entry.arguments.is_none() || before.contains(&own.entry.name))
        };
        let continues = own.is_none_or(is_solved_for)
            && 3 * now.iter().filter(|it| is_known(it)).count() >= 2 * now.len();
        // `\hat p` is the `p` that was solved for, but `\bar p` is a conjugate or a mean.
        let is_barred =
            |name: &Name| name.stem.letter().is_some_and(|it| it.accents.contains(&Accent::Bar));
        let renaming = own
            .filter(|own| !before.contains(&own.entry.name) && !is_barred(&own.entry.name))
            .and_then(|own| {
                let symbol = |name: &Name| name.stem.letter().map(|it| (it.symbol, it.bold));
                // `s_3` is another member than `s_1`, and no mark on it.
                let is_numbered = |name: &Name| name.sub.parse::<u32>().is_ok();
                let is_other = |it: &Name| {
                    is_numbered(it) && is_numbered(&own.entry.name) && it.sub != own.entry.name.sub
                };
                let mut alike = before.iter().filter(|it| {
                    symbol(it) == symbol(&own.entry.name) && !now.contains(it) && !is_other(it)
                });
                let name = alike.next().filter(|_| alike.next().is_none())?;
                let heads = [&stated.left, &stated.right]
                    .into_iter()
                    .flat_map(|it| written::heads(&it.term));
                let plain = heads
                    .map(|it| written::without_power(&it))
                    .find(|it| Name::of(it) == Some(*name))?;
                let plain = Side::built(&own.key.snippet, &plain);
                definitions::entry(&plain, &[], &own.key, &|_| true).map(Arc::new)
            });
        (continues && !now.is_empty()).then_some(Step { from, stated, renaming })
    }

    /// "Setting this to zero", where the display before works out one derivative.
    fn zeroed(&self, site: Site, link: &Link) -> Option<Stated> {
        let own = self.outline.formula(site);
        let above = self.outline.formulas[..site.formula].iter().rfind(|it| it.math.display)?;
        let [chain] = &above.chains[..] else { return None };
        let (first, last) = (chain.sides.first()?, chain.sides.last()?);
        let is_worked = first.term.factors().first().is_some_and(notation::is_derivative)
            && !chain.relations.is_empty()
            && chain.pairs().all(|(_, sign, _)| sign == Sign::Equal)
            && !written::is_zero(&last.term);
        // `\nabla f = 0` only announces the step.
        (!link.left.term.any(&mut notation::is_derivative)).then_some(())?;
        let right = Side::built(&last.snippet, &Term::number(0, last.span));
        (own.cues.has(Cue::Zeroes)
            && site.chain == 0
            && above.at.section == own.at.section
            && is_worked)
            .then(|| Stated { left: last.clone(), sign: Sign::Equal, right })
    }

    /// "Setting the derivative to zero", where one function of one variable was just defined.
    fn stationary(&self, site: Site, link: &Link) -> Option<Stated> {
        let own = self.outline.formula(site);
        if !own.cues.has(Cue::Differentiates) || !written::is_zero(&link.right.term) {
            return None;
        }
        let found = self.definitions_before(site).last()?;
        let [variable] = found.entry.parameters()?.arguments()[..] else { return None };
        let body = found
            .concluded
            .as_ref()
            .unwrap_or(&found.entry)
            .definition()
            .filter(|it| it.solved.is_empty())?;
        let body = body.body.term.bracketed(body.body.span);
        let derivative = Term::around(
            Form::Derivative { is_partial: true, follows: true },
            [body, variable.clone()],
        );
        let [left, right] = [derivative, Term::number(0, link.right.span)]
            .map(|it| Side::built(&link.left.snippet, &it));
        (found.at.displays + 2 >= own.at.displays
            && self.outline.reach(found.at, own.at) == Reach::Inside)
            .then(|| Stated { left, sign: Sign::Equal, right })
    }
}

/// The equation, if it ties only these names: as written or, with one free index, at one of theirs.
fn at_indices_of(equation: &Fact<Relation>, names: &[Name]) -> Option<Fact<Relation>> {
    let Stated { left, sign, right } = &equation.stated;
    let mut indices = Vec::new();
    for head in [left, right].into_iter().flat_map(|side| written::heads(&side.term)) {
        let index = Head::of(head.sub).map(|it| it.stem);
        indices.extend(index.filter(|it| it.is_index_letter() && !indices.contains(it)));
    }
    // With two indices it may hold only where they differ, as `u_i^\top u_j = 0` does.
    let index = indices.pop().filter(|_| indices.is_empty());
    let respelled = names.iter().filter_map(move |name| {
        let [letter] = name.sub.chars().collect::<Vec<_>>()[..] else { return None };

        let at =
            |side: &Side| {
                Some(side.with(
                    side.term.substitute(index.as_ref()?, &Stem::plain(letter).term(side.span)),
                ))
            };
        let is_letter = letter.is_alphabetic();
        let stated =
            Stated { left: at(left).filter(|_| is_letter)?, sign: *sign, right: at(right)? };
        Some(Relation { stated, ..equation.content.clone() })
    });
    let ties = |it: &Relation| {
        let (tied, is_index) =
            (it.free_names(), |name: &&Name| name.sub.is_empty() && name.stem.is_index_letter());
        // A sum is about all the members of a family, by whatever letter.
        let mut bound = Vec::new();
        it.stated.left.term.each_tail(|tail| bound.extend(tail[0].bound_names()));
        let is_named = |name: &Name| {
            let is_summed = bound.iter().any(|index| index.to_string() == *name.sub);
            names
                .iter()
                .any(|it| it == name || (is_summed && it.stem == name.stem && !it.sub.is_empty()))
        };
        !tied.is_empty() && tied.iter().filter(|name| !is_index(name)).all(is_named)
    };
    let content = std::iter::once(equation.content.clone()).chain(respelled).find(ties)?;
    Some(Fact { content, extent: equation.extent.clone(), ..*equation })
}
