//! Checking files in parallel, and keeping what they came to in order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::cache::Cache;
use super::console::Progress;
use super::inputs::{Input, error, identity};
use super::parts;
use crate::finding::{Checked, Effect};
use crate::pipeline::{self, Chapter, Hooks, Options};
use crate::probe;
use crate::source::{Loaded, Loader, Problem};

/// What one or more files came to.
#[derive(Clone, Debug, Default)]
pub struct Results {
    pub files: Vec<Checked>,
    pub problems: Vec<Problem>,
    /// Every file that was read or looked for.
    pub read: Vec<PathBuf>,
    /// What the change did, if there was a comparison.
    pub effect: Option<Effect>,
}

/// One input, read and ready to be checked.
pub struct Reading {
    pub path: PathBuf,
    loaded: Loaded,
    chapters: Vec<Chapter>,
}

impl Reading {
    pub fn of_all(inputs: &[Input], loader: &Loader) -> Vec<Self> {
        inputs.par_iter().map(|input| Self::of(&input.path, || input.load(loader))).collect()
    }

    fn of(path: &Path, load: impl FnOnce() -> Loaded) -> Self {
        let read = || {
            let loaded = load();
            (loaded.derivation.iter().flat_map(Chapter::all_of).collect(), loaded)
        };
        let (chapters, loaded) = guarded(path, read).unwrap_or_else(|problem| {
            (Vec::new(), Loaded { problems: vec![problem], ..Loaded::default() })
        });
        Self { path: path.into(), loaded, chapters }
    }

    pub fn chapters(all: &[Self]) -> Vec<&Chapter> {
        all.iter().flat_map(|reading| &reading.chapters).collect()
    }

    /// The files whose formulas it has brought in.
    pub fn parts(&self) -> impl Iterator<Item = &PathBuf> {
        self.loaded.derivation.iter().flat_map(|it| &it.parts).map(|part| &part.path)
    }

    /// Every file that was read or looked for.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.loaded.dependencies.iter().chain([&self.path])
    }
}

/// How chapters are checked.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub options: &'a Options,
    pub cache: Option<&'a Cache>,
}

impl Work<'_> {
    pub fn check(self, chapter: &Chapter) -> Checked {
        let kept = self.cache.and_then(|cache| cache.get(chapter, self.options));
        kept.unwrap_or_else(|| self.check_afresh(chapter, Hooks::default()))
    }

    pub fn check_afresh(self, chapter: &Chapter, hooks: Hooks) -> Checked {
        let check = || {
            let checked = pipeline::check_chapter(chapter, self.options, hooks);
            self.cache.and_then(|cache| cache.put(chapter, self.options, &checked));
            checked
        };
        guarded(&chapter.derivation.file.path, check)
            .unwrap_or_else(|problem| Checked::of(&chapter.derivation, Vec::new(), vec![problem]))
    }
}

impl Results {
    pub fn of_all(inputs: &[Input], loader: &Loader, work: Work, quiet: bool) -> Self {
        let readings = Reading::of_all(inputs, loader);
        let checked = in_parallel(&Reading::chapters(&readings), quiet, |it| work.check(it));
        Self::of_readings(&readings, checked)
    }

    pub fn of(path: &Path, load: impl FnOnce() -> Loaded, options: &Options) -> Self {
        let (reading, work) = (Reading::of(path, load), Work { options, cache: None });
        let checked = reading.chapters.par_iter().map(|it| work.check(it)).collect();
        Self::of_readings(&[reading], checked)
    }

    /// `checked` has the results of their chapters, in order.
    pub fn of_readings(readings: &[Reading], checked: Vec<Checked>) -> Self {
        let mut checked = checked.into_iter();
        let of_one = |reading: &Reading| {
            let Loaded { derivation, problems, .. } = &reading.loaded;
            let chapters = checked.by_ref().take(reading.chapters.len());
            let files = derivation
                .as_ref()
                .map(|it| parts::split(Checked::joined(it, chapters), &it.parts));
            let read = reading.files().cloned().collect();
            Self {
                files: files.unwrap_or_default(),
                problems: problems.clone(),
                read,
                effect: None,
            }
        };
        readings.iter().map(of_one).collect()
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
