//! The four headline steps as pairs of plain nalgebra functions.
//!
//! Each pair is property-tested by itself. Then each function is compared with what derivcheck
//! computes from the LaTeX, which gives parser and evaluator an oracle that shares no code with them.

use std::f64::consts::TAU;

use approx::relative_eq;
use derivcheck::nalgebra::{DMatrix, DVector};
use derivcheck::proptest::prelude::*;
use derivcheck::proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use derivcheck::testing::{self, Inputs, Model};

const MODEL: &str = r#"
[symbols]
'\lambda' = "positive"
'\mathbf{w}, \mathbf{m}, \mathbf{x}_*' = "vector(M)"
'\boldsymbol{\Lambda}' = "spd(M)"
'\boldsymbol{\Phi}' = "matrix(N, M)"
'\mathbf{t}' = "vector(N)"

[define]
'\tilde{\boldsymbol{\Lambda}}' = '\boldsymbol{\Lambda} + \lambda \mathbf{x}_* \mathbf{x}_*^\top'
'\lambda_*' = '\lambda - \lambda^2 \mathbf{x}_*^\top \tilde{\boldsymbol{\Lambda}}^{-1} \mathbf{x}_*'
'\mathbf{S}_0' = '\boldsymbol{\Lambda}^{-1}'
'\mathbf{S}_N' = '(\boldsymbol{\Lambda} + \lambda \boldsymbol{\Phi}^\top \boldsymbol{\Phi})^{-1}'
'\mathbf{m}_N' = '\mathbf{S}_N (\boldsymbol{\Lambda} \mathbf{m} + \lambda \boldsymbol{\Phi}^\top \mathbf{t})'
"#;

/// Bayesian linear regression, with a weight vector and a new input to evaluate it at.
#[derive(Debug)]
struct Regression {
    noise_precision: f64,
    prior_mean: DVector<f64>,
    prior_precision: DMatrix<f64>,
    design: DMatrix<f64>,
    targets: DVector<f64>,
    weights: DVector<f64>,
    input: DVector<f64>,
}

fn inverse(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    matrix.clone().try_inverse().expect("the matrix is SPD")
}

fn ln_normal(x: &DVector<f64>, mean: &DVector<f64>, covariance: &DMatrix<f64>) -> f64 {
    let residual = x - mean;
    let distance = residual.dot(&(inverse(covariance) * &residual));
    -0.5 * (distance + covariance.determinant().ln() + x.len() as f64 * TAU.ln())
}

impl Regression {
    fn strategy() -> impl Strategy<Value = Self> {
        (1..=5usize, 1..=5usize).prop_flat_map(|(n, m)| {
            let vectors = [m, n, m, m].map(testing::vector);
            (testing::positive(), testing::spd(m), testing::matrix(n, m), vectors).prop_map(
                |(
                    noise_precision,
                    prior_precision,
                    design,
                    [prior_mean, targets, weights, input],
                )| {
                    Self {
                        noise_precision,
                        prior_mean,
                        prior_precision,
                        design,
                        targets,
                        weights,
                        input,
                    }
                },
            )
        })
    }

    fn at(inputs: &Inputs) -> Self {
        Self {
            noise_precision: inputs.scalar(r"\lambda"),
            prior_mean: inputs.vector(r"\mathbf{m}"),
            prior_precision: inputs.matrix(r"\boldsymbol{\Lambda}"),
            design: inputs.matrix(r"\boldsymbol{\Phi}"),
            targets: inputs.vector(r"\mathbf{t}"),
            weights: inputs.vector(r"\mathbf{w}"),
            input: inputs.vector(r"\mathbf{x}_*"),
        }
    }

    /// The covariance of the weights after one observation at the new input.
    fn updated_covariance(&self) -> DMatrix<f64> {
        inverse(
            &(&self.prior_precision + self.noise_precision * &self.input * self.input.transpose()),
        )
    }

    fn posterior(&self) -> (DVector<f64>, DMatrix<f64>) {
        let weighted = self.noise_precision * self.design.transpose();
        let covariance = inverse(&(&self.prior_precision + &weighted * &self.design));
        let mean =
            &covariance * (&self.prior_precision * &self.prior_mean + weighted * &self.targets);
        (mean, covariance)
    }

    fn noise_covariance(&self) -> DMatrix<f64> {
        DMatrix::identity(self.targets.len(), self.targets.len()) / self.noise_precision
    }

    fn precision_before_woodbury(&self) -> f64 {
        let spread = self.input.dot(&(self.updated_covariance() * &self.input));
        self.noise_precision - self.noise_precision.powi(2) * spread
    }

    fn precision_after_woodbury(&self) -> f64 {
        let spread = self.input.dot(&(inverse(&self.prior_precision) * &self.input));
        self.noise_precision / (1.0 + self.noise_precision * spread)
    }

    fn mean_before_sherman_morrison(&self) -> f64 {
        let pulled = self.updated_covariance() * &self.prior_precision * &self.prior_mean;
        self.noise_precision / self.precision_before_woodbury() * self.input.dot(&pulled)
    }

    fn mean_after_sherman_morrison(&self) -> f64 {
        self.prior_mean.dot(&self.input)
    }

    fn ln_posterior_by_bayes(&self) -> f64 {
        ln_normal(&self.targets, &(&self.design * &self.weights), &self.noise_covariance())
            + ln_normal(&self.weights, &self.prior_mean, &inverse(&self.prior_precision))
            - self.ln_evidence_in_closed_form()
    }

    fn ln_posterior_by_the_square(&self) -> f64 {
        let (mean, covariance) = self.posterior();
        ln_normal(&self.weights, &mean, &covariance)
    }

    fn ln_evidence_by_equation_11(&self) -> f64 {
        let ((mean, covariance), noise) = (self.posterior(), self.noise_precision);
        let data: f64 = self.targets.iter().map(|t| noise * t * t - noise.ln() + TAU.ln()).sum();
        let prior = self.prior_mean.dot(&(&self.prior_precision * &self.prior_mean))
            - self.prior_precision.determinant().ln();
        let posterior = mean.dot(&(inverse(&covariance) * &mean)) + covariance.determinant().ln();
        -0.5 * (data + prior - posterior)
    }

    fn ln_evidence_in_closed_form(&self) -> f64 {
        let spread = &self.design * inverse(&self.prior_precision) * self.design.transpose();
        let mean = &self.design * &self.prior_mean;
        ln_normal(&self.targets, &mean, &(self.noise_covariance() + spread))
    }
}

/// One side of a step, in Rust and in LaTeX.
type Side = (fn(&Regression) -> f64, &'static str);

fn check(sides: [Side; 2]) {
    let config = ProptestConfig { cases: 256, failure_persistence: None, ..Default::default() };
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let outcome =
        TestRunner::new_with_rng(config, rng).run(&Regression::strategy(), |regression| {
            let [left, right] = sides.map(|(function, _)| function(&regression));
            prop_assert!(
                relative_eq!(left, right, epsilon = 1e-9, max_relative = 1e-9),
                "{left} ≠ {right}"
            );
            Ok(())
        });
    outcome.unwrap();

    let model = Model::parse(MODEL).unwrap().with_trials(64);
    for (function, latex) in sides {
        model.check_formula(latex, |inputs| function(&Regression::at(inputs))).unwrap();
    }
}

#[test]
fn predictive_precision_by_woodbury() {
    check([
        (Regression::precision_before_woodbury, r"\lambda_*"),
        (
            Regression::precision_after_woodbury,
            r"\frac{\lambda}{1 + \lambda \mathbf{x}_*^\top \boldsymbol{\Lambda}^{-1} \mathbf{x}_*}",
        ),
    ]);
}

#[test]
fn predictive_mean_by_sherman_morrison() {
    check([
        (
            Regression::mean_before_sherman_morrison,
            r"\lambda_*^{-1} \lambda \mathbf{x}_*^\top \tilde{\boldsymbol{\Lambda}}^{-1}
              \boldsymbol{\Lambda} \mathbf{m}",
        ),
        (Regression::mean_after_sherman_morrison, r"\mathbf{m}^\top \mathbf{x}_*"),
    ]);
}

#[test]
fn posterior_by_completing_the_square() {
    check([
        (
            Regression::ln_posterior_by_bayes,
            r"\ln \mathcal{N}(\mathbf{t} | \boldsymbol{\Phi} \mathbf{w}, \lambda^{-1} \mathbf{I})
              + \ln \mathcal{N}(\mathbf{w} | \mathbf{m}, \mathbf{S}_0)
              - \ln \mathcal{N}(\mathbf{t} | \boldsymbol{\Phi} \mathbf{m},
                  \lambda^{-1} \mathbf{I} + \boldsymbol{\Phi} \mathbf{S}_0 \boldsymbol{\Phi}^\top)",
        ),
        (
            Regression::ln_posterior_by_the_square,
            r"\ln \mathcal{N}(\mathbf{w} | \mathbf{m}_N, \mathbf{S}_N)",
        ),
    ]);
}

#[test]
fn evidence_by_equation_11() {
    check([
        (
            Regression::ln_evidence_by_equation_11,
            r"-\frac{1}{2} \left( \sum_{n=1}^N (\lambda t_n^2 - \ln\lambda + \ln 2\pi)
              + \mathbf{m}^\top \mathbf{S}_0^{-1} \mathbf{m} + \ln|\mathbf{S}_0|
              - \mathbf{m}_N^\top \mathbf{S}_N^{-1} \mathbf{m}_N - \ln|\mathbf{S}_N| \right)",
        ),
        (
            Regression::ln_evidence_in_closed_form,
            r"\ln \mathcal{N}(\mathbf{t} | \boldsymbol{\Phi} \mathbf{m},
              \lambda^{-1} \mathbf{I} + \boldsymbol{\Phi} \mathbf{S}_0 \boldsymbol{\Phi}^\top)",
        ),
    ]);
}
