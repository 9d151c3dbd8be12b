//! Holds the folders of `src/` to the table in `docs/architecture.md`.

#[path = "architecture/imports.rs"]
mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each file of `src/` but the tests, without its comments.
fn sources() -> Vec<(PathBuf, String)> {
    let (mut folders, mut files) = (vec![root().join("src")], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match path.file_name().unwrap().to_str().unwrap() {
                "tests" | "tests.rs" | "fixtures.rs" | "lib.rs" | "main.rs" => {}
                _ if path.is_dir() => folders.push(path),
                name if name.ends_with(".rs") => {
                    let text = fs::read_to_string(&path).unwrap();
                    let lines = text.lines().take_while(|line| *line != "mod tests {");
                    let code = lines.filter(|line| !line.trim_start().starts_with("//"));
                    let path = path.strip_prefix(root().join("src")).unwrap().to_owned();
                    files.push((path, code.collect::<Vec<_>>().join("\n")));
                }
                _ => {}
            }
        }
    }
    files
}

fn folder_of(path: &Path) -> String {
    path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs").to_owned()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// The names that follow each `prefix`: one, or all those in braces.
fn named_after<'c>(code: &'c str, prefix: &str) -> BTreeSet<&'c str> {
    let names = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => {
            list.split('}').next().unwrap().split(',').filter_map(|it| words(it).next()).collect()
        }
        None => Vec::from_iter(words(rest).next()),
    });
    names.filter(|name| *name != "self").collect()
}

/// Each folder, with those that it never uses.
fn table() -> BTreeMap<String, BTreeSet<String>> {
    let text = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = text.lines().skip_while(|line| !line.starts_with("| folder")).skip(2);
    let quoted = |cell: &str| -> BTreeSet<String> {
        cell.split('`').skip(1).step_by(2).map(str::to_owned).collect()
    };
    let mut table = BTreeMap::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<_> = row.split('|').collect();
        table.extend(quoted(cells[1]).into_iter().map(|folder| (folder, quoted(cells[3]))));
    }
    table
}

#[test]
fn the_table_lists_each_folder() {
    let folders: BTreeSet<_> = sources().iter().map(|(path, _)| folder_of(path)).collect();
    assert_eq!(folders, table().into_keys().collect());
    assert!(table().values().flatten().all(|folder| folders.contains(folder)));
}

#[test]
fn no_folder_uses_what_the_table_denies_it() {
    let table = table();
    for (path, code) in sources() {
        let mut used = named_after(&code, "crate::");
        // Everything may point into the text.
        if named_after(&code, "syntax::").iter().all(|name| *name == "Span") {
            used.remove("syntax");
        }
        used.retain(|folder| table[&folder_of(&path)].contains(*folder));
        assert!(used.is_empty(), "{} uses {used:?}", path.display());
    }
}

#[test]
fn only_binding_and_the_repair_of_brackets_look_at_rows() {
    for (path, code) in sources() {
        let may_look =
            ["syntax", "bind", "repair/typos/brackets.rs"].iter().any(|it| path.starts_with(it));
        let names = named_after(&code, "syntax::");
        let looks =
            ["Node", "Kind", "Row", "parse_row", "print"].iter().any(|it| names.contains(it))
                || code.contains("side.nodes");
        assert!(may_look || !looks, "{} looks at rows", path.display());
    }
}

#[test]
fn inference_and_lowering_read_no_text() {
    for (path, code) in
        sources().iter().filter(|(path, _)| path.starts_with("infer") || path.starts_with("lower"))
    {
        for reading in
            ["snippet", "Snippet", ".text()", "Side::parse", "Side::at", ".variant(", ".error()"]
        {
            assert!(!code.contains(reading), "{} has `{reading}`", path.display());
        }
    }
}

#[test]
fn only_an_authors_text_and_what_is_offered_to_them_are_parsed() {
    let of_authors = [
        "bind",
        "declare",
        "pipeline/plan.rs",
        "pipeline/chapters.rs",
        "outline/mod.rs",
        "testing/model.rs",
        "document/explain/readings.rs",
        "facts/tendencies.rs",
        "repair/phrase.rs",
        "comparison/statements.rs",
        "source",
    ];
    // A fix, a planted typo and a sidecar must work as they are typed. The fuzzer tests the printer.
    let read_back = [
        "repair/change.rs",
        "lint/alarm.rs",
        "document/mod.rs",
        "document/sidecar.rs",
        "harness/invariants.rs",
    ];
    for (path, code) in sources() {
        let is_among = |files: &[&str]| files.iter().any(|it| path.starts_with(it));
        let has = |calls: &[&str]| calls.iter().any(|it| code.contains(it));
        let parses = has(&["Side::parse", "Side::at", "bind::block", "bind::step"]);
        let may_parse = is_among(&of_authors) || path.starts_with("harness");
        assert!(!parses || may_parse, "{} parses", path.display());
        let reads_back = has(&[".read_back(", ".retyped(", "Snippet::standalone"]);
        assert!(
            !reads_back || is_among(&read_back) || is_among(&of_authors),
            "{} reads its own text",
            path.display()
        );
    }
}

#[test]
fn the_state_of_each_family_is_private() {
    let sources = sources();
    for state in ["Functions", "Chance", "Axes", "Opaque", "Unfolded", "Unchanged"] {
        let start = format!("pub struct {state}");
        let mut files = sources.iter().filter(|(path, _)| path.starts_with("lower"));
        let rest = files.find_map(|(_, code)| code.split_once(&start)).unwrap().1;
        let fields = rest.split(['}', ';']).next().unwrap();
        assert!(!words(fields).any(|it| it == "pub"), "`{state}` has a public field");
    }
}

#[test]
fn no_circle_of_imports_has_more_than_six_files() {
    let circles = imports::circles(&sources());
    // Lowering is one recursion over the tree, with a file for each family of notation.
    let is_lowering = |circle: &BTreeSet<PathBuf>| circle.iter().all(|it| it.starts_with("lower"));
    let large: Vec<_> = circles.iter().filter(|it| it.len() > 6 && !is_lowering(it)).collect();
    assert!(large.is_empty(), "these files all depend on each other: {large:#?}");
}

#[test]
fn a_circle_is_seen_through_exports_and_inline_paths() {
    let files = [
        ("a/mod.rs", "mod b; mod c; mod d; pub use b::B; pub use c::*; pub use d::D;"),
        ("a/b.rs", "use super::{C, d::{self}}; pub struct B;"),
        ("a/c.rs", "pub struct C; fn f() { crate::e::run() }"),
        ("a/d.rs", "pub struct D;"),
        ("e/mod.rs", "mod f; pub fn run() { f::run() }"),
        ("e/f.rs", "use crate::a::{B as Renamed, D}; pub fn run() {}"),
    ];
    let circle = ["a/b.rs", "a/c.rs", "e/mod.rs", "e/f.rs"].map(PathBuf::from).into();
    let files = files.map(|(path, code)| (path.into(), code.into()));
    assert_eq!(imports::circles(&files), [circle].into());
}
