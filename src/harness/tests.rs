//! The harness itself.

use super::*;

/// Each test's name below the folder, and whether it passes.
fn outcomes(files: &[(&str, &str)]) -> Vec<(String, bool)> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let logfile = Some(folder.path().join(".log").display().to_string());
    let arguments = Arguments { logfile, ..Arguments::default() };
    let outcome = |test: Trial| {
        let name = test.name()[slashed(folder.path()).len()..].to_owned();
        (name, !libtest_mimic::run(&arguments, vec![test]).has_failed())
    };
    tests_below(folder.path(), &Loader::default()).into_iter().map(outcome).collect()
}

#[test]
fn each_step_passes_or_fails_alone() {
    let steps = "symbols.x = 'real'
            [[step]]\nid = 'true'\nmath = 'x + x = 2x'
            [[step]]\nid = 'false'\nmath = 'x + x = 3x'
            [[step]]\nid = 'erratum'\nmath = 'x + x = 3x'\nexpect = 'fail'
            [[step]]\nid = 'mended'\nmath = 'x + x = 2x'\nexpect = 'fail'
            [[step]]\nid = 'unchecked'\nmath = 'x = \\unknown x'
            [[step]]\nid = 'broken";
    let expected = [
        ("/a.toml", false),
        ("/a.toml::true", true),
        ("/a.toml::false", false),
        ("/a.toml::erratum", true),
        ("/a.toml::mended", false),
        ("/a.toml::unchecked", false),
    ];
    assert_eq!(outcomes(&[("a.toml", steps)]), expected.map(|(name, ok)| (name.into(), ok)));
}

#[test]
fn a_folder_with_nothing_to_check_fails() {
    let files = [("README.md", "No formulas."), ("Cargo.toml", "[package]")];
    assert_eq!(outcomes(&files), [(String::new(), false)]);
}
