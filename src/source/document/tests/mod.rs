//! Documents: which formulas are found, where, and with which macros.

mod manuals;
mod parts;
mod passages;
mod rendered;
mod sites;

use crate::source::tests::{assert_one_problem, bytes_of, load_first, load_text, problems};
use crate::source::{Body, Item, Loaded, Math};
use crate::term::Side;

fn items(loaded: &Loaded) -> &[Item] {
    match &loaded.derivation.as_ref().unwrap().body {
        Body::Document(items) => items,
        Body::Steps(_) => panic!("read as a step file"),
    }
}

fn formulas(loaded: &Loaded) -> Vec<&Math> {
    fn formula(item: &Item) -> Option<&Math> {
        if let Item::Math(math) = item { Some(math) } else { None }
    }
    items(loaded).iter().filter_map(formula).collect()
}

/// A display as `[…]` and an inline formula as `(…)`, on one line.
fn outline(math: &Math) -> String {
    let latex = math.latex.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let label = math.label.as_ref().map(|label| format!("#{label}")).unwrap_or_default();
    if math.display { format!("[{latex}]{label}") } else { format!("({latex})") }
}

#[track_caller]
fn assert_found(name: &str, cases: &[(&str, &str)]) {
    let found =
        |text: &str| formulas(&load_text(name, text)).into_iter().map(outline).collect::<String>();
    let wrong: Vec<_> = cases
        .iter()
        .filter(|case| found(case.0) != case.1)
        .map(|case| (case, found(case.0)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Whether the last formula, with its macros expanded, is `expected`.
#[track_caller]
fn assert_expands(files: &[(&str, &str)], expected: &str) {
    let loaded = load_first(files);
    assert_eq!(problems(&loaded), [""; 0]);
    let expanded =
        |latex: &std::sync::Arc<crate::source::Snippet>| Side::parse(latex).term.to_string();
    let expected = expanded(&crate::source::Snippet::standalone("", expected));
    assert_eq!(expanded(&formulas(&loaded).last().unwrap().latex), expected, "{files:?}");
}

#[test]
fn markdown_delimiters() {
    assert_found(
        "a.md",
        &[
            ("so $a$, $ b $ and\n$$\nc\n- d\n+ e\n=\nf\n$$", "(a)(b)[c - d + e = f]"),
            ("let $$x$$ be\n\n$$y = 1$$.\n", "(x)[y = 1]"),
            ("$a$ and $b$ give $$c = d$$ here", "(a)(b)[c = d]"),
            ("$a$$b$", "(a)(b)"),
            ("text\n\n$a = b$\n", "[a = b]"),
            (
                r"so \(a\), \\(b\\), \[c = d\] and \\[e \\\\[2pt] = f\\]",
                r"(a)(b)[c = d][e \\[2pt] = f]",
            ),
            ("so $`a_1`$ and {math}`b`", "(a_1)(b)"),
            (
                r"よって $\begin{eqnarray} a &=& 値 \end{eqnarray}$ です",
                r"[\begin{eqnarray} a &=& 値 \end{eqnarray}]",
            ),
            ("\\begin{align*}\na &= b\n\\end{align*}", r"[\begin{align*} a &= b \end{align*}]"),
            ("```math\na = b\n```\nwith ``M_k``", "[a = b](M_k)"),
            ("```{math}\n:label: one\n\na = b\n```", "[a = b]#one"),
            ("````{note}\n$$a$$\n````\n$$b$$", "[a][b]"),
            ("$$a$$ {#eq-one}\n\n$$\nb\n$$ (eq:two)", "[a]#eq-one[b]#eq:two"),
            ("> $$\n> a\n> > b\n> $$\n\n$$\nc\n> d\n$$", "[a > b][c > d]"),
            ("> ```math\n> a\n> ```", "[a]"),
            ("1. first\n\n    $$\n    a\n\n    - b\n    $$\n\n    with $c$", "[a - b](c)"),
            ("!!! note\n\n    $$a$$", "[a]"),
            ("値は[tex:E\\\\[y\\\\]]で\n[tex:{ a\\_1 = b\\^2 [c] }]", "(E[y])[a_1 = b^2 [c]]"),
            ("{% raw %}\n$$a$$\n{% endraw %}\n{% katex %}b{% endkatex %}", "[a][b]"),
            ("<p align=\"center\">$$a &lt; b$$</p>", "[a < b]"),
            ("<script type=\"math/tex; mode=display\">a</script>", "[a]"),
            ("if a<b then $c$, and $d>e$", "(c)(d>e)"),
            (r"so $a \text{ if $b$} c$ and $d$", r"(a \text{ if $b$} c)(d)"),
            ("$$\na = b\n其中 c = d\n$$\n然后\n$$e = f$$", "[a = b 其中 c = d][e = f]"),
        ],
    );
}

#[test]
fn code_comments_and_prices_are_no_formulas() {
    let texts = [
        "```latex\n$$a = b$$\n```",
        "~~~~\n~~~\n$$a = b$$\n~~~~",
        "- item\n\n  ```{r}\n  df$a = df$b\n  ```",
        "text\n\n    $$a = b$$",
        "use `$a = b$` or `` `$c$` ``",
        "<!-- $$a = b$$ -->",
        "{/* $a = b$ */}",
        "<pre>\n$$a = b$$\n</pre>",
        "{% highlight tex %}$$a = b$${% endhighlight %}",
        "---\ntitle: $a = b$\n---",
        "it costs $5 = 4 euros, or $10",
        "from $5-$10",
        "either 5$ or 10$",
        r"\$a = b\$",
        "価格は$5で、合計=$10です",
        "set $HOME and $PATH",
        "df$a = df$b",
        "see [it](http://a.example/$a=$b) and http://a.example/?$a=1&$b=2",
        r"as in \[1\]",
    ];
    let cases = texts.map(|text| format!("{text}\n\nthen $z$"));
    assert_found("a.md", &cases.each_ref().map(|text| (&**text, "(z)")));
}

#[test]
fn an_unclosed_delimiter_costs_only_its_formula() {
    assert_found(
        "a.md",
        &[
            ("so $a = b and then $c$ or $d$", "(c)(d)"),
            ("すると$a = bです。次に$c$と$d$", "(c)(d)"),
            ("so $a\n\nand $b$", "(b)"),
            ("for $5:\n$$a = b$$", "[a = b]"),
            ("$$\na = b\n\nThen\n\n$$\nc = d\n$$\n\n$$e$$", "[c = d][e]"),
            ("$$\na = b\nとなる。\n$$\nc = d\n$$\n次に\n$$e$$", "[c = d][e]"),
            ("$$a = b\n\n$$c = d$$", "[c = d]"),
            ("a = b\n$$\n\nwhere $c$ is\n\n$$d = e$$", "(c)[d = e]"),
            ("\\begin{align} a\n\n\\begin{align} b \\end{align}", r"[\begin{align} b \end{align}]"),
            ("a `tick\n\n$$a$$ `", "(a)"),
        ],
    );
    assert_one_problem(&load_text("a.md", "text\n$$a = b"), 2, "`$$` is never closed");
    assert_one_problem(&load_text("a.md", "```\n$$a = b$$"), 1, "fence is never closed");
    assert_one_problem(&load_text("a.tex", r"\[ a \[ b \]"), 1, r"`\[` is never closed");
}

#[test]
fn markdown_escapes_are_undone() {
    assert_found(
        "a.md",
        &[
            (r"$$x\_1 + y_2 + z^\*$$", "[x_1 + y_2 + z^*]"),
            (r"$$a &amp;= b \\\\ &amp;= c \\\ &= d$$", r"[a &= b \\ &= c \\ &= d]"),
            (r"$$\left\\{ a \\, \\|b\\| \right\\}$$", r"[\left\{ a \, \|b\| \right\}]"),
            (r"$$a &= b \\{\bf c} &= d \\|e| &= |f|$$", r"[a &= b \\{\bf c} &= d \\|e| &= |f|]"),
            (r"$$\\frac{a}{b} \\\\ = \\mu$$", r"[\frac{a}{b} \\ = \mu]"),
            (r"$$\mathrm{log\_softmax}$$", r"[\mathrm{log\_softmax}]"),
        ],
    );
    let loaded = load_text("a.md", "> $$\r\n> x\\_1 &amp;= y\r\n> $$");
    let latex = &formulas(&loaded)[0].latex;
    assert_eq!([bytes_of(latex, "_1"), bytes_of(latex, "&= y")], [br"\_1" as &[u8], b"&amp;= y"]);
    assert_eq!(latex.escape("x_2").unwrap(), r"x\_2");
}

#[test]
fn latex_files() {
    assert_found(
        "a.tex",
        &[
            (r"$a$ \(b\) $$c$$ \[d\] 5\% $e$ \\[2pt]", "(a)(b)[c][d](e)"),
            ("% $a$\n\\verb|$b$| \\begin{verbatim}$$c$$\\end{verbatim} \\url{a%b} $d$", "(d)"),
            ("\\iffalse \\ifx $a$ \\fi $b$ \\fi $c$ \\end{document} $d$", "(c)"),
            (
                "\\begin{align}a % \\end{align}\n\\end{align}",
                r"[\begin{align}a % \end{align} \end{align}]",
            ),
            (r"\newcommand{\x}{$a = b$} \def\y#1{\[#1 = 0\] $c$}", ""),
            (
                r"\def\be{\begin{eqnarray}}\def\ee{\end{eqnarray}} \be a \ee",
                r"[\begin{eqnarray} a \end{eqnarray}]",
            ),
            (
                r"\newcommand{\bl}[1]{\begin{align}\label{#1}} \bl{x} a \end{align}",
                r"[\begin{align} a \end{align}]",
            ),
            (
                r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \eq{a}",
                r"[\begin{align}a\end{align}]",
            ),
            (r"\newenvironment{eq}{\[}{\]} \begin{eq}a\end{eq}", "[a]"),
        ],
    );
}

#[test]
fn restructured_text() {
    assert_found(
        "a.rst",
        &[
            (
                "so :math:`a` and ``$b$``\n\n.. math::\n   :label: one\n\n   c\n   + d\n\n   e\n\ntext",
                "(a)[c + d]#one[e]",
            ),
            (".. math:: a = b\n\n.. note::\n\n   .. math::\n      c", "[a = b][c]"),
            (
                "code::\n\n   .. math:: a\n\n.. code-block:: tex\n\n   $b$\n\n.. a comment\n   $c$",
                "",
            ),
        ],
    );
}

#[test]
fn notebooks_keep_cells_and_places() {
    let text = r##"{"cells": [
        {"cell_type": "code", "source": ["$$a = b$$"], "outputs": []},
        {"source": ["# \ud83d\ude00\n", "$$\\alpha =\n", "\u03b2$$"], "cell_type": "markdown"},
        {"cell_type": "markdown", "source": "so $$c$$ holds"}]}"##;
    for name in ["a.ipynb", "-"] {
        let loaded = load_text(name, text);
        let found = formulas(&loaded);
        let cells: Vec<_> = found.iter().map(|math| (outline(math), math.cell)).collect();
        assert_eq!(cells, [(r"[\alpha = β]".into(), Some(2)), ("[c]".into(), Some(3))]);
        assert_eq!(bytes_of(&found[0].latex, r"\alpha"), br"\\alpha");
        assert_eq!(bytes_of(&found[0].latex, "β"), br"\u03b2");
        assert_eq!(found[0].latex.escape(r"\mu").unwrap(), r"\\mu");
    }
    assert_one_problem(&load_text("a.ipynb", "{\n\"cells\": [,]}"), 2, "no notebook");
}

#[test]
fn prose_and_headings_lose_their_markup() {
    let describe = |name, text| {
        let part = |item: &Item| match item {
            Item::Prose(prose) => prose.replace("\n\n", "¶"),
            Item::Heading => "§".into(),
            Item::Math(math) => outline(math),
            Item::Declare(_) => "<declare>".into(),
            Item::Within(_) => String::new(),
        };
        items(&load_text(name, text)).iter().map(part).collect::<String>()
    };
    assert_eq!(
        describe("a.md", "## A *b*\nLet $x$ be a\n[**vector**](/v).\n\n**Example 1.** Go"),
        "¶§A b¶Let (x) be a vector.¶§Example 1. Go¶"
    );
    assert_eq!(
        describe(
            "a.tex",
            "\\section*{A}\\label{a} An~$n$ \\emph{vector} % no\n% no\nhere.\\begin{lemma}Go"
        ),
        "¶§A An (n) vector here.¶§Go"
    );
}

#[test]
fn directives_apply_to_the_next_block() {
    let texts = [
        (
            "a.md",
            "<!-- derivcheck\n[symbols]\nw = 'real'\n-->\n<!-- derivcheck: wrt = ['w'] -->\nfor $w$:\n$$a$$\n<!--derivcheck:skip-->\n$$b$$\n$$c$$",
        ),
        (
            "a.tex",
            "% derivcheck\n% [symbols]\n%% w = 'real'\n% a remark\n% derivcheck: wrt = ['w']\nfor $w$: \\[a\\]\n% derivcheck: skip\n% b = c\n\\[b\\] \\[c\\]",
        ),
        (
            "a.rst",
            ".. derivcheck\n   [symbols]\n   w = 'real'\n\n.. derivcheck: wrt = ['w']\n\n:math:`w`\n\n.. math:: a\n\n.. derivcheck: skip\n\n.. math:: b\n\n.. math:: c",
        ),
    ];
    for (name, text) in texts {
        let loaded = load_text(name, text);
        assert_eq!(problems(&loaded), [""; 0]);
        let asked: Vec<_> =
            formulas(&loaded).iter().map(|math| (math.wrt.len(), math.skip)).collect();
        assert_eq!(asked, [(0, false), (1, false), (0, true), (0, false)], "{name}");
        let declares = |item: &Item| matches!(item, Item::Declare(tables) if tables.symbols[0].names.text == "w");
        assert!(items(&loaded).iter().any(declares));
    }
}

#[test]
fn a_directive_that_does_nothing_is_reported() {
    let cases = [
        ("$$a$$\n<!-- derivcheck: skip -->", 2, "no displayed formula follows"),
        ("$$a$$\n<!-- derivcheck: symbols.a = 'real' -->", 2, "no formula follows"),
        ("<!-- derivcheck: skip --><!-- derivcheck: skip -->\n$$a$$", 1, "skipped already"),
        ("<!-- derivcheck: skpi -->\n$$a$$", 1, "did you mean `skip`?"),
        ("<!-- derivcheck: ignore -->\n$$a$$", 1, "unknown directive `ignore`"),
        ("<!-- derivchek: skip -->\n$$a$$", 1, "not `derivchek`"),
        ("<!-- derivcheck: wtr = ['a'] -->\n$$a$$", 1, "did you mean `wrt`?"),
        ("<!-- derivcheck: wrt = [] -->\n$$a$$", 1, "names nothing"),
        ("<!-- derivcheck\n[symbols]\na = 'reel'\n-->\n$$a$$", 3, "did you mean `real`?"),
        ("<!-- derivcheck: skip\n$$a$$", 1, "no `-->` closes it"),
    ];
    for (text, line, message) in cases {
        assert_one_problem(&load_text("a.md", text), line, message);
    }
}

#[test]
fn macros_come_in_order_from_every_source() {
    let post = ("a.md", r"$$\v$$");
    let cases: [&[(&str, &str)]; 9] = [
        &[("a.md", r"$$\newcommand{\v}{y}$$ $\v$ $\renewcommand{\v}{x}$ $\v$ $\def\v{z}$")],
        &[("a.md", "---\nheader-includes:\n  - \\newcommand{\\v}{x}\n---\n$\\v$")],
        &[("a.qmd", "{{< include _m.tex >}}\n$\\v$"), ("_m.tex", r"\def\v{x}")],
        &[("b/a.md", r"$\v$"), ("derivcheck.toml", r"macros.'\v' = 'x'")],
        &[post, ("a.md.derivcheck.toml", r"macros.v = 'x'"), ("derivcheck.toml", "macros.v = 'y'")],
        &[
            ("a.tex", "\\usepackage{amsmath,m}\n%\\def\\v{y}\n$\\v$"),
            ("m.sty", r"\input{n}"),
            ("n.tex", r"\input a \def\v{x}"),
        ],
        &[
            ("b/a.tex", r"$\v$"),
            ("main.tex", r"\documentclass{book}\input{m}\include{b/a}\def\v{y}"),
            ("m.tex", r"\def\v{x}"),
        ],
        &[
            ("a.tex", "% !TEX root = b/main.tex\n$\\v$"),
            ("b/main.tex", r"\documentclass{book}\def\v{x}\input{../a}"),
        ],
        &[
            ("a.tex", r"\documentclass[m]{subfiles}$\v$"),
            ("m.tex", r"\documentclass{book}\def\v{x}\subfile{a}"),
        ],
    ];
    cases.iter().for_each(|files| assert_expands(files, "x"));
}

#[test]
fn macro_tables_in_every_language() {
    let tables = [
        (
            "m.html",
            r#"<script>MathJax = {tex: {tags: 'ams', macros: {R: "\\rho", v: ['\\hat{#1}', 1]}}};</script>"#,
        ),
        (
            "m.js",
            "Macros: {\n // it's old\n R: String.raw`\\rho`,\n v: [\"\\\\hat{#2}\", 2, \"\"]\n}",
        ),
        ("m.ts", r#"const macros: Record<string, string> = {"\\R": "\\rho", "\\v": "\\hat{#1}"}"#),
        ("m.json", r#"{"R": "\\rho", "v": ["\\hat{#1}", 1]}"#),
        ("m.yml", "tex:\n  macros:\n    R: \\rho\n    v:\n      - '\\hat{#1}'\n      - 1\nv: 'no'"),
        (
            "conf.py",
            r#"mathjax3_config = {"tex": {"macros": {"R": r"\rho", "v": [r"\hat{#1}", 1]}}}"#,
        ),
        ("m.jax", r#"TEX.Macro("R", "\\rho"); TEX.Macro("v", "\\hat{#1}", 1);"#),
        ("m.md", r"<div hidden>$$\def\R{\rho} \newcommand{\v}[1]{\hat{#1}}$$</div>"),
    ];
    for table in tables {
        let settings = format!("macro-files = ['{}']", table.0);
        assert_expands(
            &[("a.md", r"$$\v{x} \R$$"), ("derivcheck.toml", &settings), table],
            r"\hat{x} \rho",
        );
    }
    let settings = ("derivcheck.toml", "macro-files = ['m.js']");
    assert_one_problem(&load_first(&[("a.md", ""), settings]), 1, "cannot read");
    assert_one_problem(&load_first(&[("a.md", ""), settings, ("m.js", "")]), 1, "no macro");
}
