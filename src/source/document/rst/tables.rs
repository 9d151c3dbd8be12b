//! Grid tables and simple tables, whose cells are rectangles that each hold a body.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::RstReader;
use super::lines::{self, Line};
use crate::source::mapped::Container;

/// Rows and columns.
type Cell = (Range<usize>, Range<usize>);

/// A line as it is seen.
struct Row<'a> {
    line: Line<'a>,
    /// For each column from the table's left edge on, the offset of its character in the line.
    offsets: Vec<usize>,
}

impl<'a> Row<'a> {
    fn of(line: Line<'a>, margin: usize) -> Self {
        let mut offsets = Vec::new();
        let indent = line.column.saturating_sub(margin);
        offsets.extend(std::iter::repeat_n(0, indent));
        for (at, c) in line.text.char_indices() {
            let width =
                if c == '\t' { 8 - (margin + offsets.len()) % 8 } else { c.width().unwrap_or(1) };
            offsets.extend(std::iter::repeat_n(at, width));
        }
        Self { line, offsets }
    }

    fn bytes(&self, columns: &Range<usize>) -> Range<usize> {
        let offset = |column| self.offsets.get(column).copied().unwrap_or(self.line.text.len());
        offset(columns.start)..offset(columns.end)
    }

    fn is_blank_in(&self, columns: Range<usize>) -> bool {
        self.line.text[self.bytes(&columns)].trim().is_empty()
    }

    fn has(&self, column: usize, signs: &str) -> bool {
        self.line.text[self.bytes(&(column..column + 1))].starts_with(|c| signs.contains(c))
    }
}

impl RstReader<'_, '_> {
    pub(super) fn table(&mut self, lines: &[Line]) -> Option<usize> {
        let (top, margin) = (lines[0].text, lines[0].column);
        let is_grid = top.starts_with("+-") && top.ends_with("-+") && is_of(top, "+-");
        let length = if is_grid {
            lines.iter().take_while(|line| line.text.starts_with(['+', '|'])).count()
        } else {
            simple_length(lines)?
        };
        let rows: Vec<_> = lines[..length].iter().map(|&line| Row::of(line, margin)).collect();
        let cells = if is_grid { grid_cells(&rows) } else { simple_cells(&rows) };
        cells.into_iter().for_each(|(range, columns)| self.cell(&rows[range], &columns, margin));
        Some(length)
    }

    fn cell(&mut self, rows: &[Row], columns: &Range<usize>, margin: usize) {
        let mut source = self.source.empty_at(rows.first().map_or(0, |row| row.line.start));
        for row in rows {
            let (Range { start, end }, at) = (row.bytes(columns), row.line.start);
            let indent = row.line.column.saturating_sub(margin + columns.start);
            source.substitute(self.source, at + start..at + start, &" ".repeat(indent));
            source.copy(self.source, at + start..at + end);
            source.substitute(self.source, at + end..at + end, "\n");
        }
        let source = &source.inside(Container::Columns);
        RstReader { source, builder: self.builder, adornments: Vec::new(), depth: self.depth }
            .body(&lines::of(&source.text));
    }
}

fn is_of(text: &str, signs: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| signs.contains(c))
}

/// Each corner that has an edge to its right and one below it starts a cell.
fn grid_cells(rows: &[Row]) -> Vec<Cell> {
    let is_corner = |row: usize, column| rows[row].has(column, "+");
    let cell = |top: usize, left: usize| {
        let goes_down =
            |row: usize, column| rows.get(row + 1).is_some_and(|it| it.has(column, "|+"));
        let goes_right = |row: usize, column: usize| rows[row].has(column + 1, "-=+");
        (is_corner(top, left) && goes_down(top, left) && goes_right(top, left)).then_some(())?;
        let mut along = (left + 1..).take_while(|&column| rows[top].has(column, "-=+"));
        let right = along.find(|&column| is_corner(top, column) && goes_down(top, column))?;
        let mut down = (top + 1..rows.len()).take_while(|&row| rows[row].has(left, "|+"));
        let bottom = down.find(|&row| is_corner(row, left) && goes_right(row, left))?;
        Some((top + 1..bottom, left + 1..right))
    };
    let places =
        (0..rows.len()).flat_map(|row| (0..rows[row].offsets.len()).map(move |it| (row, it)));
    places.filter_map(|(top, left)| cell(top, left)).collect()
}

/// A simple table ends at its third border, or at one that a blank line follows.
fn simple_length(lines: &[Line]) -> Option<usize> {
    let is_border = |line: &Line| is_of(line.text, "= ") && line.text.contains(' ');
    is_border(&lines[0]).then_some(())?;
    let mut borders = (1..lines.len()).filter(|&at| is_border(&lines[at]));
    let second = borders.next()?;
    let is_last = lines.get(second + 1).is_none_or(Line::is_blank);
    Some(1 + if is_last { second } else { borders.next().unwrap_or(second) })
}

/// A row starts where the first column has text. Text that runs over a gap joins two columns.
fn simple_cells(rows: &[Row]) -> Vec<Cell> {
    let border = rows[0].line.text;
    let starts: Vec<_> = border.match_indices(" =").map(|(at, _)| at + 1).collect();
    let is_rule = |row: &Row| is_of(row.line.text, "= ") || is_of(row.line.text, "- ");
    let goes_on = |row: &&Row| !is_rule(row) && row.is_blank_in(0..starts[0]);
    let (mut cells, mut top) = (Vec::new(), 1);
    while top < rows.len() {
        let bottom = top + 1 + rows[top + 1..].iter().take_while(goes_on).count();
        let own = top + usize::from(is_rule(&rows[top]))..bottom;
        let width = rows[own.clone()].iter().map(|row| row.offsets.len()).max().unwrap_or(0);
        let is_gap =
            |start: &usize| rows[own.clone()].iter().all(|it| it.is_blank_in(start - 1..*start));
        let mut left = 0;
        for right in
            starts.iter().copied().take_while(|&it| it < width).filter(is_gap).chain([width])
        {
            cells.push((own.clone(), left..right));
            left = right;
        }
        top = bottom;
    }
    cells
}
