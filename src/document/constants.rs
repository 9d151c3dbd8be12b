//! What `+ const` and `\propto` are relative to, where the chain's head does not say.

use super::definitions::{self, Site};
use super::survey::Survey;
use super::{prose, written};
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
}

/// The names on both sides, for any of which a constant might be meant.
pub fn shared_names(link: &Link) -> Vec<Side> {
    const MOST_NAMES: usize = 6;
    let mut names: Vec<Side> = Vec::new();
    rows::any(link.right.row(), &mut |node| {
        let row = std::slice::from_ref(node);
        if written::lone_name(row).is_some_and(|name| rows::mentions(link.left.row(), &name.stem)) {
            let side = link.right.part(row);
            names.extend(
                Some(side).filter(|it| names.iter().all(|known| known.text() != it.text())),
            );
        }
        names.len() == MOST_NAMES
    });
    names
}
