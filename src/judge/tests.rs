use super::{Counterexample, Decision, Screening, Trials, Value, decide, refute, sample, screen};
use crate::lower::Reading;
use crate::lower::fixtures::{readings, scope};

const MODEL: &str = r#"
[sizes]
K = "M..7"
L = "20..30"
H = 100000
[symbols]
'A, B' = "matrix(M, M)"
'X' = "matrix(N, M)"
'Y' = "matrix(K, M)"
'G' = "matrix(H, H)"
'S' = "symmetric(M)"
'P, R' = "spd(M)"
'Q' = "orthogonal(M)"
'T' = "lower(M)"
'u, v' = "vector(M)"
'p, q' = "simplex(M)"
'x, y' = "real"
'c' = "positive"
'\theta' = "real(0, 1)"
'a, b' = "real(800, 900)"
'z' = "real(5000, 6000)"
'k' = "integer(1, M)"
'm' = "integer(0, 300)"
't_n' = "real(9, 11) for n = 1..L"
'y_n' = "real for n = 1..N"
"#;

/// A link, with any `wrt` symbol after `@`.
fn reading(text: &str) -> Reading {
    readings(&scope(MODEL), text).remove(0)
}

/// The trials' own decision under two seeds, with no help from the prover.
fn decisions(text: &str) -> [Decision; 2] {
    let mut reading = reading(text);
    reading.claim.modelled = true;
    [0, 1].map(|seed| decide(&reading.arena, &reading.claim, Trials { seed, count: 256 }))
}

#[test]
fn true_links_hold() {
    let links = [
        r"(AB)^{-1} = B^{-1} A^{-1}",
        r"Q^T Q = I",
        r"\sum_{i=1}^M p_i = 1",
        r"\det(TT^T) = \prod_{i=1}^M T_{ii}^2",
        r"P^{1/2} P^{-1/3} = P^{1/6}",
        r"\mathrm{vec}(ABA) = (A^T \otimes A) \mathrm{vec}(B)",
        r"\sum_{i=1}^M \delta_{ik} u_i = u_k",
        r"\det(-A) = (-1)^M \det A",
        r"\sum_{n=1}^{m} n = m(m+1)/2",
        // Singular whenever N < M.
        r"(X^T X)^{-1} X^T X u = u",
        // Zero on both sides.
        r"\mathrm{tr}(AB - BA) = u^T (A - A^T) u",
        r"\| P^{-1} P u - u \| = 0",
        // Beyond f64.
        r"(x + 10^{20}) - 10^{20} = x",
        r"(10^{-20} I + u u^T)^{-1} u = \frac{u}{10^{-20} + u^T u}",
        r"\frac{e^a}{e^a + e^b} = \frac{1}{1 + e^{b-a}}",
        r"\prod_{n=1}^L e^{-t_n^2} = \exp(-\sum_{n=1}^L t_n^2)",
        r"\frac{1}{1 + e^z} + \frac{1}{1 + e^{-z}} = 1",
        r"(x - y)^2 = x^2 - 2xy + \mathrm{const} @ x",
        r"\prod_{n=1}^L e^{-(t_n - x)^2} \propto \exp(\sum_{n=1}^L (2 t_n x - x^2)) @ x",
        r"-c P u \propto P u @ u",
        r"(u^T v)^2 \le u^T u v^T v",
        r"\sum_{i=1}^M p_i \ln \frac{p_i}{q_i} \ge 0",
        r"\ln(1 + e^x) > x",
    ];
    for link in links {
        for decision in decisions(link) {
            let holds = matches!(&decision, Decision::Holds { trials: 256, assumptions, .. } if assumptions.is_empty());
            assert!(holds, "{link}: {decision:?}");
        }
        let reading = reading(link);
        assert_ne!(screen(&reading.arena, &reading.claim, 0), Screening::Differs, "{link}");
    }
}

#[test]
fn false_links_fail() {
    let links = [
        // True with more structure, or at most sizes and values.
        r"\mathrm{tr}(ABP) = \mathrm{tr}(BAP)",
        r"\det Q = 1",
        r"\mathrm{tr}(A^2 B^2 A B) = \mathrm{tr}(A^2 B A B^2)",
        r"(M-1)(M-2)(M-3)(M-4) = 0",
        r"\det(u u^T) = 0",
        r"\delta_{m,300} = 0",
        r"|x + 1000| = x + 1000",
        // Too small for f64, or for 192 bits.
        r"x = (1 + 10^{-14}) x",
        r"10^{100} + |x| = 10^{100} + x",
        r"(x + 10^{80}) - 10^{80} = 0",
        r"\exp(10^{-40} x) = 1 + 10^{-40} x",
        r"10^{-400} x = 2 \cdot 10^{-400} x",
        r"e^a + 1 = e^a",
        r"e^{-a} e^{-b} = e^{-ab}",
        r"10^{60} + x = 10^{60} + 2x + \mathrm{const} @ x",
        r"(x - y)^2 = x^2 - 2xy + \mathrm{const} @ y",
        r"x + 1 \propto x @ x",
        r"(u^T u) u \propto u @ u",
        r"A u \propto u @ u",
        r"|u^T v| < \|u\| \|v\|",
        r"u^T P u > 0",
        r"\pi = 3.14159265358979323846264338327950288419716939937510582097494459230781640628",
        r"u^T S u \ge 0",
        r"c \le 1000",
        r"(x - 0.7)^2 + (y + 1.3)^2 \ge 0.001",
        r"\theta \le 0.999",
        // False only at landmarks, in a narrow place or far away.
        r"(x^y)^{u_1} = x^{y u_1}",
        r"\delta_{m,137} = 0",
        r"x = \begin{cases} 0 & 7.1 < x < 7.9 \\ x & \text{otherwise} \end{cases}",
        r"1[71 < 3x - y^2 < 71.01] = 0",
        r"\max(0, 1 - |x - 370 y|) \max(0, |y| - 1) = 0",
        r"|(x - 370)^2 - 1| = (x - 370)^2 - 1",
        r"(x - 370)^2 \ge 1",
        r"(7x - 26)^2 \ge 10^{-6}",
        r"\ln c \le 100",
        r"\ln c \ge -100",
        r"\int_{-\infty}^\infty e^{-(t^2-9)^2} dt = \int_0^\infty e^{-(t^2-9)^2} dt",
    ];
    for link in links {
        for decision in decisions(link) {
            assert!(matches!(decision, Decision::Fails { .. }), "{link}: {decision:?}");
        }
    }
}

#[test]
fn undecided_links_say_why() {
    let links = [
        (r"\ln(-c) = \ln(-c)", "`ln(-c)` is undefined"),
        (r"(A - A)^{-1} = B", "singular"),
        (r"(u u^T)^{-1} u = \frac{u}{u^T u}", "sizes above 1"),
        (r"u_{k+M} = 0", "out of range"),
        (r"y = 2y + \mathrm{const} @ x", "neither side depends on `x`"),
        (r"x - x = 1 + \mathrm{const} @ x", "neither side depends on `x`"),
        (r"1 + e^{-z} = 1", "too small"),
        (r"1 + e^{-x^2-2000} = 1", "too small"),
        (r"1 + 2^{-10^{20}} x = 1", "too small"),
        (r"e^{-10^{16}} = 0", "too small"),
        (r"\Phi(x^2 + 50) = 1", "too small"),
        (r"\operatorname{erfc}(x^2 + 40) = 0", "no trial was informative"),
        (r"\int_0^\infty \sin(t) dt = 1", "may diverge"),
        (r"\ln c + \ln 3 < \ln 3c", "may not be strict"),
        (r"9^{9^{9^9}} = 1", "limit on exponents"),
        (r"\sum_{n=1}^{10^{12}} n = 1", "limit on terms"),
        (r"G^T = G", "limit on matrix size"),
    ];
    for (link, expected) in links {
        for decision in decisions(link) {
            let says = matches!(&decision, Decision::Undecided { reason, .. } if reason.contains(expected));
            assert!(says, "{link}: {decision:?}");
        }
    }
}

#[test]
fn a_one_sided_domain_is_an_assumption() {
    let links = [
        (r"\ln x^2 = 2 \ln x", "`x` is positive"),
        (r"(\sqrt{x})^2 = x", "`x` is not negative"),
        (r"S^{1/2} S^{1/2} = S", "`S` is symmetric positive definite"),
    ];
    for (link, expected) in links {
        for decision in decisions(link) {
            let names = matches!(&decision, Decision::Holds { assumptions, .. } if assumptions.iter().map(ToString::to_string).eq([expected]));
            assert!(names, "{link}: {decision:?}");
        }
    }
}

fn counterexample(link: &str) -> Counterexample {
    let reading = reading(link);
    refute(&reading.arena, &reading.claim, Trials { seed: 0, count: 256 }).expect(link)
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::Scalar(number) => vec![&number.text],
        Value::Vector(numbers) => numbers.iter().map(|number| number.text.as_str()).collect(),
        Value::Matrix(rows) => rows.iter().flatten().map(|number| number.text.as_str()).collect(),
    }
}

#[test]
fn counterexamples_are_small_and_show_only_what_is_used() {
    let cases = [
        ("AB = BA", "M=2", "A B"),
        ("PR = RP", "M=2", "P R"),
        (r"\mathrm{tr}(Y Y^T + I) = \mathrm{tr}(Y^T Y + I)", "K=2 M=1", "Y"),
        (r"\sum_{n=1}^N y_n^2 = (\sum_{n=1}^N y_n)^2", "N=2", "y_1 y_2"),
    ];
    for (link, sizes, names) in cases {
        let found = counterexample(link);
        let mut shown: Vec<_> = found.sizes.iter().map(|(name, n)| format!("{name}={n}")).collect();
        shown.sort();
        assert_eq!(shown.join(" "), sizes);
        let shown: Vec<_> = found.values.iter().map(|(name, _)| name.as_str()).collect();
        assert_eq!(shown.join(" "), names);
        let mut entries = found.values.iter().flat_map(|(_, value)| texts(value));
        assert!(entries.all(|text| text.parse::<i64>().is_ok_and(|n| n.abs() <= 3)), "{found:?}");
    }
}

#[test]
fn counterexamples_tell_the_sides_apart() {
    let found = counterexample(r"\pi = (1 + 10^{-30}) \pi");
    assert_ne!(texts(&found.lhs), texts(&found.rhs));

    let found = counterexample(r"x^2 + y = x + \mathrm{const} @ x");
    let second = found.second_point.unwrap();
    assert_eq!(second.values.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["x"]);
    let gap =
        |lhs, rhs| texts(lhs)[0].parse::<i64>().unwrap() - texts(rhs)[0].parse::<i64>().unwrap();
    assert_ne!(gap(&found.lhs, &found.rhs), gap(&second.lhs, &second.rhs));
}

#[test]
fn screening_sorts_links_three_ways() {
    let links = [
        ("AB = BA", Screening::Differs),
        ("e^{-a} = e^{-b}", Screening::Differs),
        ("(AB)^T = B^T A^T", Screening::Plausible),
        ("A A^{-1} - I = 0", Screening::Plausible),
        (r"\ln(-c) = 1", Screening::Unknown),
    ];
    for (link, expected) in links {
        let reading = reading(link);
        assert_eq!(screen(&reading.arena, &reading.claim, 0), expected, "{link}");
    }
}

#[test]
fn samples_share_one_point() {
    let Reading { mut arena, claim, .. } = reading(r"c = \ln(-c)");
    let doubled = arena.add(claim.left, claim.left);
    let values = sample(&arena, &[claim.left, claim.right, doubled], 0);
    assert_eq!(values[0].as_ref().map(|value| value * 2.0), values[2]);
    assert!(values[0].is_some() && values[1].is_none());
}
