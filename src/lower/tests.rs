//! How formulas are read, before any number is drawn. The arena shares equal expressions, so two
//! spellings mean the same exactly when they become one node.

use std::path::Path;
use std::sync::LazyLock;

use super::{Reading, attempt_at_most};
use crate::infer::{Fault, Scope};
use crate::source::{self, Snippet};
use crate::syntax::Sign;
use crate::term::{Link, Side};

const TABLES: &str = r#"
[symbols]
'a, b, x, x_*' = "real"
'c, \sigma^2' = "positive"
'k' = "integer(1, N)"
'y_n' = "real for n = 1..N"
'F_n' = "matrix(M, M) for n = 1..N"
'\mathbf{u}, \mathbf{v}, \mathbf{m}_N' = "vector(M)"
'\mathbf{t}' = "vector(N)"
'\mathbf{A}, \mathbf{B}' = "matrix(M, M)"
'\Delta' = "diagonal(M)"
'\Phi' = "matrix(N, M)"
'f(\cdot)' = "real"

[define]
'r_n' = 'y_n - a'
's(z)' = 'z^2 + b'
'\mathbf{S}^{-1}' = '\mathbf{A} + \mathbf{B}'
'p(a | b, c)' = '\mathcal{N}(a | b, c)'

[[step]]
id = "unused"
math = 'a = a'
"#;

static SCOPE: LazyLock<Scope> = LazyLock::new(|| {
    let loaded = source::load_bytes(Path::new("tables.toml"), TABLES.into());
    let mut scope = Scope::default();
    for tables in &loaded.derivation.expect("the tables are sound").declarations {
        assert!(scope.declare(tables).is_empty());
    }
    scope
});

fn readings(left: &str, right: &str) -> Result<Vec<Reading>, Fault> {
    let [left, right] = [left, right].map(|latex| Side::parse(&Snippet::standalone("", latex)));
    let link = Link { head: left.clone(), left, sign: Sign::Equal, right, wrt: Vec::new() };
    attempt_at_most(&link, &SCOPE, usize::MAX).readings
}

/// Each line is `input ⟹ expected`; `fault` says what is wrong with one, if anything.
fn check(table: &str, fault: impl Fn(&str, &str) -> Option<String>) {
    let lines = table.lines().map(str::trim).filter(|line| !line.is_empty());
    let faults = lines.filter_map(|line| {
        let (input, expected) = line.split_once(" ⟹ ").expect("a line has an arrow");
        Some(format!("{line}\n  {}", fault(input, expected)?))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The usual reading of each input is that of the plainer formula beside it.
fn means(table: &str) {
    check(table, |input, plain| match readings(input, plain) {
        Err(fault) => Some(fault.message.into()),
        Ok(readings) => {
            let Reading { arena, claim, .. } = &readings[0];
            let [found, expected] = [claim.left, claim.right].map(|side| arena.show(side));
            (claim.left != claim.right).then(|| format!("{found} is not {expected}"))
        }
    });
}

#[test]
fn operators_reach_as_far_as_documented() {
    means(
        r"
        -x^2 ⟹ -(x^2)
        a - b - x ⟹ (a - b) - x
        a / b \cdot x ⟹ (\frac{a}{b}) x
        a / bx ⟹ \frac{a}{bx}
        1/2 x ⟹ \frac{1}{2} x
        \ln 2\pi + a ⟹ \ln(2\pi) + a
        \ln c \ln c ⟹ (\ln(c)) (\ln(c))
        \log \det \mathbf{A} \mathbf{B} ⟹ \ln(\det(\mathbf{AB}))
        \sin^2 x ⟹ (\sin(x))^2
        \tanh^{-1} x ⟹ \operatorname{artanh}(x)
        \sum_n y_n + a ⟹ (\sum_{n=1}^N y_n) + a
        \sum_n y_n + a y_n ⟹ \sum_{n=1}^N (y_n + a y_n)
        \prod_n y_n / \prod_n r_n ⟹ \frac{\prod_n y_n}{\prod_n r_n}
        ",
    );
}

#[test]
fn shapes_decide_what_bars_dots_and_primes_mean() {
    means(
        r"
        |\mathbf{A}| |\mathbf{B}| |\Delta| ⟹ \det(\mathbf{A}) \det(\mathbf{B}) \det(\Delta)
        |x| ⟹ \operatorname{abs}(x)
        |\mathbf{u}| ⟹ \|\mathbf{u}\|_{\ell_2}
        \mathbf{u} \cdot \mathbf{v} ⟹ \mathbf{u}^\top \mathbf{v}
        \Phi' \mathbf{t} ⟹ \Phi^\top \mathbf{t}
        \mathbf{A} {}^t\mathbf{B} ⟹ \mathbf{A} \mathbf{B}^\top
        \mathbf{A}^{-1}{}^\top \mathbf{B} ⟹ (\mathbf{A}^{-1})^\top \mathbf{B}
        \mathbf{A}^{-T} ⟹ (\mathbf{A}^\top)^{-1}
        \Phi \mathbf{u}^\top \mathbf{v} \mathbf{A} ⟹ (\mathbf{u}^\top \mathbf{v}) (\Phi \mathbf{A})
        \Phi^\top \Phi + cI ⟹ \Phi^\top \Phi + c \mathbf{I}_M
        (a, b) ⟹ \begin{pmatrix} a & b \end{pmatrix}^\top
        ",
    );
}

#[test]
fn names_find_their_declarations() {
    means(
        r"
        {\bf m}_{N} ⟹ \bm m_N
        t_k ⟹ (\mathbf{t})_k
        a_{ij} ⟹ [\mathbf{A}]_{i,j}
        \delta_{ij} ⟹ \mathbb{1}[i = j]
        \sigma^4 ⟹ (\sigma^2)^2
        r_k ⟹ y_k - a
        s(x) ⟹ x^2 + b
        c(a + b) ⟹ c \cdot (a + b)
        \mathbf{S} ⟹ (\mathbf{A} + \mathbf{B})^{-1}
        p(a | c, b) ⟹ \mathcal{N}(a; b, c)
        ",
    );
}

#[test]
fn ranges_and_dots_become_sums_and_products() {
    means(
        r"
        \sum y_n ⟹ \sum_{n=1}^N y_n
        \sum_{n \in [N]} y_n ⟹ \sum_{n=1}^N y_n
        \sum_{n=N}^1 y_n ⟹ \sum_{n=1}^N y_n
        \sum_{\substack{n=1 \\ n \ne k}}^N y_n ⟹ \sum_{n \ne k} y_n
        y_1^2 + \dots + y_N^2 ⟹ \sum_{n=1}^N y_n^2
        1 + y_1 + y_2 + \dots + y_N ⟹ 1 + \sum_{n=1}^N y_n
        1 + 3 + \dots + (2N - 1) ⟹ \sum_{n=1}^N (2n - 1)
        F_1 F_2 \cdots F_N ⟹ \prod_{n=1}^N F_n
        F_N \cdots F_1 ⟹ \prod_{n=1}^N F_{N+1-n}
        ",
    );
}

#[test]
fn where_authors_differ_there_are_several_readings() {
    check(
        r"
        a / bx ⟹ 2
        \ln (2\pi)^2 ⟹ 3
        \prod_n y_n \cdot a ⟹ 2
        \mathbf{A}^{-1}_{ij} ⟹ 2
        a / b + x ⟹ 1
        \ln c^2 ⟹ 1
        \sum_n y_n + a ⟹ 1
        ",
        |input, expected| {
            let count = readings(input, "0").map_or(0, |readings| readings.len());
            (count.to_string() != expected).then(|| format!("found {count}"))
        },
    );
}

#[test]
fn what_has_no_reading_says_why() {
    check(
        r"
        \Phi \mathbf{t} ⟹ Shape: the factors' shapes do not fit: `\Phi` is N×M, `\mathbf{t}` is N×1
        \mathbf{A} + c ⟹ Shape: the terms' shapes differ: `\mathbf{A}` is M×M, `c` is a scalar (1×1)
        |\Phi| ⟹ Shape: only a square matrix has a determinant, but `\Phi` is N×M
        \sum_{n=1}^N y_{n-1} ⟹ Shape: an index of `y_{n-1}` runs over 0..N-1, where there is only 1..N
        \mathbf{m} ⟹ Undeclared: `\mathbf{m}` is not declared; did you mean `\mathbf{m}_N`?
        w ⟹ Undeclared: `w` is not declared; give its kind under [symbols] (nearest declared: `a`, `b`, `c`)
        f ⟹ Undeclared: `f` is declared only as `f(\cdot)`; declare it with the arguments that it has here
        a + ⟹ Malformed: `+` lacks an operand
        a \foo{b} ⟹ Unsupported: derivcheck does not know `\foo`
        y_1 + y_3 + \dots + y_N ⟹ Unsupported: the dots follow no evident pattern
        \ln^{-1} c ⟹ Unsupported: derivcheck does not know what `\ln^{-1}` means here
        \mathbb{1}[a = b] ⟹ Unsupported: `a` is not known to be a whole number
        ",
        |input, expected| {
            let Err(fault) = readings(input, "0") else { return Some("it was read".into()) };
            Some(format!("{:?}: {}", fault.kind, fault.message)).filter(|found| found != expected)
        },
    );
}
