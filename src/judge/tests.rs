use super::{Counterexample, Judgement, Screening, Trials, Value, judge, sample, screen};
use crate::meaning::{self, Link, Reading, Scope, Side};
use crate::source::{self, Snippet};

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
