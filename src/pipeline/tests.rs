use std::path::Path;

use super::{Options, check};
use crate::finding::{Finding, Verdict};
use crate::judge::Trials;
use crate::source;

/// The last link of a post that has these displayed formulas and declares nothing.
fn last_link(formulas: &[&str]) -> Finding {
    let post: String = formulas.iter().map(|math| format!("Then\n\n$$\n{math}\n$$\n\n")).collect();
    let derivation = source::load_bytes(Path::new("post.md"), post.into()).derivation.unwrap();
    let options = Options { trials: Trials { seed: 0, count: 16 }, only: None };
    check(&derivation, &options).groups.pop().unwrap().findings.pop().unwrap()
}

#[test]
fn a_common_slip_in_an_undeclared_link_is_suspect() {
    let posts: [&[&str]; 4] = [
        &[r"(a + b)^2 = a^2 - 2ab + b^2"],
        &[r"(y - Xw)^\top (y - Xw) = y^\top y - 2 w^\top X y + w^\top X^\top X w"],
        &[r"b_n = b_0 + \frac{n}{2} s^2 + c", r"b_n = b_0 - \frac{n}{2} s^2 + c"],
        &[r"\mathbb{E}[(x - c)^2] + c = \mathbb{E}[x^2] + 2c\,\mathbb{E}[x] + c^2 + c"],
    ];
    for post in posts {
        let finding = last_link(post);
        assert_eq!(finding.verdict, Verdict::Suspect, "{post:?}: {}", finding.message);
        assert!(!finding.fixes.is_empty(), "{post:?}");
    }
}

#[test]
fn a_statement_that_an_edit_could_make_an_identity_is_no_alarm() {
    let posts: [&[&str]; 4] = [
        &[r"\frac{1}{v} \sum_{i=1}^n (x_i - \mu) = 0"],
        &[r"P^\top x + P^2 x = P^\top x + P x"],
        &[r"(A + B)^\top = (A + B)"],
        &[r"\theta = 1", r"\theta = 1/2"],
    ];
    for post in posts {
        let verdict = last_link(post).verdict;
        assert!(
            !matches!(verdict, Verdict::Suspect | Verdict::Refuted | Verdict::Invalid),
            "{post:?}"
        );
    }
}

#[test]
fn a_name_with_another_meaning_is_defined_anew() {
    let finding = last_link(&[r"L = (a + b)^2", r"L = \ln(1 + c^2) + a"]);
    assert_eq!(finding.verdict, Verdict::Defined);
    assert!(finding.counterexample.is_none());
}

#[test]
fn a_step_that_cannot_be_read_soundly_is_unchecked() {
    let steps = [
        (r"a = a && b", "`b` is no side of a relation"),
        (r"a &= a && (a + b) \\ &= a", "`(a + b)` is no side of a relation"),
        (r"a : b = b : a", "what `a : b` means"),
        (r"(A^{-1})_{22} = B", "define the matrix by its blocks"),
    ];
    for (math, reason) in steps {
        let symbols = "[symbols]\n'a, b' = 'real'\nA = 'spd(n)'\nB = 'spd(m)'";
        let file = format!("{symbols}\n[[step]]\nid = 'step'\nmath = '{math}'");
        let loaded = source::load_bytes(Path::new("steps.toml"), file.into());
        let options = Options { trials: Trials { seed: 0, count: 16 }, only: None };
        let mut checked = check(&loaded.derivation.unwrap(), &options);
        let finding = checked.groups.pop().unwrap().findings.pop().unwrap();
        assert_eq!(finding.verdict, Verdict::Unchecked, "{math}");
        assert!(finding.message.contains(reason), "{math}: {}", finding.message);
    }
}

#[test]
fn the_first_repair_is_what_an_author_would_write() {
    let repairs = [
        (r"3.7 \times 0.41 \approx 15.2", "1.52"),
        (r"51 / 80 = 67.35\%", r"63.75\%"),
        (r"e^x = 1 + x + \frac{1}{2} x^2 + \frac{1}{3} x^3 + O(x^4)", "O(x^4)"),
        (r"(a + b)^2 - 2ab - b^2 + c^2 + d = a^2 + c^2 + \sqrt{d}", "a^2 + c^2 + d"),
    ];
    for (formula, mended) in repairs {
        let fixes = last_link(&[formula]).fixes;
        assert!(fixes.first().is_some_and(|it| it.after.ends_with(mended)), "{formula}: {fixes:?}");
    }
}
