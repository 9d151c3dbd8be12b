use serde_json::{Value, json};

use super::editor::Editor;
use crate::site::{RIGHT, Site, UNKNOWN, WRONG, post};

pub fn hover(editor: &mut Editor, name: &str, piece: &str) -> String {
    let hover = editor.ask_at("textDocument/hover", name, piece);
    hover["contents"]["value"].as_str().unwrap_or_default().into()
}

#[test]
fn a_relation_tells_its_verdict_and_why() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    for (formula, piece, told) in [
        (RIGHT, "= a^2", &["proved", "\nby: "][..]),
        (WRONG, "= a^2", &["refuted: ", "\nwith: ", "\nleft side: "]),
        (UNKNOWN, r"= \mystery", &["unchecked: ", r"\mystery"]),
    ] {
        editor.open("a.md", &post(formula));
        let text = hover(&mut editor, "a.md", piece);
        assert!(text.starts_with(told[0]) && told.iter().all(|it| text.contains(it)), "{text}");
        assert_eq!(hover(&mut editor, "a.md", "<!--"), "");
    }
}

#[test]
fn only_links_that_hold_get_a_tick() {
    let site = Site::with(&[]);
    let text = format!("{}\n$${RIGHT} = b^2 + a(a + 2b)$$\n\n$${UNKNOWN}$$\n", post(WRONG));
    for (wanted, ticks) in [(true, &["2ab + b^2", "(a + 2b)"][..]), (false, &[])] {
        let mut editor = Editor::with(&site, json!({}), json!({ "inlayHints": wanted }));
        editor.open("a.md", &text);
        let range = editor.range("a.md", 0..text.len());
        let params = json!({ "textDocument": { "uri": editor.uri("a.md") }, "range": range });
        let hints = editor.ask("textDocument/inlayHint", params);
        let found: Vec<_> =
            hints.as_array().unwrap().iter().map(|it| it["position"].clone()).collect();
        let end = |side: &&str| editor.position("a.md", editor.find("a.md", side).end);
        assert_eq!(found, ticks.iter().map(end).collect::<Vec<Value>>());
    }
}

#[test]
fn a_symbol_tells_its_kind_and_leads_to_where_it_comes_from() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    let text = format!("{}\n$$s = a + b$$\n\n$$s^2 c = c (a + b)^2$$\n", post(RIGHT));
    editor.open("a.md", &text);
    for (piece, told) in [
        ("b)^2 =", "declared: `b` is `real`\nfrom: line 3"),
        ("s^2 c", "defined: `s` stands for `a + b`\nfrom: line 8"),
        ("c (a", "guessed: `c` is taken for `real`"),
    ] {
        let text = hover(&mut editor, "a.md", piece);
        assert!(text.starts_with(told), "{text}");
    }
    let found = editor.ask_at("textDocument/definition", "a.md", "s^2 c");
    assert_eq!(found["range"]["start"]["line"], 7);
    assert_eq!(editor.ask_at("textDocument/definition", "a.md", "c (a"), Value::Null);
}
