//! Names that the scope or a local explains: symbols, sizes and definitions.

use std::sync::Arc;

use super::declare::index_stem;
use super::entry::{Binding, CallFit, Definition, Entry, Fit, Undo};
use crate::expr::{Application, Dim, Domain, Id, Op, Shape, Symbol, SymbolId};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::meaning::{Fault, FaultKind, UsedDefinition};
use crate::source::{Kind, Place, Values};
use crate::syntax::{self, Mark, Node, Row, Span};

/// Definitions that use one another.
const DEEPEST_DEFINITIONS: usize = 64;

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
            return Some(self.use_entry(&entry, head, &fit, rest));
        }
        let index = (0..=head.sup.len())
            .rev()
            .find_map(|length| Some((self.used_index(&head.name(&head.sup[..length]))?, length)));
        match index {
            Some((value, length)) => {
                Some(self.superscript(Typed::new(value, head.span), &head.sup[length..]))
            }
            None => self.root_of_square(head),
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

    fn use_entry(&mut self, entry: &Arc<Entry>, head: &Head, fit: &Fit, rest: Cursor) -> Read {
        let mut call = Call::at(rest).filter(|_| fit.call != CallFit::None);
        let (order, marks) = crate::meaning::calculus::marked_order(fit.power);
        if call.is_some() && marks == 0 && super::entry::raised(fit.power).is_some() {
            return Err(self.unreadable(head.span));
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
                    reader.instance(entry, fit, Some(&[at]), head.span)
                })?
            }
            arguments => self.instance(entry, fit, arguments, head.span)?,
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
        power.first().is_some_and(|node| {
            rows::is_mark(node, Mark::Star)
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
        span: Span,
    ) -> Read {
        let (kind, place) = match &entry.binding {
            Binding::Definition(definition) => {
                return self.unfold(entry, definition, fit, arguments, span);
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
            Values::Real => Domain::Real,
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
    pub fn check_kind(&mut self, entry: &Entry) -> Read<()> {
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

    pub fn is_unfolding(&self, entry: &Arc<Entry>) -> bool {
        self.unfolding.iter().any(|outer| Arc::ptr_eq(outer, entry))
    }

    fn unfold(
        &mut self,
        entry: &Arc<Entry>,
        definition: &Definition,
        fit: &Fit,
        arguments: Option<&[Id]>,
        span: Span,
    ) -> Read {
        if self.is_unfolding(entry) {
            return Err(self.malformed(
                span,
                format!("circular definition: `{}` uses itself", entry.spelling),
            ));
        }
        if self.unfolding.len() >= DEEPEST_DEFINITIONS {
            return Err(self.unsupported(
                span,
                format!("definitions are nested past the limit of {DEEPEST_DEFINITIONS}"),
            ));
        }
        let (mut locals, relabelled) = self.bind_indices(definition, fit)?;
        let index_count = locals.len();
        locals.extend(self.bind_parameters(entry, arguments, span)?);
        let in_force = self.locals.iter().filter(|local| local.overrides).chain(&locals);
        let key = (
            Arc::as_ptr(entry),
            in_force.map(|local| local.value).collect(),
            relabelled.as_deref().map(syntax::print).unwrap_or_default(),
        );
        if let Some(&value) = self.unfolded.get(&key) {
            return Ok(value);
        }
        let has_parameters = !locals.is_empty() || relabelled.is_some();
        let outer = std::mem::replace(&mut self.first_visible_local, self.locals.len());
        let preferred = std::mem::take(&mut self.sizes.preferred);
        self.unfolding.push(entry.clone());
        let result = self.with_locals(locals, |reader| {
            let body = reader.within(&definition.body, |reader, row| {
                reader.expression(relabelled.as_deref().unwrap_or(row))
            })?;
            let value = definition
                .solved
                .iter()
                .try_fold(body, |value, undo| reader.undo(value, undo, &definition.body))?;
            Ok((
                value.id,
                reader.locals[reader.first_visible_local..][..index_count]
                    .iter()
                    .all(|local| local.used),
            ))
        });
        self.unfolding.pop();
        (self.first_visible_local, self.sizes.preferred) = (outer, preferred);
        let (value, uses_its_indices) = result?;
        if !uses_its_indices && fit.indices.iter().any(|(index, written)| !is_just(written, index))
        {
            return Err(self.fault(
                FaultKind::Undeclared,
                span,
                format!(
                    "{} is not declared; the subscript of `{}` is only a label",
                    self.quote(span),
                    entry.spelling
                ),
            ));
        }
        if !self.definitions.iter().any(|used| used.body.is_at(&definition.body)) {
            self.definitions.push(UsedDefinition {
                name: entry.spelling.clone(),
                body: definition.body.clone(),
                value,
                has_parameters,
            });
        }
        self.unfolded.insert(key, value);
        Ok(value)
    }

    /// The definition's indices as locals. In a document a free index is a label, so there the body
    /// is relabelled instead: `r_{t+1}` then uses the same `y_{t+1}` as the rest of the link.
    fn bind_indices(
        &mut self,
        definition: &Definition,
        fit: &Fit,
    ) -> Read<(Vec<Local>, Option<Row>)> {
        let (mut locals, mut relabelled) = (Vec::new(), None::<Row>);
        for (index, written) in &fit.indices {
            let name = Name::bare(index.clone());
            if is_just(written, index) && self.local(&name).is_none() {
                continue;
            }
            let body = relabelled.as_deref().unwrap_or(definition.body.row());
            let captures = written
                .iter()
                .filter_map(Head::of)
                .any(|letter| letter.stem != *index && rows::mentions(body, &letter.stem));
            if self.scope.is_open() && !captures && !self.mentions_bound_index(written) {
                relabelled = Some(rows::substitute(body, index, written));
            } else {
                locals.push(Local {
                    name,
                    value: self.index(written)?,
                    overrides: false,
                    used: false,
                });
            }
        }
        Ok((locals, relabelled))
    }

    fn bind_parameters(
        &mut self,
        entry: &Entry,
        arguments: Option<&[Id]>,
        span: Span,
    ) -> Read<Vec<Local>> {
        let parameters = entry.parameters().map(|call| call.arguments()).unwrap_or_default();
        let Some(arguments) = arguments else {
            // The same arguments as in the head: only the caller's own locals need passing on.
            let is_named = |local: &&Local| {
                parameters.iter().any(|parameter| rows::mentions(parameter, &local.name.stem))
            };
            return Ok(self.locals[self.first_visible_local.min(self.locals.len())..]
                .iter()
                .filter(is_named)
                .cloned()
                .collect());
        };
        let bind = |(parameter, &value): (&&[Node], &Id)| {
            let name = Name::of(parameter).ok_or_else(|| self.unsupported(span, format!("the arguments of `{}` are not all names, so others cannot take their place", entry.spelling)))?;
            Ok(Local {
                overrides: self.scope.is_open() || self.scope.has_value(&name),
                name,
                value,
                used: false,
            })
        };
        parameters.iter().zip(arguments).map(bind).collect()
    }

    fn undo(&mut self, value: Typed, undo: &Undo, body: &crate::meaning::Side) -> Read<Typed> {
        let id = self.within(body, |reader, _| match undo {
            Undo::Inverse => reader.invert(value),
            Undo::Transpose => Ok(reader.arena.transpose(value.id)),
            Undo::Logarithm => reader.entrywise(crate::expr::Function::Exp, value),
            Undo::LeftFactor(factor) => {
                let factor = reader.within(factor, Self::expression)?;
                let inverse = Typed::new(reader.invert(factor)?, factor.span);
                Ok(reader.multiply(inverse, value)?.id)
            }
        })?;
        Ok(Typed::new(id, value.span))
    }

    pub fn undeclared(&self, head: &Head) -> Fault {
        let is_label =
            |node: &Node| matches!(node.kind, syntax::Kind::Mark(Mark::Star | Mark::Prime));
        let name =
            head.name(&head.sup[..head.sup.iter().take_while(|node| is_label(node)).count()]);
        let written = name.to_string();
        let letter =
            |stem: &Stem| stem.letter().map(|letter| letter.symbol.to_lowercase().to_string());
        let mut nearest: Vec<_> = self
            .scope
            .entries()
            .map(|entry| {
                (
                    letter(&entry.name.stem) != letter(&name.stem),
                    strsim::levenshtein(&written, &entry.name.to_string()),
                    &entry.spelling,
                )
            })
            .collect();
        nearest.sort();
        let shares_letter = nearest.first().is_some_and(|(differs, ..)| !differs);
        let nearest: Vec<_> = nearest
            .iter()
            .filter(|(differs, ..)| !shares_letter || !differs)
            .take(3)
            .map(|(.., spelling)| format!("`{spelling}`"))
            .collect();
        if matches!(head.stem, Stem::Word(_))
            && !self.scope.entries().any(|entry| {
                matches!(&entry.name.stem, Stem::Word(_))
                    && strsim::levenshtein(&written, &entry.name.to_string()) <= 2
            })
        {
            return self.unsupported(
                head.span,
                format!(
                    "derivcheck does not know {}; if it is a name, declare or define it",
                    self.quote(head.span)
                ),
            );
        }
        let hint = if nearest.is_empty() {
            "; give its kind under [symbols]".into()
        } else {
            format!("; did you mean {}?", nearest.join(" or "))
        };
        self.fault(FaultKind::Undeclared, head.span, format!("`{written}` is not declared{hint}"))
    }
}

fn is_just(row: &[Node], letter: &Stem) -> bool {
    matches!(row, [only] if rows::is_stem(only, letter))
}
