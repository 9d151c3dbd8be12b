//! A term in one canonical, short spelling, which is read back as the same term.

use std::fmt;

use crate::alphabet::spelling::{
    accent_text, letter_text, mark_text, operator_text, separator_text, word_text,
};
use crate::alphabet::{Delimiter, Operator, Separator};
use crate::term::{Form, Stem, Term, Unread};

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut latex = Latex(String::new());
        latex.line(self);
        out.write_str(&latex.0)
    }
}

struct Latex(String);

impl Latex {
    /// Appends `text`, after a space if it would run into a command or a number.
    fn put(&mut self, text: &str) {
        let stem = self.0.trim_end_matches(|symbol: char| symbol.is_ascii_alphabetic());
        let ends_command = stem.len() < self.0.len() && stem.ends_with('\\');
        let is_numeric = |symbol: char| symbol.is_ascii_digit() || symbol == '.';
        if (ends_command && text.starts_with(char::is_alphanumeric))
            || (self.0.ends_with(is_numeric) && text.starts_with(is_numeric))
        {
            self.0.push(' ');
        }
        self.0 += text;
    }

    fn line(&mut self, term: &Term) {
        let pieces = term.pieces();
        for (at, piece) in pieces.iter().enumerate() {
            let is_infix = at > 0
                && at + 1 < pieces.len()
                && !matches!(pieces[at - 1].form(), Form::Operator(_) | Form::Separator(_));
            match piece.form() {
                Form::Operator(operator) if is_infix && operator != Operator::Slash => {
                    self.0.extend([" ", operator_text(operator), " "])
                }
                Form::Separator(sign @ Separator::Relation(_)) => {
                    self.0.extend([" ", separator_text(sign), " "])
                }
                Form::Separator(Separator::Comma) => self.put(", "),
                _ => self.piece(piece),
            }
        }
    }

    fn braced(&mut self, command: &str, parts: &[Term]) {
        self.put(command);
        parts.iter().for_each(|part| self.0 += &format!("{{{part}}}"));
    }

    fn piece(&mut self, term: &Term) {
        let joined =
            |terms: &[Term], gap| terms.iter().map(Term::to_string).collect::<Vec<_>>().join(gap);
        match (term.form(), term.children()) {
            (Form::Number(digits), _) => self.put(&digits),
            (Form::Opaque(Unread::Command(name) | Unread::Abridged(name)), parts) => {
                self.braced(&name, parts)
            }
            (Form::Name(Stem::Letter(letter)), _) => self.put(&letter_text(&letter)),
            (Form::Name(Stem::Word(word)), _) => self.put(&word_text(&word)),
            (Form::Unit(symbols), _) if symbols == super::units::DEGREE => self.put(&symbols),
            (Form::Unit(symbols), _) => self.put(&format!("\\,\\text{{{symbols}}}")),
            (Form::Text(words), _) => self.put(&format!("\\text{{{words}}}")),
            (Form::Mark(mark), _) => self.put(mark_text(mark)),
            (Form::Operator(operator), _) => self.put(operator_text(operator)),
            (Form::Separator(separator), _) => self.put(separator_text(separator)),
            (Form::Scripted, [base, sub, sup]) => {
                if base.form() == Form::Scripted {
                    self.braced("", std::slice::from_ref(base))
                } else {
                    self.line(base)
                }
                self.scripts(sub, sup);
            }
            (Form::Evaluated, [body, sub, sup]) => {
                self.line(body);
                self.put("|");
                self.scripts(sub, sup);
            }
            (Form::Accented(accent), under) => self.braced(accent_text(accent), under),
            (Form::Bracket(delimiter), [inside]) => self.bracket(delimiter, inside),
            (Form::Group, inside) => self.braced("", inside),
            (Form::Fraction, parts) => self.braced(r"\frac", parts),
            (Form::Binomial, parts) => self.braced(r"\binom", parts),
            (Form::Root, [degree, body @ ..]) if degree.is_empty() => self.braced(r"\sqrt", body),
            (Form::Root, [degree, body @ ..]) => self.braced(&format!(r"\sqrt[{degree}]"), body),
            (Form::Matrix, lines) => {
                self.put(&format!(r"\begin{{bmatrix}} {} \end{{bmatrix}}", joined(lines, r" \\ ")))
            }
            (Form::Line, cells) => self.put(&joined(cells, " & ")),
            (Form::Factorial { is_double }, [operand]) => {
                self.line(operand);
                self.put(if is_double { "!!" } else { "!" });
            }
            (Form::Integral, [sign, variable, body]) => {
                self.line(sign);
                self.line(body);
                self.put("d");
                self.line(variable);
            }
            (Form::Derivative { is_partial, follows }, [operand, variables @ ..]) => {
                let sign = if is_partial { r"\partial " } else { "d" };
                let order = if variables.len() > 1 {
                    format!("^{}", variables.len())
                } else {
                    String::new()
                };
                let (above, after) =
                    if follows { (Term::none(), operand) } else { (operand, Term::none()) };
                self.put(&format!(
                    r"\frac{{{sign}{order}{above}}}{{{sign}{}}}",
                    joined(variables, sign)
                ));
                self.line(after);
            }
            (_, parts) => parts.iter().for_each(|part| self.line(part)),
        }
    }

    fn scripts(&mut self, sub: &Term, sup: &Term) {
        for (mark, script) in [("_", sub), ("^", sup)] {
            let text =
                script.to_string().replace(" + ", "+").replace(" - ", "-").replace(" = ", "=");
            let is_command =
                text.strip_prefix('\\').is_some_and(|name| name.chars().all(char::is_alphabetic));
            match text.chars().count() {
                0 => {}
                1 => self.0.extend([mark, &text]),
                _ if is_command && script.word().is_none() => self.0.extend([mark, &text]),
                _ => self.0.extend([mark, "{", &text, "}"]),
            }
        }
    }

    fn bracket(&mut self, delimiter: Delimiter, inside: &Term) {
        let (open, close) = delimiter.spellings();
        let is_loose = |piece: &Term| {
            matches!(
                piece.unscripted().0.form(),
                Form::Separator(_)
                    | Form::Evaluated
                    | Form::Bracket(Delimiter::Bars | Delimiter::DoubleBars)
            )
        };
        let needs_sides = open == close && inside.pieces().iter().any(is_loose);
        self.put(if needs_sides { r"\left" } else { "" });
        self.put(open);
        self.line(inside);
        self.put(if needs_sides { r"\right" } else { "" });
        self.put(close);
    }
}
