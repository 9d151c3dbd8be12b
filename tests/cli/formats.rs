//! The reports that programs read.

use serde_json::{Value, json};

use crate::site::{MENDED, RIGHT, Site, UNKNOWN, WRONG, post, steps};

fn number(value: &Value) -> usize {
    value.as_u64().unwrap().try_into().unwrap()
}

#[test]
fn json_has_the_promised_fields() {
    let mut text = format!("\u{feff}# 式\n{}", steps(WRONG));
    let report =
        Site::with(&[("a.toml", &text)]).run("check --format json --seed 3").exits(1).json();
    assert_eq!(
        (&report["version"], &report["seed"], &report["errors"]),
        (&json!(1), &json!(3), &json!([]))
    );
    let summary = json!({
        "proved": 0, "verified": 0, "refuted": 2, "invalid": 0, "unchecked": 0, "defined": 0, "suspect": 0,
    });
    assert_eq!(report["summary"], summary);

    let result = &report["results"][0];
    let expected = json!({
        "file": "a.toml", "step": "only", "link": 1, "line": 6, "column": 21,
        "verdict": "refuted", "assumptions": [], "fails": true,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&result[field], value, "{field}");
    }

    let example = &result["counterexample"];
    let [a, b] = ["a", "b"].map(|name| example["values"][name].as_f64().unwrap());
    assert_eq!(example["lhs"].as_f64(), Some((a + b) * (a + b)));
    assert_eq!(example["rhs"].as_f64(), Some(a * a + 2.0 * a * b - b * b));

    let edit = &result["fixes"][0]["edits"][0];
    text.replace_range(
        number(&edit["start"])..number(&edit["end"]),
        edit["replacement"].as_str().unwrap(),
    );
    assert!(text.ends_with(&steps(MENDED)), "{text}");
}

#[test]
fn a_sarif_fix_mends_the_line() {
    let text = post(WRONG).replace("\n$$", "\n<!--😀--> $$");
    let log = Site::with(&[("式 1.md", &text)]).run("check --format sarif").exits(1).json();
    assert_eq!(
        (&log["version"], &log["runs"][0]["columnKind"]),
        (&json!("2.1.0"), &json!("unicodeCodePoints"))
    );
    let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log:#}") };
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("refuted"), &json!("error")));

    let change = &result["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "%E5%BC%8F%201.md");
    let replacement = &change["replacements"][0];
    let at = |field| number(&replacement["deletedRegion"][field]) - 1;
    let mut line: Vec<_> = text.lines().nth(at("startLine")).unwrap().chars().collect();
    let inserted = replacement["insertedContent"]["text"].as_str().unwrap();
    line.splice(at("startColumn")..at("endColumn"), inserted.chars());
    assert_eq!(String::from_iter(line), format!("<!--😀--> $${MENDED}$$"));
}

#[test]
fn github_gets_one_annotation_for_a_typo() {
    let ran = Site::with(&[("a,b.toml", &steps(WRONG))]).run("check . --format github").exits(1);
    let [annotation, summary] = ran.out.lines().collect::<Vec<_>>()[..] else {
        panic!("{}", ran.out)
    };
    assert!(annotation.starts_with("::error title=derivcheck (refuted),file=a%2Cb.toml,line=5,"));
    assert_eq!(summary, "derivcheck: 2 links: 2 refuted, 0 not checked");
}

#[test]
fn junit_tells_failures_from_errors_and_from_what_was_not_checked() {
    let site = Site::with(&[
        ("a.toml", &steps(WRONG)),
        ("b.toml", &steps(RIGHT)),
        ("c.md", &post(UNKNOWN)),
        ("d.toml", "[[step]\n"),
    ]);
    let ran = site.run("check --format junit").exits(2).says(r#"name="only, link 2""#);
    let counts =
        ["<testcase ", "<failure ", "<skipped", "<error "].map(|it| ran.out.matches(it).count());
    assert_eq!(counts, [5, 2, 1, 1], "{}", ran.out);
    ran.says(r#"<testsuite name="c.md" tests="1" skipped="1""#);
}

#[test]
fn output_goes_to_the_file_and_the_summary_to_the_terminal() {
    let site = Site::with(&[("a.toml", &steps(WRONG))]);
    for format in ["text", "json", "github", "sarif", "junit", "html"] {
        let printed = site.run(&format!("check --format {format}")).out;
        let ran = site.run(&format!("check --format {format} --output report.out")).exits(1);
        assert_eq!(ran.says("2 refuted").out, "");
        assert_eq!(site.read("report.out"), printed, "{format}");
    }
}

#[test]
fn the_users_text_stays_text() {
    let markup = r"</script>]]>\n::error::injected\u001b[31m";
    let text = format!(
        "title = \"{markup}\"\n[symbols]\na = \"real\"\n\
         [[step]]\nid = \"{markup}\"\nnote = \"{markup}\"\nmath = \"a = 2a\"\n\
         [[step]]\nid = \"formula\"\nmath = \"a = a {markup}\"\n"
    );
    let site =
        Site::with(&[("a.toml", &text), ("b.toml", &format!("\"{markup}\" = 1\n[[step]]\n"))]);
    for format in ["text", "json", "github", "sarif", "junit", "html"] {
        let out =
            site.run(&format!("check --verbose --format {format}")).exits(2).says("injected").out;
        assert!(!out.contains('\x1b'), "{out}");
        assert!(!out.lines().any(|line| line.trim_start().starts_with("::error::")), "{out}");
        if matches!(format, "junit" | "html") {
            assert!(!out.contains("</script>") && !out.contains("]]>"), "{out}");
        }
    }
}
