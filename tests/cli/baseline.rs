//! `--baseline`.

use crate::site::{RIGHT, Ran, Site, WRONG, post};

const CHECK: &str = "check --baseline known.json";
const UPDATE: &str = "check --baseline known.json --update-baseline";

#[test]
fn a_known_finding_may_move_but_a_new_one_fails() {
    let site = Site::with(&[("posts/a.md", &post(WRONG))]);
    site.run(CHECK).exits(2).says("--update-baseline");
    site.run(UPDATE).exits(0);

    let moved = format!("A new paragraph.\n\n{}", post(&WRONG.replace(" + ", "\n+")));
    site.write("posts/a.md", &moved);
    site.run(CHECK).exits(0).says("2 in the baseline");
    let mut from_below = site.command(&["check", "--baseline", "../known.json"]);
    Ran::of(from_below.current_dir(site.path("posts")), "").exits(0);

    site.write("posts/a.md", format!("{moved}\n$${WRONG}$$\n"));
    site.run(CHECK).exits(1).says("2 in the baseline").says("error[refuted]");
}

#[test]
fn updating_some_files_keeps_what_is_known_of_the_others() {
    let site = Site::with(&[("a.md", &post(WRONG)), ("b.md", &post(WRONG))]);
    site.run(UPDATE).says("4 findings");
    site.write("a.md", post(RIGHT));
    site.run(&format!("{UPDATE} a.md")).says("2 findings");
    site.run(CHECK).exits(0);
    std::fs::remove_file(site.path("b.md")).unwrap();
    site.run(UPDATE).says("0 findings");
}

#[test]
fn version_1_is_read() {
    let known = r#"{"version": 1, "findings": [
        {"file": "a.md", "rule": "refuted", "formula": "(a + b)^2 = a^2 + 2ab - b^2"},
        {"file": "a.md", "rule": "refuted", "formula": "a^2 + 2ab - b^2 = (b + a)(a + b)"}]}"#;
    Site::with(&[("a.md", &post(WRONG)), ("known.json", known)]).run(CHECK).exits(0);
}

#[test]
fn another_file_is_never_taken_for_a_baseline() {
    for (text, cause) in
        [(r#"{"version": 2}"#, "version is 2"), ("# Notes", "not a usable baseline")]
    {
        let site = Site::with(&[("a.md", &post(WRONG)), ("known.json", text)]);
        site.run(UPDATE).exits(2).says(cause);
        assert_eq!(site.read("known.json"), text);
    }
}
