"""Ranks and pseudo-inverses, which mpmath takes from the singular values, also of singular matrices."""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random

from mpmath import mp

from claims import Link, Truth, near
from formulas import Value
from twins import Side

NEGLIGIBLE = 1e-25


def rank(matrix: Value) -> int:
    return sum(value > NEGLIGIBLE for value in mp.svd_r(matrix, compute_uv=False))


def pseudo_inverse(matrix: Value) -> Value:
    left, values, right = mp.svd_r(matrix)
    return right.T * mp.diag([1 / it if it > NEGLIGIBLE else 0 for it in values]) * left.T


def of_numbers(random: Random) -> Iterator[Link]:
    def draw(rows: int, cols: int) -> Value:
        return mp.matrix([[random.randint(-2, 2) for _ in range(cols)] for _ in range(rows)])

    cols, inner = random.randint(2, 3), random.randint(1, 3)
    matrix = draw(random.randint(3, 4), inner) * draw(inner, cols)
    rows = r" \\ ".join(" & ".join(str(int(entry)) for entry in row) for row in matrix.tolist())
    latex = rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    yield from near("ranks", rf"\operatorname{{rank}}\left({latex}\right)", rank(matrix))
    yield from near("ranks", rf"\left\|\left({latex}\right)^+\right\|_F", mp.mnorm(pseudo_inverse(matrix), "f"))


# Sides that agree for invertible `P` and `Q`, so that only singular ones tell true from false.
GENERIC: list[list[Side]] = [
    [
        (r"\operatorname{rank}(P)", lambda p, _: rank(p)),
        (r"\operatorname{rank}(P^\top P)", lambda p, _: rank(p.T * p)),
        (r"\operatorname{rank}(P Q)", lambda p, q: rank(p * q)),
        (r"\operatorname{rank}(Q^\top P^\top)", lambda p, q: rank(q.T * p.T)),
        (r"\operatorname{rank}(Q P)", lambda p, q: rank(q * p)),
        (r"\operatorname{tr}(P P^+)", lambda p, _: sum((p * pseudo_inverse(p))[i, i] for i in (0, 1))),
    ],
    [
        ("P P^+", lambda p, _: p * pseudo_inverse(p)),
        ("P^+ P", lambda p, _: pseudo_inverse(p) * p),
        (r"(P P^+)^\top", lambda p, _: (p * pseudo_inverse(p)).T),
        (r"P (P^\top P)^+ P^\top", lambda p, _: p * pseudo_inverse(p.T * p) * p.T),
    ],
    [
        ("(P Q)^+", lambda p, q: pseudo_inverse(p * q)),
        ("Q^+ P^+", lambda p, q: pseudo_inverse(q) * pseudo_inverse(p)),
        ("(P Q)^+ P P^+", lambda p, q: pseudo_inverse(p * q) * p * pseudo_inverse(p)),
    ],
]
SINGULAR = [[[0, 1], [0, 0]], [[1, 0], [0, 0]], [[1, 2], [1, 2]], [[2, 1], [0, 3]]]


def law(random: Random) -> Iterator[Link]:
    (left, one), (right, other) = random.sample(random.choice(GENERIC), 2)
    pairs = product(map(mp.matrix, SINGULAR), repeat=2)
    holds = all(mp.norm(one(p, q) - other(p, q)) < 1e-18 for p, q in pairs)
    yield Link("laws of rank", f"{left} = {right}", Truth.TRUE if holds else Truth.FALSE)


FAMILIES: list[Callable[[Random], Iterator[Link]]] = [of_numbers, law]
