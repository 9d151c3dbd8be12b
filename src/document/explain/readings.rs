//! The moves that make a link hold as it is written: using definitions and stated facts, following
//! from an equation, and assuming.

use std::sync::Arc;

use super::costs::Feature;
use super::search::{Search, State};
use super::story::{End, Story};
use crate::alphabet::Delimiter;
use crate::assumption::Assumption;
use crate::document::fitting::Fitted;
use crate::document::survey::Survey;
use crate::document::{assumptions, constants, means};
use crate::facts::definitions::{self, EARLIER_DEFINITIONS, Strength};
use crate::facts::offers::{self, Offer};
use crate::facts::relations::Standing;
use crate::facts::{Definition, Fact, Relation, Via, dependencies};
use crate::finding::Cause;
use crate::infer::{Entry, Guesser, Scope};
use crate::lower::Reading;
use crate::outline::Site;
use crate::probe::{Depth, Probe};
use crate::source::Values;
use crate::term::{Form, Link, Name, Side, Stated, Term, written};

/// Failing readings that further moves start from.
const LIKELIEST_STATES: usize = 2;

impl<'m> Search<'m> {
    /// Tries the link as an identity: by itself, and with the definitions in force.
    pub fn as_identity(survey: &Survey, site: Site, probe: &Probe<'m>) -> Self {
        let wrt: Vec<_> = survey.formula(site).math.wrt.iter().map(Side::parse).collect();
        Self::of_link(survey, site, survey.chain(site).link(site.link, &wrt), probe)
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
        for range in survey.facts.ranges(site, &link) {
            search.only_tried.extend(range.is_one_of_several.then(|| range.assumed()));
            search.doubted.extend(range.is_doubted.then(|| range.stated.clone()));
            search.excepted.extend(range.excepted);
            plain.conditions.push(range.stated);
        }
        let bare = Fitted::of(&link, &plain, survey.guesses(site), Depth::QUICK, &mut search.probe);
        let own = survey.defined_here(site);
        let is_new = own.is_some_and(|own| {
            own.strength == Strength::Describes
                || !(plain.is_defined(&own.entry)
                    || own.is_circular()
                    || survey.bears_on(own, site)
                    || own.is_computed()
                    || has_meaning(own, &bare))
        });
        // No search can make a new name equal to anything.
        let may_be_refitted = bare.is_misshapen() && definitions::definable(&link.left).is_none();
        let only_describes =
            own.is_some_and(|it| it.is_listed() || it.strength == Strength::Describes);
        if is_new && !may_be_refitted && (!bare.probed.holds() || only_describes) {
            search.states.push(State::new(bare, Story::default()));
            return search;
        }
        search.arrive(bare, Story::default());
        if !search.is_settled() {
            let offers = survey.facts.offers(site, &link);
            let sets = offers::sets(&offers, site, &plain, &[&link.left, &link.right], own);
            search.is_cut_short = sets.iter().any(|set| set.len() >= dependencies::MOST_REACHED);
            for set in &sets {
                search.push_reading(survey, using(set), with(&plain, set));
            }
            let nearest = sets.first().map_or(&[][..], Vec::as_slice);
            search.take_bars_for_means(survey, &link, (&plain, &Story::default()), nearest);
            let unread =
                offers.iter().filter(|it| !it.found.is_usable && it.via < Via::ClosedPassage);
            let unread: Vec<_> = unread.cloned().collect();
            search.is_tied =
                !dependencies::reached(&unread, &plain, &[&link.left, &link.right]).0.is_empty();
        }
        search.run(None);
        search.shed();
        search
    }

    /// Kinds that fit a link with its definitions may fit it alone, where the first guesses do not.
    pub(super) fn try_without_definitions(&mut self, state: usize) {
        let (bare, failing) = (&self.states[0], &self.states[state].fitted);
        if bare.fitted.probed.fault_kind().is_some()
            && failing.probed.fails()
            && !failing.probed.scope.found.is_empty()
        {
            let (guesses, against) = (failing.guesses.clone(), failing.counterevidence);
            let alone = bare.fitted.with(guesses, against, Depth::QUICK, &mut self.probe);
            if alone.probed.holds() {
                self.arrive(alone, bare.story.clone());
            }
        }
    }

    /// The `compared` sides show what the bars are means of.
    fn take_bars_for_means(
        &mut self,
        survey: &Survey,
        compared: &Link,
        (plain, before): (&Scope, &Story),
        nearest: &[Offer],
    ) {
        let means = means::customary(compared);
        for set in [&[], nearest].into_iter().take(if nearest.is_empty() { 1 } else { 2 }) {
            let mut scope = with(plain, set);
            let is_new = |mean: &&Arc<Entry>| {
                !scope.is_declared(&mean.name) && scope.found.iter().all(|it| it.name != mean.name)
            };
            let new: Vec<_> = means.iter().filter(is_new).cloned().collect();
            if !new.is_empty() {
                scope.found.extend(new);
                let story = before
                    .clone()
                    .and(&using(set))
                    .with(Feature::UseCustom, true)
                    .saying("a bar stands for the mean".into());
                self.push_reading(survey, story, scope);
            }
        }
    }

    fn has_open_constant(&self, survey: &Survey) -> bool {
        survey.formula(self.site).math.wrt.is_empty()
            && definitions::is_up_to_constant(&self.link)
            && crate::term::statistics::implied_variables(&self.link.head.term).is_none()
    }

    /// Tries a link that is no identity with the relations that the document states.
    pub fn with_facts(&mut self, survey: &Survey) {
        let own = survey.defined_here(self.site);
        if own.is_some_and(|own| own.strength == Strength::Describes) || self.is_malformed() {
            return;
        }
        self.probe.budget.0 += super::search::FOR_READINGS.0 / 2;
        self.follow(survey);
        if own.is_none_or(|own| self.knows(own)) {
            for state in self.likeliest_states(LIKELIEST_STATES) {
                self.meet_conditions(survey, state);
            }
            self.run(None);
            if !self.holds_outright() && !self.needs_what_is_denied(survey) {
                self.assume(survey);
            }
        }
        self.run(None);
        self.shed();
    }

    fn follow(&mut self, survey: &Survey) {
        let (site, link) = (self.site, self.link.clone());
        for (older, premise) in survey.facts.steps(site, &link).into_iter().enumerate() {
            let mut plain = self
                .states
                .first()
                .map_or_else(|| survey.plain_scope(site), |it| it.fitted.probed.scope.clone());
            plain.found = premise.renaming.into_iter().collect();
            plain.premise = Some(premise.stated.clone());
            let words = match premise.from {
                Some(_) => {
                    format!("it follows from the equation in line {}", line(&premise.stated.right))
                }
                None => "it sets the derivative of the function before to zero".into(),
            };
            let story =
                Story::of(Feature::Follow).with(Feature::FollowOlder, older > 0).saying(words);
            // What is being solved for has no value yet.
            let solved = [Some(site), premise.from].map(|site| survey.defined_here(site?));
            let mut offers = survey.facts.offers(premise.from.unwrap_or(site), &link);
            offers.retain(|offer| {
                let is_solved = |own: &Fact<Definition>| own.entry.is_replaced_by(&offer.entry);
                !solved.into_iter().flatten().any(is_solved)
                    && offer.found.is_before(site)
                    && offer.via <= Via::EarlierSection
                    && !plain.found.iter().any(|it| it.is_replaced_by(&offer.entry))
            });
            let sides = [&premise.stated.left, &premise.stated.right, &link.left, &link.right];
            for set in [Vec::new()]
                .into_iter()
                .chain(offers::sets(&offers, site, &plain, &sides, None).into_iter().take(1))
            {
                self.push_reading(survey, story.clone().and(&using(&set)), with(&plain, &set));
            }
            let compared = Link { left: premise.stated.right.clone(), ..link.clone() };
            self.take_bars_for_means(survey, &compared, (&plain, &story), &[]);
            self.premises.push(premise.from);
        }
    }

    fn meet_conditions(&mut self, survey: &Survey, state: usize) {
        let (scope, story) =
            (self.states[state].fitted.probed.scope.clone(), self.states[state].story.clone());
        let bodies = scope.found.iter().filter_map(|entry| Some(&entry.definition()?.body));
        let sides: Vec<_> = [&self.link.left, &self.link.right].into_iter().chain(bodies).collect();
        let names = written::variables(sides.iter().copied());
        let is_other = |it: &Fact<Relation>| {
            let is_same = |left: &Side, right: &Side| {
                it.stated.left.term == left.term && it.stated.right.term == right.term
            };
            (it.is_order() || !is_same(&self.link.left, &self.link.right))
                && !self.premises.contains(&it.site)
                && !scope.conditions.iter().any(|it| is_same(&it.left, &it.right))
        };
        let ([mut ties, mut conditions], mut bounds) =
            (survey.facts.ties(self.site, &names), Vec::new());
        if depends_on_order(&self.link) {
            bounds = survey.facts.bounds(self.site, &names);
        }
        ties.retain(is_other);
        conditions.retain(is_other);
        bounds.retain(is_other);
        for step in survey.facts.recurrences(self.site, &sides) {
            match step.is_order() {
                true => bounds.extend(depends_on_order(&self.link).then_some(step)),
                false => ties.push(step),
            }
        }
        self.is_tied |= !ties.is_empty() || !bounds.is_empty();
        let mut sets: Vec<Vec<_>> = ties.iter().map(|it| vec![it]).collect();
        sets.extend((ties.len() > 1).then(|| ties.iter().collect()));
        let is_further = |it: &Fact<Relation>| ties.iter().all(|near| near.site != it.site);
        sets.extend(conditions.iter().any(is_further).then(|| conditions.iter().collect()));
        sets.extend((!bounds.is_empty()).then(|| bounds.iter().collect()));
        sets.extend(
            (!bounds.is_empty() && !ties.is_empty()).then(|| ties.iter().chain(&bounds).collect()),
        );
        for set in sets {
            let (mut scope, mut story) = (scope.clone(), story.clone());
            for fact in set {
                let text = quoted(&fact.stated);
                let is_granted = fact.standing >= Standing::Condition
                    || fact.site.is_some_and(|it| survey.outline.cites(self.site, it));
                let feature = if is_granted { Feature::UseCondition } else { Feature::UseResult };
                // The conditions in force come as one.
                let is_charged = !(is_granted || fact.is_order()) || !story.has(feature);
                story = story
                    .with(feature, is_charged)
                    .saying(format!("it rests on {text} (line {})", line(&fact.stated.right)));
                story.assumptions.extend((!is_granted).then(|| assumed(&fact.stated)));
                match &fact.for_all[..] {
                    [_, ..] if self.link.sign.is_any_order() => {
                        scope.assumed.push(fact.stated.for_all(&fact.for_all))
                    }
                    _ => scope.conditions.push(fact.stated.clone()),
                }
            }
            self.push_reading(survey, story, scope);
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
            for (names, values, property) in assumptions::possible(reading, &failing) {
                if let Some((held, needed)) = self.holding_if(&failing, names, &values) {
                    let is_against_use = values == Values::Symmetric
                        && needed.iter().any(|it| held.guesses.belief(it).transposed);
                    let mut story = story
                        .with(Feature::Assume, true)
                        .with(Feature::AssumeAgainstUse, is_against_use);
                    story
                        .assumptions
                        .extend(needed.iter().map(|name| Assumption::has(name, property)));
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
            failing.probed.fails().then(|| failing.all_scalars(Depth::QUICK, &mut self.probe));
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
    pub fn holding_if(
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
            Some(failing.with(guesses, 0.0, Depth::Quick(1), &mut self.probe))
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
                Fitted::of(&link, scope, failing.guesses.clone(), Depth::QUICK, &mut self.probe);
            Some(fitted).filter(|it| it.probed.holds() && !wrt.is_empty())
        };
        let mut wrt = constants::shared_names(&link);
        wrt.retain(|name| holding(std::slice::from_ref(name)).is_some());
        if let Some(held) = holding(&wrt) {
            let names = wrt.iter().map(Side::text).collect();
            let mut story = story.with(Feature::Assume, true);
            story.assumptions.push(Assumption::ConstantRelativeTo(names));
            self.guesses.clear();
            self.arrive(held, story);
        }
    }

    /// Whether the name that the link states had a meaning before.
    pub fn knows(&self, own: &Fact<Definition>) -> bool {
        own.is_circular()
            || own.is_computed()
            || self
                .states
                .iter()
                .map(|it| &it.fitted)
                // A density that follows from others by some independence is not being defined.
                .chain(self.held().map(|it| it.0).filter(|_| own.entry.name.stem.is_probability()))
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
    fn bears_on(&self, own: &Fact<Definition>, site: Site) -> bool {
        let name = &own.entry.name;
        self.facts.definitions_before(site).iter().rev().take(EARLIER_DEFINITIONS).any(|earlier| {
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
fn has_meaning(own: &Fact<Definition>, fitted: &Fitted) -> bool {
    let (entry, stem) = (&own.entry, &own.entry.name.stem);

    let is_built_in = |reading: &Reading| {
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
        && (!stem.is_probability()
            || entry.definition().is_some_and(|it| it.body.term.mentions(stem)))
}

pub fn quoted(Stated { left, sign, right }: &Stated) -> String {
    format!("`{}`", Term::related([left.term.clone(), right.term.clone()], *sign))
}

pub fn assumed(Stated { left, sign, right }: &Stated) -> Assumption {
    Assumption::Relation { sides: [left, right].map(|it| it.term.to_string()), sign: *sign }
}

/// Whether an inequality can make a difference to the link.
fn depends_on_order(link: &Link) -> bool {
    let mut has_cases = |it: &Term| {
        matches!(it.form(), Form::Root | Form::Bracket(Delimiter::Bars | Delimiter::Cases))
            || matches!(it.word(), Some("max" | "min" | "sgn" | "sign"))
    };
    link.sign.is_any_order()
        || link.left.term.any(&mut has_cases)
        || link.right.term.any(&mut has_cases)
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
    story.assumptions.extend(stale.map(|offer| Assumption::StillInForce {
        name: offer.found.spelling().to_string(),
        line: line(&offer.found.key),
    }));
    for offer in set.iter().filter(|offer| offer.is_piece) {
        let body = offer.entry.definition().map_or(&offer.found.key, |it| &it.body);
        let name = offer.found.spelling();
        story.assumptions.push(Assumption::InCase { name: name.to_string(), line: line(body) });
    }
    story.saying(format!("it uses {}", set.iter().map(named).collect::<Vec<_>>().join(", ")))
}

pub fn line(side: &Side) -> usize {
    side.place().line()
}
