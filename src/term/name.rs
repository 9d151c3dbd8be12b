//! Names: a letter with its weight, font, accents and labels, whatever its spelling.

use std::fmt;

use crate::alphabet::{Accent, Accents, Delimiter, Font, Letter, spelling};
use crate::syntax::Span;
use crate::term::{Form, Label, Pieces, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stem {
    Letter(Letter),
    Word(Label),
}

impl Stem {
    pub fn plain(symbol: char) -> Self {
        Self::Letter(Letter { symbol, bold: false, font: Font::Plain, accents: Accents::NONE })
    }

    /// The name of a ket.
    pub fn ket(label: &Term) -> Self {
        Self::Word(format!("|{label}\\rangle").into())
    }

    pub fn letter(&self) -> Option<&Letter> {
        if let Self::Letter(letter) = self { Some(letter) } else { None }
    }

    pub fn word(&self) -> Option<&'static str> {
        if let Self::Word(word) = self { Some(word.as_str()) } else { None }
    }

    /// The letter, if it has no accent, in any weight and font.
    pub fn unaccented(&self) -> Option<char> {
        self.letter().filter(|letter| letter.accents.is_empty()).map(|letter| letter.symbol)
    }

    /// The letter, if it is light, has no accent, and is italic or upright.
    pub fn light(&self) -> Option<char> {
        self.unaccented().filter(|_| {
            self.letter().is_some_and(|l| !l.bold && matches!(l.font, Font::Plain | Font::Roman))
        })
    }

    /// Whether its type marks it as a vector or a matrix.
    pub fn is_heavy(&self) -> bool {
        self.letter().is_some_and(|letter| letter.bold || letter.accents.contains(&Accent::Arrow))
    }

    /// Whether it is a usual index, or one that stands for dots.
    pub fn is_index_letter(&self) -> bool {
        self.light().is_some_and(|letter| {
            "ijklmntdℓ".contains(letter) || !letter.is_alphabetic() && !letter.is_ascii()
        })
    }

    /// `p` and `q` name a different function for each list of arguments.
    pub fn is_probability(&self) -> bool {
        match self {
            Self::Letter(letter) => !letter.bold && matches!(letter.symbol, 'p' | 'q' | 'P'),
            Self::Word(word) => *word == "Pr",
        }
    }

    /// The stems of what this may be an entry of: `x` of `\mathbf{x}`, `\vec{x}` or `x` itself.
    pub fn containers(&self) -> Vec<Self> {
        let Some(&letter) = self.letter().filter(|_| !self.is_heavy()) else { return vec![*self] };
        let accents = [Accent::Arrow].iter().chain(&*letter.accents).copied().collect();
        vec![
            Self::Letter(Letter { bold: true, ..letter }),
            Self::Letter(Letter { accents, ..letter }),
            *self,
        ]
    }

    /// The stem without the dots of a time derivative, and how many those are.
    pub fn undotted(&self) -> (Self, usize) {
        let Some(&letter) = self.letter().filter(|it| !it.accents.is_empty()) else {
            return (*self, 0);
        };
        let count = |accent: &Accent| match accent {
            Accent::Dot => 1,
            Accent::DoubleDot => 2,
            _ => 0,
        };
        let accents = letter.accents.iter().copied().filter(|accent| count(accent) == 0).collect();
        (Self::Letter(Letter { accents, ..letter }), letter.accents.iter().map(count).sum())
    }

    pub fn capital(&self) -> Option<Self> {
        let letter = self.letter().filter(|letter| letter.symbol.is_lowercase())?;
        Some(Self::Letter(Letter { symbol: letter.symbol.to_uppercase().next()?, ..*letter }))
    }

    pub fn term(&self, span: Span) -> Term {
        Term::leaf(Form::Name(*self), span)
    }
}

impl fmt::Display for Stem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Letter(letter) => out.write_str(&spelling::letter_text(letter)),
            Self::Word(ket) if ket.starts_with('|') => out.write_str(ket),
            Self::Word(word) => out.write_str(&spelling::word_text(word)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub stem: Stem,
    pub sub: Label,
    pub sup: Label,
}

impl Name {
    pub fn bare(stem: Stem) -> Self {
        Self { stem, sub: Label::default(), sup: Label::default() }
    }

    /// The term as one name, with all of its scripts as labels.
    pub fn of(term: &Term) -> Option<Self> {
        Head::spanning(term).map(|head| head.name(head.sup))
    }

    /// Another name, which no author can write, for something that goes with this one.
    pub fn marked(&self, mark: &str) -> Self {
        Self { sup: format!("{}{mark}", self.sup).into(), ..*self }
    }

    /// A function and a symbol may share a name.
    pub fn as_function(&self) -> Self {
        self.marked("()")
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.stem.fmt(out)?;
        for (sign, script) in [('_', &self.sub), ('^', &self.sup)] {
            match script.chars().count() {
                0 => {}
                _ if script.chars().all(|c| c == '\'') => out.write_str(script)?,
                1 => write!(out, "{sign}{script}")?,
                _ => write!(out, "{sign}{{{script}}}")?,
            }
        }
        Ok(())
    }
}

/// A stem with its scripts, before it is known which of them belong to the name.
#[derive(Clone, Copy, Debug)]
pub struct Head<'t> {
    pub stem: Stem,
    pub sub: &'t Term,
    pub sup: &'t [Term],
    pub span: Span,
}

impl<'t> Head<'t> {
    pub fn bare(stem: Stem, span: Span) -> Self {
        Self { stem, sub: Term::none(), sup: &[], span }
    }

    pub fn of(term: &'t Term) -> Option<Self> {
        let stem = match (term.form(), term.children()) {
            (Form::Name(stem), _) => stem,
            (Form::Bracket(Delimiter::Ket), [label]) => Stem::ket(label),
            // `\overline{xy}` and `\overline{x^2}` are names, as `\bar{x}` is.
            (Form::Accented(Accent::Bar), [under])
                if under.factors().iter().all(is_power_of_letter) =>
            {
                Stem::Word(format!("mean of {under}").into())
            }
            (Form::Scripted, [base, sub, sup]) => {
                let (inner, sup) = (Self::of(base)?, sup.factors());
                ((inner.sub.is_empty() || sub.is_empty())
                    && (inner.sup.is_empty() || sup.is_empty()))
                .then_some(())?;
                let sub = if sub.is_empty() { inner.sub } else { sub };
                let sup = if sup.is_empty() { inner.sup } else { sup };
                return Some(Self { stem: inner.stem, sub, sup, span: term.span() });
            }
            _ => return None,
        };
        Some(Self::bare(stem, term.span()))
    }

    /// The whole term as one head: several bare letters make a word, as in `RSS_0`.
    pub fn spanning(term: &'t Term) -> Option<Self> {
        Self::spelled(term.factors())
    }

    pub fn spelled(factors: &'t [Term]) -> Option<Self> {
        let (last, before) = factors.split_last()?;
        let head = Self::of(last)?;
        if before.is_empty() {
            return Some(head);
        }
        let letters = before.iter().map(Term::light_letter).chain([head.stem.light()]);
        let word: String = letters.collect::<Option<_>>()?;
        Some(Self { stem: Stem::Word(word.into()), span: factors.span(), ..head })
    }

    /// The heads that the factors may start with, longest first, each with its count of factors.
    /// Several letters are one only if they spell a word that `is_word` knows.
    pub fn prefixes(
        factors: &'t [Term],
        is_word: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (Self, usize)> {
        const LONGEST_WORD: usize = 10;
        let bare =
            factors.iter().take(LONGEST_WORD).take_while(|it| it.light_letter().is_some()).count();
        let mut word = String::new();
        if bare > 0 && factors.len() > 1 {
            word.extend(
                factors.iter().take(bare + 1).map_while(|it| it.unscripted().0.light_letter()),
            );
        }
        let words =
            (2..=word.chars().count()).rev().filter(move |_| (is_word(&word), word.pop()).0);
        words.chain([1]).filter_map(|length| Some((Self::spelled(factors.get(..length)?)?, length)))
    }

    pub fn name(&self, sup: &[Term]) -> Name {
        Name { stem: self.stem, sub: self.sub.label(), sup: sup.label() }
    }

    pub fn is_bare(&self) -> bool {
        self.sub.is_empty() && self.sup.is_empty()
    }

    /// The stem with its subscript alone.
    pub fn unraised(&self) -> Term {
        Term::scripted(self.stem.term(self.span), self.sub, Term::none())
    }
}

fn is_power_of_letter(term: &Term) -> bool {
    let (base, sub, power) = term.unscripted();
    base.stem().is_some_and(|stem| stem.letter().is_some_and(|letter| !letter.bold))
        && sub.is_empty()
        && (power.is_empty() || power.whole_number().is_some())
}
