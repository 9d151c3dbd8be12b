use serde_json::json;

use super::diagnostics::{NOTHING, TYPO};
use super::editor::Editor;
use crate::site::{MENDED, Site, WRONG, post};

/// With a pause that never comes, however slow the machine.
fn hurried(site: &Site) -> Editor<'_> {
    Editor::with(site, json!({}), json!({ "typingPause": 3_600_000 }))
}

#[test]
fn nothing_flashes_while_a_formula_is_typed_and_older_underlines_stay() {
    let site = Site::with(&[]);
    let mut editor = hurried(&site);
    editor.open("a.md", &format!("{}\n$$ $$\n", post(WRONG)));
    assert_eq!(editor.underlines("a.md"), TYPO);
    let start = editor.find("a.md", "$$ $$").start + 2;
    for (index, key) in r"\frac{(a - b)^2}{2} = \frac{a^2 + b^2}{2} - ab".char_indices() {
        editor.splice("a.md", start + index..start + index, &key.to_string());
        assert_eq!(editor.underlines("a.md"), TYPO, "{}", editor.text("a.md"));
    }
}

#[test]
fn a_finished_edit_is_judged_at_once() {
    let site = Site::with(&[]);
    let mut editor = hurried(&site);
    editor.open("a.md", &post(MENDED));
    editor.replace("a.md", "+ b^2", "- b^2");
    assert_eq!(editor.underlines("a.md"), TYPO);
    editor.replace("a.md", "- b^2", "+ b^2");
    assert_eq!(editor.underlines("a.md"), NOTHING);
}

#[test]
fn what_was_kept_back_is_shown_on_saving() {
    let site = Site::with(&[]);
    let mut editor = hurried(&site);
    editor.open("a.md", &post(MENDED));
    editor.replace("a.md", "2ab", "(2ab");
    assert_eq!(editor.underlines("a.md"), NOTHING);
    editor.tell("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri("a.md") } }));
    assert_eq!(editor.settled("a.md")[0]["code"], "invalid");
}

#[test]
fn what_was_kept_back_is_shown_after_the_pause() {
    let site = Site::with(&[]);
    let mut editor = Editor::with(&site, json!({}), json!({}));
    editor.open("a.md", &post(MENDED));
    editor.replace("a.md", "2ab", "(2ab");
    editor.wait_for(|it| it["params"]["diagnostics"][0]["code"] == "invalid");
}
