//! Letters, numbers, operator names and prose.

use std::ops::Range;

use super::{Face, Parsed, Parser};
use crate::syntax::item::{GAP, Item, Part};
use crate::syntax::lexer::Lexeme;
use crate::syntax::vocabulary::{self, Entry, Style};
use crate::syntax::{Font, Kind, Letter, Mark, Operator, Span};

impl Parser<'_> {
    pub(super) fn letter(&self, symbol: char) -> Kind {
        let Face { bold, font } = self.face;
        // Capital Greek is upright anyway, and `\mathrm` does nothing to the small letters.
        let font = if font == Font::Roman && !symbol.is_ascii() { Font::Plain } else { font };
        Kind::Letter(Letter { symbol, bold, font, accents: crate::alphabet::Accents::NONE })
    }

    /// The characters from here on that pass the test, with no space between.
    fn run(&self, test: impl Fn(char) -> bool) -> String {
        let characters = self.lexemes().map_while(|lexeme| match lexeme {
            Lexeme::Char(symbol) if !self.single && test(symbol) => Some(symbol),
            _ => None,
        });
        characters.collect()
    }

    pub(super) fn letters(&mut self, first: char, start: Span, out: &mut Vec<Item>) {
        if is_ideographic(first) {
            let rest = self.run(is_ideographic);
            self.at += rest.chars().count();
            return self.push(out, Part::Node(Kind::Text(format!("{first}{rest}"))), start);
        }
        let starts_run = self.at < 2
            || !matches!(self.tokens[self.at - 2].lexeme, Lexeme::Char('a'..='z' | 'A'..='Z'));
        if self.face != Face::PLAIN && first.is_ascii() && starts_run {
            let word = format!("{first}{}", self.run(|symbol| symbol.is_ascii_alphabetic()));
            if is_word(&word, self.face) {
                self.at += word.len() - 1;
                if self.face.font == Font::Roman && self.run(|symbol| symbol == '.').len() == 1 {
                    self.at += 1;
                }
                return self.push(out, Part::Node(Kind::Word(word)), start);
            }
        }
        self.push(out, Part::Node(self.letter(first)), start);
    }

    /// A number or, from a dot, also an ellipsis or a full stop.
    pub(super) fn number(&mut self, first: char, start: Span, out: &mut Vec<Item>) {
        let digits = |reader: &Self| reader.run(|symbol| symbol.is_ascii_digit());
        if first == '.' && digits(self).is_empty() {
            let more = self.run(|symbol| symbol == '.').len();
            self.at += more;
            let part = if more > 0 { Part::Node(Kind::Mark(Mark::Dots)) } else { Part::Stop };
            return self.push(out, part, start);
        }
        let mut number = if first == '.' { "0.".to_owned() } else { first.to_string() };
        loop {
            let more = digits(self);
            self.at += more.len();
            number += &more;
            match self.digit_separator().filter(|_| !number.contains('.')) {
                Some((length, mark)) => {
                    self.at += length;
                    number += mark;
                }
                None => break,
            }
        }
        let is_symbol = self.face.bold || self.face.font == Font::DoubleStruck;
        let kind = match number.as_str() {
            "0" | "1" if is_symbol => self.letter(first),
            _ => Kind::Number(number),
        };
        self.push(out, Part::Node(kind), start);
    }

    /// A decimal point or a mark between thousands: its length in tokens, and what it adds.
    fn digit_separator(&self) -> Option<(usize, &'static str)> {
        use Lexeme::{Char, Close, Command, Open};
        let (length, mark) = match &self.tokens[self.at..self.end] {
            _ if self.single => return None,
            [a, ..] if a.lexeme == Char('.') => (1, "."),
            [a, ..] if a.lexeme == Command(",") => (1, ""),
            [a, b, c, ..] if [a.lexeme, b.lexeme, c.lexeme] == [Open, Char(','), Close] => (3, ""),
            _ => return None,
        };
        let after = self.lexemes().skip(length);
        let digits = after.take_while(|lexeme| matches!(lexeme, Char('0'..='9'))).count();
        (if mark.is_empty() { digits == 3 } else { digits > 0 }).then_some((length, mark))
    }

    pub(super) fn styled(&mut self, style: Style, start: Span, out: &mut Vec<Item>) -> Parsed {
        let is_operator = self.tokens[self.at - 1].lexeme == Lexeme::Command("operatorname");
        if is_operator {
            self.skip('*');
        }
        let mut items = self.argument(self.face.with(style), start)?;
        if style == Style::Font(Font::Roman)
            && let Some(words) = joined_words(&items, is_operator)
        {
            items = vec![Item { part: Part::Node(words), span: start }];
        }
        self.splice(items, start, out);
        Ok(())
    }

    /// The tokens as a reader sees them in text mode.
    pub(super) fn spelled(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        for token in &self.tokens[range] {
            match token.lexeme {
                Lexeme::Space | Lexeme::Char('~') => text.push(' '),
                Lexeme::Char(symbol) => text.push(symbol),
                Lexeme::Command(name) | Lexeme::Refused(name, _) => match vocabulary::command(name)
                {
                    Some(Entry::Space(_)) => text.push(' '),
                    Some(Entry::Letter(symbol)) => text.push(symbol),
                    Some(Entry::Invisible | Entry::Switch(_) | Entry::Text(_)) => {}
                    Some(Entry::Styled(_)) => {}
                    _ => text.extend(["\\", name, " "]),
                },
                Lexeme::Open | Lexeme::Close | Lexeme::Parameter(_) => {}
            }
        }
        text
    }

    pub(super) fn text(
        &mut self,
        style: Option<Style>,
        start: Span,
        out: &mut Vec<Item>,
    ) -> Parsed {
        let range = self.raw_argument(start)?;
        self.words(range, style, start, out);
        Ok(())
    }

    /// The rest of a row that is set as text, with formulas between `$`.
    pub(super) fn text_cell(&mut self, out: &mut Vec<Item>) {
        let end = self.find_outside_braces(self.end, |lexeme| lexeme == Lexeme::Command("\\"));
        let (end, mut is_formula) = (end.unwrap_or(self.end), false);
        while self.at < end {
            let is_text_end =
                |lexeme: Lexeme| matches!(lexeme, Lexeme::Command("label" | "nonumber"));
            let stop =
                self.find_outside_braces(end, |it| it == Lexeme::Char('$') || is_text_end(it));
            let range = self.at..stop.unwrap_or(end);
            if is_formula {
                out.extend(self.list_until(range.end, range.end));
            } else if !range.is_empty() {
                self.at = range.end;
                self.words(range.clone(), None, self.tokens[range.start].span, out);
            }
            if !self.skip('$') {
                return;
            }
            is_formula = !is_formula;
        }
    }

    fn words(
        &mut self,
        range: Range<usize>,
        style: Option<Style>,
        start: Span,
        out: &mut Vec<Item>,
    ) {
        let spelled = self.spelled(range.clone());
        let words = spelled.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut items = Vec::new();
        if let Some(face) = self.face_as_mathematics(&words, style) {
            let (outer, resume) = (self.face, self.at);
            (self.face, self.at) = (face, range.start);
            items = self.list_until(range.end, resume);
            self.face = outer;
        } else if !words.is_empty() {
            let kind = prose(words);
            if spelled.starts_with(' ') && matches!(kind, Kind::Text(_)) {
                self.space(GAP, start, out);
            }
            self.push(&mut items, Part::Node(kind), start);
        }
        self.splice(items, start, out);
    }

    /// The face in which text is really mathematics: `\text{d}`, `\textbf{Ax}`, `\mbox{$x$}`.
    fn face_as_mathematics(&self, words: &str, style: Option<Style>) -> Option<Face> {
        let inside = words.strip_prefix('$').and_then(|rest| rest.strip_suffix('$'));
        if inside.is_some_and(|inside| !inside.contains('$')) {
            return Some(self.face);
        }
        let is_short = words.chars().filter(|symbol| symbol.is_alphabetic()).count() <= 2;
        let is_plain =
            words.chars().all(|symbol| symbol.is_alphanumeric() && !is_ideographic(symbol));
        let is_number = words.chars().all(|symbol| symbol.is_ascii_digit() || symbol == '.');
        let is_one = words.chars().count() == 1 && !words.chars().any(is_ideographic);
        let is_symbols = style == Some(Style::Bold) && is_short && is_plain;
        (is_one || is_number || (is_symbols && !vocabulary::is_connective(words)))
            .then(|| self.face.with(style.unwrap_or(Style::Font(Font::Roman))))
    }
}

/// Whether the character belongs to a script that is used for prose and never for symbols.
fn is_ideographic(symbol: char) -> bool {
    symbol.is_alphabetic() && symbol >= '\u{400}' && !('\u{2100}'..'\u{2150}').contains(&symbol)
}

fn is_word(letters: &str, face: Face) -> bool {
    let is_differential = matches!(letters.as_bytes(), [b'd', b't'..=b'z']);
    match face.font {
        _ if letters.len() < 2 => false,
        _ if vocabulary::is_name(letters) => true,
        Font::Roman => !is_differential,
        Font::Sans | Font::Typewriter => {
            letters.len() > 2 && letters[1..].bytes().all(|letter| letter.is_ascii_lowercase())
        }
        _ => false,
    }
}

/// One word, or prose.
fn prose(words: String) -> Kind {
    let word = words.strip_suffix('.').unwrap_or(&words);
    let is_word = word.starts_with(char::is_alphabetic)
        && word.chars().all(|symbol| symbol.is_alphanumeric() || symbol == '-' || symbol == '_');
    if is_word { Kind::Word(word.into()) } else { Kind::Text(words) }
}

/// `\operatorname{arg\,max}` is one name, and `\mathrm{subject\ to}` is prose.
fn joined_words(items: &[Item], is_operator: bool) -> Option<Kind> {
    let visible = items.iter().filter(|item| !item.is_layout());
    if matches!(items, [first, _, ..] if matches!(first.kind(), Some(Kind::Word(_))))
        && let Some(name) = items.iter().map(part_of_name).collect::<Option<String>>()
        && (is_operator || matches!(name.as_str(), "log1p" | "expm1"))
    {
        return Some(Kind::Word(name));
    }
    let words = visible.map(|item| match item.kind() {
        Some(Kind::Word(word)) => Some(word.as_str()),
        _ => None,
    });
    let words = words.collect::<Option<Vec<_>>>().filter(|words| words.len() > 1)?;
    if is_operator || words[0] == "arg" {
        return Some(Kind::Word(words.concat()));
    }
    (!words.iter().all(|word| vocabulary::is_function(word))).then(|| Kind::Text(words.join(" ")))
}

/// Digits and hyphens stand in names such as `log1p`.
fn part_of_name(item: &Item) -> Option<String> {
    match item.kind()? {
        Kind::Word(text) | Kind::Number(text) => Some(text.clone()),
        Kind::Letter(letter) => Some(letter.symbol.into()),
        Kind::Operator(Operator::Minus) => Some("-".into()),
        _ => None,
    }
}
