//! Questions about one term.

use crate::alphabet::{Delimiter, Font, Mark, Operator, Separator, Sign};
use crate::term::{Form, Offset, Stem, Term, Unread};

impl Term {
    pub fn is_empty(&self) -> bool {
        matches!(self.form(), Form::Empty)
    }

    /// Its children if it has this form, and else itself.
    pub fn items(&self, form: Form) -> &[Term] {
        if self.form() == form { self.children() } else { std::slice::from_ref(self) }
    }

    /// With the signs and joints among them.
    pub fn factors(&self) -> &[Term] {
        match self.form() {
            Form::Empty => &[],
            Form::Product => self.children(),
            _ => std::slice::from_ref(self),
        }
    }

    /// Each with its sign.
    pub fn terms(&self) -> &[Term] {
        if self.is_empty() { &[] } else { self.items(Form::Sum) }
    }

    pub fn split(&self, at: Separator) -> &[Term] {
        self.items(Form::List(at))
    }

    /// The items between commas, and none if it is empty.
    pub fn list(&self) -> &[Term] {
        if self.is_empty() { &[] } else { self.split(Separator::Comma) }
    }

    /// The leading signs of a term, and what follows them.
    pub fn signed(&self) -> (&[Term], &[Term]) {
        let factors = self.factors();
        factors.split_at(factors.iter().take_while(|it| it.is_sign()).count())
    }

    /// What stands on its line, in order, with the separators.
    pub fn pieces(&self) -> Vec<Term> {
        let between = |separator| {
            let items: Vec<_> = self.children().iter().map(Term::pieces).collect();
            items.join(&Term::leaf(Form::Separator(separator), self.span()))
        };
        match self.form() {
            Form::Empty => Vec::new(),
            Form::List(separator) => between(separator),
            Form::DoubleDot => between(Separator::Colon),
            Form::Sum | Form::Product | Form::Relations => {
                self.children().iter().flat_map(Term::pieces).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Its base, its subscript and the pieces of its superscript.
    pub fn unscripted(&self) -> (&Term, &Term, &[Term]) {
        match (self.form(), self.children()) {
            (Form::Scripted, [base, sub, sup]) => (base, sub, sup.factors()),
            _ => (self, Term::none(), &[]),
        }
    }

    /// What a bracket of this sort holds.
    pub fn inside(&self, delimiter: Delimiter) -> Option<&Term> {
        self.children().first().filter(|_| self.form() == Form::Bracket(delimiter))
    }

    /// The operator with its scripts, if the term is a function's value or a binder.
    pub fn operator_head(&self) -> Option<&Term> {
        use Form::*;
        let has_one = matches!(
            self.form(),
            Apply
                | Series
                | Limit
                | Optimum
                | Integral
                | Nabla
                | Opaque(Unread::Binder | Unread::NoDifferential)
        );
        self.children().first().filter(|_| has_one)
    }

    /// Whether it is this mark, with or without scripts, or an operator that is written with it.
    pub fn is_mark(&self, mark: Mark) -> bool {
        self.has_mark(mark)
            && self.operator_head().unwrap_or(self).unscripted().0.form() == Form::Mark(mark)
    }

    /// Whether it is dots in any direction.
    pub fn is_dots(&self) -> bool {
        matches!(self.form(), Form::Mark(Mark::Dots | Mark::VerticalDots | Mark::DiagonalDots))
    }

    pub fn operator(&self) -> Option<Operator> {
        match self.form() {
            Form::Operator(operator) => Some(operator),
            Form::Mark(Mark::Star) => Some(Operator::Times),
            _ => None,
        }
    }

    pub fn is_sign(&self) -> bool {
        matches!(
            self.form(),
            Form::Operator(
                Operator::Plus | Operator::Minus | Operator::PlusMinus | Operator::MinusPlus
            )
        )
    }

    pub fn is_separator(&self, which: Separator) -> bool {
        self.form() == Form::Separator(which)
    }

    /// Whether it is several things, and no one value.
    pub fn has_separator(&self) -> bool {
        match self.form() {
            Form::List(_) | Form::Relations | Form::DoubleDot | Form::Separator(_) => true,
            Form::Sum | Form::Product => self.children().iter().any(Term::has_separator),
            _ => false,
        }
    }

    /// Its sides, and the signs between them.
    pub fn chain(&self) -> (Vec<&Term>, Vec<Sign>) {
        let items = self.items(Form::Relations);
        (items.iter().step_by(2).collect(), items.iter().filter_map(Term::relation_sign).collect())
    }

    pub fn relation_sign(&self) -> Option<Sign> {
        match self.form() {
            Form::Separator(Separator::Relation(sign)) => Some(sign),
            _ => None,
        }
    }

    /// The two sides of just this relation.
    pub fn sides_of(&self, sign: Sign) -> Option<(&Term, &Term)> {
        match self.items(Form::Relations) {
            [left, own, right] if own.relation_sign() == Some(sign) => Some((left, right)),
            _ => None,
        }
    }

    /// Whether it, or an item of it, is a relation.
    pub fn has_relation(&self) -> bool {
        self.form() == Form::Relations
            || (matches!(self.form(), Form::List(_))
                && self.children().iter().any(Term::has_relation))
    }

    pub fn stem(&self) -> Option<Stem> {
        if let Form::Name(stem) = self.form() { Some(stem) } else { None }
    }

    pub fn is_stem(&self, stem: &Stem) -> bool {
        stem.letter().is_some() && self.form() == Form::Name(*stem)
    }

    pub fn light_letter(&self) -> Option<char> {
        self.stem()?.light()
    }

    /// Its word, whatever scripts that has.
    pub fn word(&self) -> Option<&'static str> {
        self.unscripted().0.stem()?.word()
    }

    pub fn is_number(&self) -> bool {
        matches!(self.form(), Form::Number(_))
    }

    /// `\top`, or a `T` in any font.
    pub fn is_transpose(&self) -> bool {
        match self.form() {
            Form::Mark(Mark::Top) => true,
            Form::Name(Stem::Letter(letter)) => {
                letter.symbol == 'T' || (letter.symbol == 't' && letter.font != Font::Plain)
            }
            _ => false,
        }
    }

    pub fn whole_number(&self) -> Option<i64> {
        Offset::of(self).filter(|offset| offset.from.is_none()).map(|offset| offset.by)
    }

    /// Whether any node passes the test, itself included.
    pub fn any(&self, test: &mut impl FnMut(&Term) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Like [`Self::any`], but the test gets each node with the factors that follow it.
    pub fn any_tail(&self, test: &mut impl FnMut(&[Term]) -> bool) -> bool {
        let factors = self.factors();
        (0..factors.len()).any(|at| {
            test(&factors[at..]) || factors[at].children().iter().any(|child| child.any_tail(test))
        })
    }

    pub fn each_tail(&self, mut visit: impl FnMut(&[Term])) {
        self.any_tail(&mut |tail| {
            visit(tail);
            false
        });
    }

    /// Whether the letter stands anywhere in it, bound or free.
    pub fn mentions(&self, stem: &Stem) -> bool {
        stem.letter().is_some_and(|letter| self.may_have(letter.symbol))
            && (self.is_stem(stem) || self.children().iter().any(|child| child.mentions(stem)))
    }
}
