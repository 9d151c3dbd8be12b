//! Each node of a row becomes an atom: a term that no neighbour has yet been given to.

use super::{Binder, lines, quotients, respelling};
use crate::alphabet::{Delimiter, Font, Mark, Separator, Sign};
use crate::syntax::{Kind, Node, Span};
use crate::term::{Choice, Form, Head, Pieces, Question, Stem, Term, Unread, scripts, statistics};

pub fn row(binder: &mut Binder, row: &[Node]) -> Term {
    let atoms = atoms(binder, row);
    lines::formula(binder, &atoms)
}

pub fn atoms(binder: &mut Binder, row: &[Node]) -> Vec<Term> {
    let (mut atoms, mut rest) = (Vec::<Term>::with_capacity(row.len()), row);
    while let [node, after @ ..] = rest {
        let is_argument = atoms
            .last()
            .and_then(Head::of)
            .is_some_and(|it| statistics::is_operator(&it) || statistics::is_expectation(&it));
        let mut atom = atom(binder, node, is_argument);
        rest = after;
        if atom.is_mark(Mark::Factorial)
            && let Some(operand) = atoms.pop_if(|it| takes_factorial(it))
        {
            let is_double = rest.first().is_some_and(is_factorial);
            if is_double {
                (atom, rest) = (self::atom(binder, &rest[0], false), &rest[1..]);
            }
            let ((mark, sub, sup), span) = (atom.unscripted(), operand.span());
            let factorial =
                Term::new(Form::Factorial { is_double }, [operand], span.join(mark.span()));
            atom = Term::scripted(factorial, sub, &Term::product(sup.to_vec()));
        }
        atoms.push(atom);
    }
    super::quantities::with_units(atoms, binder.text)
}

/// `n!!!` is a triple factorial, and not the factorial of `n!!`.
fn takes_factorial(atom: &Term) -> bool {
    atom.operator().is_none()
        && !atom.has_separator()
        && atom.form() != (Form::Factorial { is_double: true })
}

fn is_factorial(node: &Node) -> bool {
    match &node.kind {
        Kind::Scripted { base, .. } => is_factorial(base),
        kind => matches!(kind, Kind::Mark(Mark::Factorial)),
    }
}

fn atom(binder: &mut Binder, node: &Node, is_argument: bool) -> Term {
    let span = node.span;
    let (form, children) = match &node.kind {
        Kind::Number(digits) => (Form::Number(digits.as_str().into()), vec![]),
        Kind::Letter(letter) => (Form::Name(Stem::Letter(*letter)), vec![]),
        Kind::Word(word) => (Form::Name(Stem::Word(word.as_str().into())), vec![]),
        Kind::Text(words) => (Form::Text(words.as_str().into()), vec![]),
        Kind::Mark(mark) => (Form::Mark(*mark), vec![]),
        Kind::Operator(operator) => (Form::Operator(*operator), vec![]),
        Kind::Separator(separator) => (Form::Separator(*separator), vec![]),
        Kind::Unknown(command) => (Form::Opaque(Unread::Command(command.as_str().into())), vec![]),
        Kind::UnknownOver(command, parts) => (
            Form::Opaque(Unread::Command(command.as_str().into())),
            parts.iter().map(|part| row(binder, part)).collect(),
        ),
        Kind::Abridged(command, parts) => (
            Form::Opaque(Unread::Abridged(command.as_str().into())),
            parts.iter().map(|part| row(binder, part)).collect(),
        ),
        Kind::Faulty(_, parts) => (
            Form::Opaque(Unread::Abridged("?".into())),
            parts.iter().map(|part| row(binder, part)).collect(),
        ),
        Kind::Scripted { base, sub, sup } => {
            return scripted(binder, base, [sub, sup], span, is_argument);
        }
        Kind::Accented(accent, under) => (Form::Accented(*accent), vec![row(binder, under)]),
        Kind::Bracket(Delimiter::Cases, inside)
            if let [Node { kind: Kind::Matrix(lines), .. }] = &inside[..] =>
        {
            (Form::Bracket(Delimiter::Cases), vec![super::cases::matrix(binder, lines)])
        }
        Kind::Bracket(delimiter, inside) => {
            let inside = atoms(binder, inside);
            return bracket(binder, *delimiter, &inside, span, is_argument);
        }
        Kind::Group(inside) => (Form::Group, vec![row(binder, inside)]),
        Kind::Fraction(above, below) => {
            let (above, below) = (atoms(binder, above), atoms(binder, below));
            return fraction(binder, above, &below, span);
        }
        Kind::Binomial(above, below) => {
            (Form::Binomial, vec![row(binder, above), row(binder, below)])
        }
        Kind::Root { degree, body } => {
            let body = atoms(binder, body);
            (Form::Root, vec![row(binder, degree), number_or_formula(binder, &body)])
        }
        Kind::Matrix(lines) => {
            let line = |cells: &Vec<Vec<Node>>| {
                Term::around(Form::Line, cells.iter().map(|cell| row(binder, cell)))
            };
            (Form::Matrix, lines.iter().map(line).collect())
        }
    };
    Term::new(form, children, span)
}

pub fn fraction(binder: &mut Binder, above: Vec<Term>, below: &[Term], span: Span) -> Term {
    if let Some(derivative) = quotients::stacked(binder, &above, below, span) {
        return derivative;
    }
    let fraction = Term::new(
        Form::Fraction,
        [&above[..], below].map(|part| number_or_formula(binder, part)),
        span,
    );
    if fraction.may_have('d') {
        binder.numerators.push((fraction.clone(), above));
    }
    fraction
}

/// Where no list can stand, the comma of `1{,}000` groups digits.
pub fn number_or_formula(binder: &mut Binder, atoms: &[Term]) -> Term {
    lines::formula(binder, &respelling::with_grouped_digits(atoms))
}

fn scripted(
    binder: &mut Binder,
    base: &Node,
    [sub, sup]: [&[Node]; 2],
    span: Span,
    is_argument: bool,
) -> Term {
    let (sub, sup) = (atoms(binder, sub), atoms(binder, sup));
    if let Kind::Group(inside) = &base.kind
        && let [body @ .., Node { kind: Kind::Separator(Separator::Bar), .. }] = &inside[..]
        && !sub.is_empty()
    {
        return Term::new(
            Form::Evaluated,
            [row(binder, body), lines::formula(binder, &sub), lines::formula(binder, &sup)],
            span,
        );
    }
    let mut base = atom(binder, base, is_argument);
    if sub.iter().any(|it| it.relation_sign() == Some(Sign::Equal))
        && let Some(letter @ ('Σ' | 'Π')) = base.light_letter()
    {
        base = Term::leaf(
            Form::Mark(if letter == 'Σ' { Mark::Sum } else { Mark::Product }),
            base.span(),
        );
    }
    let (sub, sup) = (subscript(binder, &sub), superscript(binder, &base, &sup));
    Term::new(Form::Scripted, [base, sub, sup], span)
}

pub fn subscript(binder: &mut Binder, atoms: &[Term]) -> Term {
    if atoms.iter().all(scripts::is_lone_index) {
        Term::product(atoms.to_vec())
    } else {
        lines::formula(binder, atoms)
    }
}

/// The marks of `A^{*-1}` and `x'^{n+1}` are pieces of their own, and no terms of a sum.
pub fn superscript(binder: &mut Binder, base: &Term, atoms: &[Term]) -> Term {
    if scripts::is_bare_word(atoms) && base.light_letter() != Some('e') {
        return Term::product(atoms.to_vec());
    }
    let is_mark = |it: &&Term| match it.form() {
        Form::Mark(mark) => {
            matches!(mark, Mark::Top | Mark::Prime | Mark::Star | Mark::Dagger | Mark::Perp)
        }
        Form::Name(Stem::Letter(letter)) => {
            letter.font != Font::Plain && !letter.bold && matches!(letter.symbol, 'T' | 'H')
        }
        form => matches!(form, Form::Text(_)),
    };
    let mut marks = atoms.iter().take_while(is_mark).count();
    if let [first, power @ ..] = atoms
        && (atoms.raised().is_some() || first.word().is_some())
        && power.len() == 2
        && power.whole_number() == Some(-1)
    {
        marks = 1;
    }
    let power = lines::formula(binder, &atoms[marks..]);
    if marks == 0 { power } else { Term::product(atoms[..marks].iter().cloned().chain([power])) }
}

pub fn bracket(
    binder: &mut Binder,
    delimiter: Delimiter,
    atoms: &[Term],
    span: Span,
    is_argument: bool,
) -> Term {
    let mut inside = lines::formula(binder, atoms);
    if !matches!(delimiter, Delimiter::Round | Delimiter::Square) || is_argument {
        return Term::new(Form::Bracket(delimiter), [inside], span);
    }
    if let [first, bars, last] = atoms
        && let Some(dots) = bars.inside(Delimiter::Bars).filter(|it| it.is_dots())
    {
        inside = Term::around(Form::Line, [first, dots, last].map(Term::clone));
    } else if (delimiter == Delimiter::Square || atoms.iter().any(Term::is_dots))
        && !inside.has_separator()
    {
        let text = binder.text;
        let is_joined = |a: &Term, b: &Term| {
            let gap = text.get(a.span().end..b.span().start).unwrap_or_default();
            a.operator().is_some()
                || ![r"\;", r"\,", r"\:", r"\ ", "~", "quad"]
                    .iter()
                    .any(|space| gap.contains(space))
        };
        if atoms.chunk_by(is_joined).count() > 1 {
            let instead = Term::around(
                Form::Line,
                atoms.chunk_by(is_joined).map(|column| lines::formula(binder, column)),
            );
            inside = inside.or([Choice { question: Question::Columns, kept: 0, instead }]);
        }
    }
    Term::new(Form::Bracket(delimiter), [inside], span)
}
