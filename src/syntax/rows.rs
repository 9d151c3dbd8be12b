//! Items become a row: brackets are matched, and scripts find their bases.

use super::item::{Facing, Item, Part, Script};
use super::{
    Delimiter, ErrorKind, Kind, MAX_NESTING, Mark, Node, Row, Separator, Span, SyntaxError, bars,
    dirac, intervals, prescripts, too_deep,
};

/// A whole side, which later stages may walk by recursion.
pub fn side(items: Vec<Item>) -> Result<Row, SyntaxError> {
    let row = row(items)?;
    if is_within(&row, 2 * MAX_NESTING) { Ok(row) } else { Err(too_deep(Span::of(&row))) }
}

fn is_within(row: &[Node], depth: usize) -> bool {
    row.iter().all(|node| depth > 0 && node.kind.rows().iter().all(|row| is_within(row, depth - 1)))
}

struct Opened {
    delimiter: Delimiter,
    facing: Facing,
    span: Span,
    /// Where its content starts.
    at: usize,
}

impl Opened {
    /// `\left\{`, which may end in `\right.`.
    fn is_long_brace(&self) -> bool {
        (self.delimiter, self.facing) == (Delimiter::Curly, Facing::Left)
    }
}

pub fn row(mut items: Vec<Item>) -> Result<Row, SyntaxError> {
    dirac::paired(&mut items);
    let reversed = intervals::reversed(&items);
    let fault = items.iter().find_map(Item::fault).cloned();
    // What could not be read may hold the bracket's partner.
    let may_hide = |fault: &SyntaxError, error: &SyntaxError| {
        error.kind == ErrorKind::Unclosed || fault.span.start < error.span.start
    };
    matched(items).map_err(|error| match (fault, reversed) {
        (Some(fault), _) if may_hide(&fault, &error) => fault,
        (_, Some(span)) if error.is_malformed() => {
            SyntaxError::unsupported("an interval such as `]a, b[` is not supported", span)
        }
        _ => error,
    })
}

fn matched(items: Vec<Item>) -> Result<Row, SyntaxError> {
    let mut level: Vec<Item> = Vec::with_capacity(items.len());
    let mut opened: Vec<Opened> = Vec::new();
    let mut new_line = false;
    for Item { part, span } in items {
        match part {
            Part::Break => new_line = true,
            Part::Tab | Part::Space(_) => {}
            Part::Open(..) if opened.len() == MAX_NESTING => return Err(too_deep(span)),
            Part::Open(delimiter, facing) => {
                opened.push(Opened { delimiter, facing, span, at: level.len() });
            }
            Part::Close(Delimiter::Round, _) if ends_round_ket(&level, opened.last()) => {
                return Err(SyntaxError::unsupported("a ket such as `|x)` is not supported", span));
            }
            Part::Close(delimiter, facing) => {
                if let [.., outer, brace] = &opened[..]
                    && brace.is_long_brace()
                    && outer.delimiter == delimiter
                    && delimiter != Delimiter::Curly
                {
                    end_long_brace(&mut opened, &mut level)?;
                }
                let open = opened.pop().ok_or_else(|| stray(delimiter, facing, span, &level))?;
                let inside = bars::paired(level.split_off(open.at))?;
                let kind = bracket(&open, inside, delimiter, span)?;
                level.push(Item { part: Part::Node(kind), span: open.span.join(span) });
            }
            part => {
                let item = Item { part, span };
                if !(std::mem::take(&mut new_line) && repeats_operator(level.last(), &item)) {
                    level.push(item);
                }
            }
        }
    }
    if opened.last().is_some_and(Opened::is_long_brace) {
        end_long_brace(&mut opened, &mut level)?;
    }
    match opened.pop() {
        Some(open) => Err(unclosed(&open)),
        None => bars::paired(level),
    }
}

/// The last bracket has no visible end, so it is unread up to that of what holds it.
fn end_long_brace(opened: &mut Vec<Opened>, level: &mut Vec<Item>) -> Result<(), SyntaxError> {
    let Some(open) = opened.pop() else { return Ok(()) };
    let inside = bars::paired(level.split_off(open.at))?;
    let span = inside.iter().fold(open.span, |span, it| span.join(it.span));
    level.push(Item { part: Part::Node(faulty(unclosed(&open), [inside])), span });
    Ok(())
}

/// Those of the cells between `&` and `\\` that can be read.
pub fn cells(items: &[Item]) -> Vec<Row> {
    let cells = items.split(|it| matches!(it.part, Part::Tab | Part::Break));
    cells.filter_map(|cell| row(cell.to_vec()).ok()).filter(|it| !it.is_empty()).collect()
}

/// Whether a `)` that closes nothing round would end a ket of one symbol that starts its row.
fn ends_round_ket(level: &[Item], open: Option<&Opened>) -> bool {
    let [before @ .., bar, _] = &level[open.map_or(0, |it| it.at)..] else { return false };
    open.is_none_or(|it| it.delimiter != Delimiter::Round)
        && matches!(bar.part, Part::Bar(_))
        && before.is_empty()
}

/// Some authors end a line with an operator, and start the next with it again.
fn repeats_operator(last: Option<&Item>, next: &Item) -> bool {
    let kinds = (last.and_then(Item::kind), next.kind());
    matches!(kinds, (Some(Kind::Operator(a)), Some(Kind::Operator(b))) if a == b)
}

fn bracket(open: &Opened, inside: Row, closer: Delimiter, at: Span) -> Result<Kind, SyntaxError> {
    use Delimiter::{Round, Square};
    let is_plain = |delimiter| matches!(delimiter, Round | Square);
    if open.delimiter == closer {
        return Ok(enclosed(closer, inside));
    }
    let (opener, closing) = (open.delimiter.spellings().0, closer.spellings().1);
    let commas = inside.iter().filter(|node| intervals::parts_ends(&node.kind));
    if is_plain(open.delimiter) && is_plain(closer) && commas.count() == 1 {
        // After a name it may as well be a mistyped list of arguments.
        if open.at == 0 {
            let ends = if closer == Round { Delimiter::ClosedOpen } else { Delimiter::OpenClosed };
            return Ok(Kind::Bracket(ends, inside));
        }
        let message = format!("the half-open interval `{opener}…{closing}` is not supported");
        return Ok(faulty(SyntaxError::unsupported(message, open.span.join(at)), [inside]));
    }
    let ends = [open.delimiter, closer];
    // `\lfloor x \rceil` is the nearest integer.
    let is_rounding = ends.contains(&Delimiter::Floor) && ends.contains(&Delimiter::Ceiling);
    let excused = is_rounding || ends.contains(&Delimiter::Angle);
    let error =
        unbalanced(format!("`{closing}` closes `{opener}`"), at, ErrorKind::Unopened, excused);
    if is_rounding { Ok(faulty(error, [inside])) } else { Err(error) }
}

pub fn enclosed(delimiter: Delimiter, mut inside: Row) -> Kind {
    match (delimiter, inside.as_slice()) {
        (Delimiter::Round | Delimiter::Square, [Node { kind: Kind::Matrix(_), .. }]) => {
            inside.remove(0).kind
        }
        (Delimiter::Curly, [Node { kind: Kind::Matrix(cells), .. }]) if is_stirling(cells) => {
            Kind::Abridged(r"\brace".into(), cells.concat())
        }
        _ => Kind::Bracket(delimiter, inside),
    }
}

/// Braces round two counts, such as `n + 1` over `k`, make no vector.
fn is_stirling(cells: &[Vec<Row>]) -> bool {
    let is_count = |node: &Node| match &node.kind {
        Kind::Letter(letter) => "ijklmnrN".contains(letter.symbol),
        kind => matches!(kind, Kind::Number(_) | Kind::Operator(_)),
    };
    let mut nodes = cells.iter().flatten().flatten();
    matches!(cells, [above, below] if above.len() == 1 && below.len() == 1)
        && nodes.clone().all(is_count)
        && nodes.any(|node| matches!(node.kind, Kind::Letter(_)))
}

/// `\left\{` may end in `\right.`, a ket has no opener, and `]0, 1[` is an interval.
fn stray(delimiter: Delimiter, facing: Facing, span: Span, before: &[Item]) -> SyntaxError {
    let excused = match delimiter {
        Delimiter::Curly => facing == Facing::Right,
        Delimiter::Square => before.last().is_none_or(Item::is_unfinished),
        Delimiter::Angle => true,
        _ => false,
    };
    let message = format!("this `{}` closes nothing", delimiter.spellings().1);
    unbalanced(message, span, ErrorKind::Unopened, excused)
}

fn unclosed(open: &Opened) -> SyntaxError {
    let excused = open.delimiter == Delimiter::Angle || open.is_long_brace();
    let message = format!("this `{}` is never closed", open.delimiter.spellings().0);
    unbalanced(message, open.span, ErrorKind::Unclosed, excused)
}

fn unbalanced(message: String, span: Span, kind: ErrorKind, excused: bool) -> SyntaxError {
    SyntaxError { message, span, kind: if excused { ErrorKind::Unsupported } else { kind } }
}

/// Items without brackets or bars become nodes.
pub fn scripted(mut items: Vec<Item>) -> Result<Row, SyntaxError> {
    items.pop_if(|item| matches!(item.part, Part::Stop));
    let mut row: Row = Vec::with_capacity(items.len());
    let mut prescribed = Vec::new();
    let mut items = items.into_iter().peekable();
    while let Some(item) = items.next() {
        if matches!(&item.part, Part::Script(script) if prescripts::leads(script, row.last(), items.peek()))
        {
            prescribed.push((row.len(), item));
            continue;
        }
        let Item { part, span } = item;
        let kind = match part {
            Part::Node(kind) => kind,
            Part::Script(script) => {
                attach(&mut row, script, span)?;
                continue;
            }
            Part::Stop => Kind::Unknown(".".into()),
            Part::Implies => Kind::Separator(Separator::Relation(super::Sign::Other)),
            _ => faulty(SyntaxError::malformed(r"a group has more than one `\over`", span), []),
        };
        row.push(Node { kind, span });
    }
    for (at, script) in prescribed {
        let (span, node) = (script.span, &row[at]);
        let Part::Script(script) = script.part else { continue };
        let unread = || Node {
            kind: faulty(misplaced(span), [script.row.clone(), vec![node.clone()]]),
            span: span.join(node.span),
        };
        row[at] = prescripts::applied(&script, span, node.clone()).unwrap_or_else(unread);
    }
    Ok(row)
}

fn faulty<const N: usize>(error: SyntaxError, rows: [Row; N]) -> Kind {
    Kind::Faulty(Box::new(error), rows.into())
}

fn misplaced(script: Span) -> SyntaxError {
    SyntaxError::unsupported("a script stands before its symbol", script)
}

fn attach(row: &mut Row, script: Script, span: Span) -> Result<(), SyntaxError> {
    let Script { raised, row: mut content, after_group, .. } = script;
    let is_prime = |node: &Node| matches!(node.kind, Kind::Mark(Mark::Prime));
    let only_primes = |row: &[Node]| row.iter().all(is_prime);
    if content.is_empty() {
        return Ok(());
    }
    let Some(mut base) = row.pop() else {
        if only_primes(&content) {
            row.append(&mut content);
            return Ok(());
        }
        row.push(Node { kind: faulty(misplaced(span), [content]), span });
        return Ok(());
    };
    if is_prime(&base) && only_primes(&content) {
        row.push(base);
        row.append(&mut content);
        return Ok(());
    }
    let whole = base.span.join(span);
    if let Kind::Scripted { base: inner, sub, sup } = &mut base.kind {
        let after_group = after_group && !matches!(inner.kind, Kind::Mark(_));
        // `{A^{-1}}_{ij}` is an entry of the inverse.
        let fits = if raised { only_primes(sup) } else { sub.is_empty() && !after_group };
        if fits {
            (if raised { sup } else { sub }).append(&mut content);
            row.push(Node { span: whole, ..base });
            return Ok(());
        }
        if !after_group && !only_primes(&content) {
            let which = if raised { "superscript" } else { "subscript" };
            let error = SyntaxError::unsupported(format!("a double {which} needs braces"), span);
            row.extend([base, Node { kind: faulty(error, [content]), span }]);
            return Ok(());
        }
        if !is_within(std::slice::from_ref(&base), MAX_NESTING) {
            return Err(too_deep(span));
        }
    }
    let (sub, sup) = if raised { (Vec::new(), content) } else { (content, Vec::new()) };
    row.push(Node { kind: Kind::Scripted { base: Box::new(base), sub, sup }, span: whole });
    Ok(())
}
