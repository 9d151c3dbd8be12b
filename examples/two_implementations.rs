//! A fast update against a slow one. `cargo run --example two_implementations`

use derivcheck::nalgebra::DMatrix;
use derivcheck::testing::{Error, Inputs, Model};

const MODEL: &str = r#"
[symbols]
'S' = "spd(M)"
'x' = "vector(M)"
'\beta' = "positive"
"#;

/// The covariance after one more observation, by inverting twice.
fn slow(at: &Inputs) -> DMatrix<f64> {
    let invert = |matrix: DMatrix<f64>| matrix.try_inverse().expect("it is SPD");
    let x = at.vector("x");
    invert(invert(at.matrix("S")) + at.scalar(r"\beta") * &x * x.transpose())
}

/// The same by a rank-one update.
fn fast(at: &Inputs) -> DMatrix<f64> {
    let (covariance, x) = (at.matrix("S"), at.vector("x"));
    let gain = &covariance * &x;
    covariance - &gain * gain.transpose() / (1.0 / at.scalar(r"\beta") + x.dot(&gain))
}

fn main() -> Result<(), Error> {
    Model::parse(MODEL)?.check_functions(slow, fast)?;
    println!("The two agree.");
    Ok(())
}
