//! Where files come from. Nothing else in `source` touches the disk.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::file::{check_size, size_limit};
use super::{Kept, Snapshot, SourceFile};

/// The disk, by default. Texts in memory, such as an editor's unsaved ones, may lie over it.
#[derive(Clone, Debug, Default)]
pub struct Files {
    texts: Arc<HashMap<PathBuf, Arc<str>>>,
    without_disk: bool,
    snapshot: Option<Arc<Snapshot>>,
}

impl Files {
    /// No files at all, for a host that has no disk.
    #[cfg_attr(not(test), allow(dead_code))]
    pub fn none() -> Self {
        Self { without_disk: true, ..Self::default() }
    }

    /// The disk, with one folder as it once was.
    pub fn of(snapshot: Snapshot) -> Self {
        Self { snapshot: Some(Arc::new(snapshot)), ..Self::default() }
    }

    pub fn is_in_snapshot(&self, path: &Path) -> bool {
        self.in_snapshot(path).is_some()
    }

    /// The snapshot, and the path within it, if it speaks for this path.
    fn in_snapshot(&self, path: &Path) -> Option<(&Snapshot, PathBuf)> {
        let snapshot = self.snapshot.as_deref()?;
        let real = snapshot.resolve(path);
        snapshot.covers(&real).then_some((snapshot, real))
    }

    /// The same files, but the one at `path` exists and holds `text`.
    pub fn with(mut self, path: &Path, text: impl Into<Arc<str>>) -> Self {
        let key = self.identity(path);
        Arc::make_mut(&mut self.texts).insert(key, text.into());
        self
    }

    /// Reads a regular file. A pipe or a device might never end, so it is not even opened.
    pub(super) fn read(&self, path: &Path) -> Result<Arc<SourceFile>, String> {
        if let Some(text) = self.text(path) {
            return SourceFile::decode(path, text.into());
        }
        if let Some((snapshot, real)) = self.in_snapshot(path) {
            let Some(Kept::File(key)) = snapshot.get(&real) else {
                return Err("there was no such file".into());
            };
            return SourceFile::decode(path, snapshot.contents(key)?);
        }
        if self.without_disk {
            return Err("there is no such file here".into());
        }
        let unreadable = |error: std::io::Error| format!("cannot read this file: {error}");
        let metadata = fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err("this is not a regular file".into());
        }
        check_size(path, metadata.len())?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        let file = fs::File::open(path).map_err(unreadable)?;
        file.take((size_limit(path) << 20) + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        SourceFile::decode(path, bytes)
    }

    /// Whether anything has this name, be it a broken link.
    pub fn exists(&self, path: &Path) -> bool {
        if let Some((snapshot, real)) = self.in_snapshot(path) {
            return snapshot.get(&real).is_some();
        }
        self.text(path).is_some() || !self.without_disk && path.symlink_metadata().is_ok()
    }

    pub(super) fn is_folder(&self, path: &Path) -> bool {
        if let Some((snapshot, real)) = self.in_snapshot(path) {
            return matches!(snapshot.get(&real), Some(Kept::Folder));
        }
        !self.without_disk && path.is_dir()
    }

    /// What a folder holds, in order.
    pub(super) fn list(&self, folder: &Path) -> Vec<PathBuf> {
        if let Some((snapshot, real)) = self.in_snapshot(folder) {
            let names = snapshot.children(&real).filter_map(|path| path.file_name());
            return names.map(|name| folder.join(name)).collect();
        }
        let entries = (!self.without_disk).then(|| fs::read_dir(folder.join(".")).ok()).flatten();
        let on_disk = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        let real = self.identity(&folder.join("."));
        let in_memory = self.texts.keys().filter(|path| path.parent() == Some(&real));
        let names = on_disk.chain(in_memory.filter_map(|path| Some(path.file_name()?.into())));
        let mut paths: Vec<_> = names.map(|name| folder.join(name)).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// The same for every path that leads to one file.
    pub fn identity(&self, path: &Path) -> PathBuf {
        if let Some(snapshot) = &self.snapshot {
            return snapshot.resolve(path);
        }
        let real = (!self.without_disk).then(|| path.canonicalize().ok()).flatten();
        real.unwrap_or_else(|| absolute(path))
    }

    fn text(&self, path: &Path) -> Option<&str> {
        if self.texts.is_empty() {
            return None;
        }
        self.texts.get(&self.identity(path)).map(|text| &**text)
    }
}

/// Without `.` and `..`. Links are not followed: settings belong to where a file is seen.
pub(super) fn absolute(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in std::env::current_dir().unwrap_or_default().join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = clean.pop(),
            other => clean.push(other),
        }
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Loader;

    const STEPS: &str = "include = ['sub/../model.toml']\n[[step]]\nid = 'a'\nmath = 'x = x'\n";

    fn problems(files: Files, path: &Path) -> usize {
        Loader::new(files).load(path).problems.len()
    }

    #[test]
    fn a_text_hides_the_file_on_disk_and_leaves_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let [steps, model] = ["steps.toml", "model.toml"].map(|name| folder.path().join(name));
        fs::create_dir(folder.path().join("sub")).unwrap();
        fs::write(&steps, STEPS).unwrap();
        fs::write(&model, "broken = ").unwrap();
        assert_eq!(problems(Files::default(), &steps), 1);
        assert_eq!(problems(Files::default().with(&model, "[symbols]"), &steps), 0);
        assert!(Loader::new(Files::none()).load(&steps).derivation.is_none());
    }

    #[test]
    fn without_a_disk_texts_find_each_other() {
        let (steps, model) = (Path::new("a/steps.toml"), Path::new("a/model.toml"));
        let files = Files::none().with(steps, STEPS);
        assert_eq!(problems(files.clone(), steps), 1);
        let files = files.with(model, "[symbols]");
        assert_eq!(files.list(Path::new("a")), [model, steps]);
        assert_eq!(problems(files, steps), 0);
    }
}
