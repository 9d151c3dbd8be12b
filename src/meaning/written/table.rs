//! Matrices with dots in both directions, blanks or decorative rules.

use super::ellipsis::{generalise, is_dots};
use super::name::{Name, Stem, label};
use super::rows;
use crate::syntax::{self, Kind, Node, Operator, Row, Separator, Span};

/// Letters from a private area, which no author's index can be.
const LAST: char = '\u{E000}';
const ROW: char = '\u{E001}';
const COLUMN: char = '\u{E002}';

/// A matrix with dots in both directions.
#[derive(Debug)]
pub struct Table {
    pub general: Row,
    pub diagonal: Option<Row>,
    /// Rows and columns, unless no entry tells them.
    pub extent: Option<(Row, Row)>,
}

pub fn table_indices() -> (Name, Name) {
    (Name::bare(Stem::plain(ROW)), Name::bare(Stem::plain(COLUMN)))
}

/// A matrix whose last row and column follow the dots.
pub fn table(cells: &[Vec<Row>]) -> Option<Table> {
    let (top, bottom) = (cells.first()?, cells.last()?);
    let width = top.len();
    (cells.len() > 2 && width > 2 && bottom.len() == width && is_dots(&top[width - 2]))
        .then_some(())?;
    cells[cells.len() - 2].iter().all(|cell| cell.is_empty() || is_dots(cell)).then_some(())?;
    let letter = |symbol| Some(vec![Stem::plain(symbol).node(Span::of(&top[0]))]);
    let (mut height, mut breadth): (Option<Row>, Option<Row>) = (None, None);
    let general = generalise(&top[width - 1], &bottom[0], false, &mut |a, b| match (
        rows::whole_number(a),
        rows::whole_number(b),
    ) {
        (Some(1), _) => letter(ROW).inspect(|_| height = Some(b.to_vec())),
        (_, Some(1)) => letter(COLUMN).inspect(|_| breadth = Some(a.to_vec())),
        _ => None,
    })?;
    let mut corner = None;
    let diagonal = generalise(&top[0], &bottom[width - 1], false, &mut |a, b| {
        corner = Some(b.to_vec());
        letter(ROW).filter(|_| rows::whole_number(a) == Some(1))
    });
    let height = height.or(breadth.clone()).or(corner);
    let extent = height.clone().zip(breadth.or(height));
    let fits = |table: &Table| fits_all(table, cells);
    let plain = Table { general, diagonal: None, extent };
    if fits(&plain) {
        return plain.extent.is_some().then_some(plain);
    }
    Some(Table { diagonal: Some(diagonal?), ..plain }).filter(fits)
}

fn fits_all(table: &Table, cells: &[Vec<Row>]) -> bool {
    let span = Span::default();
    let last = vec![Stem::plain(LAST).node(span)];
    let (height, width) =
        table.extent.as_ref().map_or((&last, &last), |(height, width)| (height, width));
    let position = |at: usize, count: usize, end: &Row| {
        if at + 1 == count { end.clone() } else { vec![rows::number(at as i64 + 1, span)] }
    };
    let mut written = cells.iter().enumerate().filter(|(at, _)| at + 2 != cells.len());
    written.all(|(i, row)| {
        let mut written = row.iter().enumerate().filter(|(at, _)| at + 2 != row.len());
        row.len() == cells[0].len()
            && written.all(|(j, cell)| {
                let (i, j) = (position(i, cells.len(), height), position(j, row.len(), width));
                let template = table
                    .diagonal
                    .as_ref()
                    .filter(|_| label(&i) == label(&j))
                    .unwrap_or(&table.general);
                let expected = rows::substitute(
                    &rows::substitute(template, &Stem::plain(ROW), &i),
                    &Stem::plain(COLUMN),
                    &j,
                );
                let bare = |row: &[Node]| syntax::print(row).replace([' ', '{', '}'], "");
                bare(&expected) == bare(cell)
            })
    })
}

/// The diagonal of a square table that has nothing but zeros, dots and blanks beside it.
pub fn sparse_diagonal(cells: &[Vec<Row>]) -> Option<Vec<Row>> {
    let is_nothing =
        |cell: &Row| cell.is_empty() || is_dots(cell) || matches!(&*label(cell), "0" | "O");
    let diagonal = cells.iter().enumerate().map(|(at, row)| {
        let is_sparse =
            row.iter().enumerate().all(|(column, cell)| column == at || is_nothing(cell));
        row.get(at)
            .filter(|cell| is_sparse && !cell.is_empty() && row.len() <= cells.len())
            .cloned()
    });
    diagonal.collect()
}

/// Whether the row of cells only stands for the rows that are left out.
pub fn is_gap(line: &[Row]) -> bool {
    line.iter().all(|cell| cell.is_empty() || is_dots(cell))
}

/// The table without the lines that only draw its vectors, as in `- & a^\top & -`.
pub fn without_rules(cells: &[Vec<Row>]) -> Vec<Vec<Row>> {
    let is_rule = |cell: &Row| {
        cell.iter().all(|node| {
            matches!(node.kind, Kind::Operator(Operator::Minus) | Kind::Separator(Separator::Bar))
        })
    };
    let lines = || cells.iter().filter(|line| !line.iter().all(is_rule));
    let width = lines().map(Vec::len).max().unwrap_or(0);
    let is_drawn =
        |column: usize| lines().all(|line| is_gap(line) || line.get(column).is_none_or(is_rule));
    let kept: Vec<_> = (0..width).filter(|&column| !is_drawn(column)).collect();
    let line = |line: &Vec<Row>| match line.iter().find(|cell| is_dots(cell)) {
        Some(dots) if is_gap(line) && kept.len() == 1 => vec![dots.clone()],
        _ if is_gap(line) || kept.is_empty() => line.clone(),
        _ => kept.iter().filter_map(|&column| line.get(column).cloned()).collect(),
    };
    lines().map(line).collect()
}
