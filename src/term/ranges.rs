//! What is written under and over a sum: its indices, and their limits.

use crate::alphabet::{Delimiter, Separator, Sign};
use crate::term::{Form, Name, Pieces, Term};

/// One index of a sum, as written. A limit comes with the step that makes it inclusive.
#[derive(Debug)]
pub struct Index {
    pub name: Name,
    pub from: Option<(Term, i64)>,
    pub to: Option<(Term, i64)>,
    pub except: Option<Term>,
    /// The set that it runs through.
    pub among: Option<Term>,
    /// It runs through the indices that are not in that set.
    pub is_outside: bool,
}

impl Index {
    fn new(name: Name) -> Self {
        Self { name, from: None, to: None, except: None, among: None, is_outside: false }
    }
}

/// The indices of a series with this operator and body. `is_new` tells whether a letter that the
/// operator does not plainly bind, such as the `j` of `i < j`, means nothing yet.
pub fn indices(operator: &Term, body: &Term, is_new: impl Fn(&Name) -> bool) -> Option<Vec<Index>> {
    let (_, sub, sup) = operator.unscripted();
    let limit = |term: &Term| (!term.is_empty()).then(|| (term.clone(), 0));
    if is_unwritten(operator) {
        let [name] = index_letters(body.terms().first()?, is_new)[..] else { return None };
        return Some(vec![Index {
            from: limit(sub),
            to: limit(&sup.joined()),
            ..Index::new(name)
        }]);
    }
    let mut indices: Vec<Index> = Vec::new();
    for clause in &clauses(sub) {
        let (sides, signs) = clause.chain();
        match (&sides[..], &signs[..]) {
            ([letters], []) => {
                for letter in letters.factors() {
                    indices.push(Index::new(index_name(letter)?));
                }
            }
            ([name, set], &[sign @ (Sign::In | Sign::NotIn)]) => {
                indices.push(Index::new(index_name(name)?));
                for index in indices.iter_mut().filter(|index| index.among.is_none()) {
                    (index.among, index.is_outside) = (Some((*set).clone()), sign == Sign::NotIn);
                }
            }
            ([name, first], [Sign::Equal]) => {
                indices.push(Index::new(index_name(name)?));
                indices
                    .iter_mut()
                    .for_each(|index| index.from = index.from.take().or(limit(first)));
            }
            _ => constrain(&mut indices, &sides, &signs, &is_new)?,
        }
    }
    let sup = sup.joined();
    let last = limit(sup.sides_of(Sign::Equal).map_or(&sup, |(_, last)| last));
    indices.iter_mut().for_each(|index| index.to = index.to.take().or(last.clone()));
    Some(indices).filter(|indices| !indices.is_empty())
}

/// Whether the operator does not name its index.
pub fn is_unwritten(operator: &Term) -> bool {
    let sub = operator.unscripted().1;
    sub.is_empty() || sub.whole_number().is_some()
}

/// The letters that index something in the term, and pass the test.
pub fn index_letters(term: &Term, test: impl Fn(&Name) -> bool) -> Vec<Name> {
    let mut letters = Vec::new();
    term.any(&mut |part| {
        let (base, sub, sup) = part.unscripted();
        let scripts = [Some(sub), sup.raised()]
            .into_iter()
            .flatten()
            .filter(|_| !matches!(base.form(), Form::Mark(_)));
        for name in scripts.flat_map(Term::pieces).filter_map(|piece| Name::of(&piece)) {
            if name.stem.is_index_letter() && test(&name) && !letters.contains(&name) {
                letters.push(name);
            }
        }
        false
    });
    letters
}

/// The conditions under a sum, with `1 \le i \le n` for each way to list a range.
fn clauses(sub: &Term) -> Vec<Term> {
    let spelled_out = |pieces: &[Term]| {
        let [name, sign, rest @ ..] = pieces else { return None };
        let (first, last) = match (sign.relation_sign()?, rest) {
            (Sign::In, [set]) => match set.inside(Delimiter::Square) {
                Some(count) => (!count.has_separator())
                    .then(|| (Term::number(1, sub.span()), count.clone()))?,
                None => ends_of_list(&set.inside(Delimiter::Curly)?.pieces())?,
            },
            (Sign::Equal, list) => ends_of_list(list)?,
            _ => return None,
        };
        let at_most = Term::leaf(Form::Separator(Separator::Relation(Sign::AtMost)), sub.span());
        Some(Term::around(Form::Relations, [first, at_most.clone(), name.clone(), at_most, last]))
    };
    if let Some(range) = spelled_out(&sub.pieces()) {
        return vec![range];
    }
    let clauses = sub.list().iter().flat_map(|item| item.split(Separator::Colon));
    clauses.map(|clause| spelled_out(&clause.pieces()).unwrap_or_else(|| clause.clone())).collect()
}

/// The ends of `1, \dots, n`, `1, 2, \dots, n` or `1:n`.
fn ends_of_list(list: &[Term]) -> Option<(Term, Term)> {
    let gap = list.iter().position(|it| it.is_dots() || it.is_separator(Separator::Colon))?;
    let items = |pieces: &[Term]| -> Vec<Term> {
        pieces
            .split(|it| it.is_separator(Separator::Comma))
            .filter(|it| !it.is_empty())
            .map(Pieces::joined)
            .collect()
    };
    let (before, after) = (items(&list[..gap]), items(&list[gap + 1..]));
    let follows = |pair: &[Term]| {
        pair[0].whole_number().is_some_and(|it| pair[1].whole_number() == Some(it + 1))
    };
    let ([first, ..], [last]) = (&before[..], &after[..]) else { return None };
    (before.windows(2).all(follows) && !first.has_separator() && !last.has_separator())
        .then(|| (first.clone(), last.clone()))
}

/// Reads `j \ne i`, `i<j` and `1 \le i < j \le N`.
fn constrain(
    indices: &mut Vec<Index>,
    sides: &[&Term],
    signs: &[Sign],
    is_new: impl Fn(&Name) -> bool,
) -> Option<()> {
    let is_index = |at: usize, name: &Name| {
        indices.iter().any(|index| index.name == *name)
            || match sides.len() {
                2 => at == 0 || (indices.is_empty() && is_new(name)),
                length => at > 0 && at < length - 1,
            }
    };
    let names: Vec<_> = sides
        .iter()
        .enumerate()
        .map(|(at, side)| index_name(side).filter(|name| is_index(at, name)))
        .collect();
    for name in names.iter().flatten() {
        if indices.iter().all(|index| index.name != *name) {
            indices.push(Index::new(*name));
        }
    }
    for (at, &sign) in signs.iter().enumerate() {
        // The inner of the two indices takes the condition.
        let [left, right] =
            [at, at + 1].map(|at| indices.iter().position(|index| Some(index.name) == names[at]));
        let (index, other, is_left) =
            if left > right { (left?, sides[at + 1], true) } else { (right?, sides[at], false) };
        let (index, other) = (&mut indices[index], other.clone());
        let step = i64::from(matches!(sign, Sign::Less | Sign::Greater));
        match sign {
            Sign::NotEqual if index.except.is_none() => index.except = Some(other),
            _ if !sign.is_order() => return None,
            _ if matches!(sign, Sign::Less | Sign::AtMost) == is_left => {
                index.to = Some((other, -step))
            }
            _ => index.from = Some((other, step)),
        }
    }
    if let [_, _, .., last] = sides {
        indices
            .iter_mut()
            .for_each(|index| index.to = index.to.take().or(Some(((*last).clone(), 0))));
    }
    Some(())
}

fn index_name(term: &Term) -> Option<Name> {
    Name::of(term).filter(|name| name.stem.letter().is_some() && !name.stem.is_heavy())
}
