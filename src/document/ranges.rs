//! The ranges that the text puts on a link's symbols: `x > 0` beside it, or "x is negative" before it.

use super::cases;
use super::cues::Cue;
use super::definitions::Site;
use super::outline::{Chain, Formula};
use super::passages::Reach;
use super::survey::Survey;
use super::{prose, written};
use crate::meaning::{Link, Name, Side, Stated, rows};
use crate::syntax::{self, Delimiter, Kind, Node, Separator, Sign};

/// Formulas before a link that are looked through.
const NEAREST_FORMULAS: usize = 8;

/// How closely a range is attached to a link.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bond {
    OwnRow,
    /// It ends another row of the same display.
    OtherRow,
    /// So many formulas away, on the side where the sentence puts its conditions.
    Usual(usize),
    Opposite(usize),
}

struct Range {
    stated: Stated,
    names: Vec<Name>,
    bond: Bond,
}

impl Survey {
    /// The inequalities beside the link, in its sentence or in the one before, that bound its names.
    pub fn ranges(&self, site: Site, link: &Link) -> Vec<Stated> {
        let (names, row) =
            (written::variables([&link.left, &link.right]), cases::rest_of_row(&link.right));
        let (sentence, mut ranges) = (self.formula(site).sentence, Vec::new());
        // In "A for x > 0, and B for x < 0" each condition comes after its claim.
        let mut opening = self.around(site).filter(|it| it.sentence == sentence);
        let come_after = opening
            .find_map(|it| it.chains.first()?.relations.first())
            .is_some_and(|it| !it.sign.is_order());
        for formula in self.around(site) {
            let at = formula.at.formula;
            let bond = |start: usize| match at.abs_diff(site.0) {
                0 if row.contains(&start) => Bond::OwnRow,
                0 => Bond::OtherRow,
                apart if (at > site.0) == come_after => Bond::Usual(apart),
                apart => Bond::Opposite(apart),
            };
            let chains = formula.chains.iter().enumerate();
            let others = chains.filter(|(number, _)| (at, *number) != (site.0, site.1));
            let stated = others.flat_map(|(_, chain)| inequalities(chain));
            for stated in stated.chain(prose::negative(&self.outline, at)) {
                let bounded = written::variables([&stated.left, &stated.right]);
                if (1..=2).contains(&bounded.len()) && bounded.iter().all(|it| names.contains(it)) {
                    ranges.push(Range {
                        bond: bond(stated.left.span.start),
                        names: bounded,
                        stated,
                    });
                }
            }
        }
        let stands = |range: &&Range| !ranges.iter().any(|other| other.displaces(range));
        ranges.iter().filter(stands).map(|range| range.stated.clone()).collect()
    }

    /// The ends of each interval in which the text near a site puts a variable, as LaTeX.
    pub fn intervals(&self, site: Site, variable: &[Node]) -> Vec<[String; 2]> {
        let is_variable = |side: &Side| syntax::print(side.row()) == syntax::print(variable);
        let ends = |chain: &Chain| match (&chain.sides[..], chain.relations.first()?.sign) {
            ([low, name, high], Sign::Less | Sign::AtMost) if is_variable(name) => {
                Some([low, high].map(|end| syntax::print(end.row())))
            }
            ([name, set], Sign::In) if is_variable(name) => {
                let [
                    Node {
                        kind: Kind::Bracket(Delimiter::Round | Delimiter::Square, ends), ..
                    },
                ] = set.row()
                else {
                    return None;
                };
                rows::split(ends, Separator::Comma)
                    .map(syntax::print)
                    .collect::<Vec<_>>()
                    .try_into()
                    .ok()
            }
            _ => None,
        };
        self.window(site).iter().flat_map(|it| &it.chains).filter_map(ends).collect()
    }

    fn window(&self, site: Site) -> &[Formula] {
        let formulas = &self.outline.formulas;
        &formulas[site.0.saturating_sub(NEAREST_FORMULAS)..formulas.len().min(site.0 + 3)]
    }

    /// The formulas whose conditions may apply at a site.
    fn around(&self, site: Site) -> impl Iterator<Item = &Formula> {
        let own = self.formula(site);
        self.window(site).iter().filter(move |formula| match formula.at.formula.cmp(&site.0) {
            std::cmp::Ordering::Less => {
                formula.sentence + 1 >= own.sentence
                    && self.outline.reach(formula.at, own.at) == Reach::Inside
            }
            std::cmp::Ordering::Equal => true,
            std::cmp::Ordering::Greater => {
                formula.sentence == own.sentence
                    && !formula.math.display
                    && !formula.cues.has(Cue::Concludes)
            }
        })
    }
}

fn inequalities(chain: &Chain) -> impl Iterator<Item = Stated> {
    let orders = chain.pairs().filter(|(_, sign, _)| sign.is_order());
    orders.map(|(left, sign, right)| Stated { left: left.clone(), sign, right: right.clone() })
}

impl Range {
    /// Whether the other belongs to another case: it ends another row, or cannot hold with this one.
    fn displaces(&self, other: &Self) -> bool {
        let is_of_another_row = (self.bond, other.bond) == (Bond::OwnRow, Bond::OtherRow)
            && self.names.iter().any(|name| other.names.contains(name));
        let ([low, high], [other_low, other_high]) = (self.ends(), other.ends());
        let excludes = (low == other_high && is_at_most(&high, &other_low))
            || (high == other_low && is_at_most(&other_high, &low));
        is_of_another_row || (self.bond < other.bond && excludes)
    }

    /// The smaller side, then the larger.
    fn ends(&self) -> [String; 2] {
        let Stated { left, sign, right } = &self.stated;
        let ends =
            if matches!(sign, Sign::Less | Sign::AtMost) { [left, right] } else { [right, left] };
        ends.map(|side| syntax::print(side.row()))
    }
}

fn is_at_most(a: &str, b: &str) -> bool {
    a == b || matches!((a.parse::<f64>(), b.parse::<f64>()), (Ok(a), Ok(b)) if a <= b)
}
