//! Step files, settings and encodings.

use std::fs;

use super::kind::{IndexRange, parse_kind};
use super::*;
use crate::syntax::Span;

/// Writes the files to a fresh folder, and loads the first.
pub(super) fn load_first(files: &[(&str, &str)]) -> Loaded {
    let folder = write(files);
    Loader::default().load(&folder.path().join(files[0].0))
}

fn write(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(folder_of(&path)).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

pub(super) fn load_text(name: &str, text: impl Into<Vec<u8>>) -> Loaded {
    Loader::default().load_bytes(Path::new(name), text.into())
}

/// Each problem as `line: message`.
pub(super) fn problems(loaded: &Loaded) -> Vec<String> {
    let line = |place: &Place| place.line();
    let describe = |it: &Problem| format!("{}: {}", it.place.as_ref().map_or(0, line), it.message);
    loaded.problems.iter().map(describe).collect()
}

#[track_caller]
pub(super) fn assert_one_problem(loaded: &Loaded, line: usize, part: &str) {
    let found = problems(loaded);
    let fits = |problem: &str| problem.starts_with(&format!("{line}: ")) && problem.contains(part);
    assert!(matches!(&found[..], [one] if fits(one)), "wanted {line}: {part}, found {found:#?}");
}

/// The bytes of the file that the first `piece` of the snippet came from.
pub(super) fn bytes_of<'a>(snippet: &'a Snippet, piece: &str) -> &'a [u8] {
    let start = snippet.text.find(piece).unwrap();
    let range = snippet.place(Span::new(start, start + piece.len())).range;
    let file = &snippet.file;
    &file.bytes()[file.byte_offset(range.start)..file.byte_offset(range.end)]
}

fn steps(loaded: &Loaded) -> &[Step] {
    match &loaded.derivation.as_ref().unwrap().body {
        Body::Steps(steps) => steps,
        Body::Document(_) => panic!("read as a document"),
    }
}

fn chain(loaded: &Loaded) -> &Snippet {
    match &steps(loaded)[0].formula {
        Formula::Chain(chain) => chain,
        Formula::Pair(..) => panic!("read as a pair"),
    }
}

fn symbols(loaded: &Loaded) -> Vec<&str> {
    let tables = &loaded.derivation.as_ref().unwrap().declarations;
    tables.iter().flat_map(|table| &table.symbols).map(|entry| &*entry.names.text).collect()
}

const GOOD_STEP: &str = "\n[[step]]\nid = 'good'\nmath = 'x = x'\n";

#[test]
fn every_key_of_a_step_is_read() {
    let loaded = load_text(
        "a.toml",
        r#"title = "T"
        [[step]]
        id = "a"
        note = "N"
        lhs = 'x'
        rhs = 0
        wrt = '\mu'
        expect = "fail"
        layout = "numerator"
        sizes = { N = "M .. 8", K = 3 }
        define.y = '2x'
        random.z = '\mathcal{N}(0, 1)'"#,
    );
    assert_eq!(problems(&loaded), [""; 0]);
    let [step] = steps(&loaded) else { panic!() };
    let Formula::Pair(lhs, rhs) = &step.formula else { panic!() };
    assert_eq!([&step.id, &lhs.text, &rhs.text, &step.wrt[0].text], ["a", "x", "0", r"\mu"]);
    assert_eq!((step.note.as_deref(), step.expect_failure), (Some("N"), true));
    let tables = &step.declarations;
    let sizes: Vec<_> = tables.sizes.iter().map(|it| [&it.name, &it.low, &it.high]).collect();
    assert_eq!(sizes, [["N", "M", "8"], ["K", "3", "3"]]);
    assert_eq!([&tables.definitions[0].1.text, &tables.random[0].0.text], ["2x", "z"]);
    assert_eq!(tables.layout, Some(Layout::Numerator));
}

#[test]
fn bad_input_is_named_and_costs_only_itself() {
    let cases = [
        ("titel = 'a'", 1, "unknown key `titel`; did you mean `title`?"),
        ("[definitions]", 1, "did you mean `define`?"),
        ("[symbols]\nx = 'vectr(M)'", 2, "did you mean `vector(M)`?"),
        ("[symbols]\nx = 'scalar'", 2, "did you mean `real`?"),
        ("[symbols]\nx = 'matrix(N)'", 2, "is written `matrix(N, M)`"),
        ("[symbols]\nx = 'vector(0)'", 2, "`0` is no size"),
        ("[symbols]\nx = 'real(2, 1)'", 2, "is empty"),
        ("[symbols]\nx = 'real for n in N'", 2, "`for n = 1..N`"),
        ("[symbols]\nx = true", 2, "expected a string, found a boolean"),
        ("[symbols]\n\\mu = 'real'", 2, "needs '…' quotes"),
        ("[symbols]\n\"\\beta\" = 'real'", 2, r"the `\b` of `\beta`"),
        ("[symbols]\n\"\\alpha\" = 'real'", 2, "use '…' quotes"),
        ("[symbols]\nx\u{A0}= 'real'", 2, "no-break space"),
        ("[symbols]\nx = “real”", 2, "curly quote"),
        ("[symbols]\nx = 'real'\nx = 'real'", 3, "duplicate key"),
        ("[sizes]\nN = '5..2'", 2, "the size range `5..2` is empty"),
        ("[sizes]\nN = '2-5'", 2, "a range as `2..5`"),
        ("```toml", 1, "Markdown fence"),
        ("layout = 'row'", 1, "unknown layout"),
        ("include = ['absent.toml']", 1, "cannot include"),
        ("include = ['a.toml']", 1, "circular include"),
        ("include = ['.']", 1, "not a regular file"),
        ("[[steps]]\nid = 'a'", 1, "did you mean `step`?"),
        ("[[step]]\nmath = 'x = x'", 1, "no `id`"),
        ("[[step]]\nid = 'a'", 1, "no formula"),
        ("[[step]]\nid = 'a'\nlhs = 'x'", 1, "no `rhs`"),
        ("[[step]]\nid = 'a'\nlhs = 'x'\nmath = 'x'", 1, "not both"),
        ("[[step]]\nid = 'a'\nmaths = 'x = x'", 3, "did you mean `math`?"),
        ("[[step]]\nid = 'a'\nmath = ' '", 3, "empty"),
        ("[[step]]\nid = 'a'\nmath = 'x'\nexpect = 'fial'", 4, "can only be \"fail\""),
        ("[[step]]\nid = 'a'\nmath = 'x = x", 3, "broken TOML"),
        ("[[step]]\nid = 'a'\nmath = 'X'X = x'", 3, "primes"),
        ("[[step]]\nid = 'a'\nmath = \"A^\\top\"", 3, r"the `\t` of `\top`"),
        ("[[step]]\nid = 'a'\nmath = \"\\frac12\"", 3, r"the `\f` of `\frac`"),
        ("[[step]]\nid = 'a'\nmath = \"\\nu\"", 3, r"the `\n` of `\nu`"),
        ("[[step]]\nid = 'a'\nmath = \"\\rho\"", 3, r"the `\r` of `\rho`"),
        ("[[step]]\nid = 'a'\nmath = \"\\epsilon\"", 3, r"`\epsilon`"),
        ("[[step]]\nid = 'a'\nmath = \"\\xi\"", 3, r"`\xi`"),
        ("[[step]]\nid = 'a'\nmath = \"\"\"a \\\\\n= b\"\"\"", 3, "use '…' quotes"),
    ];
    for (text, line, message) in cases {
        let loaded = load_first(&[("a.toml", &format!("{text}{GOOD_STEP}"))]);
        assert_one_problem(&loaded, line, message);
        assert_eq!(
            steps(&loaded).iter().map(|step| &step.id).collect::<Vec<_>>(),
            ["good"],
            "{text}"
        );
    }
    assert_one_problem(&load_text("a.toml", GOOD_STEP.repeat(2)), 7, "duplicate id");
}

#[test]
fn kinds_may_be_typed_loosely() {
    let same = [
        ("SPD(M)", "spd(M)"),
        ("matrix (N,M)", "matrix(N, M)"),
        ("Positive\u{A0}Vector（Ｍ）", "positive vector(M)"),
        ("real FOR n=1...N,k = 1 .. K", "real for n = 1..N, k = 1..K"),
        ("real(−1, 1)", "real(-1, 1)"),
    ];
    for (loose, clean) in same {
        assert_eq!(parse_kind(loose), Ok(parse_kind(clean).unwrap()));
    }
    let family = vec![IndexRange { index: "t".into(), first: "0".into(), last: "T-1".into() }];
    let sizes = vec!["d_{x,y}".into(); 2];
    assert_eq!(
        parse_kind("lower(d_{x,y}) for t = 0..T-1"),
        Ok(Kind { values: Values::Lower, sizes, family, traits: Vec::new() })
    );
}

#[test]
fn includes_come_first_and_once() {
    let loaded = load_first(&[
        ("a.toml", "include = ['sub/b.toml', 'c.toml']\n[symbols]\na = 'real'"),
        ("sub/b.toml", &format!("include = '../c.toml'\nsymbols.b = 'real'{GOOD_STEP}")),
        ("c.toml", "symbols.c = 'real'"),
        ("derivcheck.toml", "symbols.shared = 'real'"),
    ]);
    assert_eq!(symbols(&loaded), ["shared", "c", "b", "a"]);
    assert!(steps(&loaded).is_empty() && loaded.problems.is_empty());
}

#[test]
fn places_lead_back_through_escapes() {
    let loaded =
        load_text("a.toml", "[[step]]\r\nid = 'a'\r\nmath = \"\\\\alpha +\\n\\u03B2 = c\"");
    let latex = chain(&loaded);
    assert_eq!(latex.text, "\\alpha +\nβ = c");
    assert_eq!(bytes_of(latex, r"\alpha"), br"\\alpha");
    assert_eq!(bytes_of(latex, "β ="), br"\u03B2 =");
    assert_eq!(latex.escape(r"^\top").unwrap(), r"^\\top");

    let loaded = load_text("a.toml", "[[step]]\nid = 'a'\nmath = '$$x = y$$'");
    assert_eq!(chain(&loaded).text, "x = y");
    assert_eq!(chain(&loaded).escape("X'").unwrap(), r"X^{\prime}");
}

#[test]
fn every_encoding_gives_the_same_text_at_true_offsets() {
    let clean = "# 事後分布の平均と精度を計算します。\n[[step]]\nid = 'a'\nmath = '''\nα + b \\\\\n= c'''\n";
    let legacy = |encoding: &'static encoding_rs::Encoding| {
        move |text: &str| encoding.encode(text).0.into_owned()
    };
    let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    type Encoder<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let encodings: [(&str, Encoder); 6] = [
        ("", &legacy(encoding_rs::UTF_8)),
        ("\u{FEFF}", &legacy(encoding_rs::UTF_8)),
        ("\u{FEFF}", &little),
        ("\u{FEFF}", &big),
        ("", &legacy(encoding_rs::SHIFT_JIS)),
        ("", &legacy(encoding_rs::EUC_JP)),
    ];
    for (mark, encode) in encodings {
        for line_end in ["\n", "\r\n", "\r"] {
            let loaded =
                load_text("a.TOML", encode(&(mark.to_owned() + &clean.replace('\n', line_end))));
            let latex = chain(&loaded);
            assert_eq!(latex.text, "α + b \\\\\n= c");
            assert_eq!(bytes_of(latex, "α + b"), encode("α + b"));
            assert_eq!(bytes_of(latex, "c"), encode("c"));
            assert_eq!(latex.file.encode("α").unwrap(), encode("α"));
            assert_eq!(latex.file.position(latex.place(Span::new(3, 4)).range.start), (5, 3));
        }
    }
}

#[test]
fn symbols_that_rest_on_a_guessed_encoding_get_a_warning() {
    let text = |formula: &str| [b"Un caf\xE9 et un th\xE9 : ", formula.as_bytes()].concat();
    assert_eq!(problems(&load_text("a.md", text("$a = b$"))), [""; 0]);
    assert_one_problem(&load_text("a.md", text("$a × b$, $a × c$")), 1, "save it as UTF-8");
}

#[test]
fn what_is_no_text_is_refused() {
    assert_one_problem(&load_text("a.md", *b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR"), 0, "binary");
    assert_one_problem(&load_text("a.md", vec![b'a'; 9 << 20]), 0, "limit on file size");
    assert_one_problem(&load_text("a.md", *b"\xFF\xFE\0\0a\0\0\0"), 0, "UTF-32");
    assert_one_problem(&load_text("a.md", *b"a\0b\0"), 0, "without a byte order mark");
}

#[cfg(unix)]
#[test]
fn a_link_to_itself_is_reported() {
    let folder = write(&[]);
    let path = folder.path().join("loop.md");
    std::os::unix::fs::symlink(&path, &path).unwrap();
    assert_one_problem(&Loader::default().load(&path), 0, "cannot read");
}

#[test]
fn only_documents_and_step_files_are_picked_up() {
    let files = [
        ("a.MD", ""),
        ("broken.toml", "[[step"),
        ("model.toml", "[symbols]"),
        ("Cargo.toml", "[package"),
        ("a.md.derivcheck.toml", "[symbols]"),
        ("notes.txt", "$$a = b$$"),
    ];
    let folder = write(&files);
    let picked = files.map(|(name, _)| is_checkable(&folder.path().join(name)));
    assert_eq!(picked, [true, true, false, false, false, false]);
    let foreign = Loader::default().load(&folder.path().join("Cargo.toml"));
    assert!(foreign.derivation.is_none() && foreign.problems.is_empty());
}

#[test]
fn the_nearest_settings_exclude() {
    let folder = write(&[
        ("derivcheck.toml", "exclude = ['drafts/**', '*.old.md', 'attic/', '/top.md']"),
        ("drafts/own/derivcheck.toml", ""),
        ("a/top.md", ""),
    ]);
    let is_excluded = |path| Loader::default().is_excluded(&folder.path().join(path));
    for path in ["drafts/a/b.md", "a/b.old.md", "a/attic/b.md", "top.md", "a/../drafts/b.md"] {
        assert!(is_excluded(path), "{path}");
    }
    for path in ["a/drafts/b.md", "a/top.md", "drafts/own/a.md", "b.md"] {
        assert!(!is_excluded(path), "{path}");
    }
}

#[test]
fn a_formula_from_the_shell_takes_three_sorts_of_declaration() {
    let lets = ["A, B: spd(M)", "S = A + B", "M = 2..3"].map(String::from);
    let loaded = load_formula("S = S", &lets, &[], &[]);
    assert_eq!(symbols(&loaded), ["A, B"]);
    let tables = &loaded.derivation.unwrap().declarations[0];
    assert_eq!([&tables.definitions[0].1.text, &tables.sizes[0].high], ["A + B", "3"]);
    assert_one_problem(&load_formula("A = A", &["A".into()], &[], &[]), 1, "`NAME: KIND`");
}
