//! What a run found: the data that every report is made from.

mod cause;
mod change;
mod stored;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use cause::{Cause, FlawKind, Reason, Statement, Story};
pub use change::{Effect, Harm, Lapse, Regression};

use crate::assumption::Assumption;
use crate::judge::Counterexample;
use crate::source::{Body, Derivation, Place, Problem, Snippet, SourceFile};
use crate::symbolic::Proof;
use crate::syntax::Span;

/// What follows the word "proved".
pub const PROOF_COVERS: &str = "for all sizes";

/// The note on a link whose repairs disagree.
const CONTESTED: &str = "it is not clear which side is wrong, so nothing is fixed for you";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Verdict {
    Proved,
    Verified,
    Refuted,
    Invalid,
    Unchecked,
    Defined,
    Suspect,
}

/// One file's results, in reading order.
#[derive(Clone, Debug)]
pub struct Checked {
    pub file: Arc<SourceFile>,
    pub title: Option<String>,
    pub is_document: bool,
    pub groups: Vec<Group>,
    pub problems: Vec<Problem>,
}

impl Checked {
    pub fn of(derivation: &Derivation, groups: Vec<Group>, problems: Vec<Problem>) -> Self {
        let is_document = matches!(derivation.body, Body::Document(_));
        Self {
            file: derivation.file.clone(),
            title: derivation.title.clone(),
            is_document,
            groups,
            problems,
        }
    }

    /// From the results of its chapters.
    pub fn joined(derivation: &Derivation, chapters: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::of(derivation, Vec::new(), Vec::new());
        for chapter in chapters {
            whole.groups.extend(chapter.groups);
            whole.problems.extend(chapter.problems);
        }
        whole
    }
}

/// A step, or a document's block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// The step's id, or the block's first tag or label.
    pub id: Option<String>,
    pub place: Place,
    pub note: Option<String>,
    pub cell: Option<usize>,
    /// The step passes only while one of its links is refuted or invalid.
    pub expect_failure: bool,
    pub findings: Vec<Finding>,
}

/// One link's result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// The step's id; in a document, the nearest tag or label of the block.
    pub step: Option<String>,
    /// From 1 within the group.
    pub link: usize,
    /// The right side or, for an invalid link, the fault.
    pub place: Place,
    pub left: Excerpt,
    pub right: Excerpt,
    /// The relation as it was written, such as `=` or `\propto`.
    pub sign: String,
    /// The left side is the right side of the finding before.
    pub continues_chain: bool,
    pub verdict: Verdict,
    pub message: String,
    /// The lint that made it suspect.
    pub lint: Option<String>,
    /// Why it is unchecked.
    pub cause: Option<Cause>,
    /// In a document, the story that won and its nearest rival.
    pub stories: Vec<Story>,
    /// For an unchecked link, a directive's body with which it was seen to hold.
    pub remedy: Option<String>,
    pub trials: usize,
    /// The stated facts that it was judged under. If it holds, it needs each of them.
    pub given: Vec<Given>,
    /// Conditions beyond the kinds, without which the link does not hold.
    pub assumptions: Vec<Assumption>,
    pub symbols: Vec<Symbol>,
    /// What the verdict takes for granted beside the guessed kinds of its symbols.
    pub guesses: Vec<String>,
    /// Further sentences: the reading taken, the form of the gap, "holds if".
    pub notes: Vec<String>,
    /// Either side may be the wrong one.
    pub is_contested: bool,
    pub counterexample: Option<Counterexample>,
    pub proof: Option<Proof>,
    /// Where the mistake is thought to be, the likeliest first, each with a short label.
    pub blame: Vec<(Place, String)>,
    /// The same typo is reported with another finding, so text output leaves this one out.
    pub repeats: bool,
    /// Alternatives, best first.
    pub fixes: Vec<Fix>,
    /// The prover and the trials disagree.
    pub internal_error: bool,
    /// A directive makes it a claim, so it fails the run even if its kinds were guessed.
    pub is_claimed: bool,
    /// A baseline lists it, so it does not fail the run.
    pub accepted: bool,
    /// The definitions, equations and distributions that a link which holds was judged under.
    pub grounds: Vec<(PathBuf, Range<usize>)>,
    /// Its sides differ or do not fit in its likeliest reading, even if it was not taken for a claim.
    pub fails_as_claim: bool,
    /// It was taken for an equation or a new definition, but may be meant to follow.
    pub may_be_claim: bool,
    /// A counterexample for a link that fails as a claim, if one was asked for.
    #[serde(skip)]
    pub witness: Option<Counterexample>,
    #[serde(skip)]
    pub lapse: Option<Box<Lapse>>,
}

impl Finding {
    pub fn all_notes(&self) -> Vec<String> {
        self.notes.iter().cloned().chain(self.is_contested.then(|| CONTESTED.into())).collect()
    }

    /// Of which nothing is known yet.
    pub fn new(link: usize, left: Excerpt, right: Excerpt) -> Self {
        Self {
            step: None,
            link,
            place: right.snippet.place(right.span),
            left,
            right,
            sign: String::new(),
            continues_chain: false,
            verdict: Verdict::Unchecked,
            message: String::new(),
            lint: None,
            cause: None,
            stories: Vec::new(),
            remedy: None,
            trials: 0,
            given: Vec::new(),
            is_claimed: false,
            assumptions: Vec::new(),
            symbols: Vec::new(),
            guesses: Vec::new(),
            notes: Vec::new(),
            is_contested: false,
            counterexample: None,
            proof: None,
            blame: Vec::new(),
            repeats: false,
            fixes: Vec::new(),
            internal_error: false,
            accepted: false,
            grounds: Vec::new(),
            fails_as_claim: false,
            may_be_claim: false,
            witness: None,
            lapse: None,
        }
    }

    pub fn is_wrong(&self) -> bool {
        matches!(self.verdict, Verdict::Refuted | Verdict::Invalid | Verdict::Suspect)
    }

    /// By how much its cheapest slip is dearer than the story that won, if a slip was found.
    pub fn margin(&self) -> Option<f32> {
        Some(
            self.stories.iter().find(|it| it.is_slip)?.cost
                - self.stories.iter().find(|it| !it.is_slip)?.cost,
        )
    }

    pub fn holds(&self) -> bool {
        matches!(self.verdict, Verdict::Proved | Verdict::Verified)
    }

    pub fn regression(&self) -> Option<&Regression> {
        self.lapse.as_ref()?.regression.as_ref()
    }

    pub fn guessed_symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| symbol.origin == Origin::Guessed)
    }

    /// Each fact that it was given, with where that stands.
    pub fn all_given(&self) -> Vec<String> {
        let described = |Given { text, place }: &Given| {
            let (line, path) = (place.line(), &place.file.path);
            match *path == self.place.file.path {
                true => format!("{text} (line {line})"),
                false => format!("{text} ({}:{line})", path.display()),
            }
        };
        self.given.iter().map(described).collect()
    }

    /// Every guess as a clause, the kinds last.
    /// Its assumptions in words.
    pub fn assumed(&self) -> Vec<String> {
        self.assumptions.iter().map(Assumption::to_string).collect()
    }

    pub fn all_guesses(&self) -> Vec<String> {
        let kinds = self.guessed_symbols().map(|it| format!("`{}` is {}", it.name, it.kind));
        self.guesses.iter().cloned().chain(kinds).collect()
    }
}

/// A fact, in words that are true of the verdict whatever the text meant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Given {
    pub text: String,
    pub place: Place,
}

/// A guessed symbol's rows, its columns, or the range of one of its indices.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SymbolSize {
    pub axis: usize,
    /// As a declaration spells it, and as the link's results do.
    pub declared: String,
    pub shown: String,
    /// The author gives it no name, so those spellings hold only within the link.
    pub is_unnamed: bool,
}

/// A name in a link, and what it was taken for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    /// In LaTeX.
    pub name: String,
    /// Such as `spd(M)`; for a defined name, its body.
    pub kind: String,
    pub origin: Origin,
    /// Where it is declared or defined.
    pub place: Option<Place>,
    /// The key and the kind of a `[symbols]` entry that would say what was guessed.
    pub declaration: Option<(String, String)>,
    /// Those in that kind.
    pub sizes: Vec<SymbolSize>,
    /// Where it stands in the link.
    pub uses: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Declared,
    Defined,
    Guessed,
}

/// A piece of LaTeX.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub snippet: Arc<Snippet>,
    pub span: Span,
}

impl Excerpt {
    pub fn text(&self) -> &str {
        self.snippet.text.get(self.span.range()).unwrap_or_default().trim()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fix {
    pub message: String,
    /// They go together, and do not overlap.
    pub edits: Vec<Edit>,
    /// It could be applied to a stranger's book unread, so `--fix` applies it.
    pub safe: bool,
    /// It is not clear which side is wrong, so not even `--unsafe-fixes` applies it.
    pub is_contested: bool,
    /// The mended side in LaTeX, before and after.
    pub before: String,
    pub after: String,
    /// The same for each further side that it edits.
    pub elsewhere: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub place: Place,
    /// Already escaped for its file.
    pub replacement: String,
}
