//! Rows that each hold in a case of their own, as when a function is set out piece by piece.

use std::ops::Range;

use super::cues::{Cue, Cues};
use super::definitions::Site;
use super::outline::Chain;
use super::survey::Survey;
use super::written;
use crate::meaning::{Name, Side};
use crate::syntax::{self, Sign};

/// The condition at the end of a row.
#[derive(PartialEq)]
enum Case {
    Stated { names: Vec<Name>, printed: Vec<(String, Sign, String)> },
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

impl Survey {
    /// Whether the display gives the same left side for another case too.
    pub fn is_one_case_of_several(&self, site: Site) -> bool {
        let chains = &self.formula(site).chains;
        let left = |chain: &Chain| syntax::print(chain.sides[0].row());
        (0..chains.len()).any(|other| {
            self.are_other_cases(site, (site.0, other, 0))
                && left(&chains[other]) == left(&chains[site.1])
        })
    }

    /// Whether two links stand under different cases of one display, so that neither bears on the other.
    pub fn are_other_cases(&self, a: Site, b: Site) -> bool {
        let case = |site: Site| self.formula(site).chains.get(site.1)?.case;
        a.0 == b.0 && case(a).zip(case(b)).is_some_and(|(a, b)| a != b)
    }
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
    let print = |side: &Side| syntax::print(side.row());
    Some(Case::Stated {
        names: written::variables(pairs.iter().flat_map(|&(left, _, right)| [left, right])),
        printed: pairs
            .iter()
            .map(|&(left, sign, right)| (print(left), sign, print(right)))
            .collect(),
    })
}

/// Whether the chain restricts its row, as `x < 0` and "if n = 0" do, and "since x < 0" does not.
fn is_condition(chain: &Chain) -> bool {
    let is_bound = |(left, sign, right): (&Side, Sign, &Side)| {
        sign.is_order()
            || (written::lone_name(left.row()).is_some() && written::is_value(right.row()))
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
