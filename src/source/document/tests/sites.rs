//! The habits of particular sites and of long books.

use super::*;

#[test]
fn qiita_zenn_and_hatena() {
    assert_found(
        "a.md",
        &[
            ("```math:式1\na\n```\n```Math\nb\n```\n```python:math\n$c$\n```", "[a][b]"),
            ("::::details 証明 $a$\n$$b$$\n::::", "(a)[b]"),
            (">|python|\n$a$\n||<\n>||\n$$b$$\n||<\n$c$", "(c)"),
            ("<pre>\n[tex:a]\n</pre>", "(a)"),
            ("[tex:[0, 1)] と [tex:b]", "([0, 1))(b)"),
            (
                "$$\na \\\\\n其中，x 是常数 \\\\\n\n= b\n$$\n后面 $c$",
                r"[a \\ 其中，x 是常数 \\ = b](c)",
            ),
        ],
    );
}

#[test]
fn formulas_in_the_addresses_of_pictures() {
    assert_found(
        "a.md",
        &[
            ("![[公式]](https://www.zhihu.com/equation?tex=a+%3D+%5Cmu%2B%CE%B2)", r"[a = \mu+β]"),
            (
                r#"so <img src="https://zhihu.com/equation?tex=a + b > c" alt="$a > c$"> $d$"#,
                "(a + b > c)(d)",
            ),
            ("so ![](https://latex.codecogs.com/gif.latex?f(a)&plus;b+c%20%)", "(f(a)+b+c %)"),
            (r#"![$a$](plot.png) <img src="plot.png"> $b$"#, "(a)(b)"),
        ],
    );
    let loaded = load_text("a.md", "![](https://latex.codecogs.com/svg.image?a%3D%5Cmu)");
    let latex = &formulas(&loaded)[0].latex;
    assert_eq!(bytes_of(latex, r"\mu"), b"%5Cmu");
    assert_eq!(latex.escape(r"+\nu").unwrap(), "%2B%5Cnu");
}

#[test]
fn jekyll_and_hugo() {
    let shielded = "so `$a$`, `$b$`, `$c$`, `\\(d\\)` and `$e$` but `$HOME`\n\n`$$f = g$$`";
    assert_found(
        "a.md",
        &[
            ("{% sidenote 'id' 'Here $$a$$.' %}", "(a)"),
            ("{::comment}\n$$a$$\n{:/comment}\n<d-code>$b$</d-code> $c$", "(c)"),
            (&format!("+++\ntitle = 'a'\n+++\n{shielded}"), "(a)(b)(c)(d)(e)[f = g]"),
            (shielded, ""),
        ],
    );
}

#[test]
fn myst_quarto_and_bookdown() {
    assert_found(
        "a.md",
        &[
            ("```{math}\n---\nlabel: one\n---\na\n```\n% $b$\n```{math} c\n```", "[a]#one[c]"),
            ("```{eval-rst}\n.. math:: a\n```\n:::{code-block} tex\n$b$\n:::", "[a]"),
            ("```{theorem, name='x'}\n$$a$$\n```\n```{r}\ndf$b$c\n```", "[a]"),
            (r"$$a (\#eq:b)$$ $ c = sigmoid(d)$", r"(a \label{eq:b})(c = sigmoid(d))"),
            ("a. first\n\n    $$a$$", "[a]"),
        ],
    );
    assert_one_problem(&load_text("a.md", "% derivcheck: skip\n$$a$$"), 1, "does nothing");
    let macros = ("m.tex", r"\def\v{x}");
    assert_expands(&[("a.qmd", "---\ninclude-in-header: m.tex\n---\n$\\v$"), macros], "x");
    assert_expands(&[("a.Rmd", "```{r child = 'm.tex'}\n```\n$\\v$"), macros], "x");
}

#[test]
fn a_books_own_delimiters() {
    let found = r"[\begin{align}a\end{align}]";
    assert_found(
        "a.tex",
        &[
            (r"\def\+#1\-{\begin{align}#1\end{align}} \+a\-", found),
            (r"\def\b{\begin{align}}\let\+\b \+a\end{align}", found),
            (r"\newcommand{\e}[2]{\begin{align}#1\label{eq:#2}\end{align}} \e{a}{$b$}", found),
            (r"\newcommand{\e}[2][]{\begin{align}\label{#1}#2\end{align}} \e[b]{a}", found),
            (r"\newenvironment{e}{\align}{\endalign} \begin{e}a\end{e}", found),
            (r"\NewEnviron{e}{\begin{align}\BODY\end{align}} \begin{e}a\end{e}", found),
            (r"\ensuremath{a}", "(a)"),
        ],
    );
}

#[test]
fn a_chapter_that_the_root_only_mentions_has_its_macros() {
    let root = |body| format!(r"\documentclass{{book}}\def\v{{x}}\begin{{document}}{body}");
    for body in [r"\chap{one}", r"%\include{b/one}", r"\input{\folder/one.tex}"] {
        assert_expands(&[("b/one.tex", r"$\v$"), ("main.tex", &root(body))], "x");
    }
    assert_expands(&[("b/one.tex", r"$\v$"), ("main.tex", &root("one"))], r"\v");
}

#[test]
fn the_caption_of_a_chunk_is_read_and_its_code_is_not() {
    for (name, text) in [
        ("a.qmd", "```{r}\n#| fig-cap: \"With $\\\\alpha$\"\nx$b$c\n```"),
        ("a.qmd", "```{python}\n#| label: one\n#| tbl-cap: With $\\alpha$\n```"),
        ("a.qmd", "```{r}\n#| fig-cap: 'With $\\alpha$'\n```"),
        ("a.Rmd", "```{r one, fig.cap='With $\\\\alpha$', echo=FALSE}\nx$b$c\n```"),
    ] {
        assert_expands(&[(name, text)], r"\alpha");
    }
}
