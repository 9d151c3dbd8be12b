"""Compare derivcheck with mpmath on random formulas: `python run.py DERIVCHECK [SEED] [COUNT]`.

A value is checked by the claim that it is close to mpmath's, and a verdict on twins that mpmath
finds true and false. No verdict may be wrong, and in each family few links may be unchecked.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

from mpmath import mp

import analysis
import ranks
from claims import Link, Truth, decimal
from formulas import Formula, Grammar, Point, Value
from twins import FAMILIES, Twins

SYMBOLS = "[symbols]\n'x, y' = 'real'\n'c' = 'positive'\n'P, Q' = 'matrix(2, 2)'\n"
DEFINITIONS = "[define]\n" + "".join(f"'{name}' = '{value}'\n" for name, value in analysis.FREQUENCIES.items())
POINTS = 12
# Twins are kept if they are defined, and the wrong one fails, at so many of the points.
WITNESSES = 4
LEAST_DECIDED = 0.85
RIGHT_VERDICTS = {
    Truth.TRUE: ("proved", "verified", "assumed"),
    Truth.FALSE: ("refuted",),
    Truth.CONDITIONAL: ("assumed",),
}


def attempt(formula: Formula, at: Point) -> Value:
    try:
        return formula.at(at)
    except ArithmeticError:
        return None


def values(family: str, draw: Callable[[], Formula], digits: int) -> Iterator[Link]:
    while True:
        formula = draw()
        value = attempt(formula, {})
        if value is not None and abs(value) > 1e-6:
            margin = (1 + abs(value)) / 10**digits
            low, high = decimal(value - margin), decimal(value + margin)
            yield Link(family, rf"{low} \le {formula.latex} \le {high}", Truth.TRUE)


def point(random: Random) -> Point:
    def number() -> Value:
        return mp.mpf(random.uniform(-2, 2))

    matrices = {it: mp.matrix([[number(), number()], [number(), number()]]) for it in "PQ"}
    return {"x": number(), "y": number(), "c": 0.25 + abs(number()), **matrices}


def failures(twins: Twins, other: Formula, points: list[Point]) -> list[bool]:
    """Whether the relation fails, at each point where both sides have a value."""
    pairs = [(a, attempt(other, at)) for at in points if (a := attempt(twins.left, at)) is not None]
    defined = [(a, b) for a, b in pairs if b is not None]
    if twins.relation == "=":
        return [mp.norm(a - b) > 1e-18 * (1 + mp.norm(a)) for a, b in defined]
    return [a < b - 1e-18 for a, b in defined]


def verdicts(random: Random) -> Iterator[Link]:
    grammar = Grammar(random, "xyc", "PQ")
    while True:
        family = random.choice(FAMILIES)
        twins, points = family(grammar), [point(random) for _ in range(POINTS)]
        right, wrong = (failures(twins, side, points) for side in (twins.right, twins.wrong))
        if len(right) >= WITNESSES and not any(right) and sum(wrong) >= WITNESSES:
            for side, truth in ((twins.right, Truth.TRUE), (twins.wrong, Truth.FALSE)):
                math = f"{twins.left.latex} {twins.relation} {side.latex}"
                yield Link(f"{family.__name__}, {truth.value}", math, truth)


def drawn(family: Callable[[Random], Iterator[Link]], random: Random) -> Iterator[Link]:
    while True:
        with suppress(ArithmeticError):
            yield from family(random)


def links(seed: int, count: int) -> list[Link]:
    random = Random(seed)
    closed = Grammar(random)
    return [
        *islice(values("values", lambda: closed.scalar(3), 22), 3 * count),
        *islice(values("values of integrals", closed.integral, 9), count // 2),
        *islice(values("values of infinite sums", closed.infinite_sum, 9), count // 2),
        *islice(verdicts(random), 3 * count),
        *(link for it in analysis.FAMILIES + ranks.FAMILIES for link in islice(drawn(it, random), count // 2)),
    ]


def check(program: str, cases: list[Link]) -> list[tuple[Link, str, str]]:
    """Each link with its verdict, which is `assumed` if it lists a condition, and its message."""
    steps = (f"[[step]]\nid = '{at}'\nmath = '{link.math}'\n" for at, link in enumerate(cases))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "random.toml")
        path.write_text(SYMBOLS + DEFINITIONS + "".join(steps), encoding="utf-8")
        command = [program, "check", "--format", "json", str(path)]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    results = report["results"]
    if report["errors"] or len({it["step"] for it in results}) != len(cases):
        sys.exit(f"not every step was read: {report['errors']}")
    return [
        (cases[int(it["step"])], "assumed" if it["assumptions"] else it["verdict"], it["message"]) for it in results
    ]


def main(program: str, seed: str = "0", count: str = "100") -> int:
    total: Counter[str] = Counter()
    decided: Counter[str] = Counter()
    faults = 0
    for link, verdict, message in check(program, links(int(seed), int(count))):
        is_right = verdict in RIGHT_VERDICTS[link.truth] or (link.is_trap and verdict == "unchecked")
        total[link.family] += 1
        decided[link.family] += is_right
        if not is_right:
            faults += verdict != "unchecked"
            print(f"{verdict} ({link.family}): {link.math}\n    {message}")
    for family in sorted(total):
        print(f"{family}: {decided[family]} of {total[family]} links got the right verdict")
        faults += decided[family] < LEAST_DECIDED * total[family]
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
