use serde_json::{Value, json};

use super::diagnostics::TYPO;
use super::editor::Editor;
use crate::site::{Site, UNKNOWN, WRONG, post};

fn error_code(editor: &mut Editor) -> Value {
    editor.wait_for(|message| message.get("error").is_some())["error"]["code"].clone()
}

#[test]
fn the_life_cycle_is_the_protocols() {
    let site = Site::with(&[]);
    let mut editor = Editor::uninitialised(&site);
    assert_eq!(editor.response("shutdown", Value::Null)["error"]["code"], -32002);
    assert_eq!(
        editor.ask("initialize", json!({ "capabilities": {} }))["serverInfo"]["name"],
        "derivcheck"
    );
    assert_eq!(editor.response("initialize", json!({}))["error"]["code"], -32600);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    assert_eq!(editor.response("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.tell("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(0));

    let mut editor = Editor::on(&site);
    editor.tell("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(1));
    site.run("server --stdio").exits(1);
    site.run("server --stdio --clientProcessId=1").exits(1);
}

#[test]
fn a_malformed_message_is_refused_and_the_next_is_served() {
    let site = Site::with(&[]);
    let mut editor = Editor::on(&site);
    editor.open("a.md", &post(WRONG));
    for (body, code) in [
        ("{", -32700),
        ("[]", -32600),
        (r#"{"id": 0.5, "method": "shutdown"}"#, -32600),
        (r#"{"id": "a", "method": "unheard/of"}"#, -32601),
        (r#"{"id": "b", "method": "textDocument/hover", "params": 3}"#, -32602),
    ] {
        editor.send(body);
        assert_eq!(error_code(&mut editor), code, "{body}");
    }
    for frame in [
        &b"Content-Length: many\r\n\r\n{}"[..],
        b"Content-Length: 99999999999999\r\n\r\n{}",
        b"Content-Length: 2\r\n\r\n\xff\xfe",
        b"noise\nContent-Length: 3\r\n\r\n{\"too\": \"long\"}",
    ] {
        editor.write(frame);
        assert_eq!(error_code(&mut editor), -32700);
        assert_eq!(editor.underlines("a.md"), TYPO);
    }
    editor.tell("textDocument/didChange", json!({ "textDocument": 1 }));
    editor.wait_for(|message| message["method"] == "window/logMessage");
    let far = json!({ "line": u32::MAX, "character": u32::MAX });
    let params = json!({ "textDocument": { "uri": editor.uri("a.md") }, "position": far });
    assert_eq!(editor.ask("textDocument/hover", params), Value::Null);
    assert_eq!(editor.underlines("a.md"), TYPO);
}

#[test]
fn requests_that_wait_for_a_long_check_can_be_cancelled_or_overtaken() {
    let site = Site::with(&[]);
    let mut editor = Editor::with(&site, json!({}), json!({ "trials": 1_000_000 }));
    let formula =
        |n| format!("$$\\sin(a + {n}b) = \\sin a \\cos({n}b) + \\cos a \\sin({n}b)$$\n\n");
    editor.open("a.md", &(post(WRONG) + &(2..500).map(formula).collect::<String>()));
    let params = json!({ "textDocument": { "uri": editor.uri("a.md") } });
    let id = editor.request("derivcheck/report", params.clone());
    editor.tell("$/cancelRequest", json!({ "id": id }));
    assert_eq!(error_code(&mut editor), -32800);
    editor.request("derivcheck/report", params);
    editor.replace("a.md", "- b^2", "+ b^2");
    assert_eq!(error_code(&mut editor), -32801);
}

#[test]
fn settings_are_asked_for_and_those_of_other_servers_are_passed_over() {
    let site = Site::with(&[]);
    let workspace =
        json!({ "configuration": true, "didChangeConfiguration": { "dynamicRegistration": true } });
    let options = json!({ "strict": true, "typingPause": 0 });
    let mut editor = Editor::with(&site, json!({ "workspace": workspace }), options);
    let answer = |editor: &mut Editor, section: Value| {
        let request = editor.wait_for(|it| it["method"] == "workspace/configuration");
        assert_eq!(request["params"]["items"][0]["section"], "derivcheck");
        editor.send(&json!({ "id": request["id"], "result": [section] }).to_string());
        editor.settled("a.md").len()
    };
    editor.wait_for(|it| it["method"] == "client/registerCapability");
    editor.open("a.md", &post(UNKNOWN));
    assert_eq!(answer(&mut editor, json!({ "seed": 1 })), 1);
    editor.tell("workspace/didChangeConfiguration", json!({ "settings": { "other": { "a": 1 } } }));
    assert_eq!(answer(&mut editor, Value::Null), 1);
    editor.tell("workspace/didChangeConfiguration", json!({ "settings": null }));
    assert_eq!(answer(&mut editor, json!({ "strict": false })), 0);
}

#[test]
fn a_client_without_action_literals_gets_commands_or_nothing() {
    let site = Site::with(&[]);
    let mut editor = Editor::with_only(&site, json!({}), Value::Null);
    editor.open("a.md", &post(WRONG));
    assert_eq!(editor.actions("a.md", "- b^2", None), [Value::Null; 0]);

    let capabilities = json!({ "workspace": { "applyEdit": true } });
    let mut editor = Editor::with_only(&site, capabilities, json!({ "typingPause": 0 }));
    editor.open("a.md", &post(WRONG));
    let command = editor.actions("a.md", "- b^2", None).remove(0);
    assert!(command["command"].is_string() && command.get("edit").is_none());
    editor.request("workspace/executeCommand", command);
    let request = editor.wait_for(|it| it["method"] == "workspace/applyEdit");
    editor.apply(&request["params"]["edit"]);
    assert_eq!(editor.underlines("a.md"), [""; 0]);
}

#[test]
fn a_file_that_starts_to_give_macros_is_noticed() {
    let root = |body| format!(r"\documentclass{{book}}\def\sq#1{{(#1)^2}}\begin{{document}}{body}");
    let table = r#"macros: {"sq": ["(#1)^2", 1]}"#;
    for (page, other, before, after) in [
        ("c.tex", "main.tex", Some(root("")), root(r"\input{c}")),
        ("c.tex", "main.tex", None, root(r"\input{c}")),
        ("a.md", "_config.yml", None, table.into()),
    ] {
        let text = r"$$\sq{a+b} = a^2 + 3ab + b^2$$";
        let site = Site::with(&[(page, text)]);
        before.into_iter().for_each(|before| site.write(other, before));
        let mut editor = Editor::on(&site);
        editor.open(page, text);
        assert_eq!(editor.underlines(page), [""; 0]);
        site.write(other, after);
        assert_eq!(editor.underlines(page).len(), 1, "{other}");
    }
}
