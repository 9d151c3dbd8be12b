//! Checking files in parallel, and keeping what they came to in order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::args::Check;
use super::cache::Cache;
use super::console::Progress;
use super::inputs::{Input, error, identity};
use super::parts;
use crate::finding::Checked;
use crate::pipeline::{self, Options};
use crate::probe;
use crate::source::{Loaded, Loader, Problem};

/// What one or more files came to.
#[derive(Clone, Debug, Default)]
pub struct Results {
    pub files: Vec<Checked>,
    pub problems: Vec<Problem>,
    /// Every file that was read or looked for.
    pub read: Vec<PathBuf>,
}

impl Results {
    pub fn of_all(
        inputs: &[Input],
        loader: &Loader,
        arguments: &Check,
        cache: Option<&Cache>,
    ) -> Self {
        let options = arguments.options();
        let of_one = |input: &Input| {
            let cache = cache.filter(|_| input.piped.is_none());
            Self::cached(&input.path, || input.load(loader), &options, cache)
        };
        in_parallel(inputs, arguments.output.quiet, of_one).into_iter().collect()
    }

    pub fn of(path: &Path, load: impl FnOnce() -> Loaded, options: &Options) -> Self {
        Self::cached(path, load, options, None)
    }

    fn cached(
        path: &Path,
        load: impl FnOnce() -> Loaded,
        options: &Options,
        cache: Option<&Cache>,
    ) -> Self {
        let checked = guarded(path, || {
            let Loaded { derivation, problems, dependencies, .. } = load();
            let check = |it| {
                cache.map_or_else(|| pipeline::check(it, options), |cache| cache.check(it, options))
            };
            let files =
                derivation.iter().flat_map(|it| parts::split(check(it), &it.parts)).collect();
            Self { files, problems, read: dependencies }
        });
        let mut results =
            checked.unwrap_or_else(|problem| Self { problems: vec![problem], ..Self::default() });
        results.read.push(path.into());
        results
    }

    pub fn has_links(&self) -> bool {
        self.files.iter().flat_map(|checked| &checked.groups).any(|it| !it.findings.is_empty())
    }

    pub fn has_errors(&self) -> bool {
        let in_files = self.files.iter().flat_map(|checked| &checked.problems);
        self.problems.iter().chain(in_files).any(|problem| !problem.warning)
    }
}

impl FromIterator<Self> for Results {
    fn from_iter<Parts: IntoIterator<Item = Self>>(parts: Parts) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.files.extend(part.files);
            all.problems.extend(part.problems);
            all.read.extend(part.read);
        }
        // Two documents may input the same file.
        let mut seen = HashSet::new();
        all.files.retain(|it| it.file.root().is_none() || seen.insert(identity(&it.file.path)));
        all
    }
}

/// The results are in the order of `files`, however the threads ran.
pub fn in_parallel<File: Sync, Done: Send>(
    files: &[File],
    quiet: bool,
    work: impl Fn(&File) -> Done + Sync,
) -> Vec<Done> {
    let progress = Progress::new(files.len(), "files", quiet);
    let counted = |file| {
        let done = work(file);
        progress.advance();
        done
    };
    files.par_iter().with_max_len(1).map(counted).collect()
}

/// Keeps a bug that one file meets from hiding the results of the others.
pub fn guarded<Done>(path: &Path, work: impl FnOnce() -> Done) -> Result<Done, Problem> {
    let problem = |cause| error(path, format!("this file could not be checked: {cause}"));
    probe::guarded(work).map_err(problem)
}
