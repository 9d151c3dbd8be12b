//! Names that the scope or a local explains: symbols, sizes and definitions.

use std::sync::Arc;

use super::declare::index_stem;
use super::entry::{Binding, CallFit, Entry, Fit};
use crate::expr::{Application, Dim, Domain, Id, Op, Shape, Symbol, SymbolId};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows::{self, Call};
use crate::meaning::{Fault, FaultKind};
use crate::source::{Kind, Place, Values};
use crate::syntax::{self, Mark, Node, Span};

impl Reader<'_> {
    /// The head's value with its scripts and arguments applied, if anything explains it.
    pub fn declared(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let call = Call::at(rest);
        let resolved =
            self.scope.resolve(head, call).or_else(|| self.density_elsewhere(head, call?));
        let is_call = resolved.as_ref().is_some_and(|(_, fit)| fit.call != CallFit::None);
        let longest_label =
            resolved.as_ref().map_or(0, |(_, fit)| head.sup.len() - fit.power.len());
        let local = (longest_label..=head.sup.len())
            .rev()
            .find_map(|length| Some((self.local(&head.name(&head.sup[..length]))?, length)));
        if let Some((at, length)) = local.filter(|_| !is_call) {
            self.locals[at].used = true;
            return Some(
                self.superscript(Typed::new(self.locals[at].value, head.span), &head.sup[length..]),
            );
        }
        let name = head.name(&[]);
        if self.scope.size(&name).is_some() && (resolved.is_none() || self.sizes.preferred) {
            let size = self.named_dim(&name).map(|dim| self.arena.size_value(dim));
            return Some(
                size.and_then(|size| self.superscript(Typed::new(size, head.span), head.sup)),
            );
        }
        if let Some((entry, fit)) = resolved {
            if entry.name.sup == "-"
                && !fit.power.is_empty()
                && let Some(value) = self.inverse_transpose(head)
            {
                return Some(value);
            }
            return Some(self.use_entry(&entry, head, &fit, rest));
        }
        let index = (0..=head.sup.len())
            .rev()
            .find_map(|length| Some((self.used_index(&head.name(&head.sup[..length]))?, length)));
        match index {
            Some((value, length)) => {
                Some(self.superscript(Typed::new(value, head.span), &head.sup[length..]))
            }
            None => self.root_of_square(head).or_else(|| self.inverse_of_inverse(head)),
        }
    }

    /// The one defined density that `q(y)` can mean, where `q(x)` is what was defined. An argument
    /// that some definition of `q` names in another place makes it another density.
    fn density_elsewhere<'n>(&self, head: &Head<'n>, call: Call) -> Option<(Arc<Entry>, Fit<'n>)> {
        (head.stem.is_probability() && !self.scope.is_open()).then_some(())?;
        let entries = || self.scope.entries_of(&head.stem);
        let mut fits =
            entries().filter_map(|entry| Some((entry, entry.fit(head, Some(call), |_| false)?)));
        let (entry, fit) = fits.next().filter(|_| fits.next().is_none())?;
        let named: Vec<_> = entries()
            .filter_map(|entry| entry.parameters())
            .flat_map(|call| call.arguments())
            .filter_map(Name::of)
            .collect();
        let mut pairs = entry.parameters()?.arguments().into_iter().zip(call.arguments());
        let is_moved = |(parameter, argument)| {
            Name::of(argument)
                .is_some_and(|name| named.contains(&name) && Name::of(parameter) != Some(name))
        };
        (!pairs.any(is_moved)).then(|| (entry.clone(), fit))
    }

    /// `P^{-\top}` where `P` is known as well as `P^-`, unless this reading transposes the latter.
    fn inverse_transpose(&mut self, head: &Head) -> Option<Read> {
        let plain = Head { sup: &[], ..head.clone() };
        self.scope.resolve(&plain, None).filter(|(entry, _)| !self.is_unfolding(entry))?;
        let written = self.quote(head.span);
        if self.choices.other("minus before a transpose") {
            self.choices.say(format!("the minus of {written} belongs to the name"));
            return None;
        }
        self.choices.say(format!("{written} is the transpose of an inverse"));
        let value = self.declared(&plain, &mut &[][..])?;
        Some(value.and_then(|value| self.superscript(Typed::new(value, head.span), head.sup)))
    }

    /// `\sigma` and `\sigma^4`, where only `\sigma^2` is known.
    fn root_of_square(&mut self, head: &Head) -> Option<Read> {
        let two = [rows::number(2, head.span)];
        let squared = Head { sup: &two, ..head.clone() };
        let is_known = self.local(&squared.name(&two)).is_some()
            || self
                .scope
                .resolve(&squared, None)
                .is_some_and(|(entry, _)| !self.is_unfolding(&entry));
        if !is_known || (self.scope.is_open() && self.label_length(head) > 0) {
            return None;
        }
        let square = self.declared(&squared, &mut &[][..])?;
        Some(square.and_then(|square| {
            let square = self
                .as_scalar(Typed::new(square, head.span), "only a scalar is known by its square")?;
            let exponent =
                if head.sup.is_empty() { self.arena.integer(1) } else { self.scalar(head.sup)? };
            let half = self.arena.fraction(1, 2);
            let exponent = self.arena.mul(half, exponent);
            self.raise(Typed::new(square, head.span), exponent)
        }))
    }

    /// `S`, where only `S^{-1}` is known.
    fn inverse_of_inverse(&mut self, head: &Head) -> Option<Read> {
        let minus_one = rows::Offset { from: None, by: -1 }.row(head.span);
        let inverted = Head { sup: &minus_one, ..head.clone() };
        let (entry, _) = self.scope.resolve(&inverted, None)?;
        (!self.scope.is_open() && !self.is_unfolding(&entry)).then_some(())?;
        let inverse = self.declared(&inverted, &mut &[][..])?;
        let value = inverse.and_then(|inverse| self.invert(Typed::new(inverse, head.span)));
        Some(value.and_then(|value| self.superscript(Typed::new(value, head.span), head.sup)))
    }

    fn use_entry(&mut self, entry: &Arc<Entry>, head: &Head, fit: &Fit, rest: Cursor) -> Read {
        let mut call = Call::at(rest).filter(|_| fit.call != CallFit::None);
        let (order, marks) = crate::meaning::calculus::marked_order(fit.power);
        if call.is_some() && marks == 0 && super::entry::raised(fit.power).is_some() {
            return Err(self.unreadable(head.span));
        }
        if call.is_some() && marks > 0 && entry.verbatim {
            let message = format!("`{}` is one value, and gives no derivative", entry.spelling);
            return Err(self.unsupported(head.span, message));
        }
        let arguments = match call {
            Some(call) if fit.call == CallFit::ByPosition || marks > 0 => {
                Some(self.arguments(&call)?)
            }
            _ => None,
        };
        let mut power = fit.power;
        let value = match arguments.as_deref() {
            Some(&[argument]) if marks > 0 && self.arena.is_scalar(argument) => {
                power = &power[marks..];
                self.primed(order, argument, head.span, &mut |reader, at| {
                    reader.instance(entry, fit, Some(&[at]), head)
                })?
            }
            arguments => self.instance(entry, fit, arguments, head)?,
        };
        // A defined `L` may be written `L(w)`, to show what it depends on.
        if call.is_none()
            && entry.definition().is_some()
            && Call::at(rest).is_some_and(|call| self.shows_dependence(value, &call))
        {
            call = Call::at(rest);
        }
        if !self.scope.is_open() && self.is_undeclared_label(value, power) {
            return Err(self.undeclared(head));
        }
        self.remember_container(&entry.name, value);
        self.finish_call(Typed::new(value, head.span), power, call, rest)
    }

    /// Applies the power on a name, then takes its bracket and applies the scripts on that.
    pub fn finish_call(
        &mut self,
        value: Typed,
        power: &[Node],
        call: Option<Call>,
        rest: Cursor,
    ) -> Read {
        let Some(call) = call else { return self.superscript(value, power) };
        *rest = &rest[1..];
        let span = value.span.join(call.span);
        if rows::whole_number(power) == Some(-1) && self.arena.is_scalar(value.id) {
            return Err(
                self.unsupported(span, format!("{} may be an inverse function", self.quote(span)))
            );
        }
        let value = self.superscript(Typed::new(value.id, span), power)?;
        self.scripts(Typed::new(value, span), call.sub, call.sup)
    }

    fn is_undeclared_label(&mut self, value: Id, power: &[Node]) -> bool {
        let is_unknown_word = matches!(power, [Node { kind: syntax::Kind::Word(_), .. }])
            && Name::of(power).is_some_and(|name| !self.is_known(&name));
        is_unknown_word
            || power.first().is_some_and(|node| {
                (rows::is_mark(node, Mark::Star)
                    && !self.arena.is_complex(value)
                    && !crate::meaning::complex::conjugate::is_expected(self))
                    || (rows::is_mark(node, Mark::Prime) && self.shape(value).is_scalar())
            })
    }

    fn shows_dependence(&self, value: Id, call: &Call) -> bool {
        let used = self.arena.symbols_in(&[value]);
        let is_used = |argument: &[Node]| {
            Name::of(argument)
                .and_then(|name| self.symbols.get(&name))
                .is_some_and(|symbol| used.contains(symbol))
        };
        let arguments = call.arguments();
        call.delimiter == syntax::Delimiter::Round
            && call.sup.is_empty()
            && (arguments.iter().all(|argument| is_used(argument))
                || (arguments.len() > 1 && self.scope.is_open()))
    }

    pub fn arguments(&mut self, call: &Call) -> Read<Vec<Id>> {
        call.arguments()
            .into_iter()
            .map(|argument| Ok(self.inner(argument, call.span)?.id))
            .collect()
    }

    /// The entry at a use's indices and, if they are to be substituted, its arguments.
    fn instance(
        &mut self,
        entry: &Arc<Entry>,
        fit: &Fit,
        arguments: Option<&[Id]>,
        head: &Head,
    ) -> Read {
        let span = head.span;
        let (kind, place) = match &entry.binding {
            Binding::Definition(definition) => {
                return self.unfold(entry, definition, fit, arguments, head);
            }
            Binding::Symbol(kind, place) => (kind, place),
        };
        let symbol = self.declared_symbol(entry, kind, place)?;
        let mut indices = Vec::new();
        for (at, (_, written)) in fit.indices.iter().enumerate() {
            let (first, last) = self
                .arena
                .symbol(symbol)
                .family
                .get(at)
                .copied()
                .map_or_else(|| self.family_range(entry, kind, place, at), Ok)?;
            indices.push(self.index_within(written, first, last, span)?);
        }
        if kind.values == Values::Field && arguments.is_none() {
            return crate::meaning::operators::fields::value(self, symbol, &indices, span);
        }
        Ok(self.arena.make(match arguments {
            Some(arguments) => Op::Apply(Application {
                function: symbol,
                arguments: [arguments, &indices].concat(),
                directions: Vec::new(),
            }),
            None => Op::Symbol(symbol, indices),
        }))
    }

    pub fn declared_symbol(&mut self, entry: &Entry, kind: &Kind, place: &Place) -> Read<SymbolId> {
        let key = if entry.arguments.is_some() {
            crate::meaning::guessed::function_key(&entry.name)
        } else {
            entry.name.clone()
        };
        if let Some(&symbol) = self.symbols.get(&key) {
            return Ok(symbol);
        }
        let symbol = self.declaring(&key, place, |reader| {
            let mut dims = [Dim::ONE; 2];
            for (dim, text) in dims.iter_mut().zip(&kind.sizes) {
                *dim = reader.kind_dim(text, place)?;
            }
            let mut symbol = Symbol::new(
                entry.name.to_string(),
                reader.domain(&kind.values, place)?,
                Shape::new(dims[0], dims[1]),
            );
            for at in (0..entry.indices().count()).filter(|_| entry.arguments.is_none()) {
                symbol.family.push(reader.family_range(entry, kind, place, at)?);
            }
            Ok(reader.arena.add_symbol(symbol))
        })?;
        self.symbols.insert(key, symbol);
        Ok(symbol)
    }

    fn family_range(
        &mut self,
        entry: &Entry,
        kind: &Kind,
        place: &Place,
        at: usize,
    ) -> Read<(Id, Id)> {
        let range = kind
            .family
            .iter()
            .find(|range| index_stem(&range.index).as_ref() == entry.indices().nth(at));
        let range = range.ok_or_else(|| self.unreadable(Span::default()))?;
        Ok((self.kind_value(&range.first, place)?, self.kind_value(&range.last, place)?))
    }

    pub fn domain(&mut self, values: &Values, place: &Place) -> Read<Domain> {
        Ok(match values {
            Values::Real | Values::Field => Domain::Real,
            Values::Built(structure) => Domain::Built(*structure),
            Values::Summed(last) => {
                Domain::Integer(self.arena.integer(1), self.kind_value(last, place)?)
            }
            Values::Positive => Domain::Positive,
            Values::Interval(low, high) => {
                Domain::Interval(self.kind_value(low, place)?, self.kind_value(high, place)?)
            }
            Values::Integer(low, high) => {
                Domain::Integer(self.kind_value(low, place)?, self.kind_value(high, place)?)
            }
            Values::Symmetric => Domain::Symmetric,
            Values::Spd => Domain::Spd,
            Values::Diagonal => Domain::Diagonal,
            Values::PositiveDiagonal => Domain::PositiveDiagonal,
            Values::Lower => Domain::Lower,
            Values::Orthogonal => Domain::Orthogonal,
            Values::Simplex => Domain::Simplex,
        })
    }

    /// Whether a declared symbol's kind can be read and has any values.
    pub(super) fn check_kind(&mut self, entry: &Entry) -> Read<()> {
        let Binding::Symbol(kind, place) = &entry.binding else { return Ok(()) };
        let symbol = self.declared_symbol(entry, kind, place)?;
        let symbol = self.arena.symbol(symbol).clone();
        let is_open = matches!(symbol.domain, Domain::Interval(..));
        let is_empty = symbol.domain.bounds().is_some_and(|(low, high)| {
            match (self.arena.as_number(low), self.arena.as_number(high)) {
                (Some(low), Some(high)) => low > high || (is_open && low == high),
                _ => false,
            }
        });
        let has_no_entries = [symbol.shape.rows, symbol.shape.cols]
            .into_iter()
            .any(|dim| self.is_empty_range(Dim::ONE, dim));
        if is_empty || has_no_entries {
            return Err(Fault {
                kind: FaultKind::Malformed,
                message: format!("the kind of `{}` is empty: it has no values", entry.spelling),
                place: place.clone(),
            });
        }
        Ok(())
    }
}
