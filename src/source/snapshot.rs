//! A folder as it once was, laid over the disk.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub struct Snapshot {
    /// Without symbolic links, as are the paths of the entries.
    root: PathBuf,
    current_folder: PathBuf,
    entries: BTreeMap<PathBuf, Kept>,
    contents: Box<Contents>,
}

type Contents = dyn Fn(&str) -> Result<Vec<u8>, String> + Send + Sync;

#[derive(Debug)]
pub enum Kept {
    /// With the key of its contents.
    File(String),
    Link(PathBuf),
    Folder,
    /// It is not part of the snapshot, and is taken from the disk.
    Foreign,
}

impl Snapshot {
    /// The paths of `entries` start at `root`. `contents` is given a file's key.
    pub fn new(
        root: PathBuf,
        entries: impl IntoIterator<Item = (PathBuf, Kept)>,
        contents: impl Fn(&str) -> Result<Vec<u8>, String> + Send + Sync + 'static,
    ) -> Self {
        let entries = entries.into_iter().map(|(path, kept)| (root.join(path), kept));
        let entries = entries.chain([(root.clone(), Kept::Folder)]).collect();
        let current_folder = Path::new(".").canonicalize().unwrap_or_default();
        Self { root, current_folder, entries, contents: Box::new(contents) }
    }

    /// The path with every link followed, as it was then.
    pub(super) fn resolve(&self, path: &Path) -> PathBuf {
        self.follow(self.current_folder.clone(), path, &mut 0)
    }

    fn follow(&self, mut real: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                other => real.push(other),
            }
            if !self.covers(&real) {
                real = real.canonicalize().unwrap_or(real);
            } else if let Some(Kept::Link(target)) = self.entries.get(&real)
                && *links < MAX_LINKS
            {
                *links += 1;
                real.pop();
                real = self.follow(real, target, links);
            }
        }
        real
    }

    /// Whether the snapshot says what is at this resolved path, if only that nothing is.
    pub(super) fn covers(&self, real: &Path) -> bool {
        let is_foreign = |path| matches!(self.entries.get::<Path>(path), Some(Kept::Foreign));
        real.starts_with(&self.root) && !real.ancestors().any(is_foreign)
    }

    pub(super) fn get(&self, real: &Path) -> Option<&Kept> {
        self.entries.get(real)
    }

    pub(super) fn contents(&self, key: &str) -> Result<Vec<u8>, String> {
        (self.contents)(key)
    }

    pub(super) fn children<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        let later = self.entries.range::<Path, _>((Bound::Excluded(real), Bound::Unbounded));
        let below = later.map(|(path, _)| path).take_while(move |path| path.starts_with(real));
        below.filter(move |path| path.parent() == Some(real))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(formatter)
    }
}
