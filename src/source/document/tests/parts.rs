//! Documents that input other files.

use super::*;

#[track_caller]
fn assert_read(files: &[(&str, &str)], expected: &str) {
    let loaded = load_first(files);
    assert_eq!(problems(&loaded), [""; 0]);
    let placed = |math: &&Math| {
        format!("{}:{}", math.latex.file.path.file_stem().unwrap().display(), math.latex.text)
    };
    assert_eq!(formulas(&loaded).iter().map(placed).collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn inputs_are_read_in_order_and_once() {
    let root = r"\usepackage{m} $a$ \input{one} \include{two} \input one \input{main} $d$";
    let files = [("main.tex", root), ("one.tex", "$b$"), ("two.tex", "$c$"), ("m.sty", "$e$")];
    assert_read(&files, "main:a one:b two:c main:d");
}

#[test]
fn names_are_resolved_as_the_renderer_does() {
    let wrong = ("two.tex", "$wrong$");
    let cases: [&[(&str, &str)]; 8] = [
        &[("main.tex", r"\def\dir{b}\input{\dir/two}"), ("b/two.tex", "$a$"), wrong],
        &[("main.tex", r"\newcommand{\chap}[1]{\include{b/#1}}\chap{two}"), ("b/two.tex", "$a$")],
        &[
            ("main.tex", r"\import{b/}{one}"),
            ("b/one.tex", r"\input{two}"),
            ("b/two.tex", "$a$"),
            wrong,
        ],
        &[
            ("main.tex", r"\import{b/}{one}"),
            ("b/one.tex", r"\subimport{c/}{two}"),
            ("b/c/two.tex", "$a$"),
        ],
        &[("b/main.qmd", "{{< include /c/two.qmd >}}"), ("_quarto.yml", ""), ("c/two.qmd", "$a$")],
        &[("main.Rmd", "```{r child = 'two.Rmd'}\n```"), ("two.Rmd", "$a$")],
        &[("main.md", "```{include} two.md\n```"), ("two.md", "$a$")],
        &[("main.rst", ".. include:: two.txt"), ("two.txt", ":math:`a`")],
    ];
    cases.iter().for_each(|files| assert_read(files, "two:a"));
}

#[test]
fn an_excluded_input_gives_its_macros_alone() {
    let files = [
        ("main.tex", r"\input{one} $\q$"),
        ("one.tex", r"\def\q{x} $a$"),
        ("derivcheck.toml", "exclude = ['one.tex']"),
    ];
    assert_read(&files, r"main:\q");
    assert_expands(&files, "x");
}

#[test]
fn a_missing_chapter_gets_a_warning() {
    let text = "\\documentclass{book}\\input{glyphtounicode}\\begin{document}\n\\input{one}";
    assert_one_problem(&load_first(&[("main.tex", text)]), 2, "`one` was not found");
}

#[test]
fn a_chapter_depends_on_a_macro_file_that_is_still_empty() {
    let root = ("main.tex", r"\documentclass{book}\input{m}\input{a}\input{z}");
    let loaded = load_first(&[("a.tex", "$a$"), root, ("m.tex", ""), ("z.tex", "")]);
    let depends_on = |name| loaded.dependencies.iter().any(|path| path.ends_with(name));
    assert_eq!(["m.tex", "z.tex"].map(depends_on), [true, false]);
}
