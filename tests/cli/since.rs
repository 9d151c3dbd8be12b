//! `--since`.

use serde_json::{Value, json};

use crate::site::{RIGHT, Ran, Site, WRONG, post, steps};

const SINCE: &str = "check --since HEAD";
const CHAIN: &str = r"Expanding,

$$
\begin{aligned}
(a + b)^3 &= (a + b)(a + b)^2 \\
&= (a + b)(a^2 + 2ab + b^2) \\
&= a^3 + 3a^2 b + 3a b^2 + b^3
\end{aligned}
$$
";
const DEFINED: &str = "Let\n\n$$s = u + 2v$$\n\nThen\n\n$$(s + v)^2 = u^2 + 6uv + 9v^2$$\n\nand\n\n$$(s - v)^2 = u^2 + 2uv + v^2$$\n";

const USED: &str = "Let\n\n$$s = u + 2v$$\n\nThen\n\n$$s + u = 2u + 2v$$\n";

fn git(site: &Site, line: &str) {
    let settings = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
    let words: Vec<_> = settings.split(' ').chain(line.split(' ')).collect();
    let mut command = site.program("git", &words);
    Ran::of(command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE"), "").exits(0);
}

fn committed(files: &[(&str, &str)]) -> Site {
    let site = Site::with(files);
    ["init", "add .", "commit --message first"].iter().for_each(|line| git(&site, line));
    site
}

fn edited(before: &str, after: &str) -> Site {
    let site = committed(&[("a.md", before)]);
    site.write("a.md", after);
    site
}

fn edit(site: &Site, name: &str, old: &str, new: &str) {
    assert!(site.read(name).contains(old), "{old}");
    site.write(name, site.read(name).replace(old, new));
}

fn report(site: &Site) -> Value {
    site.run(&format!("{SINCE} --format json")).json()
}

fn with_rule<'a>(report: &'a Value, rule: &str) -> Vec<&'a Value> {
    report["results"].as_array().unwrap().iter().filter(|it| it["rule"] == rule).collect()
}

#[test]
fn a_typo_fails_once_and_shows_what_the_line_was() {
    let site = edited(CHAIN, &CHAIN.replace("+ 2ab", "- 2ab"));
    site.run("check").exits(0);
    let ran = site.run(SINCE).exits(1);
    assert_eq!(ran.out.matches("error[regressed]").count(), 1, "{}", ran.out);
    (ran.says("--> a.md:6:").says("= was: (a + b)(a + b)^2 = (a + b)(a^2 + 2ab + b^2)"))
        .says("= left side: ")
        .says("since HEAD: 0 links newly checked, 2 broken, 0 no longer checked");
}

#[test]
fn each_kind_of_harm_fails_and_the_old_text_is_the_repair() {
    let matrices = r"Let $X \in \mathbb{R}^{N \times M}$ and $w \in \mathbb{R}^M$.

$$(Xw)^T X w = w^T X^T X w$$
";
    for (before, old, new) in [
        (CHAIN, "3a b^2", "3a c^2"),
        (CHAIN, "3a^2 b + ", ""),
        (matrices, "X^T X", "X X"),
        ("$$x^T (A + A^T) x = x^T A x + x^T A^T x = 2 x^T A x$$\n", "2 x^T A x", "x^T A x"),
        ("Let\n\n$$s = u + 2v$$\n\nSo\n\n$$s = 2v + u$$\n", "2v + u", "2w + u"),
        ("$$(x + 1)(x - 1) + 1 - x^2 = 0$$\n", "- x^2", "- x"),
        ("$$e^x \\ge 1 + x$$\n", r"\ge", r"\le"),
    ] {
        let after = before.replace(old, new);
        let report = report(&edited(before, &after));
        let broken = with_rule(&report, "regressed");
        assert!(broken.first().is_some_and(|it| it["fails"] == true), "{after}\n{report:#}");
        let restores = |fix: &Value| {
            let mut text = after.clone();
            for edit in fix["edits"].as_array().unwrap().iter().rev() {
                let [start, end] = ["start", "end"].map(|it| edit[it].as_u64().unwrap() as usize);
                text.replace_range(start..end, edit["replacement"].as_str().unwrap());
            }
            text.replace(' ', "") == before.replace(' ', "")
        };
        assert!(broken[0]["fixes"].as_array().unwrap().iter().any(restores), "{report:#}");
    }
}

#[test]
fn a_link_that_became_an_equation_has_a_counterexample_and_is_restored_only_on_request() {
    let before = "Solve\n\n$$(x + 1)(x - 1) + 1 - x^2 = 0$$\n";
    let after = before.replace("- x^2", "- y");
    let site = edited(before, &after);
    assert!(with_rule(&report(&site), "regressed")[0]["counterexample"].is_object());
    site.run(&format!("{SINCE} --fix")).exits(1);
    assert_eq!(site.read("a.md"), after);
    site.run(&format!("{SINCE} --fix --unsafe-fixes")).exits(0);
    assert_eq!(site.read("a.md"), before);
}

#[test]
fn honest_edits_pass() {
    let row = "&= (a + b)(a^2 + 2ab + b^2) \\\\\n";
    for (before, after) in [
        (CHAIN, CHAIN.replace("b^", "y^").replace("b)", "y)").replace("b ", "y ")),
        (CHAIN, CHAIN.replace(" + ", "\n  + ")),
        (CHAIN, CHAIN.replace(row, "")),
        (CHAIN, CHAIN.replace(row, &format!("{row}&= (a + b)(a^2 + 2ab + c) \\\\\n"))),
        (CHAIN, "$$(a - b)^2 = a^2 - 2ab + b^2$$\n".into()),
        (CHAIN, format!("# A title\n\n{DEFINED}\n{CHAIN}")),
        (DEFINED, DEFINED.replace('s', "t_0")),
        (DEFINED, DEFINED.replace("(s + v)^2 = u^2 + 6uv", "(s + v)^2 = u^2 + 6vu")),
        ("$$2^{10} = 1024$$\n", "$$\\frac{2^{10}}{3} = 341.34$$\n".into()),
        (USED, USED.replace("s + u = 2u", r"s + \hat{u} = 2\hat{u}")),
        (DEFINED, DEFINED.replace("$$s = u + 2v$$", "it be so.")),
    ] {
        edited(before, &after).run(SINCE).exits(0).says(" 0 broken");
    }
}

#[test]
fn the_summary_counts_what_came_and_went() {
    let site = committed(&[("a.md", CHAIN), ("b.md", &post(RIGHT))]);
    std::fs::remove_file(site.path("a.md")).unwrap();
    site.write("c.md", DEFINED);
    let counts = json!({"since": "HEAD", "newly_checked": 2, "broken": 0, "no_longer_checked": 3});
    assert_eq!(report(&site)["change"], counts);
}

#[test]
fn a_link_that_can_no_longer_be_read_is_a_warning() {
    let site = edited(CHAIN, &CHAIN.replace("+ b^3", r"+ \cube{b}"));
    site.run(SINCE).exits(0).says("warning[no-longer-checked]").says("1 no longer checked");
    let restated = "Let\n\n$$s = u + 2v$$\n\nSo\n\n$$s = 2v + u$$\n";
    let site = edited(restated, &restated.replace("2v + u", r"\twice{v} + u"));
    site.run(SINCE).exits(0).says("warning[no-longer-checked]");
}

#[test]
fn links_are_followed_into_other_files() {
    let site = committed(&[("a.md", CHAIN), ("b.md", DEFINED)]);
    std::fs::remove_file(site.path("a.md")).unwrap();
    site.write("new/c.md", CHAIN);
    site.run(SINCE).exits(0).says("0 links newly checked, 0 broken, 0 no longer checked");
    edit(&site, "new/c.md", "+ 3a b^2", "- 3a b^2");
    site.run(&format!("{SINCE} new/c.md")).exits(1).says("error[regressed]");

    let site = committed(&[("a.md", &format!("{DEFINED}\n{CHAIN}")), ("b.md", "Later.\n\n")]);
    site.write("a.md", DEFINED);
    site.write("b.md", CHAIN.replace("+ 2ab", "+ ab"));
    site.run(SINCE).exits(1).says("--> b.md:6:");
}

#[test]
fn an_edited_definition_is_blamed_once() {
    let ran = edited(DEFINED, &DEFINED.replace("u + 2v", "u + 3v")).run(SINCE).exits(1);
    assert_eq!(ran.out.matches("error[").count(), 1, "{}", ran.out);
    ran.says("--> a.md:3:").says("was: s = u + 2v").says("2 links: a.md:7, a.md:11");
}

#[test]
fn an_edited_macro_is_blamed_once_for_all_files() {
    let site = committed(&[
        ("derivcheck.toml", "macro-files = ['m.sty']"),
        ("m.sty", "\\newcommand{\\two}{2}\n\\newcommand{\\twice}[1]{\\two #1}\n"),
        ("a.md", r"$$(a + b)^2 = a^2 + \twice{ab} + b^2$$"),
        ("b.md", r"$$(x - y)^2 = x^2 - \twice{xy} + y^2$$"),
    ]);
    edit(&site, "m.sty", "{2}", "{3}");
    let ran = site.run(SINCE).exits(1);
    assert_eq!(ran.out.matches("error[").count(), 1, "{}", ran.out);
    ran.says("--> m.sty:1:").says("2 links: a.md:1, b.md:1").says("`% derivcheck: changed`");
    site.write("m.sty", format!("% derivcheck: changed\n{}", site.read("m.sty")));
    site.run(SINCE).exits(0);
}

#[test]
fn the_settings_are_those_of_the_revision() {
    let sidecar = "a.md.derivcheck.toml";
    let site =
        committed(&[("a.md", r"$$\ln a^2 = 2 \ln a$$"), (sidecar, "[symbols]\na = 'positive'\n")]);
    edit(&site, sidecar, "positive", "real");
    site.run(SINCE).exits(1).says("needs a further assumption").says(&format!("--> {sidecar}:2:"));
}

#[test]
fn a_directive_lets_one_change_through() {
    const WAIVER: &str = "<!-- derivcheck: changed -->";
    let after = CHAIN.replace("+ b^3", "+ c^3");
    let site = edited(CHAIN, &after);
    site.run(SINCE).exits(1).says(WAIVER);
    site.write("a.md", format!("{WAIVER}\n\n$$x + x = 2x$$\n\n{after}"));
    site.run(SINCE).exits(1);
    site.write("a.md", format!("{WAIVER}\n\n{after}"));
    assert_eq!(report(&site)["warnings"], json!([]));
    site.run(SINCE).exits(0);

    git(&site, "commit --all --message second");
    edit(&site, "a.md", "(a + b)^3", "(a + b)^4");
    site.run(SINCE).exits(1);
    edit(&site, "a.md", "changed", "changed # again");
    site.run(SINCE).exits(0);
}

#[test]
fn a_directive_hides_no_other_typo() {
    const WAIVER: &str = "<!-- derivcheck: changed -->\n";
    let typo = CHAIN.replace("2ab", "3ab");
    let inline = "So $(a+b)^2 = a^2+2ab+b^2$.\n\nLater, $(x-y)^2 = x^2-2xy+y^2$.\n";
    let meant = format!("{WAIVER}{}", inline.replace("+b^2", "+c^2"));
    for (before, after, status) in [
        (CHAIN.into(), format!("Using derivcheck changed\nmy habits.\n\n{typo}"), 1),
        (format!("{WAIVER}$$x + x = 2x$$\n\n{CHAIN}"), format!("{WAIVER}{typo}"), 1),
        (format!("{WAIVER}{CHAIN}"), format!("{WAIVER}{WAIVER}{typo}"), 0),
        (inline.into(), meant.replace("2xy", "3xy"), 1),
        (inline.into(), meant, 0),
    ] {
        edited(&before, &after).run(SINCE).exits(status);
    }
}

#[test]
fn a_link_that_is_no_link_now_is_a_warning() {
    let before = format!("So $(a+b)^2 = a^2+2ab+b^2$ it is.\n\n{DEFINED}");
    for (old, new) in [("b^2$", "b^2"), ("= a^2", "- a^2")] {
        let ran = edited(&before, &before.replace(old, new)).run(SINCE).exits(0);
        ran.says("held, and is no longer read as a link").says("a.md:1:");
    }
    assert_eq!(report(&edited(&before, DEFINED))["warnings"], json!([]));
}

#[test]
fn another_assumption_fails_and_a_renamed_one_does_not() {
    let before = "Expanding,\n\n$$(A + B)^T = A + B^T$$\n";
    let site = edited(before, &before.replace("A + B^T", "A^T + B"));
    site.run(SINCE).exits(1).says("needs a further assumption");
    site.write("a.md", before.replace('A', "S").replace("S + B^T", "B^T + S"));
    site.run(SINCE).exits(0);
}

#[test]
fn a_shape_that_the_text_states_is_blamed() {
    let before = r"Let $X \in \mathbb{R}^{N \times M}$, $w \in \mathbb{R}^M$ and $y \in \mathbb{R}^N$.

$$y^T X w = w^T X^T y$$
";
    let site = edited(before, &before.replace(r"N \times M", r"M \times N"));
    site.run(SINCE).exits(1).says("error[regressed]").says("--> a.md:1:");
}

#[test]
fn a_chapter_is_not_refuted_for_want_of_a_definition() {
    let root =
        r"\documentclass{book} \begin{document} \input{a} \input{b} \input{c} \end{document}";
    let uses = r"\chapter{B} Expanding, \begin{align} (s+u)^2 + v^2 &= s^2 + 2su + u^2 + v^2 \\
        &= s(u+2v) + 2su + u^2 + v^2 \end{align}";
    for (earlier, settings) in
        [("", ""), (r"Let \[ s = u \] and then instead", "[symbols]\n'u, v, s' = 'real'\n")]
    {
        let site = Site::with(&[
            ("derivcheck.toml", settings),
            ("book.tex", root),
            ("a.tex", &format!(r"\chapter{{A}} {earlier} let \[ s = u + 2v \]")),
            ("b.tex", uses),
            ("c.tex", r"\chapter{C} Let \[ s = 3t \]"),
        ]);
        site.run("check").exits(0).says("1 true under an assumption");
    }
}

#[test]
fn nothing_that_fails_without_it_is_excused() {
    let site = committed(&[("a.md", &post(WRONG)), ("b.toml", &steps(RIGHT))]);
    site.run(SINCE).exits(1).says("error[refuted]");
    edit(&site, "b.toml", "2ab", "3ab");
    site.run(&format!("{SINCE} b.toml")).exits(1).says("error[regressed]");
    edit(&site, "b.toml", "[[step]]", "# derivcheck: changed\n[[step]]");
    site.run(&format!("{SINCE} b.toml")).exits(1).says("error[refuted]");
}

#[test]
fn every_format_carries_the_rule_and_the_summary() {
    let site = edited(CHAIN, &CHAIN.replace("+ b^3", "- b^3"));
    for format in ["text", "github", "sarif", "junit", "html"] {
        (site.run(&format!("{SINCE} --format {format}")).exits(1).says("regressed"))
            .says("this link held, and now")
            .says("0 links newly checked, 1 broken");
    }
    let mut command = site.command(&["check", "--since", "HEAD", "--format", "github"]);
    Ran::of(command.env("GITHUB_STEP_SUMMARY", "summary.log"), "").exits(1);
    assert!(site.read("summary.log").contains("\n    a.md:7:"), "{}", site.read("summary.log"));
}

#[test]
fn without_the_revision_there_is_one_message() {
    let (outside, empty) = (Site::with(&[("a.md", CHAIN)]), Site::with(&[("a.md", CHAIN)]));
    git(&empty, "init");
    let first = committed(&[("a.md", CHAIN)]);
    for (site, revision, cause) in [
        (&outside, "HEAD", ""),
        (&empty, "HEAD", "no commit yet"),
        (&first, "HEAD^", "the first commit"),
        (&first, "elsewhere", "no such commit"),
        (&first, "--all", "no such commit"),
    ] {
        let message = format!("with `{revision}`: ");
        let ran =
            site.run(&format!("check --since {revision}")).exits(2).says(&message).says(cause);
        assert_eq!((ran.out.len(), ran.err.lines().count()), (0, 1));
        site.run(&format!("check --try-since {revision}")).exits(0).says(&message).says("3 proved");
    }
}

#[cfg(unix)]
#[test]
fn symbolic_links_and_subfolders_are_read_as_they_were() {
    let site = Site::with(&[("texts/a.md", CHAIN), ("site/index.md", "Welcome.")]);
    std::os::unix::fs::symlink("../texts/a.md", site.path("site/a.md")).unwrap();
    ["init", "add .", "commit --message first"].iter().for_each(|line| git(&site, line));
    edit(&site, "texts/a.md", "+ b^3", "- b^3");
    let mut from_below = site.command(&["check", "--since", "HEAD"]);
    Ran::of(from_below.current_dir(site.path("site")), "").exits(1).says("error[regressed]");
}

#[test]
fn an_edit_of_a_book_costs_the_chapters_that_it_reaches() {
    let root = "\\documentclass{book}\n\\begin{document}\n\
        \\input{one}\n\\input{two}\n\\input{three}\n\\end{document}\n";
    let site = committed(&[
        ("book.tex", root),
        ("one.tex", "\\chapter{One} Take $u$.\nLet\n\\[ s = u + 2v \\]\n"),
        ("two.tex", "\\chapter{Two}\nSo\n\\[ (s + v)^2 = u^2 + 6uv + 9v^2 \\]\n"),
        ("three.tex", &format!("\\chapter{{Three}}\nAnd\n\\[ {RIGHT} \\]\n")),
    ]);
    let cache = Site::with(&[]);
    let check = |status: i32, entries: usize| {
        let mut command = site.command(&["check", "--since", "HEAD"]);
        let ran = Ran::of(command.env("DERIVCHECK_CACHE_DIR", cache.path("")), "").exits(status);
        assert_eq!(std::fs::read_dir(cache.path("derivcheck")).unwrap().count(), entries);
        ran
    };
    check(0, 4).says("3 links in 3 files: 1 proved, 1 true under an assumption, 1 defined");
    edit(&site, "two.tex", "6uv", "5uv");
    check(1, 5).says("--> two.tex:3:");
    git(&site, "checkout .");
    edit(&site, "one.tex", "2v", "3v");
    check(1, 7).says("--> one.tex:3:");

    // An edit above the borrowed formula moves its bytes, and costs no other chapter.
    edit(&site, "one.tex", "Take", "To begin with, take");
    check(1, 8).says("--> one.tex:3:");
    let mut cached = site.command(&["check", "--format", "json"]);
    let cached = Ran::of(cached.env("DERIVCHECK_CACHE_DIR", cache.path("")), "").json();
    assert_eq!(cached, site.run("check --format json --no-cache").json());
}
