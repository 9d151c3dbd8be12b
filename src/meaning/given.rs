//! Equations that a document states, such as `A u = \lambda u` or `U^\top U = I`, used from left
//! to right in the links that follow.

use super::guessed::is_index_letter;
use super::reader::Reader;
use super::{Head, Side, Stem, rows};
use crate::syntax::{self, Kind, Mark, Node, Row, Span};

/// Passes over a row, each of which replaces what the one before brought together.
const MOST_PASSES: usize = 4;

#[derive(Clone, Debug)]
pub struct Given {
    pattern: Side,
    value: Side,
    /// The index in the pattern's subscripts, which a use may spell otherwise.
    index: Option<Stem>,
    /// It is set out like a result, which may be wrong, so what uses it names it as an assumption.
    is_doubtful: bool,
}

impl Given {
    /// The equation as a replacement, if one side is a product or a power that could be found again.
    pub fn new(left: &Side, right: &Side, is_doubtful: bool) -> Option<Self> {
        [(left, right), (right, left)].into_iter().find_map(|(pattern, value)| {
            let is_compound = match pattern.row() {
                [only] => rows::whole_number(rows::unscripted(only).2).is_some_and(|it| it > 1),
                row => row.len() > 1 && rows::term_length(row) == row.len(),
            };
            let opens_with_sign = pattern.row().first().is_some_and(rows::is_sign);
            // With two indices it may hold only where they differ, as `u_i^\top u_j = 0` does.
            let mut indices = subscripts(pattern.row());
            indices.retain(is_index_letter);
            (is_compound && !opens_with_sign && !value.row().is_empty() && indices.len() < 2).then(
                || Self {
                    pattern: pattern.clone(),
                    value: value.clone(),
                    index: indices.pop(),
                    is_doubtful,
                },
            )
        })
    }

    /// Whether the pattern is a part of the row. The whole row does not count: that restates it.
    pub fn occurs_in(&self, row: &[Node]) -> bool {
        self.applied(row).is_some()
    }

    fn applied(&self, row: &[Node]) -> Option<Row> {
        let spellings = self.spellings(row);
        if spellings.iter().any(|(pattern, _)| is_same(pattern, row)) {
            return None;
        }
        let once = |row: &Row| spellings.iter().find_map(|(from, to)| replaced(row, from, to));
        let is_recursive = replaced(self.value.row(), self.pattern.row(), &[]).is_some();
        let passes = if is_recursive { 1 } else { MOST_PASSES };
        std::iter::successors(once(&row.to_vec()), once).take(passes).last()
    }

    /// The pattern and its value at each index that the row uses.
    fn spellings(&self, row: &[Node]) -> Vec<(Row, Row)> {
        let (pattern, value) = (self.pattern.row(), self.value.row());
        let mut spellings = vec![(pattern.to_vec(), value.to_vec())];
        if let Some(index) = &self.index {
            let others = subscripts(row).into_iter().filter(|other| !rows::mentions(value, other));
            spellings.extend(others.map(|other| {
                let other = [other.node(Span::default())];
                (rows::substitute(pattern, index, &other), rows::substitute(value, index, &other))
            }));
        }
        spellings
    }
}

impl Reader<'_> {
    /// The row with the scope's given equations applied, if any applies.
    pub fn with_given(&mut self, row: &[Node]) -> Option<Row> {
        let mut result: Option<Row> = None;
        for given in &self.scope.given {
            if let Some(row) = given.applied(result.as_deref().unwrap_or(row)) {
                let [pattern, value] =
                    [&given.pattern, &given.value].map(|it| syntax::print(it.row()));
                let equation = format!("`{pattern} = {value}`");
                if !given.is_doubtful {
                    self.choices.say(format!("{equation}, as the text states"));
                } else if !self.assumptions.contains(&equation) {
                    self.assumptions.push(equation);
                }
                result = Some(row);
            }
        }
        result
    }
}

/// The letters in the subscripts of names, each once.
fn subscripts(row: &[Node]) -> Vec<Stem> {
    let mut letters = Vec::new();
    rows::any(row, &mut |node| {
        for head in Head::of(node).into_iter().flat_map(|name| name.sub).filter_map(Head::of) {
            if !letters.contains(&head.stem) {
                letters.push(head.stem);
            }
        }
        false
    });
    letters
}

fn is_same(a: &[Node], b: &[Node]) -> bool {
    let alike = |(a, b): (&Node, &Node)| {
        Head::of(a).map(|head| head.stem) == Head::of(b).map(|head| head.stem)
    };
    a.len() == b.len() && a.iter().zip(b).all(alike) && syntax::print(a) == syntax::print(b)
}

/// The row with `to` in place of each `from`, or `None` if there is none.
fn replaced(row: &[Node], from: &[Node], to: &[Node]) -> Option<Row> {
    // An operator such as `\sum` takes the rest of its term, so nothing may follow the pattern.
    let reaches_on = from.iter().any(|node| {
        matches!(rows::unscripted(node).0, Kind::Word(_) | Kind::Mark(Mark::Sum | Mark::Product))
    });
    let (mut result, mut is_changed, mut at) = (Row::new(), false, 0);
    while let Some(node) = row.get(at) {
        let run = row.get(at..at + from.len()).filter(|run| is_same(run, from));
        let ends_term = row.get(at + from.len()).is_none_or(rows::is_sign);
        if let Some(run) = run.filter(|_| ends_term || !reaches_on) {
            let value = rows::placed_at(to, Span::of(run));
            let is_product = value.iter().all(|node| Head::of(node).is_some());
            result.extend(if is_product {
                value
            } else {
                vec![rows::as_one_node(value, Span::of(run))]
            });
            (is_changed, at) = (true, at + from.len());
            continue;
        }
        let inner = node.rows().into_iter().map(|inner| {
            let new = replaced(inner, from, to).filter(|_| Head::of(node).is_none());
            is_changed |= new.is_some();
            new.unwrap_or_else(|| inner.to_vec())
        });
        result.push(rows::with_inner_rows(node, inner.collect()));
        at += 1;
    }
    is_changed.then_some(result)
}
