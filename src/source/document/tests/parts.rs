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

#[test]
fn every_way_to_name_a_part_is_followed() {
    for (parent, text) in [
        ("a.Rmd", "```{r, child=c('empty.md', \"b/two.md\")}\n```"),
        ("a.Rmd", "```{r test-child, child=file.path('b', 'two.md')}\n```"),
        ("a.Rmd", "```{r}\n#| child: b/two.md\n```\n```{r child='b/two.tex', eval=FALSE}\n```"),
        ("a.Rmd", "```{r}\n#| child:\n#|   - empty.md\n#|   - 'b/two.md'\n```"),
        ("a.qmd", "```{r}\n#| child: [empty.md, b/two.md]\n```"),
        ("a.qmd", "{{< include \"c d/two.md\" >}} {{{< include b/two.md >}}}"),
        ("a.qmd", "{{< include 'b/two.md' >}}"),
        ("a.tex", "\\input\t b/two"),
        ("a.tex", r"\includestandalone[width=1cm]{b/two}"),
        ("a.tex", r"\def\input@path{{absent/}{b/}}\input{two}"),
        ("a.tex", r"\g@addto@macro\input@path{{b/}}\input{two}"),
    ] {
        let parts = ["b/two.md", "b/two.tex", "c d/two.md"].map(|name| (name, "$a$"));
        assert_read(&[&[(parent, text), ("empty.md", "")], &parts[..]].concat(), "two:a");
    }
    assert_one_problem(&load_text("a.Rmd", "```{r child=parts[1]}\n```"), 1, "only R can tell");
}

#[test]
fn an_include_takes_only_the_range_that_it_names() {
    let part = ("p.txt", ":math:`a`\n\n.. cut\n\n:math:`b`\n\n.. end\n\n:math:`c`\n");
    for (options, expected) in [
        (":end-before: .. cut", "p:a"),
        (":start-after: cut\n   :end-before: .. end", "p:b"),
        (":start-line: 1\n   :end-line: -1", "p:b"),
        (":start-after: end\n.. include:: p.txt\n   :end-line: 1", "p:c p:a"),
    ] {
        assert_read(&[("a.rst", &format!(".. include:: p.txt\n   {options}")), part], expected);
    }
    let parent = ("a.rst", ".. include:: p.txt\n   :start-after: absent");
    assert_one_problem(&load_first(&[parent, part]), 1, "it has no `absent`");
}
