//! The files as a check sees them: the editor's buffers, over the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxBuildHasher;

use super::buffer::Buffer;
use crate::source::{Files, Flavour, Loaded, Loader};

/// The buffers that were open at one moment.
#[derive(Clone, Default)]
pub struct Sources(BTreeMap<PathBuf, Arc<Buffer>>);

/// The state of a file. While it stays the same, so do the contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    Open {
        revision: u64,
    },
    Saved {
        modified: Option<SystemTime>,
        length: u64,
    },
    /// With a hash of the names of its documents. Its time changes with every other file, too.
    Folder(u64),
    Missing,
    /// It changed while it was being read, so it equals no later stamp.
    Unsettled,
}

impl Sources {
    pub fn of(buffers: impl Iterator<Item = Arc<Buffer>>) -> Self {
        Self(buffers.map(|buffer| (buffer.identity.clone(), buffer)).collect())
    }

    pub fn buffer(&self, path: &Path) -> Option<&Arc<Buffer>> {
        self.0.get(&identity(path))
    }

    /// With `contents` as those of the file at `path`.
    pub fn loader(&self, path: &Path, contents: Arc<str>) -> Loader {
        let lay = |files: Files, it: &Arc<Buffer>| files.with(&it.path, it.contents.clone());
        Loader::new(self.0.values().fold(Files::default(), lay).with(path, contents))
    }

    pub fn load(&self, path: &Path, contents: Arc<str>) -> Loaded {
        self.loader(path, contents).load(path)
    }

    pub fn stamp(&self, path: &Path) -> Stamp {
        match self.buffer(path) {
            Some(buffer) => Stamp::Open { revision: buffer.revision },
            None if path.is_dir() => Stamp::Folder(hash_of_documents(path)),
            None => fs::metadata(path).map_or(Stamp::Missing, |metadata| Stamp::Saved {
                modified: metadata.modified().ok(),
                length: metadata.len(),
            }),
        }
    }

    /// The stamp of a file that was read at some time after `start`.
    pub fn stamp_since(&self, path: &Path, start: SystemTime) -> Stamp {
        match self.stamp(path) {
            Stamp::Saved { modified: Some(at), .. } if start <= at && at <= SystemTime::now() => {
                Stamp::Unsettled
            }
            stamp => stamp,
        }
    }
}

fn hash_of_documents(folder: &Path) -> u64 {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_document = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Flavour::by_extension(&extension).is_some()
    };
    FxBuildHasher.hash_one(paths.filter(is_document).collect::<BTreeSet<_>>())
}

/// The same for every path that leads to one file.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}
