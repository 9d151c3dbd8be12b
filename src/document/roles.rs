//! What each link is for: the scopes in which it is tried, and the role that follows from them.

use std::sync::Arc;

use super::definitions::{self, Found, Site, Strength, Version};
use super::evidence::{Evidence, Guesses, weight};
use super::fitting::{Fitted, Fitter};
use super::outline::{Chain, Formula, Outline};
use super::{Context, Doubt, Role, prose, usage};
use crate::judge::Screening;
use crate::meaning::rows::{self, Call};
use crate::meaning::{self, Entry, FaultKind, Link, Scope, Side};
use crate::syntax::{Kind, Separator, Sign};

/// Sets of definitions that one link is tried with.
const MOST_DEFINITION_SETS: usize = 10;

/// All that is known of a document before its links are tried.
pub struct Survey {
    pub outline: Outline,
    pub evidence: Arc<Evidence>,
    pub definitions: Vec<Found>,
    /// Each `\sim`, with the number of its formula.
    pub random: Vec<(usize, Side, Side)>,
    pub seed: u64,
}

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
    fn formula(&self, site: Site) -> &Formula {
        &self.outline.formulas[site.0]
    }

    fn chain(&self, site: Site) -> &Chain {
        &self.formula(site).chains[site.1]
    }

    pub fn guesses(&self, site: Site) -> Guesses {
        Guesses::new(&self.evidence, self.formula(site).at)
    }

    /// The declarations, and the distributions stated so far or just after.
    pub fn plain_scope(&self, site: Site) -> Scope {
        let mut scope =
            Scope::with_guesser(&self.formula(site).declared, Arc::new(self.guesses(site)));
        let stated =
            &self.random[..self.random.partition_point(|(formula, ..)| *formula <= site.0 + 3)];
        let recent = stated[stated.len().saturating_sub(24)..]
            .iter()
            .map(|(_, names, law)| (names.clone(), law.clone()));
        scope.random.splice(..0, recent);
        scope
    }

    fn defined_here(&self, site: Site) -> Option<&Found> {
        self.definitions
            .binary_search_by_key(&site, |found| found.site)
            .ok()
            .map(|at| &self.definitions[at])
    }

    /// The sets of definitions to try, without the empty one: all that the link reaches, then fewer.
    fn definition_sets(
        &self,
        site: Site,
        link: &Link,
        plain: &Scope,
        sides: &[&Side],
    ) -> Vec<Vec<Arc<Entry>>> {
        let reached = |version| {
            let mut scope = plain.clone();
            scope.found = definitions::in_force(
                &self.definitions,
                site,
                self.formula(site).at,
                link,
                version,
            );
            definitions::reached(&scope, sides)
        };
        let (all, direct) = reached(Version::Concluded);
        let mut sets = vec![all.clone(), all[..direct].to_vec()];
        if !all.is_empty() {
            let is_own = |entry: &&Arc<Entry>| {
                self.defined_here(site).is_some_and(|own| own.entry.is_replaced_by(entry))
            };
            sets.push(all.iter().filter(is_own).cloned().collect());
            sets.extend(
                [Version::Stated, Version::Later, Version::Earlier]
                    .map(|version| reached(version).0),
            );
            sets.extend(
                (0..all.len())
                    .rev()
                    .map(|left_out| [&all[..left_out], &all[left_out + 1..]].concat())
                    .take(3),
            );
            sets.extend(all[..direct].iter().map(|entry| vec![entry.clone()]));
        }
        let mut distinct: Vec<Vec<Arc<Entry>>> = Vec::new();
        for set in sets.into_iter().filter(|set| !set.is_empty()) {
            if !distinct.iter().any(|known| {
                known.len() == set.len() && known.iter().zip(&set).all(|(a, b)| Arc::ptr_eq(a, b))
            }) {
                distinct.push(set);
            }
        }
        distinct.truncate(MOST_DEFINITION_SETS);
        distinct
    }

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

    /// The arguments of the chain's head, or what the text or an earlier head names.
    fn likely_variables(&self, site: Site, link: &Link) -> Option<Side> {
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
        subjects(&link.head)
            .or_else(|| prose::named_variables(&self.outline, site.0))
            .or_else(|| heads.filter_map(|chain| subjects(&chain.head)).next())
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

    fn premise_scopes(&self, trial: &Trial, earlier: Site) -> Vec<Scope> {
        let chain = self.chain(earlier);
        let last = chain.sides.len() - 1;
        let is_solved_last = earlier.2 + 1 == last;
        let (left, right) =
            (&chain.sides[if is_solved_last { earlier.2 } else { 0 }], &chain.sides[last]);
        let names = |sides: [&Side; 2]| {
            let mut names = Vec::new();
            sides.into_iter().for_each(|side| {
                _ = rows::any(side.row(), &mut |node| {
                    names.extend(usage::name_in(node).map(|(name, _)| name.stem)) != ()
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

    /// Where nothing says what a constant is relative to: the symbols for which the link holds.
    fn relative_to_some_symbols(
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
            let is_shared = usage::lone_name(std::slice::from_ref(node))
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

    pub fn role(&self, trial: Trial) -> (Link, Role) {
        let role = match self.defined_here(trial.site) {
            Some(own) if own.strength == Strength::Describes => Role::Definition(spelling(own)),
            _ if trial.best().holds() => Role::Claim(context(&trial, None)),
            Some(own) => self.defining_role(own, &trial),
            None if trial.link.sign == Sign::Required => {
                Role::Unchecked("this is an equation to be solved, and no identity".into())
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
        let is_recursive = own.entry.definition().is_some_and(|definition| {
            let mut scope = self.plain_scope(own.site);
            scope.found = vec![own.entry.clone()];
            scope
                .definitions_in(definition.body.row(), &[])
                .iter()
                .any(|used| Arc::ptr_eq(used, &own.entry))
        });
        if is_recursive {
            return Role::Unchecked(format!(
                "`{name}` stands on both sides, so this is an update or an equation, and no identity"
            ));
        }
        let is_announced = matches!(trial.link.sign, Sign::Defines | Sign::DefinedBy);
        let may_follow = trial.tried.iter().any(|fitted| fitted.scope.premise.is_some());
        if (restates(own, trial) || may_follow) && !is_announced && own.strength != Strength::Local
        {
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
        scope.found = self
            .definition_sets(own.site, &trial.link, &scope, &[body])
            .into_iter()
            .next()
            .unwrap_or_default();
        let link = Link {
            left: body.clone(),
            sign: Sign::Equal,
            right: body.clone(),
            head: body.clone(),
            wrt: Vec::new(),
        };
        let attempt = meaning::attempt(&link, &scope);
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
    fn doubt(&self, trial: &Trial) -> Option<Doubt> {
        let (site, link) = (trial.site, &trial.link);
        let (formula, chain) = (self.formula(site), self.chain(site));
        if trial.best().reading().is_some_and(|reading| reading.confirm_only.is_some()) {
            return Some(Doubt::Abstract);
        }
        let is_value = |side: &Side| {
            !rows::any(side.row(), &mut |node| {
                usage::name_in(node).is_some_and(|(name, _)| {
                    !matches!(name.stem.unaccented(), Some('0' | '1' | 'I' | 'O'))
                })
            })
        };
        let is_set_to_value = is_value(&link.left) != is_value(&link.right);
        let is_list = [&link.left, &link.right]
            .iter()
            .any(|side| side.row().iter().any(|node| rows::is_separator(node, Separator::Comma)));
        let opens = site.2 == 0 && !chain.resumes;
        let is_conditional = chain.implied
            || !chain.lead.is_empty()
            || !formula.math.display
            || (chain.relations.len() == 1
                && prose::leads_into_condition(&formula.before, self.outline.after(site.0)));
        let is_balanced = trial.best().reading().is_none_or(|reading| {
            let [left, right] = [reading.claim.left, reading.claim.right]
                .map(|side| reading.arena.symbols_in(&[side]));
            left == right
                || reading.claim.relation.needs_wrt()
                || (chain.relations.len() > 1 && (left.is_subset(&right) || right.is_subset(&left)))
        });
        let is_order = !matches!(link.sign, Sign::Equal | Sign::Proportional);
        let may_be_statement = is_set_to_value
            || is_list
            || (opens && (is_conditional || !is_balanced || is_order))
            || self.uses_unread_definition(trial);
        may_be_statement.then_some(Doubt::MayBeStatement)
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
            .filter(|found| !found.is_usable && !is_in_force(&found.entry))
            .map(|found| found.entry.clone())
            .collect();
        !definitions::reached(&scope, &[&trial.link.left, &trial.link.right]).0.is_empty()
    }
}

fn spelling(found: &Found) -> String {
    found.entry.spelling.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether the name that a link states had a definition already.
fn restates(own: &Found, trial: &Trial) -> bool {
    let is_known = |scope: &Scope| {
        scope.found.iter().any(|entry| entry.is_replaced_by(&own.entry))
            || scope.is_defined(&own.entry)
    };
    trial.tried.iter().any(|fitted| is_known(&fitted.scope))
}

/// The lower, the more a failing reading is worth showing.
fn rank(fitted: &Fitted) -> u8 {
    match fitted.fault() {
        None if fitted.strain < weight::LIKELY => 0,
        None => 1,
        Some(FaultKind::Shape) if fitted.attempt.asked.is_empty() => 0,
        Some(FaultKind::Shape) => 2,
        Some(_) => 3,
    }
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
        assumptions: best.assumptions.clone(),
        guesses: trial.guesses.clone(),
        doubt,
    }
}
