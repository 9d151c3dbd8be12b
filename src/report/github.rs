//! GitHub Actions workflow commands, which become annotations on a pull request.

use std::path::{Path, PathBuf};

use super::policy::alerts;
use super::tally::Tally;
use super::wording::start;
use super::{Run, Standing, printable, slashed};
use crate::source::Place;

pub fn render(run: &Run) -> String {
    let mut out = String::new();
    for entry in run.files.iter().flat_map(|checked| alerts(run.policy.file_entries(checked))) {
        let level = if entry.standing == Standing::Fails { "error" } else { "warning" };
        let place = entry.focus();
        out += &command(level, entry.label(), &place.file.path, Some(place), &entry.explanation());
    }
    for problem in run.all_problems() {
        let level = if problem.warning { "warning" } else { "error" };
        let message = printable(&problem.message);
        out += &command(level, "bad-input", &problem.path, problem.place.as_ref(), &message);
    }
    out + &format!("derivcheck: {}\n", Tally::of(run.entries()))
}

fn command(level: &str, rule: &str, path: &Path, place: Option<&Place>, message: &str) -> String {
    let file = property(&printable(&slashed(&in_repository(path).unwrap_or(path.into()))));
    let mut properties = format!("title=derivcheck ({rule}),file={file}");
    // The log shows the message alone, so it names the place again.
    let mut origin = printable(&slashed(path));
    if let Some(place) = place {
        let (line, column) = start(place);
        let (end_line, end_column) = place.file.position(place.range.end);
        properties += &format!(",line={line},endLine={end_line}");
        // GitHub allows columns only within one line.
        if line == end_line {
            properties += &format!(",col={column},endColumn={end_column}");
        }
        origin += &format!(":{line}:{column}");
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
