//! The written tree: a formula as it looks, with layout removed and spellings merged.
//!
//! A row is flat, like TeX's own list: `a + b c` is four nodes. How far an operator reaches, and
//! whether `f(x)` is a call or a product, depends on what is declared, and is decided later.

pub use crate::alphabet::{Accent, Delimiter, Font, Letter, Mark, Operator, Separator, Sign};

/// Byte offsets in the text that was parsed. What a macro's body made has the span of the call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The least span that holds both.
    pub fn join(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn of(row: &[Node]) -> Self {
        row.iter().map(|node| node.span).reduce(Self::join).unwrap_or_default()
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start..self.end
    }
}

pub type Row = Vec<Node>;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// Digits, perhaps with a decimal point: `12`, `0.5`.
    Number(String),
    /// One letter. Also a digit in bold or double-struck type, as in `\mathbf{0}`.
    Letter(Letter),
    /// Several letters set as one: `\ln`, `\mathrm{tr}`, `\operatorname{vec}`, `\text{const.}`,
    /// trimmed and without a final dot. Bare `tr` is two letters.
    Word(String),
    /// Prose inside a formula that is not a trailing remark.
    Text(String),
    Mark(Mark),
    /// `+`, `-` or another operator between values.
    Operator(Operator),
    /// Only inside brackets and scripts: at the top, these split sides and statements.
    Separator(Separator),
    /// A prime is a [`Mark::Prime`] at the start of `sup`. An absent script is empty.
    /// The base is itself scripted only where braces made it so, as in `{x_i}^2`.
    Scripted {
        base: Box<Node>,
        sub: Row,
        sup: Row,
    },
    /// An accent over more than one letter. `\hat{x_n}` is read as `\hat{x}_n`.
    Accented(Accent, Row),
    Bracket(Delimiter, Row),
    /// Invisible braces that carry a script, as in `{a b}^\top`. Other braces leave no trace.
    Group(Row),
    Fraction(Row, Row),
    Binomial(Row, Row),
    Root {
        degree: Row,
        body: Row,
    },
    /// Rows of cells, without delimiters: `vmatrix` is this in [`Delimiter::Bars`]. The round or
    /// square brackets around a matrix are dropped.
    Matrix(Vec<Vec<Row>>),
    /// A command or environment that derivcheck does not know, as it was written.
    Unknown(String),
    /// Such a command, with the rows in the braces that follow it.
    UnknownOver(String, Vec<Row>),
    /// Unknown notation of which something is not among these rows, so that two such may differ.
    Abridged(String, Vec<Row>),
    /// What has an error, over the rows in it that could be read. The rest of its row is read as usual.
    Faulty(Box<SyntaxError>, Vec<Row>),
}

/// One formula block, split into chains.
#[derive(Clone, Debug)]
pub struct Block<Side = WrittenSide> {
    pub chains: Vec<Chain<Side>>,
    /// The first `\tag` or, failing that, `\label`.
    pub tag: Option<String>,
    /// Each `\underbrace` or `\overbrace` whose label is a formula: the body, then the label.
    pub braces: Vec<[Side; 2]>,
}

impl<Side> Default for Block<Side> {
    fn default() -> Self {
        Self { chains: Vec::new(), tag: None, braces: Vec::new() }
    }
}

impl<Side> Block<Side> {
    pub fn map<New>(&self, change: impl Fn(&Side) -> New) -> Block<New> {
        let chain = |chain: &Chain<Side>| Chain {
            sides: chain.sides.iter().map(&change).collect(),
            relations: chain.relations.clone(),
            implied: chain.implied,
            lead: chain.lead.clone(),
            is_aside: chain.is_aside,
        };
        Block {
            chains: self.chains.iter().map(chain).collect(),
            tag: self.tag.clone(),
            braces: self.braces.iter().map(|pair| pair.each_ref().map(&change)).collect(),
        }
    }
}

/// Sides with a relation between each two. A formula without a relation is a chain of one side.
#[derive(Clone, Debug)]
pub struct Chain<Side = WrittenSide> {
    /// One more than `relations`. The first is empty where a block opens with a relation.
    pub sides: Vec<Side>,
    pub relations: Vec<WrittenRelation>,
    /// An implication arrow or `\therefore` leads into this chain.
    pub implied: bool,
    /// Words that lead into the chain inside the formula, such as "where", "if" or "s.t.";
    /// `\forall` counts as "for all".
    pub lead: String,
    /// It only gives a reason or a range for what precedes it, like "since x = y" or `i = 1, …, n`.
    pub is_aside: bool,
}

impl Default for Chain {
    fn default() -> Self {
        let (sides, relations, lead) = Default::default();
        Self { sides, relations, implied: false, lead, is_aside: false }
    }
}

#[derive(Clone, Debug)]
pub struct WrittenSide {
    /// From the side's first byte to its last, without the layout, tags and remarks around it.
    pub span: Span,
    /// Empty if its brackets do not match, or it is past a limit.
    pub nodes: Row,
    /// Its first error.
    pub error: Option<SyntaxError>,
}

impl WrittenSide {
    pub(super) fn new(span: Span, nodes: Result<Row, SyntaxError>) -> Self {
        match nodes {
            Ok(nodes) => Self { span, error: first_fault(&nodes).cloned(), nodes },
            Err(error) => Self { span, nodes: Row::new(), error: Some(error) },
        }
    }
}

pub(super) fn first_fault(row: &[Node]) -> Option<&SyntaxError> {
    row.iter().find_map(|node| node.kind.fault())
}

#[derive(Clone, Debug)]
pub struct WrittenRelation {
    pub sign: Sign,
    pub span: Span,
    /// The `\tag` or `\label` of the row on which the right side ends.
    pub tag: Option<String>,
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
    pub kind: ErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// TeX rejects it.
    Malformed,
    /// An opening bracket has no partner, which any reader rejects.
    Unclosed,
    /// The same for a closing one.
    Unopened,
    /// It may be right, and is only beyond derivcheck.
    Unsupported,
    PastLimit,
}

impl SyntaxError {
    pub(super) fn malformed(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), span, kind: ErrorKind::Malformed }
    }

    pub(super) fn unsupported(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), span, kind: ErrorKind::Unsupported }
    }

    pub(super) fn past_limit(message: String, span: Span) -> Self {
        Self { message, span, kind: ErrorKind::PastLimit }
    }

    pub fn is_limit(&self) -> bool {
        self.kind == ErrorKind::PastLimit
    }

    pub fn is_malformed(&self) -> bool {
        matches!(self.kind, ErrorKind::Malformed | ErrorKind::Unclosed | ErrorKind::Unopened)
    }
}

impl Kind {
    /// Its first error. The arguments of an unknown command need not be mathematics, and have none.
    pub(super) fn fault(&self) -> Option<&SyntaxError> {
        match self {
            Self::Faulty(error, _) => Some(error),
            Self::UnknownOver(..) | Self::Abridged(..) => None,
            _ => self.rows().into_iter().find_map(first_fault),
        }
    }

    /// The rows directly inside it; a scripted node's base is a row of one.
    pub fn rows(&self) -> Vec<&[Node]> {
        match self {
            Kind::Scripted { base, sub, sup } => vec![std::slice::from_ref(base), sub, sup],
            Kind::Accented(_, row) | Kind::Bracket(_, row) | Kind::Group(row) => vec![row],
            Kind::Fraction(a, b) | Kind::Binomial(a, b) | Kind::Root { degree: a, body: b } => {
                vec![a, b]
            }
            Kind::UnknownOver(_, rows) | Kind::Abridged(_, rows) | Kind::Faulty(_, rows) => {
                rows.iter().map(Vec::as_slice).collect()
            }
            Kind::Matrix(rows) => rows.iter().flatten().map(Vec::as_slice).collect(),
            _ => Vec::new(),
        }
    }
}
