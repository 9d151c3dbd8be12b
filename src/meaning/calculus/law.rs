//! A distribution where one is expected: under an `E`, after a `\sim`, or in an entropy.

use super::bracketed;
use super::density::Density;
use super::family::{Family, Written};
use super::integral::Range;
use super::variable::{Bound, key_of, locals_of};
use crate::calculus::{Distribution, Variable, mentions};
use crate::expr::{Id, Op, Shape};
use crate::meaning::names::entry::Entry;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows::{self, Call, placed_at};
use crate::syntax::{Delimiter, Kind, Node, Operator, Row, Separator, Sign, Span};

#[derive(Clone, Debug)]
pub struct Law {
    pub variables: Vec<Bound>,
    pub density: Id,
    /// If the density is a product of named ones, that of each variable in turn.
    pub factors: Option<Vec<Density>>,
}

impl Law {
    /// Its one named density.
    pub fn named(&self) -> Option<&Density> {
        self.factors.as_deref().and_then(|factors| factors.first().filter(|_| factors.len() == 1))
    }

    pub fn is_anonymous(&self) -> bool {
        self.named().is_some_and(|density| density.is_anonymous)
    }
}

/// `x \sim law` as the names before the sign, which may be none, and the law.
fn split_draw(row: &[Node]) -> (&[Node], &[Node]) {
    match row
        .iter()
        .position(|node| rows::is_separator(node, Separator::Relation(Sign::Distributed)))
    {
        Some(sign) => (&row[..sign], &row[sign + 1..]),
        None => (&[], row),
    }
}

impl Reader<'_> {
    /// Whether the row looks like a distribution, rather than like the names of random variables.
    pub(super) fn is_law(&self, row: &[Node]) -> bool {
        let (names, law) = split_draw(row);
        if !names.is_empty() || Written::spanning(law).is_some() {
            return true;
        }
        if let Some(head) = Head::spanning(law) {
            let is_named = |entry: &std::sync::Arc<Entry>| {
                entry
                    .definition()
                    .is_some_and(|defined| Written::spanning(defined.body.row()).is_some())
            };
            let is_symbol = self.is_known(&head.name(head.sup));
            return (head.stem.is_probability() && !is_symbol)
                || self.scope.resolve(&head, None).is_some_and(|(entry, _)| is_named(&entry));
        }
        let is_density =
            |(name, call): (Head, Call)| name.stem.is_probability() || call.conditional().is_some();
        (1..law.len())
            .any(|at| Head::of(&law[at - 1]).zip(Call::at(&law[at..])).is_some_and(is_density))
    }

    /// `default` names the variables of a law that is written without any.
    pub(super) fn law(&mut self, row: &[Node], default: &[Node]) -> Read<Law> {
        let draws: Vec<_> = rows::split(row, Separator::Comma).collect();
        if draws.len() > 1 && draws.iter().all(|draw| !split_draw(draw).0.is_empty()) {
            return self.joint_law(&draws);
        }
        let ((names, law), span) = (split_draw(row), Span::of(row));
        let usual = respelled(law, names);
        let law = usual.as_deref().unwrap_or(law);
        if let Some(written) = Written::spanning(law) {
            let parameters = self.parameters(&written)?;
            let like = self.shape_of_draw(written.family, &parameters);
            let subject = if names.is_empty() { written.subject } else { Some(names) };
            let bound = subject.map(|name| self.bound(name, like)).transpose()?;
            let at = bound.as_ref().map(|bound| Typed::new(self.value_of_bound(bound), span));
            let density = self.density(written.family, parameters, at, span)?;
            return self.law_of(density, bound, span);
        }
        let spelled_out = self.spell_out(law, if names.is_empty() { default } else { names });
        let law = spelled_out.as_deref().unwrap_or(law);
        let calls = (1..law.len())
            .filter(|&at| Head::of(&law[at - 1]).is_some())
            .filter_map(|at| Call::at(&law[at..]));
        let subjects: Vec<_> = calls.flat_map(|call| call.subjects()).collect();
        let variables = subjects
            .iter()
            .map(|name| self.bound(name, Shape::SCALAR))
            .collect::<Read<Vec<_>>>()?;
        let outer = std::mem::replace(&mut self.calculus.in_law, true);
        let density = self.with_locals(locals_of(&variables), |reader| reader.scalar(law));
        self.calculus.in_law = outer;
        let law = self.factorised(variables, density?, span)?;
        let is_renamed = rows::split(names, Separator::Comma)
            .map(key_of)
            .ne(law.variables.iter().map(|bound| bound.key.clone()));
        if names.is_empty() || !is_renamed {
            return Ok(law);
        }
        let like = law.variables[0].variable.shape(&self.arena);
        let bound = self.bound(names, like)?;
        self.moved_to(&law, &[bound], span)
    }

    fn law_of(&mut self, density: Density, bound: Option<Bound>, span: Span) -> Read<Law> {
        let bound =
            bound.or_else(|| self.bound_of(&density)).ok_or_else(|| self.unreadable(span))?;
        Ok(Law { variables: vec![bound], density: density.value, factors: Some(vec![density]) })
    }

    fn bound_of(&self, density: &Density) -> Option<Bound> {
        let variable = Variable::of(&self.arena, density.at.id)?;
        let key = self.arena.symbol(variable.symbol).name.clone();
        Some(Bound { variable, power: None, local: None, key })
    }

    /// A bare `q` is the `q(…)` that is defined; else it is of the named variables, or as the link
    /// uses it.
    fn spell_out(&self, law: &[Node], names: &[Node]) -> Option<Row> {
        let name =
            Name::of(law).filter(|name| name.stem.is_probability() && !self.is_known(name))?;
        let defined = self
            .scope
            .entries_of(&name.stem)
            .filter(|entry| entry.name == name && entry.definition().is_some());
        let defined: Vec<_> = defined.filter_map(|entry| entry.arguments.as_deref()).collect();
        let subjects = |arguments: &[Node]| -> Vec<String> {
            let call = Call {
                delimiter: Delimiter::Round,
                inside: arguments,
                sub: &[],
                sup: &[],
                span: Span::default(),
            };
            call.subjects().map(key_of).collect()
        };
        let is_wanted =
            |arguments: &[Node]| names.is_empty() || subjects(arguments) == subjects(names);
        let used = self.as_the_link_uses(&name, is_wanted);
        let wanted: Vec<_> =
            defined.iter().copied().filter(|arguments| is_wanted(arguments)).collect();
        let mut all: Vec<_> = wanted.iter().flat_map(|arguments| subjects(arguments)).collect();
        all.sort();
        let is_factorised = !wanted.is_empty() && all.windows(2).all(|pair| pair[0] != pair[1]);
        match (&defined[..], used) {
            _ if is_factorised && (wanted.len() == 1 || !self.scope.is_open()) => {
                Some(wanted.iter().flat_map(|arguments| applied(law, arguments)).collect())
            }
            ([only], _) if !self.scope.is_open() => Some(applied(law, only)),
            (_, Some(used)) => Some(placed_at(&used, Span::of(law))),
            _ => (!names.is_empty()).then(|| applied(law, names)),
        }
    }

    fn factorised(&mut self, mut variables: Vec<Bound>, density: Id, span: Span) -> Read<Law> {
        let factors = self.named_factors(density, 0);
        if variables.is_empty() {
            let bounds = factors.iter().flatten().map(|factor| self.bound_of(factor));
            variables = bounds.collect::<Option<_>>().unwrap_or_default();
        }
        if variables.is_empty() {
            return Err(self.unsupported(
                span,
                format!("derivcheck cannot tell what {} is the distribution of", self.quote(span)),
            ));
        }
        let values: Vec<_> = variables.iter().map(|bound| self.value_of_bound(bound)).collect();
        let factors = factors.filter(|factors| factors.len() == values.len()).and_then(|factors| {
            values
                .iter()
                .map(|&value| factors.iter().find(|factor| factor.at.id == value).cloned())
                .collect()
        });
        Ok(Law { variables, density, factors })
    }

    fn named_factors(&self, density: Id, depth: usize) -> Option<Vec<Density>> {
        const MOST_FACTORS: usize = 8;
        if let Some(known) = self.calculus.densities.iter().rfind(|known| known.value == density) {
            return Some(vec![known.clone()]);
        }
        let Op::Scale(a, b) = *self.arena.op(density) else { return None };
        let part = |id| if depth < MOST_FACTORS { self.named_factors(id, depth + 1) } else { None };
        Some([part(a)?, part(b)?].concat())
    }

    /// The same law, of other variables.
    pub(super) fn moved_to(&mut self, law: &Law, variables: &[Bound], span: Span) -> Read<Law> {
        if let (Some(named), [bound]) = (law.named(), variables) {
            let at = Typed::new(self.value_of_bound(bound), span);
            let density = self.density(named.family, named.parameters.clone(), Some(at), span)?;
            return self.law_of(density, Some(bound.clone()), span);
        }
        let mut density = law.density;
        for old in &law.variables {
            let Some(new) = variables
                .iter()
                .find(|new| new.key == old.key)
                .filter(|_| variables.len() == law.variables.len())
            else {
                return Err(self.unsupported(
                    span,
                    format!("the distributions in {} are of different variables", self.quote(span)),
                ));
            };
            if old.variable != new.variable {
                let value = new.variable.value(&mut self.arena);
                density = old.variable.assign(&mut self.arena, density, value);
            }
        }
        Ok(Law { variables: variables.to_vec(), density, factors: None })
    }

    pub(super) fn distribution_of(&mut self, density: &Density) -> Read<Distribution> {
        Ok(self.distribution(density.family, &density.parameters, density.at)?.0)
    }

    pub(super) fn expectation(&mut self, law: &Law, body: Id, span: Span) -> Read {
        let Some(factors) = &law.factors else {
            let weighted = self.arena.mul(law.density, body);
            return law
                .variables
                .iter()
                .try_fold(weighted, |body, bound| self.integrate(bound, Range::Whole, body, span));
        };
        // A variable is averaged out before those that its distribution depends on.
        let (mut pending, mut mean): (Vec<_>, _) =
            (law.variables.iter().zip(factors).collect(), body);
        while !pending.is_empty() {
            let is_needed = |bound: &Bound, other: &(&Bound, &Density)| {
                other.0.variable != bound.variable
                    && other
                        .1
                        .parameters
                        .iter()
                        .any(|p| mentions(&self.arena, p.id, bound.variable.symbol))
            };
            let free = pending
                .iter()
                .position(|(bound, _)| !pending.iter().any(|other| is_needed(bound, other)));
            let (bound, density) = pending.remove(
                self.computed(free.ok_or("its densities depend on each other".into()), span)?,
            );
            mean = self.under_named(bound, density, mean, span)?;
        }
        Ok(mean)
    }

    fn under_named(&mut self, bound: &Bound, density: &Density, body: Id, span: Span) -> Read {
        let distribution = self.distribution_of(density)?;
        let (symbol, isolated) = self.isolate(bound, body);
        match distribution.expectation(&mut self.arena, symbol, isolated) {
            Err(reason) if self.scope.is_open() => {
                self.doubt(format!("derivcheck cannot compute {}: {reason}", self.quote(span)));
                let weighted = self.arena.mul(density.value, body);
                let [above, below] = [weighted, density.value].map(|id| {
                    let (symbol, id) = self.isolate(bound, id);
                    self.on_points(&bound.key, symbol, id)
                });
                Ok(self.arena.div(above, below))
            }
            outcome => self.computed(outcome, span),
        }
    }

    /// `x \sim p, y \sim q`, where `q` may use `x`.
    fn joint_law(&mut self, draws: &[&[Node]]) -> Read<Law> {
        let mut all = Law {
            variables: Vec::new(),
            density: self.arena.integer(1),
            factors: Some(Vec::new()),
        };
        for draw in draws {
            let law =
                self.with_locals(locals_of(&all.variables), |reader| reader.law(draw, &[]))?;
            // An inner integral is taken first, and may use the variables of the outer ones.
            all.variables.splice(..0, law.variables);
            all.density = self.arena.mul(all.density, law.density);
            all.factors = law.factors.zip(all.factors).map(|(new, old)| [new, old].concat());
        }
        Ok(all)
    }

    /// A vector of probabilities as a distribution.
    pub(super) fn categorical(&mut self, row: &[Node], span: Span) -> Read<Law> {
        let chances = self.inner(row, span)?;
        let density = self.density(Family::Categorical, vec![chances], None, span)?;
        self.law_of(density, None, span)
    }

    /// The first use of a density in the link, with its subscript if the bare name is never used.
    fn as_the_link_uses(&self, name: &Name, is_wanted: impl Fn(&[Node]) -> bool) -> Option<Row> {
        let mut uses = Vec::new();
        self.scan_link(|tail| {
            if let Some((own, call)) = Name::of(&tail[..1]).zip(Call::at(&tail[1..]))
                && is_wanted(call.inside)
                && (own == *name || *name == Name { sub: String::new(), ..own.clone() })
            {
                uses.push((own != *name, applied(&tail[..1], call.inside)));
            }
        });
        uses.into_iter().min_by_key(|(is_inexact, _)| *is_inexact).map(|(_, row)| row)
    }
}

fn applied(name: &[Node], arguments: &[Node]) -> Row {
    let span = Span::of(name);
    [name, &[bracketed(&placed_at(arguments, span), span)]].concat()
}

/// `\chi^2(n)` for `\chi^2_n`, and `p(x | y)` for the `p(\cdot | y)` of a draw of `x`.
fn respelled(law: &[Node], names: &[Node]) -> Option<Row> {
    match law {
        [only] => {
            let head = Head::of(only).filter(|head| head.stem.light() == Some('χ'))?;
            let base = Box::new(head.stem.node(head.span));
            let kind = Kind::Scripted { base, sub: Vec::new(), sup: head.sup.to_vec() };
            (!head.sub.is_empty()).then(|| applied(&[Node { kind, span: head.span }], head.sub))
        }
        [name, _] if !names.is_empty() => {
            let (dot, rest) = Call::at(&law[1..])?.inside.split_first()?;
            (rows::operator(dot) == Some(Operator::Dot))
                .then(|| applied(std::slice::from_ref(name), &[names, rest].concat()))
        }
        _ => None,
    }
}
