//! Rows that each hold in a case of their own, as when a function is set out piece by piece.

use std::ops::Range;

use super::{Chain, Cue, Cues};
use crate::alphabet::Sign;
use crate::term::{Name, Side, Term, written};

/// The condition at the end of a row.
#[derive(PartialEq)]
enum Case {
    Stated { names: Vec<Name>, relations: Vec<(Term, Sign, Term)> },
    Otherwise,
}

/// A row that takes another case does not equal the row above, but what that row began with. So
/// it gets a chain of its own.
pub fn separated(chains: Vec<Chain>) -> Vec<Chain> {
    let mut separated = Vec::with_capacity(chains.len());
    let (mut above, mut number) = (None::<Case>, 0);
    let mut numbered_rows: Vec<(Range<usize>, usize)> = Vec::new();
    for whole in &chains {
        let (mut chain, mut subject) = (whole.clone(), None);
        let start = whole.sides[0].span.start;
        chain.case = numbered_rows.iter().find(|(row, _)| row.contains(&start)).map(|it| it.1);
        if chain.case.is_some() {
            separated.push(chain);
            continue;
        }
        for at in 0..whole.relations.len() {
            let Some(case) = case_of(&whole.sides[at + 1], &chains) else { continue };
            let subject = subject.get_or_insert(&whole.sides[at]);
            let is_another = above.as_ref().is_some_and(|above| above.gives_way_to(&case));
            let done = chain.relations.len() - (whole.relations.len() - at);
            if is_another && done > 0 {
                let rest = chain.split_off(done, subject);
                separated.push(std::mem::replace(&mut chain, rest));
            }
            (above, number) = (Some(case), number + usize::from(is_another));
            chain.case = Some(number);
            numbered_rows.push((rest_of_row(&whole.sides[at + 1]), number));
        }
        separated.push(chain);
    }
    // Each condition follows its own row again.
    if separated.len() > chains.len() {
        separated.sort_by_key(|chain| chain.sides.get(1).unwrap_or(&chain.sides[0]).span.start);
    }
    separated
}

/// Whether the rest of the side's row says "otherwise".
pub fn is_otherwise(side: &Side) -> bool {
    Cues::of(side.snippet.text.get(rest_of_row(side)).unwrap_or_default()).has(Cue::Otherwise)
}

/// The bytes of the formula from the end of a side to the end of its row.
pub fn rest_of_row(side: &Side) -> Range<usize> {
    let rest = side.snippet.text.get(side.span.end..).unwrap_or_default();
    side.span.end..side.span.end + rest.find(r"\\").unwrap_or(rest.len())
}

fn case_of(side: &Side, chains: &[Chain]) -> Option<Case> {
    let rest = rest_of_row(side);
    let beside = chains.iter().filter(|it| !it.resumes && rest.contains(&it.sides[0].span.start));
    let pairs: Vec<_> = beside.filter(|it| is_condition(it)).flat_map(Chain::pairs).collect();
    if pairs.is_empty() {
        return is_otherwise(side).then_some(Case::Otherwise);
    }

    Some(Case::Stated {
        names: written::variables(pairs.iter().flat_map(|&(left, _, right)| [left, right])),
        relations: pairs
            .iter()
            .map(|&(left, sign, right)| (left.term.clone(), sign, right.term.clone()))
            .collect(),
    })
}

/// Whether the chain restricts its row, as `x < 0` and "if n = 0" do, and "since x < 0" does not.
pub fn is_condition(chain: &Chain) -> bool {
    let is_bound = |(left, sign, right): (&Side, Sign, &Side)| {
        sign.is_order()
            || (written::lone_name(&left.term).is_some() && written::is_value(&right.term))
    };
    match &chain.lead[..] {
        "" => !chain.implied && (chain.is_aside || chain.pairs().all(is_bound)),
        lead => Cues::of(lead).has(Cue::Restricts),
    }
}

impl Case {
    fn gives_way_to(&self, next: &Self) -> bool {
        match (self, next) {
            (Self::Stated { names, .. }, Self::Stated { names: others, .. }) => {
                self != next && names.iter().any(|name| others.contains(name))
            }
            (Self::Stated { .. }, Self::Otherwise) => true,
            (Self::Otherwise, _) => false,
        }
    }
}
