//! A sidecar as `init` writes it never makes a document look worse.

use proptest::sample::subsequence;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::site::Site;

/// They reuse letters in clashing ways, and several are true only in their context.
const PARAGRAPHS: [&str; 14] = [
    r"$$\sum_{i=1}^n (x_i + 1) = n + \sum_{i=1}^n x_i$$",
    r"$$\ln(n a) = \ln n + \ln a$$",
    r"$$e^{i \theta} e^{-i \theta} = \cos^2 \theta + \sin^2 \theta$$",
    r"With the imaginary unit, $$(a + ib)(a - ib) = a^2 + b^2$$",
    r"$$(A x)^\top = x^\top A^\top$$",
    r"For a symmetric matrix $A$, $$(x + y)^\top A (x + y) = x^\top A x + 2 x^\top A y + y^\top A y$$",
    r"$$(x + y)^2 = x^2 + 2xy + y^2$$",
    r"On the circle, $$(x + y)^2 = (x + y)(x + y) = 1 + 2xy$$",
    r"Let $$S = A + A^\top$$ so that $$S^\top = S$$",
    r"Suppose that $$a^2 + b^2 = ab + 1$$",
    r"For $a > 0$, $$\sqrt{a^2} = a$$",
    r"$$(a - b)^2 = a^2 + 2ab + b^2$$",
    r"$$\frac{d}{dx} x^n = n x^{n-1}$$",
    "## Another example",
];

fn alarms(site: &Site) -> Vec<(u64, u64, bool)> {
    let report = site.run("check post.md --format json").json();
    let results = report["results"].as_array().unwrap().iter();
    results
        .filter(|it| ["suspect", "refuted", "invalid"].contains(&it["verdict"].as_str().unwrap()))
        .map(|it| (it["line"].as_u64().unwrap(), it["link"].as_u64().unwrap(), it["fails"] == true))
        .collect()
}

#[test]
fn init_never_adds_an_alarm() {
    let config = Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    };
    let documents = subsequence(&PARAGRAPHS[..], 3..8).prop_shuffle();
    let declared = std::cell::Cell::new(0);
    let holds = |paragraphs: Vec<&str>| {
        let site = Site::with(&[("post.md", &paragraphs.join("\n\n"))]);
        let before = alarms(&site);
        site.run("init post.md").exits(0);
        let sidecar = site.read("post.md.derivcheck.toml");
        declared.set(declared.get() + sidecar.lines().filter(|it| it.starts_with('\'')).count());
        let after = alarms(&site);
        proptest::prop_assert!(after.iter().all(|it| before.contains(it)), "{after:?}\n{sidecar}");
        Ok(())
    };
    TestRunner::new(config).run(&documents, holds).unwrap();
    assert!(declared.get() > 0, "nothing was ever declared");
}
