//! What the manuals of LaTeX, CommonMark, Pandoc, MyST and docutils say of documents.

use super::*;

#[test]
fn a_definition_ends_with_its_group() {
    for body in [
        r"{\renewcommand{\q}{y}}",
        r"\begin{center}\def\q{y}\end{center}",
        r"\begingroup\def\q{y}\endgroup",
        r"\section{A}{\def\q{y}}",
        r"\[\def\q{y} \q\]",
        r"\def\q{y}{{\gdef\q{x}}}",
        r"\def\q{y}{\global\def\q{x}}",
        r"\def\q{y}\AtBeginDocument{\def\q{x}}",
        r"\def\q{y}\IfFileExists{absent}{}{\def\q{x}}",
        r"\newif\ifdraft \ifdraft\def\q{y}\fi",
        r"\newif\ifdraft \drafttrue \ifdraft\def\q{x}\else\def\q{y}\fi",
    ] {
        assert_expands(&[("a.tex", &format!(r"\def\q{{x}}{body}$\q$"))], "x");
    }
}

#[test]
fn text_that_is_switched_off_for_good_is_not_read() {
    assert_found(
        "a.tex",
        &[
            (r"\newif\ifdraft \iffalse \ifdraft $a$ \fi $b$ \else $c$ \fi", "(c)"),
            ("\\if0\n$a$ \\fi \\if11 $b$ \\else $c$ \\fi", "(b)"),
            (r"\ifnum 0=1 $a$ \fi \iftrue $b$ \else $c$ \fi", "(b)"),
            ("{}\\iffalse $a \\iff b$ % \\fi\n\\ifthenelse{}{}{} $c$ \\fi $d$", "(d)"),
            (r"\let\ifdraft=\iffalse \def\hide{\iffalse} $a$", "(a)"),
            (r"\[ a \iffalse + b \fi = c \]", "[a = c]"),
            (r"\newif\ifdraft \ifdraft $a$ \else $b$ \fi", "(a)(b)"),
        ],
    );
}

#[test]
fn arguments_that_lay_out_text_hold_no_formula() {
    assert_found(
        "a.tex",
        &[
            (r"\begin{tabular}{>{$}c<{$} l} x & $a$ \end{tabular}", "(a)"),
            (
                r"\newcolumntype{C}{>{$}c<{$}} \begin{tabular}{C} \multicolumn{1}{>{$}l<{$}}{} \end{tabular}",
                "",
            ),
            (r"\footnote{so $a$} \textcolor{red}{$b$}", "(a)(b)"),
            (r"\begin{numcases}{} a \end{numcases}", r"[\begin{numcases}{} a \end{numcases}]"),
            (r"\NewDocumentEnvironment{eq}{}{\[}{\]} \begin{eq}a\end{eq}", "[a]"),
            (r"\NewDocumentCommand{\eq}{m}{\[#1\]} \eq{a}", "[a]"),
        ],
    );
}

#[test]
fn text_between_rows_is_read_in_its_place() {
    assert_found(
        "a.tex",
        &[
            (
                r"\begin{align} a &= b \intertext{with $c = 1$} &= d \end{align}",
                r"[\begin{align} a &= b](c = 1)[&= d \end{align}]",
            ),
            (
                r"\begin{align} a &= b \intertext{with $c$} &+ d \end{align}",
                r"(c)[\begin{align} a &= b \intertext{with $c$} &+ d \end{align}]",
            ),
        ],
    );
}

#[test]
fn a_bracket_may_have_its_partner_in_the_prose() {
    assert_found(
        "a.tex",
        &[
            ("(when $a = 0$ or $b = 0)$, and $(c = 1$ too)", "(a = 0)(b = 0)(c = 1)"),
            ("(when $a = (b + c$)", "(a = (b + c)"),
            ("(so\n\n$a = b)$", "(a = b))"),
        ],
    );
}

#[test]
fn markdown_has_the_blocks_of_its_dialects() {
    assert_found(
        "a.md",
        &[
            ("---\ntitle: $a$\n...\n$b$ and\n\n---\n\nso $c$", "(b)(c)"),
            ("type\n\n    ```\n\nso $a$", "(a)"),
            ("| ($) | f |\n|-|-|\n| 3$ | $a = b$ |\n| $|c|$ | $d$ |", "(a = b)(|c|)(d)"),
            ("!!! note\n\n    so $a$\n\n        $b$\n\n[^1]: one\n\n    so $c$", "(a)(c)"),
            ("term\n: one\n\n    so $a$\n\n(ii) two\n\n     so $b$", "(a)(b)"),
            ("<details>\n```\n\n$a$\n```\n</details>\n\nso $b$", "(b)"),
            ("<div>\n\n    so $a$\n\n</div>", "(a)"),
            ("$$\na\n~~~ b\n$$\n\n```\n$c$\n```\nso $d$", "[a ~~~ b](d)"),
            ("````{any-name} On $a$\n:class: b\n\n```{math}\nc\n```\n````", "(a)[c]"),
            (
                "- ```{note}\n  so $a$\n  ```\n```{code-cell}\n$b$\n```\n```{python}\n$c$\n```",
                "(a)",
            ),
            (":::{math}\n:label: one\na\n:::\nso $b$", "[a]#one(b)"),
        ],
    );
}

#[test]
fn restructured_text_has_roles_and_lists() {
    assert_found(
        "a.rst",
        &[
            ("`a` and `b`:math: and :code:`c`", "(b)"),
            (
                ".. default-role:: math\n\n`a`, :code:`b`, `c`:code:, `d`_\n\n.. default-role::\n\n`e`",
                "(a)",
            ),
            (".. role:: m(math)\n\nso :m:`a`", "(a)"),
            (
                "- .. math:: a\n- text\n\n  #. .. math::\n\n        b\n\n     so :math:`c`",
                "[a][b](c)",
            ),
            (".. note:: so :math:`a`\n\n.. [1] so :math:`b`\n\n:field: .. math:: c", "(a)(b)[c]"),
        ],
    );
    let loaded = load_first(&[("b/a.rst", "so `a`"), ("conf.py", "default_role = 'math'")]);
    assert_eq!(formulas(&loaded).len(), 1);
}

#[test]
fn notebooks_have_pythons_numbers_and_cells_of_latex() {
    let text = r#"{"cells": [
        {"cell_type": "code", "source": ["%%latex\n", "$$a$$"], "outputs": [NaN, -Infinity]},
        {"cell_type": "raw", "metadata": {"format": "text/latex"}, "source": "$$b$$"},
        {"cell_type": "markdown", "source": "$$NaN$$"}]}"#;
    assert_found("a.ipynb", &[(text, "[a][b][NaN]")]);
}

#[test]
fn what_looks_like_a_formula_and_is_not_read_gets_a_warning() {
    for (name, text, line) in [
        ("a.tex", "\\begin{myalign}\na^2 = b \\\\\nc^2 = d\n\\end{myalign}", 2),
        ("a.md", "so\n\n[\n\\frac{a}{b} = c\n]", 4),
        ("a.md", "so\n\n    $$a = b$$", 3),
        ("a.rst", ".. math:\n\n   a = b", 1),
    ] {
        assert_one_problem(&load_text(name, text), line, "looks like a formula");
    }
    assert_eq!(problems(&load_text("a.md", "set x = 1, and `\\frac` = \\ldots")), [""; 0]);
}

#[test]
fn a_site_gives_its_macros_to_every_page() {
    let (page, table) =
        (("docs/b/a.md", r"$\q$"), r#"<script>MathJax = {tex: {macros: {q: "x"}}}</script>"#);
    let cases: [&[(&str, &str)]; 8] = [
        &[
            page,
            (
                "_config.yml",
                "sphinx:\n  config:\n    mathjax3_config:\n      tex:\n        macros:\n          'q': 'x'",
            ),
        ],
        &[page, ("docs/conf.py", r#"mathjax3_config = {"tex": {"macros": {"q": "x"}}}"#)],
        &[page, ("myst.yml", "project:\n  math:\n    '\\q':\n      macro: 'x'")],
        &[page, ("_quarto.yml", "include-in-header: m.tex"), ("m.tex", r"\def\q{x}")],
        &[page, ("mkdocs.yml", "extra_javascript:\n  - js/m.js"), ("docs/js/m.js", table)],
        &[
            page,
            ("_config.yml", ""),
            ("_includes/head/m.html", table),
            ("_includes/z.html", "{% if %} q: 'y'"),
        ],
        &[page, ("hugo.toml", ""), ("themes/t/layouts/partials/m.html", table)],
        &[page, ("myst.yml", r"math: {'\q': 'y'}"), ("derivcheck.toml", "macros.q = 'x'")],
    ];
    cases.iter().for_each(|files| assert_expands(files, "x"));
}
