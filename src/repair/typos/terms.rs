//! Slips between factors and terms: signs, coefficients, order, and what is missing or extra.

use super::{Effect, Planter, Slip, at, probability_at};
use crate::meaning::rows::{self, whole_number};
use crate::repair::spelling::{Parts, is_operator, is_transpose, script_span, squeezed};
use crate::syntax::{self, Font, Kind, Mark, Node, Operator, Span};

const HALF: &str = r"\frac{1}{2}";
/// The extra cost of a coefficient in the middle of a product, where people write only a fraction.
const AFTER_A_FACTOR: i32 = 4;

fn sign_of(node: &Node) -> Option<Operator> {
    match node.kind {
        Kind::Operator(sign @ (Operator::Plus | Operator::Minus)) => Some(sign),
        _ => None,
    }
}

/// Whether the node stands for a value by itself.
pub fn is_factor(node: &Node) -> bool {
    let base = Parts::of(node).base;
    !matches!(
        base.kind,
        Kind::Operator(_) | Kind::Separator(_) | Kind::Mark(_) | Kind::Text(_) | Kind::Word(_)
    )
}

/// Whether the node binds the variable after it, as `\partial` and an upright `d` do.
pub fn is_differential(node: &Node) -> bool {
    match &Parts::of(node).base.kind {
        Kind::Letter(letter) => letter.symbol == 'd' && letter.font == Font::Roman,
        kind => matches!(kind, Kind::Mark(Mark::Partial | Mark::Nabla)),
    }
}

/// The terms of a row, each with its sign; separators end terms too.
pub fn terms(row: &[Node]) -> impl Iterator<Item = &[Node]> {
    let lists = row.split(|node| matches!(node.kind, Kind::Separator(_)));
    lists.flat_map(|list| list.chunk_by(|_, next| sign_of(next).is_none()))
}

/// The `k` of `x^{(k)}`.
fn label_in_brackets(script: &[Node]) -> Option<&[Node]> {
    let [Node { kind: Kind::Bracket(_, inside), .. }] = script else { return None };
    (inside.len() == 1).then_some(inside)
}

impl Planter<'_> {
    pub(super) fn row(&mut self, row: &[Node]) {
        let outer = self.term;
        let all: Vec<&[Node]> = terms(row).collect();
        for (place, &term) in all.iter().enumerate() {
            self.term = Span::of(term);
            // A macro may repeat or reorder its arguments, and then the term is no stretch of text.
            if !term.is_sorted_by_key(|node| node.span.start) {
                term.iter().for_each(|node| self.inside(node));
                continue;
            }
            let factors = &term[usize::from(sign_of(&term[0]).is_some())..];
            self.with_effect(Some(Effect::Scale(self.term, -1, 1)), |it| it.sign(term));
            self.lost_sign(term);
            self.coefficients(factors);
            self.neighbours(factors);
            self.missing_and_extra(factors);
            if let Some(last) = factors.last() {
                self.misplaced_closer(last, all.get(place + 1).copied());
            }
            if all.len() > 1 {
                self.with_effect(Some(Effect::Scale(self.term, 0, 1)), |it| {
                    it.remove(Slip::Term, 0, it.term, it.term)
                });
            }
            for (index, node) in factors.iter().enumerate() {
                self.conditions(&factors[index..]);
                // The arguments of a probability are events, which only other events can replace.
                if probability_at(&factors[index..]).is_some() {
                    continue;
                }
                if let Some(call) =
                    index.checked_sub(1).and_then(|at| probability_at(&factors[at..]))
                {
                    self.events(&call);
                    self.scripts(node);
                    continue;
                }
                let first = self.typos.len();
                self.factor(node, &factors[index + 1..]);
                // Nobody differentiates by an inverse, but that can undo a faulty chain rule.
                if index > 0 && is_differential(&factors[index - 1]) {
                    let own = self.typos.split_off(first).into_iter();
                    self.typos.extend(own.filter(|typo| typo.slip != Slip::Inverse));
                }
                self.inside(node);
            }
        }
        self.term = outer;
        self.groupings(&all);
    }

    /// An exponent is a row like any other, but a lone token needs braces before it can grow.
    pub(super) fn exponent(&mut self, node: &Node, sup: &[Node]) {
        let Some(script) = script_span(node, sup, self.text) else { return };
        let first = self.typos.len();
        let written = self.source(script);
        let is_whole = matches!(sup, [Node { kind: Kind::Number(_), .. }]);
        if let Some(label) = label_in_brackets(sup) {
            self.indices(node, label);
        } else if written.starts_with("^{") && syntax::print(sup) != "-1" && !is_whole {
            self.row(sup);
        } else if let Some(token) = written.strip_prefix('^').filter(|_| sup.len() == 1) {
            let token = if is_whole { self.source(sup[0].span) } else { token };
            self.replace(Slip::Sign, 2, node.span, script, &format!("^{{-{token}}}"));
            if !matches!(sup[0].kind, Kind::Number(_)) {
                self.replace(Slip::Two, 3, node.span, script, &format!("^{{{token}/2}}"));
            }
            self.indices(node, sup);
        }
        self.swap_power(node, sup, script);
        for typo in &mut self.typos[first..] {
            typo.site = typo.site.join(node.span);
        }
    }

    /// `a^b` for `b^a`.
    fn swap_power(&mut self, node: &Node, sup: &[Node], script: Span) {
        let is_name = |node| matches!(Parts::of(node).base.kind, Kind::Letter(_));
        if let [exponent] = sup
            && is_name(node)
            && is_name(exponent)
            && script.end == node.span.end
        {
            let base = self.source(Span::new(node.span.start, script.start));
            let swapped = format!("{}^{{{base}}}", self.source(exponent.span));
            self.replace(Slip::Order, 1, node.span, node.span, &swapped);
        }
    }

    fn sign(&mut self, term: &[Node]) {
        let (first, site) = (&term[0], Span::of(term));
        let written = self.source(first.span).rfind(['+', '-', '−']);
        let (Some(sign), Some(offset)) = (sign_of(first), written) else {
            let minus = if self.text[..site.start].ends_with(' ') { "- " } else { "-" };
            let is_digit = matches!(term, [Node { kind: Kind::Number(_), .. }]);
            return self.replace(
                Slip::Sign,
                if is_digit { 6 } else { 2 },
                site,
                at(site.start),
                minus,
            );
        };
        let start = first.span.start + offset;
        let span = Span::new(start, self.text.ceil_char_boundary(start + 1));
        if sign == Operator::Minus && self.opens_row(start) {
            self.remove(Slip::Sign, 0, site, span);
        } else {
            self.replace(Slip::Sign, 0, site, span, if sign == Operator::Plus { "-" } else { "+" });
        }
    }

    fn opens_row(&self, offset: usize) -> bool {
        let before = self.text[..offset].trim_end();
        before.is_empty() || before.ends_with(['=', '{', '(', '[', '\'', '"', ','])
    }

    /// A sign between what should be two factors.
    fn lost_sign(&mut self, term: &[Node]) {
        let first = &term[0];
        let written = sign_of(first).and_then(|_| self.source(first.span).rfind(['+', '-', '−']));
        if let Some(start) =
            written.map(|offset| first.span.start + offset).filter(|at| !self.opens_row(*at))
        {
            self.remove(
                Slip::Operator,
                0,
                self.term,
                Span::new(start, self.text.ceil_char_boundary(start + 1)),
            );
        }
    }

    /// The effect of a coefficient at `offset`, if that multiplies the whole term.
    fn scaling(&self, factors: &[Node], offset: usize, by: (i64, u64)) -> Option<Effect> {
        let passes = |node: &Node| {
            is_factor(node) || matches!(Parts::of(node).base.kind, Kind::Mark(Mark::Sum))
        };
        let mut before = factors.iter().take_while(|node| node.span.start < offset);
        before.all(passes).then_some(Effect::Scale(self.term, by.0, by.1))
    }

    pub(super) fn rescale(&mut self, term: &[Node], (mut above, mut below): (i64, i64)) {
        let factors = &term[usize::from(sign_of(&term[0]).is_some())..];
        let Some(first) = factors.first() else { return };
        let written = match &first.kind {
            Kind::Fraction(a, b) => whole_number(a).zip(whole_number(b)),
            _ => whole_number(&factors[..1]).zip(Some(1)),
        };
        if let Some((a, b)) = written {
            (above, below) = (above * a, below * b);
        }
        let common =
            (1..=below.min(999)).rev().find(|it| above % it == 0 && below % it == 0).unwrap_or(1);
        let text = match (above / common, below / common) {
            (1, 1) if factors.len() > 1 => String::new(),
            (whole, 1) => whole.to_string(),
            (above, below) => format!(r"\frac{{{above}}}{{{below}}}"),
        };
        let start = first.span.start;
        match written {
            Some(_) => self.replace(Slip::Number, 2, self.term, first.span, &text),
            None => self.replace(Slip::Factor, -2, self.term, at(start), &self.apart(&text, start)),
        }
    }

    /// A term of a row nearby that this side lacks.
    pub(super) fn missing_terms(&mut self, row: &[Node], span: Span) {
        let own = squeezed(self.source(span));
        let last = terms(row).last().map_or(span, Span::of);
        for term in self.model.habits.terms.iter().filter(|term| !own.contains(&squeezed(term))) {
            for sign in ["+", "-"] {
                self.replace(Slip::Term, 0, last, at(span.end), &format!(" {sign} {term}"));
            }
        }
    }

    fn coefficients(&mut self, factors: &[Node]) {
        if factors.first().is_some_and(|it| is_differential(it) && !rows::is_mark(it, Mark::Nabla))
        {
            return;
        }
        let site = self.term;
        let mut places = vec![(factors.first().map_or(site.end, |first| first.span.start), 0)];
        for pair in factors.windows(2).filter(|pair| !is_differential(&pair[0])) {
            let extra = if is_factor(&pair[0]) { AFTER_A_FACTOR } else { 1 };
            places.push((pair[1].span.start, extra));
        }
        if factors.last().is_some_and(|last| !is_factor(last) && !is_differential(last)) {
            places.push((site.end, 1));
        }
        for (offset, extra) in places {
            let is_before_digit =
                self.text[offset..].starts_with(|next: char| next.is_ascii_digit());
            let is_after_digit = self.text[..offset].ends_with(|last: char| last.is_ascii_digit());
            // Before a plain number, a wrong digit says the same.
            let is_before_power = factors
                .iter()
                .any(|it| it.span.start == offset && matches!(it.kind, Kind::Scripted { .. }));
            if (!is_before_digit || is_before_power) && !is_after_digit && extra < AFTER_A_FACTOR {
                let two =
                    if is_before_digit { r"2 \cdot ".into() } else { self.apart("2", offset) };
                self.with_effect(self.scaling(factors, offset, (2, 1)), |it| {
                    it.replace(Slip::Two, extra, site, at(offset), &two)
                });
            }
            if !is_before_digit {
                self.with_effect(self.scaling(factors, offset, (1, 2)), |it| {
                    it.replace(Slip::Two, extra, site, at(offset), &it.apart(HALF, offset))
                });
            }
        }
        for node in factors.iter().filter(|_| factors.len() > 1) {
            let is_number = matches!(node.kind, Kind::Number(_) | Kind::Fraction(..));
            if is_number && matches!(syntax::print(std::slice::from_ref(node)).as_str(), "2" | HALF)
            {
                let by = if matches!(node.kind, Kind::Number(_)) { (1, 2) } else { (2, 1) };
                self.with_effect(self.scaling(factors, node.span.start, by), |it| {
                    it.remove(Slip::Two, 0, site, node.span)
                });
            }
        }
        if let [only] = factors
            && matches!(only.kind, Kind::Letter(_) | Kind::Bracket(..))
        {
            let halved = format!(r"\frac{{{}}}{{2}}", self.source(only.span));
            self.with_effect(Some(Effect::Scale(site, 1, 2)), |it| {
                it.replace(Slip::Two, 3, site, only.span, &halved)
            });
        }
    }

    fn neighbours(&mut self, factors: &[Node]) {
        for pair in factors.windows(2) {
            let [first, second] = pair else { continue };
            let site = Span::of(pair);
            if is_operator(first) && syntax::print(&pair[..1]) == syntax::print(&pair[1..]) {
                self.remove(Slip::Operator, -4, self.term, second.span);
            }
            if !is_factor(first) || first.span.end > second.span.start {
                continue;
            }
            for sign in ["+", "-"] {
                let offset = second.span.start;
                let spaced = if first.span.end < offset { format!("{sign} ") } else { sign.into() };
                // Nobody writes a number after a factor.
                let slip = if matches!(second.kind, Kind::Number(_)) {
                    Slip::Sign
                } else {
                    Slip::Operator
                };
                self.replace(slip, 0, site, at(offset), &spaced);
            }
            if is_factor(second) {
                self.swap(first, second);
            }
        }
        for triple in factors.windows(3) {
            if matches!(triple[1].kind, Kind::Operator(_)) {
                self.swap(&triple[0], &triple[2]);
            }
        }
        for (index, first) in factors.iter().enumerate() {
            factors[index + 1..].iter().take(4).for_each(|later| self.move_transpose(first, later));
        }
    }

    fn swap(&mut self, first: &Node, second: &Node) {
        let (a, b) = (self.source(first.span), self.source(second.span));
        let is_quotient = self.source(first.span.join(second.span)).contains('/');
        let is_in_one_group = !self
            .source(Span::new(first.span.end, second.span.start.max(first.span.end)))
            .contains(['{', '}']);
        if a != b && is_in_one_group && (self.model.has_matrices || is_quotient) {
            self.add(Slip::Order, 0, first.span, &[(first.span, b), (second.span, a)]);
        }
    }

    /// `x y^T` for `x^T y`.
    fn move_transpose(&mut self, first: &Node, second: &Node) {
        let (a, b) = (Parts::of(first), Parts::of(second));
        if !is_factor(first) || !is_factor(second) {
            return;
        }
        let mark = self.model.habits.transpose.as_str();
        if is_transpose(a.sup) && b.sup.is_empty() {
            if let Some(script) = script_span(first, a.sup, self.text) {
                self.add(
                    Slip::Transpose,
                    6,
                    first.span,
                    &[(script, ""), (at(second.span.end), mark)],
                );
            }
        } else if is_transpose(b.sup)
            && a.sup.is_empty()
            && let Some(script) = script_span(second, b.sup, self.text)
        {
            self.add(Slip::Transpose, 6, first.span, &[(at(first.span.end), mark), (script, "")]);
        }
    }

    fn missing_and_extra(&mut self, factors: &[Node]) {
        if !self.wants(Slip::Factor) || factors.is_empty() {
            return;
        }
        let (site, habits) = (self.term, self.model.habits);
        for node in factors.iter().filter(|_| factors.len() > 1) {
            let slip = if is_factor(node) { Slip::Factor } else { Slip::Operator };
            let effect = is_factor(node).then_some(Effect::Number(node.span, 1));
            self.with_effect(effect, |it| {
                it.remove(slip, if slip == Slip::Factor { -1 } else { 4 }, site, node.span)
            });
        }
        let starts = factors.iter().map(|node| node.span.start);
        let after_operators =
            factors.windows(2).filter(|pair| is_operator(Parts::of(&pair[0]).base));
        let scalar_places: Vec<usize> =
            starts.clone().take(1).chain(after_operators.map(|pair| pair[1].span.start)).collect();
        for offset in starts.filter(|&at| {
            !self.text[at..].starts_with(|it: char| it.is_ascii_digit()) || factors.len() > 1
        }) {
            let is_scalar_place = scalar_places.contains(&offset);
            let operators = habits.operators.iter().map(|text| (Slip::Operator, text));
            let numbers = habits
                .numbers
                .iter()
                .filter(|it| is_scalar_place && !matches!(it.as_str(), "0" | "1"));
            // A factor beside itself is a square, which is a slip of its own.
            let next = factors.partition_point(|node| node.span.start < offset);
            let beside = &factors[next.saturating_sub(1)..=next];
            let values = habits.factors.iter().filter(|word| {
                (is_scalar_place || self.model.has_matrices)
                    && beside.iter().all(|node| self.source(node.span) != word.as_str())
            });
            let words: Vec<_> =
                values.chain(numbers).map(|text| (Slip::Factor, text)).chain(operators).collect();
            for (slip, word) in words {
                let extra = i32::from(!is_scalar_place);
                let effect = self.scaling(factors, offset, (1, 1)).filter(|_| slip == Slip::Factor);
                let effect = effect.map(|_| Effect::Times(site, word.clone()));
                self.with_effect(effect, |it| {
                    it.replace(slip, extra, site, at(offset), &it.apart(word, offset))
                });
            }
        }
        let has_matrices = self.model.has_matrices;
        for word in habits.factors.iter().filter(|_| has_matrices) {
            let effect =
                self.scaling(factors, site.end, (1, 1)).map(|_| Effect::Times(site, word.clone()));
            self.with_effect(effect, |it| {
                it.replace(Slip::Factor, 1, site, at(site.end), &format!(" {word}"))
            });
        }
    }

    /// Slips of a whole side.
    pub(super) fn whole(&mut self, row: &[Node], span: Span) {
        self.term = span;
        for (offset, _) in self.source(span).match_indices('{') {
            let start = span.start + offset + 1;
            if self.text[start..span.end].trim_start().starts_with('}') {
                self.replace(Slip::Two, 0, span, at(start), HALF);
            }
        }
        if row.len() > 1 {
            let transposed = format!("){}", self.model.habits.transpose);
            for (slip, closer) in [(Slip::Inverse, ")^{-1}"), (Slip::Transpose, &transposed)] {
                self.add(slip, 8, span, &[(at(span.start), "("), (at(span.end), closer)]);
            }
        }
        if terms(row).count() > 1 {
            self.add(Slip::Sign, 8, span, &[(at(span.start), "-("), (at(span.end), ")")]);
        }
        self.replace(Slip::Constant, 0, span, at(span.end), r" + \mathrm{const}");
    }
}
