use serde_json::json;

use super::editor::Editor;
use crate::site::{MENDED, Site, WRONG, post, steps};

pub const TYPO: [&str; 1] = ["refuted: - b^2"];
pub const NOTHING: [&str; 0] = [];
pub const KINDS: &str = "[symbols]\n'a, b' = \"real\"\n";

#[test]
fn unsaved_text_is_underlined_in_every_format() {
    let site = Site::with(&[("derivcheck.toml", KINDS), ("a.md", &post(MENDED))]);
    let notebook =
        json!({ "cells": [{ "cell_type": "markdown", "source": [format!("$${WRONG}$$")] }] });
    let mut editor = Editor::on(&site);
    for (name, text) in [
        ("a.md", post(WRONG)),
        ("new folder/é.qmd", post(WRONG).replace('\n', "\r\n")),
        ("a.Rmd", post(WRONG)),
        ("a.mdx", format!("\u{feff}$${WRONG}$$")),
        ("a.tex", format!("\\[ {WRONG} \\]")),
        ("a.rst", format!(".. math::\n\n   {WRONG}\n")),
        ("a.ipynb", notebook.to_string()),
        ("a.toml", steps(WRONG)),
    ] {
        editor.open(name, &text);
        assert_eq!(editor.underlines(name), TYPO, "{name}");
        editor.replace(name, "- b^2", "+ b^2");
        assert_eq!(editor.underlines(name), NOTHING, "{name}");
    }
}

#[test]
fn text_that_is_no_file_is_read_by_its_language() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    editor.open_as("untitled:Untitled-1", "markdown", &post(WRONG));
    assert_eq!(editor.underlines("untitled:Untitled-1"), TYPO);
}

#[test]
fn columns_are_in_the_encoding_that_was_agreed() {
    let site = Site::with(&[("derivcheck.toml", KINDS)]);
    for (encoding, column) in [("utf-16", 30), ("utf-8", 37)] {
        let capabilities = json!({ "general": { "positionEncodings": [encoding] } });
        let mut editor = Editor::with(&site, capabilities, json!({ "typingPause": 0 }));
        editor.open("a.md", &format!("𝑥é数式 $${MENDED}$$"));
        editor.replace("a.md", "+ b^2", "- b^2");
        assert_eq!(editor.underlines("a.md"), TYPO);
        assert_eq!(editor.settled("a.md")[0]["range"]["start"]["character"], column);
    }
}

#[test]
fn what_check_passes_over_is_not_underlined() {
    let site = Site::with(&[("derivcheck.toml", "exclude = ['drafts']")]);
    let mut editor = Editor::on(&site);
    for (name, text) in
        [("drafts/a.md", post(WRONG)), ("Cargo.toml", "[package".into()), ("a.js", post(WRONG))]
    {
        editor.open(name, &text);
        assert_eq!(editor.underlines(name), NOTHING, "{name}");
    }
    site.write("derivcheck.toml", "");
    assert_eq!(editor.underlines("drafts/a.md"), TYPO);
}

#[test]
fn a_macro_file_is_followed_on_disk_without_being_asked() {
    let settings = format!("macro-files = ['macros.sty']\n{KINDS}");
    let site = Site::with(&[("derivcheck.toml", &settings), ("macros.sty", r"\def\two{2}")]);
    let mut editor = Editor::on(&site);
    editor.open("a.md", r"$$(a + b)^2 = a^2 + \two ab + b^2$$");
    assert_eq!(editor.underlines("a.md"), NOTHING);
    site.write("macros.sty", r"\def\two{30}");
    editor.wait_for(|it| it["params"]["diagnostics"][0]["code"] == "refuted");
}

#[test]
fn an_unsaved_sidecar_counts_until_it_is_closed() {
    let site = Site::with(&[("a.md.derivcheck.toml", KINDS)]);
    let mut editor = Editor::on(&site);
    editor.open("a.md", "$$(a + b)^2 = a^2 + 2ab + b^2$$");
    editor.open("a.md.derivcheck.toml", KINDS);
    assert_eq!(editor.underlines("a.md"), NOTHING);
    editor.replace("a.md.derivcheck.toml", "real", "matrix(n, n)");
    assert_eq!(editor.settled("a.md")[0]["code"], "refuted");
    editor.close("a.md.derivcheck.toml");
    assert_eq!(editor.underlines("a.md"), NOTHING);
}

#[test]
fn a_fault_in_shared_settings_is_shown_there_once_until_nothing_needs_them() {
    let site = Site::with(&[("derivcheck.toml", "[symbols]\n'é' = \"rael\"\n")]);
    let mut editor = Editor::on(&site);
    let settings = editor.uri("derivcheck.toml");
    for name in ["a.md", "b.md"] {
        editor.open(name, &post(MENDED));
        editor.settled(name);
    }
    let [fault] = &editor.diagnostics[&settings][..] else { panic!("{:?}", editor.diagnostics) };
    assert_eq!(
        (&fault["code"], &fault["range"]["start"]["line"]),
        (&json!("bad-input"), &json!(1))
    );
    editor.close("a.md");
    editor.close("b.md");
    editor.settled("b.md");
    assert!(editor.diagnostics[&settings].is_empty());
}

#[test]
fn settings_can_be_changed_and_bad_ones_are_named() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    let change = |editor: &mut Editor, settings| {
        editor.tell("workspace/didChangeConfiguration", json!({ "settings": settings }));
    };
    editor.open("a.md", &post(crate::site::UNKNOWN));
    assert_eq!(editor.underlines("a.md"), NOTHING);
    change(&mut editor, json!({ "derivcheck": { "strict": true, "typingPause": 0 } }));
    assert_eq!(editor.settled("a.md")[0]["code"], "unchecked");
    change(&mut editor, json!({ "trials": 0 }));
    let warning = editor.wait_for(|it| it["method"] == "window/showMessage");
    assert!(warning["params"]["message"].as_str().unwrap().contains("`trials`"));
    assert_eq!(editor.settled("a.md").len(), 1);
}

#[test]
fn the_status_and_the_report_are_of_the_unsaved_text() {
    let site = Site::with(&[("a.md", "")]);
    let mut editor =
        Editor::with(&site, json!({ "experimental": { "derivcheckStatus": true } }), json!({}));
    editor.open("a.md", &format!("{}\n$$a + b = b + a$$", post(WRONG)));
    let status = &editor.wait_for(|it| it["method"] == "derivcheck/status")["params"];
    assert_eq!([&status["errors"], &status["links"], &status["holding"]], [1, 3, 1]);
    let report = editor.ask_at("derivcheck/report", "a.md", "");
    assert!(report.as_str().unwrap().contains("<math"));
}
