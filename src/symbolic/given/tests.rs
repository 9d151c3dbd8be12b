use super::prove_from_given;
use crate::judge::{self, Decision, Trials};
use crate::lower::fixtures::{readings, scope};

const SYMBOLS: &str = r#"
    [sizes]
    D = "1..2"
    N = "2..4"
    [symbols]
    'x, y, e' = "vector(D)"
    'a, b, t' = "real"
    'L, G, m' = "positive"
    'A, B' = "spd(D)"
    'C' = "symmetric(D)"
    'M' = "matrix(D, D)"
    'v_i, w_i' = "real for i = 1..N"
    'z_i' = "vector(D) for i = 1..N"
    'r(\cdot)' = "real"
    'f(\cdot)' = "convex"
    'c(\cdot)' = "concave"
    's(\cdot)' = "smooth(L)"
    'g(\cdot)' = "convex and smooth(L)"
    'h(\cdot)' = "strongly convex(m)"
    'k(\cdot)' = "strongly convex(m) and smooth(L)"
    'l(\cdot)' = "lipschitz(G)"
    'u(\cdot)' = "increasing"
    '\psi(\cdot)' = "decreasing"
"#;

/// A line of `rules.txt` has words of a law, hypotheses, a claim that needs both, and a false twin.
#[test]
fn each_rule_proves_its_claim_and_not_its_false_twin() {
    let mut faults = Vec::new();
    for line in include_str!("rules.txt").lines() {
        let [law, assumed, claim, twin] = line.split('¦').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let assumed: Vec<_> = assumed.split_terminator(';').map(|it| format!("'{it}'")).collect();
        let scope = scope(&format!("assume = [{}]{SYMBOLS}", assumed.join(", ")));
        let [claim, twin] = [claim, twin].map(|text| readings(&scope, text).remove(0));
        let laws = prove_from_given(&claim.arena, &claim.claim).map(|proof| proof.laws.join("; "));
        if !laws.as_ref().is_some_and(|laws| laws.to_lowercase().contains(&law.to_lowercase())) {
            faults.push(format!("{line}\n  proved by {laws:?}"));
        }
        let decision = judge::decide(&twin.arena, &twin.claim, Trials { seed: 0, count: 256 });
        let proof = judge::prove(&twin.arena, &twin.claim);
        if proof.is_some() || !matches!(decision, Decision::Fails { .. }) {
            faults.push(format!("{line}\n  the twin: {decision:?}, {proof:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_proof_names_only_the_hypotheses_that_it_needs() {
    let scope = scope(&format!("assume = ['a > 0', 'a < b', 'b < t', 'G < a']{SYMBOLS}"));
    let reading = readings(&scope, "a < t").remove(0);
    let proof = prove_from_given(&reading.arena, &reading.claim).unwrap();
    let mut texts: Vec<_> = proof.given.iter().map(|&it| &reading.arena.given.texts[it]).collect();
    texts.sort();
    assert_eq!(texts, ["a < b", "b < t"]);
}
