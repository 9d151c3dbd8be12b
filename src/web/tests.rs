use serde_json::{Value as Json, json};

use super::{bare, respond};

const WRONG: &str = "(a + b)^2 = a^2 - 2ab + b^2";

fn ask(request: Json) -> Json {
    serde_json::from_str(&respond(request.to_string().as_bytes(), &|_, _| {})).unwrap()
}

fn draft(text: &str) -> Json {
    json!({"text": text, "companions": []})
}

fn check(draft: Json) -> Json {
    ask(json!({"ask": "check", "draft": draft}))["answer"].take()
}

fn links(view: &Json) -> Vec<&Json> {
    let cards = view["cards"].as_array().unwrap();
    cards.iter().flat_map(|card| card["links"].as_array().unwrap()).collect()
}

fn verdicts(view: &Json) -> Vec<&str> {
    links(view).iter().map(|link| link["verdict"].as_str().unwrap()).collect()
}

/// As the editor applies them.
fn edited(text: &str, edits: &[Json]) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    for edit in edits.iter().rev() {
        let [from, to] = ["from", "to"].map(|end| edit[end].as_u64().unwrap() as usize);
        units.splice(from..to, edit["insert"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}

#[test]
fn each_format_is_told_by_its_content_and_mended_in_place() {
    let steps = format!("[symbols]\n'a, b' = 'real'\n[[step]] # 𝔸\nid = 's'\nmath = '{WRONG}'");
    let texts = [
        ("markdown", format!("\u{feff}# 平方 𝔸\n\n$${WRONG}$$\n")),
        ("latex", format!("% 𝔸\n\\begin{{equation}}\n{WRONG}\n\\end{{equation}}")),
        ("formula", format!("% 𝔸\n{WRONG} % why")),
        ("steps", steps),
    ];
    for (format, text) in texts {
        let view = check(draft(&text));
        assert_eq!(view["format"], format);
        let edits = links(&view)[0]["fixes"][0]["edits"].as_array().expect(format);
        assert_eq!(verdicts(&check(draft(&edited(&text, edits)))), ["proved"], "{format}");
    }
}

#[test]
fn bare_lines_are_one_formula_only_where_they_go_on() {
    let cases: [(&str, &[&str]); 8] = [
        ("a = b\nc = d", &["a = b", "c = d"]),
        ("a\n= b\n\n= c +\nd", &["a\n= b\n\n= c +\nd"]),
        ("a = b\n- c\n\n-d = e", &["a = b\n- c", "-d = e"]),
        ("a = x^*\n\\left(c\\right) = d", &["a = x^*", "\\left(c\\right) = d"]),
        ("a &= b \\\\\nc &= d", &["a &= b \\\\\nc &= d"]),
        ("a = \\sum_{\nn = 1} b", &["a = \\sum_{\nn = 1} b"]),
        ("We expand it:\na = b % so\nDone.", &["a = b"]),
        ("", &[]),
    ];
    for (text, wanted) in cases {
        let found: Vec<_> = bare::formulas(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, wanted);
    }
}

#[test]
fn a_bare_formula_may_hold_an_environment() {
    let text = r"\det \begin{pmatrix} a & b \\ c & d \end{pmatrix} = ad - bc";
    assert_eq!(verdicts(&check(draft(text))), ["proved"]);
}

#[test]
fn a_corrected_kind_changes_the_verdict() {
    let mut text = "a b = b a".to_owned();
    for key in ["a", "b"] {
        let view = check(draft(&text));
        let rows = view["kinds"].as_array().unwrap();
        let row = &rows.iter().find(|it| it["row"]["key"] == key).unwrap()["row"];
        let declare =
            |kind| ask(json!({"ask": "declare", "draft": draft(&text), "row": row, "kind": kind}));
        assert!(declare("matirx(n, n)")["refusal"].is_string());
        text = edited(&text, &[declare("matrix(n, n)")["answer"].take()]);
    }
    let view = check(draft(&text));
    assert_eq!(verdicts(&view), ["refuted"]);
    assert_eq!(view["kinds"][1]["kinds"], json!(["matrix(n, n)"]));
}

#[test]
fn companions_are_found_by_name() {
    let mut draft = draft("\\input{macros}\n\\[ \\twice{a} = a + a \\]");
    draft["name"] = "paper.tex".into();
    draft["companions"] = json!([{"name": "macros.tex", "text": r"\newcommand{\twice}[1]{2 #1}"}]);
    assert_eq!(verdicts(&check(draft)), ["proved"]);
}

#[test]
fn a_file_is_saved_as_it_was_stored() {
    let stored = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let decoded = ask(json!({"ask": "decode", "name": "a.md", "bytes": stored("é = 1")}));
    assert_eq!(decoded["answer"], "é = 1");
    let encoded =
        ask(json!({"ask": "encode", "name": "a.md", "original": stored("é = 1"), "text": "é = 2"}));
    assert_eq!(encoded["answer"], json!(stored("é = 2")));
}
