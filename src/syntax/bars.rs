//! Which bars are brackets, and which separate: `|A||B|`, `||x||`, `p(x | |y|)`, `KL(p || q)`.
//!
//! Within one pair of brackets, the reading with the fewest lone bars is taken; among those, the
//! one that closes each bar soonest.

use super::item::{Bar, Facing, Item, Part};
use super::{
    Delimiter, Kind, MAX_NESTING, Operator, Row, Separator, Span, SyntaxError, rows, too_deep,
    vocabulary,
};

/// The most bars within one pair of brackets.
const MAX_BARS: usize = 96;
/// The most partial pairings that are tried.
const MAX_PAIRINGS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Opens,
    Closes,
    Separates,
}

/// A bar, or two single ones that are typed for a double, and its role.
#[derive(Clone, Copy)]
struct Choice {
    at: usize,
    length: usize,
    bar: Bar,
    role: Role,
}

pub fn paired(items: Vec<Item>) -> Result<Row, SyntaxError> {
    let count = items.iter().filter(|item| matches!(item.part, Part::Bar(_))).count();
    if count == 0 {
        return rows::scripted(items);
    }
    let mut search = Pairing { items: &items, choices: Vec::new(), open: Vec::new(), steps: 0 };
    let found = count <= MAX_BARS && (0..=count).any(|lone| search.assign(0, lone));
    if !found && (count > MAX_BARS || search.steps > MAX_PAIRINGS) {
        let span = items.iter().map(|item| item.span).reduce(Span::join).unwrap_or_default();
        let message = format!(
            "the bars are past the limit of {MAX_BARS} bars or {MAX_PAIRINGS} ways to pair them"
        );
        return Err(SyntaxError::past_limit(message, span));
    }
    let choices = search.choices;
    build(items, &choices)
}

struct Pairing<'a> {
    items: &'a [Item],
    choices: Vec<Choice>,
    open: Vec<Bar>,
    steps: usize,
}

impl Pairing<'_> {
    /// Gives the bars from `start` on their roles, with at most `lone` of them separators.
    fn assign(&mut self, start: usize, lone: usize) -> bool {
        self.steps += 1;
        let is_stop = |item: &Item| match item.part {
            Part::Bar(_) => true,
            Part::Node(Kind::Separator(_)) => !self.open.is_empty(),
            _ => false,
        };
        let Some(at) = self.items[start..].iter().position(is_stop).map(|found| start + found)
        else {
            return self.open.is_empty();
        };
        let Part::Bar(bar) = self.items[at].part else {
            // Only `\left|` is sure enough to reach past a comma.
            let is_sure = self.open.iter().all(|bar| bar.facing == Facing::Left);
            return is_sure && self.assign_past_separators(at, lone);
        };
        let doubled = self.is_doubled(at, bar).then_some((2, Bar { double: true, ..bar }));
        // Closing comes first, so that `|A||B||C|` holds no norm.
        let mut choices =
            [Role::Closes, Role::Opens, Role::Separates].into_iter().flat_map(|role| {
                doubled.into_iter().chain([(1, bar)]).map(move |(length, bar)| Choice {
                    at,
                    length,
                    bar,
                    role,
                })
            });
        choices.any(|choice| self.steps <= MAX_PAIRINGS && self.attempt(choice, lone))
    }

    fn assign_past_separators(&mut self, at: usize, lone: usize) -> bool {
        let next = self.items[at..].iter().position(|item| matches!(item.part, Part::Bar(_)));
        next.is_some_and(|next| self.assign(at + next, lone))
    }

    fn is_doubled(&self, at: usize, bar: Bar) -> bool {
        let next = self.items.get(at + 1).map(|item| &item.part);
        !bar.double
            && matches!(next, Some(Part::Bar(next)) if !next.double && next.facing == bar.facing)
    }

    fn attempt(&mut self, choice: Choice, lone: usize) -> bool {
        if !self.allows(choice) || (choice.role == Role::Separates && lone == 0) {
            return false;
        }
        let closed = match choice.role {
            Role::Closes => self.open.pop(),
            _ => None,
        };
        if choice.role == Role::Opens {
            self.open.push(choice.bar);
        }
        self.choices.push(choice);
        if self
            .assign(choice.at + choice.length, lone - usize::from(choice.role == Role::Separates))
        {
            return true;
        }
        self.choices.pop();
        if choice.role == Role::Opens {
            self.open.pop();
        }
        self.open.extend(closed);
        false
    }

    fn allows(&self, Choice { at, length, bar, role }: Choice) -> bool {
        let after_value = match at.checked_sub(1).map(|before| &self.items[before].part) {
            None | Some(Part::Node(Kind::Separator(_))) => false,
            Some(Part::Bar(_)) => self.choices.last().is_some_and(|last| last.role == Role::Closes),
            Some(Part::Node(Kind::Operator(operator))) => *operator == Operator::Dot,
            Some(Part::Node(Kind::Word(word))) => !vocabulary::is_function(word),
            Some(_) => true,
        };
        let next = self.items.get(at + length).map(|item| &item.part);
        let is_scripted = matches!(next, Some(Part::Script(_)));
        let before_value =
            !is_scripted && !matches!(next, None | Some(Part::Node(Kind::Separator(_))));
        match role {
            Role::Opens => before_value && !matches!(bar.facing, Facing::Right | Facing::Middle),
            Role::Closes => after_value && self.open.last().is_some_and(|open| closes(bar, *open)),
            Role::Separates => self.open.is_empty() && after_value && (before_value || is_scripted),
        }
    }
}

fn closes(bar: Bar, open: Bar) -> bool {
    use Facing::{Between, Either, Left, Right};
    bar.double == open.double
        && matches!(
            (open.facing, bar.facing),
            (Either, Either) | (Left, Right) | (Between, Between)
        )
}

/// Applies the choices. A bar that has none is a separator.
fn build(items: Vec<Item>, choices: &[Choice]) -> Result<Row, SyntaxError> {
    let mut level: Vec<Item> = Vec::with_capacity(items.len());
    let mut opened: Vec<(usize, Span)> = Vec::new();
    let mut choices = choices.iter();
    let mut items = items.into_iter();
    while let Some(item) = items.next() {
        let Part::Bar(bar) = item.part else {
            level.push(item);
            continue;
        };
        let lone = Choice { at: 0, length: 1, bar, role: Role::Separates };
        let Choice { length, bar, role, .. } = choices.next().copied().unwrap_or(lone);
        let second = if length == 2 { items.next() } else { None };
        let span = second.map_or(item.span, |second| item.span.join(second.span));
        let (delimiter, separator) = match bar.double {
            true => (Delimiter::DoubleBars, Separator::DoubleBar),
            false => (Delimiter::Bars, Separator::Bar),
        };
        if role == Role::Opens {
            if opened.len() == MAX_NESTING {
                return Err(too_deep(span));
            }
            opened.push((level.len(), span));
        } else if let Some((at, start)) = opened.pop() {
            let inside = rows::scripted(level.split_off(at))?;
            let part = Part::Node(Kind::Bracket(delimiter, inside));
            level.push(Item { part, span: start.join(span) });
        } else {
            level.push(Item { part: Part::Node(Kind::Separator(separator)), span });
        }
    }
    rows::scripted(level)
}
