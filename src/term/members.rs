//! Members of a sequence that follow each other: `x_t`, `x_{1:t}`, `x_{<t}` and `x_1, \dots, x_n`.

use crate::alphabet::{Separator, Sign};
use crate::syntax::Span;
use crate::term::{Form, Head, Label, Name, Offset, Pieces, Stem, Term};

/// Where a member stands. Numbers come before `t`, and that before `T`, with room between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    rank: u8,
    pub letter: Option<char>,
    pub by: i64,
}

impl Position {
    const BEFORE_ALL: Self = Self { rank: 0, letter: None, by: 0 };
    const AFTER_ALL: Self = Self { rank: 4, letter: None, by: 0 };

    pub fn number(by: i64) -> Self {
        Self { rank: 1, letter: None, by }
    }

    pub fn letter(letter: char) -> Self {
        Self { rank: 2 + u8::from(letter.is_uppercase()), letter: Some(letter), by: 0 }
    }

    pub fn of(term: &Term) -> Option<Self> {
        let Offset { from, by } = Offset::of(term)?;
        let Some(from) = from else { return Some(Self::number(by)) };
        Some(Self::letter(from.light_letter()?).plus(by))
    }

    pub fn plus(self, by: i64) -> Self {
        Self { by: self.by + by, ..self }
    }

    /// Nothing says which of `s` and `t` comes first.
    pub fn compares_with(self, other: Self) -> bool {
        self.rank != other.rank || self.letter == other.letter
    }

    /// With `value` for the letter.
    pub fn at(self, letter: char, value: Self) -> Self {
        if self.letter == Some(letter) { value.plus(self.by) } else { self }
    }

    fn term(self, span: Span) -> Term {
        Offset { from: self.letter.map(|it| Stem::plain(it).term(span)), by: self.by }.term(span)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The name without its subscript.
    pub sequence: Name,
    pub first: Position,
    pub last: Position,
}

impl Run {
    /// `x_{<t}` begins at `start`.
    pub fn of(term: &Term, start: i64) -> Option<Self> {
        if let [first, dots, last] = term.list() {
            let (a, b) = (Self::of(first, start)?, Self::of(last, start)?);
            let is_run = dots.is_dots() && a.sequence == b.sequence && a.is_one() && b.is_one();
            return is_run.then(|| Self {
                first: a.first.min(b.first),
                last: a.last.max(b.last),
                ..a
            });
        }
        let head = Head::of(term).filter(|head| head.sup.is_empty() && !head.sub.is_empty())?;
        let (pieces, start) = (head.sub.pieces(), Position::number(start));
        let position = |pieces: &[Term]| Position::of(&pieces.joined());
        let colon = pieces.iter().position(|it| it.is_separator(Separator::Colon));
        let (first, last) = match (pieces.first()?.relation_sign(), colon) {
            (Some(Sign::Less), _) => (start, position(&pieces[1..])?.plus(-1)),
            (Some(Sign::AtMost), _) => (start, position(&pieces[1..])?),
            (_, Some(at)) => (position(&pieces[..at])?, position(&pieces[at + 1..])?),
            _ => Position::of(head.sub).map(|it| (it, it))?,
        };
        Some(Self { sequence: Name::bare(head.stem), first, last })
    }

    pub fn whole(sequence: Name) -> Self {
        let sequence = Name { sub: Label::default(), ..sequence };
        Self { sequence, first: Position::BEFORE_ALL, last: Position::AFTER_ALL }
    }

    /// Whether the term is written as several members, though those may be one or none.
    pub fn is_range(term: &Term) -> bool {
        (term.has_separator() || term.unscripted().1.has_separator()) && Self::of(term, 1).is_some()
    }

    pub fn is_one(&self) -> bool {
        self.first == self.last
    }

    pub fn is_empty(&self) -> bool {
        self.first > self.last
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.sequence == other.sequence && self.first <= other.first && other.last <= self.last
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.sequence == other.sequence && self.first.max(other.first) <= self.last.min(other.last)
    }

    /// Whether all their ends are in a known order.
    pub fn compares_with(&self, other: &Self) -> bool {
        let is_ordered =
            |end: Position| end.compares_with(other.first) && end.compares_with(other.last);
        self.sequence != other.sequence || (is_ordered(self.first) && is_ordered(self.last))
    }

    /// Its parts, each of which lies within or without every one of the others.
    pub fn cut_by(&self, others: &[Self]) -> Vec<Self> {
        let others = others.iter().filter(|it| it.meets(self));
        let mut starts: Vec<_> = others.flat_map(|it| [it.first, it.last.plus(1)]).collect();
        starts.retain(|&it| self.first < it && it <= self.last);
        starts.extend([self.first, self.last.plus(1)]);
        starts.sort();
        starts.dedup();
        let parts = starts.windows(2).filter(|_| !self.is_empty());
        parts.map(|ends| Self { first: ends[0], last: ends[1].plus(-1), ..*self }).collect()
    }

    /// `x_{<t}`, for the members before these.
    pub fn term_of_earlier(&self, span: Span) -> Term {
        let sub = Term::related([Term::none().clone(), self.first.term(span)], Sign::Less);
        Term::scripted(self.sequence.stem.term(span), &sub, Term::none())
    }

    pub fn term(&self, span: Span) -> Term {
        let ends = [self.first, self.last].map(|it| it.term(span));
        let ends = ends.into_iter().take(if self.is_one() { 1 } else { 2 });
        let sub = Term::gathered(Form::List(Separator::Colon), ends);
        Term::scripted(self.sequence.stem.term(span), &sub, Term::none())
    }
}

/// Where the term's sequences begin: at 0 if it names such a member, and else at 1.
pub fn start_of<'t>(stem: &Stem, terms: impl IntoIterator<Item = &'t Term>) -> i64 {
    let mut is_zeroth = |part: &Term| {
        part.unscripted().0.is_stem(stem)
            && Run::of(part, 1).is_some_and(|run| run.first == Position::number(0))
    };
    i64::from(!terms.into_iter().any(|term| term.any(&mut is_zeroth)))
}
