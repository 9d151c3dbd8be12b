//! Shared nodes, and how they are built.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, OnceLock};

use siphasher::sip128::{Hasher128, SipHasher13};
use smallvec::SmallVec;

use crate::alphabet::{Delimiter, Mark, Operator, Separator, Sign};
use crate::syntax::Span;
use crate::term::{Choice, Form, Label, Pieces, Stem, scripts};

/// Cheap to clone and to compare. Two terms are equal if their usual readings are, wherever they
/// stand.
#[derive(Clone)]
pub struct Term(Arc<Node>);

#[derive(Clone)]
struct Node {
    form: Form,
    span: Span,
    children: SmallVec<[Term; 3]>,
    choices: Vec<Choice>,
    fingerprint: u128,
    /// Of the choices at any depth, and zero if there is none.
    choices_fingerprint: u128,
    contents: Contents,
    label: OnceLock<Label>,
}

/// A summary of the leaves, which spares most searches. Letters outside ASCII share bits.
type Contents = u128;

const OPAQUE: Contents = 1 << 127;

fn letter_bit(symbol: char) -> Contents {
    1 << if symbol.is_ascii() { symbol as u32 % 64 } else { 64 + symbol as u32 % 44 }
}

fn mark_bit(mark: Mark) -> Contents {
    1 << (108 + mark as u32)
}

impl Term {
    pub fn new(form: Form, children: impl IntoIterator<Item = Term>, span: Span) -> Self {
        let children: SmallVec<[Term; 3]> = children.into_iter().collect();
        let (mut hasher, mut choices_fingerprint) = (SipHasher13::new(), 0);
        form.hash(&mut hasher);
        let mut contents = match form {
            Form::Name(Stem::Letter(letter)) => letter_bit(letter.symbol),
            Form::Mark(mark) => mark_bit(mark),
            Form::Integral => mark_bit(Mark::Integral),
            Form::Derivative { is_partial: true, .. } => mark_bit(Mark::Partial),
            Form::Opaque(_) => OPAQUE,
            _ => 0,
        };
        for (at, child) in children.iter().enumerate() {
            hasher.write_u128(child.0.fingerprint);
            contents |= child.0.contents;
            if child.has_choices() {
                choices_fingerprint = mixed((choices_fingerprint, at, child.0.choices_fingerprint));
            }
        }
        let (fingerprint, choices, label) =
            (hasher.finish128().as_u128(), Vec::new(), OnceLock::new());
        Self(Arc::new(Node {
            form,
            span,
            children,
            choices,
            fingerprint,
            choices_fingerprint,
            contents,
            label,
        }))
    }

    pub fn leaf(form: Form, span: Span) -> Self {
        Self::new(form, [], span)
    }

    /// A node that stands where its children do.
    pub fn around(form: Form, children: impl IntoIterator<Item = Term>) -> Self {
        let children: SmallVec<[Term; 3]> = children.into_iter().collect();
        let span = children.span();
        Self::new(form, children, span)
    }

    pub fn none() -> &'static Self {
        static NONE: LazyLock<Term> = LazyLock::new(|| Term::leaf(Form::Empty, Span::default()));
        &NONE
    }

    pub fn number(value: i64, span: Span) -> Self {
        Self::leaf(Form::Number(value.to_string().into()), span)
    }

    pub fn sign(operator: Operator, span: Span) -> Self {
        Self::leaf(Form::Operator(operator), span)
    }

    pub fn scripted(base: Term, sub: &Term, sup: &Term) -> Self {
        if sub.is_empty() && sup.is_empty() {
            return base;
        }
        Self::around(Form::Scripted, [base, sub.clone(), sup.clone()])
    }

    pub fn bracketed(&self, span: Span) -> Self {
        Self::new(Form::Bracket(Delimiter::Round), [self.clone()], span)
    }

    pub fn related(sides: [Term; 2], sign: Sign) -> Self {
        let ([left, right], form) = (sides, Form::Separator(Separator::Relation(sign)));
        Self::around(Form::Relations, [left.clone(), Self::leaf(form, left.span()), right])
    }

    /// A sum, a product or a list. One item stands for itself, and one of the same form is taken in.
    pub fn gathered(form: Form, items: impl IntoIterator<Item = Term>) -> Self {
        let mut items: SmallVec<[Term; 3]> = items.into_iter().collect();
        if !matches!(form, Form::List(_)) {
            items.retain(|item| !item.is_empty());
        }
        if items.len() < 2 {
            return items.pop().unwrap_or_else(|| Self::none().clone());
        }
        if items.iter().all(|item| item.form() != form) {
            return Self::around(form, items);
        }
        Self::around(form, items.iter().flat_map(|item| item.items(form)).cloned())
    }

    pub fn product(factors: impl IntoIterator<Item = Term>) -> Self {
        Self::gathered(Form::Product, factors)
    }

    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Self {
        Self::gathered(Form::Sum, terms)
    }

    pub fn listed(items: impl IntoIterator<Item = Term>) -> Self {
        Self::gathered(Form::List(Separator::Comma), items)
    }

    /// With more readings, which are asked about before its own.
    pub fn or(&self, choices: impl IntoIterator<Item = Choice>) -> Self {
        let mut choices: Vec<_> = choices.into_iter().collect();
        if choices.is_empty() {
            return self.clone();
        }
        let mut node = Node::clone(&self.0);
        for Choice { question, kept, instead } in &choices {
            node.choices_fingerprint =
                mixed((node.choices_fingerprint, question, kept, instead.identity()));
        }
        choices.append(&mut node.choices);
        Self(Arc::new(Node { choices, ..node }))
    }

    /// The same node over other children, without its own choices.
    pub fn with_children(&self, children: impl IntoIterator<Item = Term>) -> Self {
        match self.form() {
            form @ (Form::Sum | Form::Product) => Self::gathered(form, children),
            form => Self::new(form, children, self.span()),
        }
    }

    /// The node with each child changed. It is shared if none is.
    pub fn map(&self, change: impl FnMut(&Term) -> Term) -> Self {
        let children: SmallVec<[Term; 3]> = self.children().iter().map(change).collect();
        if children.iter().zip(self.children()).all(|(new, old)| new.is(old)) {
            return self.clone();
        }
        self.with_children(children)
    }

    /// The same node over the same children, placed at `span`.
    pub fn moved_to(&self, span: Span) -> Self {
        if span == self.span() {
            return self.clone();
        }
        Self(Arc::new(Node { span, ..Node::clone(&self.0) }))
    }

    /// A copy from another text, with every part placed at `span`.
    pub fn placed_at(&self, span: Span) -> Self {
        if self.is_empty() {
            return self.clone();
        }
        Self::new(self.form(), self.children().iter().map(|child| child.placed_at(span)), span)
    }

    pub fn form(&self) -> Form {
        self.0.form
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    pub fn children(&self) -> &[Term] {
        &self.0.children
    }

    pub fn choices(&self) -> &[Choice] {
        &self.0.choices
    }

    /// At any depth.
    pub fn has_choices(&self) -> bool {
        self.0.choices_fingerprint != 0
    }

    /// Whether both are the very same node.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The same for two terms just if they have the same readings.
    pub fn identity(&self) -> (u128, u128) {
        (self.0.fingerprint, self.0.choices_fingerprint)
    }

    /// At any depth.
    pub fn has_mark(&self, mark: Mark) -> bool {
        self.0.contents & mark_bit(mark) != 0
    }

    pub fn has_opaque(&self) -> bool {
        self.0.contents & OPAQUE != 0
    }

    /// False only if the letter stands nowhere in it, in any font.
    pub fn may_have(&self, symbol: char) -> bool {
        self.0.contents & letter_bit(symbol) != 0
    }

    /// The term as a script that is part of a name.
    pub fn label(&self) -> Label {
        if self.is_empty() {
            return Label::default();
        }
        *self.0.label.get_or_init(|| scripts::spelled(&self.pieces()).into())
    }
}

/// Never zero.
fn mixed(value: impl Hash) -> u128 {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish128().as_u128() | 1
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.0.fingerprint == other.0.fingerprint
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.fingerprint.hash(state);
    }
}

impl std::fmt::Debug for Term {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "`{self}`")
    }
}
