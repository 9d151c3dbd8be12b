//! Tokens become items: fonts go down onto letters, and all that braces delimit is settled.

mod asides;
mod commands;
mod environments;
mod infix;
mod signs;
mod words;

use super::item::{Item, Part, Script};
use super::lexer::{Lexeme, Refusal, Token};
use super::macros::{MAX_EXPANSION, is_programming};
use super::vocabulary::{self, Entry, Style};
use super::{
    Font, Kind, MAX_NESTING, Mark, Node, Row, Sign, Span, SyntaxError, first_fault, prescripts,
    rows, signatures, too_deep,
};

#[derive(Default)]
pub struct Read {
    pub items: Vec<Item>,
    pub tags: Vec<Tag>,
    pub braces: Vec<(Row, Row)>,
}

pub struct Tag {
    pub name: String,
    /// A `\tag`, not a `\label`.
    pub shown: bool,
    pub at: usize,
}

pub fn read(tokens: Vec<Token>) -> Read {
    let mut reader = Parser {
        partners: brace_partners(&tokens),
        end: tokens.len(),
        tokens,
        at: 0,
        depth: 0,
        face: Face::PLAIN,
        single: false,
        group_end: None,
        text_cells: None,
        lefts: Vec::new(),
        read: Read::default(),
    };
    let items = asides::with_partners(reader.list());
    Read { items, ..reader.read }
}

/// For each opening brace, where it closes.
fn brace_partners(tokens: &[Token]) -> Vec<Option<usize>> {
    let mut partners = vec![None; tokens.len()];
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.lexeme {
            Lexeme::Open => open.push(index),
            Lexeme::Close => open.pop().into_iter().for_each(|at| partners[at] = Some(index)),
            _ => {}
        }
    }
    partners
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Face {
    bold: bool,
    font: Font,
}

impl Face {
    const PLAIN: Self = Self { bold: false, font: Font::Plain };

    fn with(self, style: Style) -> Self {
        match style {
            // `\mathrm{\mathbf{x}}` is only `\mathbf{x}`, which is upright already.
            Style::Bold if self.font == Font::Roman => Self { bold: true, font: Font::Plain },
            Style::Font(Font::Roman) if self.bold => self,
            Style::Bold => Self { bold: true, ..self },
            Style::Font(font) => Self { font, ..self },
        }
    }
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    partners: Vec<Option<usize>>,
    at: usize,
    /// Where the group being read ends.
    end: usize,
    depth: usize,
    face: Face,
    /// An argument without braces is being read, so `12` is two digits.
    single: bool,
    /// Where the last group ended that left no trace.
    group_end: Option<usize>,
    /// The depth of the cells that hold text, as the conditions of `numcases` do.
    text_cells: Option<usize>,
    /// For each `\left` that is still open, where it stands in its list if it is `\left.`.
    lefts: Vec<Option<usize>>,
    read: Read,
}

type Parsed<T = ()> = Result<T, SyntaxError>;

impl<'a> Parser<'a> {
    /// The next token, after spaces.
    fn peek(&self) -> Option<Lexeme<'a>> {
        self.lexemes().find(|lexeme| *lexeme != Lexeme::Space)
    }

    fn lexemes(&self) -> impl Iterator<Item = Lexeme<'a>> + Clone {
        self.tokens[self.at..self.end].iter().map(|token| token.lexeme)
    }

    fn take(&mut self) -> Option<Token<'a>> {
        let spaces = self.lexemes().position(|lexeme| lexeme != Lexeme::Space)?;
        self.at += spaces + 1;
        Some(self.tokens[self.at - 1])
    }

    fn skip(&mut self, symbol: char) -> bool {
        self.peek() == Some(Lexeme::Char(symbol)) && self.take().is_some()
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.join(self.tokens[self.at - 1].span)
    }

    fn push(&self, out: &mut Vec<Item>, part: Part, start: Span) {
        out.push(Item { part, span: self.since(start) });
    }

    /// The items up to the end of the group.
    fn list(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        while let Some(token) = self.take() {
            self.atom(token, &mut items);
        }
        infix::applied(items)
    }

    /// Reads the tokens before `end` by themselves, and goes on at `resume`.
    fn list_until(&mut self, end: usize, resume: usize) -> Vec<Item> {
        let outer = (self.end, self.face, self.single);
        (self.end, self.single) = (end, false);
        let items = self.list();
        (self.end, self.face, self.single) = outer;
        self.at = resume;
        items
    }

    /// Where the brace that was just taken closes.
    fn partner(&self) -> Parsed<usize> {
        self.partners[self.at - 1].filter(|&close| close < self.end).ok_or_else(|| {
            SyntaxError::malformed("this `{` is never closed", self.tokens[self.at - 1].span)
        })
    }

    fn atom(&mut self, token: Token<'a>, out: &mut Vec<Item>) {
        self.depth += 1;
        let outcome = if self.depth > MAX_NESTING {
            self.at = self.end;
            Err(too_deep(token.span))
        } else {
            self.dispatch(token, out)
        };
        self.depth -= 1;
        if let Err(error) = outcome {
            self.push(out, error.into(), token.span);
        }
    }

    fn dispatch(&mut self, token: Token<'a>, out: &mut Vec<Item>) -> Parsed {
        let span = token.span;
        match token.lexeme {
            Lexeme::Open => self.group(span, out),
            Lexeme::Close => Err(SyntaxError::malformed("this `}` closes nothing", span)),
            Lexeme::Char(symbol) => self.character(symbol, span, out),
            Lexeme::Command(name) => self.command(name, span, out),
            Lexeme::Parameter(number) => self.unknown(format!("#{number}"), span, out),
            Lexeme::Refused(name, refusal) => Err(refused(name, refusal, span)),
            Lexeme::Space => Ok(()),
        }
    }

    fn command(&mut self, name: &str, span: Span, out: &mut Vec<Item>) -> Parsed {
        let entry = vocabulary::command(name);
        if let Some((signature, _)) = signatures::command(name) {
            let wants_names = !matches!(entry, Some(Entry::Invisible));
            self.pass_over(signature, wants_names, span)?;
        }
        match entry {
            Some(entry) => self.entry(entry, name, span, out),
            None if is_programming(name) => Err(refused(name, Refusal::Programming, span)),
            None => self.unknown(format!("\\{name}"), span, out),
        }
    }

    /// Takes the arguments of a signature unread, up to the first name if those are wanted.
    fn pass_over(&mut self, signature: &str, wants_names: bool, command: Span) -> Parsed {
        use Lexeme::Char;
        for letter in signature.chars() {
            let ahead = |nth| self.lexemes().filter(|lexeme| *lexeme != Lexeme::Space).nth(nth);
            match (letter, [0, 1, 2].map(ahead)) {
                ('s', _) => _ = self.skip('*'),
                ('p', [_, Some(Char('t' | 'b' | 'c' | 'l' | 'r')), Some(Char(']'))]) | ('o', _) => {
                    self.raw_option();
                }
                ('p', _) => {}
                ('n', _) if wants_names => break,
                _ => _ = self.raw_argument(command)?,
            }
        }
        Ok(())
    }

    /// What follows in braces may be its arguments, so it goes with it.
    fn unknown(&mut self, name: String, start: Span, out: &mut Vec<Item>) -> Parsed {
        let mut arguments = Vec::new();
        while !self.single && self.lexemes().next() == Some(Lexeme::Open) {
            arguments.push(self.argument(self.face, start)?);
        }
        let whole = |items: &Vec<Item>| {
            let is_one_row = items.iter().all(|it| !matches!(it.part, Part::Tab | Part::Break));
            is_one_row
                .then(|| rows::row(items.clone()).ok())?
                .filter(|it| first_fault(it).is_none())
        };
        let kind = match arguments.iter().map(whole).collect::<Option<Vec<_>>>() {
            Some(parts) if parts.is_empty() => Kind::Unknown(name),
            Some(parts) => Kind::UnknownOver(name, parts),
            None => Kind::Abridged(name, arguments.iter().flat_map(|it| rows::cells(it)).collect()),
        };
        self.push(out, Part::Node(kind), start);
        Ok(())
    }

    fn group(&mut self, start: Span, out: &mut Vec<Item>) -> Parsed {
        let close = self.partner()?;
        let items = self.list_until(close, close + 1);
        let is_scripted = matches!(self.peek(), Some(Lexeme::Char('^' | '_' | '\'')));
        let row = (is_scripted && !self.single).then(|| rows::row(items.clone()).ok()).flatten();
        match row {
            Some(row) if row.len() > 1 => self.push(out, Part::Node(Kind::Group(row)), start),
            Some(row) if row.len() == 1 => self.splice(row.into_iter().map(Item::node), start, out),
            _ => self.splice(items, start, out),
        }
        Ok(())
    }

    /// Adds the items of something that leaves no trace. The outermost take in its spelling, so
    /// that the text of a side is whole.
    fn splice(&mut self, items: impl IntoIterator<Item = Item>, start: Span, out: &mut Vec<Item>) {
        let first = out.len();
        out.extend(items);
        self.group_end = Some(self.at);
        let (span, added) = (self.since(start), &mut out[first..]);
        if added.len() > 1 && added.iter().any(|item| item.sign().is_some()) {
            return;
        }
        if let Some(item) = added.iter_mut().find(|item| !item.is_layout()) {
            item.span.start = item.span.start.min(span.start);
        }
        if let Some(item) = added.iter_mut().rfind(|item| !item.is_layout()) {
            item.span.end = item.span.end.max(span.end);
        }
    }

    fn argument_start(&mut self, command: Span) -> Parsed<Token<'a>> {
        let missing = || SyntaxError::malformed("an argument is missing here", command);
        match self.peek() {
            Some(Lexeme::Char('&' | '^' | '_') | Lexeme::Command("\\" | "end" | "right")) => {
                Err(missing())
            }
            _ => self.take().ok_or_else(missing),
        }
    }

    fn argument(&mut self, face: Face, command: Span) -> Parsed<Vec<Item>> {
        let outer = (self.face, self.single);
        (self.face, self.single) = (face, true);
        let items = self.argument_items(command);
        (self.face, self.single) = outer;
        items
    }

    fn argument_items(&mut self, command: Span) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        // A switch such as `\rm` makes nothing, and the argument is what follows it.
        while items.is_empty() {
            let token = self.argument_start(command)?;
            if token.lexeme == Lexeme::Open {
                let close = self.partner()?;
                return Ok(self.list_until(close, close + 1));
            }
            self.atom(token, &mut items);
        }
        Ok(items)
    }

    fn argument_row(&mut self, face: Face, command: Span) -> Parsed<Row> {
        rows::row(self.argument(face, command)?)
    }

    /// Takes an argument unread, and gives the range of its tokens.
    fn raw_argument(&mut self, command: Span) -> Parsed<std::ops::Range<usize>> {
        if self.argument_start(command)?.lexeme != Lexeme::Open {
            return Ok(self.at - 1..self.at);
        }
        let inside = self.at..self.partner()?;
        self.at = inside.end + 1;
        Ok(inside)
    }

    /// Takes `[…]` unread, if it is next.
    fn raw_option(&mut self) -> Option<std::ops::Range<usize>> {
        (self.peek()? == Lexeme::Char('[')).then_some(())?;
        let close = self.find_outside_braces(self.end, |lexeme| lexeme == Lexeme::Char(']'))?;
        self.take();
        let inside = self.at..close;
        self.at = close + 1;
        Some(inside)
    }

    /// The next token before `end` that passes the test and stands in no further group.
    fn find_outside_braces(&self, end: usize, test: impl Fn(Lexeme) -> bool) -> Option<usize> {
        let next = |&at: &usize| Some(self.partners.get(at)?.unwrap_or(at) + 1);
        let mut places = std::iter::successors(Some(self.at), next).take_while(|&at| at < end);
        places.find(|&at| test(self.tokens[at].lexeme))
    }

    fn character(&mut self, symbol: char, span: Span, out: &mut Vec<Item>) -> Parsed {
        match symbol {
            '^' | '_' | '\'' => return self.script(symbol, span, out),
            '&' => {
                self.push(out, Part::Tab, span);
                if self.text_cells == Some(self.depth) {
                    self.text_cell(out);
                }
            }
            '0'..='9' | '.' => self.number(symbol, span, out),
            '①'..='⑳' => self.push(out, Part::Node(Kind::Text(format!("({symbol})"))), span),
            _ if symbol.is_alphabetic() => self.letters(symbol, span, out),
            _ => match vocabulary::character(symbol) {
                Some(entry) => return self.entry(entry, "", span, out),
                None => self.push(out, Part::Node(Kind::Unknown(symbol.into())), span),
            },
        }
        Ok(())
    }

    fn script(&mut self, mark: char, start: Span, out: &mut Vec<Item>) -> Parsed {
        let after_group = self.group_end.is_some_and(|end| {
            let mut between = self.tokens.get(end..self.at - 1).into_iter().flatten();
            between.all(|token| token.lexeme == Lexeme::Space)
        });
        let detached = out.last().is_none_or(Item::is_layout) || self.follows_empty_group();
        let prime = vec![Node { kind: Kind::Mark(Mark::Prime), span: start }];
        // The weight of `\mathbf{x_n}` is meant for the `x`.
        let row = if mark == '\'' { prime } else { self.argument_row(Face::PLAIN, start)? };
        let (span, is_transpose) = (self.since(start), prescripts::is_small_t(&row));
        match out.last_mut() {
            Some(relation)
                if relation.sign().is_some() && mark != '\'' && !detached && !is_transpose =>
            {
                relation.span = relation.span.join(span);
                if let (Some(Sign::Equal), '^') = (relation.sign(), mark) {
                    relation.part = Part::relation(commands::annotated_equality(&row));
                }
            }
            _ => self.push(
                out,
                Part::Script(Script { raised: mark != '_', row, after_group, detached }),
                start,
            ),
        }
        Ok(())
    }

    fn follows_empty_group(&self) -> bool {
        let before = self.tokens[..self.at - 1].iter().rev().map(|token| token.lexeme);
        before.filter(|lexeme| *lexeme != Lexeme::Space).take(2).eq([Lexeme::Close, Lexeme::Open])
    }
}

fn refused(name: &str, refusal: Refusal, span: Span) -> SyntaxError {
    let message = match refusal {
        Refusal::Programming => format!("`\\{name}` needs TeX programming, which is not supported"),
        Refusal::TooLarge => {
            let limit = format!("the macro expansion limit of {MAX_EXPANSION} tokens");
            return SyntaxError::past_limit(format!("`\\{name}` is past {limit}"), span);
        }
        Refusal::MissingArgument => format!("the macro `\\{name}` lacks an argument"),
    };
    SyntaxError::unsupported(message, span)
}
