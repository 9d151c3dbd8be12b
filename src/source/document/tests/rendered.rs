//! Text is read if, and only if, its renderer shows it.

use super::*;

#[test]
fn restructured_text_is_indented_as_docutils_counts() {
    assert_found(
        "a.rst",
        &[
            ("text\n\n..\n\n   .. math::\n\n      a", "[a]"),
            ("..\n   .. math:: a", ""),
            (".. [old version] gone\n\n   .. math:: a", ""),
            (".. [#note] so\n\n   .. math:: a\n\n.. [Cit2] .. math:: b", "[a][b]"),
            (".. note:: .. math:: a", "[a]"),
            (":Key formula: .. math:: a\n:Other: so :math:`b`", "[a](b)"),
            (".. note::\n\n   .. math::\n\n\ta", "[a]"),
            ("-\t.. math:: a\n\n\tso :math:`b`", "[a](b)"),
            ("term\n   .. math:: a", "[a]"),
            ("text\n.. math::\n\n   a", ""),
            (".. math::a", ""),
            (".. math :: a", "[a]"),
            (".. math:: a\n   + b\n   :label: one\n\n   c", "[a + b]#one[c]"),
            (".. note:: type::\n\n      :math:`a`\n\n   so :math:`b`", "(b)"),
            ("type::\n\n> :math:`a`\n\nso :math:`b`", "(b)"),
            (">>> f()\n:math:`a`\n\n| so :math:`b`\n| and :math:`c`", "(b)(c)"),
            (".. figure:: a.png\n   :alt: :math:`a`\n\n   so :math:`b`", "(b)"),
            (".. code-block::\n   :caption: of :math:`a`\n\n   :math:`b`", "(a)"),
            (".. parsed-literal::\n\n   so :math:`a`", "(a)"),
            (".. raw:: latex\n\n   % $a$\n   so $b$", "(b)"),
            (".. |x| replace:: :math:`a`\n\n.. _target: :math:`b`\n\n|x|", "(a)"),
        ],
    );
}

#[test]
fn restructured_text_has_inline_markup_of_its_own() {
    assert_found(
        "a.rst",
        &[
            ("if n<m and\n:math:`a`\nthen p>q <!-- :math:`b` --> {% :math:`c` %}", "(a)(b)(c)"),
            (r"$$a$$ $b$ \(c\) \begin{equation}d\end{equation}", ""),
            ("``:math:`a` b`` and **so :math:`c` is** and x:math:`d` e", ""),
            (r"2 * 3 and (:math:`a`), \*\ :MATH:`b`\ s, '*' :math:`c` d*", "(a)(b)(c)"),
            (r"so \\(\\alpha = b\\) and \\[c = d\\]", r"(\alpha = b)[c = d]"),
            ("値は:math:`a`です", "(a)"),
        ],
    );
    let loaded =
        load_first(&[("a.rst", "so $a$"), ("conf.py", "extensions = ['sphinx_math_dollar']")]);
    assert_eq!(formulas(&loaded).len(), 1);
    for text in ["so $$a = b$$", "so **:math:`a = b` holds**"] {
        assert_one_problem(&load_text("a.rst", text), 1, "looks like a formula");
    }
}

#[test]
fn the_cells_of_a_table_hold_bodies() {
    let grid = "\
+------+-----------+
| 値値 | .. math:: |
+======+           |
| so   |    a =    |
|      |    |b|    |
+------+-----------+
| so :math:`c`     |
+------------------+";
    let simple = "\
===========  =====
so :math:`a  so :math:`c`
+ b`         and
x            .. math::

                d
===========  =====";
    assert_found("a.rst", &[(grid, "[a = |b|](c)"), (simple, "(c)[d]")]);
    // A repair of another length would break the table.
    assert_eq!(formulas(&load_text("a.rst", grid))[0].latex.escape("x"), None);
}

#[test]
fn a_tag_has_the_form_of_one() {
    assert_found(
        "a.md",
        &[
            ("if n<m and\n\\(a\\)\nthen p>q", "(a)"),
            ("so <span title=\"$a > b$\" hidden x=1>$c$</span>", "(c)"),
            ("so <code/> $a$ <code class='b'>$c$</code>", "(a)"),
        ],
    );
}

#[test]
fn myst_has_comments_roles_and_fences() {
    assert_found(
        "a.md",
        &[
            ("```{tip}\n% $a$\n```\n% $b$\n- % $c$\n\n  % $d$\n  so $e$ % $f$\n> % $g$", "(e)(f)"),
            ("(target)=\n% $a$", ""),
            ("% $a$", "(a)"),
            ("so {math}``a`` and :math:`b`", "(a)"),
            (":::{eval-rst}\n.. math:: a\n:::\nso $b$", "[a](b)"),
            ("1.  :::{math}\n    a\n    :::\n* :::{code}\n  $b$\n  :::", "[a]"),
            ("::::{code-block}\n:::\n$a$\n::::\nso $b$", "(b)"),
            ("```{raw} latex\n% $a$\nso $b$\n```\n```{raw} man\n$c$\n```", "(b)"),
        ],
    );
    assert_eq!(formulas(&load_first(&[("a.md", "% $a$"), ("myst.yml", "")])).len(), 0);
}

#[test]
fn pandoc_has_more_lists_and_raw_blocks() {
    for marker in ["A. ", "(B)", "IV.", "(12)", "(@)", "(@a-long-label)", "@one."] {
        let indent = " ".repeat(if marker.contains('@') { 4 } else { marker.len() + 1 });
        assert_found("a.qmd", &[(&format!("{marker} one\n\n{indent}so $a$"), "(a)")]);
    }
    assert_found(
        "a.qmd",
        &[
            ("B. Russell\n\n    so $a$", ""),
            ("- (12) one\n\n       so $a$", "(a)"),
            ("term\n\n~   one\n\n    so $a$", "(a)"),
            ("```{=latex}\n% $a$\nso $b$\n```\n% $c$", "(b)(c)"),
            ("::: {.content-hidden}\nso $a$\n:::\nso $b$", "(b)"),
            ("::: {.content-hidden when-format=\"pdf\"}\nso $a$\n:::", "(a)"),
        ],
    );
}

#[test]
fn a_cell_of_latex_has_comments() {
    let text = r#"{"cells": [{"cell_type": "code",
        "source": ["%%latex\n", "% $a$\n", "\\begin{aligned}b\\end{aligned}"]}]}"#;
    assert_found("a.ipynb", &[(text, r"[\begin{aligned}b\end{aligned}]")]);
}

#[test]
fn latex_drops_what_the_document_tells_it_to() {
    let body = r"\begin{old} $a$ \end{old} $b$";
    for (preamble, expected) in [
        (r"\excludecomment{old}", "(b)"),
        (r"\excludecomment{old}\includecomment{old}", "(a)(b)"),
        (r"\NewEnviron{old}{}", "(b)"),
        (r"\newenvironment{old}{\comment}{\endcomment}", "(b)"),
        (r"\lstnewenvironment{old}{}{}", "(b)"),
        (r"\newif\iffinal \iffinal\else \excludecomment{old} \fi", "(a)(b)"),
        (r"\newcommand{\skipped}[1]{} \skipped{$c$}", "(a)(b)"),
        (r"\newcommand{\note}[1]{} \renewcommand{\note}[1]{#1} \note{$c$}", "(c)(a)(b)"),
    ] {
        assert_found("a.tex", &[(&format!("{preamble}{body}"), expected)]);
    }
    assert_one_problem(&load_text("a.tex", r"\excludecomment{old}\begin{old}"), 1, "never closed");
}

#[test]
fn typst_is_refused() {
    let loaded = load_text("a.typ", "$ y^12 = 2 y $");
    assert_one_problem(&loaded, 0, "Typst");
    assert!(loaded.derivation.is_none());
}
