//! LaTeX becomes chains of written trees with spans. Nothing here knows kinds or shapes.
//!
//! ```text
//! text ─lexer→ tokens ─macros→ tokens ─reader→ items ─chains→ sides ─rows, bars→ nodes
//! ```
//!
//! The reader settles everything that braces delimit. Brackets, bars and scripts are matched last,
//! side by side, so that a stray bracket costs only the side that it stands in.

mod bars;
mod chains;
mod context;
mod dirac;
mod excerpt;
mod intervals;
mod item;
mod lexer;
mod limits;
mod macros;
pub mod mathml;
mod pieces;
mod prescripts;

mod reader;
mod remarks;
mod rows;
pub mod signatures;
#[cfg(test)]
mod tests;
mod tree;
mod unicode;
mod unseen;
mod vocabulary;

use context::Context;
pub use excerpt::excerpt;
use limits::{MAX_LENGTH, MAX_NESTING, too_deep};
pub use macros::{Definer, Macros};

pub use tree::*;
pub use vocabulary::is_mathematical;

/// Splits a block into chains. Never fails as a whole: an error costs only its own side.
pub fn parse_block(text: &str, macros: &Macros) -> Block {
    parse(text, macros, Context::Document)
}

/// Like [`parse_block`], for a step: `A : B` is one side, and the `b` of `a = a && b` is kept.
pub fn parse_step(text: &str, macros: &Macros) -> Block {
    parse(text, macros, Context::Step)
}

/// Whether the author has typed a space, such as `\,`, between two nodes of `text`.
pub fn is_spaced(text: &str, left: Span, right: Span) -> bool {
    let is_space = |token: &lexer::Token| {
        let entry = match token.lexeme {
            lexer::Lexeme::Command(name) => vocabulary::command(name),
            lexer::Lexeme::Char(symbol) => vocabulary::character(symbol),
            _ => None,
        };
        matches!(entry, Some(vocabulary::Entry::Space(1..)))
    };
    text.get(left.end..right.start).is_some_and(|between| {
        lexer::tokens(between, Span::new(0, between.len())).iter().any(is_space)
    })
}

fn parse(text: &str, macros: &Macros, context: Context) -> Block {
    let span = Span::new(0, text.len());
    let block = |tokens: Vec<lexer::Token>| {
        let unseen = unseen::Unseen::among(&tokens, macros, context);
        let mut block = chains::block(reader::read(tokens), context);
        unseen.excuse(&mut block);
        block
    };
    match with_tokens(text, span, macros, block) {
        Ok(block) => block,
        Err(error) => {
            let sides = vec![WrittenSide::new(span, Err(error))];
            let chain = Chain { sides, ..Chain::default() };
            Block { chains: vec![chain], ..Block::default() }
        }
    }
}

/// Parses `text[span]` as one row, with spans into all of `text`. Relations and commas at the top
/// are separators.
pub fn parse_row(text: &str, span: Span, macros: &Macros) -> WrittenSide {
    let read = with_tokens(text, span, macros, reader::read);
    let side = WrittenSide::new(
        span,
        read.and_then(|it| rows::side(remarks::without_trimmings(it.items))),
    );
    let is_read = side.error.is_none() && !side.nodes.is_empty();
    WrittenSide { span: if is_read { Span::of(&side.nodes) } else { span }, ..side }
}

/// What `read` makes of the expanded tokens.
fn with_tokens<T>(
    text: &str,
    span: Span,
    macros: &Macros,
    read: impl FnOnce(Vec<lexer::Token>) -> T,
) -> Result<T, SyntaxError> {
    if span.range().len() > MAX_LENGTH {
        let message = format!("the formula is past the length limit of {MAX_LENGTH} bytes");
        return Err(SyntaxError::past_limit(message, span));
    }
    let macros = macros.with_those_of(text);
    Ok(read(macros.expand(lexer::tokens(text, span))))
}
