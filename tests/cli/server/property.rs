//! After any edits, the diagnostics are those of a fresh `check`.

use std::collections::BTreeSet;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::editor::Editor;
use crate::site::{Site, WRONG, steps};

const SEEDS: u64 = 3;
const BURSTS: usize = 12;
const SIDECAR: &str = "[symbols]\n'\\lambda' = \"positive\"\n'X' = \"matrix(n, p)\"\n";
const PIECES: &[&str] = &[
    "",
    "",
    "",
    "2",
    "-",
    " + 1",
    "^\\top",
    "^{-1}",
    "(",
    "}",
    " = ",
    "a",
    "w",
    "X",
    "$",
    "\n",
    "𝑥é",
    "\n\n$$A = X^\\top X$$\n\n",
    "\n<!-- derivcheck: skip -->\n",
];

/// Its rule, whether it fails, where it starts, and the first line of its message.
type Alarm = (String, bool, (u64, u64), String);

#[test]
fn after_any_edits_the_diagnostics_equal_a_fresh_check() {
    let latex = format!(
        "\\def\\half{{\\frac12}}\nSo é\n\\[ {WRONG} \\]\n\\[ \\half a + \\half a = a \\]\n"
    );
    let files = [
        ("post.md", include_str!("../../../examples/post.md")),
        ("post.md.derivcheck.toml", SIDECAR),
        ("steps.toml", &steps(WRONG)),
        ("notes.tex", &latex),
    ];
    let mut rules = BTreeSet::new();
    for seed in 0..SEEDS {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (site, saved) = (Site::with(&[]), Site::with(&[]));
        let encoding = if seed % 2 == 0 { "utf-16" } else { "utf-8" };
        let capabilities = json!({ "general": { "positionEncodings": [encoding] } });
        let mut editor = Editor::with(&site, capabilities, json!({}));
        files.iter().for_each(|(name, text)| editor.open(name, text));
        for burst in 0..BURSTS {
            // No waiting between these, so that checks are overtaken.
            for _ in 0..random.random_range(1..5) {
                let name =
                    [files[0].0, files.choose(&mut random).unwrap().0][random.random_range(0..2)];
                edit(&mut editor, name, &mut random);
            }
            editor.tell("textDocument/didSave", json!({}));
            for (name, _) in files {
                editor.settled(name);
                saved.write(name, editor.text(name));
            }
            let report =
                saved.run("check post.md steps.toml notes.tex --allow-empty --format sarif");
            for (name, _) in files {
                let expected = reported(&report.json(), name);
                let text = editor.text(name).to_owned();
                assert_eq!(
                    shown(&mut editor, name),
                    expected,
                    "seed {seed}, burst {burst}:\n{text}"
                );
                rules.extend(expected.into_iter().map(|alarm| alarm.0));
            }
        }
    }
    for rule in ["refuted", "invalid", "suspect", "bad-input"] {
        assert!(rules.contains(rule), "the edits never led to `{rule}`");
    }
}

fn edit(editor: &mut Editor, name: &str, random: &mut ChaCha8Rng) {
    let text = editor.text(name);
    let start = text.floor_char_boundary(random.random_range(0..=text.len()));
    let end = text.floor_char_boundary(start + random.random_range(0..3));
    editor.splice(name, start..end, PIECES.choose(random).unwrap());
}

fn shown(editor: &mut Editor, name: &str) -> BTreeSet<Alarm> {
    let diagnostics = editor.settled(name);
    let alarm = |it: &Value| {
        let before = &editor.text(name)[..editor.offsets(name, &it["range"]).start];
        let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
        let start = (before.matches('\n').count() as u64 + 1, column as u64);
        (it["code"].as_str().unwrap().into(), it["severity"] == 1, start, headline(&it["message"]))
    };
    diagnostics.iter().map(alarm).collect()
}

fn reported(sarif: &Value, name: &str) -> BTreeSet<Alarm> {
    let run = &sarif["runs"][0];
    let problems = &run["invocations"][0]["toolExecutionNotifications"];
    let all = [&run["results"], problems].into_iter().filter_map(Value::as_array).flatten();
    let alarm = |it: &Value| {
        let place = &it["locations"][0]["physicalLocation"];
        let number = |key| place["region"][key].as_u64().unwrap_or(1);
        let (start, rule) = ((number("startLine"), number("startColumn")), it["ruleId"].as_str());
        let message = headline(&it["message"]["text"]);
        (place["artifactLocation"]["uri"] == name)
            .then(|| (rule.unwrap_or("bad-input").into(), it["level"] == "error", start, message))
    };
    all.filter_map(alarm).collect()
}

/// Less the marks that SARIF escapes.
fn headline(message: &Value) -> String {
    let first = message.as_str().unwrap().lines().next().unwrap_or_default();
    first.trim_end().replace(['{', '}', ' '], "")
}
