//! `--watch`.
//!
//! Folders are watched rather than files, since many editors save by renaming a new file over the
//! old. An event is only a reason to look: what is checked again is decided by comparing stamps,
//! so nothing that a check itself reads or writes can start another.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use notify::{Event, RecursiveMode, Watcher};

use super::args::Check;
use super::console::{self, Stream};
use super::inputs::{Input, Inputs, folder_of, identity, is_stdin};
use super::results::{Results, in_parallel};
use super::{Ending, check, status_of};
use crate::report::Status;
use crate::source::Loader;

/// A save is several events; it is over when there has been none for this long.
const CALM: Duration = Duration::from_millis(80);
/// Where events never cease, a look is taken after this many pauses all the same.
const MAX_PAUSES: usize = 10;
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// A file's time of change and length, if it exists.
type Stamp = Option<(Option<SystemTime>, u64)>;
type Stamps = BTreeMap<PathBuf, Stamp>;

/// One file's results, and the state of everything that they came from.
#[derive(Clone)]
struct Memo {
    results: Results,
    stamps: Stamps,
}

/// Ends only when it is interrupted, or when nobody reads its output any more.
pub fn run(arguments: &Check) -> Ending {
    if arguments.paths.iter().any(|path| is_stdin(path)) {
        return Err("--watch cannot watch standard input".into());
    }
    let (sender, events) = mpsc::channel();
    let forward = move |event: notify::Result<Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            sender.send(()).ok();
        }
    };
    let cannot_watch = |error: notify::Error| format!("cannot watch for changes: {error}");
    let mut watcher = notify::recommended_watcher(forward).map_err(cannot_watch)?;
    let mut memos = BTreeMap::new();
    let (mut watched, mut reported) = (BTreeSet::new(), None);
    loop {
        let loader = Loader::default();
        let inputs = check::search(arguments).run(&loader);
        memos = refreshed(&inputs.files, &memos, &loader, arguments);
        let mut state: Stamps = memos.values().flat_map(|memo| memo.stamps.clone()).collect();
        state.extend(arguments.baseline.iter().map(|path| (path.clone(), stamp(path))));

        let folders = folders(&inputs, &state);
        for folder in &folders {
            // Watching again is harmless, and finds a folder that was removed and made anew.
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(cannot_watch(error));
                }
                _ => {}
            }
        }
        if reported.as_ref() != Some(&state) {
            let status = report(arguments, inputs, &memos);
            if console::reader_has_left() {
                return Ok(status);
            }
            reported = Some(state);
        }
        // A folder that has only now come under watch may have changed unseen.
        if folders.is_subset(&watched) {
            wait_for_change(&events)?;
        }
        watched = folders;
    }
}

fn refreshed(
    files: &[Input],
    memos: &BTreeMap<PathBuf, Memo>,
    loader: &Loader,
    arguments: &Check,
) -> BTreeMap<PathBuf, Memo> {
    let is_fresh = |memo: &&Memo| memo.stamps.iter().all(|(path, then)| stamp(path) == *then);
    let memos = in_parallel(files, arguments.output.quiet, |input| {
        memos.get(&input.path).filter(is_fresh).cloned().unwrap_or_else(|| {
            // Stamps are taken before the slow part, so that a save during it is noticed.
            let mut stamps = Stamps::from([(input.path.clone(), stamp(&input.path))]);
            let load = || {
                let loaded = input.load(loader);
                stamps.extend(loaded.dependencies.iter().map(|path| (path.clone(), stamp(path))));
                loaded
            };
            let results = Results::of(&input.path, load, &arguments.options());
            Memo { results, stamps }
        })
    });
    files.iter().map(|input| input.path.clone()).zip(memos).collect()
}

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

/// For a symbolic link, both its own folder and its target's.
fn folders(inputs: &Inputs, files: &Stamps) -> BTreeSet<PathBuf> {
    let holders =
        files.keys().flat_map(|file| [folder_of(file).into(), folder_of(&identity(file)).into()]);
    let searched =
        inputs.folders.iter().flat_map(|folder| [folder.clone(), folder_of(folder).into()]);
    holders.chain(searched).filter_map(|folder| fs::canonicalize(folder).ok()).collect()
}

fn report(arguments: &Check, inputs: Inputs, memos: &BTreeMap<PathBuf, Memo>) -> Status {
    let mut results: Results =
        inputs.files.iter().map(|it| memos[&it.path].results.clone()).collect();
    results.problems.extend(inputs.problems);
    if Stream::Out.is_terminal() && Stream::Out.has_colour() {
        Stream::Out.print(CLEAR_SCREEN).ok();
    }
    let status = status_of(check::conclude(arguments, results));
    if !arguments.output.quiet {
        console::tell("watching for changes; Ctrl-C stops\n");
    }
    status
}

fn wait_for_change(events: &Receiver<()>) -> Result<(), String> {
    events.recv().map_err(|_| "the watcher has stopped")?;
    for _ in 0..MAX_PAUSES {
        std::thread::sleep(CALM);
        if events.try_iter().count() == 0 {
            break;
        }
    }
    Ok(())
}
