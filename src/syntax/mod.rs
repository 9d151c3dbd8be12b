//! LaTeX becomes chains of written trees with spans. Nothing here knows kinds or shapes.

mod tree;

pub use tree::*;

#[derive(Clone, Debug, Default)]
pub struct Macros {}

impl Macros {
    /// Learns every `\newcommand`, `\def`, `\DeclareMathOperator` and the like in `latex`.
    pub fn learn(&mut self, _latex: &str) {
        todo!()
    }
    /// Defines `name` (with its backslash); `#1`… in `body` give the number of arguments.
    pub fn define(&mut self, _name: &str, _body: &str) {
        todo!()
    }
}

/// Splits a block into chains. Never fails as a whole: an error costs only its own side.
pub fn parse_block(_text: &str, _macros: &Macros) -> Block {
    todo!()
}

/// Parses `text[span]` as one row, with spans into all of `text`. Relations and commas at the top are separators.
pub fn parse_row(_text: &str, _span: Span, _macros: &Macros) -> Result<Row, SyntaxError> {
    todo!()
}

/// The row in one canonical, short spelling, which parses back to the same row.
pub fn print(_row: &[Node]) -> String {
    todo!()
}
