//! What a step file cannot assert: links that must not pass, and the readings of documents.
//! The links that hold or fail outright are in `tests/cases/calculus`.

use std::path::Path;

use crate::finding::{Finding, Verdict};
use crate::judge::Trials;
use crate::pipeline::{self, Options};
use crate::source;

const SYMBOLS: &str = r#"
[symbols]
'x, c' = "real"
'a, \nu' = "positive"
'v' = "vector(D)"
'H' = "symmetric(D)"
'X, Y' = "matrix(D, D)"
"#;

fn last_finding(name: &str, text: String) -> Finding {
    let loaded = source::load_bytes(Path::new(name), text.into_bytes());
    let derivation = loaded.derivation.unwrap_or_else(|| panic!("{:?}", loaded.problems));
    let options = Options { trials: Trials { seed: 0, count: 32 }, only: None };
    let groups = pipeline::check(&derivation, &options).groups;
    groups.into_iter().flat_map(|group| group.findings).last().expect("a link")
}

fn in_step(math: &str) -> Finding {
    last_finding("steps.toml", format!("{SYMBOLS}[[step]]\nid = \"step\"\nmath = '{math}'"))
}

fn in_post(text: &str) -> Finding {
    last_finding("post.md", format!("{text}\n"))
}

fn holds(finding: &Finding) -> bool {
    matches!(finding.verdict, Verdict::Proved | Verdict::Verified)
}

#[test]
fn what_diverges_everywhere_is_unchecked() {
    for math in [
        r"\int_1^\infty \frac{dx}{x} = \int_1^\infty \frac{dx}{x}",
        r"\int e^{a x^2} dx = \sqrt{\pi / a}",
        r"\int_{-\infty}^\infty \frac{x}{1 + x^2} dx = 0",
        r"\int_{-1}^1 x^{-2} dx = -2",
        r"\left[ \sin x \right]_{x=0}^\infty = 0",
    ] {
        assert_eq!(in_step(math).verdict, Verdict::Unchecked, "{math}");
    }
}

#[test]
fn what_holds_only_in_part_never_passes_outright() {
    for math in [
        r"\int_0^\infty e^{-c x} dx = 1/c",
        r"\int_0^1 x^c dx = \frac{1}{c + 1}",
        r"\int e^{-v^T H v / 2} dv = (2\pi)^{D/2} |H|^{-1/2}",
        r"\int x^2 \mathrm{St}(x | 0, 1, \nu) dx = \frac{\nu}{\nu - 2}",
        r"\sum_{k=0}^\infty x^k = \frac{1}{1 - x}",
        r"d(XY) = (dX) Y",
    ] {
        let finding = in_step(math);
        assert!(!holds(&finding) || !finding.assumptions.is_empty(), "{math}");
    }
}

#[test]
fn a_post_needs_no_declarations() {
    for text in POSTS_THAT_HOLD.lines() {
        let finding = in_post(text);
        assert!(holds(&finding) && finding.assumptions.is_empty(), "{text}: {}", finding.message);
    }
}

#[test]
fn what_a_post_leaves_unsaid_is_neither_confirmed_nor_flagged() {
    for text in POSTS_THAT_STAY_OPEN.lines() {
        let verdict = in_post(text).verdict;
        assert!(matches!(verdict, Verdict::Unchecked | Verdict::Defined), "{text}: {verdict:?}");
    }
}

#[test]
fn a_post_may_use_either_layout_and_the_result_says_which() {
    for (gradient, layout) in [(r"\mathbf{a}", "denominator"), (r"\mathbf{a}^T", "numerator")] {
        let derivative = r"\frac{\partial \mathbf{a}^T \mathbf{x}}{\partial \mathbf{x}}";
        let finding = in_post(&format!("$${derivative} + 0 = 1 {gradient}$$"));
        assert!(holds(&finding), "{layout}: {}", finding.message);
        assert!(finding.notes.iter().any(|note| note.contains(layout)), "{:?}", finding.notes);
    }
}

#[test]
fn an_input_left_out_of_a_prior_is_an_assumption() {
    let finding = in_post(r"$$p(w | X, t) = \frac{p(t | X, w) p(w)}{p(t | X)}$$");
    assert!(holds(&finding));
    assert_eq!(finding.assumed(), ["`w` is independent of `X`"]);
}

/// One post a line, of which the last link counts.
const POSTS_THAT_HOLD: &str = include_str!("tests/hold.txt");
const POSTS_THAT_STAY_OPEN: &str = include_str!("tests/open.txt");
