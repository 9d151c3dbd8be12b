//! GitHub Actions workflow commands, which become annotations on a pull request.

use std::path::{Path, PathBuf};

use super::policy::alerts;
use super::wording::start;
use super::{Entry, Run, Standing, printable, slashed};
use crate::source::{Place, Problem};

pub fn render(run: &Run) -> String {
    let mut out = String::new();
    for entry in gravest_first(run) {
        let (level, place) = (level(&entry), entry.focus());
        out += &command(level, entry.label(), &place.file.path, Some(place), &entry.explanation());
    }
    for problem in run.all_problems() {
        let level = if problem.warning { "warning" } else { "error" };
        let message = printable(&problem.message);
        out += &command(level, "bad-input", &problem.path, problem.place.as_ref(), &message);
    }
    out + &format!("derivcheck: {}\n", run.summary())
}

/// Markdown for the job's page. GitHub annotates only ten errors and ten warnings of a step.
pub fn job_summary(run: &Run) -> String {
    /// GitHub drops a summary of over 1 MiB.
    const MOST_BYTES: usize = 900_000;
    let of_alert = |entry: Entry| {
        let origin = origin(&entry.focus().file.path, Some(entry.focus()));
        format!("{origin}: {}[{}]: {}", level(&entry), entry.label(), entry.explanation())
    };
    let of_problem = |it: &Problem| {
        format!("{}: {}", origin(&it.path, it.place.as_ref()), printable(&it.message))
    };
    let findings = gravest_first(run).into_iter().map(of_alert);
    let mut out = String::from("### derivcheck\n\n");
    for text in [run.summary()]
        .into_iter()
        .chain(run.all_problems().into_iter().map(of_problem))
        .chain(findings)
    {
        // Nothing within an indented block is markup.
        let block: String = text.lines().map(|line| format!("    {line}\n")).collect();
        if out.len() + block.len() > MOST_BYTES {
            return out + "The rest is in the log.\n";
        }
        out += &(block + "\n");
    }
    out
}

/// And among those, the links that the change touched.
fn gravest_first<'a>(run: &Run<'a>) -> Vec<Entry<'a>> {
    let of_file = |checked| alerts(run.policy.file_entries(checked));
    let mut entries: Vec<_> = run.files.iter().flat_map(of_file).collect();
    entries.sort_by_key(|entry| (entry.standing, entry.finding.lapse.is_none()));
    entries
}

fn level(entry: &Entry) -> &'static str {
    if entry.standing == Standing::Fails { "error" } else { "warning" }
}

fn origin(path: &Path, place: Option<&Place>) -> String {
    let position = place.map(start).map(|(line, column)| format!(":{line}:{column}"));
    printable(&slashed(path)) + &position.unwrap_or_default()
}

fn command(level: &str, rule: &str, path: &Path, place: Option<&Place>, message: &str) -> String {
    let file = property(&printable(&slashed(&in_repository(path).unwrap_or(path.into()))));
    let mut properties = format!("title=derivcheck ({rule}),file={file}");
    // The log shows the message alone, so it names the place again.
    let origin = origin(path, place);
    if let Some(place) = place {
        let (line, column) = start(place);
        let (end_line, end_column) = place.file.position(place.range.end);
        properties += &format!(",line={line},endLine={end_line}");
        // GitHub allows columns only within one line.
        if line == end_line {
            properties += &format!(",col={column},endColumn={end_column}");
        }
    }
    format!("::{level} {properties}::{}\n", data(&format!("{origin}: {message}")))
}

/// GitHub wants a path from the repository's root, wherever in the workspace that is checked out
/// and wherever the job runs.
fn in_repository(path: &Path) -> Option<PathBuf> {
    let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
    let path = path.canonicalize().ok()?;
    let folders = path.ancestors().take_while(|folder| folder.starts_with(&workspace));
    let root = folders.filter(|folder| folder.join(".git").exists()).last().unwrap_or(&workspace);
    path.strip_prefix(root).ok().map(Into::into)
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
