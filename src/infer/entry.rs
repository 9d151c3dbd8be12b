//! One declared or defined name, and how a use is matched against it.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::alphabet::{Delimiter, Mark, Operator};
use crate::source::{Place, Values};
use crate::term::{Call, Head, Label, Name, Pieces, Side, Stem, Term, scripts};

/// A declared kind, with its sizes and bounds as terms.
#[derive(Debug)]
pub struct Kind {
    pub values: Values,
    /// None for a scalar, one for a column, two for a matrix.
    pub sizes: Vec<Side>,
    /// The ends of an interval or of a range of integers, or the last value of a summed index.
    pub bounds: Vec<Side>,
    /// Each index of a family, with its first and last value.
    pub family: Vec<(Option<Stem>, [Side; 2])>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// As it was written: the indices of `y_n` are labels here.
    pub name: Name,
    /// The subscript's parts, if some are indices.
    parts: Vec<Part>,
    /// The index of a name like `x^{(i)}`.
    raised_index: Option<Stem>,
    /// What stands in the brackets of `f(x)` or `p(w | y)`.
    pub arguments: Option<Term>,
    /// It holds for just the arguments that are written.
    pub verbatim: bool,
    pub binding: Binding,
    pub key: Side,
    pub spelling: String,
    pub place: Place,
    pub(super) known: Dependencies,
}

/// What has been found of a definition's body. A copy may get another body, so it starts empty.
#[derive(Debug, Default)]
pub(super) struct Dependencies {
    pub subscripts: OnceLock<Vec<Label>>,
    pub resolved: Mutex<Vec<Resolved>>,
}

impl Clone for Dependencies {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The definitions that a body names, and all that this depends on.
#[derive(Debug)]
pub(super) struct Resolved {
    pub declared: u128,
    pub is_open: bool,
    pub rivals: Vec<Weak<Entry>>,
    pub named: Vec<Weak<Entry>>,
}

#[derive(Clone, Debug)]
enum Part {
    Label(Label),
    Index(Stem, Wrapping),
}

/// What stands around an index: the `(i)` of an order statistic, or the `-i` of "all but".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Wrapping {
    Bare,
    Bracketed,
    Negated,
}

fn unwrapped(part: &Term) -> (Wrapping, &Term) {
    match (part.inside(Delimiter::Round), part.factors()) {
        (Some(inside), _) => (Wrapping::Bracketed, inside),
        (_, [sign, index]) if sign.operator() == Some(Operator::Minus) => {
            (Wrapping::Negated, index)
        }
        _ => (Wrapping::Bare, part),
    }
}

#[derive(Clone, Debug)]
pub enum Binding {
    Symbol(Arc<Kind>),
    Definition(Definition),
}

#[derive(Clone, Debug, Hash)]
pub struct Definition {
    pub body: Side,
    /// What turns the body into the name's value, where the definition was implicit.
    pub solved: Vec<Undo>,
}

impl Definition {
    /// The body, and the factors that are taken off it.
    pub fn terms(&self) -> Vec<&Term> {
        let factors = self.solved.iter().filter_map(|undo| match undo {
            Undo::LeftFactor(factor) => Some(&factor.term),
            _ => None,
        });
        [&self.body.term].into_iter().chain(factors).collect()
    }
}

#[derive(Clone, Debug, Hash)]
pub enum Undo {
    Inverse,
    Transpose,
    Logarithm,
    /// The name stood to the right of this factor.
    LeftFactor(Side),
}

/// How a use fits an entry.
#[derive(Debug)]
pub struct Fit<'n> {
    /// Each index of the entry, with what the use wrote for it.
    pub indices: Vec<(Stem, Term)>,
    /// The rest of the superscript: a power or a transpose.
    pub power: &'n [Term],
    /// Whether the bracket that follows holds the arguments.
    pub call: CallFit,
    /// Among several fits the highest wins.
    pub score: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallFit {
    None,
    /// The arguments are those of the head, so there is nothing to substitute.
    Verbatim,
    ByPosition,
}

impl Entry {
    /// Reads a key such as `y_n` or `f(x)`. `is_index` picks the script letters that vary.
    pub fn new(key: &Side, binding: Binding, is_index: impl Fn(&Stem) -> bool) -> Option<Self> {
        let row = key.term.factors();
        let call = Call::at(&row[row.len().saturating_sub(1)..])
            .filter(|call| call.sub.is_empty() && call.sup.is_empty());
        let head = Head::spelled(&row[..row.len() - usize::from(call.is_some())])?;
        let index = |part: &Term| {
            Head::spanning(part)
                .filter(Head::is_bare)
                .map(|head| head.stem)
                .filter(|stem| stem.letter().is_some() && is_index(stem))
        };
        let mut parts: Vec<_> = scripts::index_parts(head.sub)
            .iter()
            .map(|part| {
                let (wrapping, inside) = unwrapped(part);
                index(inside)
                    .map_or_else(|| Part::Label(part.label()), |stem| Part::Index(stem, wrapping))
            })
            .collect();
        if !parts.iter().any(|part| matches!(part, Part::Index(..))) {
            parts.clear();
        }
        Some(Self {
            name: head.name(head.sup),
            parts,
            raised_index: head.sup.raised().filter(|_| head.sup.len() == 1).and_then(index),
            arguments: call.map(|call| call.inside.clone()),
            verbatim: false,
            binding,
            key: key.clone(),
            spelling: key.quotes().in_full(key.span),
            place: key.place(),
            known: Dependencies::default(),
        })
    }

    pub fn with_body(&self, body: Side) -> Self {
        let mut entry = self.clone();
        if let Binding::Definition(definition) = &mut entry.binding {
            definition.body = body;
        }
        entry
    }

    pub fn definition(&self) -> Option<&Definition> {
        match &self.binding {
            Binding::Definition(definition) => Some(definition),
            Binding::Symbol(..) => None,
        }
    }

    pub fn indices(&self) -> impl Iterator<Item = &Stem> {
        let lowered = self.parts.iter().filter_map(|part| match part {
            Part::Index(index, _) => Some(index),
            Part::Label(_) => None,
        });
        lowered.chain(&self.raised_index)
    }

    pub fn parameters(&self) -> Option<Call<'_>> {
        self.arguments.as_ref().map(Call::around)
    }

    /// Whether declaring `other` replaces this entry.
    pub fn is_replaced_by(&self, other: &Self) -> bool {
        let same_name = self.name == other.name
            || (self.name.stem == other.name.stem
                && self.indices().next().is_some()
                && self.pattern() == other.pattern()
                && self.definition().is_none());
        same_name
            && match (self.parameters(), other.parameters()) {
                (Some(a), Some(b))
                    if self.name.stem.is_probability() || self.verbatim || other.verbatim =>
                {
                    argument_sets(&a) == argument_sets(&b)
                }
                (Some(a), Some(b)) => a.arguments().len() == b.arguments().len(),
                (a, b) => a.is_none() && b.is_none(),
            }
    }

    /// The labels, without the indices' own letters.
    fn pattern(&self) -> (Vec<Option<&str>>, Option<&str>) {
        let parts = self.parts.iter().map(|part| match part {
            Part::Label(text) => Some(text.as_str()),
            Part::Index(_, Wrapping::Bare) => None,
            Part::Index(_, Wrapping::Bracketed) => Some("()"),
            Part::Index(_, Wrapping::Negated) => Some("-"),
        });
        let sub = if self.parts.is_empty() {
            vec![Some(self.name.sub.as_str())]
        } else {
            parts.collect()
        };
        (sub, self.raised_index.is_none().then_some(self.name.sup.as_str()))
    }

    /// `is_symbol` tells whether a name is declared by itself.
    pub fn fit<'n>(
        &self,
        head: &Head<'n>,
        call: Option<Call>,
        is_symbol: impl Fn(&Name) -> bool,
    ) -> Option<Fit<'n>> {
        let mut fit = Fit { indices: Vec::new(), power: head.sup, call: CallFit::None, score: 0 };
        self.fit_subscript(head, &mut fit)?;
        self.fit_superscript(head, &mut fit)?;
        match (self.parameters(), call) {
            (None, _) => fit.score += 1,
            (Some(parameters), Some(call)) => {
                fit.call = self
                    .fit_call(&parameters, &call, is_symbol)
                    .filter(|fit| !self.verbatim || *fit == CallFit::Verbatim)?;
                fit.score += if fit.call == CallFit::Verbatim { 3 } else { 2 };
            }
            // `L` alone stands for `L(w)`.
            (Some(_), None)
                if self.definition().is_some()
                    && !self.verbatim
                    && !self.name.stem.is_probability() => {}
            (Some(_), None) => return None,
        }
        Some(fit)
    }

    fn fit_subscript<'n>(&self, head: &Head<'n>, fit: &mut Fit<'n>) -> Option<()> {
        let verbatim = head.sub.label() == self.name.sub;
        if self.parts.is_empty() {
            fit.score += 8;
            return verbatim.then_some(());
        }
        fit.score += if verbatim { 4 } else { 0 };
        for (part, written) in
            self.parts.iter().zip(scripts::split_into(head.sub, self.parts.len())?)
        {
            match part {
                Part::Label(text) => (*text == written.label()).then_some(())?,
                Part::Index(index, Wrapping::Bare) => {
                    fit.indices.push((*index, Some(written).filter(scripts::may_be_index)?))
                }
                Part::Index(index, wrapping) => {
                    let (found, inside) = unwrapped(&written);
                    (found == *wrapping && scripts::may_be_index(inside)).then_some(())?;
                    fit.indices.push((*index, inside.clone()));
                    fit.score += 4;
                }
            }
        }
        Some(())
    }

    fn fit_superscript<'n>(&self, head: &Head<'n>, fit: &mut Fit<'n>) -> Option<()> {
        let length = if let Some(index) = &self.raised_index {
            fit.indices.push((
                *index,
                head.sup.raised().filter(|row| scripts::may_be_index(row))?.clone(),
            ));
            1
        } else if self.name.sup.is_empty() {
            return Some(());
        } else {
            // `\sigma^{2n}` is no power of `\sigma^2` with the exponent `n`; nor `P^{-1}` one of `P^-`.
            let whole_only = self.name.sup.ends_with(|c: char| c.is_ascii_digit());
            let ends_label = |length: usize| {
                head.sup.get(length).is_none_or(|next| {
                    !whole_only && (self.name.sup != "-" || next.is_mark(Mark::Top))
                })
            };
            (1..=head.sup.len())
                .find(|&length| ends_label(length) && head.sup[..length].label() == self.name.sup)?
        };
        fit.power = &head.sup[length..];
        fit.score += 16 * length as u32 + u32::from(self.raised_index.is_none()) * 8;
        Some(())
    }

    fn fit_call(
        &self,
        parameters: &Call,
        call: &Call,
        is_symbol: impl Fn(&Name) -> bool,
    ) -> Option<CallFit> {
        let (expected, given) = (parameters.arguments(), call.arguments());
        if expected.len() != given.len() {
            return None;
        }
        if self.definition().is_none() {
            return Some(CallFit::ByPosition);
        }
        if !self.name.stem.is_probability() {
            let same = expected == given;
            return Some(if same { CallFit::Verbatim } else { CallFit::ByPosition });
        }
        if argument_sets(parameters) == argument_sets(call) {
            return Some(CallFit::Verbatim);
        }
        // `p(y_m | w)` is `p(y_n | w)` at another index, but `p(t)` has nothing to do with `p(w)`.
        let stands_for =
            |parameter: &Term, argument: &Term| match (Name::of(parameter), Name::of(argument)) {
                (Some(a), Some(b)) => {
                    a == b
                        || (a.stem == b.stem && !a.sub.is_empty() && !b.sub.is_empty())
                        || (a.sub.is_empty() && !is_symbol(&a))
                }
                (parameter, _) => parameter.is_some() && !argument.has_separator(),
            };
        let same_bar = parameters.subjects().len() == call.subjects().len();
        (same_bar && expected.iter().zip(&given).all(|(a, b)| stands_for(a, b)))
            .then_some(CallFit::ByPosition)
    }
}

/// The arguments on each side of the bar, in no order.
fn argument_sets(call: &Call) -> [Vec<String>; 2] {
    [call.subjects().iter().collect(), call.conditions()].map(|items: Vec<&Term>| {
        let mut items: Vec<_> = items
            .into_iter()
            .map(|item| Name::of(item).map_or_else(|| item.to_string(), |name| name.to_string()))
            .collect();
        items.sort();
        items
    })
}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.spelling, self.verbatim, &self.arguments).hash(state);
        self.indices().for_each(|index| index.hash(state));
        match &self.binding {
            Binding::Symbol(kind) => {
                (format!("{:?}", kind.values), &kind.sizes, &kind.family).hash(state)
            }
            Binding::Definition(definition) => definition.hash(state),
        }
    }
}
