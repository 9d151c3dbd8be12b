//! Writes a declaration into a document, as its author would.

use std::ops::Range;

use super::{Body, Derivation, Flavour, Item, SourceFile, SymbolEntry, extension};

/// The edit of a document's text that gives `key` its `kind` from the start. A notebook and a step
/// file have none.
pub fn declaration(
    derivation: &Derivation,
    key: &str,
    kind: &str,
) -> Option<(Range<usize>, String)> {
    let Body::Document(items) = &derivation.body else { return None };
    let file = &derivation.file;
    let line = table_entry(key, kind);
    let opening = items.iter().take_while(|item| !matches!(item, Item::Math(_)));
    let entries = opening.flat_map(|item| match item {
        Item::Declare(declarations) => declarations.symbols.as_slice(),
        _ => &[],
    });
    let entries: Vec<_> = entries.filter(|entry| entry.kind_place.file.path == file.path).collect();
    if let Some(entry) = entries.iter().rfind(|entry| entry.names.text == key) {
        return Some(redeclaration(entry, kind));
    }
    let below_last = entries.last().and_then(|last| line_below(last, &line));
    let (at, text) = below_last.or_else(|| new_directive(file, &line))?;
    Some((at..at, text.replace('\n', file.line_end())))
}

pub fn table_entry(key: &str, value: &str) -> String {
    format!("{} = {}", quoted(key, '\''), quoted(value, '"'))
}

pub fn list_entry(key: &str, latex: &str) -> String {
    format!("{key} = [{}]", quoted(latex, '\''))
}

/// The comment that says `body` in this file, and how many line ends must follow it.
pub fn one_line_directive(file: &SourceFile, body: &str) -> (String, usize) {
    match flavour_of(file) {
        Flavour::Latex => (format!("% derivcheck: {body}"), 1),
        Flavour::Rst => (format!(".. derivcheck: {body}"), 2),
        _ => {
            let (open, close) = comment_marks(file);
            (format!("{open} derivcheck: {body} {close}"), 0)
        }
    }
}

/// The comment that lets a deliberate edit of this file through.
pub fn waiver_for(file: &SourceFile) -> String {
    match &*extension(&file.path) {
        "toml" | "yml" | "yaml" | "py" => "# derivcheck: changed".into(),
        "js" => "// derivcheck: changed".into(),
        "sty" | "cls" => "% derivcheck: changed".into(),
        _ => one_line_directive(file, "changed").0,
    }
}

fn flavour_of(file: &SourceFile) -> Flavour {
    Flavour::by_extension(&extension(&file.path)).unwrap_or_else(|| Flavour::by_content(&file.text))
}

fn comment_marks(markdown: &SourceFile) -> (&'static str, &'static str) {
    if extension(&markdown.path) == "mdx" { ("{/*", "*/}") } else { ("<!--", "-->") }
}

/// The edit of the entry's file that gives it another kind.
pub fn redeclaration(entry: &SymbolEntry, kind: &str) -> (Range<usize>, String) {
    (entry.kind_place.range.clone(), quoted(kind, '"'))
}

/// `line` with the same lead as the entry, if that has a line to itself in a `[symbols]` table.
fn line_below(entry: &SymbolEntry, line: &str) -> Option<(usize, String)> {
    let (text, kind) = (&entry.kind_place.file.text, &entry.kind_place.range);
    let start = text[..kind.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let end = text[kind.end..].find(['\n', '\r'])? + kind.end;
    let key = entry.names.place(entry.names.whole()).range.start;
    let lead = text.get(start..key)?.trim_end_matches(['\'', '"']);
    let stands_alone = lead.chars().all(|c| "%> \t".contains(c))
        && text[kind.end..end].trim().is_empty()
        && text[..start].contains("[symbols]");
    stands_alone.then(|| (end, format!("\n{lead}{line}")))
}

fn new_directive(file: &SourceFile, line: &str) -> Option<(usize, String)> {
    let (open, close) = match flavour_of(file) {
        Flavour::Notebook => return None,
        Flavour::Latex => return Some((0, format!("% derivcheck\n% [symbols]\n% {line}\n\n"))),
        Flavour::Rst => return Some((0, format!(".. derivcheck\n   [symbols]\n   {line}\n\n"))),
        _ => comment_marks(file),
    };
    let at = after_front_matter(&file.text);
    Some((at, format!("{open} derivcheck\n[symbols]\n{line}\n{close}\n\n")))
}

/// A site's generator wants its front matter first.
fn after_front_matter(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim_end(), *end))
    });
    let closers: &[&str] = match lines.next() {
        Some(("---", _)) => &["---", "..."],
        Some(("+++", _)) => &["+++"],
        _ => return 0,
    };
    let closer =
        lines.take_while(|line| !line.0.starts_with("$$")).find(|it| closers.contains(&it.0));
    closer.map_or(0, |line| line.1)
}

/// A TOML string, in the `usual` quotes if they need no escapes.
fn quoted(text: &str, usual: char) -> String {
    match (text.contains(['\\', '"']), text.contains('\'')) {
        (false, false) => format!("{usual}{text}{usual}"),
        (true, false) => format!("'{text}'"),
        (_, true) => format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"")),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::source::{Files, Loader, parse_kind};

    fn load(name: &str, text: &str) -> Derivation {
        let loaded = Loader::new(Files::none()).load_bytes(Path::new(name), text.into());
        assert!(loaded.problems.is_empty(), "{text}\n{:?}", loaded.problems);
        loaded.derivation.unwrap()
    }

    #[test]
    fn declarations_gather_in_one_directive_that_reads_back() {
        let documents = [
            ("a.md", "# Title\n\nLet $x$ be.\n\n$$x = x$$\n"),
            ("a.md", "---\r\ntitle: T\r\n---\r\n$$x = x$$\r\n"),
            ("a.mdx", "$$x = x$$\n"),
            ("a.tex", "% a remark\n\\[ x = x \\]\n"),
            ("a.rst", ".. math::\n\n   x = x\n"),
        ];
        let wanted = [(r"\theta'", r"vector(\ell)"), ("x", "spd(M)"), (r"\mu", "positive")];
        for (name, original) in documents {
            let mut text = original.to_owned();
            for (key, kind) in [wanted[0], ("x", "real"), wanted[2], wanted[1]] {
                let (range, written) = declaration(&load(name, &text), key, kind).unwrap();
                text.replace_range(range, &written);
            }
            let Body::Document(items) = load(name, &text).body else { panic!("{name}") };
            let tables = items.iter().filter_map(|item| match item {
                Item::Declare(declarations) => Some(&declarations.symbols),
                _ => None,
            });
            let [table] = tables.collect::<Vec<_>>()[..] else { panic!("{text}") };
            let found: Vec<_> = table.iter().map(|it| (&*it.names.text, it.kind.clone())).collect();
            assert_eq!(found, wanted.map(|(key, kind)| (key, parse_kind(kind).unwrap())), "{text}");
            assert_eq!(text.starts_with("---"), original.starts_with("---"));
            assert_eq!(text.replace("\r\n", "").contains('\n'), !original.contains('\r'));
        }
    }

    #[test]
    fn a_directive_on_one_line_is_left_whole() {
        let mut text = "<!-- derivcheck: symbols = { x = 'real' } -->\n$$x = y$$\n".to_owned();
        let (range, written) = declaration(&load("a.md", &text), "y", "real").unwrap();
        text.replace_range(range, &written);
        load("a.md", &text);
        assert!(text.ends_with("\n<!-- derivcheck: symbols = { x = 'real' } -->\n$$x = y$$\n"));
    }
}
