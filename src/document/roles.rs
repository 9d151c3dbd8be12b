//! What each link is for, given the scopes in which it was tried.

use std::sync::Arc;

use super::definitions::{Found, Site, Strength};
use super::fitting::Fitter;
use super::survey::{Survey, with_itself};
use super::trial::{Trial, has_meaning, rank, restates};
use super::{Context, Doubt, Role, assumptions, conditions, in_force, numbers, prose};
use crate::expr::{Claim, Op};
use crate::meaning::{self, Entry, FaultKind, Link, Reading, Scope, rows};
use crate::syntax::{Separator, Sign};

impl Survey {
    pub fn role(&self, trial: Trial) -> (Link, Role) {
        let role = match self.defined_here(trial.site) {
            Some(own) if own.strength == Strength::Describes => Role::Definition(spelling(own)),
            // A list that spells a name out holds only because its items were taken to be the name's.
            Some(own) if trial.best().holds() && own.is_listed() && !restates(own, &trial) => {
                Role::Definition(spelling(own))
            }
            _ if trial.best().holds() => Role::Claim(context(&trial, None)),
            Some(own) => self.defining_role(own, &trial),
            None if trial.link.sign == Sign::Required => {
                Role::Unchecked("this is an equation to be solved, and no identity".into())
            }
            None if let Some(reason) = numbers::excuse(&trial, self.seed) => {
                Role::Unchecked(reason.into())
            }
            // To call this "verified" would approve `AB = BA`.
            None if let Some(names) =
                Fitter::new(self.seed).needed_scalars(&trial.link, trial.best()) =>
            {
                let names: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
                Role::Unchecked(format!(
                    "it holds for scalars but not for matrices: declare {}",
                    names.join(", ")
                ))
            }
            None => Role::Claim(context(&trial, self.doubt(&trial))),
        };
        (trial.link, role)
    }

    fn defining_role(&self, own: &Found, trial: &Trial) -> Role {
        let name = spelling(own);
        let is_malformed =
            trial.tried.iter().all(|fitted| fitted.fault() == Some(FaultKind::Malformed));
        if is_malformed {
            return Role::Claim(context(trial, None));
        }
        if let Some(scope) = self.misshapen_definition(own, trial) {
            return Role::Claim(Context {
                scope: Arc::new(scope),
                alternatives: Vec::new(),
                ..context(trial, None)
            });
        }
        if own.is_circular() {
            return Role::Claim(context(trial, Some(Doubt::MayBeUpdate(name))));
        }
        let is_announced = matches!(trial.link.sign, Sign::Defines | Sign::DefinedBy);
        let may_follow = trial.tried.iter().any(|fitted| fitted.scope.premise.is_some());
        let is_known = restates(own, trial) || trial.tried.iter().any(|it| has_meaning(own, it));
        if (is_known || may_follow) && !is_announced && own.strength != Strength::Local {
            return Role::Claim(context(trial, Some(Doubt::MayRebind(name))));
        }
        Role::Definition(name)
    }

    /// The scope in which a definition's own shapes do not fit, although all its kinds are declared.
    fn misshapen_definition(&self, own: &Found, trial: &Trial) -> Option<Scope> {
        let body = &own.entry.definition()?.body;
        let mut scope = self.plain_scope(own.site);
        if !scope.has_declarations() {
            return None;
        }
        scope.found = self.all_definitions(own.site, &trial.link, &scope, &[body]);
        let attempt = meaning::attempt(&with_itself(body), &scope);
        let is_inside =
            |fault: &meaning::Fault| body.place().range.contains(&fault.place.range.start);
        let is_certain = attempt.asked.is_empty()
            && attempt
                .readings
                .is_err_and(|fault| fault.kind == FaultKind::Shape && is_inside(&fault));
        scope.found.retain(|entry| !entry.is_replaced_by(&own.entry));
        scope.found.push(own.entry.clone());
        is_certain.then_some(scope)
    }

    /// Why a failing link may be no claim at all.
    pub fn doubt(&self, trial: &Trial) -> Option<Doubt> {
        let (site, link) = (trial.site, &trial.link);
        let chain = self.chain(site);
        if trial.best().reading().is_some_and(|reading| reading.confirm_only.is_some()) {
            return Some(Doubt::Abstract);
        }

        let is_list = [&link.left, &link.right]
            .iter()
            .any(|side| side.row().iter().any(|node| rows::is_separator(node, Separator::Comma)));
        let opens = site.2 == 0 && !chain.resumes;
        let is_conditional = chain.implied || self.is_conditional(site);
        let is_balanced = trial.best().reading().is_none_or(|reading| {
            let [left, right] = [reading.claim.left, reading.claim.right]
                .map(|side| reading.arena.symbols_in(&[side]));
            left == right
                || reading.claim.relation.needs_wrt()
                || (chain.relations.len() > 1 && (left.is_subset(&right) || right.is_subset(&left)))
        });
        let is_order = !matches!(link.sign, Sign::Equal | Sign::Proportional | Sign::UpToConstant);
        let may_be_statement = trial.sets_to_value()
            || is_list
            || conditions::may_apply(&self.outline, site, link)
            || numbers::may_be_conventional(trial)
            || trial.best().reading().is_some_and(introduces_symbol)
            || (opens && (is_conditional || !is_balanced || is_order))
            || self.uses_unread_definition(trial);
        may_be_statement.then_some(Doubt::MayBeStatement)
    }

    /// Whether the link stands where conditions do: in a sentence, or after words like "suppose".
    pub fn is_conditional(&self, site: Site) -> bool {
        let (formula, chain) = (self.formula(site), self.chain(site));
        !chain.lead.is_empty()
            || !formula.math.display
            || (chain.relations.len() == 1
                && prose::leads_into_condition(&formula.before, self.outline.after(site.0)))
    }

    /// Whether the link names something whose definition derivcheck could not read.
    fn uses_unread_definition(&self, trial: &Trial) -> bool {
        let mut scope = self.plain_scope(trial.site);
        let here = self.definitions.partition_point(|found| found.site < trial.site);
        let near =
            &self.definitions[here.saturating_sub(60)..self.definitions.len().min(here + 10)];
        let is_in_force = |entry: &Entry| {
            trial.best().scope.found.iter().any(|known| known.is_replaced_by(entry))
        };
        scope.found = near
            .iter()
            .filter(|found| {
                !found.is_usable
                    && !matches!(found.strength, Strength::Derived { .. } | Strength::Describes)
                    && !is_in_force(&found.entry)
            })
            .map(|found| found.entry.clone())
            .collect();

        !in_force::reached(&scope, &[&trial.link.left, &trial.link.right]).0.is_empty()
    }
}

/// Whether a side is one free symbol that the other side knows nothing of, so that the link may name it.
fn introduces_symbol(reading: &Reading) -> bool {
    let Claim { left, right, .. } = reading.claim;
    [(left, right), (right, left)].into_iter().any(|(side, other)| {
        let bare = match *reading.arena.op(side) {
            Op::Transpose(inner) | Op::Inverse(inner) => inner,
            _ => side,
        };
        let is_unknown = |symbol| !reading.arena.symbols_in(&[other]).contains(symbol);
        matches!(reading.arena.op(bare), Op::Symbol(symbol, _) if is_unknown(symbol))
    })
}

fn spelling(found: &Found) -> String {
    found.entry.spelling.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn context(trial: &Trial, doubt: Option<Doubt>) -> Context {
    let best = trial.best();
    let mut alternatives: Vec<_> = trial.tried[1..]
        .iter()
        .filter(|fitted| rank(fitted) < 3)
        .map(|fitted| fitted.scope.clone())
        .collect();
    // A typo may be what strained the guesses, so the unstrained ones are worth a try too.
    for fitted in trial.tried.iter().take(2).filter(|fitted| fitted.strain > 0.0 && !fitted.holds())
    {
        let mut guesses = fitted.guesses.clone();
        (guesses.overruled, guesses.any_sizes) = (Vec::new(), false);
        alternatives.insert(0, Scope::with_guesser(&fitted.scope, Arc::new(guesses)));
    }
    Context {
        scope: Arc::new(best.scope.clone()),
        alternatives: alternatives.into_iter().map(Arc::new).collect(),
        assumptions: [best.assumptions.clone(), assumptions::against_the_text(best)].concat(),
        guesses: trial.guesses.clone(),
        doubt,
    }
}
