//! Macros that well-known packages define. An author's own definition wins over these.

/// Names, their argument specification, and a body in which `#1`… are the arguments.
/// `s o` takes a star and a size.
#[rustfmt::skip]
pub const FIXED: &[(&str, &str, &str)] = &[
    // Plain TeX, as MathJax has it.
    ("matrix", "m", r"\begin{matrix}#1\end{matrix}"),
    ("pmatrix", "m", r"\begin{pmatrix}#1\end{pmatrix}"),
    ("cases", "m", r"\begin{cases}#1\end{cases}"),
    ("eqalign", "m", r"\begin{aligned}#1\end{aligned}"),
    ("Re", "", r"\operatorname{Re}"),
    ("Im", "", r"\operatorname{Im}"),
    // KaTeX.
    ("R reals Reals", "", r"\mathbb{R}"),
    // mathtools.
    ("splitfrac splitdfrac", "m m", r"#1 #2"),
    ("crampedsubstack", "m", r"\substack{#1}"),
    ("delimsize", "", r"\middle"),
    // breqn.
    ("condition", "s o m", r",\quad\IfBooleanTF{#1}{#3}{\text{#3}}"),
    // braket.
    ("bra Bra", "s m", r"\left\langle #2\right|"),
    ("ket Ket", "s m", r"\left|#2\right\rangle"),
    ("braket Braket", "s m g", r"\left\langle #2\IfValueT{#3}{\middle|#3}\right\rangle"),
    ("set Set", "m", r"\left\{#1\right\}"),
    // physics.
    ("abs absolutevalue vqty", SIZED, r"\left|#7\right|"),
    ("norm", SIZED, r"\left\|#7\right\|"),
    ("pqty", SIZED, r"\left(#7\right)"),
    ("bqty", SIZED, r"\left[#7\right]"),
    ("Bqty", SIZED, r"\left\{#7\right\}"),
    ("order", SIZED, r"\mathcal{O}(#7)"),
    ("comm commutator", "s m m", r"\left(\left(#2\right)\left(#3\right) - \left(#3\right)\left(#2\right)\right)"),
    ("acomm anticomm acommutator anticommutator", "s m m",
        r"\left(\left(#2\right)\left(#3\right) + \left(#3\right)\left(#2\right)\right)"),
    ("pmqty Pmqty spmqty sPmqty", "m", r"\begin{pmatrix}#1\end{pmatrix}"),
    ("bmqty sbmqty", "m", r"\begin{bmatrix}#1\end{bmatrix}"),
    ("vmqty svmqty mdet smdet matrixdeterminant", "m", r"\begin{vmatrix}#1\end{vmatrix}"),
    ("vb vectorbold", "s m", r"\boldsymbol{#2}"),
    ("va vectorarrow", "s m", r"\vec{\boldsymbol{#2}}"),
    ("vu vectorunit", "s m", r"\hat{\boldsymbol{#2}}"),
    ("vdot dotproduct", "", r"\cdot"),
    ("cross crossproduct cp", "", r"\times"),
    ("grad gradient", "", r"\nabla"),
    ("divergence", "", r"\nabla\cdot"),
    ("curl", "", r"\nabla\times"),
    ("laplacian", "", r"\nabla^2"),
    ("dd differential", "o", r"\mathrm{d}\IfValueT{#1}{^{#1}}"),
    ("flatfrac", "m m", r"\frac{#1}{#2}"),
    ("ip innerproduct", "s m g", r"\left\langle #2, \IfValueTF{#3}{#3}{#2}\right\rangle"),
    ("ketbra dyad outerproduct", "s m g",
        r"\left|#2\right\rangle\left\langle\IfValueTF{#3}{#3}{#2}\right|"),
    ("ev expval expectationvalue", "s s m g",
        r"\left\langle\IfValueTF{#4}{#4\middle|#3\middle|#4}{#3}\right\rangle"),
    ("mel matrixel matrixelement", "s s m m m", r"\left\langle #3\middle|#4\middle|#5\right\rangle"),
    ("qc qcomma", "", r",\quad"),
    ("qq qqtext", "s m", r"\quad\text{#2}\quad"),
];

const SIZED: &str = r"t\big t\Big t\bigg t\Bigg s o m";

/// The words that physics sets between quads, each by a command such as `\qand`.
pub const WORDS: [&str; 18] = [
    "if",
    "then",
    "else",
    "otherwise",
    "unless",
    "given",
    "using",
    "assume",
    "since",
    "let",
    "for",
    "all",
    "even",
    "odd",
    "integer",
    "and",
    "or",
    "as",
];

/// What means something else once physics is loaded.
#[rustfmt::skip]
pub const WITH_PHYSICS: &[(&str, &str, &str)] = &[
    ("div", "", r"\nabla\cdot"),
    ("var variation", "", r"\delta"),
    ("braket", "s m g", r"\left\langle #2\middle|\IfValueTF{#3}{#3}{#2}\right\rangle"),
    ("eval evaluated", "s m", r"\left.#2\right|"),
];

/// The functions that take a power in physics, as in `\sin[2](x)`.
pub const WITH_POWERS: [&str; 14] = [
    "sin", "cos", "tan", "csc", "sec", "cot", "sinh", "cosh", "tanh", "coth", "sech", "log", "ln",
    "arctan",
];

/// The commands that [`fenced`] and [`differential`] know.
#[rustfmt::skip]
pub const VARIABLE: [&str; 13] = [
    "qty", "quantity", "mqty", "smqty", "matrixquantity", "dv", "odv", "derivative", "pdv",
    "pderivative", "partialderivative", "fdv", "functionalderivative",
];

/// The body of a command whose form depends on the bracket that opens its argument.
pub fn fenced(name: &str, opener: char) -> Option<&'static str> {
    Some(match (matches!(name, "qty" | "quantity"), opener) {
        (true, '(') => "(#1)",
        (true, '[') => "[#1]",
        (true, '{') => r"\{#1\}",
        (true, '|') => r"\left|#1\right|",
        (false, '(' | '[' | '{') => r"\begin{matrix}#1\end{matrix}",
        (false, '|') => r"\begin{vmatrix}#1\end{vmatrix}",
        _ => return None,
    })
}

/// The sign in the fraction that `\dv` or `\pdv` makes.
pub fn differential(name: &str) -> Option<&'static str> {
    match name {
        "dv" | "odv" | "derivative" => Some(r"\mathrm{d}"),
        "pdv" | "pderivative" | "partialderivative" => Some(r"\partial"),
        "fdv" | "functionalderivative" => Some(r"\delta"),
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
