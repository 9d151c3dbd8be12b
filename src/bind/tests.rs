use crate::source::Snippet;
use crate::term::{Form, Side, Stem, Term, Unread, substitution};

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
        (r"\left. f(x, y) \right|_{x = a}", "f y a"),
        (r"\left. x y \right|_{x = y, y = x}", "y x"),
        (r"[x y]_{x = a}^{x = x + 1}", "y a x"),
        (r"\{a_i\}_{i = 1}^n", "a_i n"),
        (r"\mathbb{E}_{x \sim p}[x y] x", r"\mathbb{E}_{x \sim p} p y x"),
        (r"\lim_{x \to x_0} x x_0", "x_0 x_0"),
        (r"\lim_{(x, y) \to 0} x y z", "z"),
        (r"\max_{\|x\| \le r} x y", "r y"),
        (r"\max_{0 < x < r} x y", "r y"),
        (r"\arg\min_w w y", "y"),
        (r"\sum_{n=1}^n n", "n"),
        (r"\sum_k k k'", "k"),
        (r"\{x \in A : x > y\}", "A y"),
        (r"\{x y \mid x \in A\}", "y A"),
        (r"E\{X \mid X > y\}", "E X X y"),
        (r"\forall u, v: u < v + w", "w"),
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
fn no_binder_captures_a_name_or_loses_one() {
    let [k, x] = ['k', 'x'].map(Stem::plain);
    for (latex, expected) in [
        (r"\left. k x \right|_{x = k}", r"\left. x z \right|_{z = x}"),
        (r"\left. k x \right|_{x = x + 1}", r"\left. x z \right|_{z = x + 1}"),
        (r"[k x]_{x = 0}^x", r"[x z]_{z = 0}^x"),
        (r"\mathbb{E}_{x \sim p(x)}[k x] x", r"\mathbb{E}_{z \sim p(z)}[x z] x"),
        (r"\mathbb{E}_{q(x)} k x", r"\mathbb{E}_{q(z)} x z"),
        (r"\lim_{x \to x_0} k x x_0", r"\lim_{z \to x_0} x z x_0"),
        (r"\int k x x' dx", r"\int x z x' dz"),
        (r"\int_{x = 0}^x k x dx", r"\int_{z = 0}^x x z dz"),
        (r"\max_x k \sum_i x_i", r"\max_z x \sum_i z_i"),
        (r"\arg\min_x (x - x_i) k", r"\arg\min_z (z - x_i) x"),
        (r"\{x : x > k\}", r"\{z : z > x\}"),
        (r"\forall x: x > 0, k > x", r"\forall z: z > 0, x > z"),
        (r"\sum_{x'} k x'", r"\sum_{x'} x x'"),
        (r"k k_B k' k^2", r"x k_B k' x^2"),
        (r"\left. k \right|_{k = k + 1}", r"\left. k \right|_{k = x + 1}"),
        (r"\mathbb{E}_{k \sim p}[k] k", r"\mathbb{E}_{k \sim p}[k] x"),
    ] {
        let term = bound(latex);
        let fresh = substitution::fresh_letter(std::slice::from_ref(&term));
        let moved = term.substitute(&k, &x.term(term.span()));
        assert_eq!(moved.renamed(&fresh, &Stem::plain('z')), bound(expected), "{latex}");
    }
}

#[test]
fn a_snippet_is_bound_once() {
    let snippet = Snippet::standalone("", "a + b = c");
    let [first, again] = [(); 2].map(|()| super::block(&snippet).chains.remove(0).sides.remove(0));
    assert!(first.term.is(&again.term) && Side::at(&snippet, first.span).term.is(&first.term));
}

#[test]
fn too_many_differentials_are_past_the_limit() {
    let term = bound(&format!(r"\int x {}", "dx ".repeat(5000)));
    assert_eq!(term.form(), Form::Opaque(Unread::PastLimit));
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

#[test]
fn an_error_within_matching_brackets_keeps_the_names_around_it() {
    for (latex, expected) in [
        (r"a + x^b^c", "a x b c"),
        (r"^a x + b", "a x b"),
        (r"a + {x \over y \over z}", "a x y z"),
        (r"a + \sum_i x_i \sqrt", "a x_i"),
        (r"a f[b, c)", "a f b c"),
        (r"a + \foo{b & c}", "a b c"),
        (r"{a \brack b}", "a b"),
    ] {
        let names = bound(latex);
        let names = names.free_names().into_iter().map(|it| it.name(&[]).to_string());
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected, "{latex}");
    }
}
