//! Names, lists and sizes as they are written, before anything is known of them.

use crate::alphabet::{Accent, Mark, Operator};

use crate::term::{Call, Form, Head, Label, Link, Name, Pieces, Side, Stem, Term, Unread, scripts};

pub fn is_capital(stem: &Stem) -> bool {
    stem.letter().is_some_and(|letter| letter.symbol.is_uppercase())
}

/// The name in a factor, with the rest of its superscript.
pub fn name_in(factor: &Term) -> Option<(Name, &[Term])> {
    let head = Head::of(factor).filter(|head| head.stem.letter().is_some())?;
    let (label, power) = head.sup.split_at(scripts::marked_label_length(head.sup));
    Some((head.name(label), power))
}

/// The term as one name without any power.
pub fn lone_name(term: &Term) -> Option<Name> {
    name_in(term).filter(|(_, power)| power.is_empty()).map(|(name, _)| name)
}

/// The name that a head spells, without its power.
pub fn without_power(head: &Head) -> Term {
    let label = head.sup[..scripts::marked_label_length(head.sup)].joined();
    Term::scripted(head.stem.term(head.span), head.sub, &label)
}

/// What an operator acts on, if that is written after it.
pub fn operand(factor: &Term) -> Option<&Term> {
    match factor.form() {
        Form::Derivative { follows: true, .. } | Form::Evaluated => factor.children().first(),
        _ => factor.operator_head().and(factor.children().last()),
    }
}

/// The factors on the term's own line, those under an operator included.
pub fn on_line(term: &Term) -> Vec<&Term> {
    match term.form() {
        Form::Empty => Vec::new(),
        Form::Sum | Form::Product | Form::List(_) | Form::Relations | Form::DoubleDot => {
            term.children().iter().flat_map(on_line).collect()
        }
        _ => [term].into_iter().chain(operand(term).into_iter().flat_map(on_line)).collect(),
    }
}

/// The parts of a term, without the letter of a name.
pub fn parts(term: &Term) -> &[Term] {
    term.children().get(usize::from(Head::of(term).is_some())..).unwrap_or_default()
}

/// Each name with its scripts, at any depth, bound or free.
pub fn heads(term: &Term) -> Vec<Head<'_>> {
    fn collect<'t>(term: &'t Term, heads: &mut Vec<Head<'t>>) {
        heads.extend(Head::of(term));
        parts(term).iter().for_each(|part| collect(part, heads));
    }
    let mut heads = Vec::new();
    collect(term, &mut heads);
    heads
}

/// The subscripts at any depth, each once.
pub fn subscripts<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Vec<Label> {
    let mut labels = Vec::new();
    for term in terms {
        term.any(&mut |it| {
            labels.extend(Some(it.unscripted().1.label()).filter(|it| !it.is_empty()));
            false
        });
    }
    labels.sort();
    labels.dedup();
    labels
}

/// The items of a list or of a one-line matrix, transposed or not.
pub fn listed(term: &Term) -> Option<Vec<&Term>> {
    if let Some(call) = Call::of(term) {
        return call.inside.has_separator().then(|| call.inside.list().iter().collect());
    }
    let lines = Some(term.unscripted().0).filter(|it| it.form() == Form::Matrix)?.children();
    (lines.len() == 1 || lines.iter().all(|line| line.children().len() == 1))
        .then(|| lines.iter().flat_map(Term::children).collect())
}

#[derive(Clone, Debug, PartialEq)]
pub enum Size {
    One,
    Named(Name),
    Other,
}

/// The sizes in `n \times p` or `n`, each a name or nothing.
pub fn sizes(term: &Term) -> Vec<Size> {
    let size = |part: &[Term]| match (part.whole_number(), part) {
        (Some(1), _) => Size::One,
        (_, [only]) => {
            lone_name(only).filter(|name| !name.stem.is_heavy()).map_or(Size::Other, Size::Named)
        }
        _ => Size::Other,
    };
    term.pieces().split(|it| it.operator() == Some(Operator::Times)).map(size).collect()
}

/// Every name of one letter in the term, at any depth.
pub fn names(term: &Term) -> Vec<Name> {
    let lettered = heads(term).into_iter().filter(|head| head.stem.letter().is_some());
    lettered.map(|head| head.name(&head.sup[..scripts::marked_label_length(head.sup)])).collect()
}

/// Whether the term is a lone zero, in any type.
pub fn is_zero(term: &Term) -> bool {
    term.whole_number() == Some(0)
        || Head::of(term).is_some_and(|head| head.stem.letter().is_some_and(|it| it.symbol == '0'))
}

/// Whether the term names nothing but numbers, zeros, ones and identities.
pub fn is_value(term: &Term) -> bool {
    match (Head::of(term), term.form()) {
        (Some(head), _) if head.stem.letter().is_some() => {
            is_zero(term) || matches!(head.stem.unaccented(), Some('1' | 'I' | 'O'))
        }
        (_, Form::Opaque(Unread::Command(_) | Unread::Abridged(_))) => false,
        _ => term.children().iter().all(is_value),
    }
}

/// A name's letter in small type, which it shares with its entries and its rows.
pub fn letter(name: &Name) -> Option<char> {
    name.stem.letter()?.symbol.to_lowercase().next()
}

/// How many indices the typical entry has, if the term shows one of this name, as in `A = (a_{ij})`.
pub fn typical_entry(name: &Name, term: &Term) -> Option<usize> {
    let entry = Head::of(Call::of(term)?.inside)
        .filter(|entry| letter(&entry.name(&[])) == letter(name))?;
    let indices = scripts::index_parts(entry.sub);
    let is_index = |part: &Term| Head::of(part).is_some_and(|it| it.stem.is_index_letter());
    indices.iter().all(is_index).then_some(indices.len()).filter(|count| *count > 0)
}

/// How many symbols are written. The larger a link, the less likely that an edit fits by chance.
pub fn size(term: &Term) -> usize {
    let children = term.children();
    let own = match term.form() {
        Form::Empty => return 0,
        Form::List(_) | Form::DoubleDot => children.len().saturating_sub(1),
        Form::Derivative { .. } => children.len(),
        Form::Integral | Form::Evaluated | Form::Factorial { .. } => 1,
        _ => 0,
    };
    (own + children.iter().map(size).sum::<usize>()).max(1)
}

/// The names in a link's sides that stand for something, each once.
pub fn variables<'s>(sides: impl IntoIterator<Item = &'s Side>) -> Vec<Name> {
    let mut found: Vec<Name> = Vec::new();
    for name in sides.into_iter().flat_map(|side| names(&side.term)) {
        let is_fixed =
            matches!(name.stem.unaccented(), Some('0' | '1' | 'I' | 'π' | 'T' | 'e' | 'd'));
        if !is_fixed && !found.contains(&name) {
            found.push(name);
        }
    }
    found
}

/// The letter of a name that is differentiated by a prime, a dot or `\frac{dy}{dx}`.
fn differentiated(factor: &Term) -> Option<char> {
    if let (Form::Derivative { follows: false, .. }, [operand, variables @ ..]) =
        (factor.form(), factor.children())
    {
        // By an entry, as in `∂p_i/∂z_j`, it is a gradient that is worked out.
        variables.iter().filter_map(Head::of).all(|it| it.sub.is_empty()).then_some(())?;
        let name = match operand.factors() {
            [name] => name,
            [name, bracket] if matches!(bracket.form(), Form::Bracket(_)) => name,
            _ => return None,
        };
        return Some(Head::of(name)?.stem.letter()?.symbol);
    }
    let head = Head::of(factor)?;
    let letter = head.stem.letter()?;
    let is_dotted = letter.accents.iter().any(|it| matches!(it, Accent::Dot | Accent::DoubleDot));
    (is_dotted || head.sup.leading_primes() > 0).then_some(letter.symbol)
}

/// Whether a function is differentiated on the left and stands in the link once more, as the
/// unknown of `y' = y` and of `y'' + y = 0` does.
pub fn is_differential_equation(link: &Link) -> bool {
    unknown_of(link).is_some()
}

/// The letter of that function.
pub fn unknown_of(link: &Link) -> Option<char> {
    let is_repeated = |symbol: &char| {
        let all = [&link.left, &link.right].into_iter().flat_map(|side| heads(&side.term));
        all.filter(|it| it.stem.letter().is_some_and(|it| it.symbol == *symbol)).count() > 1
    };
    on_line(&link.left.term).into_iter().filter_map(differentiated).find(is_repeated)
}

/// Whether the term is one letter with one argument, as `x(kT)` and `x[k]` are.
pub fn is_call(term: &Term) -> bool {
    let [name, bracket] = term.factors() else { return false };
    Head::of(name).is_some_and(|it| it.stem.light().is_some() && it.sup.is_empty())
        && Call::of(bracket).is_some_and(|it| it.sup.is_empty() && !it.inside.has_separator())
}

/// Whether the term has a `\Theta(…)`, `\Omega(…)` or `O(…)` of something that grows with `n`.
pub fn has_growth(term: &Term) -> bool {
    term.any_tail(&mut |tail| {
        let Some(Call { inside, .. }) = Call::at(&tail[1..]) else { return false };
        let counts = || inside.any(&mut |it| matches!(it.light_letter(), Some('n' | 'm')));
        let mut shrinks = |it: &Term| {
            it.form() == Form::Fraction
                || matches!(it.operator(), Some(Operator::Slash | Operator::Minus))
        };
        match tail[0].light_letter() {
            Some('Θ' | 'Ω') => counts(),
            Some('O') => counts() && !inside.any(&mut shrinks),
            _ => false,
        }
    })
}

/// How many forms the term has that nobody sets out to write: `\sqrt{1}`, `\frac{3}{3}`, `0 x`,
/// `2^2 x`, `n - 0`, `\sum_{i > i}`, `\sum_i x`.
pub fn oddities(term: &Term) -> usize {
    let is_named = |it: &Term| Head::of(it.operator_head().unwrap_or(it)).is_some();
    let own = match (term.form(), term.children()) {
        (Form::Root, [_, body]) => matches!(body.whole_number(), Some(0 | 1)),
        (Form::Fraction, [above, below]) => above == below,
        (Form::Scripted, [base, sub, sup]) => match sub.items(Form::Relations) {
            [a, _, b] => a == b,
            _ => base.is_number() && sup.whole_number() == Some(2),
        },
        (Form::Product, factors) => {
            factors.windows(2).any(|it| is_zero(&it[0]) && is_named(&it[1]))
        }
        (Form::Sum, [.., last]) => matches!(last.signed(), (_, [only]) if is_zero(only)),
        (Form::Series, [operator, body]) if operator.is_mark(Mark::Sum) => {
            let sub = operator.unscripted().1.pieces();
            sub.first().and_then(Head::of).is_some_and(|index| !body.mentions(&index.stem))
        }
        _ => false,
    };
    usize::from(own) + term.children().iter().map(oddities).sum::<usize>()
}
