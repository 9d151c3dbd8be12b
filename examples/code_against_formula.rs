//! Does my code match the paper? `cargo run --example code_against_formula`

use std::f64::consts::TAU;

use derivcheck::testing::{Error, Inputs, Model};

const MODEL: &str = r#"
[symbols]
'\mathbf{x}, \boldsymbol{\mu}' = "vector(D)"
'\boldsymbol{\Sigma}' = "spd(D)"
"#;
const PAPER: &str = r"\ln \mathcal{N}(\mathbf{x} \mid \boldsymbol{\mu}, \boldsymbol{\Sigma})";

/// The log density through a Cholesky factor `L`, for which `ln |Σ|` is `weight · Σ ln Lᵢᵢ`.
fn log_density(at: &Inputs, weight: f64) -> f64 {
    let residual = at.vector(r"\mathbf{x}") - at.vector(r"\boldsymbol{\mu}");
    let factor = at.matrix(r"\boldsymbol{\Sigma}").cholesky().expect("it is SPD").unpack();
    let whitened = factor.solve_lower_triangular(&residual).expect("its diagonal is positive");
    let log_det = weight * factor.diagonal().map(f64::ln).sum();
    -0.5 * (whitened.norm_squared() + log_det + at.size("D") as f64 * TAU.ln())
}

fn main() -> Result<(), Error> {
    let model = Model::parse(MODEL)?;
    model.check_formula(PAPER, |at| log_density(at, 2.0))?;
    println!("With the factor of 2, the code matches the paper.");

    let mistake = model.check_formula(PAPER, |at| log_density(at, 1.0)).expect_err("it is wrong");
    println!("Without it, {mistake}");
    Ok(())
}
