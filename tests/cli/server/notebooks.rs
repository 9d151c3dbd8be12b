use serde_json::{Value, json};

use super::diagnostics::{KINDS, NOTHING, TYPO};
use super::editor::Editor;
use super::hover::hover;
use crate::site::{MENDED, Site, WRONG};

const MARKUP: u8 = 1;
const CODE: u8 = 2;

/// The cells, and their texts.
fn sent(editor: &mut Editor, cells: &[(&str, u8, &str)]) -> (Vec<Value>, Vec<Value>) {
    let send = |&(uri, kind, text): &(&str, u8, &str)| {
        editor.texts.insert(uri.into(), text.into());
        let item = json!({ "uri": uri, "languageId": "markdown", "version": 0, "text": text });
        (json!({ "kind": kind, "document": uri }), item)
    };
    cells.iter().map(send).unzip()
}

fn open(editor: &mut Editor, cells: &[(&str, u8, &str)]) {
    let (cells, texts) = sent(editor, cells);
    let notebook = json!({ "uri": editor.uri("notes.ipynb"), "version": 0, "cells": cells });
    let params = json!({ "notebookDocument": notebook, "cellTextDocuments": texts });
    editor.tell("notebookDocument/didOpen", params);
}

#[test]
fn a_cell_is_underlined_explained_and_mended_in_its_own_terms() {
    let site = Site::with(&[("notes.ipynb.derivcheck.toml", KINDS)]);
    let mut editor = Editor::on(&site);
    let text = |formula| format!("\"𝑥\"\t$\\alpha$\n\n$$\\displaystyle {formula}$$");
    open(&mut editor, &[("cell:code", CODE, &text(WRONG)), ("cell:text", MARKUP, &text(WRONG))]);
    assert_eq!(editor.underlines("cell:code"), NOTHING);
    assert!(hover(&mut editor, "cell:text", "= a^2").starts_with("refuted"));
    for title in ["Change", "Apply all"] {
        assert_eq!(editor.underlines("cell:text"), TYPO);
        editor.choose("cell:text", "- b^2", title);
        assert_eq!(editor.text("cell:text"), text(MENDED));
        editor.replace("cell:text", "+ b^2", "- b^2");
    }
    editor.choose("cell:text", "- b^2", "Skip");
    assert_eq!(editor.underlines("cell:text"), NOTHING);
}

#[test]
fn cells_come_move_and_go() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    let (directive, formula) = (format!("<!-- derivcheck\n{KINDS}-->"), format!("$${WRONG}$$"));
    open(&mut editor, &[("cell:kinds", MARKUP, &directive)]);
    let (cells, texts) = sent(&mut editor, &[("cell:formula", MARKUP, &formula)]);
    let splice =
        |start, count, cells| json!({ "start": start, "deleteCount": count, "cells": cells });
    editor.change_notebook(
        json!({ "structure": { "array": splice(1, 0, json!(cells)), "didOpen": texts } }),
    );
    assert_eq!(editor.underlines("cell:formula"), TYPO);

    let swapped = json!([cells[0], { "kind": MARKUP, "document": "cell:kinds" }]);
    editor.change_notebook(json!({ "structure": { "array": splice(0, 2, swapped) } }));
    assert_eq!(editor.underlines("cell:formula"), ["suspect: - b^2"]);

    editor.change_notebook(json!({ "structure": { "array": splice(0, 1, json!([])) } }));
    editor.settled("cell:kinds");
    assert!(editor.diagnostics["cell:formula"].is_empty());
}
