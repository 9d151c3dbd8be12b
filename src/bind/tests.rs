use crate::source::Snippet;
use crate::term::{Form, Side, Stem, Term};

fn bound(latex: &str) -> Term {
    Side::parse(&Snippet::standalone("", latex)).term
}

/// With angles around each operator and all that it reaches.
fn outline(term: &Term) -> String {
    let inner = || {
        term.children()
            .iter()
            .map(outline)
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    match term.form() {
        Form::Sum | Form::Product => inner(),
        Form::Derivative { .. } | Form::Evaluated => format!("<{}>", inner()),
        _ if term.operator_head().is_some() => format!("<{}>", inner()),
        _ => term.to_string(),
    }
}

#[test]
fn each_operator_holds_what_it_usually_reaches() {
    for (latex, expected) in [
        (r"a \sin x \cos 2y", r"a <\sin x> <\cos 2 y>"),
        (r"\sum_i a_i + b_i + c", r"<\sum_i a_i + b_i> + c"),
        (r"\sum_i a_i + \sum_i b_i", r"<\sum_i a_i> + <\sum_i b_i>"),
        (r"\prod_i a_i \cdot b", r"<\prod_i a_i> \cdot b"),
        (r"\int a + x dx + b", r"<\int x a + x> + b"),
        (r"\int \frac{\sin x\,dx}{x}", r"<\int x \frac{\sin x}{x}>"),
        (r"\frac{d}{dx} x y + z", r"<x y x> + z"),
        (r"dy/dx + 1", r"<y x> + 1"),
        (r"\exp -x + log y", r"<\exp - x> + <\log y>"),
        (r"\sup_{x \in A} f(x) + \foo", r"<\sup_{x \in A} f (x)> + \foo"),
    ] {
        assert_eq!(outline(&bound(latex)), expected);
    }
}

#[test]
fn other_readings_are_kept_as_choices() {
    let term = bound(r"\sum_i a_i + b_i");
    assert_eq!(outline(&term.choices()[0].instead), r"<\sum_i a_i> + b_i");
    assert!(!bound(r"\sum_i a_i + b").has_choices());
}

#[test]
fn unknown_notation_has_bound_and_free_names_too() {
    for (latex, expected) in [
        (r"\sum_{i=1}^n a_i x^i", "n a_i x"),
        (r"\sup_{x \in A} f(x, y) \foo z", "A f y z"),
        (r"\int_0^t g(s) ds", "t g"),
        (r"\sum_k \foo{a_k}{b + k}", "a_k b"),
    ] {
        let names: Vec<_> =
            bound(latex).free_names().iter().map(|it| it.name(&[]).to_string()).collect();
        assert_eq!(names.join(" "), expected);
    }
}

#[test]
fn substitution_captures_no_name() {
    let [i, k] = ['i', 'k'].map(Stem::plain);
    let sum = bound(r"\sum_{i=1}^n a_i b_k");
    assert_eq!(sum.substitute(&i, &bound("2")), sum);
    let moved = sum.substitute(&k, &bound("i + 1"));
    assert!(moved.has_free(&i) && !moved.has_free(&k));
    assert_ne!(moved.bound_names()[0].stem, i);
}

#[test]
fn the_limits_of_an_integral_are_outside_it() {
    let [k, t] = ['k', 't'].map(Stem::plain);
    let integral = bound(r"\int_0^t k t \, dt");
    assert_eq!(integral.substitute(&t, &bound("2")), bound(r"\int_0^2 k t \, dt"));
    let moved = integral.substitute(&k, &bound("t"));
    assert_eq!(moved.children()[0], integral.children()[0]);
    assert_ne!(moved.bound_names()[0].stem, t);
}

#[test]
fn long_runs_of_operators_end() {
    for operator in
        [r"\sin x ", r"\sin ", r"\sum_i a_i + ", r"\int ", r"\prod_i x_i y ", "tr A log B "]
    {
        assert!(!bound(&format!("{} x_i", operator.repeat(3000))).is_empty());
    }
}
