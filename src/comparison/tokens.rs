//! LaTeX as tokens to compare: as it is typed, and as it is read.

use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use crate::term::{Form, Stem, Term};

/// A piece of a formula as it is read, so without its layout and with its macros expanded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Token {
    Name(String),
    Other(String),
    /// Braces, which are no edit of their own.
    Open,
    Close,
}

impl Token {
    pub fn is_name(&self) -> bool {
        matches!(self, Self::Name(_))
    }

    pub fn is_visible(&self) -> bool {
        !matches!(self, Self::Open | Self::Close)
    }

    fn is(&self, text: &str) -> bool {
        matches!(self, Self::Other(own) if own == text)
    }
}

/// The commands and single characters of a text, without its spaces.
pub fn typed(latex: &str) -> Vec<(&str, Range<usize>)> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = latex[at..].chars().next() {
        let letters = latex[at..].bytes().skip(1).take_while(u8::is_ascii_alphabetic);
        let name = if first == '\\' { letters.count().max(1) } else { 0 };
        let end = latex.ceil_char_boundary((at + 1 + name).min(latex.len()));
        tokens.extend((!first.is_whitespace()).then(|| (&latex[at..end], at..end)));
        at = end;
    }
    tokens
}

pub fn read(term: &Term, tokens: &mut Vec<Token>) {
    let other = |text: &str| Token::Other(text.into());
    let braced = |part: &Term, tokens: &mut Vec<Token>| {
        tokens.push(Token::Open);
        read(part, tokens);
        tokens.push(Token::Close);
    };
    for piece in term.pieces() {
        match (piece.form(), piece.children()) {
            (Form::Name(Stem::Letter(_)), _) => tokens.push(Token::Name(piece.to_string())),
            (Form::Scripted, [base, sub, sup]) => {
                read(base, tokens);
                for (mark, script) in
                    [("_", sub), ("^", sup)].into_iter().filter(|(_, script)| !script.is_empty())
                {
                    tokens.push(other(mark));
                    braced(script, tokens);
                }
            }
            (Form::Bracket(delimiter), [inside]) => {
                tokens.push(other(delimiter.spellings().0));
                read(inside, tokens);
                tokens.push(other(delimiter.spellings().1));
            }
            (_, []) => tokens.push(Token::Other(piece.to_string())),
            (_, parts) if piece.operator_head().is_some() => {
                parts.iter().for_each(|part| read(part, tokens))
            }
            (form, parts) => {
                tokens.push(Token::Other(format!("{form:?}")));
                parts.iter().for_each(|part| braced(part, tokens));
            }
        }
    }
}

/// The ranges of `old` that were replaced, each with the range of `new` that took its place.
pub fn hunks<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut hunks, mut from, mut to) = (Vec::new(), 0, 0);
    let changes = similar::capture_diff_slices(Algorithm::Myers, old, new);
    let same = changes.iter().filter(|it| it.tag() == DiffTag::Equal);
    let same = same.map(|it| (it.old_range(), it.new_range()));
    for (before, after) in same.chain([(old.len()..old.len(), new.len()..new.len())]) {
        if from < before.start || to < after.start {
            hunks.push((from..before.start, to..after.start));
        }
        (from, to) = (before.end, after.end);
    }
    hunks
}

/// Whether `new` is `old` with other names: the same throughout, and no two of them merged.
pub fn is_renaming(old: &[Token], new: &[Token]) -> bool {
    let letters = |tokens| Vec::from_iter(<[Token]>::chunks(tokens, 1));
    // `x_i` to `x_j` renames the index, which must then change wherever it stands.
    let keeps_indices = |(old, new): (&&[Token], &&[Token])| {
        old == new || old[0] != new[0] || old.len() == 1 || new.len() == 1
    };
    let [old_names, new_names] = [old, new].map(with_subscripts);
    is_one_to_one(&letters(old), &letters(new))
        || is_one_to_one(&old_names, &new_names)
            && old_names.iter().zip(&new_names).all(keeps_indices)
}

/// A name that changes in one place only is a slip of the pen.
fn is_one_to_one(old: &[&[Token]], new: &[&[Token]]) -> bool {
    let (mut forth, mut back) = (FxHashMap::default(), FxHashMap::default());
    let fits = |(old, new): (&&[Token], &&[Token])| {
        if !old[0].is_name() || !new[0].is_name() {
            return old == new;
        }
        let (image, times) = forth.entry(old.to_vec()).or_insert((new.to_vec(), 0));
        *times += 1;
        image == new && back.entry(new.to_vec()).or_insert(old.to_vec()) == old
    };
    old.len() == new.len()
        && old.iter().zip(new).all(fits)
        && forth.iter().all(|(old, (new, times))| old == new || *times > 1)
}

fn with_subscripts(mut tokens: &[Token]) -> Vec<&[Token]> {
    let mut pieces = Vec::new();
    while let [first, rest @ ..] = tokens {
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += i32::from(*token == Token::Open) - i32::from(*token == Token::Close);
            *token == Token::Close && depth == 0
        };
        let has_subscript = first.is_name() && rest.first().is_some_and(|it| it.is("_"));
        let end = has_subscript.then(|| tokens.iter().position(closes)).flatten().unwrap_or(0);
        pieces.push(&tokens[..=end]);
        tokens = &tokens[end + 1..];
    }
    pieces
}
