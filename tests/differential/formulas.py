"""Random formulas, each as LaTeX and as a function that mpmath computes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from mpmath import mp

mp.dps = 40

# mpmath has no type annotations.
Value = Any
Point = Mapping[str, Value]


class UndefinedError(ArithmeticError):
    """The formula has no real value here, or mpmath is not sure of it."""


@dataclass(frozen=True)
class Formula:
    latex: str
    at: Callable[[Point], Value]


def real(value: Value) -> Value:
    if isinstance(value, mp.mpc) or (isinstance(value, mp.mpf) and not abs(value) < 1e12):
        raise UndefinedError
    return value


def fill(pattern: str, *parts: Formula) -> str:
    """Put the parts for `#1`, `#2` and so on."""
    for index, part in enumerate(parts, 1):
        pattern = pattern.replace(f"#{index}", part.latex)
    return pattern


def apply(pattern: str, function: Callable[..., Value], *parts: Formula) -> Formula:
    return Formula(fill(pattern, *parts), lambda at: real(function(*(p.at(at) for p in parts))))


def name(letter: str) -> Formula:
    return Formula(letter, lambda at: at[letter])


def positive(value: Value) -> Value:
    """Far enough from zero that no rounding decides on which side it is."""
    if value < 1e-20:
        raise UndefinedError
    return value


def nonzero(value: Value) -> Value:
    positive(abs(value))
    return value


def inverse(matrix: Value) -> Value:
    nonzero(mp.det(matrix))
    return matrix**-1


def trace(matrix: Value) -> Value:
    return mp.fsum(matrix[i, i] for i in range(matrix.rows))


Table = list[tuple[str, Callable[..., Value]]]

# Analytic on the whole line, so that mpmath's quadrature and differences can be trusted.
SMOOTH: Table = [
    (r"\sin(#1)", mp.sin),
    (r"\cos\left(#1\right)", mp.cos),
    (r"\arctan(#1)", mp.atan),
    (r"\tanh(#1)", mp.tanh),
    (r"\operatorname{erf}(#1)", mp.erf),
    (r"\Phi(#1)", mp.ncdf),
    (r"(#1)^2", lambda a: a**2),
    (r"e^{-(#1)^2}", lambda a: mp.exp(-(a**2))),
    (r"\frac{1}{1 + (#1)^2}", lambda a: 1 / (1 + a**2)),
    (r"\sqrt{2 + (#1)^2}", lambda a: mp.sqrt(2 + a**2)),
    (r"\ln(3 + (#1)^2)", lambda a: mp.log(3 + a**2)),
    (r"\frac{1}{1 + \exp(-(#1))}", lambda a: 1 / (1 + mp.exp(-a))),
    (r"\mathcal{N}(#1 \mid 1, 4)", lambda a: mp.npdf(a, 1, 2)),
]
RING: Table = [
    (r"#1 + #2", lambda a, b: a + b),
    (r"#1 - (#2)", lambda a, b: a - b),
    (r"(#1) \cdot (#2)", lambda a, b: a * b),
]
ROUGH: Table = [
    (r"\exp(#1)", mp.exp),
    (r"\ln(#1)", lambda a: mp.log(positive(a))),
    (r"\log_2(#1)", lambda a: mp.log(positive(a), 2)),
    (r"\sqrt{#1}", lambda a: mp.sqrt(positive(a))),
    (r"\sqrt[3]{#1}", lambda a: mp.sign(nonzero(a)) * mp.cbrt(abs(a))),
    (r"(#1)^{-3}", lambda a: nonzero(a) ** -3),
    (r"(#1)^{3/2}", lambda a: positive(a) ** 1.5),
    (r"\left|#1\right|", abs),
    (r"\operatorname{sgn}(#1)", lambda a: mp.sign(nonzero(a))),
    (r"\tan(#1)", lambda a: mp.sin(a) / nonzero(mp.cos(a))),
    (r"\arcsin(#1)", mp.asin),
    (r"\arccos(#1)", mp.acos),
    (r"\sinh(#1)", mp.sinh),
    (r"\cosh(#1)", mp.cosh),
    (r"\operatorname{arsinh}(#1)", mp.asinh),
    (r"\operatorname{artanh}(#1)", mp.atanh),
    (r"\operatorname{erfc}(#1)", mp.erfc),
    (r"\Gamma(#1)", lambda a: mp.gamma(positive(a))),
    (r"\psi(#1)", lambda a: mp.digamma(positive(a))),
    (r"\frac{#1}{#2}", lambda a, b: a / nonzero(b)),
    (r"(#1)^{#2}", lambda a, b: positive(a) ** real(b)),
    (r"\max(#1, #2)", max),
    (r"\min(#1, #2)", min),
    (r"\mathrm{B}(#1, #2)", lambda a, b: mp.beta(positive(a), positive(b))),
    (r"\mathrm{Gam}(#1 \mid 3, #2)", lambda a, b: positive(b) ** 3 * positive(a) ** 2 / 2 * mp.exp(-a * b)),
    (
        r"\left(\begin{cases} #1 & #2 > 0 \\ #3 & \text{otherwise} \end{cases}\right)",
        lambda a, b, c: a if nonzero(b) > 0 else c,
    ),
]
MATRIX: Table = [
    (r"(#1 + #2)", lambda a, b: a + b),
    (r"(#1 #2)", lambda a, b: a * b),
    (r"(#1)^\top", lambda a: a.T),
    (r"(#1)^{-1}", inverse),
    (r"(#1)^3", lambda a: a**3),
    (r"(#1 - 2 I)", lambda a: a - 2 * mp.eye(2)),
    (r"(#1 \odot #2)", lambda a, b: mp.matrix([[a[i, j] * b[i, j] for j in (0, 1)] for i in (0, 1)])),
]
OF_MATRIX: Table = [
    (r"\det(#1)", mp.det),
    (r"\operatorname{tr}(#1)", trace),
    (r"\|#1\|_F", lambda a: mp.mnorm(a, "f")),
    (r"(#1)_{12}", lambda a: a[0, 1]),
    (r"\operatorname{tr}(#1 \otimes #2)", lambda a, b: trace(a) * trace(b)),
]


def bound(body: Formula, letter: str, at: Point) -> Callable[[Value], Value]:
    return lambda value: body.at({**at, letter: mp.mpf(value)})


def quadrature(function: Callable[[Value], Value], cuts: list[Value]) -> Value:
    with mp.workdps(18):
        value, error = mp.quad(function, cuts, error=True, maxdegree=5)
    if error > 1e-13:
        raise UndefinedError
    return value


class Grammar:
    """Draws formulas in some scalar and 2×2 matrix names."""

    def __init__(self, random: Random, scalars: str = "", matrices: str = "") -> None:
        self.random, self.scalars, self.matrices = random, scalars, matrices

    def within(self, letter: str) -> Grammar:
        return Grammar(self.random, self.scalars + letter * (1 + len(self.scalars)), self.matrices)

    def number(self) -> Formula:
        top, bottom = self.random.randint(1, 9), self.random.choice([1, 1, 3, 7, 10])
        latex = {1: f"{top}", 10: f"0.{top}"}.get(bottom, rf"\frac{{{top}}}{{{bottom}}}")
        return Formula(latex, lambda _: mp.mpf(top) / bottom)

    def leaf(self) -> Formula:
        if self.scalars and self.random.random() < 0.75:
            return name(self.random.choice(self.scalars))
        return self.number()

    def choose(self, table: Table, part: Callable[[], Formula]) -> Formula:
        pattern, function = self.random.choice(table)
        count = sum(f"#{index}" in pattern for index in (1, 2, 3))
        return apply(pattern, function, *(part() for _ in range(count)))

    def smooth(self, depth: int) -> Formula:
        if depth == 0:
            return self.leaf()
        return self.choose(self.random.choice([SMOOTH, RING]), lambda: self.smooth(depth - 1))

    def matrix(self, depth: int) -> Formula:
        if depth > 0:
            return self.choose(MATRIX, lambda: self.matrix(depth - 1))
        if self.matrices:
            return name(self.random.choice(self.matrices))
        pattern = r"\begin{pmatrix} #1 & #2 \\ #3 & #4 \end{pmatrix}"
        entries = (self.leaf() for _ in range(4))
        return apply(pattern, lambda a, b, c, d: mp.matrix([[a, b], [c, d]]), *entries)

    def scalar(self, depth: int) -> Formula:
        """Any formula that is computed without quadrature."""
        kind = self.random.randrange(10)
        if depth == 0:
            return self.leaf()
        if kind == 0:
            return self.choose(OF_MATRIX, lambda: self.matrix(depth - 1))
        if kind == 1 and "j" not in self.scalars:
            return self.finite_series(self.within("j").scalar(depth - 1))
        if kind == 2:
            return self.slope(self.within("t").smooth(2), self.leaf())
        table = self.random.choice([SMOOTH, RING, RING, ROUGH, ROUGH])
        return self.choose(table, lambda: self.scalar(depth - 1))

    def finite_series(self, term: Formula) -> Formula:
        sign, total = self.random.choice([(r"\sum", mp.fsum), (r"\prod", mp.fprod)])
        last = self.random.randint(1, 4)
        return Formula(
            fill(rf"\left({sign}_{{j=1}}^{{{last}}} (#1)\right)", term),
            lambda at: real(total([bound(term, "j", at)(j) for j in range(1, last + 1)])),
        )

    def slope(self, body: Formula, where: Formula) -> Formula:
        return Formula(
            fill(r"\left(\left.\frac{d}{dt} (#1)\right|_{t = #2}\right)", body, where),
            lambda at: mp.diff(bound(body, "t", at), where.at(at)),
        )

    def integral(self) -> Formula:
        """A smooth function times a weight, which may be singular, slow to fade or far away."""
        weights: list[tuple[str, Callable[[Value], tuple[Value, Value]], list[Value]]] = [
            # With the substitution `t(u)`, and the weight times its slope.
            (r"\int_{-1}^{2} (#1) \, dt", lambda u: (u, 1), [-1, 0, 1, 2]),
            (r"\int_0^4 \frac{#1}{\sqrt{t}} \, dt", lambda u: (u**2, 2), [0, 1, 2]),
            (r"\int_0^1 (#1) \ln t \, dt", lambda u: (u, mp.log(u)), [0, 1]),
            (r"\int_0^\infty (#1) e^{-3t} \, dt", lambda u: (u, mp.exp(-3 * u)), [0, 1, 3, 8, 20]),
            (
                r"\int_{-\infty}^\infty (#1) e^{-(t^2 - 9)^2} \, dt",
                lambda u: (u, mp.exp(-((u**2 - 9) ** 2))),
                [-5, -3, -1, 1, 3, 5],
            ),
            (
                r"\int_1^\infty \frac{\arctan(#1)}{t^2} \, dt",
                lambda u: (1 / u, None),
                [0, 0.1, 1],
            ),
        ]
        pattern, substitute, cuts = self.random.choice(weights)
        body = self.within("t").smooth(2)

        def height(at: Point, u: Value) -> Value:
            t, weight = substitute(u)
            value = bound(body, "t", at)(t)
            return mp.atan(value) if weight is None else value * weight

        return Formula(fill(pattern, body), lambda at: quadrature(lambda u: height(at, u), cuts))

    def infinite_sum(self) -> Formula:
        weights: Table = [
            (r"\frac{#1}{2^j}", lambda j: mp.mpf(2) ** -j),
            (r"\frac{(-1)^j (#1)}{j!}", lambda j: (-1) ** j / mp.factorial(j)),
            (r"(#1) e^{-j^2/9}", lambda j: mp.exp(-mp.mpf(j * j) / 9)),
        ]
        pattern, weight = self.random.choice(weights)
        body = self.within("j").smooth(2)
        return Formula(
            fill(rf"\sum_{{j=1}}^\infty {pattern}", body),
            lambda at: mp.fsum(bound(body, "j", at)(j) * weight(j) for j in range(1, 120)),
        )
