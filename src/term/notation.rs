//! Notation that shows in the form alone, whatever the names turn out to be.

use crate::alphabet::{Delimiter, Font, Mark, Operator};
use crate::term::{Call, Form, Head, Name, Pieces, Stem, Term, statistics, words};

/// Whether a document cannot be defining the head: `I`, `\ln` or, if `is_called`, the normal density.
pub fn is_reserved(head: &Head, is_called: bool) -> bool {
    match &head.stem {
        Stem::Word(word) => {
            words::prefix_function(word).is_some()
                || words::is_constant(word)
                || words::is_unread(word)
        }
        _ if is_called => statistics::is_normal(head) || head.stem.unaccented() == Some('O'),
        Stem::Letter(letter) => {
            matches!(letter.symbol, '0' | '1')
                || letter.accents.is_empty()
                    && ((letter.symbol == 'I' && letter.font != Font::Calligraphic)
                        || (letter.symbol == 'e' && head.sub.is_empty() && !head.sup.is_empty()))
        }
    }
}

/// Whether the factor is a quotient that differentiates, a `\nabla` or a `\partial`.
pub fn is_derivative(factor: &Term) -> bool {
    matches!(factor.form(), Form::Derivative { .. } | Form::Nabla)
}

/// Whether the term is `\infty` with this sign.
pub fn is_infinite(term: &Term, sign: Operator) -> bool {
    match term.factors() {
        [only] => sign == Operator::Plus && only.is_mark(Mark::Infinity),
        [first, last] => first.operator() == Some(sign) && last.is_mark(Mark::Infinity),
        _ => false,
    }
}

/// Whether the name is a subscript in the term, other than of a probability.
pub fn is_index_in(term: &Term, name: &Name) -> bool {
    term.any(&mut |part| {
        Head::of(part)
            .is_some_and(|head| !head.stem.is_probability() && head.sub.mentions(&name.stem))
    })
}

/// The argument of the `O(…)` or `o(…)` that the factors start with, and whether it is the latter.
pub fn order_at(factors: &[Term]) -> Option<(Call<'_>, bool)> {
    let letter = factors
        .first()?
        .stem()
        .filter(|it| !it.is_heavy())?
        .unaccented()
        .filter(|it| matches!(it, 'O' | 'o'))?;
    let call = Call::at(&factors[1..])
        .filter(|it| it.delimiter != Delimiter::Curly && it.sup.is_empty())?;
    (!call.inside.has_separator()).then_some((call, letter == 'o'))
}

/// The terms of a sum before the `+ \cdots` that ends it.
pub fn before_dots(sum: &Term) -> Option<&[Term]> {
    let (last, shown) = sum.terms().split_last()?;
    (matches!(last.signed(), ([_, ..], [dots]) if dots.is_mark(Mark::Dots)) && !shown.is_empty())
        .then_some(shown)
}

/// Whether the factors start with an order of magnitude, or are a series that ends in dots.
pub fn is_remainder(tail: &[Term]) -> bool {
    order_at(tail).is_some() || before_dots(&tail[0]).is_some()
}

/// Whether the term has a limit, a transform, an infinite sum or a series that is cut off.
pub fn is_worked_series(term: &Term) -> bool {
    term.any_tail(&mut |tail| {
        let is_endless = tail[0].is_mark(Mark::Sum)
            && tail[0].unscripted().2.iter().any(|it| it.is_mark(Mark::Infinity));
        // Nothing but a transform is written with curly brackets.
        let is_transform = Head::of(&tail[0]).and_then(|head| Transform::named(&head)).is_some()
            && Call::at(&tail[1..]).is_some_and(|call| call.delimiter == Delimiter::Curly);
        is_endless || tail[0].word() == Some("lim") || is_remainder(tail) || is_transform
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    Laplace,
    Fourier,
    Z,
    Discrete,
}

impl Transform {
    pub fn named(head: &Head) -> Option<Self> {
        (head.sup.is_empty() || head.sup.whole_number() == Some(-1)).then_some(())?;
        let Some(letter) = head.stem.letter() else {
            return (head.stem.word() == Some("DFT")).then_some(Self::Discrete);
        };
        (letter.font == Font::Calligraphic && head.sub.is_empty()).then_some(())?;
        match letter.symbol {
            'L' => Some(Self::Laplace),
            'F' => Some(Self::Fourier),
            'Z' => Some(Self::Z),
            _ => None,
        }
    }

    /// The usual letters of its time and of its frequency, the likeliest first.
    pub fn letters(self) -> (&'static str, &'static str) {
        match self {
            Self::Laplace => ("t", "s"),
            Self::Fourier => ("tx", "ωfξνk"),
            Self::Z => ("kn", "z"),
            Self::Discrete => ("nk", "μkm"),
        }
    }

    pub fn is_discrete(self) -> bool {
        matches!(self, Self::Z | Self::Discrete)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Del {
    Gradient,
    Divergence,
    Curl,
    Laplacian,
}

impl Del {
    /// The operator of vector calculus that the factors start with, and what follows it.
    pub fn at(factors: &[Term]) -> Option<(Self, &[Term])> {
        let (first, after) = factors.split_first()?;
        let (Form::Nabla, [operator, operand]) = (first.form(), first.children()) else {
            return match first.stem()?.word()? {
                "grad" => Some((Self::Gradient, after)),
                "div" => Some((Self::Divergence, after)),
                "curl" | "rot" => Some((Self::Curl, after)),
                _ => None,
            };
        };
        let ((_, sub, sup), after) = (operator.unscripted(), operand.factors());
        match (sup, after.first().and_then(Term::operator)) {
            _ if !sub.is_empty() || !operator.is_mark(Mark::Nabla) => None,
            ([], Some(Operator::Dot)) => Some((Self::Divergence, &after[1..])),
            ([], Some(Operator::Times)) => Some((Self::Curl, &after[1..])),
            ([], _) => Some((Self::Gradient, after)),
            _ => (sup.whole_number() == Some(2)).then_some((Self::Laplacian, after)),
        }
    }
}

pub fn starts_curl(factors: &[Term]) -> bool {
    matches!(Del::at(factors), Some((Del::Curl, _)))
}

pub const UNIT_LETTERS: [char; 2] = ['i', 'j'];

/// What the way in which a letter is used shows. Of several uses, the last of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LetterUse {
    /// A factor or a term like any other.
    Plain,
    /// As in `e^{ikx}`, `j\omega` and `i \sin x`.
    Imaginary,
    /// An index, a count, or a function such as a current.
    Real,
}

impl LetterUse {
    /// `None` if the term does not have the italic letter.
    pub fn of(letter: char, term: &Term) -> Option<Self> {
        use_in(&Stem::plain(letter), term, false)
    }
}

fn use_in(letter: &Stem, term: &Term, is_exponent: bool) -> Option<LetterUse> {
    term.mentions(letter).then_some(())?;
    let factors = term.factors();
    let uses = factors.iter().enumerate().map(|(at, factor)| {
        let ((base, sub, sup), head) = (factor.unscripted(), Head::of(factor));
        if head.is_some_and(|head| head.stem == *letter && head.sub.is_empty()) {
            return Some(use_between(factors[..at].last(), &factors[at + 1..], is_exponent));
        }
        let is_euler = head.is_some_and(|head| head.stem.light() == Some('e')) && sub.is_empty();
        let is_series = matches!(base.form(), Form::Mark(Mark::Sum | Mark::Product));
        // The subscript of `[H]_{s = j\omega}` and the limit of an integral are values.
        let is_value =
            base.form() == Form::Mark(Mark::Integral) || (!is_series && sub.has_relation());
        let is_lone = |term: &Term| term.is_stem(letter);
        let counts = (!is_value && sub.mentions(letter))
            || ((is_series || base.form() == Form::Binomial) && factor.mentions(letter))
            || (!is_euler && matches!(sup, [only] if is_lone(only)) && !is_lone(base))
            || Call::at(sup).is_some_and(|call| !is_euler && is_lone(call.inside))
            || match (base.form(), base.children()) {
                (Form::Factorial { .. }, [operand]) => is_lone(operand),
                (Form::Derivative { follows, .. }, parts) => {
                    !is_exponent && parts[usize::from(follows)..].iter().any(is_lone)
                }
                _ => false,
            };
        if counts {
            return Some(LetterUse::Real);
        }
        let is_exp = factor.operator_head().and_then(Term::word) == Some("exp");
        let inner = factor.children().iter().enumerate();
        inner
            .map(|(at, child)| {
                use_in(letter, child, is_exponent || is_exp || (is_euler && at == 2))
            })
            .max()
            .flatten()
    });
    uses.max().flatten()
}

fn use_between(before: Option<&Term>, after: &[Term], is_exponent: bool) -> LetterUse {
    let is_differential = after.is_empty() && before.and_then(Term::light_letter) == Some('d');
    if !is_exponent
        && (is_differential || Call::at(after).is_some_and(|call| call.holds_arguments()))
    {
        return LetterUse::Real;
    }
    let next = after.iter().find(|it| it.operator() != Some(Operator::Dot));
    let is_telling = |factor: &Term| {
        let base = factor.unscripted().0;
        match base.operator_head().unwrap_or(base).unscripted().0.form() {
            Form::Name(Stem::Letter(letter)) => is_exponent || "ωΩℏ".contains(letter.symbol),
            Form::Name(Stem::Word(word)) => word == "sin" || word == "Im",
            Form::Bracket(_) | Form::Fraction | Form::Number(_) => is_exponent,
            _ => false,
        }
    };
    let is_turn = is_exponent && before.and_then(Term::light_letter) == Some('π');
    if is_turn || next.is_some_and(is_telling) { LetterUse::Imaginary } else { LetterUse::Plain }
}
