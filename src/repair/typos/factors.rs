//! Slips within one factor: its scripts, its name, its number.

use super::terms::{is_differential, is_factor};
use super::{Effect, Planter, Slip, at};
use crate::meaning::rows::Offset;
use crate::repair::spelling::{Parts, is_operator, is_transpose, script_span};
use crate::syntax::{self, Font, Kind, Letter, Mark, Node, Operator, Span};

/// Whether the node is the `\mathcal{N}` of `\mathcal{N}(x | m, S)`, which takes no exponent.
fn names_a_density(node: &Node, following: &[Node]) -> bool {
    let is_list = |next: &Node| match &Parts::of(next).base.kind {
        Kind::Bracket(_, inside) => inside.iter().any(|it| matches!(it.kind, Kind::Separator(_))),
        _ => false,
    };
    let is_name = match &node.kind {
        Kind::Letter(letter) => letter.font != Font::Plain || matches!(letter.symbol, 'p' | 'q'),
        kind => matches!(kind, Kind::Word(_)),
    };
    is_name && following.first().is_some_and(is_list)
}

fn raised(slip: Slip, node: &Node) -> Effect {
    match slip {
        Slip::Transpose => Effect::Transpose(node.span),
        Slip::Inverse => Effect::Raise(node.span, -1),
        _ => Effect::Raise(node.span, 2),
    }
}

impl Planter<'_> {
    pub(super) fn factor(&mut self, node: &Node, following: &[Node]) {
        let base = Parts::of(node).base;
        match &base.kind {
            Kind::Letter(letter) => self.names(node, letter),
            Kind::Number(digits) => self.number(base, digits, self.term, 1),
            Kind::Fraction(above, below) => self.fraction(base, above, below),
            Kind::Bracket(..) => self.without_brackets(node),
            Kind::Root { body, .. } => {
                self.replace(Slip::Square, 1, node.span, base.span, self.source(Span::of(body)));
            }
            _ => {}
        }
        let takes_scripts = is_factor(node)
            || matches!(base.kind, Kind::Word(_) | Kind::Mark(Mark::Partial | Mark::Nabla));
        if takes_scripts && !names_a_density(node, following) {
            self.scripts(node);
        }
    }

    pub(super) fn scripts(&mut self, node: &Node) {
        let Parts { base, sup, .. } = Parts::of(node);
        let transpose = self.model.habits.transpose.as_str();
        let is_capital = matches!(&base.kind, Kind::Letter(it) if it.symbol.is_uppercase());
        let square =
            if is_capital && self.model.has_matrices { Slip::MatrixSquare } else { Slip::Square };
        let usual = [(Slip::Transpose, transpose), (Slip::Inverse, "^{-1}"), (square, "^2")];
        let is_value = is_factor(node)
            && !is_differential(node)
            && !matches!(base.kind, Kind::Number(_) | Kind::Fraction(..));
        let usual = &usual[if is_value { 0 } else { 2 }..];
        if sup.is_empty() {
            let offset = self.superscript_place(node);
            let is_long = base.rows().iter().any(|row| row.len() > 1);
            let extra = match base.kind {
                Kind::Number(_) => 6,
                Kind::Root { .. } => 2,
                _ => i32::from(is_long),
            };
            for &(slip, script) in usual {
                let effect = raised(slip, node);
                self.with_effect(Some(effect), |it| {
                    it.replace(slip, extra, node.span, at(offset), script)
                });
            }
            if is_value {
                self.replace(Slip::Square, 6, node.span, at(offset), "^{1/2}");
            }
            for (letter, label) in &self.model.habits.labels {
                if matches!(&base.kind, Kind::Letter(own) if own == letter) {
                    self.replace(Slip::Decoration, 0, node.span, at(offset), label);
                }
            }
            return;
        }
        let present = match syntax::print(sup).as_str() {
            _ if is_transpose(sup) => Slip::Transpose,
            "-1" => Slip::Inverse,
            "2" => square,
            _ if matches!(sup[0].kind, Kind::Mark(_) | Kind::Bracket(..)) => Slip::Decoration,
            _ => Slip::Number,
        };
        let written = script_span(node, sup, self.text);
        if let Some(script) = written {
            let effect = (present != Slip::Decoration).then_some(Effect::Lower(node.span));
            self.with_effect(effect, |it| it.replace(present, 0, node.span, script, ""));
        }
        for &(slip, script) in usual.iter().filter(|(slip, _)| *slip != present) {
            let effect = raised(slip, node);
            let after_label = present == Slip::Decoration;
            self.with_effect(Some(effect), |it| it.outer_script(slip, node, script, after_label));
            if let Some(old) = written.filter(|_| present != Slip::Decoration) {
                self.replace(slip, 6, node.span, old, script);
            }
        }
    }

    fn superscript_place(&self, node: &Node) -> usize {
        let Parts { base, sub, .. } = Parts::of(node);
        let is_raised_first = matches!(&base.kind, Kind::Letter(letter) if self.model.habits.raised_first.contains(letter));
        match script_span(node, sub, self.text) {
            Some(subscript) if is_raised_first => subscript.start,
            _ => node.span.end,
        }
    }

    /// A second superscript, for which the first needs braces or, if it is a power, brackets.
    fn outer_script(&mut self, slip: Slip, node: &Node, script: &str, after_label: bool) {
        let written = self.source(node.span);
        let is_braced =
            written.starts_with('{') && Span::of(Parts::of(node).sup).end < node.span.end - 1;
        let (open, close, extra) = match (is_braced && written.ends_with("}}"), after_label) {
            _ if written.ends_with('\'') => ("", "", 0),
            (true, _) => ("", "", 0),
            (false, true) => ("{", "}", 0),
            (false, false) => ("(", ")", 4),
        };
        let closer = format!("{close}{script}");
        self.add(
            slip,
            extra,
            node.span,
            &[(at(node.span.start), open), (at(node.span.end), &closer)],
        );
    }

    /// Slips in a subscript or a limit: another index, size or number, or two indices exchanged.
    pub(super) fn indices(&mut self, node: &Node, script: &[Node]) {
        let is_plain = |letter: &Letter| !letter.bold && letter.symbol.is_ascii();
        let Parts { base, sup, .. } = Parts::of(node);
        // An exponent of one is no exponent, which is another edit.
        let least = if std::ptr::eq(script, sup) && !is_operator(base) { 2 } else { 0 };
        let mut letters = Vec::new();
        for index in script {
            match &index.kind {
                Kind::Number(digits) => self.number(index, digits, node.span, least),
                Kind::Operator(Operator::Plus | Operator::Minus) => {
                    let other = if self.source(index.span) == "+" { "-" } else { "+" };
                    self.replace(Slip::Index, 0, node.span, index.span, other);
                }
                Kind::Letter(letter) if is_plain(letter) => {
                    letters.push(index.span);
                    for name in self.model.habits.names.iter().filter(|name| name.is_near) {
                        let is_alike =
                            name.letter.symbol.is_lowercase() == letter.symbol.is_lowercase();
                        if is_plain(&name.letter) && name.index.is_empty() && name.letter != *letter
                        {
                            let extra = if is_alike { 0 } else { 3 };
                            self.replace(Slip::Index, extra, node.span, index.span, &name.base);
                        }
                    }
                }
                _ => {}
            }
        }
        if is_operator(base) && std::ptr::eq(script, sup) {
            self.bound(node, sup);
        }
        if let [first, second] = letters[..]
            && !is_operator(Parts::of(node).base)
            && (self.model.has_matrices || !"xyz".contains(self.source(first)))
        {
            let splices = [(first, self.source(second)), (second, self.source(first))];
            self.add(Slip::Index, -2, node.span, &splices);
        }
    }

    /// An upper limit that is off by one.
    fn bound(&mut self, node: &Node, limit: &[Node]) {
        let (Some(script), Some(Offset { from: Some(name), by })) =
            (script_span(node, limit, self.text), Offset::of(limit))
        else {
            return;
        };
        for step in ["", "-1", "+1"].into_iter().filter(|step| step.is_empty() != (by == 0)) {
            let limit = format!("^{{{}{step}}}", self.source(name.span));
            self.replace(Slip::Index, 1, node.span, script, &limit);
        }
    }

    /// Another number, not below `least`: a factor of zero would mend a link by emptying it.
    fn number(&mut self, node: &Node, digits: &str, site: Span, least: u64) {
        let Ok(value) = digits.parse::<u32>().map(u64::from) else { return };
        let near = [value + 1, value.saturating_sub(1), value * 2, value / 2, value + 2];
        let seen = self.model.habits.numbers.iter().filter_map(|number| number.parse().ok());
        let mut tried = vec![value];
        for other in near.into_iter().chain(seen) {
            // Only braces hold more than one digit in a script.
            let fits = other < 10 || !self.text[..node.span.start].ends_with(['^', '_']);
            if fits && other >= least && !tried.contains(&other) {
                let effect = i64::try_from(other).ok().map(|it| Effect::Number(node.span, it));
                self.with_effect(effect, |it| {
                    it.replace(Slip::Number, 0, site, node.span, &other.to_string())
                });
                tried.push(other);
            }
        }
    }

    fn fraction(&mut self, node: &Node, above: &[Node], below: &[Node]) {
        if above.is_empty() || below.is_empty() {
            return;
        }
        let (top, bottom) = (Span::of(above), Span::of(below));
        let (numerator, denominator) = (self.source(top), self.source(bottom));
        let is_simple = |row| super::terms::terms(row).count() == 1;
        if numerator == "1" && is_simple(below) {
            self.replace(
                Slip::Inverse,
                if denominator == "2" { 5 } else { 0 },
                node.span,
                node.span,
                denominator,
            );
        } else {
            let upside_down = [(top, denominator), (bottom, numerator)];
            self.with_effect(Some(Effect::Raise(node.span, -1)), |it| {
                it.add(Slip::Order, 0, node.span, &upside_down)
            });
        }
        if denominator == "2" && numerator != "1" && is_simple(above) {
            self.replace(Slip::Two, 1, node.span, node.span, numerator);
        }
    }
}
