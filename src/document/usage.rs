//! Evidence from formulas: what is transposed is no scalar, a covariance is positive definite,
//! and `\in \mathbb{R}^{N \times M}` says it outright.

use super::evidence::Evidence;
use super::transposes::Transposes;
use crate::alphabet::{Delimiter, Font, Mark, Sign};
use crate::facts::kinds::{sized, weight};
use crate::facts::{Fact, Kind, Property};
use crate::infer::Class;
use crate::outline::{Formula, Outline, Position};
use crate::source::Values;
use crate::term::written::{self, Size, is_capital, listed, lone_name, name_in};
use crate::term::{Call, Form, Head, Name, Pieces, Stem, Term, scripts, statistics};

/// What the formulas show of their names. How names are called and transposed goes into `evidence`.
pub fn gather(outline: &Outline, evidence: &mut Evidence) -> Vec<Fact<Kind>> {
    let spelling = Transposes::of(outline);
    (evidence.primes_transpose, evidence.t_transposes) = (spelling.are_primes(), spelling.are_t());
    let mut facts = Vec::new();
    for formula in &outline.formulas {
        Walk { at: formula.at, facts: &mut facts, evidence }.formula(formula);
    }
    facts
}

struct Walk<'w> {
    at: Position,
    facts: &'w mut Vec<Fact<Kind>>,
    evidence: &'w mut Evidence,
}

impl Walk<'_> {
    fn note(&mut self, name: &Name, weight: f32, claim: Property) {
        self.facts.push(Fact::kind(*name, self.at, weight, claim));
    }

    fn formula(&mut self, formula: &Formula) {
        for chain in &formula.chains {
            for (left, sign, right) in chain.pairs() {
                if let Some(name) = orthogonal(left.term.factors(), right.term.factors())
                    .filter(|_| sign == Sign::Equal)
                {
                    self.matrix(&name, weight::STATED, Values::Orthogonal);
                }
                for name in left.term.list().iter().filter_map(lone_name) {
                    self.relation(&name, sign, &right.term);
                }
            }
            for side in chain.sides.iter().skip(usize::from(chain.resumes)) {
                if lone_name(&side.term).is_none() {
                    self.walk(&side.term);
                }
            }
        }
    }

    fn relation(&mut self, name: &Name, sign: Sign, right: &Term) {
        let is_zero = written::is_zero(right);
        if is_zero && matches!(sign, Sign::AtLeast | Sign::SucceedsOrEqual) {
            self.note(name, weight::STATED, Property::MayVanish);
        }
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

    fn membership(&mut self, name: &Name, set: &Term) {
        let Some(Head { stem, sub, sup, .. }) = Head::of(set) else {
            if let Some(values) = set.inside(Delimiter::Curly)
                && values.list().iter().map(Term::whole_number).eq([Some(0), Some(1)])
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
        let first = [sub].into_iter().chain(sup).flat_map(Term::pieces).next();
        let is_positive = first.is_some_and(|it| it.is_sign() || it.has_separator());
        let mut sizes = if sup.is_empty() || sup[0].is_sign() {
            Vec::new()
        } else {
            written::sizes(&sup.joined())
        };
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
    fn distributed(&mut self, name: &Name, law: &Term) {
        let covariance =
            normal_arguments(law.factors()).and_then(|arguments| arguments.last().copied());
        if let Some(covariance) = covariance {
            let is_matrix = written::on_line(covariance)
                .into_iter()
                .filter_map(Head::of)
                .any(|head| is_capital(&head.stem));
            self.note(
                name,
                weight::LIKELY * 1.6,
                Property::Is(if is_matrix { Class::Vector } else { Class::Scalar }),
            );
        }
    }

    /// `x = (x_1, …, x_D)`, `A = A^\top`, and `i = 1, …, N`.
    fn spelled_out(&mut self, name: &Name, right: &Term) {
        if let [.., dots, _, last] = &right.pieces()[..]
            && dots.is_mark(Mark::Dots)
            && let Some(size) = lone_name(last)
            && right.has_separator()
        {
            self.note(&size, weight::SHOWN, Property::Is(Class::Size));
        }
        if name_in(right).is_some_and(|(other, power)| {
            other == *name && matches!(power, [mark] if mark.is_transpose())
        }) {
            self.matrix(name, weight::STATED, Values::Symmetric);
        }
        match written::typical_entry(name, right) {
            Some(2) => self.note(name, weight::STATED, Property::Is(Class::Matrix)),
            Some(_) => self.note(name, weight::SHOWN, Property::NoScalar),
            None => {}
        }
        let Some(items) = listed(right) else { return };
        let last = items
            .last()
            .and_then(|item| written::on_line(item).first().copied())
            .and_then(Head::of);
        let are_scalars =
            last.as_ref().is_some_and(|head| !head.stem.is_heavy() && !is_capital(&head.stem));
        if are_scalars
            && (!is_capital(&name.stem) || !name.stem.is_heavy())
            && last.as_ref().is_some_and(|head| head.stem.unaccented() == name.stem.unaccented())
        {
            let size = last
                .and_then(|head| scripts::index_parts(head.sub).last().map(written::sizes))
                .unwrap_or_default();
            for (name, property) in
                sized(name, &size).into_iter().filter(|_| matches!(size[..], [Size::Named(_)]))
            {
                self.note(&name, weight::SHOWN, property);
            }
        }
    }

    fn walk(&mut self, term: &Term) {
        let factors = term.factors();
        for (at, factor) in factors.iter().enumerate() {
            let ((base, sub, sup), before) = (factor.unscripted(), factors[..at].last());
            match (base.form(), base.children()) {
                (Form::Name(Stem::Letter(_)), _) => self.letter(factor, before, &factors[at + 1..]),
                (Form::Apply, [function, operand]) => self.function(function, operand, before),
                (Form::Mark(Mark::Sum | Mark::Product), _) => self.sizes(sup),
                (Form::Fraction, [_, below]) => self.scalars(below, weight::LIKELY),
                (Form::Root, [_, body]) => self.scalars(body, weight::HINTED),
                (Form::Bracket(delimiter), [inside]) => self.bracket(delimiter, inside, sup),
                (Form::Derivative { .. }, [_, first, second, ..]) if first == second => {
                    if let Some(name) = lone_name(first).filter(|it| !is_capital(&it.stem)) {
                        self.note(&name, weight::SHOWN, Property::Is(Class::Scalar));
                    }
                }
                _ => {}
            }
            if let Some(arguments) = normal_arguments(&factors[at..]) {
                self.normal(&arguments);
            }
            if !sup.is_empty()
                && !matches!(base.form(), Form::Mark(_))
                && scripts::marked_label_length(sup) == 0
            {
                let power = sup.joined();
                if Head::of(factor).is_none() || written::on_line(&power).len() > 1 {
                    self.scalars(&power, weight::LIKELY);
                }
            }
            written::parts(factor).iter().filter(|it| !it.is(sub)).for_each(|it| self.walk(it));
        }
    }

    fn is_transposing(&self, sup: &[Term]) -> bool {
        sup.last().is_some_and(|last| {
            last.is_transpose()
                || (self.evidence.t_transposes
                    && sup.len() == 1
                    && last.light_letter() == Some('t'))
                || (self.evidence.primes_transpose && last.is_mark(Mark::Prime))
        })
    }

    fn letter(&mut self, factor: &Term, before: Option<&Term>, after: &[Term]) {
        let Some((name, power)) = name_in(factor) else { return };
        let is_called = Call::at(after).is_some_and(|call| call.holds_arguments());
        let counts = self.evidence.calls.entry(Name::bare(name.stem)).or_default();
        counts.0 += usize::from(is_called && !power.iter().any(Term::is_transpose));
        counts.1 += usize::from(Call::at(after).is_none());
        let exponent = power.whole_number();
        let is_last =
            after.first().is_none_or(|it| Head::of(it.operator_head().unwrap_or(it)).is_none());
        if self.is_transposing(power) && !(is_called && power[0].is_mark(Mark::Prime)) {
            self.note(&name, weight::SHOWN, Property::Transposed);
            if after.first().and_then(lone_name) == Some(name) {
                self.note(&name, weight::SHOWN, Property::Gram);
            }
        } else if exponent == Some(-1) && is_capital(&name.stem) {
            self.note(&name, weight::LIKELY, Property::Is(Class::Matrix));
            self.note(&name, weight::LIKELY, Property::Square);
        } else if exponent.is_some() && !is_capital(&name.stem) && !is_called {
            self.note(&name, weight::SHOWN, Property::Is(Class::Scalar));
        } else if name.stem.light() == Some('I') {
            // The subscript of an indicator is a condition.
            let sub = factor.unscripted().1;
            if !sub.any(&mut Term::has_relation) {
                self.sizes(sub.factors());
            }
        } else if let [identity] = after
            && identity.light_letter() == Some('I')
            && before.is_none_or(|it| it.is_sign() || it.is_number())
        {
            self.note(&name, weight::HINTED, Property::Is(Class::Scalar));
        } else if !is_called
            && before.is_some_and(|before| self.awaits_matrix(before))
            && (is_capital(&name.stem) || is_last)
        {
            self.note(&name, weight::HINTED * 1.5, Property::NoScalar);
        }
    }

    /// Whether the factor is one that a vector or a matrix usually follows.
    fn awaits_matrix(&self, factor: &Term) -> bool {
        let last = written::on_line(factor).pop().unwrap_or(factor);
        let (base, _, sup) = last.unscripted();
        let is_inverted = sup.whole_number() == Some(-1)
            && Head::of(last).is_some_and(|head| is_capital(&head.stem));
        !matches!(base.form(), Form::Mark(_)) && (self.is_transposing(sup) || is_inverted)
    }

    fn function(&mut self, function: &Term, operand: &Term, before: Option<&Term>) {
        let Some(first) = written::on_line(operand).into_iter().next() else { return };
        let argument = Call::of(first).map_or(first, |call| call.inside);
        match &*function.word().unwrap_or_default().to_ascii_lowercase() {
            "det" | "tr" | "trace" => self.square(argument, weight::SHOWN),
            "ln" | "log"
                if is_two_pi(argument.factors())
                    || operand.factors().get(..2).is_some_and(is_two_pi) =>
            {
                let count = before
                    .map(|it| if it.form() == Form::Fraction { &it.children()[0] } else { it });
                self.sizes(count.map_or(&[], Term::factors));
            }
            "ln" | "log" => self.scalars(argument, weight::HINTED),
            _ => {}
        }
    }

    fn bracket(&mut self, delimiter: Delimiter, inside: &Term, sup: &[Term]) {
        if is_two_pi(inside.factors()) {
            self.sizes(match sup {
                [only] if only.form() != Form::Sum => only.children().get(..1).unwrap_or(sup),
                _ => sup,
            });
        }
        match delimiter {
            Delimiter::Bars => self.square(inside, weight::LIKELY),
            Delimiter::DoubleBars => self.vectors(inside),
            Delimiter::Angle if inside.has_separator() => {
                inside.list().iter().for_each(|it| self.vectors(it))
            }
            _ if self.is_transposing(sup) && !inside.has_separator() => self.vectors(inside),
            _ => {}
        }
    }

    /// Each term of the sum is no scalar: so its only name, or else its last, is none.
    fn vectors(&mut self, sum: &Term) {
        for term in sum.terms() {
            let factors = written::on_line(term).split_off(term.signed().0.len());
            let has_heavy =
                factors.iter().copied().filter_map(Head::of).any(|head| head.stem.is_heavy());
            if let Some((name, _)) =
                factors.last().copied().and_then(name_in).filter(|_| !has_heavy)
            {
                let weight = if factors.len() == 1 { weight::SHOWN } else { weight::HINTED * 1.5 };
                self.note(&name, weight, Property::NoScalar);
            }
        }
    }

    fn square(&mut self, term: &Term, weight: f32) {
        if let Some((name, _)) = name_in(term)
            && is_capital(&name.stem)
            && name.stem.light() != Some('N')
        {
            self.note(&name, weight, Property::Is(Class::Matrix));
            self.note(&name, weight, Property::Square);
        }
    }

    /// The names in a term that is scalar arithmetic and nothing else.
    fn scalars(&mut self, term: &Term, weight: f32) {
        let mut is_matrix_algebra = |part: &Term| {
            part.has_separator()
                || matches!(
                    part.form(),
                    Form::Name(Stem::Word(_))
                        | Form::Derivative { .. }
                        | Form::Evaluated
                        | Form::Mark(Mark::Partial | Mark::Top)
                        | Form::Bracket(Delimiter::Bars | Delimiter::DoubleBars | Delimiter::Angle)
                )
                || self.is_transposing(part.unscripted().2)
                || part.stem().is_some_and(|it| it.is_heavy())
        };
        let line = written::on_line(term);
        let is_differential =
            matches!(line[..], [d, _, ..] if d.unscripted().0.light_letter() == Some('d'));
        if is_differential
            || self.is_transposing(&term.pieces())
            || term.any(&mut is_matrix_algebra)
        {
            return;
        }
        for (at, factor) in line.iter().enumerate() {
            match (name_in(factor), factor.form(), Call::of(factor)) {
                (Some((name, _)), ..) => self.note(&name, weight, Property::Is(Class::Scalar)),
                (_, Form::Fraction, _) => self.scalars(&factor.children()[0], weight),
                (.., Some(call)) if at == 0 || Head::of(line[at - 1]).is_none() => {
                    self.scalars(call.inside, weight)
                }
                _ => {}
            }
        }
    }

    fn sizes(&mut self, parts: &[Term]) {
        for (name, _) in parts.iter().flat_map(written::on_line).filter_map(name_in) {
            if name.stem.light().is_some_and(|it| it.is_ascii_alphabetic() && !"ij".contains(it)) {
                self.note(&name, weight::SHOWN, Property::Is(Class::Size));
            }
        }
    }

    fn normal(&mut self, arguments: &[&Term]) {
        let Some((&covariance, means)) = arguments.split_last() else { return };
        let factors = written::on_line(Call::of(covariance).map_or(covariance, |call| call.inside));
        let names: Vec<_> = factors.iter().copied().filter_map(name_in).collect();
        let capitals = names
            .iter()
            .filter(|(name, _)| is_capital(&name.stem) && name.stem.unaccented() != Some('N'))
            .count();
        if capitals <= 1
            && !factors.iter().any(|it| it.is_sign())
            && !names.iter().any(|(_, power)| self.is_transposing(power))
        {
            for (name, power) in &names {
                if is_capital(&name.stem) {
                    self.note(name, weight::LIKELY, Property::Square);
                }
                if power.whole_number() != Some(2)
                    && (is_capital(&name.stem) || !name.stem.is_heavy())
                {
                    self.note(name, weight::SHOWN, Property::Values(Values::Positive));
                }
            }
        }
        let has_matrix = written::heads(covariance).iter().any(|Head { stem, .. }| {
            is_capital(stem)
                && (stem.is_heavy() || matches!(stem.unaccented(), Some('Σ' | 'Λ' | 'I')))
        });
        for name in means.iter().filter_map(|mean| lone_name(mean)).filter(|_| has_matrix) {
            self.note(&name, weight::LIKELY * 1.6, Property::Is(Class::Vector));
        }
    }
}

fn is_two_pi(factors: &[Term]) -> bool {
    matches!(factors, [two, pi] if two.whole_number() == Some(2) && pi.light_letter() == Some('π'))
}

/// The arguments of the normal distribution that the factors start with.
fn normal_arguments(factors: &[Term]) -> Option<Vec<&Term>> {
    let head = Head::of(factors.first()?).filter(statistics::is_normal)?;
    let arguments = Call::at(&factors[1..])?.arguments();
    let is_plain = head.stem.letter().is_some_and(|letter| letter.font == Font::Plain);
    (arguments.len() > 1 && (!is_plain || arguments.len() < 4)).then_some(arguments)
}

/// The matrix of `U^\top U = U U^\top` or of `U^\top = U^{-1}`.
fn orthogonal(left: &[Term], right: &[Term]) -> Option<Name> {
    let factors: Vec<_> = left.iter().chain(right).map(name_in).collect::<Option<_>>()?;
    let (name, _) = factors.first().filter(|(first, _)| factors.iter().all(|it| it.0 == *first))?;
    let mark = |(_, power): &(Name, &[Term])| match power {
        [] => '1',
        [only] if only.is_transpose() => 'T',
        _ if power.whole_number() == Some(-1) => '-',
        _ => '?',
    };
    let marks: String = factors.iter().map(mark).collect();
    (left.len() == right.len() && matches!(&*marks, "T11T" | "1TT1" | "T-" | "-T")).then_some(*name)
}
