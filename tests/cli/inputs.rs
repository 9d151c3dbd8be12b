//! Which files are checked.

use crate::site::{RIGHT, Ran, Site, WRONG, post, steps};

const CARGO: &str = "[package]\nname = \"blog\"\n";

#[test]
fn a_folder_is_searched_in_order_for_what_is_ours() {
    let (right, wrong) = (post(RIGHT), post(WRONG));
    let site = Site::with(&[
        ("b/post.MD", &right),
        ("a/式 1.md", &right),
        ("steps.toml", &steps(RIGHT)),
        ("Cargo.toml", CARGO),
        ("notes.txt", &wrong),
        (".gitignore", "built/\n"),
        ("built/post.md", &wrong),
        (".hidden/post.md", &wrong),
        ("node_modules/post.md", &wrong),
        ("derivcheck.toml", "exclude = [\"drafts/**\"]\n"),
        ("drafts/post.md", &wrong),
    ]);
    let files = |line: &str| site.run(&format!("check --format json {line}")).files();
    assert_eq!(files(""), ["a/式 1.md", "b/post.MD", "steps.toml"]);
    assert_eq!(files("./b steps.toml b/post.MD"), ["./b/post.MD", "steps.toml"]);
    assert_eq!(files("notes.txt built/post.md"), ["notes.txt", "built/post.md"]);
}

#[test]
fn what_a_hook_names_beside_our_files_fails_no_commit() {
    let site = Site::with(&[
        ("Cargo.toml", CARGO),
        ("template.toml", "{{ not toml }}"),
        ("README.md", "It costs $5, or $6.\n"),
        ("derivcheck.toml", "exclude = [\"drafts/**\"]\n"),
        ("drafts/post.md", &post(WRONG)),
    ]);
    let names = "Cargo.toml template.toml README.md derivcheck.toml drafts/post.md";
    site.run(&format!("check --allow-empty {names}")).exits(0);
    site.run("check drafts/post.md").exits(2).says("excludes it").says("nothing to check");
}

#[test]
fn naming_a_sidecar_checks_its_document() {
    let site = Site::with(&[("a.md", &post(WRONG)), ("a.md.derivcheck.toml", "")]);
    assert_eq!(site.run("check a.md.derivcheck.toml --format json").exits(1).files(), ["a.md"]);
}

#[test]
fn standard_input_may_be_a_document_or_a_step_file() {
    let site = Site::with(&[]);
    site.pipe("check -", &post(WRONG)).exits(1).says("--> <stdin>:6:");
    site.pipe("check -", &steps(RIGHT)).exits(0);
    site.pipe("check - --stdin-filename a.md", &post(WRONG)).says("--> a.md:6:");
    site.run("check - --fix").exits(2).says("standard input");
}

#[cfg(unix)]
#[test]
fn a_loop_of_symbolic_links_ends_with_a_message() {
    let site = Site::with(&[("a.md", &post(RIGHT))]);
    std::os::unix::fs::symlink(".", site.path("again")).unwrap();
    site.run("check").exits(0).says("again: a symbolic link").says("1 link in 1 file");
    std::os::unix::fs::symlink("b.md", site.path("b.md")).unwrap();
    site.run("check").exits(2).says("b.md: ").says("1 link in 1 file");
}

#[test]
fn the_report_never_overwrites_an_input() {
    let site = Site::with(&[("a.md", &post(RIGHT))]);
    site.run("check --output ./a.md").exits(2).says("is an input");
    std::fs::hard_link(site.path("a.md"), site.path("report.txt")).unwrap();
    site.run("check --output report.txt").exits(2).says("is an input");
    assert_eq!(site.read("a.md"), post(RIGHT));
}

#[test]
fn a_file_whose_name_starts_with_a_dash_is_no_flag() {
    let site = Site::with(&[("-notes.md", &post(WRONG))]);
    site.run("check --allow-empty -notes.md").exits(1).says("-notes.md:6");
    site.run("check --allow-empty -absent.md").exits(2).says("unexpected argument");
}

#[test]
fn annotations_name_files_from_the_repositorys_root() {
    let site = Site::with(&[("blog/.git/HEAD", ""), ("blog/posts/a.md", &post(WRONG))]);
    for folder in ["", "blog", "blog/posts"] {
        let mut command = site.command(&["check", "--format", "github"]);
        command.current_dir(site.path(folder)).env("GITHUB_WORKSPACE", site.path(""));
        Ran::of(&mut command, "").exits(1).says("file=posts/a.md,");
    }
}

#[test]
fn empty_notebooks_pass_and_those_of_format_3_are_read() {
    let cell = serde_json::json!({"cell_type": "markdown", "source": [format!("$${RIGHT}$$")]});
    let old = serde_json::json!({"nbformat": 3, "worksheets": [{"cells": [cell]}]});
    let site = Site::with(&[("new.ipynb", ""), ("old.ipynb", &old.to_string())]);
    site.run("check --allow-empty new.ipynb").exits(0);
    site.run("check").exits(0).says("1 proved");
}
