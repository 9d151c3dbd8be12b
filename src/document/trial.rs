//! A link is tried in one scope after another, until it holds in one.

use std::sync::Arc;

use super::definitions::{self, EARLIER_DEFINITIONS, Found, Site};
use super::evidence::weight;
use super::fitting::{Fitted, Fitter};
use super::survey::Survey;
use super::written;
use crate::judge::Screening;
use crate::meaning::{self, Class, Entry, FaultKind, Given, Link, Reading, Scope, Side, rows};
use crate::syntax::Sign;

/// A link with the scopes in which it was tried, the likeliest first. If it holds, that is the only one.
pub struct Trial {
    pub site: Site,
    pub link: Link,
    pub tried: Vec<Fitted>,
    pub guesses: Vec<String>,
}

impl Trial {
    pub fn best(&self) -> &Fitted {
        &self.tried[0]
    }

    /// Whether just one side is a plain value, as in `U^\top U = I` or `f(x) > 0`.
    pub fn sets_to_value(&self) -> bool {
        written::is_value(self.link.left.row()) != written::is_value(self.link.right.row())
    }

    pub fn holds_outright(&self) -> bool {
        self.best().holds() && self.best().assumptions.is_empty()
    }
}

impl Survey {
    /// Tries the link as an identity: by itself, then with definitions.
    pub fn try_link(&self, site: Site) -> Trial {
        let wrt: Vec<_> = self.formula(site).math.wrt.iter().map(Side::parse).collect();
        let mut link = self.chain(site).link(site.2, &wrt);
        let mut guesses = Vec::new();
        if wrt.is_empty()
            && definitions::is_up_to_constant(&link)
            && meaning::implied_variables(link.head.row()).is_none()
        {
            link.wrt.extend(self.likely_variables(site, &link));
            guesses.extend(
                link.wrt
                    .iter()
                    .map(|names| format!("the constant is relative to `{}`", names.text())),
            );
        }
        let (mut fitter, plain) = (Fitter::new(self.seed), self.plain_scope(site));
        let new = self
            .defined_here(site)
            .filter(|own| !plain.is_defined(&own.entry) && !self.bears_on(own));
        // No search for shapes can make a new name on the left equal to anything.
        let is_on_left = definitions::definable(&link.left).is_some();
        let bare = match new {
            Some(own) if is_on_left && own.entry.arguments.is_none() && !own.is_circular() => {
                fitter.glance(&link, &plain, &self.guesses(site))
            }
            _ => fitter.fit(&link, &plain, &self.guesses(site)),
        };
        let is_final = bare.holds()
            || link.left.nodes.is_err()
            || link.right.nodes.is_err()
            || new.is_some_and(|own| !has_meaning(own, &bare));
        let sets = if is_final {
            Vec::new()
        } else {
            self.definition_sets(site, &link, &plain, &[&link.left, &link.right])
        };

        let mut tried = vec![bare];
        for found in sets {
            if tried.len() > 1 && fitter.is_exhausted() {
                break;
            }
            let mut scope = plain.clone();
            scope.found = found;
            let fitted = fitter.fit(&link, &scope, &self.guesses(site));
            if self.is_far_fetched(site, &fitted) {
                continue;
            }
            if fitted.holds() {
                return Trial { site, link, tried: vec![fitted], guesses };
            }
            tried.push(fitted);
        }
        // With all its definitions the link is likeliest as meant, if it has a reading there.
        if tried.len() > 1 && rank(&tried[1]) <= rank(&tried[0]) {
            tried.swap(0, 1);
        }
        if let Some(declared) = self.as_declared(site, &link, &tried[0], &mut fitter) {
            tried.insert(0, declared);
        }
        tried.truncate(4);
        Trial { site, link, tried, guesses }
    }

    /// Whether the link fits only as a scalar case that another section defined. There, a dropped
    /// transpose would go unseen.
    fn is_far_fetched(&self, site: Site, fitted: &Fitted) -> bool {
        let section = self.formula(site).at.section;
        let is_used =
            |entry: &Arc<Entry>| fitted.scope.found.iter().any(|it| Arc::ptr_eq(it, entry));
        let is_far = |found: &Found| {
            found.at.section != section
                && (is_used(&found.entry) || found.concluded.iter().any(is_used))
        };
        fitted.guesses.overruled.iter().any(|(_, guess)| guess.class == Class::Scalar)
            && fitted.strain >= weight::DEFAULT
            && self.definitions.iter().any(is_far)
    }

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

    /// The same failure without any guess, where only the definitions of declared names brought guesses in.
    fn as_declared(
        &self,
        site: Site,
        link: &Link,
        failing: &Fitted,
        fitter: &mut Fitter,
    ) -> Option<Fitted> {
        let fails = |fitted: &Fitted, is_guessed: bool| {
            fitted.screening == Screening::Differs
                && fitted.reading().is_some_and(|reading| reading.guessed.is_empty() != is_guessed)
        };
        let mut scope = failing.scope.clone();
        scope
            .found
            .retain(|entry| !failing.scope.is_declared(&entry.name) || is_named_in(link, entry));
        (fails(failing, true) && scope.found.len() < failing.scope.found.len())
            .then(|| fitter.fit(link, &scope, &self.guesses(site)))
            .filter(|fitted| fails(fitted, false))
    }

    /// Tries a link that is no identity with the `stated` equations, as a step in solving the
    /// `earlier` one, and under an assumption.
    pub fn try_harder(&self, trial: &mut Trial, stated: &[(Site, Given)], earlier: Option<Site>) {
        let mut fitter = Fitter::new(self.seed);
        let mut scopes = earlier.map_or(Vec::new(), |earlier| self.premise_scopes(trial, earlier));
        scopes.extend(self.given_scopes(trial, stated));
        let mut failed = Vec::new();
        for scope in scopes {
            if !failed.is_empty() && fitter.is_exhausted() {
                break;
            }
            let fitted = fitter.fit(&trial.link, &scope, &self.guesses(trial.site));
            if fitted.holds() {
                trial.tried = vec![fitted];
                return;
            }
            failed.push(fitted);
        }
        if let Some(held) = self.under_assumption(trial, &mut fitter) {
            trial.tried = vec![held];
        } else if let Some((held, wrt)) = self.relative_to_some_symbols(trial, &mut fitter) {
            (trial.tried, trial.link.wrt, trial.guesses) = (vec![held], wrt, Vec::new());
        } else {
            // The scopes in which a repair may yet make the link hold.

            let (following, given): (Vec<_>, Vec<_>) =
                failed.into_iter().partition(|fitted| fitted.scope.premise.is_some());
            trial.tried.extend(following.into_iter().take(1));
            trial.tried.extend(given.into_iter().take(1));
        }
    }

    fn under_assumption(&self, trial: &Trial, fitter: &mut Fitter) -> Option<Fitted> {
        let is_new_name = self.defined_here(trial.site).is_some_and(|own| !restates(own, trial));
        // `U^\top U = I` and `f(x) > 0` state a condition, and do not rest on one.
        let is_order =
            !matches!(trial.link.sign, Sign::Equal | Sign::Proportional | Sign::UpToConstant);
        let ends_in_value =
            self.chain(trial.site).sides.last().is_some_and(|last| written::is_value(last.row()));
        let states_condition = (trial.sets_to_value() && (trial.site.2 == 0 || is_order))
            || (ends_in_value && !self.formula(trial.site).math.display);
        if is_new_name || states_condition || trial.link.sign == Sign::Required {
            return None;
        }
        trial.tried.iter().take(2).find_map(|fitted| fitter.assumed(&trial.link, fitted))
    }
}

/// Whether the name that a link states had a definition already.
pub fn restates(own: &Found, trial: &Trial) -> bool {
    let is_known = |scope: &Scope| {
        scope.found.iter().any(|entry| entry.is_replaced_by(&own.entry))
            || scope.is_defined(&own.entry)
    };
    trial.tried.iter().any(|fitted| is_known(&fitted.scope))
}

/// Whether a head such as `\mathrm{Var}(x)` or `p(x)` means something without being defined.
pub fn has_meaning(own: &Found, fitted: &Fitted) -> bool {
    let (entry, stem) = (&own.entry, &own.entry.name.stem);
    let body = entry.definition().map_or(&[][..], |definition| definition.body.row());
    let is_built_in =
        |reading: &Reading| reading.guessed.iter().all(|(name, _)| name.stem != *stem);
    entry.arguments.is_some()
        && fitted.reading().is_some_and(is_built_in)
        && (!stem.is_probability() || rows::mentions(body, stem))
}

fn is_named_in(link: &Link, entry: &Entry) -> bool {
    [&link.left, &link.right]
        .iter()
        .any(|side| definitions::names_used(side.row()).contains(&entry.name))
}

/// The lower, the more a failing reading is worth showing.
pub fn rank(fitted: &Fitted) -> u8 {
    match fitted.fault() {
        None if fitted.strain < weight::LIKELY && fitted.screening == Screening::Differs => 0,
        None => 1,
        Some(FaultKind::Shape) if fitted.attempt.asked.is_empty() => 0,
        Some(FaultKind::Shape) => 2,
        Some(_) => 3,
    }
}
