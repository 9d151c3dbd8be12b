//! Matrices that are written out, or whose sizes the text has stated, and that do not fit together.

use std::fmt;

use super::context::Row;
use super::{Alarm, Context, tokens};
use crate::alphabet::{Delimiter, Font, Operator, Sign};
use crate::term::{Form, Name, Pieces, Term};

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Fixed(usize),
    Named(Name),
}

type Shape = [Size; 2];

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fixed(size) => size.fmt(out),
            Self::Named(name) => name.fmt(out),
        }
    }
}

impl Size {
    /// A letter may stand for any number.
    fn clashes(self, other: Self) -> bool {
        self != other
            && matches!(
                (self, other),
                (Self::Fixed(_), Self::Fixed(_)) | (Self::Named(_), Self::Named(_))
            )
    }
}

pub fn check(context: &Context) -> Vec<Alarm> {
    let alarms = context.parts().into_iter().filter_map(|(row, part)| match part.form() {
        Form::Product => {
            part.children().windows(2).find_map(|pair| of_product(context, row, &pair[0], &pair[1]))
        }
        Form::Bracket(Delimiter::Round | Delimiter::Square) | Form::Matrix => ragged(row, part),
        _ => None,
    });
    alarms.collect()
}

fn of_product(context: &Context, row: &Row, left: &Term, right: &Term) -> Option<Alarm> {
    // Matrices that are set wide apart are listed, and not multiplied.
    let gap = row.side.snippet.text.get(left.span().end..right.span().start).unwrap_or_default();
    (!gap.contains("quad") && !gap.contains(r"\hspace")).then_some(())?;
    let ([a, b], [c, d]) = (shape(context, left)?, shape(context, right)?);
    // Columns side by side may be a list, a tensor product or an entrywise one.
    (b.clashes(c) && [b, d] != [Size::Fixed(1); 2]).then_some(())?;
    let message = format!("the shapes do not fit: {a} × {b} times {c} × {d}");
    let alarm = Alarm::new(row.side, left.span().join(right.span()), message);
    // Where either would do, `A^\top A` is the commoner.
    let mut ways = [(left, a == c), (right, b == d)];
    ways.rotate_left(right.unscripted().2.len().min(1));
    let fitting = ways.into_iter().find(|it| it.1);
    Some(
        match fitting
            .map(|(factor, _)| (factor, tokens::last_power(factor, &row.side.snippet.text)))
        {
            Some((_, Some(transpose))) => alarm.splicing(transpose, ""),
            Some((factor, None)) => alarm.inserting(factor.span().end, r"^\top"),
            // The letters of sizes may be equal, or be meant anew.
            None => return matches!(b, Size::Fixed(_)).then_some(alarm),
        },
    )
}

/// One line of a matrix has a cell less than all the others.
fn ragged(row: &Row, term: &Term) -> Option<Alarm> {
    let lines = Some(term.children()).filter(|it| it.len() > 2 && is_plain(term))?;
    let widest = lines.iter().map(|it| it.children().len()).max()?;
    let [short] = lines.iter().filter(|it| it.children().len() < widest).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    (short.children().len() + 1 == widest).then(|| {
        Alarm::new(
            row.side,
            short.span(),
            "this line of the matrix has an entry less than the others".into(),
        )
    })
}

/// Whether it is a matrix with a scalar in each cell.
fn is_plain(term: &Term) -> bool {
    let mut is_wide = |it: &Term| {
        it.is_dots()
            || it.has_relation()
            || matches!(it.form(), Form::Matrix | Form::Opaque(_) | Form::Text(_))
            || it.stem().is_some_and(|it| {
                it.is_heavy() || it.letter().is_none_or(|it| it.symbol.is_uppercase())
            })
    };
    let mut cells = term.children().iter().flat_map(Term::children);
    term.form() == Form::Matrix && cells.all(|cell| !cell.is_empty() && !cell.any(&mut is_wide))
}

fn shape(context: &Context, factor: &Term) -> Option<Shape> {
    let (base, sub, sup) = factor.unscripted();
    let [rows, columns] = match base.stem() {
        Some(stem) => stated(context, &Name { sub: sub.label(), ..Name::bare(stem) })?,
        None => written(base).filter(|_| sub.is_empty())?,
    };
    match sup {
        [] => Some([rows, columns]),
        [only] if only.is_transpose() => Some([columns, rows]),
        _ => None,
    }
}

fn written(term: &Term) -> Option<Shape> {
    let matrix = term.inside(Delimiter::Round).or(term.inside(Delimiter::Square)).unwrap_or(term);
    let (lines, width) = (matrix.children(), matrix.children().first()?.children().len());
    // A small letter in a cell may be a block, unless it has numbers beside it or is an entry.
    let is_block =
        |cell: &Term| cell.any(&mut |it| it.stem().is_some()) && (width == 1 || lines.len() == 1);
    let has_blocks = lines.iter().flat_map(Term::children).any(is_block);
    let is_even = lines.iter().all(|it| it.children().len() == width) && lines.len() * width > 1;
    (is_plain(matrix) && is_even && !has_blocks).then_some([lines.len(), width].map(Size::Fixed))
}

/// From the `A \in \mathbb{R}^{m \times n}` of the section. Where it has said two things of a name,
/// it uses its letters for several things.
fn stated(context: &Context, name: &Name) -> Option<Shape> {
    let section =
        context.before().take_while(|it| it.formula.section == context.own.formula.section);
    let chains = section.flat_map(|it| &it.formula.chains);
    let mut spaces = chains.filter_map(|chain| match (&chain.sides[..], &chain.signs[..]) {
        ([names, space], [Sign::In]) => {
            names.term.list().iter().any(|it| Name::of(it) == Some(*name)).then_some(&space.term)
        }
        _ => None,
    });
    let space = spaces.next().filter(|&latest| spaces.all(|it| it == latest))?;
    let (set, _, sizes) = space.unscripted();
    set.stem()?.letter().filter(|it| it.font == Font::DoubleStruck)?;
    let size = |it: &Term| {
        it.whole_number()
            .and_then(|it| it.try_into().ok())
            .map(Size::Fixed)
            .or(Name::of(it).map(Size::Named))
    };
    match sizes {
        [rows, times, columns] if times.operator() == Some(Operator::Times) => {
            Some([size(rows)?, size(columns)?])
        }
        [rows] if sizes.whole_number() != Some(1) => Some([size(rows)?, Size::Fixed(1)]),
        _ => None,
    }
}
