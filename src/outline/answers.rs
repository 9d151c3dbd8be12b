//! A boxed value just after a calculation is claimed to be its result.

use super::Chain;
use crate::alphabet::Sign;
use crate::source::Math;
use crate::syntax::{Span, WrittenRelation};
use crate::term::{Form, Side, Term, written};

/// More words between the two may tell of a further step.
const MOST_WORDS: usize = 10;

/// Makes a chain of one boxed value the next link of the chain that was `worked` from its first
/// side to its last. `prose` stands between them.
pub fn link_up(chain: &mut Chain, (first, last): (Side, Side), math: &Math, prose: &str) {
    let is_number = |term: &Term| {
        let mut is_more = |it: &Term| {
            matches!(it.form(), Form::Text(_) | Form::Name(_) | Form::Matrix | Form::Opaque(_))
                || it.has_separator()
        };
        !term.is_empty() && written::is_value(term) && !term.any(&mut is_more)
    };
    let is_calculation =
        first.term.free_names().is_empty() && !first.term.is_number() && !first.is_at(&last);
    let is_announced = prose.split_whitespace().count() <= MOST_WORDS
        && ["value", "answer", "result"].iter().any(|word| prose.to_lowercase().contains(word));
    if let [answer] = &chain.sides[..]
        && math.display
        && math.latex.text.trim_start().starts_with(r"\boxed")
        && is_number(&answer.term)
        && is_number(&last.term)
        && is_calculation
        && is_announced
    {
        let start = answer.span.start;
        chain.relations.push(WrittenRelation {
            sign: Sign::Equal,
            span: Span::new(start, start),
            tag: None,
        });
        chain.sides.insert(0, last);
        (chain.head, chain.resumes) = (first, true);
    }
}
