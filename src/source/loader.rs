//! Finds what surrounds a file, and hands it to the reader for its format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::{self, Flavour, Preamble, Roots, Sites};
use super::files::absolute;
use super::log::Log;
use super::nearby::{Cache, folders_above};
use super::settings::{self, Settings, Surroundings};
use super::{Body, Derivation, Files, Loaded, SourceFile, extension, steps};

/// Loads files. What many of them share is read once, so a loader serves one run only.
#[derive(Default)]
pub struct Loader {
    files: Files,
    settings: Cache<Settings>,
    roots: Roots,
    sites: Sites,
}

impl Loader {
    #[cfg_attr(not(test), allow(dead_code))]
    pub fn new(files: Files) -> Self {
        Self { files, ..Self::default() }
    }

    /// Reads a step file or a document, by its extension.
    pub fn load(&self, path: &Path) -> Loaded {
        self.interpret(path, self.files.read(path))
    }

    /// The same for bytes at hand, such as standard input. Without a telling extension, the
    /// content decides.
    pub fn load_bytes(&self, path: &Path, bytes: Vec<u8>) -> Loaded {
        self.interpret(path, SourceFile::decode(path, bytes))
    }

    /// Any file's text.
    pub fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.files.read(path).ok()
    }

    /// Whether the nearest `derivcheck.toml` excludes the file.
    pub fn is_excluded(&self, path: &Path) -> bool {
        let (settings, depth) = self.settings_for(path, &mut Log::default());
        let path = absolute(path);
        let above = path.components().count().saturating_sub(depth + 1);
        settings.excludes(&path.components().skip(above).collect::<PathBuf>())
    }

    fn interpret(&self, path: &Path, file: Result<Arc<SourceFile>, String>) -> Loaded {
        let mut log = Log::new(&self.files);
        let file = file.map_err(|cause| log.file_error(path, cause)).ok();
        let derivation = file.and_then(|file| self.derivation(&file, &mut log));
        log.finish(derivation)
    }

    fn derivation(&self, file: &Arc<SourceFile>, log: &mut Log) -> Option<Derivation> {
        let flavour = match extension(&file.path).as_str() {
            "toml" if is_settings(&file.path) || !steps::is_ours(&file.text) => return None,
            // Its formulas stand between `$` too, and would be misread as LaTeX.
            "typ" => {
                log.file_error(
                    &file.path,
                    "this is Typst, and only LaTeX formulas are read".into(),
                );
                return None;
            }
            "toml" => None,
            other => Flavour::by_extension(other).or_else(|| {
                (!steps::has_steps(&file.text)).then(|| Flavour::by_content(&file.text))
            }),
        };
        let (settings, _) = self.settings_for(&file.path, log);
        log.append(&settings.log);
        Some(match flavour {
            Some(flavour) => self.document(file, flavour, &settings, log),
            None => steps::read(file, &settings, log),
        })
    }

    fn document(
        &self,
        file: &Arc<SourceFile>,
        flavour: Flavour,
        settings: &Settings,
        log: &mut Log,
    ) -> Derivation {
        let shared_by = |folder: &Path| -> Preamble {
            self.settings_for(&folder.join("_"), &mut Log::default()).0.preamble.clone()
        };
        let preamble = if flavour == Flavour::Latex {
            self.roots.preamble(file, &shared_by, log)
        } else {
            self.sites.preamble(&file.path, log).map(|site| site.under(&settings.preamble))
        };
        let preamble = preamble.unwrap_or_else(|| settings.preamble.clone());
        let sidecar = self.sidecar(&file.path, preamble);
        log.append(&sidecar.log);
        let document::Document { items, macros, parts } =
            document::read(file, flavour, sidecar.preamble.clone(), self, log);
        let tables = [settings, &sidecar].map(|settings| settings.declarations(&macros, log));
        let declarations = tables.into_iter().flatten().collect();
        Derivation {
            file: file.clone(),
            parts,
            title: None,
            declarations,
            body: Body::Document(items),
        }
    }
}

impl Surroundings for Loader {
    fn settings_for(&self, path: &Path, log: &mut Log) -> (Arc<Settings>, usize) {
        for (depth, folder) in folders_above(path).enumerate() {
            let candidate = folder.join(settings::FILE_NAME);
            log.depend_on(&candidate);
            if self.files.exists(&candidate) {
                let read =
                    || Settings::of_folder(&self.files, &candidate, document::learn_macro_file);
                return (self.settings.get(&candidate, read), depth);
            }
        }
        (Arc::default(), 0)
    }

    fn sidecar(&self, path: &Path, preamble: Preamble) -> Settings {
        Settings::of_document(&self.files, path, preamble, document::learn_macro_file)
    }

    fn excludes(&self, path: &Path) -> bool {
        self.is_excluded(path)
    }
}

/// Whether a file found in a folder is a document or a step file.
pub fn is_checkable(path: &Path) -> bool {
    match extension(path).as_str() {
        "toml" if is_settings(path) => false,
        // What cannot be read may be a step file, and then its error must be seen.
        "toml" => Files::default().read(path).map_or(true, |file| steps::has_steps(&file.text)),
        other => Flavour::by_extension(other).is_some(),
    }
}

fn is_settings(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.strip_suffix(settings::FILE_NAME)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
