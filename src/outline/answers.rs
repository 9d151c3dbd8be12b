//! A boxed value just after a calculation is claimed to be its result.

use super::Chain;
use crate::alphabet::Sign;
use crate::source::Math;
use crate::syntax::{Span, WrittenRelation};
use crate::term::{Form, Side, Term, written};

const NOUNS: [&str; 3] = ["value", "answer", "result"];
/// Any other word between the two may tell of a further step, as "rounding up" does.
const ANNOUNCING: &str = "so thus therefore hence and then finally the our final required desired \
    exact numerical of this integral sum limit expression is becomes equals to we get obtain have as";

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
    let is_worked = first.term.free_names().is_empty() || written::lone_name(&first.term).is_some();
    let is_calculation = is_worked && !first.term.is_number() && !first.is_at(&last);
    let prose = prose.to_lowercase();
    let mut words = prose.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    let is_announced = words.clone().any(|word| NOUNS.contains(&word))
        && words.all(|word| NOUNS.contains(&word) || ANNOUNCING.split(' ').any(|it| it == word));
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
