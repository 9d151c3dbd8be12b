"""Laws with random formulas put into them, each beside a twin with a slip."""

from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp

from formulas import Formula, Grammar, Value, apply, bound, fill, inverse, name, nonzero, positive, trace

Side = tuple[str, Callable[..., Value]]


@dataclass(frozen=True)
class Twins:
    left: Formula
    right: Formula
    wrong: Formula
    relation: str = "="


# A left side, a right side and a wrong one, in two scalars or two matrices.
SCALAR_LAWS: list[tuple[Side, Side, Side]] = [
    (
        (r"((#1) - (#2))^2", lambda a, b: (a - b) ** 2),
        (r"(#1)^2 - 2 (#1) (#2) + (#2)^2", lambda a, b: a**2 - 2 * a * b + b**2),
        (r"(#1)^2 - (#1) (#2) + (#2)^2", lambda a, b: a**2 - a * b + b**2),
    ),
    (
        (r"\cos(#1 + #2)", lambda a, b: mp.cos(a + b)),
        (r"\cos(#1) \cos(#2) - \sin(#1) \sin(#2)", lambda a, b: mp.cos(a) * mp.cos(b) - mp.sin(a) * mp.sin(b)),
        (r"\cos(#1) \cos(#2) + \sin(#1) \sin(#2)", lambda a, b: mp.cos(a) * mp.cos(b) + mp.sin(a) * mp.sin(b)),
    ),
    (
        (r"\ln\left(\frac{#1}{#2}\right)", lambda a, b: mp.log(positive(a / nonzero(b)))),
        (r"\ln\left|#1\right| - \ln\left|#2\right|", lambda a, b: mp.log(abs(a)) - mp.log(abs(b))),
        (r"\ln\left|#1\right| + \ln\left|#2\right|", lambda a, b: mp.log(abs(a)) + mp.log(abs(b))),
    ),
    (
        (r"\sqrt{((#1) - (#2))^2}", lambda a, b: abs(nonzero(a - b))),
        (r"2 \max(#1, #2) - (#1) - (#2)", lambda a, b: 2 * max(a, b) - a - b),
        (r"(#1) - (#2)", lambda a, b: a - b),
    ),
    (
        (r"\frac{e^{#1}}{e^{#1} + e^{#2}}", lambda a, b: mp.exp(a) / (mp.exp(a) + mp.exp(b))),
        (r"\frac{1}{1 + e^{#2 - (#1)}}", lambda a, b: 1 / (1 + mp.exp(b - a))),
        (r"\frac{1}{1 + e^{#2 - (#1)}} + 10^{-15}", lambda a, b: 1 / (1 + mp.exp(b - a)) + 1e-15),
    ),
]
MATRIX_LAWS: list[tuple[Side, Side, Side]] = [
    (
        (r"(#1 #2)^{-1}", lambda a, b: inverse(a * b)),
        (r"(#2)^{-1} (#1)^{-1}", lambda a, b: inverse(b) * inverse(a)),
        (r"(#1)^{-1} (#2)^{-1}", lambda a, b: inverse(a) * inverse(b)),
    ),
    (
        (r"\operatorname{tr}((#1)^\top #2)", lambda a, b: trace(a.T * b)),
        (r"\operatorname{tr}(#1 (#2)^\top)", lambda a, b: trace(a * b.T)),
        (r"\operatorname{tr}(#1 #2)", lambda a, b: trace(a * b)),
    ),
    (
        (r"\det(I + #1 #2)", lambda a, b: mp.det(mp.eye(2) + a * b)),
        (r"\det(I + #2 #1)", lambda a, b: mp.det(mp.eye(2) + b * a)),
        (r"1 + \det(#2 #1)", lambda a, b: 1 + mp.det(b * a)),
    ),
]


def instance(law: tuple[Side, Side, Side], a: Formula, b: Formula) -> Twins:
    left, right, wrong = (apply(pattern, function, a, b) for pattern, function in law)
    return Twins(left, right, wrong)


def scalar_law(grammar: Grammar) -> Twins:
    return instance(grammar.random.choice(SCALAR_LAWS), grammar.scalar(2), grammar.scalar(1))


def matrix_law(grammar: Grammar) -> Twins:
    return instance(grammar.random.choice(MATRIX_LAWS), grammar.matrix(2), grammar.matrix(1))


def inequality(grammar: Grammar) -> Twins:
    a, b = grammar.scalar(2), grammar.scalar(1)
    return Twins(
        apply(r"(#1)^2 + (#2)^2 + 1", lambda a, b: a**2 + b**2 + 1, a, b),
        apply(r"2 (#1) (#2)", lambda a, b: 2 * a * b, a, b),
        apply(r"5 (#1) (#2)", lambda a, b: 5 * a * b, a, b),
        r"\ge",
    )


def fundamental_theorem(grammar: Grammar) -> Twins:
    """The oracle takes the left side by the theorem itself."""
    body = grammar.within("t").smooth(2)
    top, bottom = name("x"), grammar.number()

    def value(where: Formula) -> Formula:
        latex = fill(r"\left(\left. (#1) \right|_{t = #2}\right)", body, where)
        return Formula(latex, lambda at: bound(body, "t", at)(where.at(at)))

    right = apply("#1 - #2", lambda a, b: a - b, value(top), value(bottom))
    left = fill(r"\int_{#2}^{#3} \left(\frac{d}{dt} (#1)\right) dt", body, bottom, top)
    wrong = apply("#1 + #2", lambda a, b: a + b, value(top), value(bottom))
    return Twins(Formula(left, right.at), right, wrong)


FAMILIES: list[Callable[[Grammar], Twins]] = [
    scalar_law,
    scalar_law,
    scalar_law,
    matrix_law,
    inequality,
    fundamental_theorem,
]
