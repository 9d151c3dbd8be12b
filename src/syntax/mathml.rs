//! Formulas as MathML.
//!
//! They are typeset from the written tree. So the page shows what was read, with the author's
//! macros expanded, and a place in the source can be found again among the symbols.

use std::ops::Range;

use crate::alphabet::glyphs;
use crate::alphabet::printable::escaped;
use crate::syntax::{
    self, Accent, Delimiter, Font, Kind, Letter, Macros, Mark, Node, Operator, Separator, Span,
};

/// A bracket around more nodes than this, at any depth, may be broken across lines.
const UNBROKEN_NODES: usize = 14;

/// A piece of LaTeX, and the parts of it to highlight.
pub struct Formula<'a> {
    pub text: &'a str,
    pub span: Span,
    pub macros: &'a Macros,
    pub highlights: &'a [Range<usize>],
    /// From a span of `text` to the offsets in which `highlights` are given.
    pub locate: &'a dyn Fn(Span) -> Range<usize>,
}

impl<'a> Formula<'a> {
    pub fn plain(text: &'a str, macros: &'a Macros) -> Self {
        Self { text, span: Span::new(0, text.len()), macros, highlights: &[], locate: &Span::range }
    }

    /// A browser breaks no line inside `<math>`, so each term gets its own. What cannot be
    /// parsed is shown as its source.
    pub fn html(&self) -> String {
        let syntax::WrittenSide { nodes: row, error: None, .. } =
            syntax::parse_row(self.text, self.span, self.macros)
        else {
            return self.source();
        };
        let mut terms = vec![String::new()];
        self.break_into(&row, &mut terms);
        let terms = terms.iter().filter(|term| !term.is_empty());
        terms.map(|term| math(term)).collect::<Vec<_>>().join("<wbr>")
    }

    fn source(&self) -> String {
        let text = self.written(self.span);
        let span_of = |(at, it): (usize, char)| {
            Span::new(self.span.start + at, self.span.start + at + it.len_utf8())
        };
        let characters: Vec<_> =
            text.char_indices().map(span_of).map(|span| (span, self.touches(span))).collect();
        let runs = characters.chunk_by(|a, b| a.1 == b.1).map(|run| {
            let text = escaped(self.written(run[0].0.join(run[run.len() - 1].0)));
            if run[0].1 { format!("<mark>{text}</mark>") } else { text }
        });
        format!("<code>{}</code>", runs.collect::<String>())
    }

    fn break_into(&self, row: &[Node], terms: &mut Vec<String>) {
        let is_long = |node: &Node| {
            matches!(&node.kind, Kind::Bracket(_, body) if size(body) > UNBROKEN_NODES)
                && !self.is_highlighted(node)
        };
        let append = |terms: &mut Vec<String>, markup: &str| {
            terms.last_mut().into_iter().for_each(|term| term.push_str(markup));
        };
        let mut done = 0;
        for piece in row.chunk_by(|a, b| !(is_long(a) || is_long(b) || may_break(a, b))) {
            if done > 0 && may_break(&row[done - 1], &piece[0]) {
                terms.push(String::new());
            }
            match &piece[0].kind {
                Kind::Bracket(delimiter, body) if is_long(&piece[0]) => {
                    let size =
                        if is_tall(body) { r#"minsize="2.2em" maxsize="2.2em""# } else { RIGID };
                    let [open, close] = fences(*delimiter, size);
                    append(terms, &open);
                    self.break_into(body, terms);
                    append(terms, &close);
                    terms.push(String::new());
                }
                _ => append(terms, &self.nodes(row, done..done + piece.len())),
            }
            done += piece.len();
        }
    }

    fn row(&self, row: &[Node]) -> String {
        format!("<mrow>{}</mrow>", self.nodes(row, 0..row.len()))
    }

    /// Part of a row. The rest is needed too, since spacing depends on a node's neighbours.
    fn nodes(&self, row: &[Node], part: Range<usize>) -> String {
        let flagged: Vec<_> = part.map(|index| (index, self.is_highlighted(&row[index]))).collect();
        let runs = flagged.chunk_by(|a, b| a.1 == b.1).map(|run| {
            if !run[0].1 {
                return run.iter().map(|&(index, _)| self.spaced(row, index)).collect();
            }
            let inside = Formula { highlights: &[], ..*self };
            let markup: String = run.iter().map(|&(index, _)| inside.spaced(row, index)).collect();
            format!(r#"<mrow class="blamed">{markup}</mrow>"#)
        });
        runs.collect()
    }

    fn spaced(&self, row: &[Node], index: usize) -> String {
        const THIN: &str = r#"<mspace width="0.17em"></mspace>"#;
        let is_value = |node: &&Node| !matches!(node.kind, Kind::Operator(_) | Kind::Separator(_));
        let before = index.checked_sub(1).map(|it| &row[it]).filter(is_value);
        let node = &row[index];
        if let Kind::Operator(operator) = node.kind {
            let form = if before.is_some() { "infix" } else { "prefix" };
            let tight = before.is_none() || operator == Operator::Slash;
            let spacing = if tight { r#" lspace="0" rspace="0""# } else { "" };
            let glyph = glyphs::operator(operator);
            return format!(r#"<mo form="{form}"{spacing}>{glyph}</mo>"#);
        }
        let opens = matches!(base_of(node), Kind::Bracket(Delimiter::Round | Delimiter::Square, _));
        let is_word = |node: &Node| {
            matches!(
                base_of(node),
                Kind::Word(_)
                    | Kind::Text(_)
                    | Kind::Unknown(_)
                    | Kind::UnknownOver(..)
                    | Kind::Abridged(..)
            )
        };
        let apart = before.is_some_and(|before| is_word(node) || is_word(before) && !opens);
        format!("{}{}", if apart && is_value(&node) { THIN } else { "" }, self.node(node))
    }

    fn node(&self, node: &Node) -> String {
        match &node.kind {
            Kind::Number(digits) => format!("<mn>{}</mn>", escaped(digits)),
            Kind::Letter(it) => letter(it),
            Kind::Word(word) => upright(word),
            Kind::Text(text) => format!("<mtext>{}</mtext>", escaped(text)),
            Kind::Unknown(text) => format!(r#"<mtext class="unknown">{}</mtext>"#, escaped(text)),
            Kind::Faulty(..) => {
                format!(r#"<mtext class="unknown">{}</mtext>"#, escaped(self.written(node.span)))
            }
            Kind::UnknownOver(name, rows) | Kind::Abridged(name, rows) => {
                let parts: String = rows
                    .iter()
                    .map(|row| fenced(&self.row(row), Delimiter::Curly, is_tall(row)))
                    .collect();
                format!(r#"<mrow><mtext class="unknown">{}</mtext>{parts}</mrow>"#, escaped(name))
            }
            Kind::Mark(mark) if is_large(*mark) => format!("<mo>{}</mo>", glyphs::mark(*mark)),
            Kind::Mark(mark) => upright(glyphs::mark(*mark)),
            Kind::Operator(_) => self.spaced(std::slice::from_ref(node), 0),
            Kind::Separator(it) => separator(*it, self.written(node.span)),
            Kind::Scripted { base, sub, sup } => self.scripted(base, sub, sup),
            Kind::Accented(accent, body) => accented(self.row(body), *accent),
            Kind::Bracket(delimiter, body) => match body.as_slice() {
                [Node { kind: Kind::Matrix(rows), .. }] => self.matrix(rows, *delimiter),
                _ => fenced(&self.row(body), *delimiter, is_tall(body)),
            },
            Kind::Group(body) => self.row(body),
            Kind::Fraction(top, bottom) => {
                format!("<mfrac>{}{}</mfrac>", self.row(top), self.row(bottom))
            }
            Kind::Binomial(top, bottom) => {
                let (top, bottom) = (self.row(top), self.row(bottom));
                fenced(
                    &format!(r#"<mfrac linethickness="0">{top}{bottom}</mfrac>"#),
                    Delimiter::Round,
                    true,
                )
            }
            Kind::Root { degree, body } if degree.is_empty() => {
                format!("<msqrt>{}</msqrt>", self.row(body))
            }
            Kind::Root { degree, body } => {
                format!("<mroot>{}{}</mroot>", self.row(body), self.row(degree))
            }
            Kind::Matrix(rows) => self.matrix(rows, Delimiter::Square),
        }
    }

    fn scripted(&self, base: &Node, sub: &[Node], sup: &[Node]) -> String {
        let limits = matches!(base.kind, Kind::Mark(Mark::Sum | Mark::Product));
        let tags =
            if limits { ["munder", "mover", "munderover"] } else { ["msub", "msup", "msubsup"] };
        let (tag, scripts) = match (sub, sup) {
            (_, []) => (tags[0], self.row(sub)),
            ([], _) => (tags[1], self.row(sup)),
            _ => (tags[2], self.row(sub) + &self.row(sup)),
        };
        format!("<{tag}>{}{scripts}</{tag}>", self.nodes(std::slice::from_ref(base), 0..1))
    }

    fn matrix(&self, rows: &[Vec<Vec<Node>>], delimiter: Delimiter) -> String {
        table(rows.iter().map(|cells| cells.iter().map(|cell| self.row(cell)).collect()), delimiter)
    }

    /// A node without parts is highlighted as soon as any of its source is.
    fn is_highlighted(&self, node: &Node) -> bool {
        match node.kind {
            _ if self.highlights.is_empty() => false,
            Kind::Number(_) | Kind::Letter(_) | Kind::Word(_) | Kind::Mark(_) => {
                self.touches(node.span)
            }
            _ => {
                let range = (self.locate)(node.span);
                self.highlights.iter().any(|it| it.start <= range.start && range.end <= it.end)
            }
        }
    }

    fn touches(&self, span: Span) -> bool {
        let range = (self.locate)(span);
        self.highlights.iter().any(|it| it.start < range.end && range.start < it.end)
    }

    fn written(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }
}

const RIGID: &str = r#"stretchy="false""#;

pub fn math(markup: &str) -> String {
    format!(r#"<math displaystyle="true">{markup}</math>"#)
}

pub fn table(rows: impl Iterator<Item = Vec<String>>, delimiter: Delimiter) -> String {
    let cells =
        |row: Vec<String>| row.iter().map(|it| format!("<mtd>{it}</mtd>")).collect::<String>();
    let rows: String = rows.map(|row| format!("<mtr>{}</mtr>", cells(row))).collect();
    fenced(&format!("<mtable>{rows}</mtable>"), delimiter, true)
}

fn fenced(body: &str, delimiter: Delimiter, tall: bool) -> String {
    let [open, close] = fences(delimiter, if tall { r#"stretchy="true""# } else { RIGID });
    format!("<mrow>{open}{body}{close}</mrow>")
}

fn fences(delimiter: Delimiter, size: &str) -> [String; 2] {
    let [open, close] = glyphs::delimiters(delimiter);
    [("prefix", open), ("postfix", close)]
        .map(|(form, it)| format!(r#"<mo form="{form}" {size}>{it}</mo>"#))
}

fn letter(letter: &Letter) -> String {
    let glyph = glyphs::letter(letter).to_string();
    let is_upright = letter.font == Font::Roman || ('Α'..='Ω').contains(&letter.symbol);
    let bare = if is_upright { upright(&glyph) } else { format!("<mi>{}</mi>", escaped(&glyph)) };
    letter.accents.iter().copied().fold(bare, accented)
}

fn upright(text: &str) -> String {
    format!(r#"<mi mathvariant="normal">{}</mi>"#, escaped(text))
}

fn accented(base: String, accent: Accent) -> String {
    let glyph = glyphs::accent(accent);
    match accent {
        Accent::Underline => {
            format!(r#"<munder accentunder="true">{base}<mo>{glyph}</mo></munder>"#)
        }
        _ => format!(r#"<mover accent="true">{base}<mo>{glyph}</mo></mover>"#),
    }
}

fn separator(separator: Separator, written: &str) -> String {
    let glyph = match separator {
        Separator::Comma => ",",
        Separator::Semicolon => ";",
        Separator::Colon => ":",
        Separator::Bar => "|",
        Separator::DoubleBar => "∥",
        Separator::Relation(sign) => glyphs::relation(sign, written),
    };
    format!(r#"<mo form="infix" {RIGID}>{}</mo>"#, escaped(glyph))
}

fn base_of(node: &Node) -> &Kind {
    match &node.kind {
        Kind::Scripted { base, .. } => base_of(base),
        kind => kind,
    }
}

fn size(row: &[Node]) -> usize {
    row.iter().map(|node| 1 + node.kind.rows().into_iter().map(size).sum::<usize>()).sum()
}

/// No line ends in a sign, or in an operator that waits for its argument.
fn may_break(before: &Node, after: &Node) -> bool {
    let waits = matches!(before.kind, Kind::Operator(_))
        || matches!(base_of(before), Kind::Mark(mark) if is_large(*mark));
    !waits && may_start_line(after)
}

fn may_start_line(node: &Node) -> bool {
    matches!(
        node.kind,
        Kind::Operator(Operator::Plus | Operator::Minus | Operator::Times)
            | Kind::Separator(Separator::Bar | Separator::Relation(_))
    ) || matches!(
        base_of(node),
        Kind::Word(_) | Kind::Mark(Mark::Sum | Mark::Product | Mark::Integral)
    )
}

fn is_large(mark: Mark) -> bool {
    matches!(mark, Mark::Sum | Mark::Product | Mark::Integral)
}

fn is_tall(row: &[Node]) -> bool {
    row.iter().any(|node| match base_of(node) {
        Kind::Fraction(..) | Kind::Binomial(..) | Kind::Matrix(_) => true,
        Kind::Mark(mark) => is_large(*mark),
        Kind::Bracket(_, body) | Kind::Group(body) | Kind::Root { body, .. } => is_tall(body),
        _ => false,
    })
}
