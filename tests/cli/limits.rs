//! What is past a limit is refused by name, and costs only itself.

use crate::site::{RIGHT, Ran, Site, post, steps};

const SYMBOLS: &str = "[symbols]\n'a, b' = 'real'\n'A, B' = 'matrix(M, M)'\nv = 'vector(M)'\n";

/// On Linux, with the address space cut to 2 GB.
fn run(site: &Site, line: &str) -> Ran {
    if !cfg!(target_os = "linux") {
        return site.run(line);
    }
    let script = format!("ulimit -v 2000000 && exec \"$0\" {line}");
    let mut shell = site.program("sh", &["-c", &script, env!("CARGO_BIN_EXE_derivcheck")]);
    Ran::of(shell.env("RAYON_NUM_THREADS", "2"), "")
}

/// Checks `side = a + b` and then a true link, as a step file and as a document.
#[track_caller]
fn assert_refused(side: &str, tables: &str, limit: &str) {
    let (tables, formula) = (format!("{SYMBOLS}{tables}"), format!("{side} = a + b"));
    let step = |id, math| format!("[[step]]\nid = '{id}'\nmath = '{math}'\n");
    let site = Site::with(&[
        ("a.toml", &(tables.clone() + &step("past", &*formula) + &step("right", RIGHT))),
        ("a.md", &format!("<!-- derivcheck\n{tables}-->\n\n$${formula}$$\n\n$${RIGHT}$$\n")),
    ]);
    for (file, status) in [("a.toml", 1), ("a.md", 0)] {
        let ran = run(&site, &format!("check {file} --trials 16")).exits(status);
        ran.says(limit).says("2 links in 1 file: 1 proved, 1 not checked");
    }
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}a{}", open.repeat(depth), close.repeat(depth))
}

/// A table of `length` entries, each made by `entry` from its own number and the one before.
fn ladder(first: &str, length: usize, entry: fn(usize, usize) -> String) -> String {
    (1..=length).fold(format!("{first}\n"), |table, nth| table + &entry(nth, nth - 1) + "\n")
}

#[test]
fn length_and_nesting() {
    assert_refused(&nested("(", "", 100_000), "", "length limit");
    for (open, close) in [("(", ""), ("{", "}"), ("a^{", "}"), (r"\frac{1}{", "}"), (r"\sqrt ", "")]
    {
        assert_refused(&nested(open, close, 2000), "", "nesting limit");
    }
    assert_refused(&nested(r"\ln ", "", 2000), "", "limit of 200 levels");
    assert_refused(&format!("{}|", "|a".repeat(99)), "", "limit of 96 bars");
}

#[test]
fn macros() {
    assert_refused(r"\loop", "[macros]\nloop = '\\loop'\n", "macro expansion limit");
    let doubling = ladder("[macros]\nm = 'a'", 40, |nth, last| {
        format!(r"m{} = '\m{1} \m{1}'", "m".repeat(nth), "m".repeat(last))
    });
    assert_refused(&format!(r"\{}", "m".repeat(41)), &doubling, "macro expansion limit");
}

#[test]
fn definitions() {
    let long = ladder("[define]\n'c_{0}' = 'a'", 100, |nth, last| {
        format!("'c_{{{nth}}}' = 'c_{{{last}}} + 1'")
    });
    assert_refused("2 c_{100}", &long, "past the limit");
    let products = ladder("[define]\n'C_{0}' = 'A'", 40, |nth, last| {
        format!(r"'C_{{{nth}}}' = 'C_{{{last}}} \otimes C_{{{last}}}'")
    });
    assert_refused(r"\det C_{40}", &products, "limit of 12 factors");
}

#[test]
fn a_definition_that_is_used_twice_is_read_once() {
    let doubling = ladder("[define]\n'c_{0}' = 'a'", 40, |nth, last| {
        format!("'c_{{{nth}}}' = 'c_{{{last}}} + c_{{{last}}}'")
    });
    let site = Site::with(&[("a.toml", &(doubling + &steps("c_{40} = 2^{40} a")))]);
    run(&site, "check --trials 16").exits(0);
}

#[test]
fn numbers_sums_and_sizes() {
    assert_refused("9^{9^{9^9}}", "", "limit on exponents");
    assert_refused(&format!("{} a", "9".repeat(1000)), "", "limit of 300 digits");
    assert_refused(r"\sum_{n=1}^{10^{12}} \sin(n a)", "", "limit on terms in sums");
    let sums: String =
        ('i'..='t').map(|index| format!(r"\sum_{{{index}=1}}^M v_{index} ")).collect();
    assert_refused(&sums, "", "nested past the limit");
    assert_refused(r"\det(AB)", "[sizes]\nM = 100000\n", "limit on matrix size");
}

#[test]
fn files_that_are_no_text_or_too_large() {
    let site = Site::with(&[("right.md", &post(RIGHT))]);
    site.write("picture.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0");
    site.write("large.md", vec![b'a'; 9 << 20]);
    let ran = run(&site, "check").exits(2);
    ran.says("picture.md: this is a binary file").says("limit on file size").says("1 proved");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_never_opened() {
    let site = Site::with(&[
        ("a.tex", &format!(r"\input{{pipe}} \[{RIGHT}\]")),
        ("b.toml", &format!("include = ['pipe.tex']\n{}", steps(RIGHT))),
        ("c/derivcheck.toml", "macro-files = ['../pipe.tex']"),
        ("c/c.md", &post(RIGHT)),
    ]);
    Ran::of(&mut site.program("mkfifo", &["pipe.tex"]), "").exits(0);
    let ran = run(&site, "check").exits(2).says("3 proved");
    assert_eq!(ran.out.matches("not a regular file").count(), 4, "{}", ran.out);
    run(&site, "check a.tex --baseline pipe.tex").exits(2).says("not a regular file");
}
