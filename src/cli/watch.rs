//! `--watch`.
//!
//! Folders are watched rather than files, since many editors save by renaming a new file over the
//! old. An event is only a reason to look: every file is read again, and checked again if it reads
//! differently, so nothing that a check itself reads or writes can start another.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};

use super::args::Check;
use super::console::{self, Stream};
use super::inputs::{Input, Inputs, folder_of, identity, is_stdin};
use super::results::{Results, guarded, in_parallel};
use super::{Ending, check, status_of};
use crate::report::Status;
use crate::source::{Loaded, Loader, fingerprint};

/// A save is several events; it is over when there has been none for this long.
const CALM: Duration = Duration::from_millis(80);
/// Where events never cease, a look is taken after this many pauses all the same.
const MAX_PAUSES: usize = 10;
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// One file's results.
struct Memo {
    results: Results,
    /// The fingerprint of all that they came from.
    reading: u128,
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
        // A file that was removed after it was listed is no error.
        if inputs.files.iter().any(|input| !input.path.exists())
            && check::search(arguments).run(&loader).files.len() < inputs.files.len()
        {
            continue;
        }
        let read = memos.values().flat_map(|memo| &memo.results.read);
        let folders = folders(&inputs, read.chain(&arguments.baseline));
        for folder in &folders {
            // Watching again is harmless, and finds a folder that was removed and made anew.
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(cannot_watch(error));
                }
                _ => {}
            }
        }
        let baseline = arguments.baseline.iter().filter(|path| path.is_file());
        let baseline = baseline.filter_map(|path| fs::read(path).ok()).next();
        let readings: Vec<_> = memos.iter().map(|(path, memo)| (path, memo.reading)).collect();
        let state = fingerprint((readings, baseline));
        if reported != Some(state) {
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
    let memos = in_parallel(files, arguments.output.quiet, |input| {
        let loaded = guarded(&input.path, || input.load(loader))
            .unwrap_or_else(|problem| Loaded { problems: vec![problem], ..Loaded::default() });
        let reading = fingerprint(&loaded);
        let results = match memos.get(&input.path).filter(|memo| memo.reading == reading) {
            Some(memo) => {
                let read = loaded.dependencies.into_iter().chain([input.path.clone()]).collect();
                Results { read, ..memo.results.clone() }
            }
            None => Results::of(&input.path, || loaded, &arguments.options()),
        };
        Memo { results, reading }
    });
    files.iter().map(|input| input.path.clone()).zip(memos).collect()
}

/// For a symbolic link, both its own folder and its target's.
fn folders<'a>(inputs: &Inputs, files: impl Iterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    let holders =
        files.flat_map(|file| [folder_of(file).into(), folder_of(&identity(file)).into()]);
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
