//! What each entry of the vocabulary does with its arguments.

use super::{Face, Parsed, Parser, Tag};
use crate::alphabet::{Accents, Letter};
use crate::syntax::item::{Bar, Facing, Item, Part, QUAD, Script, depth};
use crate::syntax::lexer::Lexeme;
use crate::syntax::vocabulary::{self, Entry};
use crate::syntax::{
    Accent, Delimiter, Font, Kind, Mark, Node, Operator, Row, Separator, Sign, Span, rows,
};

impl Parser<'_> {
    pub(super) fn entry(
        &mut self,
        entry: Entry,
        name: &str,
        start: Span,
        out: &mut Vec<Item>,
    ) -> Parsed {
        let part = match entry {
            Entry::Letter(symbol) => Part::Node(self.letter(symbol)),
            Entry::Word => Part::Node(Kind::Word(name.into())),
            Entry::Name(name) => Part::Node(Kind::Word(name.into())),
            Entry::Prose(words) => Part::Node(Kind::Text(words.into())),
            Entry::Mark(mark) => Part::Node(Kind::Mark(mark)),
            Entry::Operator(Operator::Dot)
                if let [.., first, second] = &out[..]
                    && is_dot(first)
                    && is_dot(second) =>
            {
                let start = first.span;
                out.truncate(out.len() - 2);
                self.push(out, Part::Node(Kind::Mark(Mark::Dots)), start);
                return Ok(());
            }
            Entry::Operator(operator) => Part::Node(Kind::Operator(operator)),
            Entry::Open(delimiter) => Part::Open(delimiter, Facing::Either),
            Entry::Close(delimiter) => Part::Close(delimiter, Facing::Either),
            Entry::Bar(bar) => Part::Bar(bar),
            Entry::Infix(infix) => Part::Infix(infix),
            Entry::General => Part::Node(self.general_fraction(start)?),
            Entry::Implies => Part::Implies,
            Entry::Accent(accent) => {
                Part::Node(accented(accent, self.argument_row(self.face, start)?))
            }
            Entry::Fraction => Part::Node(self.pair(Kind::Fraction, start)?),
            Entry::Binomial => Part::Node(self.pair(Kind::Binomial, start)?),
            Entry::Root => Part::Node(self.root(start)?),
            Entry::Not => self.negation(start)?,
            Entry::Labelled(sign) => {
                self.raw_option();
                self.raw_argument(start)?;
                sign.map_or(Part::Implies, Part::relation)
            }
            Entry::Reference => {
                let label = self.raw_argument(start)?;
                Part::Node(Kind::Text(format!("({})", self.spelled(label))))
            }
            _ => return self.arrangement(entry, start, out),
        };
        self.push(out, part, start);
        Ok(())
    }

    /// The entries that do not make exactly one item.
    fn arrangement(&mut self, entry: Entry, start: Span, out: &mut Vec<Item>) -> Parsed {
        match entry {
            Entry::Separator(separator) => self.separator(separator, start, out),
            Entry::Integrals(count) => {
                (0..count)
                    .for_each(|_| self.push(out, Part::Node(Kind::Mark(Mark::Integral)), start));
            }
            Entry::Sized(facing) => self.sized(facing, start, out),
            Entry::Switch(style) => self.face = self.face.with(style),
            Entry::Styled(style) => self.styled(style, start, out)?,
            Entry::Text(style) => self.text(style, start, out)?,
            Entry::Stacked { raised } => self.stacked(raised, start, out)?,
            Entry::Brace => self.brace(start, out)?,
            Entry::Wrapper => {
                let items = self.argument(self.face, start)?;
                self.splice(items, start, out);
            }
            Entry::Stack => {
                let lines = self.argument(self.face, start)?;
                self.splice(listed(lines), start, out);
            }
            Entry::Begin => self.environment(start, out)?,
            _ => self.layout(entry, start, out)?,
        }
        Ok(())
    }

    fn layout(&mut self, entry: Entry, start: Span, out: &mut Vec<Item>) -> Parsed {
        match entry {
            Entry::Space(width) => self.space(width, start, out),
            Entry::Blank => {
                let width = self.raw_argument(start)?;
                self.space(width_of(&self.spelled(width)), start, out);
            }
            Entry::Kern => {
                let length = self.dimension_length(0).unwrap_or(0);
                self.at += length;
            }
            Entry::Break => {
                let is_starred = self.lexemes().next() == Some(Lexeme::Char('*'));
                self.at += usize::from(is_starred);
                if self.is_at_row_spacing() {
                    self.raw_option();
                }
                self.push(out, Part::Break, start);
            }
            Entry::Tag { shown } => {
                let name = self.raw_argument(start)?;
                let name = self.spelled(name).trim().to_owned();
                self.read.tags.push(Tag { name, shown, at: start.start });
            }
            Entry::End => {
                self.raw_argument(start)?;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn space(&self, width: u32, start: Span, out: &mut Vec<Item>) {
        match out.last_mut() {
            Some(Item { part: Part::Space(before), .. }) => *before += width,
            _ => self.push(out, Part::Space(width), start),
        }
    }

    /// Whether `[2pt]` or `[0.5\jot]` comes next, and no bracket that starts a row.
    fn is_at_row_spacing(&self) -> bool {
        use Lexeme::{Char, Command, Space};
        let spaces = self.lexemes().take_while(|lexeme| *lexeme == Space).count();
        let mut rest = self.lexemes().skip(spaces);
        let is_option = rest.next() == Some(Char('['));
        let mut rest =
            rest.skip_while(|it| matches!(it, Space | Char('0'..='9' | '.' | '-' | '+')));
        is_option
            && match (rest.next(), rest.next()) {
                (Some(Command("dimexpr")), _) => true,
                (Some(Command(name)), Some(Char(']'))) => {
                    spaces == 0 && vocabulary::command(name).is_none()
                }
                _ => self.dimension_length(spaces + 1).is_some(),
            }
    }

    /// How many tokens lie up to the end of a dimension such as `-2pt`, after `skipped` others.
    fn dimension_length(&self, skipped: usize) -> Option<usize> {
        let mut rest = self.lexemes().skip(skipped);
        let in_number =
            |l: &Lexeme| matches!(l, Lexeme::Space | Lexeme::Char('0'..='9' | '.' | '-'));
        let digits = rest.clone().take_while(in_number).count();
        let (Lexeme::Char(first), Lexeme::Char(second)) = (rest.nth(digits)?, rest.next()?) else {
            return None;
        };
        let unit = String::from_iter([first, second]);
        let is_unit = ["pt", "em", "ex", "mm", "cm", "in", "mu", "px", "pc", "bp", "sp"]
            .contains(&unit.as_str());
        (digits > 0 && is_unit).then_some(skipped + digits + 2)
    }

    fn pair(&mut self, build: fn(Row, Row) -> Kind, start: Span) -> Parsed<Kind> {
        let above = self.argument_row(self.face, start);
        let below = self.argument_row(self.face, start);
        Ok(build(above?, below?))
    }

    /// `\genfrac{left}{right}{thickness}{style}{above}{below}`.
    fn general_fraction(&mut self, start: Span) -> Parsed<Kind> {
        let mut layout = || self.raw_argument(start).map(|range| self.spelled(range));
        let (left, _, thickness, _) = (layout()?, layout()?, layout()?, layout()?);
        let has_rule =
            thickness.trim().is_empty() || thickness.contains(|c| ('1'..='9').contains(&c));
        match (left.trim(), has_rule) {
            ("", true) => self.pair(Kind::Fraction, start),
            ("(", false) => self.pair(Kind::Binomial, start),
            _ => self.pair(|a, b| Kind::Abridged(r"\genfrac".into(), vec![a, b]), start),
        }
    }

    fn root(&mut self, start: Span) -> Parsed<Kind> {
        let mut degree = Vec::new();
        if let Some(option) = self.raw_option() {
            self.at = option.start;
            degree = rows::row(self.list_until(option.end, option.end + 1))?;
        }
        Ok(Kind::Root { degree, body: self.argument_row(self.face, start)? })
    }

    fn negation(&mut self, start: Span) -> Parsed<Part> {
        Ok(match self.argument(self.face, start)?.first().and_then(Item::sign) {
            Some(Sign::Equal) => Part::relation(Sign::NotEqual),
            Some(Sign::In) => Part::relation(Sign::NotIn),
            Some(_) => Part::relation(Sign::Other),
            None => Part::Node(Kind::Abridged(r"\not".into(), Vec::new())),
        })
    }

    fn sized(&mut self, facing: Facing, start: Span, out: &mut Vec<Item>) {
        let (command, is_blank) = (self.tokens[self.at - 1].lexeme, self.skip('.'));
        let blank_partner = match command {
            Lexeme::Command("left") => {
                self.lefts.push(is_blank.then_some(out.len()));
                None
            }
            Lexeme::Command("right") => self.lefts.pop().flatten(),
            _ => None,
        };
        if is_blank {
            return;
        }
        let entry = match self.peek() {
            Some(Lexeme::Char('<') | Lexeme::Command("lt")) => Some(Entry::Open(Delimiter::Angle)),
            Some(Lexeme::Char('>') | Lexeme::Command("gt")) => Some(Entry::Close(Delimiter::Angle)),
            Some(Lexeme::Char(symbol)) => vocabulary::character(symbol),
            Some(Lexeme::Command(name)) => vocabulary::command(name),
            _ => None,
        };
        let part = match entry {
            Some(Entry::Open(delimiter)) => Part::Open(delimiter, facing),
            Some(Entry::Close(delimiter)) => Part::Close(delimiter, facing),
            Some(Entry::Bar(bar)) => Part::Bar(Bar { facing, ..bar }),
            _ => return,
        };
        self.take();
        // `\left. F \right]_a^b` is `[F]_a^b`. In a later row it may close a bracket of an earlier one.
        if let (Part::Close(delimiter @ (Delimiter::Round | Delimiter::Square), _), Some(at)) =
            (&part, blank_partner)
            && let Some(first) = out.get(at).filter(|_| !has_open_bracket(&out[..at]))
        {
            let span = Span::new(first.span.start, first.span.start);
            out.insert(at, Item { part: Part::Open(*delimiter, Facing::Left), span });
        }
        self.push(out, part, start);
    }

    fn stacked(&mut self, raised: bool, start: Span, out: &mut Vec<Item>) -> Parsed {
        let label = self.argument_row(Face::PLAIN, start);
        let mut base = self.argument(self.face, start)?;
        base.retain(|item| !item.is_layout());
        match base.last().map(|item| (item.sign(), &item.part)) {
            Some((Some(Sign::Equal), _)) if base.len() == 1 => {
                let sign = label.map_or(Sign::Equal, |label| annotated_equality(&label));
                self.push(out, Part::relation(sign), start);
            }
            Some((Some(_), _) | (_, Part::Implies)) => self.splice(base, start, out),
            // Limits go under an operator; under anything else stands a remark, such as its shape.
            Some((_, part))
                if takes_limits(&base[0])
                    && (takes_limits(&base[base.len() - 1]) || matches!(part, Part::Script(_))) =>
            {
                base.push(Item {
                    part: Part::Script(Script {
                        raised,
                        row: label?,
                        after_group: true,
                        detached: false,
                    }),
                    span: start,
                });
                self.splice(base, start, out);
            }
            _ if let Some(accent) =
                label.as_deref().ok().and_then(accent_of).filter(|_| raised) =>
            {
                let kind = accented(accent, rows::row(base)?);
                self.push(out, Part::Node(kind), start);
            }
            _ if label.as_deref().is_ok_and(is_remark) => self.splice(base, start, out),
            _ => {
                let name = if raised { r"\overset" } else { r"\underset" };
                let parts = label.into_iter().chain(rows::cells(&base)).collect();
                self.push(out, Part::Node(Kind::Abridged(name.into(), parts)), start);
            }
        }
        Ok(())
    }

    fn brace(&mut self, start: Span, out: &mut Vec<Item>) -> Parsed {
        let body = self.argument(self.face, start)?;
        if self.peek() == Some(Lexeme::Command("limits")) {
            self.take();
        }
        if (self.skip('_') || self.skip('^'))
            && let Ok(mut label) = self.argument_row(Face::PLAIN, start)
            && let Ok(body) = rows::row(body.clone())
        {
            let is_equality = |node: &Node| {
                use Sign::{DefinedBy, Defines, Equal};
                matches!(
                    node.kind,
                    Kind::Separator(Separator::Relation(Equal | Defines | DefinedBy))
                )
            };
            if label.first().is_some_and(is_equality) {
                label.remove(0);
            }
            let is_prose = |node: &Node| matches!(node.kind, Kind::Text(_) | Kind::Separator(_));
            let only_words = label.iter().all(|node| matches!(node.kind, Kind::Word(_)));
            if !only_words && !label.iter().any(is_prose) {
                self.read.braces.push((body, label));
            }
        }
        self.splice(body, start, out);
        Ok(())
    }
}

fn takes_limits(item: &Item) -> bool {
    match item.kind() {
        Some(Kind::Letter(letter)) => letter.symbol == 'E' && letter.font != Font::Plain,
        kind => matches!(kind, Some(Kind::Word(_) | Kind::Mark(_))),
    }
}

fn is_dot(item: &Item) -> bool {
    matches!(item.kind(), Some(Kind::Operator(Operator::Dot)))
}

/// The lines with commas between them.
pub fn listed(mut lines: Vec<Item>) -> Vec<Item> {
    while lines.pop_if(|item| item.is_layout()).is_some() {}
    for item in lines.iter_mut().filter(|item| matches!(item.part, Part::Break)) {
        item.part = Part::Node(Kind::Separator(Separator::Comma));
    }
    lines
}

/// What `=` means under this label.
pub fn annotated_equality(label: &[Node]) -> Sign {
    let spelled = |node: &Node| match &node.kind {
        Kind::Letter(letter) => letter.symbol.to_string(),
        Kind::Word(text) | Kind::Text(text) | Kind::Unknown(text) | Kind::Abridged(text, _) => {
            text.clone()
        }
        Kind::Mark(Mark::Factorial) => "!".into(),
        Kind::Operator(Operator::Plus) => "+".into(),
        _ => "…".into(),
    };
    match label
        .iter()
        .map(spelled)
        .collect::<String>()
        .to_lowercase()
        .replace([' ', '.'], "")
        .as_str()
    {
        "def" | "df" | "δ" | r"\triangle" | r"\vartriangle" => Sign::Defines,
        "!" | "set" | "want" => Sign::Required,
        "c" | "+" | "+c" | "const" => Sign::UpToConstant,
        // In distribution, or in doubt.
        "d" | "?" => Sign::Other,
        _ => Sign::Equal,
    }
}

/// The accent that `\overset{\wedge}{y}` and the like imitate.
fn accent_of(label: &[Node]) -> Option<Accent> {
    let [only] = label else { return None };
    Some(match &only.kind {
        Kind::Unknown(name) if name == r"\wedge" || name == r"\land" => Accent::Hat,
        Kind::Unknown(name) if name == r"\rightharpoonup" => Accent::Arrow,
        Kind::Separator(Separator::Relation(Sign::Distributed)) => Accent::Tilde,
        Kind::Separator(Separator::Relation(Sign::To)) => Accent::Arrow,
        Kind::Operator(Operator::Minus) => Accent::Bar,
        Kind::Operator(Operator::Dot) => Accent::Dot,
        _ => return None,
    })
}

/// Whether a label set over or under a symbol leaves its meaning alone: words, or a shape.
fn is_remark(label: &[Node]) -> bool {
    label.iter().any(|node| match &node.kind {
        Kind::Bracket(_, inside) => is_remark(inside),
        Kind::Operator(operator) => *operator == Operator::Times && label.len() > 1,
        kind => matches!(kind, Kind::Text(_) | Kind::Word(_)),
    })
}

/// A small or negative dimension only adjusts the spacing; anything else sets things apart.
fn width_of(dimension: &str) -> u32 {
    let is_small = dimension.starts_with('-') || dimension.ends_with("pt") && dimension.len() <= 3;
    if is_small { 0 } else { QUAD }
}

fn accented(accent: Accent, mut row: Row) -> Kind {
    // An arrow makes a vector of these digits, as bold type does.
    if let ([Node { kind, .. }], Accent::Arrow) = (row.as_mut_slice(), accent)
        && let Kind::Number(digits) = kind
        && let Ok(symbol @ ('0' | '1')) = digits.parse()
    {
        let accents = Accents::NONE;
        *kind = Kind::Letter(Letter { symbol, bold: false, font: Font::Plain, accents });
    }
    let letter = match row.as_mut_slice() {
        // The mean of squares is not the square of the mean.
        [Node { kind: Kind::Scripted { base, sup, .. }, .. }]
            if accent != Accent::Bar || sup.is_empty() =>
        {
            Some(&mut base.kind)
        }
        [node] => Some(&mut node.kind),
        _ => None,
    };
    match letter {
        Some(Kind::Letter(letter)) if let Some(accents) = letter.accents.under(accent) => {
            letter.accents = accents;
            row.remove(0).kind
        }
        _ => Kind::Accented(accent, row),
    }
}

/// Whether a bracket that opened in an earlier row is still open.
fn has_open_bracket(items: &[Item]) -> bool {
    let rows = &items[..items.iter().rposition(|it| matches!(it.part, Part::Break)).unwrap_or(0)];
    depth(rows) > 0
}
