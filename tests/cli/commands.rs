//! The commands beside `check`.

use crate::site::{RIGHT, Ran, Site, UNKNOWN, steps};

#[test]
fn eq_succeeds_only_for_a_formula_that_holds() {
    let site = Site::with(&[]);
    for (arguments, status, said) in [
        (&["-(a - b) = b - a"][..], 0, "proved"),
        (&[r"(AB)^\top = BA", "--let", "A, B: spd(M)"], 0, "proved"),
        (&["AB = BA", "--let", "A, B: spd(M)"], 1, "error[refuted]"),
        (&[r"\mathbf{A} \mathbf{B} = \mathbf{B} \mathbf{A}"], 1, "failed"),
        (&[r"S^\top = S", "--let", "X: matrix(N, M)", "--let", r"S = X^\top X"], 0, "proved"),
        (&[UNKNOWN], 1, r"\mystery"),
        (&["A = A", "--let", "A: spdd(M)"], 2, "spd"),
        (&["a + b"], 2, "no relation"),
        (&["y = x + 1", "--let", "x, y: real"], 1, "the sides differ"),
    ] {
        Ran::of(site.command(&["eq"]).args(arguments), "").exits(status).says(said);
    }
}

#[test]
fn show_gives_the_kinds_and_refuses_an_unknown_step() {
    let site = Site::with(&[("a.toml", &steps(RIGHT))]);
    site.run("show a.toml only").exits(0).says("real");
    site.run("show a.toml other").exits(2).says("other");
}

#[test]
fn mutate_counts_the_typos_that_it_plants() {
    let site = Site::with(&[("a.toml", &steps(RIGHT)), ("b.toml", &steps(UNKNOWN))]);
    let out = site.run("mutate a.toml").exits(0).says(" 0 survived").out;
    assert!(!out.contains(" 0 caught"), "{out}");
    site.run("mutate b.toml").exits(2).says("nothing to mutate");
}

#[test]
fn init_writes_a_sidecar_that_works_and_never_overwrites_one() {
    let post = r"$$(\mathbf{A} \mathbf{x})^\top = \mathbf{x}^\top \mathbf{A}^\top$$";
    let site = Site::with(&[("a.md", post), ("a.toml", &steps(RIGHT))]);
    site.run("init a.md").exits(0);
    assert!(site.read("a.md.derivcheck.toml").contains("matrix("));
    site.run("check a.md --strict").exits(0);

    site.write("a.md.derivcheck.toml", "# corrected\n");
    site.run("init a.md").exits(2).says("exists already");
    assert_eq!(site.read("a.md.derivcheck.toml"), "# corrected\n");
    site.run("init a.toml").exits(2).says("step file");
}

#[test]
fn help_version_and_completions() {
    let site = Site::with(&[]);
    site.run("--help").exits(0).says("Examples:");
    site.run("--version").exits(0).says(env!("CARGO_PKG_VERSION"));
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        site.run(&format!("completions {shell}")).exits(0).says("update-baseline");
    }
}

#[test]
fn the_manual_names_every_flag() {
    let manual = include_str!("../../docs/command-line.md");
    for command in ["check", "eq", "show", "mutate", "init"] {
        let help = Site::with(&[]).run(&format!("{command} --help")).exits(0).out;
        for flag in help.split_whitespace().filter(|word| word.starts_with("--")) {
            assert!(manual.contains(flag.trim_end_matches(',')), "{command} {flag}");
        }
    }
}

#[test]
fn the_readme_shows_the_real_output() {
    let site = Site::with(&[("examples/post.md", include_str!("../../examples/post.md"))]);
    let readme = include_str!("../../README.md");
    let (_, shown) = readme.split_once("$ derivcheck check examples/post.md\n").unwrap();
    let (shown, _) = shown.split_once("```").unwrap();
    assert!(shown.contains("suspect"));
    site.run("check examples/post.md").exits(0).says(shown);
}

#[test]
fn a_written_sidecar_spoils_no_link() {
    let post = r"$$\mathbf{w}^\top \mathbf{x} = \sum_{i=1}^M w_i x_i$$
        $$\sum_{i=1}^M (w_i + 1) = M + \sum_{i=1}^M w_i$$
        $$(\mathbf{w} + \mathbf{x})^\top \mathbf{x} = \mathbf{w}^\top \mathbf{x} + \mathbf{x}^\top \mathbf{x}$$";
    let site = Site::with(&[("post.md", post)]);
    site.run("init post.md").exits(0);
    site.run("check --strict post.md").exits(0);
}
