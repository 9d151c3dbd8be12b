//! What lies between tokens and nodes: a list in which brackets, bars and scripts are still loose.

use super::{Delimiter, Kind, Node, Row, Separator, Sign, Span, SyntaxError};

#[derive(Clone, Debug)]
pub struct Item {
    pub part: Part,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Part {
    Node(Kind),
    Open(Delimiter, Facing),
    Close(Delimiter, Facing),
    Bar(Bar),
    Script(Script),
    Infix(Infix),
    /// `&`.
    Tab,
    /// The end of a row.
    Break,
    /// Horizontal space, in eighteenths of a quad.
    Space(u32),
    /// A full stop.
    Stop,
    Implies,
}

/// A command that takes all of its group.
#[derive(Clone, Copy, Debug)]
pub enum Infix {
    Fraction,
    Binomial,
    /// One thing over another, as `\brace` sets a Stirling number.
    Stack(&'static str),
}

#[derive(Clone, Debug)]
pub struct Script {
    pub raised: bool,
    pub row: Row,
    /// It follows a closing brace, so its base may have such a script already.
    pub after_group: bool,
    /// It follows `{}`, a space or nothing, so it may belong to what comes next, as in `{}^tA`.
    pub detached: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub double: bool,
    pub facing: Facing,
}

/// What the spelling of a delimiter says about its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    Either,
    Left,
    Right,
    /// `\mid`: meant as a separator, but also used in pairs.
    Between,
    /// `\middle`: a separator for certain.
    Middle,
}

/// The least space that may set two statements apart.
pub const GAP: u32 = 12;
pub const QUAD: u32 = 18;

impl Item {
    pub fn node(node: Node) -> Self {
        Self { part: Part::Node(node.kind), span: node.span }
    }

    pub fn kind(&self) -> Option<&Kind> {
        match &self.part {
            Part::Node(kind) => Some(kind),
            _ => None,
        }
    }

    pub fn fault(&self) -> Option<&SyntaxError> {
        match &self.part {
            Part::Script(script) => super::first_fault(&script.row),
            _ => self.kind()?.fault(),
        }
    }

    pub fn sign(&self) -> Option<Sign> {
        match self.kind()? {
            Kind::Separator(Separator::Relation(sign)) => Some(*sign),
            _ => None,
        }
    }

    pub fn is_layout(&self) -> bool {
        matches!(self.part, Part::Tab | Part::Break | Part::Space(_))
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.kind(), Some(Kind::Operator(_)))
    }

    pub fn depth_change(&self) -> isize {
        match self.part {
            Part::Open(..) => 1,
            Part::Close(..) => -1,
            _ => 0,
        }
    }

    /// Something must follow it.
    pub fn is_unfinished(&self) -> bool {
        self.is_operator() || self.sign().is_some() || matches!(self.part, Part::Open(..))
    }
}

impl Part {
    pub fn relation(sign: Sign) -> Self {
        Self::Node(Kind::Separator(Separator::Relation(sign)))
    }
}

impl From<SyntaxError> for Part {
    fn from(error: SyntaxError) -> Self {
        Self::Node(Kind::Faulty(Box::new(error), Vec::new()))
    }
}

/// The last item that is not layout.
pub fn last_visible(items: &[Item]) -> Option<&Item> {
    items.iter().rfind(|item| !item.is_layout())
}

/// How many more brackets the items open than they close.
pub fn depth(items: &[Item]) -> isize {
    items.iter().map(Item::depth_change).sum()
}
