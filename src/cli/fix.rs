//! `--fix` and `--diff`: repairs are applied in memory, and checked before anything is written.

use similar::TextDiff;

use super::args::Check;
use super::inputs::error;
use super::results::{Results, in_parallel};
use super::write;
use crate::finding::Checked;
use crate::mend::{Mended, mend};
use crate::report::{count, printable};
use crate::source::{self, Problem};

/// The files that have a repair to apply.
pub fn mend_all(files: &[Checked], arguments: &Check) -> Vec<Mended> {
    let options = &arguments.options();
    let mended = |checked: &Checked| {
        let path = &checked.file.path;
        let load = |bytes| source::load_bytes(path, bytes);
        mend(checked, arguments.unsafe_fixes, &|bytes| {
            Results::of(path, || load(bytes), options).files.pop()
        })
    };
    in_parallel(files, arguments.output.quiet, mended).into_iter().flatten().collect()
}

/// Returns an account of what was written, and the reasons for what was not.
pub fn write_all(files: &[Mended]) -> (String, Vec<Problem>) {
    let (mut news, mut refusals, mut applied) = (String::new(), Vec::new(), 0);
    for Mended { before, after, repairs } in files {
        if let Err(cause) = write::replace(&before.path, before.bytes(), after.bytes()) {
            refusals.push(error(&before.path, format!("not fixed: {cause}")));
            continue;
        }
        applied += repairs.len();
        for (line, message) in repairs {
            news +=
                &(printable(&format!("fixed {}:{line}: {message}", before.path.display())) + "\n");
        }
    }
    if applied > 0 {
        news += &format!("{} applied\n\n", count(applied, "repair"));
    }
    (news, refusals)
}

impl Mended {
    /// A unified diff: exact for `patch`, but with no control characters for a terminal.
    pub fn diff(&self, for_terminal: bool) -> String {
        const BOM: &str = "\u{feff}";
        let bom = if self.before.bytes().starts_with(BOM.as_bytes()) { BOM } else { "" };
        let [before, after] = [&self.before, &self.after].map(|file| format!("{bom}{}", file.text));
        let mut name = printable(&self.before.path.to_string_lossy());
        if name.contains(' ') {
            // Without the tab, `patch` ends the name at its first space.
            name.push('\t');
        }
        let diff =
            TextDiff::from_lines(&before, &after).unified_diff().header(&name, &name).to_string();
        if for_terminal { diff.lines().map(|line| printable(line) + "\n").collect() } else { diff }
    }
}
