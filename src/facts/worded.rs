//! Ranges and equations that are put in words: "`x` is negative", "the residual is orthogonal to
//! the columns of `X`", "weights `w_i` that sum to one".

use super::descriptions::names;
use super::vocabulary::{COPULAS, NEGATIONS};
use crate::alphabet::{Delimiter, Mark, Sign};
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline};
use crate::term::{Form, Head, Side, Stated, Stem, Term, written};

/// Formulas through which "the residual" is looked for as "the residual `r`".
const EARLIER_FORMULAS: usize = 12;

/// After one of these a name is not what its sentence is about.
const PREPOSITIONS: &str = "of at to in on by from onto along";
/// What may lead into "the residual is …" and leave it affirmed.
const LEADS: &str = "so hence thus therefore then since because as and but now here also";
/// What may follow a sign and leave it that of a number.
const NUMBERS: &str = "real number constant scalar integer parameter integrable random variable";
const UNIT_VECTORS: [&str; 3] = ["unit vector", "単位ベクトル", "单位向量"];
/// What may stand between a negation and the adjective that it denies.
const BEFORE_DENIED: &str =
    "longer necessarily need* require* assume* that to be is a an have has of";
const ASSERTING: &str = "note recall say says state states mean means know suppose assume";

/// The relation that ends at this formula, and the formula whose voice puts it forward.
pub(super) fn relation(outline: &Outline, at: usize) -> Option<(Stated, usize)> {
    let formula = Some(&outline.formulas[at]).filter(|it| !it.math.display)?;
    let own = signed(outline, formula)
        .or_else(|| unit_sum(outline, formula))
        .or_else(|| unit_length(outline, formula));
    own.map(|it| (it, at)).or_else(|| right_angle(outline, formula))
}

/// The relations that the words around a name take back: "`u` need not be a unit vector", "we allow
/// `x` to have any sign".
pub(super) fn denials(outline: &Outline, at: usize) -> Vec<Stated> {
    let formula = &outline.formulas[at];
    let Some(name) = subject(formula).filter(|_| !formula.has_relation()) else {
        return Vec::new();
    };
    let around = [prose::last_clause(&formula.prose), prose::first_clause(outline.prose_after(at))];
    let said = around.into_iter().flat_map(words).filter(|it| !is_among(it, BEFORE_DENIED));
    let said: Vec<_> = said.collect();
    let signed = |sign| stated(name, &name.term, sign, 0);
    let denied = |at: usize| match &said[at..] {
        ["any" | "arbitrary", "length" | "norm", ..] => vec![of_unit_length(name)],
        ["any" | "arbitrary" | "either", "sign", ..] => {
            [Sign::Less, Sign::AtMost, Sign::Greater, Sign::AtLeast].map(signed).into()
        }
        [not, "unit", ..] if is_among(not, NEGATIONS) => vec![of_unit_length(name)],
        [not, rest @ ..] if is_among(not, NEGATIONS) => {
            Vec::from_iter(sign_of(rest).map(|it| signed(it.0)))
        }
        _ => Vec::new(),
    };
    (0..said.len()).flat_map(denied).collect()
}

/// The one name that a formula is, or starts with.
fn subject(formula: &Formula) -> Option<&Side> {
    (names(formula).len() == 1).then(|| &formula.chains[0].sides[0])
}

fn follows_a_preposition(formula: &Formula) -> bool {
    words(prose::last_clause(&formula.prose))
        .next_back()
        .is_some_and(|it| is_among(it, PREPOSITIONS))
}

fn stated(beside: &Side, left: &Term, sign: Sign, value: i64) -> Stated {
    let [left, right] =
        [left, &Term::number(value, beside.span)].map(|it| Side::built(&beside.snippet, it));
    Stated { left, sign, right }
}

/// "A negative number `x`", "`X` is a nonnegative random variable".
fn signed(outline: &Outline, formula: &Formula) -> Option<Stated> {
    let name = subject(formula).filter(|_| !formula.has_relation())?;
    let before: Vec<_> = words(prose::last_clause(&formula.prose)).collect();
    let before =
        &before[..before.iter().rposition(|it| !is_among(it, NUMBERS)).map_or(0, |at| at + 1)];
    let called = (before.len().saturating_sub(2)..before.len())
        .find_map(|at| sign_of(&before[at..]).filter(|it| it.1.is_empty()));
    let after = outline.prose_after(formula.at.formula).trim_start();
    let said = COPULAS.iter().find_map(|it| after.strip_prefix(it)).unwrap_or_default();
    let said = words(prose::first_clause(said)).skip_while(|it| is_among(it, "a an strictly"));
    let said: Vec<_> = said.collect();
    let is_whole = |rest: &[&str]| {
        let next = rest.iter().find(|it| !is_among(it, NUMBERS));
        next.is_none_or(|it| is_among(it, "and then so with such"))
    };
    let said = sign_of(&said).filter(|it| is_whole(it.1) && !follows_a_preposition(formula));
    let sign = called.or(said)?.0;
    // A positive matrix may be a definite one, or have positive entries.
    let is_number = !written::is_capital(&written::lone_name(&name.term)?.stem)
        || [&formula.prose, after]
            .iter()
            .any(|it| ["variable", "number", "constant"].iter().any(|noun| it.contains(noun)));
    (is_number || sign == Sign::Less)
        .then(|| Stated { left: name.clone(), ..stated(name, &name.term, sign, 0) })
}

/// How the adjective that the words start with compares a number with zero, and what follows it.
fn sign_of<'w>(words: &'w [&'w str]) -> Option<(Sign, &'w [&'w str])> {
    Some(match words {
        ["non", "negative", rest @ ..] | ["nonnegative", rest @ ..] => (Sign::AtLeast, rest),
        ["non", "positive", rest @ ..] | ["nonpositive", rest @ ..] => (Sign::AtMost, rest),
        ["negative", rest @ ..] => (Sign::Less, rest),
        ["positive", rest @ ..] => (Sign::Greater, rest),
        _ => return None,
    })
}

/// "`w_1, \dots, w_n` sum to one", "weights `w_i` that add up to 1".
fn unit_sum(outline: &Outline, formula: &Formula) -> Option<Stated> {
    let at = formula.at.formula;
    let after = outline.prose_after(at).trim_start_matches([',', ' ']);
    let said = words(prose::first_clause(after));
    let said: Vec<_> = said.filter(|it| !is_among(it, "that which all must up")).take(4).collect();
    let is_one = |it: &Formula| it.math.latex.text.trim_matches([' ', '.', ',']) == "1";
    let [verb, "to", total @ ..] = &said[..] else { return None };
    let is_whole = match total {
        [] => outline.formulas.get(at + 1).is_some_and(is_one),
        [one, rest @ ..] => {
            is_among(one, "one 1 unity") && rest.iter().all(|it| is_among(it, LEADS))
        }
    };
    let rest = after.get(prose::first_clause(after).len() + 1..).unwrap_or_default();
    let has_decimals = rest.starts_with(|it: char| it.is_ascii_digit());
    let is_said = is_among(verb, "sum summing add adding") && is_whole && !has_decimals;
    (is_said && !follows_a_preposition(formula) && !formula.has_relation()).then_some(())?;
    let side = formula.chains.first()?.sides.first()?;
    let items: Vec<_> = formula.chains.iter().flat_map(|it| it.sides[0].term.list()).collect();
    let (first, last) = (Head::of(items.first()?)?, Head::of(items.last()?)?);
    let sum = Term::leaf(Form::Mark(Mark::Sum), side.span);
    let own = first.sub.stem().filter(|it| it.is_index_letter());
    let index = own.unwrap_or(Stem::plain('i')).term(side.span);
    let is_plain = first.stem == last.stem && first.sup.is_empty() && last.sup.is_empty();
    let operator = match items[..] {
        _ if !is_plain => return None,
        [_] if own.is_some() => Term::scripted(sum, &index, Term::none()),
        [_, .., dots, _] if dots.is_dots() && first.sub.whole_number().is_some() => Term::scripted(
            sum,
            &Term::related([index.clone(), first.sub.clone()], Sign::Equal),
            last.sub,
        ),
        _ => return None,
    };
    let member = Term::scripted(first.stem.term(side.span), &index, Term::none());
    Some(stated(side, &Term::around(Form::Series, [operator, member]), Sign::Equal, 1))
}

/// "A unit vector `u`", "`u` and `v` are unit vectors".
fn unit_length(outline: &Outline, formula: &Formula) -> Option<Stated> {
    let (name, at) = (subject(formula)?, formula.at.formula);
    formula
        .chains
        .iter()
        .flat_map(|it| &it.relations)
        .all(|it| it.sign == Sign::In)
        .then_some(())?;
    let first = &outline.formulas[*outline.listed_up_to(at).last()?];
    let last = at + outline.formulas[at + 1..].iter().take_while(|it| it.is_joined()).count();
    let (before, after) = (first.prose.trim_end(), outline.prose_after(last).trim_start());
    let said = COPULAS.iter().find_map(|it| after.strip_prefix(it)).unwrap_or_default();
    let said =
        ["a ", "the ", "any ", "一个"].iter().find_map(|it| said.strip_prefix(it)).unwrap_or(said);
    let is_unit = UNIT_VECTORS.iter().any(|noun| {
        let is_called = before
            .strip_suffix('s')
            .map_or(first.at == formula.at && before.ends_with(noun), |it| it.ends_with(noun));
        let rest = said.strip_prefix(noun).filter(|_| !follows_a_preposition(first));
        is_called
            || rest.is_some_and(|it| {
                !["ではな", "でな", "とは限", "の"].iter().any(|no| it.starts_with(no))
            })
    });
    is_unit.then(|| of_unit_length(name))
}

fn of_unit_length(name: &Side) -> Stated {
    let length = Term::around(Form::Bracket(Delimiter::DoubleBars), [name.term.clone()]);
    stated(name, &length, Sign::Equal, 1)
}

/// What a vector is at right angles to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Object {
    Vector,
    Columns,
    Rows,
}

/// `u^\top v = 0`, `X^\top u = 0` or `X u = 0`, at the formula that names `v` or `X`.
fn right_angle(outline: &Outline, formula: &Formula) -> Option<(Stated, usize)> {
    let at = formula.at.formula;
    let other = subject(formula).filter(|_| !formula.has_relation())?;
    let (between, after) = (formula.prose.trim(), outline.prose_after(at).trim_start());
    let clause: Vec<_> = words(prose::last_clause(between)).collect();
    let (lead, object) = match between {
        _ if is_one_of_a_pair(formula, after) => (&[][..], Object::Vector),
        _ => predicate(&clause)?,
    };
    let (own, voice) = match lead {
        [] if formula.is_joined() || prose::last_clause(between) == between => {
            let before = &outline.formulas[at.checked_sub(1)?];
            (subject(before).filter(|_| !follows_a_preposition(before))?, at - 1)
        }
        _ => (called(outline, at, lead)?, at),
    };
    let is_matrix = |side: &Side| {
        written::lone_name(&side.term).is_some_and(|it| written::is_capital(&it.stem))
    };
    (!is_matrix(own) && is_matrix(other) == (object != Object::Vector)).then_some(())?;
    let top = Term::leaf(Form::Mark(Mark::Top), other.span);
    let transposed = |side: &Side| Term::scripted(side.term.clone(), Term::none(), &top);
    let product = Term::product(match object {
        Object::Vector => [transposed(own), other.term.clone()],
        Object::Columns => [transposed(other), own.term.clone()],
        Object::Rows => [other.term.clone(), own.term.clone()],
    });
    Some((stated(other, &product, Sign::Equal, 0), voice))
}

/// "`u` and `v` are orthogonal", where the word comes after both.
fn is_one_of_a_pair(formula: &Formula, after: &str) -> bool {
    let said: Vec<_> = words(prose::first_clause(after)).take(3).collect();
    let begins = |known: &str| known.split(' ').any(|it| after.starts_with(it));
    let is_affirmed = !["ない", "ません", "かどうか", "限ら"]
        .iter()
        .any(|it| prose::first_clause(after).contains(it));
    match formula.prose.trim() {
        "は" | "が" => is_affirmed && begins("と直交 に直交"),
        "と" => is_affirmed && begins("は直交 が直交"),
        "与" | "和" => begins("正交 垂直 相互正交"),
        _ => formula.is_joined() && matches!(said[..], ["are", "orthogonal" | "perpendicular"]),
    }
}

/// The words before an "is orthogonal to every column of", and what that says.
fn predicate<'w>(clause: &'w [&'w str]) -> Option<(&'w [&'w str], Object)> {
    let is_said =
        |it: &[&str]| matches!(it, ["is" | "are" | "be", "orthogonal" | "perpendicular", "to"]);
    let (lead, said) = clause.split_at(clause.windows(3).position(is_said)?);
    let object = said[3..].iter().skip_while(|it| is_among(it, "every each all of the"));
    let object = match object.copied().collect::<Vec<_>>()[..] {
        [] if said.len() == 3 => Object::Vector,
        ["column" | "columns" | "range" | "image", "of"] | ["column", "space", "of"] => {
            Object::Columns
        }
        ["row" | "rows", "of"] | ["row", "space", "of"] => Object::Rows,
        _ => return None,
    };
    Some((lead, object))
}

/// The name that the text last gave to "the residual", if the clause starts with such words.
fn called<'o>(outline: &'o Outline, at: usize, lead: &[&str]) -> Option<&'o Side> {
    let [before @ .., "the", noun] =
        lead.strip_suffix(&["vector"]).filter(|it| !it.ends_with(&["the"])).unwrap_or(lead)
    else {
        return None;
    };
    let is_affirmed = match before {
        [.., verb, "that"] => is_among(verb, ASSERTING),
        _ => before.iter().all(|it| is_among(it, LEADS)),
    };
    let is_called = |formula: &&Formula| {
        let mut last = words(prose::last_clause(&formula.prose)).rev();
        last.find(|it| *it != "vector" || it == noun)
            .is_some_and(|it| it.trim_end_matches('s') == noun.trim_end_matches('s'))
    };
    let start = outline.section(at).start.max(at.saturating_sub(EARLIER_FORMULAS));
    subject(outline.formulas[start..at].iter().rfind(is_called).filter(|_| is_affirmed)?)
}
