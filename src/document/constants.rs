//! What `+ const` and `\propto` are relative to, where the chain's head does not say.

use super::survey::Survey;
use crate::alphabet::Sign;
use crate::facts::definitions::{self};
use crate::outline::Site;
use crate::term::{Call, Form, Link, Side, statistics, written};

impl Survey {
    /// The arguments of the chain's head, or what the text or an earlier head names.
    pub fn likely_variables(&self, site: Site, link: &Link) -> Option<Side> {
        let subjects = |head: &Side| {
            let call = written::on_line(&head.term)
                .into_iter()
                .rfind(|it| matches!(it.form(), Form::Bracket(_)))
                .and_then(Call::of)?;
            definitions::definable(head).map(|_| head.with(call.subject().clone()))
        };
        let at = self.formula(site).at;
        let earlier =
            self.outline.formulas[..site.formula].iter().rev().take(40).take_while(|formula| {
                formula.at.section == at.section && formula.at.displays + 3 >= at.displays
            });
        let heads = earlier
            .filter(|formula| formula.math.display)
            .flat_map(|formula| formula.chains.iter().rev())
            .filter(|chain| chain.pairs().any(|(_, sign, _)| sign == Sign::Proportional));
        let density = || {
            let variables = statistics::implied_variables(&link.right.term)?;
            variables
                .first()
                .filter(|_| variables.len() == 1)
                .map(|it| Side::built(&link.right.snippet, it))
        };
        subjects(&link.head)
            .or_else(|| crate::facts::descriptions::named_variables(&self.outline, site.formula))
            .or_else(density)
            .or_else(|| heads.filter_map(|chain| subjects(&chain.head)).next())
    }
}

/// The names on both sides, for any of which a constant might be meant.
pub fn shared_names(link: &Link) -> Vec<Side> {
    const MOST_NAMES: usize = 6;
    let mut names: Vec<Side> = Vec::new();
    link.right.term.any(&mut |part| {
        if written::lone_name(part).is_some_and(|name| link.left.term.mentions(&name.stem)) {
            let side = link.right.with(part.clone());
            names.extend(
                Some(side).filter(|it| names.iter().all(|known| known.text() != it.text())),
            );
        }
        names.len() == MOST_NAMES
    });
    names
}
