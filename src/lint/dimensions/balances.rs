//! The pairs of terms that a formula adds or equates, and so gives one dimension.

use super::space::Powers;
use crate::alphabet::{Delimiter, Mark, Operator, Sign};
use crate::lint::context::{Indexed, Row};
use crate::lint::uses;
use crate::term::{Call, Form, Head, Label, Name, Pieces, Term, statistics};

pub struct Balance<'r> {
    /// The second of the two terms, with its side, and the side of the first.
    pub term: &'r Term,
    pub row: &'r Row<'r>,
    pub other: &'r Row<'r>,
    /// The second over the first.
    pub excess: Powers,
    names: [Vec<Name>; 2],
}

impl Balance<'_> {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.iter().flatten()
    }

    pub fn shared(&self) -> impl Iterator<Item = &Name> {
        self.names[0].iter().filter(|it| self.names[1].contains(it))
    }

    /// Whether the terms have the same names, but for this one.
    pub fn differs_only_in(&self, name: &Name) -> bool {
        self.names().all(|it| it == name || self.shared().any(|shared| shared == it))
    }

    /// So many names do not by chance miss a dimension of the passage by just one of them.
    pub fn is_long_link(&self) -> bool {
        const MANY_NAMES: usize = 5;
        !std::ptr::eq(self.row, self.other) && self.excess.names() >= MANY_NAMES
    }

    pub fn touches(&self, row: &Row) -> bool {
        std::ptr::eq(self.row, row) || std::ptr::eq(self.other, row)
    }
}

/// A name without the index that numbers it, since the members of a family have one dimension.
pub fn quantity(term: &Term) -> Option<Name> {
    let head = Head::of(term)?;
    let is_numbered = uses::of(head.sub).iter().any(|it| uses::is_counter(&it.name));
    Some(Name {
        sub: if is_numbered { Label::default() } else { head.sub.label() },
        ..Name::bare(head.stem)
    })
}

pub fn of<'r>(formula: &'r Indexed<'r>) -> Vec<Balance<'r>> {
    let mut balances = Vec::new();
    let mut before: Option<(&Row, Powers)> = None;
    for row in &formula.sides {
        let mut balancing = Balancing { row, balances: &mut balances };
        let dimension = balancing.dimension(row.term);
        let sign = row.at.checked_sub(1).map(|at| formula.formula.chains[row.chain].signs[at]);
        let is_order = sign.is_some_and(Sign::is_order);
        let is_balanced =
            is_order || sign.is_some_and(|it| it.is_equality() || it == Sign::Approximate);
        if let (Some((other, first)), Some(second)) = (
            before.filter(|it| {
                is_balanced && it.0.chain == row.chain && !has_value_put_in(row.term, it.0.term)
            }),
            &dimension,
        ) {
            let (excess, names) =
                (second.clone().times(&first, -1.0), [other.term, row.term].map(names));
            let balance = Balance { term: row.term, row, other, excess, names };
            // A short bound drops constants freely.
            balances.extend((!is_order || balance.is_long_link()).then_some(balance));
        }
        before = dimension.map(|it| (row, it));
    }
    balances
}

/// Whether a sum keeps a term of the side before, and has a plain number for others. That number may
/// be the value of something with a dimension.
fn has_value_put_in(sum: &Term, before: &Term) -> bool {
    sum.terms().split_first().is_some_and(|(first, rest)| {
        first.is_number() && rest.iter().any(|it| before.terms().contains(it))
    })
}

fn names(term: &Term) -> Vec<Name> {
    let mut names = Vec::new();
    let values = uses::of(term).into_iter().filter(|it| it.role == uses::Role::Value);
    for name in values.filter_map(|it| quantity(it.term)) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    names
}

struct Balancing<'r, 'b> {
    row: &'r Row<'r>,
    balances: &'b mut Vec<Balance<'r>>,
}

impl<'r> Balancing<'r, '_> {
    /// `None` if it may have any, as zero and what is not understood may.
    fn dimension(&mut self, term: &'r Term) -> Option<Powers> {
        match (term.form(), term.children()) {
            (Form::Number(digits), _) => (digits != "0").then(Powers::default),
            (Form::Name(stem), _) => match stem.unaccented() {
                // These count, or are constants.
                Some('π' | 'i' | 'j' | 'n') => Some(Powers::default()),
                Some('d' | 'I' | '0' | '1') => None,
                _ => stem.letter().and(quantity(term)).map(Powers::of),
            },
            (Form::Sum, terms) => self.sum(terms),
            (Form::Product, factors) => self.product(factors),
            (
                Form::Bracket(Delimiter::Round | Delimiter::Square | Delimiter::DoubleBars)
                | Form::Group,
                [inside],
            ) => self.dimension(inside),
            (Form::Fraction, [above, below]) => {
                let (above, below) = (self.dimension(above), self.dimension(below));
                Some(above?.times(&below?, -1.0))
            }
            (Form::Root, [degree, body]) if degree.is_empty() => {
                Some(Powers::default().times(&self.dimension(body)?, 0.5))
            }
            (Form::Series, [operator, body]) if operator.is_mark(Mark::Sum) => self.dimension(body),
            (Form::Derivative { follows: false, .. }, [operand, variables @ ..]) => {
                variables.iter().try_fold(self.dimension(operand)?, |all, it| {
                    Some(all.times(&self.dimension(it)?, -1.0))
                })
            }
            (Form::Apply, [function, operand])
                if matches!(function.word(), Some("exp" | "sin" | "cos" | "tan")) =>
            {
                self.pure(operand)
            }
            (Form::Scripted, [base, sub, sup]) => {
                if base.light_letter() == Some('e') && sub.is_empty() {
                    return self.pure(sup);
                }
                // `W^{(1)}` is one of several, which need not be alike.
                sup.factors().raised().is_none().then_some(())?;
                let unit = match base.stem() {
                    Some(_) => self.dimension(base).and_then(|bare| {
                        if bare.is_zero() { Some(bare) } else { quantity(term).map(Powers::of) }
                    }),
                    None => self.dimension(base).filter(|_| sub.is_empty()),
                };
                Some(Powers::default().times(&unit?, exponent(sup)?))
            }
            _ => None,
        }
    }

    /// A function of what can have no dimension.
    fn pure(&mut self, operand: &'r Term) -> Option<Powers> {
        if let Some(excess) = self.dimension(operand) {
            let (row, names) = (self.row, [Vec::new(), names(operand)]);
            self.balances.push(Balance { term: operand, row, other: row, excess, names });
        }
        Some(Powers::default())
    }

    fn sum(&mut self, terms: &'r [Term]) -> Option<Powers> {
        let known: Vec<_> = terms.iter().filter_map(|it| Some((it, self.dimension(it)?))).collect();
        let ((first, dimension), others) = known.split_first()?;
        for (term, own) in others {
            let (row, excess) = (self.row, own.clone().times(dimension, -1.0));
            self.balances.push(Balance {
                term,
                row,
                other: row,
                excess,
                names: [*first, *term].map(names),
            });
        }
        Some(dimension.clone())
    }

    fn product(&mut self, factors: &'r [Term]) -> Option<Powers> {
        let (mut product, mut power) = (Some(Powers::default()), 1.0);
        for (at, factor) in factors.iter().enumerate() {
            let may_be_called = |head: Head| {
                Call::at(&factors[at + 1..]).is_some_and(|it| {
                    it.inside.form() != Form::Sum
                        || it.delimiter == Delimiter::Square
                        || statistics::is_operator(&head)
                        || "fghpuFGP".contains(head.stem.unaccented().unwrap_or('f'))
                })
            };
            let own = match factor.operator() {
                Some(Operator::Slash) if at + 2 == factors.len() => {
                    power = -1.0;
                    continue;
                }
                Some(Operator::Dot | Operator::Times) => continue,
                Some(_) if factor.is_sign() => continue,
                _ if Head::of(factor).is_some_and(may_be_called) => None,
                _ => self.dimension(factor),
            };
            product = product.zip(own).map(|(all, own)| all.times(&own, power));
        }
        product
    }
}

fn exponent(sup: &Term) -> Option<f64> {
    let quotient = |above: &Term, below: &Term| {
        Some(above.whole_number()? as f64 / below.whole_number().filter(|it| *it != 0)? as f64)
    };
    let (signs, factors) = sup.signed();
    let size = match factors {
        [] if signs.is_empty() => 1.0,
        [only] if only.is_transpose() => 1.0,
        [only] if only.form() == Form::Fraction => {
            quotient(&only.children()[0], &only.children()[1])?
        }
        [above, slash, below] if slash.operator() == Some(Operator::Slash) => {
            quotient(above, below)?
        }
        _ => factors.whole_number()? as f64,
    };
    Some(if signs.iter().any(|it| it.operator() == Some(Operator::Minus)) { -size } else { size })
}
