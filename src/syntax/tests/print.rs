//! A row in one canonical spelling.

use crate::alphabet::spelling::{
    accent_text, letter_text, mark_text, operator_text, separator_text,
};
use crate::syntax::{Delimiter, Kind, Node, Operator, Separator, vocabulary};

/// The row in one canonical, short spelling, which parses back to the same row.
pub fn print(row: &[Node]) -> String {
    let mut printer = Printer(String::new());
    printer.row(row);
    printer.0
}

struct Printer(String);

impl Printer {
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

    fn row(&mut self, row: &[Node]) {
        for (at, node) in row.iter().enumerate() {
            let is_infix = at > 0
                && at + 1 < row.len()
                && !matches!(row[at - 1].kind, Kind::Operator(_) | Kind::Separator(_));
            match &node.kind {
                Kind::Operator(operator) if is_infix && *operator != Operator::Slash => {
                    self.0.extend([" ", operator_text(*operator), " "]);
                }
                Kind::Separator(separator @ Separator::Relation(_)) => {
                    self.0.extend([" ", separator_text(*separator), " "]);
                }
                Kind::Separator(Separator::Comma) => self.put(", "),
                _ => self.node(node),
            }
        }
    }

    fn braced(&mut self, command: &str, rows: &[&[Node]]) {
        self.put(command);
        for row in rows {
            self.0.push('{');
            self.row(row);
            self.0.push('}');
        }
    }

    fn node(&mut self, node: &Node) {
        match &node.kind {
            Kind::Number(text) | Kind::Unknown(text) => self.put(text),
            Kind::Faulty(..) => self.put("?"),
            Kind::UnknownOver(name, rows) | Kind::Abridged(name, rows) => {
                self.braced(name, &Vec::from_iter(rows.iter().map(Vec::as_slice)))
            }
            Kind::Letter(letter) => self.put(&letter_text(letter)),
            Kind::Word(word) if vocabulary::is_standard_function(word) => {
                self.put(&format!("\\{word}"))
            }
            Kind::Word(word) if word.len() > 2 || vocabulary::is_name(word) => {
                let is_plain = word.bytes().all(|letter| letter.is_ascii_alphabetic());
                self.put(&format!("\\{}{{{word}}}", if is_plain { "mathrm" } else { "text" }));
            }
            Kind::Word(words) | Kind::Text(words) => self.put(&format!("\\text{{{words}}}")),
            Kind::Mark(mark) => self.put(mark_text(*mark)),
            Kind::Operator(operator) => self.put(operator_text(*operator)),
            Kind::Separator(separator) => self.put(separator_text(*separator)),
            Kind::Scripted { base, sub, sup } => self.scripted(base, sub, sup),
            Kind::Accented(accent, row) => self.braced(accent_text(*accent), &[row]),
            Kind::Bracket(delimiter, row) => self.bracket(*delimiter, row),
            Kind::Group(row) => self.braced("", &[row]),
            Kind::Fraction(above, below) => self.braced(r"\frac", &[above, below]),
            Kind::Binomial(above, below) => self.braced(r"\binom", &[above, below]),
            Kind::Root { degree, body } if degree.is_empty() => self.braced(r"\sqrt", &[body]),
            Kind::Root { degree, body } => {
                self.braced(&format!(r"\sqrt[{}]", print(degree)), &[body])
            }
            Kind::Matrix(rows) => {
                let line = |cells: &Vec<Vec<Node>>| {
                    cells.iter().map(|cell| print(cell)).collect::<Vec<_>>().join(" & ")
                };
                let lines = rows.iter().map(line).collect::<Vec<_>>().join(r" \\ ");
                self.put(&format!(r"\begin{{bmatrix}} {lines} \end{{bmatrix}}"));
            }
        }
    }

    fn scripted(&mut self, base: &Node, sub: &[Node], sup: &[Node]) {
        match base.kind {
            Kind::Scripted { .. } => self.braced("", &[std::slice::from_ref(base)]),
            _ => self.node(base),
        }
        for (mark, script) in [("_", sub), ("^", sup)] {
            let text = print(script).replace(" + ", "+").replace(" - ", "-").replace(" = ", "=");
            let is_command =
                text.strip_prefix('\\').is_some_and(|name| name.chars().all(char::is_alphabetic));
            let is_word = matches!(script, [Node { kind: Kind::Word(_), .. }]);
            match text.chars().count() {
                0 => {}
                1 => self.0.extend([mark, &text]),
                _ if is_command && !is_word => self.0.extend([mark, &text]),
                _ => self.0.extend([mark, "{", &text, "}"]),
            }
        }
    }

    fn bracket(&mut self, delimiter: Delimiter, row: &[Node]) {
        let (open, close) = delimiter.spellings();
        let is_loose = |node: &Node| {
            let base = node
                .kind
                .rows()
                .first()
                .and_then(|row| row.first())
                .filter(|_| matches!(node.kind, Kind::Scripted { .. }));
            matches!(
                base.unwrap_or(node).kind,
                Kind::Separator(_) | Kind::Bracket(Delimiter::Bars | Delimiter::DoubleBars, _)
            )
        };
        let needs_sides = open == close && row.iter().any(is_loose);
        self.put(if needs_sides { r"\left" } else { "" });
        self.put(open);
        self.row(row);
        self.put(if needs_sides { r"\right" } else { "" });
        self.put(close);
    }
}
