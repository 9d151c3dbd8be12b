//! Entropy, mutual information and the Kullback–Leibler divergence.

use super::family::starts_density;
use super::law::Law;
use super::variable::locals_of;
use crate::calculus::formula;
use crate::expr::Shape;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem, label};
use crate::meaning::written::rows::{self, Call};
use crate::source::Values;
use crate::syntax::{self, Delimiter, Font, Kind, Node, Row, Separator, Span};

fn is_divergence(head: &Head) -> bool {
    match &head.stem {
        Stem::Word(word) => matches!(word.as_str(), "KL" | "DKL" | "KLD" | "kl"),
        letter => letter.unaccented() == Some('D') && label(head.sub).eq_ignore_ascii_case("KL"),
    }
}

fn is_list_of_names(row: &[Node]) -> bool {
    row.split(|node| matches!(node.kind, Kind::Separator(_))).all(|item| Name::of(item).is_some())
}

impl Reader<'_> {
    /// `D_{KL}(…)` and `\mathcal{KL}(…)`, whatever `D`, `K` and `L` may be by themselves.
    pub(super) fn lettered_divergence(&mut self, rest: Cursor) -> Option<Read> {
        let row = *rest;
        let letter =
            |at: usize| row.get(at).and_then(Head::of).and_then(|head| head.stem.unaccented());
        let length = if (letter(0), letter(1)) == (Some('K'), Some('L')) { 2 } else { 1 };
        let call = Call::at(&row[length..])?;
        let has_bars =
            call.inside.iter().any(|node| rows::is_separator(node, Separator::DoubleBar));
        let head = Head::of(&row[length - 1])?;
        let is_named = if length == 2 {
            has_bars
        } else {
            is_divergence(&head) || (letter(0) == Some('D') && head.is_bare() && has_bars)
        };
        if !is_named
            || self
                .scope
                .resolve(&head, Some(call))
                .is_some_and(|(entry, _)| entry.arguments.is_some())
        {
            return None;
        }
        *rest = &row[length..];
        let value = self.divergence(call.inside, head.span.join(call.span));
        Some(value.and_then(|value| {
            self.finish_call(Typed::new(value, head.span), head.sup, Some(call), rest)
        }))
    }

    pub(super) fn information(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let call = Call::at(rest)?;
        let span = head.span.join(call.span);
        let first = rows::split(call.inside, Separator::Comma).next()?;
        let value = match head.stem.unaccented() {
            _ if is_divergence(head) => self.divergence(call.inside, span),
            Some('H' | 'h')
                if head.sub.is_empty()
                    && !head.stem.is_heavy()
                    && (self.is_law(first) || self.is_chances(first)) =>
            {
                self.entropy(call.inside, span)
            }
            Some('H') if self.is_about_variables(head, &call) => {
                self.entropy_of_variables(call.inside, span)
            }
            Some('I') if call.conditional().is_some() && self.is_about_variables(head, &call) => {
                self.mutual_information(call.inside, span)
            }
            _ => return None,
        };
        Some(value.and_then(|value| {
            self.finish_call(Typed::new(value, head.span), head.sup, Some(call), rest)
        }))
    }

    /// In a document `H(x)` is as often a Hessian.
    fn is_about_variables(&mut self, head: &Head, call: &Call) -> bool {
        if !head.sub.is_empty() || head.stem.is_heavy() || !is_list_of_names(call.inside) {
            return false;
        }
        let is_set_off = head.stem.letter().is_some_and(|letter| letter.font != Font::Plain);
        let is_probabilistic = self.link_has(starts_density);
        let is_likely = is_set_off || call.delimiter == Delimiter::Square || is_probabilistic;
        !self.scope.is_open() || self.choices.other("information") != is_likely
    }

    fn divergence(&mut self, inside: &[Node], span: Span) -> Read {
        let mut splits = [Separator::DoubleBar, Separator::Bar, Separator::Comma].into_iter();
        let parts = splits.find_map(|at| {
            Some(rows::split(inside, at).collect::<Vec<_>>()).filter(|parts| parts.len() == 2)
        });
        let parts = parts.ok_or_else(|| self.unreadable(span))?;
        let (own, other) = self.pair_of_laws(parts[0], parts[1], span)?;
        if let (Some(own), Some(other)) = (own.named(), other.named()) {
            let (own, other) = (self.distribution_of(own)?, self.distribution_of(other)?);
            let divergence = own.divergence(&mut self.arena, other);
            return self.computed(divergence, span);
        }
        let (arena, p, q) = (&mut self.arena, own.density, other.density);
        let ratio = formula!(arena, sub(ln(p), ln(q)));
        self.expectation(&own, ratio, span)
    }

    /// Two laws of the same variables.
    fn pair_of_laws(&mut self, first: &[Node], second: &[Node], span: Span) -> Read<(Law, Law)> {
        if self.is_chances(first) || self.is_chances(second) {
            let (own, other) = (self.categorical(first, span)?, self.categorical(second, span)?);
            let [a, b] = [&own, &other].map(|law| law.named().map(|named| named.parameters[0]));
            a.zip(b)
                .map(|(a, b)| self.conform(a, b, "the distributions differ in size"))
                .transpose()?;
            return Ok((own, other));
        }
        let mut names = self.variables_named(first).or_else(|| self.variables_named(second));
        if names.is_none() && [first, second].iter().all(|law| self.is_undefined_law(law)) {
            names = Some(vec![Stem::Word("outcome".into()).node(span)]);
        }
        let names = names.unwrap_or_default();
        let own = self.law(first, &names)?;
        let other =
            self.with_locals(locals_of(&own.variables), |reader| reader.law(second, &names))?;
        let value = own.variables[0].variable.value(&mut self.arena);
        // A normal that is written with `0` and `I` takes the other's size.
        if own.is_anonymous()
            && (!other.is_anonymous() || self.is_unknown(self.arena.shape(value).rows))
        {
            return Ok((self.moved_to(&own, &other.variables, span)?, other));
        }
        let other = self.moved_to(&other, &own.variables, span)?;
        Ok((own, other))
    }

    fn is_undefined_law(&self, law: &[Node]) -> bool {
        Name::of(law).is_some_and(|name| self.scope.entries_of(&name.stem).next().is_none())
    }

    /// The variables of `q(z | x)`; for a bare `q` that nothing defines, those that the link gives
    /// it.
    fn variables_named(&self, law: &[Node]) -> Option<Row> {
        let subjects = |tail: &[Node]| {
            let call = Call::at(tail.get(1..)?)
                .filter(|_| Head::of(&tail[0]).is_some_and(|head| head.stem.is_probability()))?;
            Some(super::placed_at(
                call.conditional().map_or(call.inside, |(before, _)| before),
                Span::of(law),
            ))
        };
        let mut names = subjects(law).filter(|_| law.len() == 2);
        if self.is_undefined_law(law) {
            self.scan_link(|tail| {
                if names.is_none() && syntax::print(&tail[..1]) == syntax::print(law) {
                    names = subjects(tail);
                }
            });
        }
        names
    }

    /// With two distributions, their cross-entropy.
    fn entropy(&mut self, inside: &[Node], span: Span) -> Read {
        let (own, other) = match rows::split(inside, Separator::Comma).collect::<Vec<_>>()[..] {
            [first, second] => self.pair_of_laws(first, second, span)?,
            [only] if self.is_chances(only) => {
                let law = self.categorical(only, span)?;
                (law.clone(), law)
            }
            [only] => {
                let is_unnamed =
                    self.is_undefined_law(only) && self.variables_named(only).is_none();
                let names =
                    Row::from_iter(is_unnamed.then(|| Stem::Word("outcome".into()).node(span)));
                let law = self.law(only, &names)?;
                (law.clone(), law)
            }
            _ => return Err(self.unreadable(span)),
        };
        self.cross_entropy(&own, &other, span)
    }

    fn cross_entropy(&mut self, own: &Law, other: &Law, span: Span) -> Read {
        if let (Some(own), Some(other)) = (own.named(), other.named()) {
            let (own, other) = (self.distribution_of(own)?, self.distribution_of(other)?);
            let entropy = own.cross_entropy(&mut self.arena, other);
            return self.computed(entropy, span);
        }
        let (arena, density) = (&mut self.arena, other.density);
        let surprise = formula!(arena, neg(ln(density)));
        self.expectation(own, surprise, span)
    }

    /// `H(X, Y | Z)`: under the variable's declared distribution, or else under an undefined `p`.
    fn entropy_of_variables(&mut self, inside: &[Node], span: Span) -> Read {
        if let Some(law) = self.declared_law(inside, span)? {
            return self.cross_entropy(&law, &law, span);
        }
        let names: Vec<_> = inside.split(|node| matches!(node.kind, Kind::Separator(_))).collect();
        let bar = inside.iter().position(|node| rows::is_separator(node, Separator::Bar));
        let given = bar.map_or(0, |bar| rows::split(&inside[bar + 1..], Separator::Comma).count());
        let (all, known) = (
            self.joint_entropy(&names, span)?,
            self.joint_entropy(&names[names.len() - given..], span)?,
        );
        Ok(self.arena.sub(all, known))
    }

    /// `I(X; Y | Z)`.
    fn mutual_information(&mut self, inside: &[Node], span: Span) -> Read {
        let mut parts = rows::split(inside, Separator::Bar);
        let (pair, given) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let [x, y] = rows::split(pair, Separator::Semicolon).collect::<Vec<_>>()[..] else {
            return Err(self.unreadable(span));
        };
        let mut entropy = |lists: &[&[Node]]| {
            let names = lists.iter().flat_map(|list| rows::split(list, Separator::Comma));
            self.joint_entropy(&names.filter(|name| !name.is_empty()).collect::<Vec<_>>(), span)
        };
        let (a, b, both, neither) = (
            entropy(&[x, given])?,
            entropy(&[y, given])?,
            entropy(&[x, y, given])?,
            entropy(&[given])?,
        );
        let arena = &mut self.arena;
        Ok(formula!(arena, sub(add(a, b), both, neither)))
    }

    fn joint_entropy(&mut self, names: &[&[Node]], span: Span) -> Read {
        if names.is_empty() {
            return Ok(self.arena.integer(0));
        }
        let values: Vec<_> = names.iter().map(|name| self.as_an_argument(name)).collect();
        let names = &values.iter().map(Vec::as_slice).collect::<Vec<_>>();
        let variables =
            names.iter().map(|name| self.bound(name, Shape::SCALAR)).collect::<Read<Vec<_>>>()?;
        let density = self.with_locals(locals_of(&variables), |reader| {
            reader.undefined_density("p", names, &[], span)
        })?;
        let law = Law { variables, density, factors: None };
        self.cross_entropy(&law, &law, span)
    }

    /// Whether the row names a vector of probabilities that is not itself random.
    fn is_chances(&self, row: &[Node]) -> bool {
        Name::of(row).is_some_and(|name| {
            self.declared_values(&name) == Some(&Values::Simplex)
                && !self
                    .scope
                    .random
                    .iter()
                    .any(|(names, _)| rows::mentions(names.row(), &name.stem))
        })
    }
}
