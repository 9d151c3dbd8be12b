//! What a document leaves unsaid: each link's role, the scope as it grows, guessed kinds.

use std::sync::Arc;

use crate::meaning::{Link, Scope};
use crate::source::{Derivation, Math, Problem};
use crate::syntax::WrittenRelation;

/// A block of a document, understood.
#[derive(Clone, Debug)]
pub struct Passage {
    pub math: Math,
    pub tag: Option<String>,
    pub statements: Vec<Statement>,
}

/// One written link and what it is for.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The link to judge. It may differ from what is written, as for an equation being solved.
    pub link: Link,
    pub relation: WrittenRelation,
    pub continues_chain: bool,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub enum Role {
    /// Defines this name.
    Definition(String),
    /// No claim, for this reason.
    Unchecked(String),
    Claim(Context),
}

/// How a claim is to be read, and how far a failure can be trusted.
#[derive(Clone, Debug)]
pub struct Context {
    /// The scope in which the link passed screening or, if it passed in none, the likeliest.
    pub scope: Arc<Scope>,
    /// For a link that passed in none: other scopes in which a repair may be tried.
    pub alternatives: Vec<Arc<Scope>>,
    /// What `scope` assumes beyond the declared and inferred kinds.
    pub assumptions: Vec<String>,
    /// Other things that the verdict rests on, such as "follows from the equation before".
    pub guesses: Vec<String>,
    /// Why this may be no claim at all. With a doubt a failure is never `refuted`.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug)]
pub enum Doubt {
    /// It opens a chain, so it may be a definition, a constraint or a result from elsewhere.
    MayBeStatement,
    /// It restates a defined name, which may be getting a new meaning.
    MayRebind(String),
    /// It uses undefined probabilities or expectations, whose independence only the prose states.
    Abstract,
}

pub fn understand(_derivation: &Derivation, _seed: u64) -> (Vec<Passage>, Vec<Problem>) {
    todo!()
}

/// The guessed declarations as the text of a sidecar.
pub fn sidecar(_derivation: &Derivation) -> String {
    todo!()
}

/// A scope for one formula from the shell: as declared, with the rest guessed.
pub fn guessed_scope(_link: &Link, _declared: &Scope, _seed: u64) -> Context {
    todo!()
}
