//! Environments: matrices become nodes, and those that only arrange rows leave no trace.

use super::{Outcome, Reader};
use crate::syntax::item::{Facing, Item, Part, last_visible};
use crate::syntax::lexer::Lexeme;
use crate::syntax::{Delimiter, Kind, Node, Row, Span, SyntaxError, rows};

impl Reader<'_> {
    pub(super) fn environment(&mut self, start: Span, out: &mut Vec<Item>) -> Outcome {
        let name = self.raw_argument(start)?;
        let name = self.spelled(name);
        let name = name.trim().trim_end_matches('*');
        self.skip_options(name, start)?;
        let items = self.body(start)?;
        if name == "subarray" {
            out.extend(super::commands::listed(items));
            return Ok(());
        }
        let before = last_visible(out).map(|item| &item.part);
        let is_braced = matches!(before, Some(Part::Open(Delimiter::Curly, Facing::Left)))
            && self.lexemes().filter(|l| *l != Lexeme::Space).take(2).eq(INVISIBLE_CLOSER);
        let is_bracketed = !is_braced && matches!(before, Some(Part::Open(..) | Part::Bar(_)));
        if is_braced {
            out.truncate(out.iter().rposition(|item| !item.is_layout()).unwrap_or(0));
        }
        let has_relations = items.iter().any(|item| item.sign().is_some());
        let is_grid = matches!(name, "array" | "matrix" | "smallmatrix");
        let kind = if is_braced || matches!(name, "cases" | "dcases" | "rcases") {
            // By itself a brace gathers equations; as a value it makes a case distinction.
            let is_value =
                last_visible(out).is_some_and(|item| !matches!(item.part, Part::Implies));
            let unread = |_| Kind::Unknown(r"\begin{cases}".into());
            (is_value || !has_relations)
                .then(|| grid("cases", items.clone(), self.since(start)).unwrap_or_else(unread))
        } else if arranges_rows(name) || (is_grid && has_relations && !is_bracketed) {
            None
        } else {
            Some(grid(name, items.clone(), self.since(start))?)
        };
        match kind {
            Some(kind) => self.push(out, Part::Node(kind), start),
            None => {
                out.push(Item { part: Part::Break, span: start });
                out.extend(items);
            }
        }
        Ok(())
    }

    /// Skips what says how the columns are set.
    fn skip_options(&mut self, name: &str, start: Span) -> Outcome {
        use Lexeme::Char;
        let option: Vec<_> = self.lexemes().take(3).collect();
        if matches!(option[..], [Char('['), Char('t' | 'b' | 'c' | 'l' | 'r'), Char(']')]) {
            self.raw_option();
        }
        if name == "empheq" {
            self.raw_option();
        }
        if matches!(
            name,
            "array" | "subarray" | "empheq" | "alignat" | "alignedat" | "IEEEeqnarray"
        ) && self.peek() == Some(Lexeme::Open)
        {
            self.raw_argument(start)?;
        }
        Ok(())
    }

    /// The items up to the matching `\end`, or to the end of the group if there is none.
    fn body(&mut self, start: Span) -> Outcome<Vec<Item>> {
        let mut open = 1_usize;
        let length = self.lexemes().position(|lexeme| {
            match lexeme {
                Lexeme::Command("begin") => open += 1,
                Lexeme::Command("end") => open -= 1,
                _ => {}
            }
            open == 0
        });
        let Some(end) = length.map(|length| self.at + length) else {
            return Ok(self.list_until(self.end, self.end));
        };
        let items = self.list_until(end, end + 1);
        self.raw_argument(start)?;
        Ok(items)
    }
}

const INVISIBLE_CLOSER: [Lexeme; 2] = [Lexeme::Command("right"), Lexeme::Char('.')];

#[rustfmt::skip]
fn arranges_rows(name: &str) -> bool {
    matches!(name,
        "align" | "aligned" | "alignat" | "alignedat" | "flalign" | "eqnarray" | "IEEEeqnarray"
        | "equation" | "subequations" | "split" | "gather" | "gathered" | "multline" | "multlined"
        | "displaymath" | "math" | "dmath" | "empheq" | "xalignat" | "dgroup")
}

fn grid(name: &str, items: Vec<Item>, span: Span) -> Result<Kind, SyntaxError> {
    let delimiter = match name.replace("small", "").as_str() {
        "matrix" | "array" | "pmatrix" | "bmatrix" => None,
        "cases" => Some(Delimiter::Cases),
        "Bmatrix" => Some(Delimiter::Curly),
        "vmatrix" => Some(Delimiter::Bars),
        "Vmatrix" => Some(Delimiter::DoubleBars),
        _ => return Ok(Kind::Unknown(format!("\\begin{{{name}}}"))),
    };
    let mut cells = Vec::new();
    for line in items.split(|item| matches!(item.part, Part::Break)) {
        let line = line.split(|item| matches!(item.part, Part::Tab));
        let line = line.map(|cell| rows::row(cell.to_vec())).collect::<Result<Vec<Row>, _>>()?;
        if line.iter().any(|cell| !cell.is_empty()) {
            cells.push(line);
        }
    }
    let kind = Kind::Matrix(cells);
    Ok(match delimiter {
        Some(delimiter) => Kind::Bracket(delimiter, vec![Node { kind, span }]),
        None => kind,
    })
}
