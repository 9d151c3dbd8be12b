//! Environments: matrices become nodes, and those that only arrange rows leave no trace.

use super::{Parsed, Parser};
use crate::syntax::item::{Facing, Item, Part, last_visible};
use crate::syntax::lexer::Lexeme;
use crate::syntax::signatures::{self, Holds};
use crate::syntax::{Delimiter, Kind, Node, Operator, Row, Span, SyntaxError, rows};

impl Parser<'_> {
    pub(super) fn environment(&mut self, start: Span, out: &mut Vec<Item>) -> Parsed {
        let name = self.raw_argument(start)?;
        let name = self.spelled(name);
        let (name, plain) = (name.trim(), name.trim().trim_end_matches('*'));
        let (signature, holds) = signatures::environment(name).unwrap_or(("", Holds::Code));
        // A forgotten count or list of columns costs no symbol.
        let has_arguments = matches!(self.peek(), Some(Lexeme::Open | Lexeme::Char('[')));
        self.pass_over(if has_arguments { signature } else { "" }, true, start)?;
        let is_numbered_cases = plain.ends_with("numcases");
        if is_numbered_cases {
            out.extend(self.argument(self.face, start)?);
        }
        let holds = if is_numbered_cases { Holds::Cases } else { holds };
        let has_text = is_numbered_cases || holds == Holds::Cases && name != plain;
        let outer = std::mem::replace(&mut self.text_cells, has_text.then_some(self.depth + 1));
        let items = self.body(start);
        self.text_cells = outer;
        let items = items?;
        if holds == Holds::Lines {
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
        let is_bare = matches!(plain, "array" | "matrix" | "smallmatrix" | "IEEEeqnarraybox");
        let kind = if is_braced || holds == Holds::Cases {
            // By itself a brace gathers equations; as a value it makes a case distinction.
            let is_value = last_visible(out)
                .is_some_and(|item| !matches!(item.part, Part::Implies))
                || lists_values(&items);
            let unread = |_| Kind::Abridged(r"\begin{cases}".into(), rows::cells(&items));
            let cases = || grid(Some(Delimiter::Cases), items.clone(), self.since(start));
            (is_value || !has_relations).then(|| cases().unwrap_or_else(unread))
        } else {
            match holds {
                Holds::Grid(_) if is_bare && has_relations && !is_bracketed => None,
                Holds::Grid(delimiter) => Some(grid(delimiter, items.clone(), self.since(start))?),
                Holds::Formula | Holds::Rows => None,
                _ if matches!(plain, "subequations" | "dgroup") => None,
                _ => Some(Kind::Abridged(format!("\\begin{{{plain}}}"), Vec::new())),
            }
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

    /// The items up to the matching `\end`, or to the end of the group if there is none.
    fn body(&mut self, start: Span) -> Parsed<Vec<Item>> {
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

/// Whether each row is a value and then, in another column, its condition.
fn lists_values(items: &[Item]) -> bool {
    let is_case = |row: &[Item]| {
        let cells = row.split(|item| matches!(item.part, Part::Tab));
        let mut cells = cells.filter(|cell| last_visible(cell).is_some());
        let (Some(value), Some(condition)) = (cells.next(), cells.next()) else { return false };
        let opening = condition.iter().find(|item| !item.is_layout());
        let goes_on = |item: &Item| {
            item.sign().is_some() || matches!(item.kind(), Some(Kind::Operator(Operator::Plus)))
        };
        value.iter().all(|item| item.sign().is_none())
            && !last_visible(value).is_some_and(Item::is_unfinished)
            && !opening.is_some_and(goes_on)
    };
    let rows = items.split(|item| matches!(item.part, Part::Break));
    rows.filter(|row| last_visible(row).is_some()).all(is_case)
}

const INVISIBLE_CLOSER: [Lexeme; 2] = [Lexeme::Command("right"), Lexeme::Char('.')];

fn grid(delimiter: Option<Delimiter>, items: Vec<Item>, span: Span) -> Result<Kind, SyntaxError> {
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
        Some(delimiter) => rows::enclosed(delimiter, vec![Node { kind, span }]),
        None => kind,
    })
}
