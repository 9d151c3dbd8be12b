"""A link, with what mpmath finds of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from mpmath import mp

from formulas import Value


class Truth(Enum):
    TRUE = "true"
    FALSE = "false"
    # True for some values of its symbols, while for others a side has no value.
    CONDITIONAL = "conditional"


@dataclass(frozen=True)
class Link:
    family: str
    math: str
    truth: Truth
    # It is aimed at a rewrite that would be wrong here, so unchecked is as good as a verdict.
    is_trap: bool = False


def decimal(value: Value) -> str:
    return str(mp.nstr(value, 30, min_fixed=-mp.inf, max_fixed=mp.inf))


def near(family: str, latex: str, value: Value, *, is_trap: bool = False) -> Iterator[Link]:
    """That the formula is close to its value, and a twin with what a careless rewrite would give."""
    value = mp.chop(mp.mpc(value), 1e-13)
    careless = mp.conj(value) if abs(mp.im(value)) > 1e-3 else 0 if abs(value) > 1e-3 else 1
    for claimed, truth in ((value, Truth.TRUE), (careless, Truth.FALSE)):
        number = f"({decimal(mp.re(claimed))})"
        if mp.im(claimed):
            number += rf" - ({decimal(mp.im(claimed))}) \mathrm{{i}}"
        margin = decimal((1 + abs(value)) ** 2 / 10**12)
        yield Link(family, rf"\left| \left({latex}\right) - {number} \right|^2 \le {margin}", truth, is_trap)
