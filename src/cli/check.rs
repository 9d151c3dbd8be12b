//! `derivcheck check`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use same_file::is_same_file;

use super::Ending;
use super::args::{Check, Format, Output};
use super::baseline::Baseline;
use super::cache::Cache;
use super::console::{self, Stream};
use super::inputs::{Inputs, Selection, error, is_stdin};
use super::results::{Results, Work};
use super::{fix, since};
use crate::report::text::{self, Detail, Style};
use crate::report::{Run, count, github, html, json, junit, sarif};
use crate::source::Loader;

pub fn run(arguments: &Check) -> Ending {
    if arguments.fix && arguments.paths.iter().any(|path| is_stdin(path)) {
        return Err("--fix cannot write to standard input; --diff shows the repairs".into());
    }
    let mut problems = Vec::new();
    let revision = since::revision(arguments, &mut problems)?;
    let cache = (!arguments.no_cache).then(Cache::open).flatten();
    let loader = Loader::default();
    let mut inputs = search(arguments).run(&loader);
    let work = Work { options: &arguments.options(), cache: cache.as_ref() };
    let quiet = arguments.output.quiet;
    let check = |inputs: &Inputs, loader: &Loader| match &revision {
        Some(revision) => since::results(inputs, loader, revision, work, quiet),
        None => Results::of_all(&inputs.files, loader, work, quiet),
    };
    let mut results = check(&inputs, &loader);
    if arguments.fix {
        let mended = fix::mend_all(&results.files, arguments);
        let (news, refusals) = fix::write_all(&mended);
        inputs.problems.extend(refusals);
        if !news.is_empty() {
            results = check(&inputs, &Loader::default());
        }
        if !quiet {
            console::tell(&news);
        }
    }
    results.problems.extend(inputs.problems.into_iter().chain(problems));
    conclude(arguments, results)
}

pub fn search(arguments: &Check) -> Selection<'_> {
    let stdin_name = arguments.stdin_filename.as_deref();
    Selection { paths: &arguments.paths, stdin_name, lenient: arguments.allow_empty }
}

/// Reports `results` as the arguments ask.
pub fn conclude(arguments: &Check, mut results: Results) -> Ending {
    if !results.has_links() && !results.has_errors() && !arguments.allow_empty {
        let path = arguments.paths.first().map_or(Path::new("."), |path| path);
        results.problems.push(error(path, nothing_to_check(arguments.step.as_deref())));
    }
    if let Some(path) = &arguments.baseline {
        apply_baseline(path, arguments, &mut results)?;
    }
    let stream = if arguments.diff { print_diff(arguments, &results)? } else { Stream::Out };
    if let Some(file) = &arguments.output.file {
        refuse_input(file, &results)?;
    }
    let run = Run {
        files: &results.files,
        problems: &results.problems,
        policy: arguments.policy(),
        trials: arguments.sampling.trials(),
        effect: results.effect.as_ref(),
    };
    publish(&run, &arguments.output, arguments.output.detail(), stream)
}

fn apply_baseline(path: &Path, arguments: &Check, results: &mut Results) -> Result<(), String> {
    let mut baseline = Baseline::read(path, arguments.update_baseline)?;
    if arguments.update_baseline {
        let findings = baseline.update(&results.files, arguments.policy())?;
        if !arguments.output.quiet {
            console::tell(&format!("the baseline now lists {}\n", count(findings, "finding")));
        }
    }
    baseline.accept(&mut results.files, arguments.policy());
    results.read.push(path.into());
    Ok(())
}

fn nothing_to_check(step: Option<&str>) -> String {
    match step {
        Some(id) => format!("nothing to check: no step or equation is named `{id}`"),
        None => "nothing to check: no formula with a relation such as `=` was found".into(),
    }
}

/// Returns the stream that is left for the report. Standard output holds either a patch or a
/// report that a program can read, never a mixture.
fn print_diff(arguments: &Check, results: &Results) -> Result<Stream, String> {
    let output = &arguments.output;
    let (for_diff, for_report) = if output.format == Format::Text || output.file.is_some() {
        (Stream::Out, Stream::Err)
    } else {
        (Stream::Err, Stream::Out)
    };
    for mended in fix::mend_all(&results.files, arguments) {
        for_diff.print(&mended.diff(for_diff.is_terminal()))?;
    }
    Ok(for_report)
}

fn refuse_input(output: &Path, results: &Results) -> Result<(), String> {
    // Only regular files are opened: a pipe would wait for its other end.
    let is_target = |path: &PathBuf| path.is_file() && is_same_file(path, output).unwrap_or(false);
    if output.is_file() && results.read.iter().any(is_target) {
        return Err(format!("--output would overwrite {}, which is an input", output.display()));
    }
    Ok(())
}

pub fn publish(run: &Run, output: &Output, detail: Detail, stream: Stream) -> Ending {
    let colour = output.file.is_none() && stream.has_colour();
    let report = match output.format {
        Format::Text => text::render(run, Style { colour, detail }),
        Format::Json => json::render(run),
        Format::Github => github::render(run),
        Format::Html => html::render(run),
        Format::Sarif => sarif::render(run),
        Format::Junit => junit::render(run)?,
    };
    if output.format == Format::Github {
        add_to_job_summary(run);
    }
    match &output.file {
        None => stream.print(&report)?,
        Some(file) => {
            fs::write(file, report)
                .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
            if !output.quiet {
                console::tell(&text::outline(run, Stream::Err.has_colour()));
            }
        }
    }
    Ok(run.status())
}

/// The annotations and the exit status say enough, so a failure here is only mentioned.
fn add_to_job_summary(run: &Run) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else { return };
    let file = fs::File::options().append(true).create(true).open(path);
    if let Err(error) = file.and_then(|mut it| it.write_all(github::job_summary(run).as_bytes())) {
        console::tell(&format!("warning: cannot write the job summary: {error}\n"));
    }
}
