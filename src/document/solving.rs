//! Equations being solved: a row that is no identity may follow from the one before it.

use std::sync::Arc;

use super::definitions::{self, Found, Site};
use super::survey::Survey;
use super::trial::Trial;
use super::written;
use crate::meaning::{Entry, Scope, Side, rows};
use crate::syntax::{self, Sign};

/// For each link that opens a displayed chain, the equation just before it that is no identity.
pub fn preceding_equations(survey: &Survey, trials: &[Trial]) -> Vec<Option<Site>> {
    let at = |site: Site| survey.outline.formulas[site.0].at;
    let mut last: Option<Site> = None;
    let mut preceding = |trial: &Trial| {
        let site = trial.site;
        let is_near = |earlier: &Site| {
            site.2 == 0
                && at(*earlier).section == at(site).section
                && at(*earlier).displays + 2 >= at(site).displays
        };
        let earlier = last.filter(is_near);
        let is_zero = |side: &Side| matches!(side.row(), [only] if syntax::print(std::slice::from_ref(only)).contains('0') && !rows::any(side.row(), &mut |node| matches!(node.kind, syntax::Kind::Scripted { .. })));
        if survey.outline.formulas[site.0].math.display
            && !trial.holds_outright()
            && (site.2 == 0 || is_zero(&trial.link.right) || trial.link.sign == Sign::Required)
        {
            last = Some(site);
        }
        earlier
    };
    trials.iter().map(&mut preceding).collect()
}

impl Survey {
    pub fn premise_scopes(&self, trial: &Trial, earlier: Site) -> Vec<Scope> {
        let chain = self.chain(earlier);
        let last = chain.sides.len() - 1;
        let is_solved_last = earlier.2 + 1 == last;
        let (left, right) =
            (&chain.sides[if is_solved_last { earlier.2 } else { 0 }], &chain.sides[last]);
        let names = |sides: [&Side; 2]| {
            let mut names = Vec::new();
            sides.into_iter().for_each(|side| {
                _ = rows::any(side.row(), &mut |node| {
                    names.extend(written::name_in(node).map(|(name, _)| name.stem)) != ()
                })
            });
            names
        };
        let (before, now) = (names([left, right]), names([&trial.link.left, &trial.link.right]));
        let are_equations =
            chain.pairs().all(|(_, sign, _)| matches!(sign, Sign::Equal | Sign::Required))
                && trial.link.sign == Sign::Equal;
        let solves_for = |own: &Found| {
            own.entry.arguments.is_none()
                && before.iter().any(|stem| {
                    stem.letter().map(|l| l.symbol)
                        == own.entry.name.stem.letter().map(|l| l.symbol)
                })
        };
        let is_unrelated = self.defined_here(trial.site).is_some_and(|own| !solves_for(own));
        if is_unrelated
            || !are_equations
            || 3 * now.iter().filter(|stem| before.contains(stem)).count() < 2 * now.len()
            || definitions::is_up_to_constant(&trial.link)
        {
            return Vec::new();
        }
        let mut plain = self.plain_scope(trial.site);
        plain.premise = Some((left.clone(), right.clone()));
        let mut defined = plain.clone();
        let sets = self.definition_sets(
            earlier,
            &trial.link,
            &plain,
            &[left, right, &trial.link.left, &trial.link.right],
        );
        let is_solved_for = |entry: &Arc<Entry>| {
            [earlier, trial.site]
                .iter()
                .filter_map(|&site| self.defined_here(site))
                .any(|own| own.entry.is_replaced_by(entry))
        };
        defined.found = sets
            .into_iter()
            .next()
            .unwrap_or_default()
            .into_iter()
            .filter(|entry| !is_solved_for(entry))
            .collect();
        if defined.found.is_empty() { vec![plain] } else { vec![plain, defined] }
    }
}
