//! Errors that may be none, because TeX knows something about the formula that we do not.

use super::lexer::{Lexeme, Token};
use super::macros::{Macros, is_programming, starts_argument};
use super::vocabulary::Entry;
use super::{Block, Context, ErrorKind, Span, SyntaxError, signatures, vocabulary};

/// The commands of an expanded formula whose effect is not known.
#[derive(Default)]
pub struct Unseen<'a> {
    /// One that makes TeX compute may add or remove anything, anywhere.
    program: Option<&'a str>,
    /// Any of these may be a bracket, or take one as its argument.
    undefined: Vec<(&'a str, Span)>,
    /// Standard commands that are not used as usual, each with the file that may have changed it.
    redefined: Vec<(&'a str, Span, &'a str)>,
    /// Where the rows end.
    breaks: Vec<usize>,
}

impl<'a> Unseen<'a> {
    pub fn among(tokens: &[Token<'a>], macros: &'a Macros, context: Context) -> Self {
        let mut unseen = Self::default();
        for (index, token) in tokens.iter().enumerate() {
            match token.lexeme {
                Lexeme::Command("\\") => unseen.breaks.push(token.span.start),
                Lexeme::Refused(name, _) => _ = unseen.program.get_or_insert(name),
                Lexeme::Command(name) if is_programming(name) => {
                    unseen.program.get_or_insert(name);
                }
                // A step file has no macros but those that it gives.
                Lexeme::Command(name) if context == Context::Document && !is_defined(name) => {
                    unseen.undefined.push((name, token.span));
                }
                Lexeme::Command(name)
                    if let Some(file) = &macros.missing_file
                        && vocabulary::command(name).is_some_and(Entry::needs_argument)
                        && !starts_argument(tokens[index + 1..].iter()) =>
                {
                    unseen.redefined.push((name, token.span, file));
                }
                _ => {}
            }
        }
        unseen
    }

    /// Makes unsupported what these commands may have made seem malformed.
    pub fn excuse(&self, block: &mut Block) {
        for side in block.chains.iter_mut().flat_map(|chain| &mut chain.sides) {
            if let Some(error) = &mut side.error
                && error.is_malformed()
                && let Some(doubt) = self.doubt(error, side.span)
            {
                *error = SyntaxError::unsupported(format!("{}{doubt}", error.message), error.span);
            }
        }
    }

    fn doubt(&self, error: &SyntaxError, side: Span) -> Option<String> {
        if let Some(name) = self.program {
            return Some(format!(", but `\\{name}` could not be expanded"));
        }
        let is_in_side = |span: &Span| side.range().contains(&span.start);
        if let Some((name, _, file)) = self.redefined.iter().find(|it| is_in_side(&it.1)) {
            return Some(format!(", but `{file}` was not found, and may redefine `\\{name}`"));
        }
        // A bracket may enclose a relation, so its partner need not be in the same side.
        let row_start = self.breaks.iter().copied().filter(|&at| at < side.start).max();
        let row_end = self.breaks.iter().copied().filter(|&at| at >= side.end).min();
        let reach = match error.kind {
            ErrorKind::Unclosed => error.span.start..=row_end.unwrap_or(usize::MAX),
            ErrorKind::Unopened => row_start.unwrap_or(0)..=error.span.end,
            _ => return None,
        };
        let (name, _) = self.undefined.iter().find(|(_, span)| reach.contains(&span.end))?;
        Some(format!(", but `\\{name}` may be a bracket: its definition was not found"))
    }
}

fn is_defined(name: &str) -> bool {
    vocabulary::command(name).is_some()
        || signatures::command(name).is_some()
        || !name.starts_with(char::is_alphabetic)
        || SYMBOLS.split_ascii_whitespace().any(|symbol| symbol == name)
}

/// Symbols and accents of LaTeX and the AMS that have no meaning here, and are surely no brackets.
const SYMBOLS: &str = "cup cap bigcup bigcap sqcup sqcap bigsqcup uplus biguplus setminus \
    smallsetminus backslash emptyset varnothing complement vee wedge lor land lnot neg bigvee \
    bigwedge exists nexists oplus ominus bigoplus bigotimes bigodot boxplus boxtimes boxdot \
    coprod amalg oint oiint iiiint idotsint smallint ltimes rtimes wr diamond Diamond triangle \
    bigtriangleup triangleleft triangleright vartriangle lozenge bigcirc bigstar ddagger ddag \
    uparrow downarrow updownarrow Uparrow Downarrow nearrow searrow nwarrow swarrow hookrightarrow \
    hookleftarrow twoheadrightarrow rightharpoonup leftharpoonup rightleftharpoons rightsquigarrow \
    vdash dashv models nmid nparallel nsim ncong nless ngtr nsubseteq supsetneq sqsubseteq \
    sqsupseteq lll ggg lessgtr gtrless lessapprox gtrapprox bowtie smile frown mod bmod pmod pod \
    hom injlim projlim varinjlim varprojlim varliminf varlimsup wp mho eth beth gimel hslash \
    Bbbk flat sharp natural surd measuredangle clubsuit diamondsuit heartsuit spadesuit acute \
    grave dddot ddddot overleftarrow overleftrightarrow underleftarrow underrightarrow";
