//! What reading leaves behind besides a derivation.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Derivation, Files, Loaded, Place, Problem, SourceFile};

/// More would bury the first, which is often the cause of the rest.
const MAX_PROBLEMS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Where the reading looks for further files.
    pub files: Files,
    problems: Vec<Problem>,
    dependencies: Vec<PathBuf>,
    missing: Vec<(Place, PathBuf)>,
    pub nearby: Vec<PathBuf>,
    /// Also those past the limit.
    pub errors: usize,
}

impl Log {
    pub fn new(files: &Files) -> Self {
        Self { files: files.clone(), ..Self::default() }
    }

    pub fn error(&mut self, place: Place, message: impl Into<String>) {
        self.add(Problem::at(place, message));
    }

    pub fn warn(&mut self, place: Place, message: impl Into<String>) {
        self.add(Problem { warning: true, ..Problem::at(place, message) });
    }

    pub fn file_error(&mut self, path: &Path, message: String) {
        self.add(Problem { path: path.into(), place: None, message, warning: false });
    }

    fn add(&mut self, problem: Problem) {
        self.errors += usize::from(!problem.warning);
        let same = |old: &Problem| {
            let start = |problem: &Problem| problem.place.as_ref().map(|place| place.range.start);
            old.path == problem.path
                && start(old) == start(&problem)
                && old.message == problem.message
        };
        if self.problems.len() < MAX_PROBLEMS {
            if !self.problems.iter().any(same) {
                self.problems.push(problem);
            }
        } else if let Some(summary) = self.problems.get_mut(MAX_PROBLEMS) {
            summary.warning &= problem.warning;
        } else {
            let message = format!("further problems are not listed: the limit is {MAX_PROBLEMS}");
            self.problems.push(Problem { message, ..problem });
        }
    }

    pub fn depend_on(&mut self, path: &Path) {
        self.dependencies.push(path.into());
    }

    /// The input at `place` is none of the dependencies from the `first` on.
    pub fn miss(&mut self, place: &Place, first: usize) {
        self.missing.extend(self.dependencies.get(first).map(|path| (place.clone(), path.clone())));
    }

    /// In the order in which they were met.
    pub fn dependencies(&self) -> &[PathBuf] {
        &self.dependencies
    }

    /// Reads a file that the user named at `place`.
    pub fn read_named(&mut self, path: &Path, place: Place) -> Option<Arc<SourceFile>> {
        self.depend_on(path);
        let file = self.files.read(path);
        let report = |cause| self.error(place, format!("`{}`: {cause}", path.display()));
        file.map_err(report).ok()
    }

    /// Reads a file that need not exist.
    pub fn read_optional(&mut self, path: &Path) -> Option<Arc<SourceFile>> {
        self.depend_on(path);
        let file = self.files.exists(path).then(|| self.files.read(path))?;
        file.map_err(|cause| self.file_error(path, cause)).ok()
    }

    pub fn append(&mut self, other: &Self) {
        other.problems.iter().for_each(|problem| self.add(problem.clone()));
        self.dependencies.extend_from_slice(&other.dependencies);
    }

    pub fn finish(mut self, derivation: Option<Derivation>) -> Loaded {
        self.dependencies.sort();
        self.dependencies.dedup();
        let Self { problems, dependencies, missing, nearby, .. } = self;
        Loaded { derivation, problems, dependencies, missing, nearby }
    }
}

/// The candidate that `word` is likeliest to be a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let cost = |candidate: &str| {
        let distance = strsim::osa_distance(&word, candidate);
        let shared = word.bytes().zip(candidate.bytes()).take_while(|(a, b)| a == b).count();
        let same_stem = shared >= word.len().min(candidate.len()).clamp(3, 5);
        (same_stem || distance <= candidate.len().div_ceil(3)).then_some(distance)
    };
    candidates.into_iter().filter_map(|name| Some((cost(name)?, name))).min().map(|best| best.1)
}
