"""Limits, orders, series, transforms and complex branches, which mpmath takes from their definitions."""

from collections.abc import Callable, Iterator
from random import Random

from mpmath import mp

from claims import Link, Truth, near
from formulas import Formula, Grammar, Table, UndefinedError, Value, apply, fill, name, nonzero, quadrature

# The frequencies at which transforms are taken.
FREQUENCIES = {"s": 5, r"\omega": 2, "z": 4}
# Enough for a difference that cancels to the eighth order, at 10^-30.
DIGITS = 400

VANISHING: Table = [
    (r"\sin(#1)", mp.sin),
    (r"\tan(#1)", mp.tan),
    (r"\arctan(#1)", mp.atan),
    (r"(e^{#1} - 1)", mp.expm1),
    (r"\ln(1 + #1)", mp.log1p),
    (r"(1 - \cos(#1))", lambda a: 1 - mp.cos(a)),
    (r"(\sinh(#1) - #1)", lambda a: mp.sinh(a) - a),
    (r"(\sqrt{4 + #1} - 2)", lambda a: mp.sqrt(4 + a) - 2),
    (r"(3 \cdot #1)", lambda a: 3 * a),
    (r"\left|#1\right|", abs),
]
# Each target, with the variable at a small distance from it, and what vanishes there.
APPROACHES: list[tuple[str, Callable[[Value], Value], Formula]] = [
    ("0^+", lambda gap: gap, name("x")),
    ("0^-", lambda gap: -gap, name("x")),
    ("2^+", lambda gap: 2 + gap, apply("(#1 - 2)", lambda x: x - 2, name("x"))),
    (r"\infty", lambda gap: 1 / gap, apply(r"\frac{1}{#1}", lambda x: 1 / x, name("x"))),
    (r"-\infty", lambda gap: -1 / gap, apply(r"\frac{1}{#1}", lambda x: 1 / x, name("x"))),
]
# Functions of a positive `t` whose limit at zero is not had by putting zero in.
TRAPS: Table = [
    (r"t \Gamma(t)", lambda t: t * mp.gamma(t)),
    (r"\frac{t}{\sin(3 \pi + t)}", lambda t: t / mp.sin(3 * mp.pi + t)),
    (r"\frac{t}{\ln(2 + t) + \ln(1/2)}", lambda t: t / (mp.log(2 + t) - mp.log(2))),
    (r"\ln(\mathrm{i}^2 - \mathrm{i} t)", lambda t: mp.log(mp.mpc(-1, -t))),
    (r"\sqrt{4 \mathrm{i}^2 - \mathrm{i} t}", lambda t: mp.sqrt(mp.mpc(-4, -t))),
    (r"t \sum_{j=1}^{3} \frac{j}{t}", lambda t: t * mp.fsum(j / t for j in (1, 2, 3))),
    (r"t^2 \binom{1/t}{2}", lambda t: t**2 * mp.binomial(1 / t, 2)),
    (r"\int_t^{3t} \frac{\cos u}{u} \, du", lambda t: mp.ci(3 * t) - mp.ci(t)),
    (r"\int_0^1 \frac{t}{t^2 + u^2} \, du", lambda t: mp.atan(1 / t)),
    (r"t \int_0^{1/t} \cos^2 u \, du", lambda t: mp.mpf(1) / 2 + t * mp.sin(2 / t) / 4),
    (r"\frac{1}{t} \int_0^t e^{-u^2} \, du", lambda t: mp.sqrt(mp.pi) * mp.erf(t) / (2 * t)),
]


def settled(function: Callable[[Value], Value]) -> Value:
    """What a function of a small distance tends to."""
    with mp.workdps(DIGITS):
        far, close = (function(mp.mpf(10) ** -digits) for digits in (20, 30))
    if abs(far - close) > 1e-12:
        raise UndefinedError
    return close


def vanishing(random: Random, small: Formula) -> Formula:
    grammar = Grammar(random)
    return grammar.choose(VANISHING, lambda: random.choice([small, grammar.choose(VANISHING, lambda: small)]))


def limit(random: Random) -> Iterator[Link]:
    target, place, small = random.choice(APPROACHES)
    above, below = vanishing(random, small), vanishing(random, small)
    value = settled(lambda gap: above.at({"x": place(gap)}) / below.at({"x": place(gap)}))
    yield from near("limits", fill(rf"\lim_{{x \to {target}}} \frac{{#1}}{{#2}}", above, below), value)


def delicate_limit(random: Random) -> Iterator[Link]:
    (latex, function), factor = random.choice(TRAPS), Grammar(random, "t").smooth(1)
    value = settled(lambda t: function(t) * factor.at({"t": t}))
    math = fill(rf"\lim_{{t \to 0^+}} (#1) \cdot \left({latex}\right)", factor)
    yield from near("delicate limits", math, value, is_trap=True)


def order(random: Random) -> Iterator[Link]:
    target, place, small = random.choice(APPROACHES)
    body = apply("#1 - #2", lambda a, b: a - b, vanishing(random, small), vanishing(random, small))
    slope = settled(lambda gap: mp.log(abs(body.at({"x": place(2 * gap)}) / body.at({"x": place(gap)})), 2))
    power = int(mp.nint(slope))
    for letter, more, truth in (("O", 0, Truth.TRUE), ("O", 1, Truth.FALSE), ("o", 0, Truth.FALSE)):
        pattern = rf"#1 = {letter}\left(\left(#2\right)^{{{power + more}}}\right) \quad (x \to {target})"
        yield Link("orders", fill(pattern, body, small), truth)


WEIGHTS: Table = [
    ("j", lambda j: j),
    ("(j + 1)^2", lambda j: (j + 1) ** 2),
    (r"\frac{1}{j}", lambda j: 1 / j),
    (r"\frac{(-1)^j}{j}", lambda j: (-1) ** j / j),
    (r"\frac{j}{j!}", lambda j: j / mp.factorial(j)),
    (r"\cos(j)", mp.cos),
]


def series(random: Random) -> Iterator[Link]:
    (weight, function), first = random.choice(WEIGHTS), random.randint(1, 3)
    top = random.choice([-3, -1, 2, 3])
    value = mp.fsum(function(mp.mpf(j)) * (mp.mpf(top) / 5) ** j for j in range(first, 200))
    yield from near("series", rf"\sum_{{j={first}}}^\infty {weight} \cdot \left(\frac{{{top}}}{{5}}\right)^j", value)


# An infinite sum or an integral in `x`, its term, and its value where it converges.
CONVERGING: list[tuple[str, Callable[[Value, Value], Value], str]] = [
    (r"\sum_{j=0}^\infty (#1)^j", lambda x, j: x**j, r"\frac{1}{1 - (#1)}"),
    (r"\sum_{j=1}^\infty \frac{(-1)^j (#1)^j}{j}", lambda x, j: (-x) ** j / j, r"-\ln(1 + #1)"),
    (r"\sum_{j=0}^\infty \frac{(-1)^j (#1)^{2j+1}}{2j+1}", lambda x, j: x ** (2 * j) / j, r"\arctan(#1)"),
    (r"\int_0^\infty e^{-(#1) t} \sin t \, dt", lambda x, t: mp.exp(-x * t) * mp.sin(t), r"\frac{1}{1 + (#1)^2}"),
    (r"\int_0^\infty t e^{-(#1) t} \, dt", lambda x, t: t * mp.exp(-x * t), r"\frac{1}{(#1)^2}"),
]


def divergence(random: Random) -> Iterator[Link]:
    (left, term, right), scale = random.choice(CONVERGING), random.randint(1, 4)
    inner = apply(rf"\frac{{{scale} #1}}{{2}}", lambda x: scale * x / 2, name("x"))
    if any(abs(term(inner.at({"x": mp.mpf(x)}), 500)) > 1e6 for x in (-3, 3)):
        yield Link("divergence", fill(f"{left} = {right}", inner), Truth.CONDITIONAL, is_trap=True)


SIGNALS: Table = [
    ("t", lambda t: t),
    ("(t + 1)^2", lambda t: (t + 1) ** 2),
    ("e^{-2t}", lambda t: mp.exp(-2 * t)),
    (r"\cos(2t + 1)", lambda t: mp.cos(2 * t + 1)),
    (r"\sin(t)", mp.sin),
    (r"\cosh(t/2)", lambda t: mp.cosh(t / 2)),
    ("u(t - 2)", lambda t: t >= 2),
    ("u(3 - t)", lambda t: t <= 3),
]


def transform(random: Random) -> Iterator[Link]:
    (first, one), (second, other) = random.sample(SIGNALS, 2)
    latex, (s, omega, z) = rf"{first} \cdot {second}", FREQUENCIES.values()

    def signal(t: Value) -> Value:
        return one(t) * other(t)

    def laplace() -> Value:
        return quadrature(lambda t: signal(t) * mp.exp(-s * t), [0, 1, 2, 3, 5, 8, 14])

    match random.choice(["Laplace", "derivative", "z", "Fourier"]):
        case "Laplace":
            math, value = rf"\mathcal{{L}}\{{{latex}\}}", laplace()
        # By parts, which counts the impulse of each jump.
        case "derivative":
            math, value = rf"\mathcal{{L}}\{{\frac{{d}}{{dt}} [{latex}]\}}", s * laplace() - signal(mp.zero)
        case "z":
            math = rf"\mathcal{{Z}}\{{{latex.replace('t', 'k').replace('cdok', 'cdot')}\}}"
            value = mp.fsum(signal(mp.mpf(k)) / mp.mpf(z) ** k for k in range(200))
        case _:
            math = rf"\mathcal{{F}}\{{{latex} \cdot e^{{-t^2}}\}}"
            value = quadrature(lambda t: signal(t) * mp.exp(-t * (t + 1j * omega)), [-9, -4, -2, 0, 2, 3, 5, 9])
    yield from near("transforms", math, value)


def off_the_axes(value: Value) -> Value:
    """Rounding could put a value on either side of a cut."""
    nonzero(mp.re(value) * mp.im(value))
    return value


BRANCHED: Table = [
    (r"\ln(#1)", lambda a: mp.log(off_the_axes(a))),
    (r"\sqrt{#1}", lambda a: mp.sqrt(off_the_axes(a))),
    (r"(#1)^{2/3}", lambda a: off_the_axes(a) ** (mp.mpf(2) / 3)),
    (r"(#1)^{#2}", lambda a, b: off_the_axes(a) ** b),
    (r"\arctan(#1)", lambda a: mp.atan(off_the_axes(a))),
    (r"\arcsin(#1)", lambda a: mp.asin(off_the_axes(a))),
    (r"\arccos(#1)", lambda a: mp.acos(off_the_axes(a))),
    (r"\operatorname{arsinh}(#1)", lambda a: mp.asinh(off_the_axes(a))),
    (r"\operatorname{arcosh}(#1)", lambda a: mp.acosh(off_the_axes(a))),
    (r"\operatorname{artanh}(#1)", lambda a: mp.atanh(off_the_axes(a))),
    (r"\arg(#1)", lambda a: mp.arg(off_the_axes(a))),
    (r"\exp(#1)", mp.exp),
    (r"(#1)^3", lambda a: a**3),
    (r"(#1) \cdot (#2)", lambda a, b: a * b),
]


def branch(random: Random) -> Iterator[Link]:
    def draw(depth: int) -> tuple[str, Value]:
        if depth == 0:
            real, imaginary = (random.choice([-4, -2, -1, 1, 3, 5]) for _ in range(2))
            return rf"{real} + ({imaginary}) \mathrm{{i}}", mp.mpc(real, imaginary)
        pattern, function = random.choice(BRANCHED)
        parts = [draw(depth - 1), draw(0)][: 1 + ("#2" in pattern)]
        value = function(*(value for _, value in parts))
        if not 1e-3 < abs(value) < 1e3:
            raise UndefinedError
        return pattern.replace("#1", parts[0][0]).replace("#2", parts[-1][0]), value

    yield from near("branches", *draw(random.randint(1, 3)))


FAMILIES: list[Callable[[Random], Iterator[Link]]] = [
    limit,
    delicate_limit,
    order,
    series,
    divergence,
    transform,
    branch,
]
