//! Matrices with dots in both directions, blanks or decorative rules.

use crate::alphabet::{Operator, Separator};
use crate::syntax::Span;
use crate::term::{Form, Name, Stem, Term, ellipsis};

/// Letters from a private area, which no author's index can be.
const LAST: char = '\u{E000}';
const ROW: char = '\u{E001}';
const COLUMN: char = '\u{E002}';

/// A matrix with dots in both directions.
#[derive(Debug)]
pub struct Table {
    pub general: Term,
    pub diagonal: Option<Term>,
    /// Rows and columns, unless no entry tells them.
    pub extent: Option<(Term, Term)>,
}

pub fn table_indices() -> (Name, Name) {
    (Name::bare(Stem::plain(ROW)), Name::bare(Stem::plain(COLUMN)))
}

/// The cells of a matrix, line by line.
pub fn cells(matrix: &Term) -> Vec<Vec<Term>> {
    matrix.items(Form::Matrix).iter().map(|line| line.children().to_vec()).collect()
}

/// A matrix whose last row and column follow the dots.
pub fn table(cells: &[Vec<Term>]) -> Option<Table> {
    let (top, bottom) = (cells.first()?, cells.last()?);
    let width = top.len();
    (cells.len() > 2
        && width > 2
        && bottom.len() == width
        && top[width - 2].is_dots()
        && is_gap(&cells[cells.len() - 2]))
    .then_some(())?;
    let letter = |symbol| Some(Stem::plain(symbol).term(top[0].span()));
    let (mut height, mut breadth, mut corner) = (None, None, None);
    let general = ellipsis::generalise(&top[width - 1], &bottom[0], &mut |a, b| match (
        a.whole_number(),
        b.whole_number(),
    ) {
        (Some(1), _) => letter(ROW).inspect(|_| height = Some(b.clone())),
        (_, Some(1)) => letter(COLUMN).inspect(|_| breadth = Some(a.clone())),
        _ => None,
    })?;
    let diagonal = ellipsis::generalise(&top[0], &bottom[width - 1], &mut |a, b| {
        corner = Some(b.clone());
        letter(ROW).filter(|_| a.whole_number() == Some(1))
    });
    let height = height.or(breadth.clone()).or(corner);
    let plain = Table { general, diagonal: None, extent: height.clone().zip(breadth.or(height)) };
    if fits_all(&plain, cells) {
        return plain.extent.is_some().then_some(plain);
    }
    Some(Table { diagonal: Some(diagonal?), ..plain }).filter(|table| fits_all(table, cells))
}

fn fits_all(table: &Table, cells: &[Vec<Term>]) -> bool {
    let last = Stem::plain(LAST).term(Span::default());
    let (height, width) =
        table.extent.as_ref().map_or((&last, &last), |(height, width)| (height, width));
    let position = |at: usize, count: usize, end: &Term| {
        if at + 1 == count { end.clone() } else { Term::number(at as i64 + 1, Span::default()) }
    };
    let bare = |term: &Term| term.to_string().replace([' ', '{', '}'], "");
    let mut written = cells.iter().enumerate().filter(|(at, _)| at + 2 != cells.len());
    written.all(|(i, row)| {
        let mut written = row.iter().enumerate().filter(|(at, _)| at + 2 != row.len());
        row.len() == cells[0].len()
            && written.all(|(j, cell)| {
                let (i, j) = (position(i, cells.len(), height), position(j, row.len(), width));
                let template = table
                    .diagonal
                    .as_ref()
                    .filter(|_| i.label() == j.label())
                    .unwrap_or(&table.general);
                bare(
                    &template
                        .substitute(&Stem::plain(ROW), &i)
                        .substitute(&Stem::plain(COLUMN), &j),
                ) == bare(cell)
            })
    })
}

/// The diagonal of a square table that has nothing but zeros, dots and blanks beside it.
pub fn sparse_diagonal(cells: &[Vec<Term>]) -> Option<Vec<Term>> {
    let is_nothing =
        |cell: &Term| cell.is_empty() || cell.is_dots() || matches!(&*cell.label(), "0" | "O");
    let diagonal = cells.iter().enumerate().map(|(at, row)| {
        let is_sparse =
            row.iter().enumerate().all(|(column, cell)| column == at || is_nothing(cell));
        row.get(at)
            .filter(|cell| is_sparse && !cell.is_empty() && row.len() <= cells.len())
            .cloned()
    });
    diagonal.collect()
}

/// Whether the line of cells only stands for the lines that are left out.
pub fn is_gap(line: &[Term]) -> bool {
    line.iter().all(|cell| cell.is_empty() || cell.is_dots())
}

/// The table without the lines that only draw its vectors, as in `- & a^\top & -`.
pub fn without_rules(cells: &[Vec<Term>]) -> Vec<Vec<Term>> {
    let is_rule = |cell: &Term| {
        cell.pieces().iter().all(|it| {
            matches!(it.form(), Form::Operator(Operator::Minus) | Form::Separator(Separator::Bar))
        })
    };
    let lines: Vec<_> = cells.iter().filter(|line| !line.iter().all(is_rule)).collect();
    let width = lines.iter().map(|line| line.len()).max().unwrap_or(0);
    let is_drawn = |column: usize| {
        lines.iter().all(|line| is_gap(line) || line.get(column).is_none_or(is_rule))
    };
    let kept: Vec<_> = (0..width).filter(|&column| !is_drawn(column)).collect();
    let line = |line: &Vec<Term>| match line.iter().find(|cell| cell.is_dots()) {
        Some(dots) if is_gap(line) && kept.len() == 1 => vec![dots.clone()],
        _ if is_gap(line) || kept.is_empty() => line.clone(),
        _ => kept.iter().filter_map(|&column| line.get(column).cloned()).collect(),
    };
    lines.into_iter().map(line).collect()
}
