"""Fit the costs of `src/document/explain/costs.rs` to a folder of documents.

Labels come cheap. A slip that is planted in a row which held is a positive, and a link of the
untouched text that has a rival slip is a negative, unless it is listed as a real slip. The margin between a link's two stories is linear
in the costs, so this is a logistic regression, drawn toward the present table. Each subfolder is
taken for one author, and the agreement is reported on authors that were held out.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TABLE = Path(__file__).resolve().parents[1] / "src/document/explain/costs.rs"
ROW = re.compile(r"^    (\w+) = (-?[\d.]+), ", re.MULTILINE)
MARGIN = re.compile(r"MARGIN: f32 = ([\d.]+);")
TYPOS = [
    (r"(?<=\s)\+(?=\s)", "-"),
    (r"(?<=\s)-(?=\s)", "+"),
    (r"(?<=\s)\+(?=\s)", ""),
    (r"\^\{-1\}|\^2|\^\\top", " "),
    (r"(?<![\d.])1(?![\d.])", "2"),
    (r"(?<![\d.])2(?![\d.])", "3"),
    (r"(?<![\\a-zA-Z])[xk](?![a-zA-Z])", "n"),
]
# How strongly the present costs hold, and how fast the odds of a slip grow with the margin.
STIFFNESS = 20.0
STEEPNESS = 2.0
# A false alarm is worse than a miss, and a planted slip is easier than a real one.
WEIGHTS = {"planted": 0.7, "real": 1.0, "false alarm": 1.5, "quiet": 0.6}
# A planted slip with a lower margin was not found at all, which no cost can help.
OUT_OF_REACH = -1.0
STEPS = 40

Result = dict[str, Any]
Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Sample:
    author: str
    # How often each feature counts for the innocent story, less how often for the slip.
    counts: Counter[str]
    kind: str


def check(binary: str, path: Path) -> list[Result]:
    command = [binary, "check", str(path), "--format", "json", "--no-cache"]
    results: list[Result] = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["results"]
    return results


def sample(result: Result, root: Path, kind: str) -> Iterator[Sample]:
    if sorted(story["slip"] for story in result["stories"]) == [False, True]:
        counts: Counter[str] = Counter()
        for story in result["stories"]:
            for reason in story["reasons"]:
                counts[reason["name"]] += -reason["times"] if story["slip"] else reason["times"]
        yield Sample(Path(result["file"]).relative_to(root).parts[0], counts, kind)


def planted(binary: str, result: Result, root: Path, rng: random.Random) -> Iterator[Sample]:
    path = Path(result["file"])
    original = path.read_bytes()
    lines = original.decode(errors="replace").split("\n")
    line, start = lines[result["line"] - 1], result["column"] - 1
    end = start + len(result["rhs"].split("\n")[0])
    edits = [(found, new) for old, new in TYPOS for found in re.compile(old).finditer(line, start, end)]
    if edits:
        found, new = rng.choice(edits)
        lines[result["line"] - 1] = line[: found.start()] + new + line[found.end() :]
        path.write_text("\n".join(lines))
        after = check(binary, path)
        path.write_bytes(original)
        for other in after:
            if all(other[key] == result[key] for key in ("file", "line", "link")):
                yield from sample(other, root, "planted")


def gather(binary: str, folder: Path, real: set[str], typos: int, seed: int) -> list[Sample]:
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(folder, Path(scratch) / "copy", copy_function=shutil.copyfile))
        results = check(binary, root)
        samples: list[Sample] = []
        for result in (it for it in results if not it["repeats"]):
            kind = "false alarm" if result["verdict"] in ("suspect", "refuted") else "quiet"
            is_real = f"{Path(result['file']).relative_to(root)}:{result['line']}" in real
            samples += sample(result, root, "real" if is_real else kind)
        held = [it for it in results if it["verdict"] in ("proved", "verified") and not it["file"].endswith(".ipynb")]
        for result in rng.sample(held, min(typos, len(held))):
            samples += planted(binary, result, root, rng)
    return samples


def fit(counts: Vector, labels: Vector, weights: Vector, present: Vector, margin: float) -> Vector:
    """By damped steps of Newton's method."""
    costs = present.copy()
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(STEEPNESS * (margin - counts @ costs)))
        slope = STEEPNESS * counts.T @ (weights * (chances - labels)) + STIFFNESS * (costs - present)
        bend = STEEPNESS**2 * (counts.T * (weights * chances * (1 - chances))) @ counts
        costs -= np.linalg.solve(bend + STIFFNESS * np.eye(len(costs)), slope) / 2
    # The search takes it that a move never makes a story cheaper, so a cost keeps its sign.
    return np.where(present > 0, np.maximum(costs, 0.1), np.minimum(costs, -0.1))


def agreement(margins: Vector, labels: Vector, margin: float) -> str:
    alarms, slips = margins >= margin, labels == 1
    return f"{(alarms & slips).sum()} of {slips.sum()} slips caught, {(alarms & ~slips).sum()} other alarms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bin", default="target/release/derivcheck")
    parser.add_argument("--typos", type=int, default=400, help="links in which to try planting a slip")
    parser.add_argument("--real", type=Path, help="lists the real slips, a `file:line` within the folder a line")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help="put the fitted costs into the table")
    args = parser.parse_args()

    source = TABLE.read_text()
    names, written = zip(*ROW.findall(source), strict=True)
    present, margin = np.array(written, dtype=np.float64), float(MARGIN.findall(source)[0])
    real = set(args.real.read_text().splitlines()) if args.real else set()
    samples = gather(args.bin, args.folder, real, args.typos, args.seed)
    counts = np.array([[it.counts[name] for name in names] for it in samples], dtype=np.float64)
    labels = np.array([it.kind in ("planted", "real") for it in samples], dtype=np.float64)
    weights = np.array([WEIGHTS[it.kind] for it in samples])
    weights[(labels == 1) & (counts @ present < OUT_OF_REACH)] = 0

    authors = sorted({it.author for it in samples})
    folds = np.array([authors.index(it.author) % 5 for it in samples])
    held_out = np.zeros(len(samples))
    for fold in set(folds):
        own = folds == fold
        held_out[own] = counts[own] @ fit(counts[~own], labels[~own], weights[~own], present, margin)
    print("present costs:", agreement(counts @ present, labels, margin))
    print("fitted, on authors held out:", agreement(held_out, labels, margin))

    fitted = dict(zip(names, fit(counts, labels, weights, present, margin), strict=True))
    for name, old in zip(names, present, strict=True):
        if abs(fitted[name] - old) >= 0.3:
            print(f"{name}: {old:.1f} -> {fitted[name]:.1f}")
    if args.write:
        TABLE.write_text(ROW.sub(lambda row: f"    {row[1]} = {fitted[row[1]]:.1f}, ", source))


if __name__ == "__main__":
    main()
