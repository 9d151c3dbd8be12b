//! Each place where a letter stands in a term, and what it does there.

use crate::alphabet::{Delimiter, Font, Letter, Sign};
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Name, Pieces, Stem, Term, Unread};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// All of one argument of a function.
    Argument,
    /// In a subscript, or in the bracket of `x^{(i)}`.
    Index,
    Exponent,
    /// Under or over a binder, or after its `d`.
    Range,
    /// A letter of a word, as in `x_{min}`.
    Label,
}

#[derive(Clone, Copy, Debug)]
pub struct Use<'t> {
    /// With its subscript and its primes.
    pub name: Name,
    /// The letter with all its scripts, and without them.
    pub term: &'t Term,
    pub letter: &'t Term,
    pub role: Role,
    /// The name in whose script it stands.
    pub owner: Option<Stem>,
    pub is_bound: bool,
}

impl Use<'_> {
    pub fn is_in(&self, term: &Term) -> bool {
        let (own, Span { start, end }) = (self.letter.span(), term.span());
        start <= own.start && own.end <= end
    }

    /// Whether it is a letter that usually counts, and stands where an index does.
    pub fn is_index(&self) -> bool {
        self.role == Role::Index && is_counter(&self.name)
    }
}

pub fn is_counter(name: &Name) -> bool {
    let is_usual = |it: &Letter| it.font == Font::Plain && "ijklmntℓ".contains(it.symbol);
    name.sub.is_empty() && name.stem.light().is_some() && name.stem.letter().is_some_and(is_usual)
}

/// The letter in small type, which a vector shares with its entries and a variable with its values.
pub fn symbol(name: &Name) -> Option<char> {
    let small = name.stem.letter()?.symbol.to_lowercase().next()?;
    let plain = "ϵϑϕϱ".chars().zip("εθφρ".chars()).find(|it| it.0 == small);
    Some(plain.map_or(small, |it| it.1))
}

/// Whether the term may depend on names that do not show in it.
pub fn may_hide_names(term: &Term) -> bool {
    term.is_empty()
        || term.any(&mut |it| {
            it.is_dots()
                || matches!(
                    it.form(),
                    Form::Text(_) | Form::Opaque(Unread::Command(_) | Unread::Abridged(_))
                )
        })
}

/// Whether the term is a sum or a product over an index, and then its operator and its body.
pub fn series(term: &Term) -> Option<(&Term, &Term)> {
    match (term.form(), term.children()) {
        (Form::Series, [operator, body]) => Some((operator, body)),
        _ => None,
    }
}

/// The one index of a series. Under `i \ne j` or `i < j` it may be either letter.
pub fn index_of(term: &Term) -> Option<Name> {
    let (sides, signs) = series(term)?.0.unscripted().1.chain();
    let is_open = matches!(signs[..], [sign] if sign.is_order() || sign == Sign::NotEqual)
        && sides.iter().all(|it| Name::of(it).is_some());
    let [index] = term.bound_names()[..] else { return None };
    (!is_open).then_some(index)
}

/// Whether the letter takes an argument somewhere in the term.
pub fn is_called_in(term: &Term, letter: &Stem) -> bool {
    term.mentions(letter)
        && term.any_tail(&mut |tail| {
            tail[0].is_stem(letter) && Call::at(&tail[1..]).is_some_and(|it| it.holds_arguments())
        })
}

pub fn of(term: &Term) -> Vec<Use<'_>> {
    let mut walk = Walk { bound: Vec::new(), uses: Vec::new() };
    walk.visit(term, Role::Value, None);
    walk.uses
}

struct Walk<'t> {
    bound: Vec<Name>,
    uses: Vec<Use<'t>>,
}

impl<'t> Walk<'t> {
    fn visit(&mut self, term: &'t Term, role: Role, owner: Option<Stem>) {
        let (base, sub, sup) = term.unscripted();
        if let Some(stem @ Stem::Letter(_)) = base.stem() {
            let name = Name { stem, sub: sub.label(), sup: sup[..sup.leading_primes()].label() };
            let is_bound = self.bound.contains(&name);
            self.uses.push(Use { name, term, letter: base, role, owner, is_bound });
        }
        let inner = if role == Role::Argument { Role::Value } else { role };
        let outer = self.bound.len();
        self.bound.extend(term.bound_names());
        match (term.form(), term.children()) {
            (Form::Scripted, [base, sub, sup]) => {
                if base.stem().is_none() {
                    self.visit(base, inner, owner);
                }
                let numbers = sup.factors().raised().is_some() && base.stem().is_some();
                let own = |role| if inner == Role::Range { inner } else { role };
                self.visit(
                    sub,
                    if is_word(sub) { Role::Label } else { own(Role::Index) },
                    base.stem(),
                );
                let upper = if numbers { Role::Index } else { Role::Exponent };
                self.visit(sup, if inner == Role::Index { inner } else { own(upper) }, base.stem());
            }
            (
                Form::Series
                | Form::Limit
                | Form::Optimum
                | Form::Integral
                | Form::Opaque(Unread::Binder | Unread::NoDifferential),
                [range @ .., body],
            ) => {
                range.iter().for_each(|it| self.visit(it, Role::Range, None));
                self.visit(body, inner, owner);
            }
            (Form::Product, factors) => {
                for (at, factor) in factors.iter().enumerate() {
                    let is_called =
                        at > 0 && inner == Role::Value && Head::of(&factors[at - 1]).is_some();
                    match Call::of(factor)
                        .filter(|it| is_called && it.delimiter != Delimiter::Curly)
                    {
                        Some(call) => self.visit_call(call, owner),
                        None => self.visit(factor, inner, owner),
                    }
                }
            }
            (_, children) => children.iter().for_each(|it| self.visit(it, inner, owner)),
        }
        self.bound.truncate(outer);
    }

    fn visit_call(&mut self, call: Call<'t>, owner: Option<Stem>) {
        for argument in call.arguments() {
            self.visit(argument, Role::Argument, owner);
        }
        self.visit(call.sub, Role::Index, None);
        call.sup.iter().for_each(|it| self.visit(it, Role::Exponent, None));
    }
}

/// Whether bare letters in a subscript spell a word, and no list of indices.
fn is_word(sub: &Term) -> bool {
    let letters: Option<String> = sub.factors().iter().map(Term::light_letter).collect();
    letters.is_some_and(|word| {
        let has_vowel = word.contains(['a', 'e', 'o', 'u']);
        (word.len() > 2 && word.is_ascii() && has_vowel)
            || matches!(&*word, "in" | "min" | "int" | "init" | "lin" | "kin" | "lim" | "inf")
    })
}
