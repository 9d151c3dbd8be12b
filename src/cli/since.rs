//! `--since`: the files are checked as they are and, where they differ, as they were.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::args::Check;
use super::git::Revision;
use super::inputs::{Input, Inputs, error, folder_of, identity, warning};
use super::parts;
use super::results::{Reading, Results, Work, in_parallel};
use crate::comparison::{self, Version};
use crate::finding::{Checked, Effect};
use crate::pipeline::{Chapter, Hooks};
use crate::source::{self, Loader, Problem, fingerprint};

/// The revision that the arguments name. If it is only wished for, its absence is a warning.
pub fn revision(
    arguments: &Check,
    problems: &mut Vec<Problem>,
) -> Result<Option<Revision>, String> {
    let name = arguments.since.as_ref().or(arguments.try_since.as_ref());
    // A baseline lists each finding under its own rule, and accepts all that there is today.
    let Some(name) = name.filter(|_| !arguments.update_baseline) else {
        return Ok(None);
    };
    let folder = match arguments.paths.iter().find(|path| path.exists()) {
        Some(path) if path.is_dir() => path,
        Some(path) => folder_of(path),
        None => Path::new("."),
    };
    match Revision::open(name, folder) {
        Ok(revision) => Ok(Some(revision)),
        Err(why) if arguments.since.is_some() => {
            Err(format!("cannot compare with `{name}`: {why}"))
        }
        Err(why) => {
            problems
                .push(warning(folder, &format!("checked without comparing with `{name}`: {why}")));
            Ok(None)
        }
    }
}

pub fn results(
    inputs: &Inputs,
    loader: &Loader,
    revision: &Revision,
    work: Work,
    quiet: bool,
) -> Results {
    let old_loader = Loader::new(revision.files.clone());
    let now = Reading::of_all(&inputs.files, loader);
    let before = earlier(&now, inputs, revision, &old_loader);
    let [old_chapters, new_chapters] = [&before, &now].map(|it| Reading::chapters(it));
    let [old_keys, new_keys] = [&old_chapters, &new_chapters]
        .map(|chapters| chapters.par_iter().map(fingerprint).collect::<Vec<_>>());
    let [had, has] = [&old_keys, &new_keys].map(|keys| keys.iter().collect::<HashSet<_>>());
    let gone = old_chapters.into_iter().zip(&old_keys).filter(|(_, key)| !has.contains(key));
    let gone: Vec<_> = gone.map(|(chapter, _)| chapter).collect();
    let are_new = new_keys.iter().map(|key| !had.contains(key));
    let current: Vec<_> = new_chapters.into_iter().zip(are_new).collect();

    let mut then = in_parallel(&gone, quiet, |chapter| work.check(chapter));
    let may_have_held = comparison::may_have_held(&then);
    let hooks = Hooks { wants_witness: Some(&may_have_held), ..Hooks::default() };
    let check = |&(chapter, is_new): &(&Chapter, bool)| match is_new {
        true => work.check_afresh(chapter, hooks),
        false => work.check(chapter),
    };
    let mut checked = in_parallel(&current, quiet, check);

    let changed = (current.iter().zip(&mut checked))
        .filter_map(|(&(chapter, is_new), checked)| is_new.then_some((chapter, checked)));
    let (effect, warnings) = comparison::compare(
        &version(gone.iter().copied().zip(&mut then), &before, &old_loader),
        &mut version(changed, &now, loader),
    );
    let mut results = Results::of_readings(&now, checked);
    results.effect = Some(Effect { revision: revision.name.clone(), ..effect });
    results.problems.extend(warnings);
    let name = &revision.name;
    let outside = now.iter().filter(|it| !revision.files.is_in_snapshot(&it.path));
    results.problems.extend(outside.map(|it| {
        warning(&it.path, &format!("not compared with `{name}`, as it is not in that repository"))
    }));
    results.problems.extend(revision.failure().map(|cause| {
        error(Path::new("."), format!("the comparison with `{name}` is incomplete: {cause}"))
    }));
    results
}

fn version<'a>(
    chapters: impl Iterator<Item = (&'a Chapter, &'a mut Checked)>,
    readings: &'a [Reading],
    loader: &'a Loader,
) -> Version<'a> {
    let texts = chapters.map(|(chapter, checked)| (&chapter.derivation, checked)).collect();
    Version { texts, read: readings.iter().flat_map(Reading::files).collect(), loader }
}

/// The same files as they were, and those that their text may have come from.
fn earlier(now: &[Reading], inputs: &Inputs, revision: &Revision, loader: &Loader) -> Vec<Reading> {
    let input = |path: &PathBuf| Input { path: path.clone(), piped: None };
    let (known, added): (Vec<_>, Vec<_>) =
        now.iter().map(|it| &it.path).partition(|path| revision.files.exists(path));
    let mut before = Reading::of_all(&Vec::from_iter(known.into_iter().map(input)), loader);

    // A hook names the file that was renamed, and not the name that it had.
    let searched: HashSet<_> = inputs.folders.iter().map(|folder| identity(folder)).collect();
    let here = identity(Path::new("."));
    let deleted = (revision.deleted.iter())
        .filter(|path| !added.is_empty() || path.ancestors().any(|it| searched.contains(it)))
        .map(|path| path.strip_prefix(&here).unwrap_or(path).to_owned())
        .filter(|path| source::is_checkable(path) && !loader.is_excluded(path));
    let parts = now.iter().flat_map(Reading::parts).filter(|path| revision.files.exists(path));
    let mut seen: HashSet<_> = (before.iter())
        .flat_map(|it| it.parts().chain([&it.path]))
        .map(|path| revision.files.identity(path))
        .collect();
    let mut others = Inputs::default();
    let unseen =
        parts.cloned().chain(deleted).filter(|it| seen.insert(revision.files.identity(it)));
    others.files.extend(unseen.map(|path| input(&path)));
    parts::leave_out(&mut others, loader);
    before.extend(Reading::of_all(&others.files, loader));
    before
}
