//! The moves that make a link hold as it is written: using definitions and stated facts, following
//! from an equation, and assuming.

use std::sync::Arc;

use super::costs::Feature;
use super::search::{Move, Search};
use super::story::{End, Story};
use crate::document::definitions::{self, EARLIER_DEFINITIONS, Found, Site, Strength};
use crate::document::facts::Equation;
use crate::document::fitting::Fitted;
use crate::document::in_force::{self, Offer, Via};
use crate::document::survey::Survey;
use crate::document::{assumptions, constants, means, written};
use crate::finding::Cause;
use crate::meaning::{self, Entry, Guesser, Link, Name, Scope, Side};
use crate::probe::{Depth, Probe};
use crate::source::Values;
use crate::syntax;

/// Failing readings that further moves start from.
const LIKELIEST_STATES: usize = 2;

impl<'m> Search<'m> {
    /// Tries the link as an identity: by itself, and with the definitions in force.
    pub fn as_identity(survey: &Survey, site: Site, probe: &Probe<'m>) -> Self {
        let wrt: Vec<_> = survey.formula(site).math.wrt.iter().map(Side::parse).collect();
        Self::of_link(survey, site, survey.chain(site).link(site.2, &wrt), probe)
    }

    /// The same for another link in that one's place.
    pub fn of_link(survey: &Survey, site: Site, link: Link, probe: &Probe<'m>) -> Self {
        let mut search = Self::new(site, link, probe);
        if search.has_open_constant(survey) {
            search.link.wrt = Vec::from_iter(survey.likely_variables(site, &search.link));
            let guess = |names: &Side| format!("the constant is relative to `{}`", names.text());
            search.guesses.extend(search.link.wrt.iter().map(guess));
        }
        let (link, mut plain) = (search.link.clone(), survey.plain_scope(site));
        for range in survey.ranges(site, &link) {
            search.only_tried.extend(range.is_one_of_several.then(|| range.in_words()));
            plain.conditions.push(range.stated);
        }
        let bare =
            Fitted::of(&link, &plain, survey.guesses(site), Depth::GLANCE, &mut search.probe);
        let own = survey.defined_here(site);
        let is_new = own.is_some_and(|own| {
            own.strength == Strength::Describes
                || !(plain.is_defined(&own.entry)
                    || own.is_circular()
                    || survey.bears_on(own)
                    || own.is_computed()
                    || has_meaning(own, &bare))
        });
        // No search can make a new name equal to anything.
        let may_be_refitted = bare.is_misshapen() && definitions::definable(&link.left).is_none();
        let only_describes =
            own.is_some_and(|it| it.is_listed() || it.strength == Strength::Describes);
        if is_new && !may_be_refitted && (!bare.probed.holds() || only_describes) {
            search.states.push(super::search::State {
                fitted: bare,
                story: Story::default(),
                duty: None,
            });
            return search;
        }
        search.arrive(bare, Story::default());
        if !search.is_settled() {
            let offers = survey.offers(site, &link);
            let sets = in_force::sets(&offers, site, &plain, &[&link.left, &link.right], own);
            search.is_cut_short = sets.iter().any(|set| set.len() >= in_force::MOST_REACHED);
            for set in &sets {
                search.push(using(set), Move::Read(Box::new((link.clone(), with(&plain, set)))));
            }
            search.take_bars_for_means(&plain, sets.first().map_or(&[], Vec::as_slice));
            let unread =
                offers.iter().filter(|it| !it.found.is_usable && it.via < Via::ClosedPassage);
            plain.found = unread.map(|it| it.entry.clone()).collect();
            search.is_tied = !in_force::reached(&plain, &[&link.left, &link.right]).0.is_empty();
        }
        search.run(survey, None);
        search
    }

    fn take_bars_for_means(&mut self, plain: &Scope, nearest: &[Offer]) {
        let means = means::customary(&self.link);
        for set in [&[], nearest].into_iter().take(if nearest.is_empty() { 1 } else { 2 }) {
            let mut scope = with(plain, set);
            let is_new = |mean: &&Arc<Entry>| {
                !scope.is_declared(&mean.name) && scope.found.iter().all(|it| it.name != mean.name)
            };
            let new: Vec<_> = means.iter().filter(is_new).cloned().collect();
            if !new.is_empty() {
                scope.found.extend(new);
                let story = using(set)
                    .with(Feature::UseCustom, true)
                    .saying("a bar stands for the mean".into());
                self.push(story, Move::Read(Box::new((self.link.clone(), scope))));
            }
        }
    }

    fn has_open_constant(&self, survey: &Survey) -> bool {
        survey.formula(self.site).math.wrt.is_empty()
            && definitions::is_up_to_constant(&self.link)
            && meaning::implied_variables(self.link.head.row()).is_none()
    }

    /// Tries a link that is no identity with the `equations` that the document states.
    pub fn with_facts(&mut self, survey: &Survey, equations: &[Equation]) {
        let own = survey.defined_here(self.site);
        if own.is_some_and(|own| own.strength == Strength::Describes) || self.is_malformed() {
            return;
        }
        self.probe.budget.0 += super::search::FOR_READINGS.0 / 2;
        self.follow(survey, equations);
        if own.is_none_or(|own| self.knows(own)) {
            for state in self.likeliest_states(LIKELIEST_STATES) {
                self.meet_conditions(survey, state, equations);
            }
            self.run(survey, None);
            if !self.holds_outright() {
                self.assume(survey);
            }
        }
        self.run(survey, None);
    }

    fn follow(&mut self, survey: &Survey, equations: &[Equation]) {
        let (site, link) = (self.site, self.link.clone());
        for (older, premise) in survey.premises(site, &link, equations).into_iter().enumerate() {
            let mut plain = self
                .states
                .first()
                .map_or_else(|| survey.plain_scope(site), |it| it.fitted.probed.scope.clone());
            plain.found = premise.renaming.into_iter().collect();
            plain.premise = Some(premise.stated.clone());
            let words = match premise.site {
                Some(_) => {
                    format!("it follows from the equation in line {}", line(&premise.stated.right))
                }
                None => "it sets the derivative of the function before to zero".into(),
            };
            let story =
                Story::of(Feature::Follow).with(Feature::FollowOlder, older > 0).saying(words);
            // What is being solved for has no value yet.
            let solved = [Some(site), premise.site].map(|site| survey.defined_here(site?));
            let mut offers = survey.offers(premise.site.unwrap_or(site), &link);
            offers.retain(|offer| {
                let is_solved = |own: &Found| own.entry.is_replaced_by(&offer.entry);
                !solved.into_iter().flatten().any(is_solved)
                    && offer.found.site < site
                    && offer.via <= Via::EarlierSection
                    && !plain.found.iter().any(|it| it.is_replaced_by(&offer.entry))
            });
            let sides = [&premise.stated.left, &premise.stated.right, &link.left, &link.right];
            for set in [Vec::new()]
                .into_iter()
                .chain(in_force::sets(&offers, site, &plain, &sides, None).into_iter().take(1))
            {
                self.push(
                    story.clone().and(&using(&set)),
                    Move::Read(Box::new((link.clone(), with(&plain, &set)))),
                );
            }
            self.premises.push(premise.site);
        }
    }

    fn meet_conditions(&mut self, survey: &Survey, state: usize, equations: &[Equation]) {
        let (scope, story) =
            (self.states[state].fitted.probed.scope.clone(), self.states[state].story.clone());
        let bodies = scope.found.iter().filter_map(|entry| Some(&entry.definition()?.body));
        let names =
            written::variables([&self.link.left, &self.link.right].into_iter().chain(bodies));
        let printed = |left: &Side, right: &Side| {
            format!("`{} = {}`", syntax::print(left.row()), syntax::print(right.row()))
        };
        let own = printed(&self.link.left, &self.link.right);
        let mut ties = survey.ties(self.site, &names, equations);
        ties.retain(|it| {
            printed(&it.stated.left, &it.stated.right) != own
                && !self.premises.contains(&Some(it.site))
        });
        self.is_tied |= !ties.is_empty();
        for set in ties.chunks(1).chain((ties.len() > 1).then_some(&ties[..])) {
            let (mut scope, mut story) = (scope.clone(), story.clone());
            for Equation { site, stated, is_condition } in set {
                let text = printed(&stated.left, &stated.right);
                let is_granted = *is_condition || survey.cites(self.site, *site);
                let feature = if is_granted { Feature::UseCondition } else { Feature::UseResult };
                story = story
                    .with(feature, true)
                    .saying(format!("it rests on {text} (line {})", line(&stated.right)));
                story.assumptions.extend((!is_granted).then_some(text));
                scope.conditions.push(stated.clone());
            }
            self.push(story, Move::Read(Box::new((self.link.clone(), scope))));
        }
    }

    /// The mildest assumption about the guessed symbols that makes the link hold.
    fn assume(&mut self, survey: &Survey) {
        for state in self.likeliest_states(LIKELIEST_STATES) {
            let (failing, story) =
                (self.states[state].fitted.clone(), self.states[state].story.clone());
            let Some(reading) = failing.probed.reading() else { continue };
            if story.cost() + Feature::Assume.cost() >= self.limit() {
                continue;
            }
            for (names, values, property) in assumptions::possible(reading, &failing.guesses) {
                if let Some((held, needed)) = self.holding_if(&failing, names, &values) {
                    let is_against_use = values == Values::Symmetric
                        && needed.iter().any(|it| held.guesses.belief(it).transposed);
                    let mut story = story
                        .with(Feature::Assume, true)
                        .with(Feature::AssumeAgainstUse, is_against_use);
                    story
                        .assumptions
                        .extend(needed.iter().map(|name| format!("`{name}` {property}")));
                    return self.arrive(held, story);
                }
            }
        }
        let Some(&state) = self.likeliest_states(1).first() else { return };
        let (failing, story) =
            (self.states[state].fitted.clone(), self.states[state].story.clone());
        if self.has_open_constant(survey) && (self.link.wrt.is_empty() || !failing.probed.fails()) {
            return self.relative_to_some_symbols(&failing, story);
        }
        // To call this "verified" would approve `AB = BA`.
        let scalars =
            failing.probed.fails().then(|| failing.all_scalars(Depth::GLANCE, &mut self.probe));
        if let Some(held) = scalars.flatten().filter(|it| it.probed.holds()) {
            let changed =
                held.guesses.overruled.iter().filter(|it| !failing.guesses.is_overruled(&it.0));
            let names = changed.map(|(name, _)| name.to_string()).collect();
            let story = story
                .with(Feature::OnlyScalars, true)
                .saying("it holds if its matrices are scalars".into());
            self.tell(story, End::Unchecked(Cause::OnlyScalars(names)));
        }
    }

    /// The link with as few of the names as need to have these values.
    fn holding_if(
        &mut self,
        failing: &Fitted,
        names: Vec<Name>,
        values: &Values,
    ) -> Option<(Fitted, Vec<Name>)> {
        let mut holding = |names: &[Name]| {
            let guesses = names
                .iter()
                .fold(failing.guesses.clone(), |it, name| it.with_values(name, values.clone()));
            // An assumption together with an unusual reading would excuse almost anything.
            Some(failing.with(guesses, 0.0, Depth::Glance(1), &mut self.probe))
                .filter(|it| it.probed.holds())
        };
        let (mut held, mut needed) = (holding(&names)?, names.clone());
        for name in names.iter().filter(|_| names.len() > 1) {
            let fewer: Vec<_> = needed.iter().filter(|other| *other != name).cloned().collect();
            if let Some(still) = holding(&fewer) {
                (held, needed) = (still, fewer);
            }
        }
        Some((held, needed))
    }

    /// Where nothing says what a constant is relative to: the symbols for which the link holds.
    fn relative_to_some_symbols(&mut self, failing: &Fitted, story: Story) {
        let (link, scope) = (self.link.clone(), &failing.probed.scope);
        let mut holding = |wrt: &[Side]| {
            let link = Link { wrt: wrt.to_vec(), ..link.clone() };
            let fitted =
                Fitted::of(&link, scope, failing.guesses.clone(), Depth::GLANCE, &mut self.probe);
            Some(fitted).filter(|it| it.probed.holds() && !wrt.is_empty())
        };
        let mut wrt = constants::shared_names(&link);
        wrt.retain(|name| holding(std::slice::from_ref(name)).is_some());
        if let Some(held) = holding(&wrt) {
            let names: Vec<_> = wrt.iter().map(|side| format!("`{}`", side.text())).collect();
            let mut story = story.with(Feature::Assume, true);
            story
                .assumptions
                .push(format!("the constant is relative to {} only", names.join(", ")));
            self.guesses.clear();
            self.arrive(held, story);
        }
    }

    /// Whether the name that the link states had a meaning before.
    pub fn knows(&self, own: &Found) -> bool {
        own.is_circular()
            || own.is_computed()
            || self
                .states
                .iter()
                .map(|it| &it.fitted)
                .filter(|it| it.probed.scope.premise.is_none())
                .any(|fitted| {
                    let scope = &fitted.probed.scope;
                    scope.found.iter().any(|entry| entry.is_replaced_by(&own.entry))
                        || scope.is_defined(&own.entry)
                        || has_meaning(own, fitted)
                })
    }
}

impl Survey {
    /// Whether an earlier definition may say something of the name that this one states.
    fn bears_on(&self, own: &Found) -> bool {
        let name = &own.entry.name;
        let here = self.definitions.partition_point(|found| found.site < own.site);
        self.definitions[..here].iter().rev().take(EARLIER_DEFINITIONS).any(|earlier| {
            let known = &earlier.entry.name;
            let covers = known.sub == name.sub
                || known.sub.is_empty()
                || earlier.entry.indices().next().is_some();
            (covers && written::letter(known) == written::letter(name)) || earlier.uses(name)
        })
    }
}

/// Whether a head such as `\mathrm{Var}(x)`, `p(x)` or the `f'(x)` of a known `f` means something
/// without being defined.
fn has_meaning(own: &Found, fitted: &Fitted) -> bool {
    let (entry, stem) = (&own.entry, &own.entry.name.stem);
    let body = entry.definition().map_or(&[][..], |definition| definition.body.row());
    let is_built_in = |reading: &meaning::Reading| {
        let is_own = |name: &Name| {
            name.stem == *stem && (entry.arguments.is_some() || name.sub == entry.name.sub)
        };
        let is_derived = entry.arguments.is_some()
            || !reading.definitions.is_empty()
            || (!entry.name.sub.is_empty() && fitted.guesses.dialect().sums_indices);
        is_derived
            && !reading.guessed.iter().any(|(name, _)| is_own(name))
            && !fitted.probed.asked().contains(&entry.name)
    };
    fitted.probed.reading().is_some_and(is_built_in)
        && (!stem.is_probability() || meaning::rows::mentions(body, stem))
}

fn with(plain: &Scope, set: &[Offer]) -> Scope {
    let mut scope = plain.clone();
    scope.found.extend(set.iter().map(|offer| Arc::clone(&offer.entry)));
    scope
}

/// The story of using these definitions, which is as dear as the furthest of them.
fn using(set: &[Offer]) -> Story {
    let Some(furthest) = set.iter().map(|offer| offer.via).max() else { return Story::default() };
    let named =
        |offer: &Offer| format!("`{}` (line {})", offer.found.spelling(), line(&offer.found.key));
    let mut story = Story::of(match furthest {
        Via::SamePassage => Feature::UseNear,
        Via::Where => Feature::UseWhere,
        Via::Citation => Feature::UseCited,
        Via::OuterText => Feature::UseOuter,
        Via::Value => Feature::UseValue,
        Via::Derivation => Feature::UseDerived,
        Via::EarlierSection => Feature::UseEarlier,
        Via::Superseded => Feature::UseSuperseded,
        Via::ClosedPassage => Feature::UseClosed,
    });
    let stale = set.iter().filter(|offer| offer.via >= Via::Superseded && !offer.is_piece);
    story.assumptions.extend(stale.map(|offer| format!("{} is still in force", named(offer))));
    for offer in set.iter().filter(|offer| offer.is_piece) {
        let body = offer.entry.definition().map_or(&offer.found.key, |it| &it.body);
        let name = offer.found.spelling();
        story.assumptions.push(format!("`{name}` is in the case of line {}", line(body)));
    }
    story.saying(format!("it uses {}", set.iter().map(named).collect::<Vec<_>>().join(", ")))
}

pub fn line(side: &Side) -> usize {
    let place = side.place();
    place.file.position(place.range.start).0
}
