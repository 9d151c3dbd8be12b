//! An earlier revision, read through the `git` command. Nothing in the repository is changed.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use crate::source::{Files, Kept, Snapshot};

pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    pub files: Files,
    /// The files that it has and the working tree lacks.
    pub deleted: Vec<PathBuf>,
    /// The first failure to read one of its files.
    failure: Arc<Mutex<Option<String>>>,
}

impl Revision {
    /// Of the repository that holds `folder`. The error says why there is no such revision.
    pub fn open(name: &str, folder: &Path) -> Result<Self, String> {
        let root = output(folder, &["rev-parse", "--show-toplevel"])?;
        let root = path_of(root.strip_suffix(b"\n").unwrap_or(&root));
        let root = root.canonicalize().map_err(|error| format!("{}: {error}", root.display()))?;
        let commit = commit(&root, name).ok_or_else(|| why_unknown(&root, name))?;

        let objects = Arc::new(Mutex::new(Objects::start(&root).map_err(cannot_run)?));
        let failure = Arc::new(Mutex::new(None));
        let failed = failure.clone();
        let contents = move |key: &str| {
            let read = objects.lock().unwrap_or_else(PoisonError::into_inner).read(key);
            read.map_err(|error| {
                let mut first = failed.lock().unwrap_or_else(PoisonError::into_inner);
                first.get_or_insert(format!("git cannot read the object {key}: {error}")).clone()
            })
        };
        let listing = output(&root, &["ls-tree", "-r", "-t", "-z", "--full-tree", &commit])?;
        let mut entries = vec![(PathBuf::from(".git"), Kept::Foreign)];
        entries.extend(records(&listing).filter_map(|record| entry(record, &contents)));

        let arguments = ["diff-index", "-z", "--name-only", "--diff-filter=D", &commit, "--"];
        let deleted =
            records(&output(&root, &arguments)?).map(|it| root.join(path_of(it))).collect();
        let files = Files::of(Snapshot::new(root, entries, contents));
        Ok(Self { name: name.into(), files, deleted, failure })
    }

    pub fn failure(&self) -> Option<String> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn commit(root: &Path, name: &str) -> Option<String> {
    let parse = |name: &str| {
        let hash = output(root, &["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
        Some(String::from_utf8(hash.ok()?).ok()?.trim().to_owned())
    };
    // In two steps, since a name such as `:/words` would take the suffix for its own.
    parse(&format!("{}^{{commit}}", parse(name)?)).filter(|hash| !hash.starts_with('^'))
}

fn why_unknown(root: &Path, name: &str) -> String {
    let is_shallow = output(root, &["rev-parse", "--is-shallow-repository"]);
    if commit(root, "HEAD").is_none() {
        "the repository has no commit yet".into()
    } else if is_shallow.is_ok_and(|it| it.starts_with(b"true")) {
        "this shallow clone has no such commit; `git fetch` may bring it".into()
    } else if name.starts_with("HEAD") && commit(root, "HEAD^").is_none() {
        "this is the first commit".into()
    } else {
        "the repository has no such commit".into()
    }
}

/// From a record of `ls-tree`: `MODE TYPE OBJECT<tab>PATH`.
fn entry(
    record: &[u8],
    contents: &impl Fn(&str) -> Result<Vec<u8>, String>,
) -> Option<(PathBuf, Kept)> {
    let (fields, path) = record.split_at(record.iter().position(|&byte| byte == b'\t')?);
    let kept = match Vec::from_iter(str::from_utf8(fields).ok()?.split(' '))[..] {
        ["120000", _, key] => Kept::Link(path_of(&contents(key).ok()?)),
        [_, "blob", key] => Kept::File(key.into()),
        [_, "tree", _] => Kept::Folder,
        // A submodule.
        _ => Kept::Foreign,
    };
    Some((path_of(&path[1..]), kept))
}

/// One process hands over every file.
struct Objects(Child);

impl Objects {
    fn start(root: &Path) -> io::Result<Self> {
        let mut command = git(root, &["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn read(&mut self, key: &str) -> io::Result<Vec<u8>> {
        let (Some(input), Some(output)) = (&mut self.0.stdin, &mut self.0.stdout) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        writeln!(input, "{key}")?;
        // git writes nothing more until it is asked again, so the buffer takes nothing from the next.
        let (mut output, mut header) = (BufReader::new(output), String::new());
        output.read_line(&mut header)?;
        let length = header.split_whitespace().nth(2).and_then(|it| it.parse::<usize>().ok());
        let mut bytes = vec![0; length.ok_or_else(|| io::Error::other("it is missing"))? + 1];
        output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        self.0.wait().ok();
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(arguments);
    // A hook is given these for the folder that it starts in, which need not be this one.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

fn output(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let output = git(folder, arguments).output().map_err(cannot_run)?;
    let said = String::from_utf8_lossy(&output.stderr);
    let said = said.lines().next().unwrap_or("git failed").trim_start_matches("fatal: ");
    if output.status.success() { Ok(output.stdout) } else { Err(said.into()) }
}

fn cannot_run(error: io::Error) -> String {
    format!("git cannot be run: {error}")
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
