//! The distributions and moments that a document states, in formulas or in words.

use super::fact::{Fact, nearest};
use super::voices::Voice;
use super::{Facts, descriptions};
use crate::alphabet::{Accents, Delimiter, Font, Letter, Sign};
use crate::outline::{Chain, Formula, Outline, Position, Reach, prose};
use crate::source::Role;
use crate::term::statistics::Moment;
use crate::term::{Form, Head, Side, Stem, Term};

/// Formulas after a link in which a "where" may still give one.
const FOLLOWING_FORMULAS: usize = 3;

/// Names and their distribution, or a moment and its value.
#[derive(Clone, Debug)]
pub struct Law {
    pub subject: Side,
    pub value: Side,
}

pub(super) fn gather(outline: &Outline, voices: &[Voice]) -> Vec<Fact<Law>> {
    let mut laws = Vec::new();
    let is_moment = |side: &Side| Moment::of_a_name_given(side.term.factors()).is_some();
    for (at, formula) in outline.formulas.iter().enumerate() {
        let pairs = formula.chains.iter().flat_map(Chain::pairs);
        // A conditional moment that is set out is nearly always a result.
        let is_stated = |moment: &Side| match formula.math.role {
            Some(role) => role == Role::Given,
            None => {
                voices[at].supposes()
                    || !formula.math.display
                    || Moment::of_a_name(moment.term.factors()).is_some()
            }
        };
        let stated = pairs.filter(|(left, sign, _)| {
            *sign == Sign::Distributed
                || (*sign == Sign::Equal && is_moment(left) && is_stated(left))
        });
        let stated = stated.map(|(subject, _, value)| (subject.clone(), value.clone()));
        for (subject, value) in stated.chain(in_words(outline, at)) {
            // A moment may be a result, so it only flows forward.
            let start = at.saturating_sub(if is_moment(&subject) { 0 } else { FOLLOWING_FORMULAS });
            laws.push(
                Fact::new(Law { subject, value }, formula.at)
                    .within(start..usize::MAX, Reach::Earlier),
            );
        }
    }
    laws
}

impl Facts {
    /// Those in force in a formula, in the document's order but for its own. The last of a name counts.
    pub fn laws(&self, at: Position) -> Vec<(Side, Side)> {
        let mut laws: Vec<_> = nearest(&self.laws, &self.outline, at.into()).collect();
        laws.sort_by_key(|it| (it.at.formula == at.formula, it.at.formula, it.value.span));
        laws.into_iter().map(|it| (it.subject.clone(), it.value.clone())).collect()
    }
}

/// The moment that the words before a formula say it is the value of.
fn moment_before(formula: &Formula) -> Option<Moment> {
    let words = formula.before.trim_end();
    let word = prose::last_clause(words).rsplit(' ').next()?;
    let word =
        word.trim_end_matches(['を', 'は', 'が', '为']).trim_start_matches(['の', 'は', '的']);
    match word {
        "mean" | "expectation" | "平均" | "期待値" | "均值" | "期望" => Some(Moment::Mean),
        "variance" | "covariance" | "分散" | "方差" => Some(Moment::Covariance),
        _ => None,
    }
}

/// The "mean $\mu$" or "variance $\sigma^2$" of "let $X_1, \dots, X_n$ be i.i.d. with …".
fn in_words(outline: &Outline, at: usize) -> Option<(Side, Side)> {
    let formula = Some(&outline.formulas[at]).filter(|it| !it.math.display)?;
    let [chain] = &formula.chains[..] else { return None };
    let operator = match moment_before(formula)? {
        Moment::Mean => Stem::Letter(Letter {
            symbol: 'E',
            bold: false,
            font: Font::Roman,
            accents: Accents::NONE,
        }),
        _ => Stem::Word("Var".into()),
    };
    let is_value = |at: usize| moment_before(&outline.formulas[at]).is_some();
    let earlier = (at.saturating_sub(2)..at).rev().find(|&at| !is_value(at))?;
    // In "W は X と独立で、平均は 1" the topic goes on.
    let is_aside = outline.after(earlier).trim_start().starts_with("と独立");
    let subject = earlier.checked_sub(usize::from(is_aside))?;
    let link = outline.after(subject);
    let has =
        [" with ", " has ", " have ", " having "].iter().any(|it| format!(" {link}").contains(it))
            || (prose::is_unspaced(link)
                && ["の", "は", "的", "独立", "相互独立", "是", "为"]
                    .iter()
                    .any(|it| link.trim_start().starts_with(it)));
    let subject =
        Some(&outline.formulas[subject]).filter(|it| has && it.sentence == formula.sentence)?;
    let first = subject.chains.first()?.sides.first()?;
    let item = first.term.list().first()?;
    let head = Head::of(item)?;
    let is_list = subject.chains.len() > 1 || first.term.has_separator();
    let name = match is_list && !head.sub.is_empty() {
        true => Term::scripted(
            head.stem.term(head.span),
            &Stem::plain('i').term(head.span),
            Term::none(),
        ),
        false => descriptions::names(subject).first().map(|_| item.clone())?,
    };
    let moment = Term::product([
        operator.term(head.span),
        Term::around(Form::Bracket(Delimiter::Square), [name]),
    ]);
    chain
        .relations
        .is_empty()
        .then(|| (Side::built(&first.snippet, &moment), chain.sides[0].clone()))
}
