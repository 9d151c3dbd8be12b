//! The words for why a link is unchecked, and the declaration that would get it checked.

use std::fmt;

use super::Entry;
use crate::finding::{Cause, FlawKind, Origin, Statement, Story};
use crate::source::{one_line_directive, table_entry};

fn listed(names: &[String]) -> String {
    const MOST: usize = 4;
    let mut quoted: Vec<_> = names.iter().take(MOST).map(|name| format!("`{name}`")).collect();
    quoted.extend((names.len() > MOST).then(|| "more".to_owned()));
    match quoted.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&match self {
            Self::Statement(statement) => statement.to_string(),
            Self::NoRelation => "the formula has no relation, such as `=`, so it claims nothing".into(),
            Self::Stray(text) => format!(
                "`{text}` is no side of a relation; if it continues a row, start it with `&` or an operator"
            ),
            Self::Unreadable(reason) | Self::Undecided(reason) => reason.to_string(),
            Self::Abstract(words) | Self::Internal(words) => words.clone(),
            Self::Shapes(clash) => format!("the guessed shapes do not fit: {clash}"),
            Self::Uninformative => "no trial was informative".into(),
            Self::Unstated { lost, new } => match (&lost[..], &new[..]) {
                ([], []) => "it is no identity under the guessed kinds, and no small edit makes it one".into(),
                ([], new) => format!("it is no identity, and nothing was found that ties {} to the rest", listed(new)),
                (lost, []) => format!("it is no identity, and nothing was found that removes {}", listed(lost)),
                (lost, new) => {
                    format!("it is no identity, and nothing was found that ties {} to {}", listed(new), listed(lost))
                }
            },
            Self::OnlyScalars(names) => format!("it holds for scalars, but fails with {} as guessed", listed(names)),
            Self::BothZero => "it holds only in a reading that makes both sides zero".into(),
            Self::Rounded => "its last digits are off, by no more than rounding on the way can explain".into(),
            Self::CloseCall { innocent, slip } => format!("it is a close call: either {innocent}, or {slip}"),
            Self::RestsOnSlip { line } => format!("it rests on line {line}, which is reported: mend that first"),
        })
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ToSolve => write!(out, "it is an equation to solve, and no claim"),
            Self::TwoNumbers => {
                write!(out, "it sets two numbers equal, as a contradiction or a convention does")
            }
            Self::Given => write!(out, "it is given, and no claim"),
            Self::Repeats { line, file: None } => write!(out, "it only repeats line {line}"),
            Self::Repeats { line, file: Some(file) } => {
                write!(out, "it only repeats line {line} of {file}")
            }
            Self::Differential => write!(out, "it is a differential equation, and no claim"),
            Self::Update(name) => {
                write!(out, "`{name}` stands on both sides, so this is an update or an equation")
            }
            Self::Condition => {
                write!(out, "it is no identity, and reads as an equation or a condition")
            }
        }
    }
}

impl fmt::Display for FlawKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unsolved { line } => {
                write!(out, "put back into the equation in line {line}, this does not solve it")
            }
            Self::Underived { line } => {
                write!(out, "this does not follow from the definition in line {line}")
            }
            Self::Mislabelled(name) => {
                write!(out, "this is labelled `{name}`, which was defined as something else")
            }
            Self::Denied(fact) => {
                write!(out, "this needs {fact}, which the text does not grant here")
            }
            Self::Misshapen => write!(out, "the shapes do not fit"),
            Self::Unnormalised => write!(out, "this distribution does not add up to one"),
        }
    }
}

impl Cause {
    /// Scripts rely on these.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Statement(_) | Self::NoRelation => "no-claim",
            Self::Stray(_) | Self::Unreadable(_) => "unreadable",
            Self::Shapes(_) => "shapes",
            Self::Uninformative | Self::Undecided(_) => "undecided",
            Self::Abstract(_) => "abstract",
            Self::Unstated { .. } => "unstated",
            Self::OnlyScalars(_) => "only-scalars",
            Self::BothZero => "both-zero",
            Self::Rounded => "rounded",
            Self::CloseCall { .. } => "close-call",
            Self::RestsOnSlip { .. } => "rests-on-slip",
            Self::Internal(_) => "internal-error",
        }
    }
}

impl Story {
    /// Its moves on one line, and then a line for each reason.
    pub fn lines(&self) -> Vec<String> {
        let moves = if self.moves.is_empty() {
            "it holds as it stands".into()
        } else {
            self.moves.join("; ")
        };
        let reasons = self.reasons.iter().map(|it| format!("  {:+5.1}  {}", it.cost, it.words));
        std::iter::once(format!("{moves} (cost {:.1})", self.cost)).chain(reasons).collect()
    }
}

impl Entry<'_> {
    /// The directive that would get the link checked, with `…` for what only the author knows.
    pub fn unblocking(&self) -> Option<String> {
        let finding = Some(self.finding).filter(|it| it.regression().is_none())?;
        if let Some(remedy) = &finding.remedy {
            return self.has_file().then(|| one_line_directive(&finding.place.file, remedy).0);
        }
        let guessed = || finding.symbols.iter().filter(|it| it.origin == Origin::Guessed);
        let defining = |name: &String| table_entry(name, "…");
        let (table, entries) = match finding.cause.as_ref().filter(|_| self.checked.is_document)? {
            Cause::Unstated { lost, new } => {
                let is_free = |name: &&String| {
                    finding
                        .symbols
                        .iter()
                        .all(|it| it.name != **name || it.origin == Origin::Guessed)
                };
                ("define", defining(new.iter().chain(lost).find(is_free)?))
            }
            Cause::Shapes(_) => {
                let keys = guessed().filter_map(|it| Some(defining(&it.declaration.as_ref()?.0)));
                ("symbols", Some(keys.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())?)
            }
            Cause::Abstract(_) => {
                let random = guessed().find(|it| it.declaration.is_none())?;
                ("random", defining(&random.name))
            }
            _ => return None,
        };
        let body = format!("{table} = {{ {entries} }}");
        self.has_file().then(|| one_line_directive(&finding.place.file, &body).0)
    }
}
