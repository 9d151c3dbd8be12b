//! The structural units that each formula stands in.

use super::items;
use crate::source::tests::load_first;
use crate::source::{Item, Passage, Unit};

/// Each formula with its passages. A passage is marked `+` where it is first seen.
#[track_caller]
fn assert_passages(files: &[(&str, &str)], expected: &[&str]) {
    let loaded = load_first(files);
    let (mut within, mut latest, mut found) = (&[][..], 0, Vec::new());
    for item in items(&loaded) {
        let name = |passage: &Passage| {
            let name = match &passage.unit {
                Unit::Section(depth) => format!("§{depth}"),
                Unit::Block(name) => name.clone(),
                Unit::ListItem => "item".into(),
                Unit::File(path) => path.file_name().unwrap().to_string_lossy().into(),
            };
            format!("{}{name} ", if passage.id > latest { "+" } else { "" })
        };
        match item {
            Item::Within(passages) => within = passages,
            Item::Math(math) => {
                found.push(within.iter().map(name).collect::<String>() + &math.latex.text);
                latest = within.last().map_or(latest, |passage| passage.id.max(latest));
            }
            _ => {}
        }
    }
    assert_eq!(found, expected);
}

#[test]
fn latex_has_sections_environments_and_items() {
    let text = r"\section{A} $a$ \subsection{B} \begin{thm*} $b$ \begin{enumerate} \item $c$
        \item $d$ \end{enumerate} $e$ \end{thm*} $f$ \section{C} $g$";
    let expected = [
        "+§2 a",
        "§2 +§3 +theorem b",
        "§2 §3 theorem +enumerate +item c",
        "§2 §3 theorem enumerate +item d",
        "§2 §3 theorem e",
        "§2 §3 f",
        "+§2 g",
    ];
    assert_passages(&[("a.tex", text)], &expected);
}

#[test]
fn a_section_outlasts_its_file_and_a_theorem_has_its_title() {
    let root = r"\newtheorem{ex}{Example} \input{one} \begin{ex} $b$ \end{ex}";
    let files = [("main.tex", root), ("one.tex", r"\section{A} $a$")];
    assert_passages(&files, &["+one.tex +§2 a", "§2 +example b"]);
}

#[test]
fn markdown_has_sections_divs_directives_and_items() {
    let text = "# A\n- $a$\n  - $b$\n- $$\n  c\n  - d\n  $$\n\n::: {#exm-one}\n## B\nso $e$\n:::\n\
        ```{prf:proof}\nso $f$\n```\nso $g$";
    let expected = [
        "+§1 +item a",
        "§1 item +item b",
        "§1 +item c\n  - d",
        "§1 +example +§2 e",
        "§1 +proof f",
        "§1 g",
    ];
    assert_passages(&[("a.md", text)], &expected);
}

#[test]
fn restructured_text_has_sections_directives_and_items() {
    let text = "A\n===\n\n.. proof::\n\n   - :math:`a`\n   - :math:`b`\n\nB\n---\n\n:math:`c`";
    assert_passages(&[("a.rst", text)], &["+§1 +proof +item a", "§1 proof +item b", "§1 +§2 c"]);
}
