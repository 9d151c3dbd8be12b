//! Undeclared names in an open scope. A guesser says what sort of thing each is, and the link's own
//! use of it settles the rest: its sizes, its sign, and whether its subscript is an index.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::grammar::terms::Cursor;
use super::names::entry::{Entry, Fit, raised};
use super::reader::{Read, Reader};
use super::shapes::Typed;
use super::sizes::Origin;
use super::written::name::{Head, Name, Stem, label};
use super::written::rows::{self, Call, Offset};
use crate::expr::{Application, Dim, Domain, Id, Op, Polynomial, Shape, Symbol, SymbolId};
use crate::source::Values;
use crate::syntax::{Delimiter, Font, Kind, Mark, Node};

/// Stands for each index in the name of a guessed family.
pub const ANY_INDEX: &str = "n";

/// What a document knows about its undeclared names.
pub trait Guesser: std::fmt::Debug + Send + Sync {
    /// A family is asked for with [`ANY_INDEX`] for each of its indices.
    fn guess(&self, name: &Name) -> Guess;
    /// Whether a bracket after the name holds its arguments.
    fn is_function(&self, name: &Name) -> bool;
    /// Whether a prime on this name is a transpose, and no label.
    fn prime_transposes(&self, name: &Name) -> bool;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guess {
    pub class: Class,
    pub values: Values,
    /// The sizes of its rows and columns, where the text names them.
    pub sizes: [Option<Name>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Scalar,
    Size,
    Vector,
    Row,
    Matrix,
    Identity,
}

/// What one pass over a link learnt too late, so that the next can start with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hindsight {
    families: Vec<Family>,
    containers: Vec<Name>,
    sizes: Vec<Name>,
    indices: Vec<Name>,
    functions: Vec<Name>,
}

impl Hindsight {
    pub fn has_container(&self, stem: &Stem) -> bool {
        self.containers.iter().any(|name| name.stem == *stem)
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Family {
    stem: Stem,
    /// The parts of the subscript: a label, or none for an index.
    parts: Vec<Option<String>>,
    /// The superscript's label, or none for an index as in `x^{(i)}`.
    sup: Option<String>,
}

#[derive(Debug, Default)]
pub struct Guessed {
    pub hindsight: Hindsight,
    /// Something was read before the hindsight that bears on it.
    pub is_stale: bool,
    /// Each name that the guesser was asked about, in order.
    pub asked: Vec<Name>,
    /// The symbols made for them.
    pub symbols: Vec<(Name, SymbolId)>,
    pub free_indices: Vec<(Name, Id)>,
    pub ranges: FxHashMap<Name, Dim>,
    /// Families that are used beyond the range that they were first used in.
    stretched: Vec<SymbolId>,
}

pub fn is_index_letter(stem: &Stem) -> bool {
    stem.light().is_some_and(|letter| {
        "ijklmntdℓ".contains(letter) || !letter.is_alphabetic() && !letter.is_ascii()
    })
}

/// A function and a symbol may share a name.
pub fn function_key(name: &Name) -> Name {
    Name { sup: format!("{}()", name.sup), ..name.clone() }
}

/// Whether the bracket would make no sense as a factor: a list, or a lone name or number.
pub fn holds_arguments(call: &Call) -> bool {
    let is_lone = matches!(call.inside, [only] if matches!(only.kind, Kind::Number(_) | Kind::Operator(_)) || Head::of(only).is_some_and(|head| head.sup.is_empty() || raised(head.sup).is_some()));
    let groups_a_name = !call.sup.is_empty()
        && call.inside.first().is_some_and(|node| {
            matches!(node.kind, Kind::Scripted { .. }) && !rows::unscripted(node).2.is_empty()
        });
    call.delimiter != Delimiter::Curly
        && (rows::has_separator(call.inside) || (is_lone && !groups_a_name))
}

/// In a document, `x_0` is not the `x_n` that was defined, and `x^*` is no power of `x`.
pub fn is_plausible_use(entry: &Entry, head: &Head, fit: &Fit) -> bool {
    let is_index = |row: &[Node]| match Offset::of(row) {
        Some(Offset { from: Some(node), .. }) => Head::of(&node).is_some_and(|head| {
            is_index_letter(&head.stem) || head.stem.light().is_some_and(char::is_uppercase)
        }),
        Some(Offset { by, .. }) => by > 0 || entry.definition().is_none(),
        None => false,
    };
    let is_labelled = fit.power.len() == head.sup.len() && marked_label_length(fit.power) > 0;
    !is_labelled
        && fit.indices.iter().all(|(index, row)| is_index(row) || rows::mentions(row, index))
}

/// How much of a superscript can only be a label: a star, a word, `(i)`, a lone sign.
pub fn marked_label_length(sup: &[Node]) -> usize {
    let is_label = |node: &Node| match &node.kind {
        Kind::Mark(Mark::Star | Mark::Dagger | Mark::Perp) | Kind::Text(_) => true,
        Kind::Word(word) => !super::grammar::functions::is_function_name(word),
        Kind::Letter(letter) => letter.font == Font::Roman && !rows::is_transpose(node),
        _ => false,
    };
    let letters = sup
        .iter()
        .take_while(|node| {
            rows::light_letter(node).is_some_and(|letter| letter.is_ascii_alphabetic())
        })
        .count();
    match sup {
        [only] if rows::is_sign(only) => 1,
        _ if raised(sup).is_some_and(|inside| {
            Offset::of(inside).is_some_and(|offset| offset.from.is_some() || offset.by >= 0)
                || inside.iter().all(|node| is_label(node) || rows::light_letter(node).is_some())
        }) && sup.get(1).is_none_or(|next| {
            rows::is_transpose(next)
                || matches!(next.kind, Kind::Number(_))
                || rows::whole_number(&sup[1..]) == Some(-1)
        }) =>
        {
            1
        }
        _ if letters > 2 && letters == sup.len() => letters,
        _ => sup.iter().take_while(|node| is_label(node)).count(),
    }
}

/// How much of an undeclared name's superscript belongs to the name.
pub fn label_length(head: &Head, guesser: &dyn Guesser) -> usize {
    let name = head.name(&[]);
    let primes = head.sup.iter().take_while(|node| rows::is_mark(node, Mark::Prime)).count();
    if primes > 0 {
        return if guesser.prime_transposes(&name) { 0 } else { primes };
    }
    // Vectors have no powers, so `x^a` is a name.
    let is_letter = head
        .sup
        .first()
        .is_some_and(|node| rows::light_letter(node).is_some() && !rows::is_transpose(node));
    match marked_label_length(head.sup) {
        0 if is_letter && head.sup[1..].iter().all(rows::is_transpose) => {
            match guesser.guess(&name).class {
                Class::Vector | Class::Row => 1,
                Class::Matrix => usize::from(
                    !Head::of(&head.sup[0]).is_some_and(|letter| is_index_letter(&letter.stem)),
                ),
                Class::Scalar | Class::Size | Class::Identity => 0,
            }
        }
        length => length,
    }
}

impl Reader<'_> {
    pub fn label_length(&self, head: &Head) -> usize {
        self.scope.guesser.as_deref().map_or(0, |guesser| label_length(head, guesser))
    }

    fn class_of(&self, name: &Name) -> Option<Class> {
        self.scope.guesser.as_ref().map(|guesser| guesser.guess(name).class)
    }

    pub fn is_guessed_size(&self, name: &Name) -> bool {
        self.guessed.hindsight.sizes.contains(name)
            || (self.class_of(name) == Some(Class::Size)
                && !self.guessed.hindsight.indices.contains(name))
    }

    pub fn is_guessed_count(&self, name: &Name) -> bool {
        self.is_guessed_size(name) || self.guessed.hindsight.indices.contains(name)
    }

    fn guessed_symbol_of(&self, id: Id) -> Option<SymbolId> {
        let symbol = match self.arena.op(id) {
            Op::Symbol(symbol, _) | Op::Apply(Application { function: symbol, .. }) => *symbol,
            _ => return None,
        };
        self.guessed.symbols.iter().any(|(_, guessed)| *guessed == symbol).then_some(symbol)
    }

    pub fn is_guessed_scalar(&self, id: Id) -> bool {
        self.arena.is_scalar(id) && self.guessed_symbol_of(id).is_some()
    }

    /// Whatever is undeclared in a limit counts something.
    pub fn guess_counts(&mut self, row: &[Node]) {
        for name in row
            .iter()
            .filter_map(Head::of)
            .map(|head| head.name(&[]))
            .filter(|_| self.scope.is_open())
        {
            if self.is_known(&name)
                || self.is_guessed_count(&name)
                || name.stem.letter().is_none()
                || name.stem.is_heavy()
                || self.mentions_bound_index(row) && !name.sub.is_empty()
            {
                continue;
            }
            if matches!(name.stem.light(), Some('i' | 'j')) {
                self.remember_index(&name);
            } else {
                self.guessed.is_stale |= self.symbols.contains_key(&name);
                self.guessed.hindsight.sizes.push(name);
            }
        }
    }

    pub fn remember_index(&mut self, name: &Name) {
        if self.scope.is_open() && !self.guessed.hindsight.indices.contains(name) {
            self.guessed.is_stale |= self.symbols.contains_key(name);
            self.guessed.hindsight.indices.push(name.clone());
        }
    }

    pub fn remember_container(&mut self, name: &Name, value: Id) {
        if !self.scope.is_open()
            || self.arena.is_scalar(value)
            || self.guessed.hindsight.containers.contains(name)
        {
            return;
        }
        let letter =
            |name: &Name| name.stem.letter().map(|letter| letter.symbol.to_lowercase().to_string());
        let may_be_part = |part: &Name| {
            part != name
                && letter(part) == letter(name)
                && (part.sub.len() > name.sub.len() || part.sup.ends_with("()"))
        };
        self.guessed.is_stale |= self.symbols.keys().any(may_be_part);
        self.guessed.hindsight.containers.push(name.clone());
    }

    pub fn is_guessed_container(&mut self, head: &Head) -> bool {
        let name = self.member(head).0;
        self.guessed.hindsight.containers.contains(&name)
    }

    /// In a document `\mathbf{x}_n` is no entry of `\mathbf{x}`, nor `\Lambda_n` one of `\Lambda`.
    pub fn may_be_element(&self, head: &Head, container: &Stem, indices: &[Cow<[Node]>]) -> bool {
        if !self.scope.is_open() {
            return true;
        }
        let is_bound = indices.iter().any(|part| self.mentions_bound_index(part));
        let own = if is_bound {
            Name { sub: ANY_INDEX.repeat(indices.len()), ..head.name(&[]) }
        } else {
            head.name(&[])
        };
        let is_evident = is_bound
            || self.guessed.hindsight.has_container(container)
            || self.scope.is_declared(&Name::bare(container.clone()));
        is_evident
            && (self.class_of(&own) == Some(Class::Scalar)
                || indices.iter().any(|part| super::names::index::is_whole_range(part)))
    }

    pub fn guessed_value(&mut self, head: &Head, rest: Cursor) -> Read {
        let Some(guesser) = self.scope.guesser.clone() else { return Err(self.undeclared(head)) };
        let call = Call::at(rest).filter(|call| self.is_called(head, call, &*guesser));
        if matches!(&head.stem, Stem::Word(word) if super::is_unsupported_operator(word))
            || (call.is_some() && head.stem.light() == Some('O'))
        {
            return Err(self.unreadable(head.span));
        }
        if let Some(call) = call {
            return self.guessed_call(head, call, rest);
        }
        if self.class_of(&head.name(&[])) == Some(Class::Identity) {
            return self.identity(head, head.sub);
        }
        let (name, indices, power) = self.member(head);
        let value = if self.guessed.hindsight.indices.contains(&name) {
            self.free_index(&name)
        } else if indices.is_empty() && self.is_guessed_size(&name) {
            self.ask(&name);
            let dim = self.named_dim(&name)?;
            self.arena.size_value(dim)
        } else {
            self.guessed_member(&name, &indices, head)?
        };
        self.remember_container(&name, value);
        self.superscript(Typed::new(value, head.span), power)
    }

    fn is_called(&mut self, head: &Head, call: &Call, guesser: &dyn Guesser) -> bool {
        let name = head.name(&[]);
        if head.sup.iter().any(rows::is_transpose) && !holds_arguments(call)
            || self.is_guessed_count(&name) && !rows::has_separator(call.inside)
        {
            return false;
        }
        let is_word = matches!(head.stem, Stem::Word(_)) && call.delimiter != Delimiter::Curly;
        let is_factor = !call.sup.is_empty()
            && !rows::has_separator(call.inside)
            && self.symbols.contains_key(&name);
        if holds_arguments(call) && !is_factor && !self.guessed.hindsight.functions.contains(&name)
        {
            self.guessed.is_stale |= self.symbols.contains_key(&name);
            self.guessed.hindsight.functions.push(name.clone());
        }
        is_word
            || (call.delimiter != Delimiter::Curly
                && (guesser.is_function(&name) || self.guessed.hindsight.functions.contains(&name)))
    }

    fn guessed_call(&mut self, head: &Head, call: Call, rest: Cursor) -> Read {
        let primes = head.sup.iter().take_while(|node| rows::is_mark(node, Mark::Prime)).count();
        let is_derivative = primes > 0 && call.arguments().len() == 1 && !head.stem.is_heavy();
        let own = Head { sup: if is_derivative { &[] } else { head.sup }, ..head.clone() };
        let (name, written, power) = self.member(&own);
        let mut arguments = self.arguments(&call)?;
        if let (Some(&Op::Symbol(_, ref index)), [], 1) =
            (arguments.first().map(|&id| self.arena.op(id)), &written[..], arguments.len())
            && let [index] = index[..]
            && let Some(line) = self.line_of_matrix(&name, index, head)?
        {
            return self.finish_call(Typed::new(line, head.span), power, Some(call), rest);
        }
        for index in &written {
            arguments.push(self.index(index)?);
        }
        // One letter may name several functions, as `p` does; arguments of other shapes tell them apart.
        let shapes: Vec<_> = arguments.iter().map(|&id| self.index_count(id).to_string()).collect();
        let key =
            function_key(&Name { sup: format!("{}{}", name.sup, shapes.concat()), ..name.clone() });
        let function = self.guessed_symbol(&key, &name, head)?;
        self.share_argument_shapes(function, &arguments);
        let apply = |reader: &mut Self, arguments: Vec<Id>| {
            reader.arena.make(Op::Apply(Application {
                function,
                arguments,
                directions: Vec::new(),
            }))
        };
        if !is_derivative {
            let value = apply(self, arguments);
            return self.finish_call(Typed::new(value, head.span), power, Some(call), rest);
        }
        let value = self.primed(primes, arguments[0], head.span, &mut |reader, at| {
            Ok(apply(reader, [&[at], &arguments[1..]].concat()))
        })?;
        self.finish_call(Typed::new(value, head.span), &head.sup[primes..], Some(call), rest)
    }

    fn share_argument_shapes(&mut self, function: SymbolId, arguments: &[Id]) {
        let earlier =
            (0..self.arena.node_count() as u32).find_map(|id| match self.arena.op(Id(id)) {
                Op::Apply(call) if call.function == function => Some(call.arguments.clone()),
                _ => None,
            });
        for (a, &b) in earlier.into_iter().flatten().zip(arguments) {
            self.unify_shapes(self.arena.shape(a), self.arena.shape(b));
        }
    }

    /// The head's name, its indices if it belongs to a family, and the rest of its superscript.
    fn member<'n>(&mut self, head: &Head<'n>) -> (Name, Vec<Cow<'n, [Node]>>, &'n [Node]) {
        let (sup, power) = head.sup.split_at(self.label_length(head));
        let raised = raised(sup).filter(|inside| self.is_index_like(inside));
        if self.mentions_bound_index(head.sub)
            || raised.is_some_and(|inside| self.mentions_bound_index(inside))
        {
            let parts = rows::split_into(head.sub, 1)
                .filter(|_| head.sub.len() == 1 || head.sub.iter().any(rows::is_sign))
                .unwrap_or_else(|| rows::index_parts(head.sub));
            let parts = parts
                .iter()
                .map(|part| {
                    (!self.is_index_like(part) && !self.mentions_bound_index(part))
                        .then(|| label(part))
                })
                .collect();
            let family = Family {
                stem: head.stem.clone(),
                parts,
                sup: raised.is_none().then(|| label(sup)),
            };
            if !self.guessed.hindsight.families.contains(&family) {
                self.guessed.is_stale |= self.symbols.keys().any(|name| {
                    name.stem == head.stem && (!name.sub.is_empty() || !name.sup.is_empty())
                });
                self.guessed.hindsight.families.push(family);
            }
        }
        let fit = |family: &Family| {
            let mut indices = Vec::new();
            for (expected, part) in
                family.parts.iter().zip(rows::split_into(head.sub, family.parts.len())?)
            {
                match expected {
                    Some(text) => (*text == label(&part)).then_some(())?,
                    None => indices.push(Some(part).filter(|part| {
                        self.is_index_like(part) || self.mentions_bound_index(part)
                    })?),
                }
            }
            match &family.sup {
                Some(text) => (*text == label(sup)).then_some(())?,
                None => indices.push(Cow::Borrowed(raised?)),
            }
            let parts: Vec<_> =
                family.parts.iter().map(|part| part.as_deref().unwrap_or(ANY_INDEX)).collect();
            let sub = parts.join(if parts.iter().all(|part| part.len() == 1) { "" } else { "," });
            Some((
                Name {
                    stem: head.stem.clone(),
                    sub,
                    sup: family.sup.clone().unwrap_or_else(|| format!("({ANY_INDEX})")),
                },
                indices,
                power,
            ))
        };
        let families =
            self.guessed.hindsight.families.iter().filter(|family| family.stem == head.stem);
        families.filter_map(fit).next().unwrap_or_else(|| (head.name(sup), Vec::new(), power))
    }

    fn ask(&mut self, name: &Name) {
        if !self.guessed.asked.contains(name) {
            self.guessed.asked.push(name.clone());
        }
    }

    fn guessed_member(&mut self, name: &Name, written: &[Cow<[Node]>], head: &Head) -> Read {
        if written.is_empty() && self.mentions_bound_index(head.sub) {
            return Err(self.unreadable(head.span));
        }
        let indices = written.iter().map(|index| self.index(index)).collect::<Read<Vec<_>>>()?;
        if let [index] = indices[..]
            && let Some(line) = self.line_of_matrix(name, index, head)?
        {
            return Ok(line);
        }
        // A label that happens to be spelled like the family's index names another symbol.
        let key = if indices.is_empty() {
            name.clone()
        } else {
            Name { sup: format!("{}[]", name.sup), ..name.clone() }
        };
        let symbol = self.guessed_symbol(&key, name, head)?;
        for (at, &index) in indices.iter().enumerate() {
            if self.arena.symbol(symbol).family.len() == at {
                let range = (self.arena.integer(1), self.unknown_dim(Origin::Range));
                let range = (range.0, self.arena.size_value(range.1));
                self.arena.symbol_mut(symbol).family.push(range);
            }
            let (first, last) = self.arena.symbol(symbol).family[at];
            let is_plain =
                self.range_of(index).is_some_and(|ranged| self.arena.as_dim(ranged.to).is_some())
                    || self.arena.as_dim(index).is_some();
            if !is_plain || !self.fits_range(index, first, last) {
                self.guessed.stretched.push(symbol);
            }
        }
        Ok(self.arena.make(Op::Symbol(symbol, indices)))
    }

    /// The vectors `x_n` may be the rows or the columns of an `X` in the same link.
    fn line_of_matrix(&mut self, name: &Name, index: Id, head: &Head) -> Read<Option<Id>> {
        let stems = name.stem.capital().map(|capital| capital.containers()).unwrap_or_default();
        let matrix = stems.into_iter().map(Name::bare).find(|matrix| {
            self.guessed.hindsight.containers.contains(matrix) && !self.scope.has_value(matrix)
        });
        let Some(matrix) = matrix.filter(|matrix| {
            self.class_of(name) == Some(Class::Vector)
                && self.class_of(matrix) == Some(Class::Matrix)
        }) else {
            return Ok(None);
        };
        let by_rows = match self.choices.choose(&format!("lines of {matrix}"), 3) {
            0 => return Ok(None),
            option => option == 1,
        };
        self.choices.say(format!(
            "the vectors `{name}` are the {} of `{matrix}`",
            if by_rows { "rows" } else { "columns" }
        ));
        let whole = self.guessed_symbol(&matrix, &matrix, head)?;
        let whole = self.arena.value_of(whole);
        let columns = if by_rows { self.arena.transpose(whole) } else { whole };
        let shape = self.arena.shape(columns);
        let (one, count) = (self.arena.integer(1), self.arena.size_value(shape.cols));
        if !self.fits_range(index, one, count) {
            return Err(
                self.wrong_shape("an index runs over other values", Typed::new(whole, head.span))
            );
        }
        Ok(Some(
            self.arena.tabulate(Shape::column(shape.rows), |arena, row, _| {
                arena.entry(columns, row, index)
            }),
        ))
    }

    fn guessed_symbol(&mut self, key: &Name, name: &Name, head: &Head) -> Read<SymbolId> {
        if let Some(&symbol) = self.symbols.get(key) {
            return Ok(symbol);
        }
        let Some(guess) = self.scope.guesser.as_ref().map(|guesser| guesser.guess(name)) else {
            return Err(self.undeclared(head));
        };
        self.ask(name);
        let mut dims = [Dim::ONE; 2];
        let extends = [
            matches!(guess.class, Class::Vector | Class::Matrix),
            matches!(guess.class, Class::Row | Class::Matrix),
        ];
        for at in (0..2).filter(|&at| extends[at]) {
            dims[at] = match &guess.sizes[at] {
                Some(size) => self.named_dim(size)?,
                None => self.unknown_dim(Origin::Guess),
            };
        }
        let place = self.snippet.place(head.span);
        let domain = self.domain(&guess.values, &place)?;
        let is_square =
            domain.is_symmetric() || matches!(domain, Domain::Lower | Domain::Orthogonal);
        let domain = match guess.class {
            Class::Matrix if is_square && !self.unify(dims[0], dims[1]) => Domain::Real,
            Class::Scalar | Class::Size
                if matches!(domain, Domain::Spd | Domain::PositiveDiagonal | Domain::Simplex) =>
            {
                Domain::Positive
            }
            Class::Matrix if !is_square && domain != Domain::Real => Domain::Real,
            class if class != Class::Matrix && is_square => Domain::Real,
            _ => domain,
        };
        let mut shown = name.to_string();
        while self.arena.symbols().any(|(_, symbol)| symbol.name == shown) {
            shown.push_str("{}");
        }
        let symbol =
            self.arena.add_symbol(Symbol::new(shown, domain, Shape::new(dims[0], dims[1])));
        self.symbols.insert(key.clone(), symbol);
        self.guessed.symbols.push((name.clone(), symbol));
        Ok(symbol)
    }

    /// Gives the stretched families room for every index that the link can reach.
    pub fn stretch_families(&mut self) {
        if self.guessed.stretched.is_empty() {
            return;
        }
        let named = self.sizes.named().map(|(_, id)| id).chain(
            self.sizes
                .unsettled()
                .into_iter()
                .filter(|(_, origin)| *origin == Origin::Range)
                .map(|(id, _)| id),
        );
        let reach =
            named.take(3).fold(Polynomial::constant(4), |sum, id| sum.plus(&Polynomial::size(id)));
        let reach = self.arena.dim(reach);
        let range = (self.arena.integer(-2), self.arena.size_value(reach));
        for &symbol in &self.guessed.stretched {
            self.arena.symbol_mut(symbol).family.fill(range);
        }
    }

    /// What stands under a logarithm or a root is positive.
    pub fn guess_positive(&mut self, id: Id) {
        self.guess_definite(id, false, 0);
    }

    /// The terms of a covariance are positive definite too.
    pub fn guess_covariance(&mut self, id: Id) {
        self.guess_definite(id, true, 0);
    }

    fn guess_definite(&mut self, id: Id, through_sums: bool, depth: usize) {
        if !self.scope.is_open() || depth > 12 {
            return;
        }
        match self.arena.op(id).clone() {
            Op::Symbol(..) | Op::Apply(_) => {
                let is_square = self.shape(id).is_square();
                self.narrow(
                    id,
                    if self.arena.is_scalar(id) || !is_square {
                        Domain::Positive
                    } else {
                        Domain::Spd
                    },
                );
            }
            Op::Entry(vector, ..) if self.arena.shape(vector).is_column() => {
                self.narrow(vector, Domain::Positive)
            }
            Op::Inverse(a) | Op::Det(a) | Op::Product(crate::expr::Series { body: a, .. }) => {
                self.guess_definite(a, through_sums, depth + 1)
            }
            Op::Power(a, exponent)
                if self.arena.as_integer(exponent).is_none_or(|power| power % 2 != 0) =>
            {
                self.guess_definite(a, through_sums, depth + 1)
            }
            Op::Add(one, minus)
                if self.arena.as_integer(one) == Some(1)
                    && let Op::Neg(share) = *self.arena.op(minus) =>
            {
                let zero = self.arena.integer(0);
                self.narrow(share, Domain::Interval(zero, one));
            }
            Op::Scale(a, b) if self.arena.as_number(a).is_none_or(|factor| *factor > 0.into()) => {
                [a, b]
                    .into_iter()
                    .for_each(|part| self.guess_definite(part, through_sums, depth + 1))
            }
            Op::Add(a, b) if through_sums => {
                [a, b].into_iter().for_each(|part| self.guess_definite(part, true, depth + 1))
            }
            Op::Mul(a, _)
                if through_sums
                    && let Op::Mul(_, middle) = *self.arena.op(a)
                    && self.shape(middle).is_square() =>
            {
                self.guess_definite(middle, true, depth + 1)
            }
            _ => {}
        }
    }

    /// Narrows the values of a guessed symbol, unless more is known of them already.
    pub fn narrow(&mut self, id: Id, domain: Domain) {
        let Some(symbol) = self.guessed_symbol_of(id) else { return };
        let known = &mut self.arena.symbol_mut(symbol).domain;
        match (*known, domain) {
            (Domain::Real, _)
            | (Domain::Symmetric, Domain::Spd)
            | (Domain::Positive, Domain::Interval(..)) => *known = domain,
            (Domain::Diagonal, Domain::Spd) => *known = Domain::PositiveDiagonal,
            _ => {}
        }
    }
}
