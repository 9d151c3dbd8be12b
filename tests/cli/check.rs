//! Exit statuses, the text report, and manners.

use crate::site::{RIGHT, Ran, Site, UNKNOWN, WRONG, post, steps};

#[test]
fn the_exit_status_follows_the_verdicts_and_the_flags() {
    let expecting = |math| steps(math) + "expect = \"fail\"\n";
    let assumed = r"\ln a^2 = 2 \ln a";
    let claimed = |lead| format!("{lead}\n<!-- derivcheck: claim -->\n$$p^2 \\le p$$\n");
    for (name, text, flags, status) in [
        ("a.md", claimed("Let $p$ be a real number."), "", 1),
        ("a.md", claimed("Let $p$ be a probability."), "", 0),
        ("a.toml", steps(RIGHT), "--strict --require-proof", 0),
        ("a.toml", steps(WRONG), "", 1),
        ("a.toml", steps("a = (b"), "", 1),
        ("a.toml", steps(UNKNOWN), "", 1),
        ("a.md", post(UNKNOWN), "", 0),
        ("a.md", post(UNKNOWN), "--strict", 1),
        ("a.toml", steps(assumed), "", 0),
        ("a.toml", steps(assumed), "--strict", 1),
        ("a.toml", steps(r"e^a \ge 1 + a + a^2/2 + a^3/6"), "", 0),
        ("a.toml", steps(r"e^a \ge 1 + a + a^2/2 + a^3/6"), "--require-proof", 1),
        ("a.toml", expecting(WRONG), "--strict", 0),
        ("a.toml", expecting(RIGHT), "", 1),
        ("a.toml", expecting(UNKNOWN), "", 1),
        ("a.toml", "[[step]\n".into(), "--allow-empty", 2),
        ("a.md", "No maths.\n".into(), "", 2),
        ("a.md", "No maths.\n".into(), "--allow-empty", 0),
        ("a.toml", steps(RIGHT), "--step other", 2),
        ("a.toml", steps(RIGHT), "--trials 0", 2),
        ("a.toml", steps(RIGHT), "--no-such-flag", 2),
    ] {
        let ran = Site::with(&[(name, &text)]).run(&format!("check {name} {flags}"));
        assert_eq!(ran.status, status, "{flags}\n{text}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn a_typo_is_reported_once_at_its_line_with_its_repair() {
    let ran = Site::with(&[("a.toml", &steps(WRONG))]).run("check a.toml").exits(1);
    assert_eq!(ran.out.matches("error[refuted]").count(), 1, "{}", ran.out);
    (ran.says("--> a.toml:5:").says(&format!("5 | math = '{WRONG}'")))
        .says("= left side: ")
        .says("= right side: ")
        .says("a^2 + 2ab + b^2 = (b + a)")
        .says("failed: 2 links in 1 file: 2 refuted, 0 not checked");
}

#[test]
fn the_printed_command_repeats_the_finding() {
    let site = Site::with(&[("a.toml", &steps(WRONG))]);
    let first = site.run("check --seed 7 --trials 40").out;
    let command = first.lines().find_map(|line| line.split_once("repeat: derivcheck ")).unwrap().1;
    assert_eq!(command, "check a.toml --step only --seed 7 --trials 40");
    assert_eq!(site.run(command).out, first);
}

#[test]
fn a_bad_file_hides_no_other() {
    let site = Site::with(&[("a.toml", "\n[[step]\n"), ("b.toml", &steps(RIGHT))]);
    let ran = site.run("check missing.md a.toml b.toml --format json").exits(2);
    assert_eq!(ran.files(), ["b.toml"]);
    let errors = &ran.json()["errors"];
    assert_eq!(errors[0]["file"], "missing.md");
    assert_eq!((&errors[1]["file"], &errors[1]["line"]), (&"a.toml".into(), &2.into()));
}

#[test]
fn what_was_not_checked_is_counted_and_explained_on_request() {
    let site = Site::with(&[("a.md", &post(UNKNOWN))]);
    assert!(!site.run("check").says("1 not checked").out.contains("mystery"));
    site.run("check --verbose").says("a.md:6:").says(r"\mystery");
    assert_eq!(site.run("check --quiet").exits(0).out, "");
    site.run("check --quiet --strict").exits(1).says("error[unchecked]");
}

#[test]
fn an_assumption_is_shown_though_the_run_passes() {
    let site = Site::with(&[("a.toml", &steps(r"\ln a^2 = 2 \ln a"))]);
    site.run("check").exits(0).says("warning[assumed]").says("1 true under an assumption");
}

#[test]
fn a_long_line_is_trimmed_but_its_column_is_true() {
    let text = post(WRONG).replace("\n$$", &format!("\n{} $$", "長".repeat(400)));
    let ran = Site::with(&[("a.md", &text)]).run("check").exits(1).says("--> a.md:6:4");
    assert!(ran.out.lines().all(|line| line.chars().count() < 160), "{}", ran.out);
}

#[test]
fn output_does_not_depend_on_threads() {
    let site = Site::with(&[]);
    for (nth, math) in [WRONG, RIGHT, UNKNOWN].iter().cycle().take(6).enumerate() {
        site.write(&format!("{nth}.toml"), steps(math));
    }
    let [one, many] = ["1", "5"].map(|threads| {
        let mut command = site.command(&["check", "--format", "json"]);
        Ran::of(command.env("RAYON_NUM_THREADS", threads), "").exits(1).out
    });
    assert_eq!(one, many);
}

#[test]
fn colour_must_be_forced_off_a_terminal_and_no_color_wins() {
    let site = Site::with(&[("a.toml", &steps(WRONG))]);
    let coloured = |variables: &[&str]| {
        let mut command = site.command(&["check"]);
        Ran::of(command.envs(variables.iter().map(|name| (name, "1"))), "").out.contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let site = Site::with(&[("a.toml", &steps(WRONG))]);
    for (arguments, status) in [(["check", "a.toml"], 1), (["completions", "bash"], 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Ran::of(site.command(&arguments).stdout(writer), "").exits(status).err, "");
    }
}

#[test]
fn messages_speak_in_the_authors_terms() {
    let site = Site::with(&[]);
    let check = |math: &str| {
        let kinds = ["--let", "x: vector(D)", "--let", "A: symmetric(D)", "--let", "a, b: real"];
        crate::site::Ran::of(site.command(&["eq", math]).args(kinds), "")
    };
    check(r"\int \exp(-\frac12 x^\top A x) dx = (2\pi)^{D/2} |A|^{-1/2}")
        .says("`A` is positive definite");
    check(r"\cos a b = b \cos a + 1").exits(1).says(r"`\cos` takes the product");
    check(r"\sum_{n=1}^3 \ln(-n^2 - a^2) = 0").exits(1).says("i^2");
}

#[test]
fn a_kept_result_serves_only_while_nothing_that_it_rests_on_changes() {
    let site = Site::with(&[("a.md", "$$(a + \\b)^2 = a^2 + 2ab + b^2$$\n")]);
    let report = |flags: &[&str]| {
        let mut command = site.command(&[&["check", "a.md", "--format", "json"], flags].concat());
        command.env("DERIVCHECK_CACHE_DIR", site.path("kept")).output().unwrap().stdout
    };
    let entries =
        || std::fs::read_dir(site.path("kept/derivcheck")).into_iter().flatten().flatten();
    let mut reports = Vec::new();
    for body in ["b", "-b"] {
        site.write("derivcheck.toml", format!("[macros]\n'\\b' = '{body}'\n"));
        let fresh = report(&["--no-cache"]);
        assert_eq!(entries().count(), reports.len());
        assert_eq!([report(&[]), report(&[])], [fresh.clone(), fresh.clone()]);
        let entry = entries().next().unwrap().path();
        let kept = std::fs::read_to_string(&entry).ok();
        std::fs::write(&entry, kept.unwrap_or_default().replace("sides", "ideas") + "x").unwrap();
        assert_eq!(report(&[]), fresh);
        reports.push(fresh);
    }
    assert_ne!(reports[0], reports[1]);
}

#[test]
fn a_lint_is_named_and_the_nearest_setting_switches_it() {
    let slip = "$$r = \\sum_{i=1}^d |g_k|$$\n";
    let site = Site::with(&[("a.md", slip)]);
    site.run("check a.md").exits(0).says("warning[suspect/unused-index]");
    site.run("check a.md --format html").says("<dt>Lint</dt>");
    site.write("derivcheck.toml", "[lints]\nunused-index = false\nunbound-index = false\n");
    site.run("check a.md --strict").exits(0);
    site.write("a.md", format!("<!-- derivcheck: lints = {{ unused-index = true }} -->\n\n{slip}"));
    site.run("check a.md --strict").exits(1);
    site.run("check a.md --fix --unsafe-fixes").exits(0);
    assert!(site.read("a.md").contains("|g_i|"));
    site.write("derivcheck.toml", "[lints]\nunused-indx = false\n");
    site.run("check a.md").exits(2).says("did you mean `unused-index`?");
    site.write("derivcheck.toml", "[lints]\nunused-index = 0\n");
    site.run("check a.md").exits(2).says("expected `true` or `false`");
}

#[test]
fn a_pass_says_what_went_unjudged_and_the_likeliest_slip_is_listed_first() {
    let site = Site::with(&[("a.md", &post(RIGHT)), ("b.md", &post(UNKNOWN))]);
    site.run("check a.md").says("passed: 1 link");
    site.run("check b.md").exits(0).says("passed, but 1 claim went unjudged: 1 link");
    site.write("c.md", "Suppose that\n\n$$u^2 + v^2 = 1$$\n");
    let listed =
        site.run("check b.md c.md --show unchecked").says("2 possible claims went unjudged");
    assert!(listed.out.starts_with("c.md:3:") && listed.out.contains("\nb.md:"), "{}", listed.out);
}

#[test]
fn a_hypothesis_that_is_malformed_or_never_met_is_an_error_at_its_place() {
    for (assumed, said) in [
        (r"'a + 1'", "needs a relation"),
        (r"'a \le (1'", "never closed"),
        (r"'q > 0'", "`q`"),
        (r"'a > 0 \quad \forall a'", "a quantifier goes first"),
        (r"'a = v'", "shapes differ"),
        (r"'a > 1', 'a < 0'", "together with `a > 1`"),
        (r"'a^2 = -1'", "no values of these kinds"),
    ] {
        let symbols = "[symbols]\na = 'real'\nv = 'vector(D)'";
        let text = format!("assume = [{assumed}]\n{symbols}\n[[step]]\nid = 's'\nmath = 'a = a'");
        Site::with(&[("a.toml", &text)]).run("check a.toml").exits(2).says("a.toml:1:").says(said);
    }
}

#[test]
fn eq_takes_hypotheses_and_never_judges_beyond_them() {
    let site = Site::with(&[]);
    let check = |math: &str, assumed: &str| {
        let arguments = ["eq", math, "--let", "a: real", "--assume", assumed];
        crate::site::Ran::of(&mut site.command(&arguments), "")
    };
    check(r"a^2 \le a", r"a \in [0, 1]").exits(0).says("proved");
    check(r"a^2 < a", r"a \in (0, 1)").exits(0).says("proved");
    check(r"a^2 < a", r"0 < a \le 1").exits(1).says("a = 1");
    check("a = 0", r"\exp(a) + a = 1").exits(1).says("trials cannot cover");
    check("a = 5", "a^2 < 0").exits(2).says("no values");
}

#[test]
fn the_hypothesis_that_is_offered_settles_its_link() {
    let rows = [
        (r"t (t + s) &= t^2 + t s \\ &\le t + t s", r"assume = ['0 \le t \le 1']"),
        (r"2 f(\frac{a + b}{2}) &= 2 f(\frac{b + a}{2}) \\ &\le f(a) + f(b)", r#"= "convex""#),
    ];
    for (chain, offered) in rows {
        let post = format!("$$\\begin{{aligned}} {chain} \\end{{aligned}}$$\n");
        let ran = Site::with(&[("a.md", &post)]).run("check a.md --show unchecked").says(offered);
        let directive = &ran.out[ran.out.find("<!--").unwrap()..ran.out.find("-->").unwrap() + 3];
        Site::with(&[("a.md", &format!("{directive}\n{post}"))])
            .run("check a.md --strict")
            .exits(0);
    }
}

#[test]
fn a_lone_inequality_is_offered_what_settles_it() {
    let posts = [
        (r"$$2 f(\frac{a + b}{2}) \le f(a) + f(b)$$", r#"= "convex""#, 0),
        (r"$$a^2 + b \le 3$$", "derivcheck: claim", 1),
    ];
    for (post, offered, status) in posts {
        let ran = Site::with(&[("a.md", post)]).run("check a.md --show unchecked").says(offered);
        let directive = &ran.out[ran.out.find("<!--").unwrap()..ran.out.find("-->").unwrap() + 3];
        let settled = Site::with(&[("a.md", &format!("{directive}\n{post}"))]).run("check a.md");
        assert!(!settled.exits(status).out.contains("unjudged"));
    }
}

#[test]
fn scalars_are_offered_only_if_declaring_them_settles_the_link() {
    let post = "$$A B C = C B A$$";
    Site::with(&[("a.md", post)]).run("check a.md --show unchecked").says("'A' = \"real\"");
    let post =
        "$X$ と $Y$ は互いに独立であるとする。このとき\n$$V[aX - bY] = a^2 V[X] + b^2 V[Y]$$";
    let ran = Site::with(&[("a.md", post)]).run("check a.md --show unchecked").says("scalars");
    assert!(!ran.out.contains("to check it"));
}
