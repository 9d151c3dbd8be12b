//! `derivcheck.toml` and sidecars: what a folder or one document declares from outside.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use toml::de::DeTable;

use super::document::preamble::Preamble;
use super::log::Log;
use super::mapped::Mapped;
use super::tables::{DECLARING_KEYS, Toml, list};
use super::{Declarations, Files, SourceFile, folder_of};
use crate::syntax::Macros;

pub const FILE_NAME: &str = "derivcheck.toml";

#[derive(Debug, Default)]
pub struct Settings {
    pub preamble: Preamble,
    pub log: Log,
    /// Kept as text: its names may use macros that only a document defines.
    source: Option<Mapped>,
    exclude: GlobSet,
}

/// Finds the settings of any file, for a document that inputs it.
pub trait Surroundings {
    /// The nearest settings, and how many folders above the file's own they stand.
    fn settings_for(&self, path: &Path, log: &mut Log) -> (Arc<Settings>, usize);
    /// The file's sidecar, whose macros add to `preamble`.
    fn sidecar(&self, path: &Path, preamble: Preamble) -> Settings;
    fn excludes(&self, path: &Path) -> bool;
}

/// Learns the macros of a file that the settings name.
type Learn = fn(&Arc<SourceFile>, &mut Preamble, &mut Log);

/// Where the declarations for the whole of `document` stand.
pub fn sidecar_path(document: &Path) -> PathBuf {
    let mut name = document.as_os_str().to_owned();
    name.push(".");
    name.push(FILE_NAME);
    name.into()
}

impl Settings {
    pub fn of_folder(files: &Files, path: &Path, learn: Learn) -> Self {
        Self::read(files, path, Preamble::default(), &["exclude"], learn)
    }

    /// The sidecar of `document`, whose macros add to `preamble`.
    pub fn of_document(files: &Files, document: &Path, preamble: Preamble, learn: Learn) -> Self {
        Self::read(files, &sidecar_path(document), preamble, &[], learn)
    }

    fn read(
        files: &Files,
        path: &Path,
        preamble: Preamble,
        more_keys: &[&str],
        learn: Learn,
    ) -> Self {
        let mut settings = Self { preamble, log: Log::new(files), ..Self::default() };
        let Some(file) = settings.log.read_optional(path) else { return settings };
        let source = Mapped::of(&file);
        let mut toml = Toml { source: &source, log: &mut settings.log };
        let table = toml.parse();
        if toml.log.errors == 0 {
            toml.allow_only(
                &table,
                &[&DECLARING_KEYS, &["macros", "macro-files", "lints"], more_keys],
            );
        }
        for value in list(&table, "macro-files") {
            let Some(name) = toml.text(value) else { continue };
            if let Some(file) = toml.log.read_named(&folder_of(path).join(name), toml.place(value))
            {
                let before = settings.preamble.size();
                learn(&file, &mut settings.preamble, toml.log);
                if settings.preamble.size() == before {
                    toml.log.warn(toml.place(value), "no macro was found in this file");
                }
            }
        }
        for (name, body) in toml.macros(&table) {
            settings.preamble.define(&name, &body);
        }
        settings.exclude = patterns(&table, &mut toml);
        drop(table);
        Self { source: Some(source), ..settings }
    }

    pub fn exists(&self) -> bool {
        self.source.is_some()
    }

    pub fn is_same(&self, other: &Self, files: &Files) -> bool {
        let file = |it: &Self| it.source.as_ref().map(|source| files.identity(&source.file.path));
        file(self) == file(other)
    }

    pub fn declarations(&self, macros: &Arc<Macros>, log: &mut Log) -> Option<Declarations> {
        let source = self.source.as_ref()?;
        let (table, errors) = DeTable::parse_recoverable(&source.text);
        let log = if errors.is_empty() { log } else { &mut Log::default() };
        Some(Toml { source, log }.declarations(table.get_ref(), macros))
    }

    /// Whether a pattern matches `relative`, or a folder above it.
    pub fn excludes(&self, relative: &Path) -> bool {
        relative.ancestors().any(|path| path != "" && self.exclude.is_match(path))
    }
}

/// As in `.gitignore`, a pattern without a slash inside matches at any depth.
fn patterns(table: &DeTable, toml: &mut Toml) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for value in list(table, "exclude") {
        let Some(pattern) = toml.text(value) else { continue };
        let pattern = pattern.trim_end_matches('/');
        let anchored = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
            Some(below) => below.into(),
            None if pattern.contains('/') => pattern.into(),
            None => format!("**/{pattern}"),
        };
        match GlobBuilder::new(&anchored).literal_separator(true).build() {
            Ok(glob) => _ = set.add(glob),
            Err(error) => toml.error(value.span(), format!("bad pattern: {}", error.kind())),
        }
    }
    set.build().unwrap_or_else(|error| {
        toml.log.file_error(&toml.source.file.path, format!("bad `exclude`: {}", error.kind()));
        GlobSet::empty()
    })
}
