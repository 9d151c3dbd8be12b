//! The ranges that the text puts on a link's symbols: `x > 0` beside it, or "x is negative" before it.

use super::cases;
use super::cues::Cue;
use super::definitions::Site;
use super::outline::{Chain, Formula};
use super::passages::Reach;
use super::survey::Survey;
use super::{prose, written};
use crate::meaning::{Link, Name, Side, Stated, rows};
use crate::syntax::{self, Delimiter, Kind, Mark, Node, Separator, Sign};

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

pub struct Range {
    pub stated: Stated,
    /// The text allows another range in its place, which is not tried.
    pub is_one_of_several: bool,
    names: Vec<Name>,
    bond: Bond,
}

impl Survey {
    /// The inequalities beside the link, in its sentence or in the one before, that bound its names.
    pub fn ranges(&self, site: Site, link: &Link) -> Vec<Range> {
        let names = written::variables([&link.left, &link.right]);
        let (sentence, row) = (self.formula(site).sentence, cases::rest_of_row(&link.right));
        // In "A for x > 0, and B for x < 0" each condition comes after its claim.
        let mut opening = self.around(site).filter(|it| it.sentence == sentence);
        let come_after = opening
            .find_map(|it| it.chains.first()?.relations.first())
            .is_some_and(|it| !it.sign.is_order());
        let mut ranges = Vec::new();
        for formula in self.around(site) {
            let at = formula.at.formula;
            for (number, chain) in formula.chains.iter().enumerate() {
                let bond = match at.abs_diff(site.0) {
                    0 if number == site.1 => continue,
                    0 if row.contains(&chain.sides[0].span.start) => Bond::OwnRow,
                    0 => Bond::OtherRow,
                    apart if (at > site.0) == come_after => Bond::Usual(apart),
                    apart => Bond::Opposite(apart),
                };
                let is_denied = (bond == Bond::OtherRow && cases::is_otherwise(&link.right))
                    || self.is_denied(formula, chain, site);
                let mut all = inequalities(chain);
                all.extend(prose::negative(&self.outline, at));
                let is_one_of_several =
                    self.has_or(formula, number) || (is_denied && all.len() > 1);
                for mut stated in all {
                    if is_denied {
                        stated.sign = negation(stated.sign);
                    }
                    let bounded = written::variables([&stated.left, &stated.right]);
                    if (1..=2).contains(&bounded.len())
                        && bounded.iter().all(|it| names.contains(it))
                    {
                        ranges.push(Range { stated, is_one_of_several, names: bounded, bond });
                    }
                }
            }
        }
        let mut closest_first: Vec<usize> = (0..ranges.len()).collect();
        closest_first.sort_by_key(|&at| ranges[at].bond);
        let mut kept: Vec<usize> = Vec::new();
        for at in closest_first {
            if !kept.iter().any(|&closer| ranges[closer].displaces(&ranges[at])) {
                kept.push(at);
            }
        }
        ranges.into_iter().enumerate().filter(|(at, _)| kept.contains(at)).map(|it| it.1).collect()
    }

    /// Whether the site is where the chain's condition fails: "unless x > 0", "if x > 0 …; otherwise".
    fn is_denied(&self, formula: &Formula, chain: &Chain, site: Site) -> bool {
        let lead = if chain.lead.is_empty() { &formula.before } else { &chain.lead };
        let mut since = self.outline.formulas.iter().take(site.0 + 1).skip(formula.at.formula + 1);
        let turns = |later: &Formula| {
            let clauses = later.before.split(['.', ',', ';']);
            clauses
                .map(|it| it.trim().trim_start_matches("and ").to_lowercase())
                .any(|it| it.starts_with("otherwise"))
        };
        lead.trim_end().to_lowercase().ends_with("unless")
            || (formula.cues.has(Cue::Restricts) && since.any(turns))
    }

    /// Whether an "or" joins the chain to the one before or after it.
    fn has_or(&self, formula: &Formula, number: usize) -> bool {
        let leads = formula.chains.iter().skip(number).take(2).map(|it| it.lead.as_str());
        let around = [formula.before.as_str(), self.outline.after(formula.at.formula)];
        leads.chain(around).any(|words| words.trim_matches([' ', '\n', ',']) == "or")
    }

    /// The ends of each interval in which the text near a site puts a variable, as LaTeX.
    pub fn intervals(&self, site: Site, variable: &[Node]) -> Vec<[String; 2]> {
        let is_variable = |side: &Side| syntax::print(side.row()) == syntax::print(variable);
        let ends = |chain: &Chain| match (&chain.sides[..], chain.relations.first()?.sign) {
            ([low, name, high], Sign::Less | Sign::AtMost) if is_variable(name) => {
                Some([low, high].map(|end| syntax::print(end.row())))
            }
            ([name, set], Sign::In) if is_variable(name) => Some(interval(set)?.map(syntax::print)),
            _ => None,
        };
        self.window(site).flat_map(|it| &it.chains).filter_map(ends).collect()
    }

    fn window(&self, site: Site) -> impl Iterator<Item = &Formula> {
        let formulas = &self.outline.formulas;
        formulas[site.0.saturating_sub(NEAREST_FORMULAS)..formulas.len().min(site.0 + 3)]
            .iter()
            .filter(move |it| self.outline.denials.stands(it.at.formula, site.0))
    }

    /// The formulas whose conditions may apply at a site.
    fn around(&self, site: Site) -> impl Iterator<Item = &Formula> {
        let own = self.formula(site);
        self.window(site).filter(move |formula| match formula.at.formula.cmp(&site.0) {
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

fn inequalities(chain: &Chain) -> Vec<Stated> {
    let mut stated = Vec::new();
    for (left, sign, right) in chain.pairs() {
        let mut bound = |sign, right: Side| {
            let lefts = each_name(left).into_iter();
            stated.extend(lefts.map(|left| Stated { left, sign, right: right.clone() }));
        };
        if sign.is_order() {
            bound(sign, right.clone());
        } else if let (Sign::In, Some(ends)) = (sign, interval(right)) {
            for (end, sign) in ends.into_iter().zip([Sign::Greater, Sign::Less]) {
                if !end.iter().any(|node| rows::is_mark(node, Mark::Infinity)) {
                    bound(sign, right.part(end));
                }
            }
        }
    }
    stated
}

/// The names of a side such as the `x, y` of `x, y < 0`, or else the side itself.
fn each_name(side: &Side) -> Vec<Side> {
    let items: Vec<_> = rows::split(side.row(), Separator::Comma).collect();
    match items.len() > 1 && items.iter().all(|item| written::lone_name(item).is_some()) {
        true => items.into_iter().map(|item| side.part(item)).collect(),
        false => vec![side.clone()],
    }
}

/// The ends of `[a, b]` or `(a, b)`.
fn interval(set: &Side) -> Option<[&[Node]; 2]> {
    let [Node { kind: Kind::Bracket(delimiter, ends), .. }] = set.row() else { return None };
    let ends: Vec<_> = rows::split(ends, Separator::Comma).collect();
    ends.try_into().ok().filter(|_| matches!(delimiter, Delimiter::Round | Delimiter::Square))
}

fn negation(order: Sign) -> Sign {
    match order {
        Sign::Less => Sign::AtLeast,
        Sign::AtMost => Sign::Greater,
        Sign::Greater => Sign::AtMost,
        _ => Sign::Less,
    }
}

impl Range {
    pub fn in_words(&self) -> String {
        let [low, high] = self.ends();
        let is_strict = matches!(self.stated.sign, Sign::Less | Sign::Greater);
        format!("`{low} {} {high}`", if is_strict { "<" } else { r"\le" })
    }

    /// Whether the other belongs to another case: it ends another row, or cannot hold with this one.
    fn displaces(&self, other: &Self) -> bool {
        let is_of_another_row = (self.bond, other.bond) == (Bond::OwnRow, Bond::OtherRow)
            && self.names.iter().any(|name| other.names.contains(name));
        let ([low, high], [other_low, other_high]) = (self.ends(), other.ends());
        let excludes = (low == other_high && is_at_most(&high, &other_low))
            || (high == other_low && is_at_most(&other_high, &low));
        is_of_another_row || excludes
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
