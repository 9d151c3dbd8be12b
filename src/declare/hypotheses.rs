//! What is wrong with a table's hypotheses.

use crate::infer::scope::FunctionKind;
use crate::infer::{Entry, Fault, FaultKind, Scope};
use crate::source::{Declarations, Problem, Snippet, SymbolEntry};
use crate::term::assumed::{Assumed, is_about_chance};
use crate::term::{Name, Side, written};
use crate::{judge, lower};

/// Each hypothesis is read with every other.
const MOST_HYPOTHESES: usize = 64;

impl Scope {
    /// Records what an entry's kind says of its function, in place of what an earlier one did.
    pub(super) fn declare_traits(&mut self, entry: &Entry, line: &SymbolEntry) -> Option<Problem> {
        self.function_kinds.retain(|kind| kind.name != entry.name);
        let place = line.kind_place.clone();
        if line.kind.traits.is_empty() {
            return None;
        }
        if entry.arguments.is_none() {
            let name = &entry.spelling;
            let message = format!("this is a kind of function: write `{name}(\\cdot)` as its name");
            return Some(Problem::at(place, message));
        }
        let constant = |text: &String| Side::parse(&Snippet::standalone("", text));
        let traits = line.kind.traits.iter().map(|it| it.map(constant)).collect();

        self.function_kinds.push(FunctionKind::new(entry.name, traits, place));
        None
    }

    /// A name that is declared again is a new one, of which nothing is assumed.
    pub(super) fn forget_hypotheses_of(&mut self, entry: &Entry) {
        if self.entries_of(&entry.name.stem).any(|earlier| earlier.is_replaced_by(entry)) {
            let is_it = |name: &Name| {
                *name == entry.name
                    || (name.stem == entry.name.stem && entry.indices().next().is_some())
            };
            self.assumed.retain(|side| !written::variables([side]).iter().any(is_it));
        }
    }

    pub(super) fn declare_assumed(&mut self, tables: &Declarations) -> Vec<Problem> {
        let mut problems = Vec::new();
        for snippet in &tables.assumed {
            let side = Side::parse(snippet);
            if self.assumed.len() == MOST_HYPOTHESES {
                let message = format!("this is past the limit of {MOST_HYPOTHESES} hypotheses");
                problems.push(Problem::at(side.place(), message));
                break;
            }
            self.assumed.push(side.clone());
            let rest = snippet.text.get(side.span.end..).unwrap_or_default().trim();
            if side.error().is_none() && rest.contains(char::is_alphanumeric) {
                let message = format!(
                    "`{rest}` is no part of this hypothesis; \
                     a quantifier goes first, as in `\\forall u, v: …`"
                );
                problems.push(Problem::at(side.place(), message));
            } else if !is_about_chance(&side.term) {
                problems.extend(self.vet(&side));
            }
        }
        problems
    }

    /// A document may leave names to be guessed, so those are not looked for here.
    pub fn vet(&self, side: &Side) -> Option<Problem> {
        if let Err(reason) = Assumed::of(side) {
            return Some(Problem::at(side.place(), format!("this is no hypothesis: {reason}")));
        }
        let arena = match lower::read_hypothesis(self, side) {
            Ok(arena) => arena,
            Err(fault) if fault.kind == FaultKind::Undeclared => return None,
            Err(fault) => return Some(unreadable(fault)),
        };
        let origins = judge::contradiction(&arena).filter(|origins| origins.contains(&0))?;
        let others: Vec<_> =
            origins.iter().skip(1).map(|&it| format!("`{}`", arena.given.texts[it])).collect();
        let message = match others.join(" and ") {
            others if others.is_empty() => "no values of these kinds meet this hypothesis".into(),
            others => format!("no values meet this hypothesis together with {others}"),
        };
        Some(Problem::at(side.place(), message))
    }

    /// The names in the tables' hypotheses that a scope without guesses lacks.
    pub fn undeclared_in_hypotheses(&self, tables: &Declarations) -> Vec<Problem> {
        let sides = tables.assumed.iter().take(MOST_HYPOTHESES).map(Side::parse);
        let sides = sides.filter(|side| !is_about_chance(&side.term));
        let assumed = sides.filter_map(|side| lower::read_hypothesis(self, &side).err());
        let is_new = |kind: &&FunctionKind| {
            let is_at = |line: &SymbolEntry| {
                line.kind_place.range == kind.place.range
                    && line.kind_place.file.path == kind.place.file.path
            };
            tables.symbols.iter().any(is_at)
        };
        let functions = self.function_kinds.iter().filter(is_new);
        let constants = functions.filter_map(|kind| lower::check_function_kind(self, kind).err());
        assumed
            .filter(|it| it.kind == FaultKind::Undeclared)
            .chain(constants)
            .map(unreadable)
            .collect()
    }
}

fn unreadable(fault: Fault) -> Problem {
    let message = format!("this hypothesis cannot be read: {}", fault.message);
    Problem { warning: fault.kind == FaultKind::Unsupported, ..Problem::at(fault.place, message) }
}
