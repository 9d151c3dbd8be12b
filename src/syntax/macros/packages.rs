//! Macros that well-known packages define. An author's own definition wins over these.

/// Names, with bodies in which `#1`… are the arguments.
#[rustfmt::skip]
pub const PLAIN: [(&str, &str); 29] = [
    // Plain TeX, as MathJax has it.
    ("matrix", r"\begin{matrix}#1\end{matrix}"), ("pmatrix", r"\begin{pmatrix}#1\end{pmatrix}"),
    ("cases", r"\begin{cases}#1\end{cases}"), ("eqalign", r"\begin{aligned}#1\end{aligned}"),
    // KaTeX.
    ("R", r"\mathbb{R}"), ("reals", r"\mathbb{R}"), ("Reals", r"\mathbb{R}"),
    // physics.
    ("pmqty", r"\begin{pmatrix}#1\end{pmatrix}"), ("bmqty", r"\begin{bmatrix}#1\end{bmatrix}"),
    ("vmqty", r"\begin{vmatrix}#1\end{vmatrix}"), ("mdet", r"\begin{vmatrix}#1\end{vmatrix}"),
    ("dd", r"\mathrm{d}"), ("differential", r"\mathrm{d}"), ("grad", r"\nabla"), ("gradient", r"\nabla"),
    ("laplacian", r"\nabla^2"), ("vdot", r"\cdot"), ("dotproduct", r"\cdot"), ("cross", r"\times"),
    ("ip", r"\left\langle #1, #2\right\rangle"), ("innerproduct", r"\left\langle #1, #2\right\rangle"),
    ("flatfrac", r"\frac{#1}{#2}"), ("order", r"\mathcal{O}(#1)"), ("qc", r",\quad"),
    ("qq", r"\quad\text{#1}\quad"), ("qand", r"\quad\text{and}\quad"), ("qif", r"\quad\text{if}\quad"),
    ("qfor", r"\quad\text{for}\quad"), ("qotherwise", r"\quad\text{otherwise}\quad"),
];

/// The same, for commands of one argument that may have a star or a size.
#[rustfmt::skip]
pub const STARRED: [(&str, &str); 13] = [
    ("abs", r"\left|#1\right|"), ("norm", r"\left\|#1\right\|"), ("pqty", r"\left(#1\right)"),
    ("bqty", r"\left[#1\right]"), ("Bqty", r"\left\{#1\right\}"), ("vqty", r"\left|#1\right|"),
    ("ev", r"\left\langle #1\right\rangle"), ("expval", r"\left\langle #1\right\rangle"),
    ("vb", r"\boldsymbol{#1}"), ("vectorbold", r"\boldsymbol{#1}"), ("va", r"\vec{\boldsymbol{#1}}"),
    ("vu", r"\hat{\boldsymbol{#1}}"), ("braket", r"\left\langle #1\right\rangle"),
];

/// The commands that [`fenced`] and [`differential`] know.
pub const VARIABLE: [&str; 9] =
    ["qty", "quantity", "mqty", "smqty", "dv", "odv", "derivative", "pdv", "partialderivative"];

/// The body of a command whose form depends on the bracket that opens its argument.
pub fn fenced(name: &str, opener: char) -> Option<&'static str> {
    Some(match (name, opener) {
        ("qty" | "quantity", '(') => "(#1)",
        ("qty" | "quantity", '[') => "[#1]",
        ("qty" | "quantity", '{') => r"\{#1\}",
        ("qty" | "quantity", '|') => r"\left|#1\right|",
        ("mqty" | "smqty", '(' | '[' | '{') => r"\begin{matrix}#1\end{matrix}",
        ("mqty" | "smqty", '|') => r"\begin{vmatrix}#1\end{vmatrix}",
        _ => return None,
    })
}

/// The sign in the fraction that `\dv` or `\pdv` makes.
pub fn differential(name: &str) -> Option<&'static str> {
    match name {
        "dv" | "odv" | "derivative" => Some(r"\mathrm{d}"),
        "pdv" | "partialderivative" => Some(r"\partial"),
        _ => None,
    }
}

/// The body of a derivative with this many arguments. `#1` is its sign, and `#2` its order.
pub fn derivative(arguments: usize) -> Option<&'static str> {
    Some(match arguments {
        1 => r"\frac{#1^{#2}}{#1 #3^{#2}}",
        2 => r"\frac{#1^{#2} #3}{#1 #4^{#2}}",
        3 => r"\frac{#1^2 #3}{#1 #4 #1 #5}",
        _ => return None,
    })
}
