//! Why a link has no reading, in words that quote the author.

use crate::alphabet::Mark;
use crate::calculus::Rewritten;
use crate::expr::Id;
use crate::infer::Env;
use crate::obstacle::Obstacle;
use crate::source::Place;
use crate::syntax::Span;
use crate::term::{Form, Head, Name, Side, Stem, Term, Trouble, Unparsed};

/// Why a link has no reading.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: Obstacle,
    /// In the link, or in a definition that it uses.
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Wrong whatever the symbols are, like an unbalanced bracket.
    Malformed,
    /// The shapes do not fit.
    Shape,
    Undeclared,
    /// Beyond derivcheck, so the link is unchecked and not invalid.
    Unsupported,
}

pub type Read<T = Id> = Result<T, Fault>;

const MOST_SUGGESTIONS: usize = 3;

/// The same letter in any case, form and font, or nearly the same word.
fn is_akin(a: &Stem, b: &Stem) -> bool {
    let plain = |symbol: char| match symbol {
        'ϵ' => "ε".into(),
        'ϕ' => "φ".into(),
        'ϑ' => "θ".into(),
        other => other.to_lowercase().to_string(),
    };
    match (a, b) {
        (Stem::Letter(a), Stem::Letter(b)) => plain(a.symbol) == plain(b.symbol),
        (Stem::Word(a), Stem::Word(b)) => strsim::levenshtein(a, b) <= a.len().min(4) / 2,
        _ => false,
    }
}

impl Fault {
    /// Why the side could not be parsed, if so.
    pub fn check_syntax(side: &Side) -> Result<(), Self> {
        let Some(Unparsed { trouble, message, place }) = side.unparsed() else { return Ok(()) };
        let (kind, message) = match trouble {
            Trouble::Malformed => (FaultKind::Malformed, message.into()),
            Trouble::Unsupported => (FaultKind::Unsupported, message.into()),
            Trouble::PastLimit => (FaultKind::Unsupported, Obstacle::limit(message)),
        };
        Err(Fault { kind, message, place })
    }
}

impl Env<'_> {
    /// The author's text in backticks, on one line and cut short.
    pub fn quote(&self, span: Span) -> String {
        self.quotes.quote(span)
    }

    pub fn fault(&self, kind: FaultKind, span: Span, message: impl Into<Obstacle>) -> Fault {
        Fault { kind, message: message.into(), place: self.quotes.place(span) }
    }

    /// Wrong whatever the symbols are. Only a step file can be so sure of more than its brackets:
    /// a document's formulas may be fragments.
    pub fn malformed(&self, span: Span, message: impl Into<Obstacle>) -> Fault {
        self.fault(
            if self.scope.is_open() { FaultKind::Unsupported } else { FaultKind::Malformed },
            span,
            message,
        )
    }

    pub fn unsupported(&self, span: Span, message: impl Into<Obstacle>) -> Fault {
        self.fault(FaultKind::Unsupported, span, message)
    }

    /// Notation that derivcheck does not read.
    pub fn unreadable(&self, span: Span) -> Fault {
        self.unsupported(
            span,
            format!("derivcheck does not know what {} means here", self.quote(span)),
        )
    }

    pub fn computed<T>(&self, outcome: Rewritten<T>, span: Span) -> Read<T> {
        outcome.map_err(|reason| {
            self.unsupported(
                span,
                reason.after(&format!("derivcheck cannot compute {}: ", self.quote(span))),
            )
        })
    }

    /// A failure of the whole link, which has no place of its own.
    pub fn link_fault(&self, reason: impl Into<Obstacle>) -> Fault {
        self.unsupported(self.link.sides.last().map(|side| side.span).unwrap_or_default(), reason)
    }

    pub fn lacks_operand(&self, span: Span) -> Fault {
        self.unsupported(span, format!("{} lacks an operand", self.quote(span)))
    }

    pub fn undeclared(&self, head: &Head) -> Fault {
        let is_label = |node: &&Term| {
            matches!(node.form(), Form::Mark(Mark::Star | Mark::Prime) | Form::Name(Stem::Word(_)))
        };
        let name = head.name(&head.sup[..head.sup.iter().take_while(is_label).count()]);
        if let Some(own) = self.scope.entries().find(|it| it.name == name && it.arguments.is_some())
        {
            let message = format!(
                "`{name}` is declared only as `{}`; declare it with the arguments that it has here",
                own.spelling
            );
            return self.fault(FaultKind::Undeclared, head.span, message);
        }
        let akin = self.nearest(&name, |other| is_akin(&name.stem, &other.stem));
        if akin.is_empty() && matches!(name.stem, Stem::Word(_)) {
            let message = format!(
                "derivcheck does not know {}; if it is a name, declare or define it",
                self.quote(head.span)
            );
            return self.unsupported(head.span, message);
        }
        let hint = match (&akin[..], &self.nearest(&name, |_| true)[..]) {
            ([], []) => "give its kind under [symbols]".into(),
            ([], others) => {
                format!("give its kind under [symbols] (nearest declared: {})", others.join(", "))
            }
            (akin, _) => format!("did you mean {}?", akin.join(" or ")),
        };
        self.fault(FaultKind::Undeclared, head.span, format!("`{name}` is not declared; {hint}"))
    }

    /// The spellings of the declared names that pass the test, the most alike first.
    fn nearest(&self, name: &Name, test: impl Fn(&Name) -> bool) -> Vec<String> {
        let written = name.to_string();
        let entries = self.scope.entries().filter(|entry| test(&entry.name));
        let mut ranked: Vec<_> = entries
            .map(|entry| (strsim::levenshtein(&written, &entry.name.to_string()), &entry.spelling))
            .collect();
        ranked.sort();
        ranked.iter().take(MOST_SUGGESTIONS).map(|(_, spelling)| format!("`{spelling}`")).collect()
    }
}
