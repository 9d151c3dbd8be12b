//! `--fix` and `--diff`.

use std::fs;

use crate::site::{MENDED, Ran, Site, WRONG, post, steps};

#[test]
fn fixing_keeps_every_other_byte() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| encoding_rs::SHIFT_JIS.encode(text).0.into(),
    ];
    for encode in encodings {
        let file = |math| {
            encode(&format!("この式を展開すると、次のようになります。\t \n\n{}終わり", post(math)))
        };
        let site = Site::with(&[]);
        site.write("a.md", file(WRONG));
        site.run("check --fix").exits(0).says("fixed a.md:8").says("passed");
        assert_eq!(fs::read(site.path("a.md")).unwrap(), file(MENDED));
    }
}

#[test]
fn a_repair_is_escaped_for_its_notebook() {
    let notebook = |math: &str| {
        let cell = serde_json::json!({"cell_type": "markdown", "source": post(math)});
        serde_json::json!({"cells": [cell], "nbformat": 4}).to_string()
    };
    let site = Site::with(&[("a.ipynb", &notebook(WRONG))]);
    site.run("check").exits(1).says("cell 1");
    site.run("check --fix").exits(0);
    assert_eq!(site.read("a.ipynb"), notebook(MENDED));
}

#[test]
fn the_exit_status_describes_what_remains() {
    let hopeless = "[[step]]\nid = \"other\"\nmath = 'a + b = \\sin(17 a b) + 40'\n";
    let site = Site::with(&[("a.toml", &(steps(WRONG) + hopeless))]);
    site.run("check --fix").exits(1).says("1 repair applied").says("1 refuted");
    assert_eq!(site.read("a.toml"), steps(MENDED) + hopeless);
}

#[test]
fn a_recorded_erratum_stays_wrong() {
    let erratum = steps(WRONG) + "expect = \"fail\"\n";
    let site = Site::with(&[("a.toml", &erratum)]);
    site.run("check --fix").exits(0);
    assert_eq!(site.read("a.toml"), erratum);
}

#[test]
fn a_diff_is_a_patch_and_changes_nothing() {
    let site = Site::with(&[("a.toml", &steps(WRONG))]);
    let patch = site.run("check --diff").exits(1).out;
    assert!(patch.starts_with("--- a.toml\n+++ a.toml\n@@ "), "{patch}");
    assert!(patch.ends_with(&format!("-math = '{WRONG}'\n+math = '{MENDED}'\n")), "{patch}");
    assert_eq!(site.run("check --diff --format json").says(&patch).files(), ["a.toml"]);
    assert_eq!(site.read("a.toml"), steps(WRONG));
}

#[cfg(unix)]
#[test]
fn fixing_follows_a_link_and_respects_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let site = Site::with(&[("real/a.toml", &steps(WRONG))]);
    let target = site.path("real/a.toml");
    symlink(&target, site.path("link.toml")).unwrap();

    fs::set_permissions(&target, fs::Permissions::from_mode(0o444)).unwrap();
    site.run("check link.toml --fix").exits(2).says("read-only");
    assert_eq!(site.read("real/a.toml"), steps(WRONG));

    fs::set_permissions(&target, fs::Permissions::from_mode(0o750)).unwrap();
    site.run("check link.toml --fix").exits(0);
    assert_eq!(site.read("real/a.toml"), steps(MENDED));
    assert!(site.path("link.toml").is_symlink());
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o750);
}

#[cfg(unix)]
#[test]
fn fixing_keeps_extended_attributes() {
    let site = Site::with(&[]);
    // The system's temporary folder may be one that has no such attributes.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = folder.path().join("a.toml");
    fs::write(&path, steps(WRONG)).unwrap();
    xattr::set(&path, "user.tag", b"draft").unwrap();
    Ran::of(site.command(&["check", "--fix"]).arg(&path), "").exits(0).says("1 repair applied");
    assert_eq!(xattr::get(&path, "user.tag").unwrap().unwrap(), b"draft");
}
