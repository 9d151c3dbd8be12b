use serde_json::{Value as Json, json};

use super::{bare, respond};

const WRONG: &str = "(a + b)^2 = a^2 - 2ab + b^2";

fn exchange(request: Json, bytes: &[u8]) -> (Json, Vec<u8>) {
    let response = respond(&[format!("{request}\n").as_bytes(), bytes].concat(), &|_, _| {});
    let end = response.iter().position(|&byte| byte == b'\n').unwrap();
    (serde_json::from_slice(&response[..end]).unwrap(), response[end + 1..].into())
}

fn ask(request: Json) -> Json {
    exchange(request, &[]).0
}

fn decoded(name: &str, bytes: &[u8]) -> String {
    exchange(json!({"ask": "decode", "name": name}), bytes).0["answer"].as_str().unwrap().into()
}

fn encoded(name: &str, original: &[u8], text: &str) -> Vec<u8> {
    exchange(json!({"ask": "encode", "name": name, "text": text}), original).1
}

/// The first file is shown.
fn project(files: &[(&str, &str)]) -> Json {
    let others = files[1..].iter().map(|(name, text)| json!({"name": name, "text": text}));
    json!({"name": files[0].0, "text": files[0].1, "companions": others.collect::<Json>()})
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
        assert_eq!(view["files"][0]["format"], format);
        let edits = links(&view)[0]["fixes"][0]["edits"].as_array().expect(format);
        assert_eq!(verdicts(&check(draft(&edited(&text, edits)))), ["proved"], "{format}");
    }
}

#[test]
fn bare_lines_are_one_formula_only_where_they_go_on() {
    let cases: [(&str, &[&str]); 9] = [
        ("a = b\nc = d", &["a = b", "c = d"]),
        ("a\n= b\n\n= c +\nd", &["a\n= b\n\n= c +\nd"]),
        ("a = b\n- c\n\n-d = e", &["a = b\n- c", "-d = e"]),
        ("a = x^*\n\\left(c\\right) = d", &["a = x^*", "\\left(c\\right) = d"]),
        ("a &= b \\\\\nc &= d", &["a &= b \\\\\nc &= d"]),
        ("a = \\sum_{\nn = 1} b", &["a = \\sum_{\nn = 1} b"]),
        ("We expand it:\na = b % so\nDone.", &["a = b"]),
        ("Let x = 5 and so on.\nsin ax = ab cd", &["sin ax = ab cd"]),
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
        let rows = view["files"][0]["kinds"].as_array().unwrap();
        let row = &rows.iter().find(|it| it["row"]["key"] == key).unwrap()["row"];
        let declare =
            |kind| ask(json!({"ask": "declare", "draft": draft(&text), "row": row, "kind": kind}));
        assert!(declare("matirx(n, n)")["refusal"].is_string());
        text = edited(&text, &[declare("matrix(n, n)")["answer"].take()]);
    }
    let view = check(draft(&text));
    assert_eq!(verdicts(&view), ["refuted"]);
    assert_eq!(view["files"][0]["kinds"][1]["kinds"], json!(["matrix(n, n)"]));
}

#[test]
fn confirming_every_guess_keeps_the_verdicts() {
    let mut text =
        include_str!("../../integrations/web/examples/completing-the-square.md").to_owned();
    let before = check(draft(&text));
    for guess in before["files"][0]["kinds"].as_array().unwrap() {
        let (row, kind) = (&guess["row"], &guess["kinds"][0]);
        let mut edit =
            ask(json!({"ask": "declare", "draft": draft(&text), "row": row, "kind": kind}));
        text = edited(&text, &[edit["answer"].take()]);
    }
    assert!(text.contains("spd(M)"), "{text}");
    assert_eq!(verdicts(&check(draft(&text))), verdicts(&before), "{text}");
}

#[test]
fn the_table_and_the_results_name_a_size_alike() {
    let view = check(draft(r"$$x^\top y = y^\top x$$ $$\|z\|^2 = z^\top z$$"));
    let rows = view["files"][0]["kinds"].as_array().unwrap();
    let kinds: Vec<_> = rows.iter().map(|row| row["kinds"][0].as_str().unwrap()).collect();
    assert_eq!(kinds, ["vector(n_1)", "vector(n_1)", "vector(n_2)"]);
    assert!(view["cards"][1]["html"].as_str().unwrap().contains("vector(n_2)"));
}

#[test]
fn a_pasted_text_is_read_as_what_it_is() {
    let cases: [(&str, &str, &[&str]); 12] = [
        ("formula", WRONG, &["wrong"]),
        ("formula", "100 * 5% = 50\n1 + 1 = 2", &["wrong", "holds"]),
        ("formula", "x x = x^2% so 1 = 2", &["holds"]),
        ("formula", "2x + 3 = 11", &["wrong"]),
        (
            "markdown",
            "**Interest**\nAt 5% a year, \\( 2 + 3 = 5 \\).\n\\[\n2 \\cdot 4 = 8\n\\]",
            &["holds"; 2],
        ),
        (
            "latex",
            "\\chapter{A}\n$$2 + 3 = 5$$\n\n    $2 \\cdot 4 = 8$\n% $2 + 2 = 5$",
            &["holds"; 2],
        ),
        ("chat", "So:\n```latex\n\\begin{align}\n2 + 3 &= 5\n\\end{align}\n```", &["holds"]),
        ("chat", "So:\n```latex\n2 + 3 = 5\n2 \\cdot 4 = 8\n```", &["holds"; 2]),
        (
            "chat",
            "As ( 2 + 3 = 5 ),\n[\n\\begin{align}\n2 \\cdot 4 &= 4 + 4 \\\n&= 8\n\\end{align}\n]",
            &["holds"; 3],
        ),
        ("markdown", "<a href=x title=y>", &[]),
        ("markdown", "<div class=\"a\" id=\"b\" lang=\"en\">text</div>", &[]),
        ("latex", "\\begin{align}\n2 + 3 &= 5", &[]),
    ];
    for (format, text, wanted) in cases {
        let view = check(draft(text));
        let claims: Vec<_> = links(&view).iter().map(|link| &link["claim"]).collect();
        assert_eq!(
            (&view["files"][0]["format"], json!(claims)),
            (&json!(format), json!(wanted)),
            "{text}"
        );
        assert_eq!(view["doubt"], Json::Null, "{text}");
        assert!(!view["problems"].to_string().contains(r"\\["), "{text}");
    }
}

#[test]
fn a_formula_that_is_never_closed_is_one_problem() {
    let view = check(draft(r"\begin{align} (a+b)^2 &= a^2+2ab+b^2"));
    assert_eq!(view["problems"].as_array().map(Vec::len), Some(1), "{}", view["problems"]);
}

#[test]
fn a_format_is_in_doubt_only_where_it_matters() {
    assert_eq!(check(draft("**A**\n% $2 + 2 = 5$\n\n$$2 + 3 = 5$$"))["doubt"], "latex");
    assert_eq!(check(draft("**A**\n% B\n\n$$2 + 3 = 5$$"))["doubt"], Json::Null);
    assert_eq!(check(project(&[("a.md", "```latex\n2 + 3 = 5\n```")]))["doubt"], "chat");
}

const PAPER: [(&str, &str); 5] = [
    ("sections/one.tex", r"\[ \twice{(a + b)} = 2a - 2b \]"),
    (
        "main.tex",
        "\\documentclass{article}\\input{tex/macros}\n\\begin{document}\\input{./sections/one}\\end{document}",
    ),
    ("tex/macros.tex", r"\newcommand{\twice}[1]{2 #1}"),
    ("old.tex", "\\documentclass{article}\n\\begin{document}\\[ 1 + 1 = 3 \\]\\end{document}"),
    ("notes.md", "Not for anyone else."),
];

#[test]
fn a_section_is_checked_with_its_paper_and_mended_in_its_own_file() {
    for shown in 0..3 {
        let mut files = PAPER;
        files.swap(0, shown);
        let view = check(project(&files));
        assert_eq!(view["roots"], json!(["main.tex"]));
        let [link] = links(&view)[..] else { panic!("{view}") };
        let edits = link["fixes"][0]["edits"].as_array().unwrap();
        assert_eq!(edits[0]["file"], PAPER[0].0);
        assert_eq!(edited(PAPER[0].1, edits), PAPER[0].1.replace('-', "+"));
    }
    let needs = ask(json!({"ask": "needs", "draft": project(&PAPER)}));
    assert_eq!(needs["answer"], json!(["sections/one.tex", "main.tex", "tex/macros.tex"]));
}

#[test]
fn without_a_paper_every_document_is_checked_once() {
    let files = [("b.md", "$$2 + 3 = 5$$"), ("a.tex", r"\input{c}"), ("c.tex", "$$2 + 2 = 4$$")];
    let view = check(project(&files));
    assert_eq!((&view["roots"], links(&view).len()), (&json!(["a.tex", "b.md"]), 2));
    assert_eq!(ask(json!({"ask": "needs", "draft": project(&files)}))["answer"], json!(["b.md"]));
}

#[test]
fn a_missing_input_is_named_even_in_the_preamble() {
    let view = check(project(&PAPER[1..2]));
    let names: Vec<_> = view["missing"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["sections/one.tex", "tex/macros.tex"]);
    assert_eq!(view["problems"], json!([]));
}

#[test]
fn files_without_a_folder_go_where_they_are_asked_for() {
    let files = PAPER.map(|(name, text)| (name.rsplit('/').next().unwrap(), text));
    let loose = files.map(|file| file.0);
    let arranged = ask(json!({"ask": "arrange", "draft": project(&files), "loose": loose}));
    let moves = [["one.tex", "sections/one.tex"], ["macros.tex", "tex/macros.tex"]];
    assert_eq!(arranged["answer"], json!({"root": "main.tex", "moves": moves}));

    let files = [("main.tex", r"\input{a/index} \input{b/index}"), ("index.tex", "")];
    let arranged = ask(json!({"ask": "arrange", "draft": project(&files), "loose": ["index.tex"]}));
    assert_eq!(arranged["answer"]["moves"], json!([]));
}

#[test]
fn a_file_is_saved_as_it_was_stored() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let damaged = |text: &str| ["\u{feff}".as_bytes(), text.as_bytes(), b"\xFF"].concat();
    let plain = |text: &str| text.as_bytes().to_vec();
    for stored in [utf16, damaged, plain] {
        let original = stored("é = 1\r\nb\nc\rd = 1\r\ne\n");
        let text = decoded("a.md", &original);
        assert!(text.starts_with("é = 1\nb\nc\nd = 1\ne\n"), "{text}");
        let saved = encoded("a.md", &original, &text.replace('1', "2").replace("c\n", "c c\n"));
        assert_eq!(saved, stored("é = 2\r\nb\nc c\rd = 2\r\ne\n"));
    }
    assert_eq!(encoded("a.md", b"a\r\nb\r\n", "a\nnew\nb\n"), b"a\r\nnew\r\nb\r\n");
}

fn notebook(formula: &str) -> String {
    let lines = [r#""Caf\u00e9 𝔸\n""#.to_owned(), json!(format!("$${formula}$$")).to_string()];
    let code = r#"{"cell_type": "code", "outputs": [{"data": NaN}], "source": "plot(\"a\")\n"}"#;
    let source = lines.join(",\n    ");
    format!(
        "{{\"cells\": [{code},\n {{\"cell_type\": \"markdown\", \"source\": [\n    {source}\n  ]}}]}}"
    )
}

#[test]
fn a_notebook_is_edited_and_mended_as_its_cells() {
    let (right, wrong) = (
        r"(\mu + \nu)^2 = \mu^2 + 2 \mu \nu + \nu^2",
        r"(\mu + \nu)^2 = \mu^2 + 2 \mu \mu + \nu^2",
    );
    let original = notebook(wrong);
    let text = decoded("a.ipynb", original.as_bytes());
    assert_eq!(text, format!("\u{FDD0}code\nplot(\"a\")\n\n\u{FDD0}markdown\nCafé 𝔸\n$${wrong}$$"));
    let saved = |text: &str| String::from_utf8(encoded("a.ipynb", original.as_bytes(), text));
    assert_eq!(saved(&text).unwrap(), original);
    assert_eq!(saved(&text.replace(wrong, right)).unwrap(), notebook(right));

    let view = check(project(&[("a.ipynb", &text)]));
    assert!(view["cards"][0]["html"].as_str().unwrap().contains("line 6"));
    let mended = edited(&text, links(&view)[0]["fixes"][0]["edits"].as_array().unwrap());
    assert_eq!(verdicts(&check(project(&[("a.ipynb", &mended)]))), ["proved"], "{mended}");
    assert_eq!(decoded("a.ipynb", &encoded("a.ipynb", &[], &mended)), mended);
}

#[test]
fn a_kind_is_declared_in_a_cell() {
    let mut text = decoded("a.ipynb", notebook("a b = b a").as_bytes());
    for (entry, kind) in [(None, "positive"), (Some(0), r"vector(\ell)")] {
        let (row, draft) = (json!({"key": "a", "entry": entry}), project(&[("a.ipynb", &text)]));
        let mut edit = ask(json!({"ask": "declare", "draft": draft, "row": row, "kind": kind}));
        text = edited(&text, &[edit["answer"].take()]);
        let view = check(project(&[("a.ipynb", &text)]));
        assert_eq!(view["files"][0]["kinds"][0]["kinds"], json!([kind]), "{text}");
    }
}

#[test]
fn the_preview_of_a_repair_has_every_row_that_it_edits() {
    let view = check(draft(r"$$(a + b)^2 - c = a^2 - 2ab + b^2 - c = a^2 - c - 2ab + b^2$$"));
    let edits = links(&view)[0]["fixes"][0]["edits"].as_array().unwrap().len();
    let first = view["cards"][0]["html"].as_str().unwrap().split("</details>").next().unwrap();
    assert_eq!((edits, first.matches(r#"class="after""#).count()), (2, 2));
}
