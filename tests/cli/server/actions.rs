use serde_json::json;

use super::diagnostics::{KINDS, NOTHING, TYPO};
use super::editor::Editor;
use crate::site::{MENDED, Site, WRONG, post, steps};

const SECOND: &str = "(a - b)(a + b) = a^2 + b^2 = a^2 + ab - ba - b^2";

#[test]
fn a_quick_fix_mends_the_typo() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    for (name, wrap) in [("a.md", post as fn(&str) -> String), ("a.toml", steps)] {
        editor.open(name, &wrap(WRONG));
        let best = editor.actions(name, "- b^2", None).remove(0);
        assert_eq!(best["isPreferred"], true);
        assert_eq!(best["diagnostics"], json!(editor.settled(name)));
        editor.apply(&best["edit"]);
        assert_eq!(editor.text(name), wrap(MENDED));
        assert_eq!(editor.underlines(name), NOTHING);
    }
}

#[test]
fn fix_all_does_what_the_flag_does() {
    let text = format!("{}\né $${SECOND}$$\n", post(WRONG)).replace('\n', "\r\n");
    let site = Site::with(&[("a.md", &text)]);
    site.run("check a.md --fix").exits(0).says("2 repairs");
    let lazy = json!({ "textDocument": { "codeAction": { "resolveSupport": { "properties": ["edit"] } } } });
    for (capabilities, is_lazy) in [(json!({}), false), (lazy, true)] {
        let mut editor = Editor::with(&site, capabilities, json!({}));
        editor.open("a.md", &text);
        let [action] = &editor.actions("a.md", "", Some("source.fixAll"))[..] else { panic!() };
        assert_eq!(action.get("edit").is_none(), is_lazy);
        let action = editor.ask("codeAction/resolve", action.clone());
        editor.apply(&action["edit"]);
        assert_eq!(editor.text("a.md"), site.read("a.md"));
        assert!(editor.actions("a.md", "", Some("source.fixAll")).is_empty());
    }
}

#[test]
fn an_edit_names_the_version_that_it_is_for() {
    let site = Site::with(&[]);
    let capabilities = json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } });
    let mut editor = Editor::with(&site, capabilities, json!({}));
    editor.open("a.md", &post(WRONG));
    let edit = &editor.actions("a.md", "- b^2", None)[0]["edit"];
    assert_eq!(edit["documentChanges"][0]["textDocument"]["version"], 0);
}

#[test]
fn a_skip_is_written_where_it_works() {
    let site = Site::with(&[("derivcheck.toml", KINDS)]);
    let mut editor = Editor::on(&site);
    // `@` is the formula, and `«…»` what must be added.
    for (name, marked) in [
        ("a.md", "Text\n«<!-- derivcheck: skip -->\n»$$\n@\n$$\n"),
        ("b.md", "«<!-- derivcheck: skip -->\r\n»```math\r\n@\r\n```\r\n"),
        ("c.md", "> Text\n>\n«> <!-- derivcheck: skip -->\n»> $$@$$\n"),
        ("d.md", "As $a = a$, «<!-- derivcheck: skip -->»$@$ holds.\n"),
        ("a.mdx", "«{/* derivcheck: skip */}\n»$$@$$\n"),
        ("a.tex", "Text\n«  % derivcheck: skip\n»  \\begin{align}\n@\n\\end{align}\n"),
        ("b.tex", "And so «% derivcheck: skip\n»$@$.\n"),
        ("a.rst", "Text\n\n«.. derivcheck: skip\n\n».. math::\n   :label: a\n\n   @\n"),
    ] {
        let marked = marked.replace('@', WRONG);
        editor.open(name, &marked.split(['«', '»']).step_by(2).collect::<String>());
        assert_eq!(editor.underlines(name), TYPO, "{name}");
        editor.choose(name, "- b^2", "Skip this formula");
        assert_eq!(editor.text(name), marked.replace(['«', '»'], ""));
        assert_eq!(editor.underlines(name), NOTHING, "{name}");
    }
}

#[test]
fn a_step_can_be_expected_to_fail() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    editor.open("a.toml", &steps(WRONG));
    editor.choose("a.toml", "- b^2", "Expect");
    assert!(editor.text("a.toml").contains("id = \"only\"\nexpect = \"fail\"\n"));
    assert_eq!(editor.underlines("a.toml"), NOTHING);
}

#[test]
fn a_guess_can_be_written_down_as_a_declaration() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    editor.open("a.md", "Expanding,\n\n$$(u + v)^2 = u^2 + 2uv + v^2$$\n");
    let actions = editor.actions("a.md", "u + v", None);
    let action = actions.iter().find(|it| it["title"] == "Declare `u` as real").unwrap();
    editor.apply(&action["edit"]);
    assert!(super::hover::hover(&mut editor, "a.md", "u + v").starts_with("declared"));
}

#[test]
fn a_lint_is_named_and_can_be_obeyed_or_turned_off() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    for (name, title, gained) in
        [("a.md", "Change", "|g_i|"), ("b.md", "Turn off", "unused-index = false")]
    {
        editor.open(name, "$$\\sum_{i=1}^d |g_k|$$\n");
        assert_eq!(json!(editor.settled(name))[0]["code"], "suspect/unused-index");
        editor.choose(name, "g_k", title);
        assert!(editor.text(name).contains(gained), "{}", editor.text(name));
        assert_eq!(editor.underlines(name), NOTHING);
    }
}
