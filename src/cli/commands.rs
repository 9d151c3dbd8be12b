//! The commands beside `check`.

use std::io::ErrorKind;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use super::args::{Arguments, Equation, Init, Mutate, Show};
use super::console::{self, Progress, Stream};
use super::inputs::{Input, Selection, is_stdin};
use super::results::{Results, guarded};
use super::{Ending, check, write};
use crate::document;
use crate::pipeline::{self, Mutants};
use crate::report::{DEFAULT_TRIALS, Policy, Run, Status, count, printable, text};
use crate::source::{self, Body, Derivation, Loader, Problem};

pub fn equation(arguments: &Equation) -> Ending {
    let Equation { formula, declarations, assume, wrt, require_proof, sampling, output } =
        arguments;
    let load = || source::load_formula(formula, declarations, assume, wrt);
    let results = Results::of(Path::new("<formula>"), load, &sampling.options(None));
    if !results.has_links() && !results.has_errors() {
        return Err("nothing to check: the formula has no relation such as `=`".into());
    }
    // Whoever asks about one formula must not take "not checked" for a yes.
    let policy = Policy { strict: true, require_proof: *require_proof };
    let run =
        Run { policy, problems: &results.problems, ..Run::new(&results.files, sampling.trials()) };
    let detail = if output.quiet { text::Detail::Quiet } else { text::Detail::Verbose };
    check::publish(&run, output, detail, Stream::Out)
}

pub fn show(arguments: &Show) -> Ending {
    let loaded = Input::named(&arguments.file, None)?.load(&Loader::default());
    let status = tell_problems(&loaded.problems);
    if let Some(derivation) = &loaded.derivation {
        let shown =
            pipeline::show(derivation, &arguments.sampling.options(arguments.step.clone()))?;
        Stream::Out.print(&shown.lines().map(|line| printable(line) + "\n").collect::<String>())?;
    }
    Ok(status)
}

pub fn mutate(arguments: &Mutate) -> Ending {
    let loader = Loader::default();
    let inputs =
        Selection { paths: &arguments.paths, stdin_name: None, lenient: false }.run(&loader);
    let options = arguments.sampling.options(arguments.step.clone());
    let (mut all, mut problems) = (Mutants::default(), inputs.problems);
    let progress = Progress::new(0, "links", false);
    for (index, input) in inputs.files.iter().enumerate() {
        let name = printable(&input.path.to_string_lossy());
        let label = format!("of file {}/{}: {name}", index + 1, inputs.files.len());
        let loaded = input.load(&loader);
        problems.extend(loaded.problems);
        let Some(derivation) = loaded.derivation else { continue };
        let advance = |done, links| progress.set(done, links, label.clone());
        match guarded(&input.path, || pipeline::mutate(&derivation, &options, &advance)) {
            Ok(mutants) => {
                all.caught += mutants.caught;
                all.harmless += mutants.harmless;
                all.survivors.extend(mutants.survivors);
            }
            Err(problem) => problems.push(problem),
        }
    }
    drop(progress);
    let status = tell_problems(&problems);
    if all.caught + all.harmless + all.survivors.len() == 0 {
        return Err("nothing to mutate: no link that holds was found".into());
    }
    Stream::Out.print(&mutation_report(&all))?;
    Ok(status.max(if all.survivors.is_empty() { Status::Passed } else { Status::Failed }))
}

fn mutation_report(Mutants { caught, harmless, survivors }: &Mutants) -> String {
    let mut report = String::new();
    for (place, edit) in survivors {
        let (line, column) = place.file.position(place.range.start);
        report +=
            &printable(&format!("{}:{line}:{column}: survived: {edit}", place.file.path.display()));
        report.push('\n');
    }
    let planted = count(caught + harmless + survivors.len(), "typo");
    let survived = survivors.len();
    report
        + &format!("{planted} planted: {caught} caught, {harmless} harmless, {survived} survived\n")
}

pub fn init(Init { paths }: &Init) -> Ending {
    let loader = Loader::default();
    let inputs = Selection { paths, stdin_name: None, lenient: false }.run(&loader);
    let mut status = tell_problems(&inputs.problems);
    for input in &inputs.files {
        let loaded = input.load(&loader);
        status = status.max(tell_problems(&loaded.problems));
        let Some(derivation) = &loaded.derivation else { continue };
        let is_piped = paths.iter().any(|path| is_stdin(path)) && !input.path.exists();
        match write_sidecar(derivation, is_piped) {
            Ok(news) => Stream::Out.print(&news)?,
            Err(refusal) if paths.len() == 1 && paths[0] == input.path => return Err(refusal),
            // In a folder, a file that has its declarations is no trouble.
            Err(refusal) if has_declarations(derivation) => console::tell(&format!("{refusal}\n")),
            Err(refusal) => status = tell_problems(&[super::inputs::error(&input.path, refusal)]),
        }
    }
    Ok(status)
}

fn has_declarations(derivation: &Derivation) -> bool {
    matches!(derivation.body, Body::Steps(_))
        || source::sidecar_path(&derivation.file.path).exists()
}

/// Returns what there is to print.
fn write_sidecar(derivation: &Derivation, is_piped: bool) -> Result<String, String> {
    let path = &derivation.file.path;
    if matches!(derivation.body, Body::Steps(_)) {
        return Err(format!("{} is a step file, which declares its own symbols", path.display()));
    }
    let declarations =
        guarded(path, || pipeline::on_pool(|| document::sidecar(derivation, DEFAULT_TRIALS)));
    let declarations = declarations.map_err(|problem| problem.message)?;
    if is_piped {
        return Ok(declarations);
    }
    let sidecar = source::sidecar_path(path);
    let name = printable(&sidecar.to_string_lossy());
    write::create(&sidecar, declarations.as_bytes()).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => format!("{name} exists already, and is left as it is"),
        _ => format!("cannot write {name}: {error}"),
    })?;
    Ok(format!("wrote {name}: its kinds are guesses, so correct them\n"))
}

pub fn completions(shell: Shell) -> Ending {
    // The generator panics if it cannot write, so it is not given the pipe itself.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "derivcheck", &mut script);
    Stream::Out.print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Passed)
}

fn tell_problems(problems: &[Problem]) -> Status {
    for problem in problems {
        console::tell(&text::problem(problem));
    }
    if problems.iter().all(|problem| problem.warning) { Status::Passed } else { Status::Trouble }
}
