//! The lines of a case distinction, each as a value and a condition.

use super::{Binder, atoms, lines};
use crate::alphabet::{Delimiter, Separator};
use crate::syntax::Row;
use crate::term::{Form, Term, words};

/// The condition of "otherwise" is empty. A line that cannot be parted has one cell.
pub fn matrix(binder: &mut Binder, lines: &[Vec<Row>]) -> Term {
    Term::around(Form::Matrix, lines.iter().map(|cells| line(binder, cells)))
}

/// The two stand in two cells, or a comma or a word parts them.
fn line(binder: &mut Binder, cells: &[Row]) -> Term {
    let cells: Vec<_> = cells
        .iter()
        .filter(|cell| !cell.is_empty())
        .map(|cell| atoms::atoms(binder, cell))
        .collect();
    let whole = cells.concat();
    let at = match &cells[..] {
        [first, _, ..] => Some(first.len()),
        _ => whole.iter().position(|atom| is_punctuation(atom) || words::prose(atom).is_some()),
    };
    let [value, condition] = [&whole[..at.unwrap_or(0)], &whole[at.unwrap_or(0)..]]
        .map(|part| trimmed(part, is_punctuation));
    if at.is_none() || condition.is_empty() {
        return Term::around(Form::Line, [lines::formula(binder, &whole)]);
    }
    let inside = match condition {
        [only] => only.inside(Delimiter::Round).map(Term::pieces),
        _ => None,
    };
    let condition = inside.as_deref().unwrap_or(condition);
    let condition = if is_otherwise(condition) { &[] } else { trimmed(condition, is_if) };
    Term::around(Form::Line, [value, condition].map(|part| lines::formula(binder, part)))
}

fn is_punctuation(atom: &Term) -> bool {
    matches!(
        atom.form(),
        Form::Separator(Separator::Comma | Separator::Semicolon | Separator::Colon)
    )
}

/// Never empty, unless the atoms are.
fn trimmed(mut atoms: &[Term], is_padding: fn(&Term) -> bool) -> &[Term] {
    while let [first, rest @ ..] = atoms
        && is_padding(first)
        && !rest.is_empty()
    {
        atoms = rest;
    }
    while let [rest @ .., last] = atoms
        && is_padding(last)
        && !rest.is_empty()
    {
        atoms = rest;
    }
    atoms
}

fn is_otherwise(condition: &[Term]) -> bool {
    const WORDS: [&str; 10] = [
        "otherwise",
        "else",
        "elsewhere",
        "o.w",
        "o/w",
        "それ以外",
        "その他",
        "其他",
        "其它",
        "否则",
    ];
    let spelled =
        |atom: &Term| words::prose(atom).or_else(|| atom.light_letter().map(String::from));
    condition
        .iter()
        .map(spelled)
        .collect::<Option<String>>()
        .is_some_and(|words| WORDS.contains(&words.as_str()))
}

/// It stands before the condition or, in Japanese and Chinese, after it.
fn is_if(atom: &Term) -> bool {
    const WORDS: [&str; 9] = ["if", "for", "when", "のとき", "の場合", "当", "若", "如果", "时"];
    words::prose(atom).is_some_and(|word| WORDS.contains(&word.as_str()))
}
