//! A row of a chain that has a letter, a sign or a power other than the rows that it is a copy of.

use super::alarm::spelling;
use super::context::Row;
use super::tokens::{self, Kind, Token};
use super::{Alarm, Context};
use crate::alphabet::Sign;
use crate::syntax::Span;
use crate::term::Form;

/// Tokens that must be the same on each side of a change, and names and numbers among them all.
const CONTEXT: usize = 3;
const WHOLE_CONTEXT: usize = 6;
/// Tokens around a change by which it is told from a term that only looks alike.
const WINDOW: usize = 12;
/// The most tokens that a slip of the pen changes.
const LONGEST_CHANGE: usize = 4;
/// Times that a letter is used near by, if a stray one is to be a slip for it.
const FEWEST_USES: usize = 3;
/// A longer side was not typed by hand.
const MOST_TOKENS: usize = 600;

/// A small difference between a row and another.
struct Change<'r> {
    at: usize,
    written: &'r [Token<'r>],
    original: &'r [Token<'r>],
    /// The rows have no other difference.
    is_alone: bool,
}

pub fn check(context: &Context) -> Vec<Alarm> {
    let rows = context.rows();
    let mut alarms = Vec::new();
    for (at, row) in rows.iter().enumerate().filter(|_| context.is_display()) {
        let [above, below] =
            [at.wrapping_sub(1), at + 1].map(|at| rows.get(at).filter(|it| it.chain == row.chain));
        let above = restated(context, row).or(above);
        let [from_above, from_below] =
            [above, below].map(|it| it.map(|it| changes(row, it)).unwrap_or_default());
        let count = |it: &Token| it.term.stem().map_or(0, |stem| context.count(&stem).iter().sum());
        let is_stray = |it: &Change| matches!((it.written, it.original), ([own], [other]) if count(own) == 1 && count(other) >= FEWEST_USES);
        let is_between = |own: &Change| {
            from_below
                .iter()
                .any(|it| (it.at, it.written, it.original) == (own.at, own.written, own.original))
        };
        // The first link may state a symmetry.
        let is_step =
            row.at > 1 && context.own.formula.chains[row.chain].signs[row.at - 1] == Sign::Equal;
        // Many objectives have the same minimiser.
        let is_optimum = row.term.form() == Form::Optimum;
        let is_only = |it: &Change| {
            is_step
                && it.is_alone
                && !is_optimum
                && !it.written.first().is_some_and(Token::is_value)
        };
        let from_above =
            from_above.iter().filter(|it| is_between(it) || is_stray(it) || is_only(it));
        alarms.extend(from_above.filter_map(|it| alarm(row, above?, it)));
        alarms.extend(
            from_below
                .iter()
                .filter(|it| row.at > 0 && is_stray(it))
                .filter_map(|it| alarm(row, below?, it)),
        );
    }
    alarms
}

/// What the nearest earlier equation with the same left side has in this row's place.
fn restated<'a>(context: &Context<'a>, row: &Row) -> Option<&'a Row<'a>> {
    let left = context.own.chain(row.chain).first().filter(|it| it.at == 0 && row.at == 1)?;
    let section =
        context.before().take_while(|it| it.formula.section == context.own.formula.section);
    let mut earlier = section.flat_map(|it| it.statements()).map(|it| it.0);
    earlier.find(|rows| rows[0].term == left.term)?.last()
}

fn alarm(row: &Row, model: &Row, change: &Change) -> Option<Alarm> {
    let (text, message) =
        (&row.side.snippet.text, "a term seems to have been copied with a change".into());
    let original = match change.original {
        [] => String::new(),
        [leaf] => spelling(model.side, leaf.term),
        power => model.side.snippet.text
            [tokens::lone_power(power, &model.side.snippet.text)?.range()]
        .into(),
    };
    Some(match change.written {
        [] => {
            let beside =
                row.tokens.get(change.at - usize::from(change.original.len() > 1))?.term.span();
            let at = if change.original.len() > 1 { beside.end } else { beside.start };
            Alarm::new(row.side, beside, message).inserting(at, &original)
        }
        [leaf] if leaf.is_value() => {
            Alarm::new(row.side, leaf.term.span(), message).replacing([leaf.term], &original)
        }
        written => {
            let span: Span = tokens::lone_power(written, text).unwrap_or(written[0].term.span());
            Alarm::new(row.side, span, message).splicing(span, &original)
        }
    })
}

/// The places where `row` departs for a few tokens from a stretch that it shares with `other`.
fn changes<'r>(row: &'r Row, other: &'r Row) -> Vec<Change<'r>> {
    let (a, b) = (&row.tokens[..], &other.tokens[..]);
    let mut found: Vec<Change> = Vec::new();
    if a.len().max(b.len()) > MOST_TOKENS {
        return found;
    }
    let occurs = |part: &[Token], within: &[Token]| {
        within.windows(part.len()).filter(|it| *it == part).count()
    };
    for (i, j) in (1..=a.len()).flat_map(|i| (1..=b.len()).map(move |j| (i, j))) {
        if a[i - 1] != b[j - 1] || a.get(i) == b.get(j) {
            continue;
        }
        let before = tokens::shared_end(&a[..i], &b[..j]);
        let is_start = before == i && before == j;
        if before < CONTEXT && !is_start {
            continue;
        }
        let mut lengths =
            (0..=LONGEST_CHANGE).flat_map(|cut| (0..=LONGEST_CHANGE).map(move |put| (cut, put)));
        let change = lengths.find_map(|(cut, put)| {
            let (written, original) = (a.get(i..i + cut)?, b.get(j..j + put)?);
            is_slip_of_the_pen(written, original).then_some(())?;
            let after = tokens::shared_start(&a[i + cut..], &b[j + put..]);
            let is_end = i + cut + after == a.len() && j + put + after == b.len();
            let shared = tokens::size(&a[i - before..i]) + tokens::size(&a[i + cut..][..after]);
            ((after >= CONTEXT || is_end) && shared >= WHOLE_CONTEXT).then_some(())?;
            // If each row has both forms equally often, these are two terms that look alike.
            let (lead, trail) = (before.min(WINDOW), after.min(WINDOW));
            let (own, theirs) = (&a[i - lead..i + cut + trail], &b[j - lead..j + put + trail]);
            (occurs(own, a) > occurs(own, b) && occurs(theirs, b) > occurs(theirs, a))
                .then_some(Change { at: i, written, original, is_alone: is_start && is_end })
        });
        found.extend(change);
    }
    found
}

/// One letter or sign for another, or a lost sign or power. Anything more is a step.
fn is_slip_of_the_pen(written: &[Token], original: &[Token]) -> bool {
    let is_letter = |it: &[Token]| matches!(it, [Token { kind: Kind::Leaf(Form::Name(stem)), .. }] if stem.letter().is_some());
    let is_sign = |it: &[Token]| it.len() <= 1 && it.iter().all(|it| it.term.is_sign());
    let is_power = |it: &[Token]| {
        it.is_empty()
            || (tokens::is_lone_power(it)
                && it[0].term.word().is_none()
                && !it[0].term.has_opaque())
    };
    written != original
        && [&is_letter as &dyn Fn(&[Token]) -> bool, &is_sign, &is_power]
            .iter()
            .any(|test| test(written) && test(original))
}
