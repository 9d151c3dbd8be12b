//! The ranges that the text puts on a link's symbols: `x > 0` beside it, "x is negative" before
//! it, or a hypothesis of its passage.

use super::Facts;
use super::fact::{Fact, around};
use super::relations::{self, Relation, Standing};
use crate::alphabet::Sign;
use crate::assumption::Assumption;
use crate::outline::{Chain, Formula, Site, cases};
use crate::term::{Link, Name, Side, Stated, Term, written};

/// How closely a range is attached to a link.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bond {
    OwnRow,
    /// It ends another row of the same display.
    OtherRow,
    /// So many formulas away, on the side where the sentence puts its conditions.
    Usual(usize),
    Opposite(usize),
    /// A hypothesis, so many formulas before.
    Lasting(usize),
}

/// An inequality as it applies at one link.
pub struct Attached {
    pub stated: Stated,
    /// The text allows another range in its place, which is not tried.
    pub is_one_of_several: bool,
    /// The text is not known to affirm it.
    pub is_doubted: bool,
    /// The range as it is written, if the text says that it fails here.
    pub excepted: Option<Stated>,
    names: Vec<Name>,
    bond: Bond,
}

impl Facts {
    /// The inequalities in force that bound one or two of the link's names, and no others.
    pub fn ranges(&self, site: Site, link: &Link) -> Vec<Attached> {
        let names = written::variables([&link.left, &link.right]);
        // An "otherwise" is the opposite of the other cases.
        let is_rival =
            |it: &Fact<Relation>| it.at.formula == site.formula && cases::is_otherwise(&link.right);
        let all = around(&self.relations, site)
            .filter(|it| it.via(&self.outline, site).is_some() || is_rival(it));
        let mut ranges: Vec<_> = all
            .filter(|it| it.stated.sign.is_order() && it.for_all.is_empty())
            .filter_map(|it| Some((it.site?, self.attached(it, site, link, &names)?)))
            .collect();
        ranges.sort_by_key(|(own, range)| (range.bond, *own));
        let mut kept: Vec<(Site, Attached)> = Vec::new();
        for (own, range) in ranges {
            if !kept.iter().any(|(_, closer)| closer.displaces(&range)) {
                kept.push((own, range));
            }
        }
        kept.sort_by_key(|it| it.0);
        kept.into_iter().map(|it| it.1).collect()
    }

    fn attached(
        &self,
        fact: &Fact<Relation>,
        site: Site,
        link: &Link,
        names: &[Name],
    ) -> Option<Attached> {
        let (own, bounded) = (fact.site.filter(|it| !it.shares_a_chain(site))?, fact.free_names());
        ((1..=2).contains(&bounded.len()) && bounded.iter().all(|it| names.contains(it)))
            .then_some(())?;
        let (formula, chain) = (self.outline.formula(own), self.outline.chain(own));
        let bond = match own.formula.abs_diff(site.formula) {
            0 if cases::rest_of_row(&link.right).contains(&chain.sides[0].span.start) => {
                Bond::OwnRow
            }
            0 => Bond::OtherRow,
            apart if site.formula >= relations::beside(&self.outline, own.formula) => {
                matches!(fact.standing, Standing::Hypothesis | Standing::Excepted)
                    .then_some(Bond::Lasting(apart))?
            }
            apart if (own > site) == self.conditions_come_after(site) => Bond::Usual(apart),
            apart => Bond::Opposite(apart),
        };
        let is_turned = fact.standing == Standing::Excepted
            || (bond == Bond::OtherRow && cases::is_otherwise(&link.right));
        let has_others = chain.relations.len() > 1
            || (fact.standing == Standing::Excepted && self.lists_ranges(formula))
            || chain.sides[0].term.has_separator()
            || chain.relations.iter().any(|it| it.sign == Sign::In);
        let sign = if is_turned { negation(fact.stated.sign) } else { fact.stated.sign };
        Some(Attached {
            stated: Stated { sign, ..fact.stated.clone() },
            // The opposite of "this and that" is "not this, or not that".
            is_one_of_several: match is_turned {
                true => has_others || self.is_joined_by(formula, own.chain, &["and", "かつ", "且"]),
                false => self.is_joined_by(formula, own.chain, &["or", "または", "或"]),
            },
            is_doubted: fact.standing == Standing::Mentioned,
            excepted: is_turned.then(|| fact.stated.clone()),
            names: bounded,
            bond,
        })
    }

    /// Whether the formula has several ranges, or a comma alone parts it from one.
    fn lists_ranges(&self, formula: &Formula) -> bool {
        let is_range = |chain: &&Chain| chain.relations.iter().any(|it| it.sign.is_order());
        let at = formula.at.formula;
        let pairs = (at.max(1)..self.outline.formulas.len().min(at + 2))
            .map(|it| &self.outline.formulas[it - 1..=it]);
        let mut listed = pairs.filter(|it| {
            it[1].prose.trim() == "," && it.iter().all(|it| self.voices[it.at.formula].supposes())
        });
        formula.chains.iter().filter(is_range).count() > 1
            || listed.any(|pair| pair.iter().all(|it| it.chains.iter().any(|it| is_range(&it))))
    }

    /// In "A for x > 0, and B for x < 0" each condition comes after its claim.
    fn conditions_come_after(&self, site: Site) -> bool {
        let mut sentence = self.outline.formulas[self.outline.sentence(site.formula)].iter();
        sentence
            .find_map(|it| it.chains.first()?.relations.first())
            .is_some_and(|it| !it.sign.is_order())
    }

    /// Whether one of these words joins the chain to the one before or after it.
    fn is_joined_by(&self, formula: &Formula, number: usize, joiners: &[&str]) -> bool {
        let leads = formula.chains.iter().skip(number).take(2).map(|it| it.lead.as_str());
        let around = [formula.prose.as_str(), self.outline.prose_after(formula.at.formula)];
        leads.chain(around).any(|words| joiners.contains(&words.trim_matches([' ', '\n', ','])))
    }

    /// The ends of each interval in which the text near a site puts a variable. A density's support
    /// is often given a few sentences away.
    pub fn intervals(&self, site: Site, variable: &Term) -> Vec<[Term; 2]> {
        const BEFORE: usize = 8;
        const AFTER: usize = 2;
        let is_variable = |side: &Side| side.term == *variable;
        let ends =
            |chain: &Chain| match (&chain.sides[..], chain.relations.first().map(|it| it.sign)) {
                // "On $[0, 2]$".
                ([set], None) => relations::interval(set).cloned(),
                ([low, name, high], Some(Sign::Less | Sign::AtMost)) if is_variable(name) => {
                    Some([low, high].map(|end| end.term.clone()))
                }
                ([name, set], Some(Sign::In)) if is_variable(name) => {
                    relations::interval(set).cloned()
                }
                _ => None,
            };
        let near = self
            .outline
            .formulas
            .iter()
            .take(site.formula + AFTER + 1)
            .skip(site.formula.saturating_sub(BEFORE));
        near.flat_map(|it| &it.chains).filter_map(ends).collect()
    }
}

fn negation(order: Sign) -> Sign {
    match order {
        Sign::Less => Sign::AtLeast,
        Sign::AtMost => Sign::Greater,
        Sign::Greater => Sign::AtMost,
        _ => Sign::Less,
    }
}

impl Attached {
    pub fn assumed(&self) -> Assumption {
        let is_strict = matches!(self.stated.sign, Sign::Less | Sign::Greater);
        let sign = if is_strict { Sign::Less } else { Sign::AtMost };
        Assumption::Relation { sides: self.ends().map(Term::to_string), sign }
    }

    /// Whether the other belongs to another case: it ends another row, or cannot hold with this one.
    fn displaces(&self, other: &Self) -> bool {
        let is_of_another_row = (self.bond, other.bond) == (Bond::OwnRow, Bond::OtherRow)
            && self.names.iter().any(|name| other.names.contains(name));
        let ([low, high], [other_low, other_high]) = (self.ends(), other.ends());
        let excludes = (low == other_high && is_at_most(high, other_low))
            || (high == other_low && is_at_most(other_high, low));
        is_of_another_row || excludes
    }

    /// The smaller side, then the larger.
    fn ends(&self) -> [&Term; 2] {
        let Stated { left, sign, right } = &self.stated;
        let ends =
            if matches!(sign, Sign::Less | Sign::AtMost) { [left, right] } else { [right, left] };
        ends.map(|side| &side.term)
    }
}

fn is_at_most(a: &Term, b: &Term) -> bool {
    a == b || matches!([a, b].map(|it| it.to_string().parse::<f64>()), [Ok(a), Ok(b)] if a <= b)
}
