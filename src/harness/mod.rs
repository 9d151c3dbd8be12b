//! Runs step files under `cargo test`, one named test a step.
//!
//! Declare a test without the standard harness in `Cargo.toml`:
//!
//! ```toml
//! [[test]]
//! name = "derivations"
//! harness = false
//! ```
//!
//! and put this in `tests/derivations.rs`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     derivcheck::harness::run(["derivations"])
//! }
//! ```
//!
//! The step `woodbury` of `derivations/lemmas.toml` is then the test
//! `derivations/lemmas.toml::woodbury`, and a new file needs no Rust.

#[cfg(test)]
mod hostile;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod invariants;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{fs, io};

use libtest_mimic::{Arguments, Failed, Trial};

use crate::pipeline::{self, Options};
use crate::report::{DEFAULT_TRIALS, Run, Status, slashed, text};
use crate::source::{self, Body, Derivation, Item, Loaded, Loader};

/// Tests the step files and documents in or below `paths`, which are relative to the package.
///
/// A step is one test, and so is a document. A test fails where `derivcheck check` would. A file
/// that cannot be read is a failing test, and so is a path with nothing to check. The usual
/// arguments of `cargo test` apply.
#[must_use = "return this from `main`, or failures go unnoticed"]
pub fn run(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> ExitCode {
    let loader = Loader::default();
    let tests = paths.into_iter().flat_map(|path| tests_below(path.as_ref(), &loader)).collect();
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn tests_below(root: &Path, loader: &Loader) -> Vec<Trial> {
    let mut tests = Vec::new();
    let (mut pending, mut seen) = (vec![root.to_owned()], HashSet::new());
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            if path == root || source::is_checkable(&path) && !loader.is_excluded(&path) {
                tests.extend(tests_of(&path, loader.load(&path)));
            }
        } else if seen.insert(path.canonicalize().ok()) {
            match visible_entries(&path) {
                Ok(entries) => pending.extend(entries.into_iter().rev()),
                Err(error) => {
                    tests.push(failing(&path, format!("cannot read this folder: {error}")))
                }
            }
        }
    }
    if tests.is_empty() {
        tests.push(failing(root, "there is nothing to check here".into()));
    }
    tests
}

fn visible_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}

fn tests_of(path: &Path, loaded: Loaded) -> Vec<Trial> {
    let mut tests = Vec::new();
    if loaded.problems.iter().any(|problem| !problem.warning) {
        tests.push(failing(path, loaded.problems.iter().map(text::problem).collect()));
    }
    let Some(derivation) = loaded.derivation.map(Arc::new) else { return tests };
    let test = |name: &str, only: Option<String>| {
        let derivation = derivation.clone();
        Trial::test(format!("{}::{name}", slashed(path)), move || check(&derivation, only))
    };
    match &derivation.body {
        Body::Steps(steps) => {
            tests.extend(steps.iter().map(|step| test(&step.id, Some(step.id.clone()))))
        }
        Body::Document(items) if items.iter().any(|item| matches!(item, Item::Math(_))) => {
            tests.push(test("document", None));
        }
        Body::Document(_) => {}
    }
    tests
}

fn failing(path: &Path, message: String) -> Trial {
    Trial::test(slashed(path), move || Err(message.into()))
}

fn check(derivation: &Derivation, only: Option<String>) -> Result<(), Failed> {
    let checked = [pipeline::check(derivation, &Options { trials: DEFAULT_TRIALS, only })];
    let run = Run::new(&checked, DEFAULT_TRIALS);
    match run.status() {
        Status::Passed => Ok(()),
        _ => Err(text::render(&run, text::Style::default()).into()),
    }
}
