//! What every input becomes: declarations and pieces of LaTeX.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Kind, Place, Snippet, SourceFile};

#[derive(Clone, Debug, Hash)]
pub struct Derivation {
    pub file: Arc<SourceFile>,
    /// The files that it inputs and whose formulas are among its own, in reading order.
    pub parts: Vec<Arc<SourceFile>>,
    pub title: Option<String>,
    /// In force for the whole file. A later table overrides an earlier one.
    pub declarations: Vec<Declarations>,
    pub body: Body,
}

impl Derivation {
    /// Whether it is a formula that the user asks about, and so a claim whatever its form.
    pub fn is_one_formula(&self) -> bool {
        self.file.path.file_stem().is_some_and(|stem| stem == "<formula>")
    }
}

#[derive(Clone, Debug, Hash)]
pub enum Body {
    Steps(Vec<Step>),
    Document(Vec<Item>),
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Declarations {
    pub sizes: Vec<SizeEntry>,
    pub symbols: Vec<SymbolEntry>,
    /// Head and body.
    pub definitions: Vec<(Arc<Snippet>, Arc<Snippet>)>,
    /// Names and their distribution.
    pub random: Vec<(Arc<Snippet>, Arc<Snippet>)>,
    /// Hypotheses.
    pub assumed: Vec<Arc<Snippet>>,
    pub layout: Option<Layout>,
    pub lints: Vec<LintEntry>,
}

impl Declarations {
    pub fn is_empty(&self) -> bool {
        self.sizes.is_empty()
            && self.symbols.is_empty()
            && self.definitions.is_empty()
            && self.random.is_empty()
            && self.assumed.is_empty()
            && self.layout.is_none()
            && self.lints.is_empty()
    }
}

/// `N = "M..8"`; a fixed size has the same two ends. The name and the ends are LaTeX.
#[derive(Clone, Debug, Hash)]
pub struct SizeEntry {
    pub name: String,
    pub low: String,
    pub high: String,
    pub place: Place,
}

#[derive(Clone, Debug, Hash)]
pub struct SymbolEntry {
    /// One name, or several with commas between.
    pub names: Arc<Snippet>,
    pub kind: Kind,
    pub kind_place: Place,
}

/// `stray-name = false`.
#[derive(Clone, Debug, Hash)]
pub struct LintEntry {
    pub name: String,
    pub is_on: bool,
    pub place: Place,
}

/// How derivatives are laid out. In the denominator layout a gradient has its variable's shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Layout {
    #[default]
    Denominator,
    Numerator,
}

#[derive(Clone, Debug, Hash)]
pub struct Step {
    pub id: String,
    pub place: Place,
    pub note: Option<String>,
    pub formula: Formula,
    pub wrt: Vec<Arc<Snippet>>,
    pub declarations: Declarations,
    pub expect_failure: bool,
}

#[derive(Clone, Debug, Hash)]
pub enum Formula {
    Pair(Arc<Snippet>, Arc<Snippet>),
    Chain(Arc<Snippet>),
}

/// A document, in reading order.
#[derive(Clone, Debug, Hash)]
pub enum Item {
    Math(Math),
    /// The text between two formulas, with markup removed. A paragraph break is `"\n\n"`.
    Prose(String),
    /// A heading starts here, or an exercise, theorem or example.
    Heading,
    /// A directive, in force from here to the end of its file.
    Declare(Declarations),
    /// What follows stands in these passages, the outermost first.
    Within(Vec<Passage>),
}

/// A structural unit of a document.
#[derive(Clone, Debug, Hash)]
pub struct Passage {
    /// No two passages of a document share one, and a later passage has a greater one.
    pub id: usize,
    pub unit: Unit,
    /// The name by which the text refers to a theorem.
    pub label: Option<String>,
    /// The label in a title such as "Proof of Theorem …".
    pub proves: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// With its depth: 0 for `\part`, 1 for `\chapter` or `#`, 2 for `\section` or `##`.
    Section(u8),
    /// An environment, a div or a directive. Its name is in lower case and spelled out:
    /// `theorem` for `thm*`.
    Block(String),
    ListItem,
    /// A file that the document inputs. A section that starts in it may go on after it.
    File(std::path::PathBuf),
}

#[derive(Clone, Debug, Hash)]
pub struct Math {
    /// Without `$` delimiters, but with any `\begin{…}` and `\end{…}`.
    pub latex: Arc<Snippet>,
    /// Set apart from the text: also `$\begin{eqnarray}…$`, but not `$$x$$` within a sentence.
    pub display: bool,
    /// A label that trails the block, as Quarto and MyST write it.
    pub label: Option<String>,
    /// A notebook's cell, counted from 1.
    pub cell: Option<usize>,
    pub wrt: Vec<Arc<Snippet>>,
    pub skip: bool,
    pub role: Option<Role>,
    /// A bracket opens in it and closes in a formula just after it, or the other way round.
    pub shares_brackets: bool,
}

/// What a directive says that a formula is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Claim,
    /// A definition or a hypothesis.
    Given,
}

/// Bad input that is not one link's fault. An error makes the exit status 2.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub path: std::path::PathBuf,
    pub place: Option<Place>,
    pub message: String,
    /// Worth saying, but the run is as asked: a directive that does nothing, for one.
    pub warning: bool,
}

impl Problem {
    pub fn at(place: Place, message: impl Into<String>) -> Self {
        Self {
            path: place.file.path.clone(),
            place: Some(place),
            message: message.into(),
            warning: false,
        }
    }
}
