//! Densities that nothing defines, like the `p(x | y)` of Bayes' rule.

use std::collections::BTreeSet;

use super::density_letters::names_its_variables;
use super::each_tail;
use super::variable::key_of;
use crate::calculus::{Provided, Proviso, Slot, Variable, hidden_symbol};
use crate::expr::{Domain, Id, Op, Shape};
use crate::meaning::FaultKind;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::names::entry::raised;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{self, Delimiter, Font, Kind, Mark, Node, Operator, Separator, Sign, Span};

/// The variables before and after one density's bar.
#[derive(Debug)]
pub struct Term {
    outcome: BTreeSet<Slot>,
    given: BTreeSet<Slot>,
}

/// A probability's name and bracket, at the start of the row.
pub(super) fn probability_at(row: &[Node]) -> Option<(Head<'_>, Call<'_>)> {
    let head = Head::of(row.first()?).filter(|head| head.stem.is_probability())?;
    Some((head, Call::at(&row[1..])?))
}

pub(super) fn is_gap(node: &Node) -> bool {
    matches!(&node.kind, Kind::Separator(Separator::Comma | Separator::Semicolon | Separator::Bar))
        || matches!(&node.kind, Kind::Unknown(command) if command == "\\cap")
}

/// The items of a list. A run with dots, like `y_1, \dots, y_n`, is one.
fn items(row: &[Node]) -> Vec<&[Node]> {
    let is_dots = |at: usize| row.get(at).is_some_and(|node| rows::is_mark(node, Mark::Dots));
    let cuts =
        (1..row.len()).filter(|&at| is_gap(&row[at]) && !is_dots(at - 1) && !is_dots(at + 1));
    let mut start = 0;
    let mut item = |end: usize| &row[std::mem::replace(&mut start, end + 1)..end];
    cuts.chain([row.len()]).map(&mut item).filter(|item| !item.is_empty()).collect()
}

/// `X = x` as the variable and its value; anything else is both.
pub(super) fn split_event(item: &[Node]) -> (&[Node], &[Node]) {
    match rows::split(item, Separator::Relation(Sign::Equal)).collect::<Vec<_>>()[..] {
        [variable, value] => (variable, value),
        _ => (item, item),
    }
}

/// Whether the name is an argument of a density somewhere in the row.
pub fn has_argument(row: &[Node], name: &[Node]) -> bool {
    let (mut found, name) = (false, Name::of(name));
    each_tail(row, &mut |tail| {
        let call = Call::at(&tail[1..])
            .filter(|call| probability_at(tail).is_some() || call.conditional().is_some());
        found |= call.is_some_and(|call| {
            items(call.inside).into_iter().any(|item| Name::of(split_event(item).1) == name)
        });
    });
    found
}

impl Reader<'_> {
    pub(super) fn is_defined(&self, head: &Head, call: Call) -> bool {
        self.scope.resolve(head, Some(call)).is_some_and(|(entry, _)| entry.arguments.is_some())
    }

    /// A bar makes `p(…)` a density even where `p` is a symbol. And beside a density that is not
    /// defined, one that is may be meant as a term of the same general rule.
    pub(super) fn conditional_probability(&mut self, rest: Cursor) -> Option<Read> {
        let row = *rest;
        let Some((head, call)) = probability_at(row) else { return self.lettered_density(rest) };
        let is_general = if self.is_defined(&head, call) {
            self.has_undefined_density(&head.stem) && self.choices.other("definitions of densities")
        } else {
            call.conditional().is_some()
        };
        is_general.then(|| {
            *rest = &row[1..];
            self.general_density(&head, call, rest)
        })
    }

    pub fn probability(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let call = Call::at(rest).filter(|_| head.stem.is_probability())?;
        // In a document `p(1 - p)` and `P(A + B)` are products.
        let is_plain = head.stem.letter().is_some_and(|letter| letter.font == Font::Plain);
        let is_list = rows::has_separator(call.inside)
            || Name::of(call.inside).is_some()
            || call.inside.iter().any(is_gap);
        let is_factor = is_plain
            && (!is_list
                || call.delimiter != Delimiter::Round
                || head.sup.iter().any(rows::is_transpose));
        (!is_factor).then(|| self.general_density(head, call, rest))
    }

    pub(super) fn general_density(&mut self, head: &Head, call: Call, rest: Cursor) -> Read {
        let (before, after) = call.conditional().unwrap_or((call.inside, &[]));
        let (outcome, mut given) = (items(before), items(after));
        let is_power = rows::whole_number(head.sup).is_some_and(|_| raised(head.sup).is_none());
        let (mark, power) = if is_power { (&[][..], head.sup) } else { (head.sup, &[][..]) };
        // `p_\theta(x)` is `p(x | \theta)`, and `q_n(z)` is another density for each `n`.
        let is_greek = |name: Name| {
            name.stem.letter().is_some_and(|letter| ('α'..='ϵ').contains(&letter.symbol))
        };
        let is_implied = names_its_variables(head, &call)
            || (Name::of(head.sub).is_some_and(is_greek) && self.leaves_parameter_out(head, call));
        let is_parameter =
            Name::of(head.sub).is_some_and(is_greek) || self.mentions_bound_index(head.sub);
        if is_parameter && !is_implied && !given.iter().any(|item| key_of(item) == key_of(head.sub))
        {
            given.push(head.sub);
        }
        let law =
            Head { sub: if is_parameter || is_implied { &[] } else { head.sub }, ..head.clone() }
                .name(mark);
        let span = head.span.join(call.span);
        let is_own = head.is_bare() && head.stem.light() != Some('q');
        let declared =
            if is_own { self.declared_probability(&outcome, &given, span)? } else { None };
        let value = declared
            .map_or_else(|| self.undefined_density(&law.to_string(), &outcome, &given, span), Ok)?;
        self.finish_call(Typed::new(value, head.span), power, Some(call), rest)
    }

    pub(super) fn undefined_density(
        &mut self,
        law: &str,
        outcome: &[&[Node]],
        given: &[&[Node]],
        span: Span,
    ) -> Read {
        if outcome.is_empty() {
            return Err(self.unreadable(span));
        }
        if self.scope.is_open() {
            self.doubt(format!(
                "{} is not defined, and the link does not hold for every joint distribution",
                self.quote(span)
            ));
        }
        if self.shifts_indices() {
            return self.by_position(law, outcome, given, span);
        }
        let mut read = |items: &[&[Node]]| {
            items.iter().map(|item| self.variable_at(item)).collect::<Read<Vec<_>>>()
        };
        let (outcome, given) = (read(outcome)?, read(given)?);
        let [before, after] =
            [&outcome, &given].map(|side| side.iter().map(|(slot, _)| *slot).collect());
        self.calculus.terms.push(Term { outcome: before, given: after });
        self.modelled = true;
        let density = self.calculus.joint.density(&mut self.arena, law, &outcome, &given);
        self.computed(density, span)
    }

    /// One argument of a density: which variable it is, and at what value.
    fn variable_at(&mut self, item: &[Node]) -> Read<(Slot, Id)> {
        let (name, written) = split_event(item);
        let span = Span::of(item);
        if item.iter().any(|node| rows::operator(node) == Some(Operator::Dot)) {
            return Err(self.unreadable(span));
        }
        let value = match self.inner(written, span) {
            Ok(value) => value.id,
            Err(fault) if self.mentions_local(written) || fault.kind == FaultKind::Shape => {
                return Err(fault);
            }
            Err(_) => self.value_for_label(written),
        };
        let variable = Variable::of(&self.arena, value);
        let is_plain = name.len() == item.len()
            && Name::of(item).is_some()
            && variable.as_ref().is_some_and(|v| v.indices.is_empty() && v.entry.is_none());
        let declared = Name::of(name)
            .filter(|name| self.scope.has_value(name))
            .and_then(|_| self.declared_domain(name));
        if !is_plain && !matches!(declared, Some(Domain::Integer(..))) {
            self.doubt(format!(
                "{} is no plain variable of an undefined density",
                self.quote(span)
            ));
        }
        let own = variable.map_or(Domain::Real, |variable| variable.domain(&mut self.arena));
        let shape = self.shape(value);
        let slot = self.calculus.joint.slot(
            &mut self.arena,
            &key_of(name),
            declared.unwrap_or(own),
            shape,
        );
        if declared.is_none()
            && let Some((from, to)) = self.full_range(value)
        {
            self.calculus.joint.count_through(slot, from, to);
        }
        Ok((slot, value))
    }

    fn declared_domain(&mut self, name: &[Node]) -> Option<Domain> {
        let locals = std::mem::take(&mut self.locals);
        let outer = std::mem::take(&mut self.first_visible_local);
        let value = self.expression(name);
        (self.locals, self.first_visible_local) = (locals, outer);
        Some(Variable::of(&self.arena, value.ok()?.id)?.domain(&mut self.arena))
    }

    /// The range of a sum's index that runs from 0 or 1 to a size, and so over all of a variable's
    /// values.
    fn full_range(&mut self, value: Id) -> Option<(Id, Id)> {
        let ranged = self.range_of(value).filter(|_| matches!(self.arena.op(value), Op::Var(_)))?;
        let size = self.arena.as_dim(ranged.to)?;
        let is_size = self.arena.polynomial(size).as_size().is_some();
        (is_size && matches!(self.arena.as_integer(ranged.from), Some(0 | 1)))
            .then_some((ranged.from, ranged.to))
    }

    fn mentions_local(&self, row: &[Node]) -> bool {
        self.locals.iter().any(|local| rows::mentions(row, &local.name.stem))
    }

    /// Data sets and events need not be numbers: a hidden one stands for each spelling.
    fn value_for_label(&mut self, written: &[Node]) -> Id {
        let key = Name::bare(Stem::Word(format!("value of {}", syntax::print(written))));
        let symbol = *self
            .symbols
            .entry(key)
            .or_insert_with(|| hidden_symbol(&mut self.arena, Domain::Real, Shape::SCALAR));
        self.arena.value_of(symbol)
    }

    /// On a few points of unit length, more inequalities hold than in general: `H(X) ≤ 2` does.
    pub fn order_on_points(&mut self, side: Id, terms: impl IntoIterator<Item = Id>) -> Id {
        self.calculus.joint.is_continuous =
            self.link_has(|tail| rows::is_mark(&tail[0], Mark::Integral));
        let is_bound = |term: Id| {
            !self.arena.is_zero(term)
                && !self.arena.symbols_in(&[term]).iter().any(|&it| self.arena.symbol(it).hidden)
        };
        let is_bounded = self.calculus.joint.has_total() && terms.into_iter().any(is_bound);
        let few = is_bounded.then(|| {
            Proviso::Assumed(
                "each variable takes as few values as in the trials, two or three".into(),
            )
        });
        self.granted(Provided::new(side, few))
    }

    pub(super) fn finish_probabilities(&mut self, roots: &mut [Id]) -> Read<()> {
        if self.calculus.joint.is_empty() {
            return Ok(());
        }
        let is_density = |name: &str| name.starts_with(['p', 'q', 'P']) && name.contains('(');
        if !self.calculus.densities.is_empty()
            || self.definitions.iter().any(|used| is_density(&used.name))
        {
            self.doubt("the link mixes defined densities with one that is not defined");
        }
        if self.scope.is_open() {
            let proviso = self.offer_independence();
            roots[0] = self.granted(Provided::new(roots[0], proviso));
        }
        let resolved = std::mem::take(&mut self.calculus.joint).resolve(&mut self.arena, roots);
        resolved.map_err(|reason| self.link_fault(reason))
    }

    /// Authors leave an input out of a prior, as in `p(w | X, t) ∝ p(t | X, w) p(w)`.
    fn offer_independence(&mut self) -> Option<Proviso> {
        let terms = &self.calculus.terms;
        let outcomes: BTreeSet<_> = terms.iter().flat_map(|term| &term.outcome).collect();
        let is_omitted = |slot: &&Slot| terms.iter().any(|term| !term.given.contains(slot));
        let inputs: BTreeSet<_> = terms
            .iter()
            .flat_map(|term| &term.given)
            .filter(|slot| !outcomes.contains(slot))
            .filter(is_omitted)
            .copied()
            .collect();
        let priors = terms.iter().filter(|term| !inputs.is_subset(&term.given));
        let others: BTreeSet<_> = priors
            .flat_map(|term| term.outcome.union(&term.given))
            .filter(|slot| !inputs.contains(slot))
            .copied()
            .collect();
        if inputs.is_empty()
            || outcomes.iter().all(|slot| others.contains(slot))
            || !self.choices.other("independence")
        {
            return None;
        }
        let list = |slots: &BTreeSet<Slot>| {
            slots
                .iter()
                .map(|&slot| format!("`{}`", self.calculus.joint.name(slot)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let verb = if others.len() == 1 { "is" } else { "are" };
        let clause = format!("{} {verb} independent of {}", list(&others), list(&inputs));
        self.calculus.joint.make_independent([others, inputs]);
        Some(Proviso::Assumed(clause))
    }

    fn has_undefined_density(&self, stem: &Stem) -> bool {
        self.link_has(|tail| {
            probability_at(tail)
                .is_some_and(|(head, call)| head.stem == *stem && !self.is_defined(&head, call))
        })
    }
}
