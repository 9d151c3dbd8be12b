//! Conditions as numbers that are 0 or 1: indicators and case distinctions.

use super::terms::Cursor;
use crate::expr::{Function, Id};
use crate::meaning::builtin::is_function_name;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::Head;
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Kind, Node, Row, Separator, Sign, Span};

impl Reader<'_> {
    /// `1[x > 0]`, `I(i = j)` or `1_{i \ne j}`.
    pub fn indicator(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let call = Call::at(rest).filter(|_| head.sub.is_empty());
        let written = call
            .or_else(|| Call::at(head.sub).filter(|_| head.sub.len() == 1))
            .map_or(head.sub, |call| call.inside);
        written.iter().find_map(rows::relation)?;
        let value = self.condition(written, head.span);
        Some(
            value.and_then(|value| {
                self.finish_call(Typed::new(value, head.span), head.sup, call, rest)
            }),
        )
    }

    /// One comparison, or a chain of them such as `a < x \le b`.
    pub(super) fn condition(&mut self, row: &[Node], span: Span) -> Read {
        let sides: Vec<_> = row.split(|node| rows::relation(node).is_some()).collect();
        let is_unread = |side: &&[Node]| {
            side.is_empty()
                || rows::has_separator(side)
                || side.iter().any(|node| prose(node).is_some())
        };
        if sides.len() < 2 || sides.iter().any(is_unread) {
            return Err(self.unknown_condition(span));
        }
        let mut all = self.arena.integer(1);
        for (pair, sign) in sides.windows(2).zip(row.iter().filter_map(rows::relation)) {
            let holds = match sign {
                Sign::Equal | Sign::NotEqual => self.equality(pair[0], pair[1], span)?,
                Sign::Greater | Sign::AtMost => self.excess(pair[0], pair[1])?,
                Sign::Less | Sign::AtLeast => self.excess(pair[1], pair[0])?,
                _ => return Err(self.unknown_condition(span)),
            };
            let is_negated = matches!(sign, Sign::NotEqual | Sign::AtMost | Sign::AtLeast);
            let holds = if is_negated { self.complement(holds) } else { holds };
            all = self.arena.mul(all, holds);
        }
        Ok(all)
    }

    fn unknown_condition(&self, span: Span) -> crate::meaning::Fault {
        self.unsupported(
            span,
            "a condition is read only as an inequality, or an equation of whole numbers",
        )
    }

    fn complement(&mut self, holds: Id) -> Id {
        let one = self.arena.integer(1);
        self.arena.sub(one, holds)
    }

    /// Only whole numbers, since no trial would find two real ones equal.
    fn equality(&mut self, a: &[Node], b: &[Node], span: Span) -> Read {
        if self.is_index_like(a) && self.is_index_like(b) {
            return self.delta(a, b);
        }
        let (a, b) = (self.compared(a)?, self.compared(b)?);
        if !self.is_whole(a) || !self.is_whole(b) {
            return Err(self.unknown_condition(span));
        }
        Ok(self.arena.delta(a, b))
    }

    /// Whether `a > b`.
    fn excess(&mut self, a: &[Node], b: &[Node]) -> Read {
        let (a, b) = (self.compared(a)?, self.compared(b)?);
        let arena = &mut self.arena;
        let gap = arena.sub(a, b);
        let sign = arena.map(Function::Sign, gap);
        let (size, half) = (arena.map(Function::Abs, sign), arena.fraction(1, 2));
        let twice = arena.add(sign, size);
        Ok(arena.mul(half, twice))
    }

    fn compared(&mut self, row: &[Node]) -> Read {
        if !self.scope.is_open() {
            self.admit_free_index(row);
        }
        self.scalar(row)
    }

    /// The value of the first case whose condition holds. Where none does, it is undefined.
    pub(super) fn cases(&mut self, inside: &[Node], span: Span) -> Read {
        let lines = match inside {
            [Node { kind: Kind::Matrix(lines), .. }] if lines.len() > 1 => lines,
            _ => return Err(self.unreadable(span)),
        };
        let mut open = self.arena.integer(1);
        let mut terms = Vec::new();
        for line in lines {
            let (value, condition) =
                value_and_condition(line).ok_or_else(|| self.unknown_condition(span))?;
            let holds = if is_otherwise(&condition) {
                self.arena.integer(1)
            } else {
                self.condition(bare_condition(&condition), span)?
            };
            let (value, weight) = (self.inner(&value, span)?, self.arena.mul(open, holds));
            let term = if self.arena.is_zero(value.id) {
                value.id
            } else {
                self.arena.mul(weight, value.id)
            };
            terms.push(Typed::new(term, value.span));
            open = if self.arena.as_integer(holds) == Some(1) {
                self.arena.integer(0)
            } else {
                self.arena.sub(open, weight)
            };
        }
        let (sum, is_covered) = (self.sum_of(&terms)?, self.complement(open));
        Ok(self.arena.div(sum.id, is_covered))
    }
}

fn prose(node: &Node) -> Option<String> {
    match &node.kind {
        Kind::Word(words) | Kind::Text(words) if !is_function_name(words) => {
            Some(words.trim_matches(['(', ')', ',', '.', ' ']).to_lowercase())
        }
        _ => None,
    }
}

fn is_punctuation(node: &Node) -> bool {
    matches!(node.kind, Kind::Separator(Separator::Comma | Separator::Semicolon | Separator::Colon))
}

fn trimmed(mut row: &[Node], is_padding: impl Fn(&Node) -> bool) -> &[Node] {
    while let [first, rest @ ..] = row
        && is_padding(first)
    {
        row = rest;
    }
    while let [rest @ .., last] = row
        && is_padding(last)
    {
        row = rest;
    }
    row
}

/// The two stand in two cells, or a comma or a word parts them.
fn value_and_condition(line: &[Row]) -> Option<(Row, Row)> {
    let cells: Vec<_> = line.iter().filter(|cell| !cell.is_empty()).cloned().collect();
    let at = match &cells[..] {
        [only] => only.iter().position(|node| is_punctuation(node) || prose(node).is_some())?,
        [first, ..] => first.len(),
        [] => return None,
    };
    let whole = cells.concat();
    let [value, condition] = [&whole[..at], &whole[at..]].map(|part| trimmed(part, is_punctuation));
    let condition = match condition {
        [Node { kind: Kind::Bracket(crate::syntax::Delimiter::Round, inside), .. }] => inside,
        plain => plain,
    };
    Some((value.to_vec(), condition.to_vec()))
}

fn is_otherwise(condition: &[Node]) -> bool {
    const WORDS: [&str; 10] = [
        "otherwise",
        "else",
        "elsewhere",
        "o.w",
        "o/w",
        "それ以外",
        "その他",
        "其他",
        "其它",
        "否则",
    ];
    let spelled = |node: &Node| prose(node).or_else(|| rows::light_letter(node).map(String::from));
    condition
        .iter()
        .map(spelled)
        .collect::<Option<String>>()
        .is_some_and(|words| WORDS.contains(&words.as_str()))
}

/// Without the "if" before it or, in Japanese and Chinese, after it.
fn bare_condition(condition: &[Node]) -> &[Node] {
    const WORDS: [&str; 9] = ["if", "for", "when", "のとき", "の場合", "当", "若", "如果", "时"];
    trimmed(condition, |node| prose(node).is_some_and(|word| WORDS.contains(&word.as_str())))
}
