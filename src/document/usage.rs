//! Evidence from formulas: what is transposed is no scalar, a covariance is positive definite,
//! and `\in \mathbb{R}^{N \times M}` says it outright.

use super::evidence::{Evidence, Fact, Property, weight};
use super::outline::{Formula, Outline, Position};
use super::transposes::Transposes;
use super::written::{self, Size, is_capital, listed, lone_name, name_in, sized};
use crate::meaning::rows::{self, Call};
use crate::meaning::{self, Class, Head, Name};
use crate::source::Values;
use crate::syntax::{Delimiter, Font, Kind, Mark, Node, Separator, Sign};

pub fn gather(outline: &Outline, evidence: &mut Evidence) {
    let spelling = Transposes::of(outline);
    (evidence.primes_transpose, evidence.t_transposes) = (spelling.are_primes(), spelling.are_t());
    (evidence.denials, evidence.passages) = (outline.denials.clone(), outline.passages.clone());
    evidence.clues = super::dialect::Clues::of(outline);
    let mut facts = super::factorisations::gather(outline);
    for formula in &outline.formulas {
        Walk { at: formula.at, facts: &mut facts, evidence }.formula(formula);
    }
    evidence.extend(facts);
}

struct Walk<'w> {
    at: Position,
    facts: &'w mut Vec<Fact>,
    evidence: &'w mut Evidence,
}

impl Walk<'_> {
    fn note(&mut self, name: &Name, weight: f32, claim: Property) {
        self.facts.push(Fact { name: name.clone(), at: self.at, weight, claim });
    }

    fn formula(&mut self, formula: &Formula) {
        for chain in &formula.chains {
            for (left, sign, right) in chain.pairs() {
                if let Some(name) =
                    orthogonal(left.row(), right.row()).filter(|_| sign == Sign::Equal)
                {
                    self.matrix(&name, weight::STATED, Values::Orthogonal);
                }
                for name in rows::split(left.row(), Separator::Comma).filter_map(lone_name) {
                    self.relation(&name, sign, right.row());
                }
            }
            for side in chain.sides.iter().skip(usize::from(chain.resumes)) {
                if side.row().len() > 1 || lone_name(side.row()).is_none() {
                    self.row(side.row());
                }
            }
        }
    }

    fn relation(&mut self, name: &Name, sign: Sign, right: &[Node]) {
        let is_zero = written::is_zero(right);
        match sign {
            Sign::In => self.membership(name, right),
            Sign::Greater | Sign::AtLeast if is_zero => {
                self.note(name, weight::STATED, Property::Values(Values::Positive))
            }
            Sign::Less | Sign::AtMost if is_zero => {
                self.note(name, weight::STATED, Property::Negative)
            }
            Sign::Succeeds | Sign::SucceedsOrEqual if is_zero => {
                self.matrix(name, weight::STATED, Values::Spd)
            }
            Sign::Distributed => self.distributed(name, right),
            Sign::Equal | Sign::Defines => self.spelled_out(name, right),
            _ => {}
        }
    }

    fn matrix(&mut self, name: &Name, weight: f32, values: Values) {
        self.note(name, weight, Property::Is(Class::Matrix));
        self.note(name, weight, Property::Square);
        self.note(name, weight, Property::Values(values));
    }

    fn membership(&mut self, name: &Name, set: &[Node]) {
        let Some(Head { stem, sub, sup, .. }) =
            set.first().and_then(Head::of).filter(|_| set.len() == 1)
        else {
            if let [Node { kind: Kind::Bracket(Delimiter::Curly, values), .. }] = set
                && crate::syntax::print(values).replace(' ', "") == "0,1"
            {
                self.note(name, weight::STATED, Property::Is(Class::Scalar));
                self.note(
                    name,
                    weight::STATED,
                    Property::Values(Values::Integer("0".into(), "1".into())),
                );
            }
            return;
        };
        let is_positive = sub.iter().chain(sup).next().is_some_and(|node| {
            rows::is_sign(node) || rows::has_separator(std::slice::from_ref(node))
        });
        let mut sizes =
            if sup.is_empty() || rows::is_sign(&sup[0]) { Vec::new() } else { written::sizes(sup) };
        if stem.unaccented() == Some('C')
            && stem.letter().is_some_and(|it| it.font == Font::DoubleStruck)
        {
            self.note(name, weight::STATED, Property::Complex);
        }
        match stem.unaccented() {
            Some('R' | 'C' | 'F' | 'K' | 'ℜ') if is_positive => {
                self.note(name, weight::STATED, Property::Values(Values::Positive))
            }
            // It outweighs only the custom that `σ` is positive.
            Some('R') if sizes.is_empty() => {
                self.note(name, weight::DEFAULT, Property::Values(Values::Real))
            }
            Some('R' | 'C' | 'F' | 'K' | 'ℜ') => {}
            Some('S') if sizes.len() == 1 && is_capital(&name.stem) => {
                sizes.push(sizes[0].clone());
                self.matrix(
                    name,
                    weight::STATED,
                    if is_positive { Values::Spd } else { Values::Symmetric },
                );
            }
            _ => return,
        }
        for (name, property) in sized(name, &sizes) {
            self.note(&name, weight::STATED, property);
        }
    }

    /// A normal variable is a vector if its covariance is a matrix.
    fn distributed(&mut self, name: &Name, law: &[Node]) {
        let covariance = normal_arguments(law).and_then(|arguments| arguments.last().copied());
        if let Some(covariance) = covariance {
            let is_matrix =
                covariance.iter().filter_map(Head::of).any(|head| is_capital(&head.stem));
            self.note(
                name,
                weight::LIKELY * 1.6,
                Property::Is(if is_matrix { Class::Vector } else { Class::Scalar }),
            );
        }
    }

    /// `x = (x_1, …, x_D)`, `A = A^\top`, and `i = 1, …, N`.
    fn spelled_out(&mut self, name: &Name, right: &[Node]) {
        if let [.., dots, _, last] = right
            && rows::is_mark(dots, Mark::Dots)
            && let Some(size) = lone_name(std::slice::from_ref(last))
            && rows::has_separator(right)
        {
            self.note(&size, weight::SHOWN, Property::Is(Class::Size));
        }
        let [only] = right else { return };
        if name_in(only).is_some_and(|(other, power)| {
            other == *name && matches!(power, [mark] if rows::is_transpose(mark))
        }) {
            self.matrix(name, weight::STATED, Values::Symmetric);
        }
        match written::typical_entry(name, only) {
            Some(2) => self.note(name, weight::STATED, Property::Is(Class::Matrix)),
            Some(_) => self.note(name, weight::SHOWN, Property::NoScalar),
            None => {}
        }
        let Some(items) = listed(only) else { return };
        let last = items.last().and_then(|item| item.first()).and_then(Head::of);
        let are_scalars =
            last.as_ref().is_some_and(|head| !head.stem.is_heavy() && !is_capital(&head.stem));
        if are_scalars
            && (!is_capital(&name.stem) || !name.stem.is_heavy())
            && last.as_ref().is_some_and(|head| head.stem.unaccented() == name.stem.unaccented())
        {
            let size = last
                .and_then(|head| {
                    rows::index_parts(head.sub).last().map(|part| written::sizes(part))
                })
                .unwrap_or_default();
            for (name, property) in
                sized(name, &size).into_iter().filter(|_| matches!(size[..], [Size::Named(_)]))
            {
                self.note(&name, weight::SHOWN, property);
            }
        }
    }

    fn row(&mut self, row: &[Node]) {
        for (at, node) in row.iter().enumerate() {
            let (base, sub, sup) = rows::unscripted(node);
            match base {
                Kind::Letter(_) => self.letter(node, row[..at].last(), &row[at + 1..]),
                Kind::Word(word) => self.operator(word, &row[..at], &row[at + 1..]),
                Kind::Mark(Mark::Sum | Mark::Product) => self.sizes(sup),
                Kind::Fraction(_, below) => self.scalars(below, weight::LIKELY),
                Kind::Root { body, .. } => self.scalars(body, weight::HINTED),
                Kind::Bracket(delimiter, inside) => self.bracket(*delimiter, inside, sup),
                _ => {}
            }
            if let Some(arguments) = normal_arguments(&row[at..]) {
                self.normal(&arguments);
            }
            if !matches!(base, Kind::Mark(_))
                && meaning::marked_label_length(sup) == 0
                && (Head::of(node).is_none() || sup.len() > 1)
            {
                self.scalars(sup, weight::LIKELY);
            }
            let inner = node.rows().into_iter().filter(|inner| !std::ptr::eq(*inner, sub));
            inner.skip(usize::from(Head::of(node).is_some())).for_each(|inner| self.row(inner));
        }
    }

    fn is_transposing(&self, sup: &[Node]) -> bool {
        sup.last().is_some_and(|last| {
            rows::is_transpose(last)
                || (self.evidence.t_transposes
                    && sup.len() == 1
                    && rows::light_letter(last) == Some('t'))
                || (self.evidence.primes_transpose && rows::is_mark(last, Mark::Prime))
        })
    }

    fn letter(&mut self, node: &Node, before: Option<&Node>, after: &[Node]) {
        let Some((name, power)) = name_in(node) else { return };
        let is_called = Call::at(after).is_some_and(|call| meaning::holds_arguments(&call));
        let counts = self.evidence.calls.entry(Name::bare(name.stem.clone())).or_default();
        counts.0 += usize::from(is_called && !power.iter().any(rows::is_transpose));
        counts.1 += usize::from(Call::at(after).is_none());
        let exponent = rows::whole_number(power);
        if self.is_transposing(power) && !(is_called && rows::is_mark(&power[0], Mark::Prime)) {
            self.note(&name, weight::SHOWN, Property::Transposed);
            if after.get(..1).and_then(lone_name).is_some_and(|next| next == name) {
                self.note(&name, weight::SHOWN, Property::Gram);
            }
        } else if exponent == Some(-1) && is_capital(&name.stem) {
            self.note(&name, weight::LIKELY, Property::Is(Class::Matrix));
            self.note(&name, weight::LIKELY, Property::Square);
        } else if exponent.is_some() && !is_capital(&name.stem) && !is_called {
            self.note(&name, weight::SHOWN, Property::Is(Class::Scalar));
        } else if name.stem.light() == Some('I') {
            self.sizes(rows::unscripted(node).1);
        } else if !is_called
            && before.is_some_and(|before| self.awaits_matrix(before))
            && (is_capital(&name.stem) || after.first().is_none_or(|next| Head::of(next).is_none()))
        {
            self.note(&name, weight::HINTED * 1.5, Property::NoScalar);
        }
    }

    /// Whether the factor is one that a vector or a matrix usually follows.
    fn awaits_matrix(&self, node: &Node) -> bool {
        let (base, _, sup) = rows::unscripted(node);
        let is_inverted = rows::whole_number(sup) == Some(-1)
            && Head::of(node).is_some_and(|head| is_capital(&head.stem));
        !matches!(base, Kind::Mark(_)) && (self.is_transposing(sup) || is_inverted)
    }

    fn operator(&mut self, word: &str, before: &[Node], after: &[Node]) {
        let operand = Call::at(after).map_or(&after[..after.len().min(1)], |call| call.inside);
        match word.to_ascii_lowercase().as_str() {
            "det" | "tr" | "trace" => self.squares(operand, weight::SHOWN),
            "ln" | "log" if is_two_pi(operand) || is_two_pi(&after[..after.len().min(2)]) => {
                let factor = before.last().map(|node| match &node.kind {
                    Kind::Fraction(above, _) => above.as_slice(),
                    _ => std::slice::from_ref(node),
                });
                self.sizes(factor.unwrap_or_default());
            }
            "ln" | "log" => self.scalars(operand, weight::HINTED),
            _ => {}
        }
    }

    fn bracket(&mut self, delimiter: Delimiter, inside: &[Node], sup: &[Node]) {
        if is_two_pi(inside) {
            self.sizes(
                sup.first()
                    .and_then(|node| node.rows().first().copied())
                    .filter(|_| sup.len() == 1)
                    .unwrap_or(sup),
            );
        }
        match delimiter {
            Delimiter::Bars => self.squares(inside, weight::LIKELY),
            Delimiter::DoubleBars => self.vectors(inside),
            Delimiter::Angle if rows::has_separator(inside) => {
                rows::split(inside, Separator::Comma).for_each(|item| self.vectors(item))
            }
            _ if self.is_transposing(sup) && !rows::has_separator(inside) => self.vectors(inside),
            _ => {}
        }
    }

    /// Each term of the row is no scalar: so its only name, or else its last, is none.
    fn vectors(&mut self, row: &[Node]) {
        for term in rows::terms(row) {
            let factors = &term[usize::from(rows::is_sign(&term[0]))..];
            let has_heavy = factors.iter().filter_map(Head::of).any(|head| head.stem.is_heavy());
            if let Some((name, _)) = factors.last().and_then(name_in).filter(|_| !has_heavy) {
                self.note(
                    &name,
                    if factors.len() == 1 { weight::SHOWN } else { weight::HINTED * 1.5 },
                    Property::NoScalar,
                );
            }
        }
    }

    fn squares(&mut self, row: &[Node], weight: f32) {
        let names: Vec<_> = row
            .iter()
            .filter_map(name_in)
            .map(|(name, _)| name)
            .filter(|name| is_capital(&name.stem) && name.stem.light() != Some('N'))
            .collect();
        if let ([only], true) = (&names[..], row.len() == 1) {
            self.note(only, weight, Property::Is(Class::Matrix));
            self.note(only, weight, Property::Square);
        }
    }

    /// The names in a row that is scalar arithmetic and nothing else.
    fn scalars(&mut self, row: &[Node], weight: f32) {
        let is_matrix_algebra = |node: &Node| {
            let (base, _, sup) = rows::unscripted(node);
            matches!(
                base,
                Kind::Word(_)
                    | Kind::Separator(_)
                    | Kind::Mark(Mark::Partial | Mark::Top)
                    | Kind::Bracket(Delimiter::Bars | Delimiter::DoubleBars | Delimiter::Angle, _)
            ) || self.is_transposing(sup)
                || Head::of(node).is_some_and(|head| {
                    head.stem.is_heavy()
                        || head.stem.light() == Some('d')
                            && row.len() > 1
                            && std::ptr::eq(node, &row[0])
                })
        };
        if self.is_transposing(row) || rows::any(row, &mut |node| is_matrix_algebra(node)) {
            return;
        }
        for (at, node) in row.iter().enumerate() {
            match (name_in(node), &node.kind) {
                (Some((name, _)), _) => self.note(&name, weight, Property::Is(Class::Scalar)),
                (_, Kind::Fraction(above, _)) => self.scalars(above, weight),
                _ if at == 0 || Head::of(&row[at - 1]).is_none() => Call::at(&row[at..])
                    .into_iter()
                    .for_each(|call| self.scalars(call.inside, weight)),
                _ => {}
            }
        }
    }

    fn sizes(&mut self, row: &[Node]) {
        for name in row.iter().filter_map(name_in).map(|(name, _)| name) {
            let is_size = name
                .stem
                .light()
                .is_some_and(|letter| letter.is_ascii_alphabetic() && !"ij".contains(letter));
            if is_size {
                self.note(&name, weight::SHOWN, Property::Is(Class::Size));
            }
        }
    }

    fn normal(&mut self, arguments: &[&[Node]]) {
        let Some((covariance, means)) = arguments.split_last() else { return };
        let factors = Call::at(covariance)
            .filter(|_| covariance.len() == 1)
            .map_or(*covariance, |call| call.inside);
        let names: Vec<_> = factors.iter().filter_map(name_in).collect();
        let capitals = names
            .iter()
            .filter(|(name, _)| is_capital(&name.stem) && name.stem.unaccented() != Some('N'))
            .count();
        if capitals <= 1
            && !factors.iter().any(rows::is_sign)
            && !names.iter().any(|(_, power)| self.is_transposing(power))
        {
            for (name, power) in &names {
                if is_capital(&name.stem) {
                    self.note(name, weight::LIKELY, Property::Square);
                }
                if rows::whole_number(power) != Some(2)
                    && (is_capital(&name.stem) || !name.stem.is_heavy())
                {
                    self.note(name, weight::SHOWN, Property::Values(Values::Positive));
                }
            }
        }
        let has_matrix = rows::any(covariance, &mut |node| {
            Head::of(node).is_some_and(|head| {
                is_capital(&head.stem)
                    && (head.stem.is_heavy()
                        || matches!(head.stem.unaccented(), Some('Σ' | 'Λ' | 'I')))
            })
        });
        for name in means.iter().filter_map(|mean| lone_name(mean)).filter(|_| has_matrix) {
            self.note(&name, weight::LIKELY * 1.6, Property::Is(Class::Vector));
        }
    }
}

fn is_two_pi(row: &[Node]) -> bool {
    row.len() == 2
        && rows::whole_number(&row[..1]) == Some(2)
        && rows::light_letter(&row[1]) == Some('π')
}

/// The arguments of the normal distribution that the row starts with.
fn normal_arguments(row: &[Node]) -> Option<Vec<&[Node]>> {
    let head = Head::of(row.first()?).filter(meaning::is_normal)?;
    let arguments = Call::at(&row[1..])?.arguments();
    (arguments.len() > 1
        && (head.stem.letter().is_none_or(|letter| letter.font != Font::Plain)
            || arguments.len() < 4))
        .then_some(arguments)
}

/// The matrix of `U^\top U = U U^\top` or of `U^\top = U^{-1}`.
fn orthogonal(left: &[Node], right: &[Node]) -> Option<Name> {
    let factors: Vec<_> = left.iter().chain(right).map(name_in).collect::<Option<_>>()?;
    let (name, _) = factors.first().filter(|(first, _)| factors.iter().all(|it| it.0 == *first))?;
    let mark = |(_, power): &(Name, &[Node])| match power {
        [] => '1',
        [only] if rows::is_transpose(only) => 'T',
        _ if rows::whole_number(power) == Some(-1) => '-',
        _ => '?',
    };
    let marks: String = factors.iter().map(mark).collect();
    (left.len() == right.len() && matches!(&*marks, "T11T" | "1TT1" | "T-" | "-T"))
        .then(|| name.clone())
}
