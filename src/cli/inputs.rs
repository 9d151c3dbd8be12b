//! From the paths on the command line to the files to check.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::parts;
use crate::source::{self, Loaded, Loader, Problem};

/// Reading standard input stops here, well past the size of file that is refused.
const MAX_STDIN_BYTES: u64 = 256 << 20;
const SETTINGS_NAME: &str = "derivcheck.toml";
const SIDECAR_ENDING: &str = ".derivcheck.toml";

#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    /// Standard input, which `path` only names.
    pub piped: Option<Vec<u8>>,
}

impl Input {
    pub fn named(path: &Path, stdin_name: Option<&Path>) -> Result<Self, String> {
        if !is_stdin(path) {
            return Ok(Self { path: path.into(), piped: None });
        }
        let mut bytes = Vec::new();
        (io::stdin().take(MAX_STDIN_BYTES).read_to_end(&mut bytes))
            .map_err(|error| format!("cannot read standard input: {error}"))?;
        Ok(Self { path: stdin_name.unwrap_or("<stdin>".as_ref()).into(), piped: Some(bytes) })
    }

    pub fn load(&self, loader: &Loader) -> Loaded {
        match &self.piped {
            Some(bytes) => loader.load_bytes(&self.path, bytes.clone()),
            None => loader.load(&self.path),
        }
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// With `./` before each document whose name starts with `-`. A hook puts the names after the
/// user's flags, so it has no place for a `--`.
pub fn with_dashed_files(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut flags_have_ended = false;
    let spelled = |argument: OsString| {
        flags_have_ended |= argument == "--";
        let path = Path::new(&argument);
        let is_dashed = !flags_have_ended && argument.as_encoded_bytes().starts_with(b"-");
        if is_dashed && path.extension().is_some() && path.is_file() {
            Path::new(".").join(path).into()
        } else {
            argument
        }
    };
    arguments.map(spelled).collect()
}

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    pub paths: &'a [PathBuf],
    pub stdin_name: Option<&'a Path>,
    /// The paths come from a hook, which also names files that are none of our business.
    pub lenient: bool,
}

/// What was found: in the order of the command line, and by name within a folder.
#[derive(Debug, Default)]
pub struct Inputs {
    pub files: Vec<Input>,
    pub folders: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    seen: BTreeSet<PathBuf>,
}

impl Selection<'_> {
    pub fn run(self, loader: &Loader) -> Inputs {
        let mut inputs = Inputs::default();
        if self.paths.is_empty() {
            inputs.walk(Path::new("."), Path::new("."), loader);
        }
        for path in self.paths {
            if is_stdin(path) {
                inputs.add_stdin(path, self.stdin_name);
            } else if path.is_dir() {
                inputs.walk(path, Path::new(""), loader);
            } else {
                inputs.add_named(path, self.lenient, loader);
            }
        }
        parts::leave_out(&mut inputs, loader);
        inputs
    }
}

impl Inputs {
    fn add_stdin(&mut self, path: &Path, name: Option<&Path>) {
        if self.seen.insert(path.into()) {
            match Input::named(path, name) {
                Ok(input) => self.files.push(input),
                Err(message) => self.problems.push(error(path, message)),
            }
        }
    }

    fn add_named(&mut self, path: &Path, lenient: bool, loader: &Loader) {
        let path = &document_of(path).unwrap_or(path.into());
        let reason = if !path.is_file() {
            // Loading says what is wrong with it.
            None
        } else if loader.is_excluded(path) {
            Some("passed over, as derivcheck.toml excludes it")
        } else if is_other_toml(path, lenient) {
            Some("passed over, as it has no `[[step]]`")
        } else {
            None
        };
        match reason {
            None => self.add(path),
            Some(_) if lenient => {}
            Some(reason) => self.problems.push(warning(path, reason)),
        }
    }

    fn walk(&mut self, root: &Path, hidden_prefix: &Path, loader: &Loader) {
        let in_repository = identity(root).ancestors().any(|folder| folder.join(".git").exists());
        let mut walk = WalkBuilder::new(root);
        walk.require_git(in_repository)
            .filter_entry(|entry| entry.file_name() != "node_modules")
            .sort_by_file_name(Ord::cmp);
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(cause) => {
                    // A fault in a `.gitignore` hides no file; a folder that cannot be read does.
                    let problem = error(root, format!("cannot search all of it: {cause}"));
                    self.problems.push(Problem { warning: !cause.is_io(), ..problem });
                    continue;
                }
            };
            let path = entry.path().strip_prefix(hidden_prefix).unwrap_or(entry.path());
            if !entry.path().is_dir() {
                if source::is_checkable(path) && !loader.is_excluded(path) {
                    self.add(path);
                }
            } else if entry.depth() == 0 || !entry.path_is_symlink() {
                self.folders.push(entry.path().into());
            } else if !loader.is_excluded(path) {
                self.problems.push(warning(path, "a symbolic link to a folder is not followed"));
            }
        }
    }

    fn add(&mut self, path: &Path) {
        if self.seen.insert(identity(path)) {
            self.files.push(Input { path: path.into(), piped: None });
        }
    }
}

/// The same for every way of naming a file, even one that is yet to be written.
pub fn identity(path: &Path) -> PathBuf {
    let by_folder = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(by_folder).unwrap_or_else(|| path.into())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Naming a sidecar, as a hook does when only that has changed, checks its document.
fn document_of(sidecar: &Path) -> Option<PathBuf> {
    let name = sidecar.file_name()?.to_str()?.strip_suffix(SIDECAR_ENDING)?;
    Some(sidecar.with_file_name(name)).filter(|document| document.is_file())
}

/// A TOML file that was named on purpose gets its faults reported if it may be meant for us.
fn is_other_toml(path: &Path, lenient: bool) -> bool {
    let is_toml = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    if !is_toml || source::is_checkable(path) {
        return false;
    }
    let is_foreign = |table: toml::Table| {
        !["step", "symbols", "define", "sizes"].iter().any(|key| table.contains_key(*key))
    };
    lenient
        || path.ends_with(SETTINGS_NAME)
        || fs::read_to_string(path).is_ok_and(|text| text.parse().is_ok_and(is_foreign))
}

pub fn error(path: &Path, message: impl Into<String>) -> Problem {
    Problem { path: path.into(), place: None, message: message.into(), warning: false }
}

pub fn warning(path: &Path, message: &str) -> Problem {
    Problem { warning: true, ..error(path, message) }
}
