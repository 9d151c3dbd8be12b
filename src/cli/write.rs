//! Writing a user's file: all of it or none, and never over something unseen.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use tempfile::Builder;

use super::inputs::folder_of;

/// Replaces a file that still holds `expected`. A symbolic link stays, and its target changes.
pub fn replace(path: &Path, expected: &[u8], contents: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    // Renaming over the file would get round its permissions.
    if metadata.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    let mut draft = Builder::new().prefix(".derivcheck-").tempfile_in(folder_of(&target))?;
    draft.write_all(contents)?;
    keep_owner(draft.as_file(), &metadata);
    draft.as_file().set_permissions(metadata.permissions())?;
    keep_attributes(draft.path(), &target);
    draft.as_file().sync_all()?;
    // As late as can be, to leave an editor the least time to slip in.
    if fs::read(&target)? != expected {
        return Err(io::Error::other("the file has changed since it was read"));
    }
    draft.persist(&target)?;
    Ok(())
}

/// Writes a file that does not exist yet.
pub fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    File::create_new(path)?.write_all(contents).inspect_err(|_| {
        fs::remove_file(path).ok();
    })
}

/// Only root may give a file away, and others only to their own groups: each is done if it can be.
#[cfg(unix)]
fn keep_owner(file: &File, original: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(file, None, Some(original.gid())).ok();
    fchown(file, Some(original.uid()), None).ok();
}

#[cfg(not(unix))]
fn keep_owner(_file: &File, _original: &Metadata) {}

/// Extended attributes hold tags and access lists. Some, such as security labels, only root may set.
#[cfg(unix)]
fn keep_attributes(file: &Path, original: &Path) {
    for name in xattr::list(original).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(original, &name) {
            xattr::set(file, &name, &value).ok();
        }
    }
}

#[cfg(not(unix))]
fn keep_attributes(_file: &Path, _original: &Path) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("post.md");
        fs::write(&path, "saved by an editor").unwrap();
        let refusal = replace(&path, b"as it was read", b"mended").unwrap_err();
        assert!(refusal.to_string().contains("has changed"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "saved by an editor");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "the draft is removed");
    }
}
