//! Names: a letter with its weight, font, accents and labels, whatever its spelling.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::rows;
use crate::syntax::{self, Font, Kind, Letter, Mark, Node, Operator, Separator, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stem {
    Letter(Letter),
    Word(String),
}

impl Stem {
    pub fn plain(symbol: char) -> Self {
        Self::Letter(Letter { symbol, bold: false, font: Font::Plain, accents: Vec::new() })
    }

    /// The name of a ket.
    pub fn ket(label: &[Node]) -> Self {
        Self::Word(format!("|{}\\rangle", syntax::print(label)))
    }

    pub fn letter(&self) -> Option<&Letter> {
        match self {
            Self::Letter(letter) => Some(letter),
            Self::Word(_) => None,
        }
    }

    /// The letter, if it has no accent, in any weight and font.
    pub fn unaccented(&self) -> Option<char> {
        self.letter().filter(|letter| letter.accents.is_empty()).map(|letter| letter.symbol)
    }

    /// The letter, if it is light, has no accent, and is italic or upright.
    pub fn light(&self) -> Option<char> {
        self.unaccented().filter(|_| {
            self.letter().is_some_and(|l| !l.bold && matches!(l.font, Font::Plain | Font::Roman))
        })
    }

    /// Whether its type marks it as a vector or a matrix.
    pub fn is_heavy(&self) -> bool {
        self.letter()
            .is_some_and(|letter| letter.bold || letter.accents.contains(&syntax::Accent::Arrow))
    }

    /// `p` and `q` name a different function for each list of arguments.
    pub fn is_probability(&self) -> bool {
        match self {
            Self::Letter(letter) => !letter.bold && matches!(letter.symbol, 'p' | 'q' | 'P'),
            Self::Word(word) => word == "Pr",
        }
    }

    /// The stems of what this may be an entry of: `x` of `\mathbf{x}`, `\vec{x}` or `x` itself.
    pub fn containers(&self) -> Vec<Self> {
        let Some(letter) = self.letter().filter(|_| !self.is_heavy()) else {
            return vec![self.clone()];
        };
        let arrow = [vec![syntax::Accent::Arrow], letter.accents.clone()].concat();
        let heavy =
            [Letter { bold: true, ..letter.clone() }, Letter { accents: arrow, ..letter.clone() }];
        heavy.into_iter().map(Self::Letter).chain([self.clone()]).collect()
    }

    /// The stem without the dots of a time derivative, and how many those are.
    pub fn undotted(&self) -> (Self, usize) {
        let Some(mut letter) = self.letter().cloned() else { return (self.clone(), 0) };
        let count = |accent: &syntax::Accent| match accent {
            syntax::Accent::Dot => 1,
            syntax::Accent::DoubleDot => 2,
            _ => 0,
        };
        let dots = letter.accents.iter().map(count).sum();
        letter.accents.retain(|accent| count(accent) == 0);
        (Self::Letter(letter), dots)
    }

    pub fn capital(&self) -> Option<Self> {
        let letter = self.letter().filter(|letter| letter.symbol.is_lowercase())?;
        Some(Self::Letter(Letter {
            symbol: letter.symbol.to_uppercase().next()?,
            ..letter.clone()
        }))
    }

    pub fn node(&self, span: Span) -> Node {
        let kind = match self {
            Self::Letter(letter) => Kind::Letter(letter.clone()),
            Self::Word(word) => Kind::Word(word.clone()),
        };
        Node { kind, span }
    }
}

#[derive(Clone, Debug, Eq)]
pub struct Name {
    pub stem: Stem,
    pub sub: String,
    pub sup: String,
}

/// Not derived, since most scripts are empty, and `memcmp` is very slow on an empty string.
impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.stem == other.stem
            && self.sub.bytes().eq(other.sub.bytes())
            && self.sup.bytes().eq(other.sup.bytes())
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.stem, &self.sub, &self.sup).hash(state);
    }
}

impl Name {
    pub fn bare(stem: Stem) -> Self {
        Self { stem, sub: String::new(), sup: String::new() }
    }

    /// The row as one name, with all of its scripts as labels.
    pub fn of(row: &[Node]) -> Option<Self> {
        Head::spanning(row).map(|head| head.name(head.sup))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.stem {
            Stem::Word(ket) if ket.starts_with('|') => out.write_str(ket)?,
            stem => out.write_str(&syntax::print(&[stem.node(Span::default())]))?,
        }
        for (sign, script) in [('_', &self.sub), ('^', &self.sup)] {
            match script.chars().count() {
                0 => {}
                _ if script.chars().all(|c| c == '\'') => out.write_str(script)?,
                1 => write!(out, "{sign}{script}")?,
                _ => write!(out, "{sign}{{{script}}}")?,
            }
        }
        Ok(())
    }
}

/// A stem with its scripts, before it is known which of them belong to the name.
#[derive(Clone, Debug)]
pub struct Head<'n> {
    pub stem: Stem,
    pub sub: &'n [Node],
    pub sup: &'n [Node],
    pub span: Span,
}

impl<'n> Head<'n> {
    pub fn of(node: &'n Node) -> Option<Self> {
        let stem = match &node.kind {
            Kind::Letter(letter) => Stem::Letter(letter.clone()),
            Kind::Word(word) => Stem::Word(word.clone()),
            Kind::Bracket(syntax::Delimiter::Ket, label) => Stem::ket(label),
            // `\overline{xy}` and `\overline{x^2}` are names, as `\bar{x}` is.
            Kind::Accented(syntax::Accent::Bar, row) if row.iter().all(is_power_of_letter) => {
                Stem::Word(format!("mean of {}", syntax::print(row)))
            }
            Kind::Scripted { base, sub, sup } => {
                let inner = Self::of(base)?;
                let either = |inner: &'n [Node], outer: &'n [Node]| match (inner, outer) {
                    (only, []) | ([], only) => Some(only),
                    _ => None,
                };
                let (sub, sup) = (either(inner.sub, sub)?, either(inner.sup, sup)?);
                return Some(Self { stem: inner.stem, sub, sup, span: node.span });
            }
            _ => return None,
        };
        Some(Self { stem, sub: &[], sup: &[], span: node.span })
    }

    /// The whole row as one head: several bare letters make a word, as in `RSS_0`.
    pub fn spanning(row: &'n [Node]) -> Option<Self> {
        let (last, before) = row.split_last()?;
        let head = Self::of(last)?;
        if before.is_empty() {
            return Some(head);
        }
        let letters = before.iter().map(rows::light_letter).chain([head.stem.light()]);
        Some(Self {
            stem: Stem::Word(letters.collect::<Option<_>>()?),
            span: Span::of(row),
            ..head
        })
    }

    /// The heads that the row may start with, longest first, each with its count of nodes.
    pub fn prefixes(row: &'n [Node]) -> impl Iterator<Item = (Self, usize)> {
        const LONGEST_WORD: usize = 10;
        let bare = row
            .iter()
            .take(LONGEST_WORD)
            .take_while(|node| rows::light_letter(node).is_some())
            .count();
        (1..=row.len().min(bare + 1))
            .rev()
            .filter_map(|length| Some((Self::spanning(&row[..length])?, length)))
    }

    pub fn name(&self, sup: &[Node]) -> Name {
        Name { stem: self.stem.clone(), sub: label(self.sub), sup: label(sup) }
    }

    pub fn is_bare(&self) -> bool {
        self.sub.is_empty() && self.sup.is_empty()
    }
}

fn is_power_of_letter(node: &Node) -> bool {
    let (Kind::Letter(letter), [], power) = rows::unscripted(node) else { return false };
    !letter.bold && (power.is_empty() || rows::whole_number(power).is_some())
}

/// A script as a label. Fonts do not count there, nor commas between single characters.
pub fn label(script: &[Node]) -> String {
    if !script.iter().any(|node| rows::is_separator(node, Separator::Comma)) {
        return label_part(script);
    }
    let parts: Vec<_> = rows::split(script, Separator::Comma).map(label_part).collect();
    let is_short = parts.iter().all(|part| part.chars().count() == 1);
    parts.join(if is_short { "" } else { "," })
}

fn label_part(part: &[Node]) -> String {
    if part.len() > 3
        && let Some(offset) = rows::Offset::of(part)
    {
        return label_part(&offset.row(Span::default()));
    }
    let mut text = String::new();
    for node in part {
        match &node.kind {
            Kind::Letter(letter) if letter.accents.is_empty() => text.push(letter.symbol),
            Kind::Number(word) | Kind::Word(word) | Kind::Text(word) => text += word,
            Kind::Mark(Mark::Star) => text.push('*'),
            Kind::Mark(Mark::Prime) => text.push('\''),
            Kind::Operator(Operator::Plus) => text.push('+'),
            Kind::Operator(Operator::Minus) => text.push('-'),
            Kind::Separator(Separator::Bar) => text.push('|'),
            Kind::Bracket(syntax::Delimiter::Round, inside) => {
                text += &format!("({})", label(inside))
            }
            _ => text += &syntax::print(std::slice::from_ref(node)),
        }
    }
    text
}
