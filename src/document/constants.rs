//! What `+ const` and `\propto` are relative to, where the chain's head does not say.

use super::definitions::{self, Site};
use super::fitting::{Fitted, Fitter};
use super::survey::Survey;
use super::trial::Trial;
use super::{prose, written};
use crate::judge::Screening;
use crate::meaning::rows::{self, Call};
use crate::meaning::{self, Link, Side};
use crate::syntax::{Kind, Sign};

impl Survey {
    /// The arguments of the chain's head, or what the text or an earlier head names.
    pub fn likely_variables(&self, site: Site, link: &Link) -> Option<Side> {
        let subjects = |head: &Side| {
            let call = head
                .row()
                .iter()
                .rposition(|node| matches!(node.kind, Kind::Bracket(..)))
                .and_then(|at| Call::at(&head.row()[at..]))?;
            definitions::definable(head)
                .map(|_| head.part(call.conditional().map_or(call.inside, |(before, _)| before)))
        };
        let at = self.formula(site).at;
        let earlier = self.outline.formulas[..site.0].iter().rev().take(40).take_while(|formula| {
            formula.at.section == at.section && formula.at.displays + 3 >= at.displays
        });
        let heads = earlier
            .filter(|formula| formula.math.display)
            .flat_map(|formula| formula.chains.iter().rev())
            .filter(|chain| chain.pairs().any(|(_, sign, _)| sign == Sign::Proportional));
        let density = || {
            let variables = meaning::implied_variables(link.right.row())?;
            variables.first().filter(|_| variables.len() == 1).map(|it| link.right.part(it))
        };
        subjects(&link.head)
            .or_else(|| prose::named_variables(&self.outline, site.0))
            .or_else(density)
            .or_else(|| heads.filter_map(|chain| subjects(&chain.head)).next())
    }

    /// Where nothing says what a constant is relative to: the symbols for which the link holds.
    pub fn relative_to_some_symbols(
        &self,
        trial: &Trial,
        fitter: &mut Fitter,
    ) -> Option<(Fitted, Vec<Side>)> {
        let link = &trial.link;
        let is_named = !self.formula(trial.site).math.wrt.is_empty()
            || meaning::implied_variables(link.head.row()).is_some();
        if is_named
            || !definitions::is_up_to_constant(link)
            || (!link.wrt.is_empty() && trial.best().screening == Screening::Differs)
        {
            return None;
        }
        let mut candidates: Vec<Side> = Vec::new();
        rows::any(link.right.row(), &mut |node| {
            let is_shared = written::lone_name(std::slice::from_ref(node))
                .is_some_and(|name| rows::mentions(link.left.row(), &name.stem));
            let side = link.right.part(std::slice::from_ref(node));
            candidates.extend(Some(side).filter(|side| {
                is_shared && candidates.iter().all(|known| known.text() != side.text())
            }));
            false
        });
        let mut fit = |wrt: &[Side]| {
            Some(fitter.fit(
                &Link { wrt: wrt.to_vec(), ..link.clone() },
                &trial.best().scope,
                &trial.best().guesses,
            ))
            .filter(Fitted::holds)
        };
        let wrt: Vec<_> = candidates
            .into_iter()
            .take(6)
            .filter(|side| fit(std::slice::from_ref(side)).is_some())
            .collect();
        let mut held = fit(&wrt).filter(|_| !wrt.is_empty())?;
        let names: Vec<_> = wrt.iter().map(|side| format!("`{}`", side.text())).collect();
        held.assumptions.push(format!("the constant is relative to {} only", names.join(", ")));
        Some((held, wrt))
    }
}
