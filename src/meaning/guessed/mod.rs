//! Undeclared names in an open scope. A guesser says what sort of thing each is, and the link's own
//! use of it settles the rest: its sizes, its sign, and whether its subscript is an index.

mod complex;
mod domains;
mod families;
mod labels;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use families::Family;
pub use labels::{
    holds_arguments, is_index_letter, is_plausible_use, marked_label_length, with_t_transposing,
};

use super::grammar::terms::Cursor;
use super::reader::{Read, Reader};
use super::shapes::Typed;
use super::sizes::Origin;
use super::written::name::{Head, Name, Stem};
use super::written::rows::{self, Call};
use super::written::shorthands;
use crate::expr::{Application, Dim, Domain, Id, Op, Shape, Symbol, SymbolId};
use crate::source::Values;
use crate::syntax::{Delimiter, Node};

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
    /// Whether a lone `t` in a superscript is a transpose, and no power.
    fn t_transposes(&self) -> bool;
    fn nature(&self, name: &Name) -> Option<Nature>;
    fn dialect(&self) -> super::Dialect;
}

/// What the text calls a name, where that is more than a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// It commutes only with those that have the same number here, if it has one.
    Operator(Option<usize>),
    Random,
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
    complex: Vec<Stem>,
}

impl Hindsight {
    pub fn has_container(&self, stem: &Stem) -> bool {
        self.containers.iter().any(|name| name.stem == *stem)
    }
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

/// A function and a symbol may share a name.
pub fn function_key(name: &Name) -> Name {
    Name { sup: format!("{}()", name.sup), ..name.clone() }
}

impl Reader<'_> {
    /// The row with a document's shorthands spelled out.
    pub fn as_the_document_means<'n>(&mut self, row: &'n [Node]) -> Cow<'n, [Node]> {
        let mut row = Cow::Borrowed(row);
        let Some(guesser) = &self.scope.guesser else { return row };
        if guesser.t_transposes() {
            row = Cow::Owned(with_t_transposing(&row));
        }
        if !shorthands::may_have_any(&row) {
            return row;
        }
        let mut macros = Vec::new();
        self.sides().iter().for_each(|side| shorthands::macros_as_values(side.row(), &mut macros));
        if let Some(name) = macros.first() {
            self.choices.say(format!("`{name}`, which nothing defines, is a symbol"));
        }
        let is_factor = |tail: &[Node]| {
            shorthands::is_delta(&tail[0]) && tail.get(1).and_then(Head::of).is_none()
        };
        let increments = !self.dialect().is_spatial
            && !self.is_known(&Name::bare(Stem::plain('Δ')))
            && !self.link_has(is_factor);
        let exponents =
            shorthands::has_exponent(&row) && !self.choices.follows(&super::dialect::E_IS_EULERS);
        Cow::Owned(shorthands::joined(
            &row,
            shorthands::Joining { macros: &macros, increments, exponents },
            false,
        ))
    }

    pub fn label_length(&self, head: &Head) -> usize {
        self.scope.guesser.as_deref().map_or(0, |guesser| labels::label_length(head, guesser))
    }

    fn class_of(&self, name: &Name) -> Option<Class> {
        self.scope.guesser.as_ref().map(|guesser| guesser.guess(name).class)
    }

    fn nature_of(&self, name: &Name) -> Option<Nature> {
        self.scope.guesser.as_ref()?.nature(name)
    }

    /// The guessed symbols that the text calls so.
    pub fn symbols_called(&self, is_so: fn(Nature) -> bool) -> impl Iterator<Item = SymbolId> {
        let symbols = self.guessed.symbols.iter();
        symbols.filter(move |(name, _)| self.nature_of(name).is_some_and(is_so)).map(|it| it.1)
    }

    pub fn is_guessed_size(&self, name: &Name) -> bool {
        self.guessed.hindsight.sizes.contains(name)
            || (self.class_of(name) == Some(Class::Size)
                && !matches!(self.nature_of(name), Some(Nature::Operator(_)))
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
        // The word of `\operatorname{range} P` is no factor.
        let is_operator = matches!(&head.stem, Stem::Word(word) if word.len() > 3 && word.chars().all(|it| it.is_ascii_lowercase()));
        if is_operator
            && rest.first().and_then(Head::of).is_some_and(|next| next.stem.letter().is_some())
        {
            return Err(self.unreadable(head.span));
        }
        if let Some(call) = call {
            return self.guessed_call(head, call, rest);
        }
        if self.class_of(&head.name(&[])) == Some(Class::Identity) {
            self.choices.say(format!("`{}` is the identity", head.name(&[])));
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
        let (order, primes) = match super::calculus::marked_order(head.sup) {
            marked if self.sides().iter().any(|it| super::is_worked_series(it.row())) => marked,
            _ => (rows::leading_primes(head.sup), rows::leading_primes(head.sup)),
        };
        let is_derivative = primes > 0 && call.arguments().len() == 1 && !head.stem.is_heavy();
        let own = Head { sup: if is_derivative { &[] } else { head.sup }, ..head.clone() };
        let (name, written, power) = self.member(&own);
        let mut arguments = self.arguments(&call)?;
        if let (Some(Op::Symbol(_, index)), [], 1) =
            (arguments.first().map(|&id| self.arena.op(id)), &written[..], arguments.len())
            && let [index] = index[..]
            && let Some(line) = self.line_of_matrix(&name, index, head)?
        {
            return self.finish_call(Typed::new(line, head.span), power, Some(call), rest);
        }
        for index in &written {
            arguments.push(self.index(index)?);
        }
        if arguments.iter().any(|&argument| self.arena.is_complex(argument)) {
            self.remember_complex(name.stem.clone());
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
        let value = self.primed(order, arguments[0], head.span, &mut |reader, at| {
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

    fn ask(&mut self, name: &Name) {
        if !self.guessed.asked.contains(name) {
            self.guessed.asked.push(name.clone());
        }
    }

    fn guessed_symbol(&mut self, key: &Name, name: &Name, head: &Head) -> Read<SymbolId> {
        if let Some(&symbol) = self.symbols.get(key) {
            return Ok(symbol);
        }
        let Some(guess) = self.scope.guesser.as_ref().map(|guesser| guesser.guess(name)) else {
            return Err(self.undeclared(head));
        };
        let guess = self.in_dialect(guess, name, head);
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
        let is_square = domain.is_symmetric()
            || matches!(domain, Domain::Lower | Domain::Orthogonal)
            || matches!(domain, Domain::Built(structure) if structure.is_square());
        let domain = match guess.class {
            Class::Matrix if is_square && !self.unify(dims[0], dims[1]) => Domain::Real,
            Class::Matrix if matches!(domain, Domain::Built(_)) => domain,
            _ if domain.is_complex() => Domain::Built(crate::expr::Structure::Complex),
            _ if matches!(domain, Domain::Built(_)) => Domain::Real,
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
}
