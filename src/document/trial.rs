//! A link is tried in one scope after another, until it holds in one.

use super::definitions::{self, Found, Site};
use super::evidence::weight;
use super::fitting::{Fitted, Fitter};
use super::survey::Survey;
use crate::meaning::{self, FaultKind, Link, Scope, Side};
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
        let bare = fitter.fit(&link, &plain, &self.guesses(site));
        let is_final = bare.holds() || link.left.nodes.is_err() || link.right.nodes.is_err();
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
            if fitted.holds() {
                return Trial { site, link, tried: vec![fitted], guesses };
            }
            tried.push(fitted);
        }
        // With all its definitions the link is likeliest as meant, if it has a reading there.
        if tried.len() > 1 && rank(&tried[1]) <= rank(&tried[0]) {
            tried.swap(0, 1);
        }
        tried.truncate(4);
        Trial { site, link, tried, guesses }
    }

    /// Tries a link that is no identity as a step in solving `earlier`, or under an assumption.
    pub fn try_harder(&self, trial: &mut Trial, earlier: Option<Site>) {
        let mut fitter = Fitter::new(self.seed);
        let premises =
            earlier.map(|earlier| self.premise_scopes(trial, earlier)).unwrap_or_default();
        let mut following = Vec::new();
        for scope in premises {
            let fitted = fitter.fit(&trial.link, &scope, &self.guesses(trial.site));
            if fitted.holds() {
                trial.tried = vec![fitted];
                return;
            }
            following.push(fitted);
        }
        let is_new_name = self.defined_here(trial.site).is_some_and(|own| !restates(own, trial));
        let failing = trial.tried.iter().take(2).filter(|fitted| {
            fitted.reading().is_some() && !is_new_name && trial.link.sign != Sign::Required
        });
        if let Some(held) =
            failing.into_iter().find_map(|fitted| fitter.assumed(&trial.link, fitted))
        {
            trial.tried = vec![held];
        } else if let Some((held, wrt)) = self.relative_to_some_symbols(trial, &mut fitter) {
            (trial.tried, trial.link.wrt, trial.guesses) = (vec![held], wrt, Vec::new());
        } else if earlier
            .is_some_and(|earlier| earlier.0 == trial.site.0 || self.chain(trial.site).implied)
        {
            trial.tried.extend(following.into_iter().take(1));
        }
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

/// The lower, the more a failing reading is worth showing.
pub fn rank(fitted: &Fitted) -> u8 {
    match fitted.fault() {
        None if fitted.strain < weight::LIKELY => 0,
        None => 1,
        Some(FaultKind::Shape) if fitted.attempt.asked.is_empty() => 0,
        Some(FaultKind::Shape) => 2,
        Some(_) => 3,
    }
}
