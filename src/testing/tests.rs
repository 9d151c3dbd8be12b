use nalgebra::{DMatrix, DVector};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestCaseError, TestError, TestRng, TestRunner};

use crate::lower::declared_symbols;
use crate::lower::fixtures::scope;
use crate::numeric::{Point, Sizing, Space, Style};

use super::*;

fn model() -> Model {
    let toml = r#"
        [symbols]
        '\mathbf{A}, \mathbf{B}' = "matrix(M, M)"
        'S' = "spd(M)"
        'x' = "real"
        'z' = "real(800, 900)"
        'y_n' = "real for n = 1..N"
        'f(\cdot)' = "real"
        [define]
        'C' = '\mathbf{A} \mathbf{B}'
    "#;
    Model::parse(toml).unwrap().with_trials(64)
}

fn a(at: &Inputs) -> DMatrix<f64> {
    at.matrix(r"\bm A")
}

fn b(at: &Inputs) -> DMatrix<f64> {
    at.matrix(r"\mathbf{B}")
}

#[test]
fn code_that_matches_passes() {
    let model = model();
    model.check_formula("C^{-1}", |at| (a(at) * b(at)).try_inverse().unwrap()).unwrap();
    model.check_formula(r"\ln x", |at| at.scalar("x").ln()).unwrap();
    model.check_formula(r"\mathrm{tr}(C - \mathbf{B}\mathbf{A})", |_| 0.0).unwrap();
    let mean =
        |at: &Inputs| at.family("y_n").iter().map(|y| y[0]).sum::<f64>() / at.size("N") as f64;
    model.check_formula(r"\frac1N \sum_{n=1}^N y_n", mean).unwrap();
    model.check_functions(|at| (a(at) * b(at)).trace(), |at| (b(at) * a(at)).trace()).unwrap();
}

#[test]
fn a_mismatch_is_shown_at_the_smallest_size() {
    let error = model().check_formula("C", |at| b(at) * a(at)).unwrap_err();
    assert!(matches!(&error, Error::Mismatch(text) if text.contains("M = 2\n")), "{error}");
}

#[test]
fn small_errors_wrong_shapes_and_nans_are_mismatches() {
    let model = model();
    let outcomes = [
        model.check_formula("x", |at| at.scalar("x") * (1.0 + 1e-7)),
        model.check_formula(r"\mathrm{tr}(S)", |at| at.matrix("S")),
        model.check_formula("|x|", |at| at.scalar("x").sqrt().powi(2)),
        model.check_functions(a, |at| a(at).transpose()),
    ];
    for outcome in outcomes {
        assert!(matches!(outcome, Err(Error::Mismatch(_))), "{outcome:?}");
    }
}

#[test]
fn underflow_and_overflow_never_pass() {
    let model = model();
    let outcomes = [
        model.check_formula("e^{-z}", |at| (-2.0 * at.scalar("z")).exp()),
        model.check_functions(|at| at.scalar("z").exp(), |_| f64::INFINITY),
        model.check_functions(|_| f64::NAN, |_| f64::NAN),
    ];
    for outcome in outcomes {
        assert!(matches!(outcome, Err(Error::Inconclusive(_))), "{outcome:?}");
    }
}

#[test]
fn bad_input_is_invalid() {
    for latex in ["q", "(x", "f(x)"] {
        assert!(matches!(model().check_formula(latex, |_| 0.0), Err(Error::Invalid(_))), "{latex}");
    }
    let error = Model::parse("[symbols]\n'x' = 'vektor(M)'").unwrap_err();
    assert!(error.to_string().starts_with("model.toml:2: "), "{error}");
}

#[test]
fn strategies_shrink_within_their_kind() {
    let config = Config { failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&spd(3).boxed(), |_| Err(TestCaseError::fail("always")));
    let Err(TestError::Fail(_, smallest)) = outcome else { panic!("{outcome:?}") };
    assert!(smallest.iter().all(|entry| (4.0 * entry).fract() == 0.0), "{smallest}");
    assert!(smallest.cholesky().is_some());
}

/// The trials draw in place, so this is what keeps them and the strategies the same.
#[test]
fn each_strategy_draws_what_a_trial_draws() {
    fn column(vector: DVector<f64>) -> DMatrix<f64> {
        vector.into_matrix()
    }
    let strategies = [
        ("real", real().prop_map(f64::into_matrix).boxed()),
        ("positive", positive().prop_map(f64::into_matrix).boxed()),
        ("vector(3)", vector(3).prop_map(column).boxed()),
        ("positive vector(3)", positive_vector(3).prop_map(column).boxed()),
        ("simplex(3)", simplex(3).prop_map(column).boxed()),
        ("matrix(2, 3)", matrix(2, 3).boxed()),
        ("symmetric(3)", symmetric(3).boxed()),
        ("spd(3)", spd(3).boxed()),
        ("diagonal(3)", diagonal(3).boxed()),
        ("positive diagonal(3)", positive_diagonal(3).boxed()),
        ("lower(3)", lower(3).boxed()),
        ("orthogonal(3)", orthogonal(3).boxed()),
    ];
    for (kind, strategy) in strategies {
        let arena = declared_symbols(&scope(&format!("[symbols]\n'A' = '{kind}'"))).unwrap();
        let (space, mut point) = (Space::whole(&arena), Point::default());
        let mut runner = TestRunner::deterministic();
        let mut rng = runner.rng().clone();
        for _ in 0..20 {
            space.draw(&mut point, (Sizing::Any, Style::Moderate, false), &mut rng).unwrap();
            let in_a_trial = Inputs { arena: &arena, point: &point }.matrix("A");
            assert_eq!(strategy.new_tree(&mut runner).unwrap().current(), in_a_trial, "{kind}");
        }
    }
}

#[test]
fn code_gets_inputs_that_meet_the_hypotheses() {
    let symbols = "[symbols]\n'x' = 'real'\n'w_i' = 'real for i = 1..N'";
    let model = |assumed: &str| Model::parse(&format!("assume = [{assumed}]\n{symbols}"));
    let total = |at: &Inputs| at.family("w_i").iter().map(|it| it[0]).sum::<f64>();
    let (free, bound) = (model("").unwrap(), model(r"'x \ge 2', '\sum_{i=1}^N w_i = x'").unwrap());
    assert!(free.check_formula("|x|", total).is_err());
    bound.check_formula("|x|", total).unwrap();
    assert!(bound.check_formula("|x - 3|", |at| at.scalar("x") - 3.0).is_err());
    assert!(
        matches!(model("'x > 1', 'x < 0'"), Err(Error::Invalid(it)) if it.contains("no values"))
    );
}
