//! The prover alone: no test here lets the trials stand between it and a false claim.

mod mutants;
mod random;
mod soundness;

use std::sync::LazyLock;

use super::{Way, difference, prove, search, translator};
use crate::infer::Scope;
use crate::judge::{self, Screening};
use crate::lower::Reading;
use crate::lower::fixtures::{readings, scope};

const TRUE_LINKS: &str = include_str!("proved.txt");
const FALSE_LINKS: &str = include_str!("false.txt");

fn links(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// A link on the symbols of `model.toml`, with each `wrt` symbol after an `@`.
fn reading(text: &str) -> Reading {
    static MODEL: LazyLock<Scope> = LazyLock::new(|| scope(include_str!("model.toml")));
    reading_in(&MODEL, text)
}

fn reading_in(scope: &Scope, text: &str) -> Reading {
    let mut readings = readings(scope, text);
    let holds = |it: &Reading| judge::screen(&it.arena, &it.claim, 0) != Screening::Differs;
    let meant = if readings.len() > 1 { readings.iter().position(holds) } else { None };
    readings.swap_remove(meant.unwrap_or(0))
}

fn is_proved(text: &str) -> bool {
    let Reading { arena, claim, .. } = reading(text);
    prove(&arena, &claim).is_some()
}

#[test]
fn textbook_identities_are_proved() {
    let missed: Vec<_> = links(TRUE_LINKS).filter(|link| !is_proved(link)).collect();
    assert!(missed.is_empty(), "not proved:\n{}", missed.join("\n"));
}

#[test]
fn a_law_is_not_used_beyond_its_side_condition() {
    let proved: Vec<_> = links(FALSE_LINKS).filter(|link| is_proved(link)).collect();
    assert!(proved.is_empty(), "proved:\n{}", proved.join("\n"));
}

#[test]
fn a_finite_model_proves_nothing() {
    let Reading { arena, mut claim, .. } = reading("a + b = b + a");
    assert!(prove(&arena, &claim).is_some());
    claim.modelled = true;
    assert!(prove(&arena, &claim).is_none());
}

/// The steps that all the ways take together, none of which may prove the link.
fn steps_to_give_up(reading: &Reading) -> usize {
    let Reading { arena, claim, .. } = reading;
    let steps = |way| {
        let mut translator = translator(arena, claim, way)?;
        let before = translator.algebra.steps_left;
        let is_shown = search(&mut translator, claim, |it, sides| it.shows(claim, sides));
        assert!(!is_shown.unwrap_or(false));
        Some(before - translator.algebra.steps_left)
    };
    Way::ALL.into_iter().filter_map(steps).sum()
}

#[test]
fn huge_powers_are_given_up_at_once() {
    for link in [
        r"(1 - x)^{4000} = 1 - 4000 x",
        r"(A + B)^{4000} = A^{4000} + B^{4000}",
        r"9^{9^{9^9}} = x",
        r"\sum_{n=1}^{10^{12}} n^{40} = x",
    ] {
        let steps = steps_to_give_up(&reading(link));
        assert!(steps < 200, "{link} took {steps} steps");
    }
}

#[test]
fn definitions_that_double_end_within_the_budget() {
    let mut toml = "[symbols]\n'P_{0}' = 'spd(M)'\n'B' = 'matrix(M, M)'\n[define]\n".to_owned();
    for depth in 0..30 {
        let (old, new) = (format!("P_{{{depth}}}"), format!("P_{{{}}}", depth + 1));
        toml += &format!("'{new}' = '({old} + B {old} B^T)^{{-1}}'\n");
    }
    let scope = scope(&toml);
    let Reading { arena, claim, .. } = reading_in(&scope, "P_{30} B + P_{30} = P_{30} (B + I)");
    assert!(prove(&arena, &claim).is_some());
    let steps = steps_to_give_up(&reading_in(&scope, "P_{30} B = B P_{30}"));
    assert!(steps <= super::MOST_PROOF_STEPS + super::MOST_QUICK_STEPS);
}

fn proof_text(link: &str) -> String {
    let reading = reading(link);
    let proof = prove(&reading.arena, &reading.claim).unwrap();
    let proof = proof.naming(&reading.arena, &reading.names());
    [proof.laws.clone(), proof.conditions_in_words()].concat().join("\n")
}

#[test]
fn a_proof_gives_its_laws_and_what_it_takes_for_granted() {
    insta::assert_snapshot!(proof_text(r"(I + UV)^{-1} U = U (I + VU)^{-1}"), @r"
    expand and collect terms; scalars commute, matrices do not
    A⁻¹A = AA⁻¹ = I and (AB)⁻¹ = B⁻¹A⁻¹
    combine the equations that define each inverse, root or power
    I[M] + (U · V) is invertible
    I[K] + (V · U) is invertible
    ");
    assert!(proof_text(r"\ln ab = \ln a + \ln b").ends_with("a is positive\nb is positive"));
    assert!(proof_text(r"\hat{S}^{-1} \hat{S} = I").ends_with(r"\hat{S} is invertible"));
    // What the kinds give is no condition.
    assert!(!proof_text(r"P^{-1} P / \alpha = I / \alpha").contains(" is "));
}

#[test]
fn the_same_link_gets_the_same_proof() {
    for link in links(TRUE_LINKS).step_by(12) {
        assert_eq!(proof_text(link), proof_text(link));
    }
}

#[test]
fn a_short_difference_is_shown() {
    let shown = |link| {
        let reading = reading(link);
        difference(&reading.arena, &reading.claim, &reading.names())
    };
    for (link, expected) in [
        (r"(a + b)^2 = a^2 + b^2", Some("2 · a · b")),
        (r"(A + B)^2 = A^2 + 2AB + B^2", Some("B · A - A · B")),
        (
            r"(w - \hat{m})^T \hat{P} (w - \hat{m}) = w^T \hat{P} w - 2 w^T \hat{P} \hat{m}",
            Some(r"\hat{m}ᵀ · \hat{P} · \hat{m}"),
        ),
        (r"(x + a)^2 = x^2 + b^2 + \mathrm{const} @ x", Some("2 · x · a")),
        // Nothing cancels, and too little does.
        (r"AB = BA", None),
        (r"(a + b + c + x)^4 = a^4", None),
    ] {
        assert_eq!(shown(link).as_deref(), expected, "{link}");
    }
}
