//! Several atoms that are meant as one: `1{,}000`, `1e-3`, and the bare letters of `tr`.

use crate::alphabet::{Operator, Separator};
use crate::term::{Call, Form, Pieces, Question, Stem, Term, words};

/// The atoms with each run that `join` finds as one atom.
fn joined(mut atoms: &[Term], mut join: impl FnMut(&[Term]) -> Option<(Term, usize)>) -> Vec<Term> {
    let mut result = Vec::with_capacity(atoms.len());
    while let [first, ..] = atoms {
        let (atom, length) = join(atoms).unwrap_or_else(|| (first.clone(), 1));
        result.push(atom);
        atoms = &atoms[length..];
    }
    result
}

fn digits(atom: &Term) -> Option<&'static str> {
    if let Form::Number(digits) = atom.form() { Some(digits.as_str()) } else { None }
}

pub fn with_grouped_digits(atoms: &[Term]) -> Vec<Term> {
    joined(atoms, |atoms| {
        let mut number = digits(&atoms[0])
            .filter(|it| it.len() <= 3 && !it.contains('.') && !it.starts_with('0'))?
            .to_owned();
        let mut length = 1;
        while let [comma, group, ..] = &atoms[length..]
            && comma.is_separator(Separator::Comma)
            && let Some(group) = digits(group).filter(|it| it.find('.').unwrap_or(it.len()) == 3)
        {
            number += group;
            length += 2;
        }
        (length > 1)
            .then(|| (Term::leaf(Form::Number(number.into()), atoms[..length].span()), length))
    })
}

/// With `(1 \times 10^{-3})` for each `1e-3`, if there is one.
pub fn with_exponents(atoms: &[Term]) -> Option<Vec<Term>> {
    let power_of_ten = |atoms: &[Term]| {
        let [mantissa, e, rest @ ..] = atoms else { return None };
        (mantissa.is_number() && matches!(e.light_letter(), Some('e' | 'E'))).then_some(())?;
        let power = rest
            .get(..1 + usize::from(rest.first()?.is_sign()))
            .filter(|it| it[it.len() - 1].is_number())?;
        let written = &atoms[..2 + power.len()];
        (power.whole_number().is_some()
            && written.windows(2).all(|it| it[0].span().end == it[1].span().start))
        .then_some(())?;
        let ten = Term::scripted(Term::number(10, e.span()), Term::none(), &power.joined());
        Some((
            Term::product([mantissa.clone(), Term::sign(Operator::Times, e.span()), ten])
                .bracketed(written.span()),
            written.len(),
        ))
    };
    (0..atoms.len())
        .any(|at| power_of_ten(&atoms[at..]).is_some())
        .then(|| joined(atoms, power_of_ten))
}

/// The first bare letters from `start` on that spell a function: where they start, how many they
/// are, the function as one atom, and the question whether they are a product after all.
pub fn bare_function(atoms: &[Term], start: usize) -> Option<(usize, usize, Term, Question)> {
    let is_letter = |atom: &Term| atom.light_letter().is_some_and(|it| it.is_ascii_alphabetic());
    let mut at = start;
    while at + 2 < atoms.len() {
        let spelled = is_letter(&atoms[at]).then(|| longest_word(&atoms[at..])).flatten();
        let Some((word, length)) = spelled else {
            at += 1;
            continue;
        };
        let (last, after) = (&atoms[at + length - 1], &atoms[at + length..]);
        // Bare `re^{i\theta}`, `im` and `rk` are products.
        let is_function =
            words::prefix_function(&word).is_some() && !matches!(&*word, "re" | "im" | "rk");
        if is_function
            && after.first().is_some_and(|next| {
                !next.has_separator() && (next.operator().is_none() || word.len() > 2)
            })
        {
            let (base, sub, sup) = last.unscripted();
            let name = Stem::Word(word.as_str().into()).term(atoms[at].span().join(base.span()));
            let first = at - atoms[..at].iter().rev().take_while(|it| is_letter(it)).count();
            let end = (at + atoms[at..].iter().take_while(|it| is_letter(it)).count() + 1)
                .min(atoms.len());
            let run: String = atoms[first..end]
                .iter()
                .filter_map(|it| it.unscripted().0.light_letter())
                .collect();
            let question = Question::Letters {
                word: word.into(),
                run: run.into(),
                is_called: Call::at(after).is_some(),
            };
            return Some((
                at,
                length,
                Term::scripted(name, sub, &Term::product(sup.to_vec())),
                question,
            ));
        }
        at += if words::is_operator_name(&word) { length } else { 1 };
    }
    None
}

fn longest_word(atoms: &[Term]) -> Option<(String, usize)> {
    const LONGEST: usize = 11;
    let bare = atoms.iter().take(LONGEST).take_while(|it| it.light_letter().is_some()).count();
    let letters = atoms
        .iter()
        .take(bare + 1)
        .map_while(|it| it.unscripted().0.light_letter().filter(char::is_ascii_alphabetic));
    let letters: String = letters.collect();
    let mut spelled = (2..=letters.len()).rev().map(|length| &letters[..length]);
    spelled
        .find(|word| words::prefix_function(word).is_some() || words::is_operator_name(word))
        .map(|word| (word.to_owned(), word.len()))
}
