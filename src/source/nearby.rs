//! Looking in the folders around a file, and reading what is found there only once.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::files::absolute;
use super::folder_of;

/// The file's folder and each one above it, spelled as in `path` as far as that goes.
pub(super) fn folders_above(path: &Path) -> impl Iterator<Item = PathBuf> {
    let up = |folder: &PathBuf| match folder.components().next_back() {
        Some(Component::Normal(_)) => folder.parent().map(Into::into),
        _ => absolute(folder).parent().map(Into::into),
    };
    std::iter::successors(Some(folder_of(path).to_owned()), up)
}

/// One value for each path, made by the first thread that asks.
pub(super) struct Cache<T>(Mutex<HashMap<PathBuf, Arc<OnceLock<Arc<T>>>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    pub fn get(&self, path: &Path, make: impl FnOnce() -> T) -> Arc<T> {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = cells.entry(path.into()).or_default().clone();
        drop(cells);
        cell.get_or_init(|| Arc::new(make())).clone()
    }
}
