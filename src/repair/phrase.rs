//! What an edit puts in: some atoms, which know how they are to be spelled.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use super::spelling::runs_together;
use crate::alphabet::{Mark, Operator, Separator};
use crate::bind;
use crate::source::Snippet;
use crate::syntax::Span;
use crate::term::{Form, Pieces, Side, Term};

#[derive(Clone, Debug)]
pub struct Phrase(Arc<(Vec<Term>, Wording)>);

#[derive(Debug)]
enum Wording {
    Printed,
    Fixed(Cow<'static, str>),
    /// As the atoms stand in this text.
    Quoted(Arc<Snippet>),
    /// As the superscript of this atom does, with its `^`.
    ScriptOf(Term, Arc<Snippet>),
    Parts(Vec<Phrase>),
}

macro_rules! phrases {
    ($($name:ident = $text:literal, [$($atom:expr),*];)*) => {
        $(pub static $name: LazyLock<Phrase> =
            LazyLock::new(|| Phrase::fixed(vec![$($atom),*], $text));)*
    };
}

phrases! {
    PLUS = "+", [sign(Operator::Plus)];
    MINUS = "-", [sign(Operator::Minus)];
    TWO = "2", [number(2)];
    TWO_TIMES = r"2 \cdot ", [number(2), sign(Operator::Dot)];
    TIMES = r" \cdot ", [sign(Operator::Dot)];
    HALF =  r"\frac{1}{2}", [fraction(1, 2)];
    OVER_TWO = "/2", [sign(Operator::Slash), number(2)];
    SQUARED = "^2", [number(2)];
    INVERTED = "^{-1}", [sign(Operator::Minus), number(1)];
    ROOTED = "^{1/2}", [number(1), sign(Operator::Slash), number(2)];
    COMMA = ", ", [leaf(Form::Separator(Separator::Comma))];
    GIVEN = r" \mid ", [leaf(Form::Separator(Separator::Bar))];
    SPACE = " ", [];
    PLUS_A_CONSTANT = r"+ \mathrm{const}",
        [sign(Operator::Plus), leaf(Form::Name(crate::term::Stem::Word("const".into())))];
}

fn leaf(form: Form) -> Term {
    Term::leaf(form, Span::default())
}

fn sign(operator: Operator) -> Term {
    leaf(Form::Operator(operator))
}

fn number(value: i64) -> Term {
    Term::number(value, Span::default())
}

fn fraction(above: i64, below: i64) -> Term {
    Term::around(Form::Fraction, [number(above), number(below)])
}

impl Phrase {
    pub fn printed(atom: Term) -> Self {
        Self(Arc::new((vec![atom], Wording::Printed)))
    }

    pub fn fixed(atoms: Vec<Term>, text: impl Into<Cow<'static, str>>) -> Self {
        Self(Arc::new((atoms, Wording::Fixed(text.into()))))
    }

    pub fn quoted(atoms: &[Term], snippet: &Arc<Snippet>) -> Self {
        Self(Arc::new((atoms.to_vec(), Wording::Quoted(snippet.clone()))))
    }

    pub fn script_of(atom: &Term, snippet: &Arc<Snippet>) -> Self {
        let atoms = bind::atoms_of(&atom.children()[2]);
        Self(Arc::new((atoms, Wording::ScriptOf(atom.clone(), snippet.clone()))))
    }

    /// `\top` in this spelling, which has the `^`.
    pub fn transposed(text: &'static str) -> Self {
        Self::fixed(vec![leaf(Form::Mark(Mark::Top))], text)
    }

    pub fn fraction(above: i64, below: i64) -> Self {
        Self::printed(if below == 1 { number(above) } else { fraction(above, below) })
    }

    pub fn joined<'p>(parts: impl IntoIterator<Item = &'p Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().cloned().collect();
        let atoms = parts.iter().flat_map(|part| part.atoms()).cloned().collect();
        Self(Arc::new((atoms, Wording::Parts(parts))))
    }

    pub fn reciprocal(&self) -> Self {
        let atom = Term::around(Form::Fraction, [number(1), self.atoms().joined()]);
        let [open, close] = [r"\frac{1}{", "}"].map(|text| Self::fixed(Vec::new(), text));
        Self(Arc::new((vec![atom], Wording::Parts(vec![open, self.clone(), close]))))
    }

    /// The power of a phrase that is one atom without a superscript.
    pub fn raised(&self, power: i64) -> Option<Self> {
        let [atom] = self.atoms() else { return None };
        let (base, sub, []) = atom.unscripted() else { return None };
        let script = Self::fixed(Vec::new(), format!("^{power}"));
        let atom = Term::scripted(base.clone(), sub, &number(power));
        Some(Self(Arc::new((vec![atom], Wording::Parts(vec![self.clone(), script])))))
    }

    /// The name with a bracket around the arguments.
    pub fn called(name: &Term, arguments: &Term, snippet: &Arc<Snippet>) -> Self {
        let parts = vec![
            Self::quoted(std::slice::from_ref(name), snippet),
            Self::fixed(Vec::new(), "("),
            Self::quoted(&bind::atoms_of(arguments), snippet),
            Self::fixed(Vec::new(), ")"),
        ];
        let atoms = vec![name.clone(), arguments.bracketed(arguments.span())];
        Self(Arc::new((atoms, Wording::Parts(parts))))
    }

    pub fn atoms(&self) -> &[Term] {
        &self.0.0
    }

    /// The text in which its atoms stand.
    pub fn source(&self) -> Option<&Arc<Snippet>> {
        match &self.0.1 {
            Wording::Quoted(snippet) | Wording::ScriptOf(_, snippet) => Some(snippet),
            _ => None,
        }
    }

    /// Its atoms, as they would stand at `span` in this text.
    pub fn placed(&self, span: Span, snippet: &Arc<Snippet>) -> impl Iterator<Item = Term> {
        let is_own = self.source().is_some_and(|own| Arc::ptr_eq(own, snippet));
        let place = if is_own { Term::moved_to } else { Term::placed_at };
        self.atoms().iter().map(move |atom| place(atom, span))
    }

    pub fn text(&self) -> String {
        let printed = || self.atoms().joined().to_string();
        match &self.0.1 {
            Wording::Printed | Wording::ScriptOf(..) => printed(),
            Wording::Fixed(text) => text.to_string(),
            Wording::Parts(parts) => {
                parts.iter().map(Self::text).fold(String::new(), |text, part| {
                    let space = if runs_together(&text, &part) { " " } else { "" };
                    text + space + &part
                })
            }
            // Half of `\mathbf{AB}` cannot be moved elsewhere.
            Wording::Quoted(snippet) => {
                let written = snippet.text.get(self.atoms().span().range()).unwrap_or_default();
                let again = Side::parse(&snippet.variant(written.into()));
                let is_whole = !written.contains('&') || written.contains(r"\begin");
                let is_same = bind::atoms_of(&again.term) == self.atoms();
                if is_whole && is_same { written.trim().into() } else { printed() }
            }
        }
    }

    /// As a superscript, with its `^`.
    pub fn script_text(&self) -> String {
        let written = match &self.0.1 {
            Wording::Fixed(text) => Some(&**text),
            Wording::ScriptOf(atom, snippet) => {
                script_span(atom, 2, &snippet.text).map(|span| &snippet.text[span.range()])
            }
            _ => None,
        };
        written.map_or_else(|| format!("^{{{}}}", self.text()), String::from)
    }
}

/// Where a script is written, with its `^` or `_` and its braces. It is the atom's child `at`.
pub fn script_span(atom: &Term, at: usize, text: &str) -> Option<Span> {
    let script =
        atom.children().get(at).filter(|it| atom.form() == Form::Scripted && !it.is_empty());
    let (inner, base) = (script?.span(), atom.children()[0].span());
    if inner.start <= base.start {
        return None;
    }
    let before = text.get(..inner.start)?.trim_end();
    let (before, is_braced) =
        before.strip_suffix('{').map_or((before, false), |b| (b.trim_end(), true));
    let before = before.trim_end_matches(r"\rm").trim_end_matches(r"\sf");
    let Some(before) = before.strip_suffix(['^', '_']) else {
        // A prime, a macro or a Unicode superscript, unless something else intervenes.
        let after_switch = text[base.start..inner.start].rfind(['^', '_']).filter(|_| {
            text.get(inner.end..).is_some_and(|after| after.starts_with('}'))
                && inner.end < atom.span().end
        });
        return Some(after_switch.map_or(inner, |at| Span::new(base.start + at, inner.end + 1)));
    };
    let start = before.strip_suffix('\\').unwrap_or(before).len();
    let closer = if is_braced { text[inner.end..].find('}')? + 1 } else { 0 };
    Some(Span::new(start, inner.end + closer))
}
