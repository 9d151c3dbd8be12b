"""The speed baseline: the links of benches/notes, line by line in NumPy, 256 trials each."""

import itertools
from collections.abc import Callable
from math import exp, log, pi, prod
from typing import Any

import numpy as np
from numpy import eye, outer
from numpy.linalg import det, inv, solve

# A float or an array: NumPy's types do not tell `x @ y` of two vectors from that of two matrices.
Value = Any
Inputs = dict[str, Value]
# For each step, a function that gives the lines of its chain.
Chains = dict[str, Callable[[], list[Value]]]
Model = Callable[..., Chains]

TRIALS, TOL, LN2PI = 256, 1e-8, log(2 * pi)


def normal(x: Value, mean: Value, cov: Value) -> Value:
    d = x - mean
    if np.ndim(d) == 0:
        return exp(-d * d / (2 * cov)) / (2 * pi * cov) ** 0.5
    return exp(-d @ solve(cov, d) / 2) / ((2 * pi) ** len(d) * det(cov)) ** 0.5


class Draw:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def size(self) -> int:
        return int(self.rng.integers(1, 6))

    def positive(self) -> float:
        return self.rng.uniform(0.5, 2)

    def real(self, *shape: int) -> Value:
        return self.rng.uniform(-1, 1, shape or None)

    def spd(self, n: int) -> Value:
        a = self.real(n, n)
        return a @ a.T / n + 0.5 * eye(n)


def lemmas_inputs(r: Draw) -> Inputs:
    N, K = r.size(), r.size()
    return {"A": r.real(N, N), "B": r.real(K, K), "U": r.real(N, K), "V": r.real(K, N), "b": r.real(N), "c": r.real(N)}


def lemmas(A: Value, B: Value, U: Value, V: Value, b: Value, c: Value) -> Chains:
    Ai = inv(A)
    return {
        "A.7": lambda: [inv(A + U @ B @ V), Ai - Ai @ U @ inv(inv(B) + V @ Ai @ U) @ V @ Ai],
        "A.9": lambda: [inv(A + outer(b, c)), Ai - Ai @ outer(b, c) @ Ai / (1 + c @ Ai @ b)],
    }


def evidence_inputs(r: Draw) -> Inputs:  # phi is arbitrary, so the phi(x_n) are independent vectors
    D, N = r.size(), r.size()
    return {"beta": r.positive(), "w": r.real(D), "m0": r.real(D), "S0": r.spd(D), "t": r.real(N), "Phi": r.real(N, D)}


def evidence(beta: float, w: Value, m0: Value, S0: Value, t: Value, Phi: Value) -> Chains:
    N, D = Phi.shape
    data = list(zip(t, Phi))
    S0i = inv(S0)
    SN = inv(S0i + beta * Phi.T @ Phi)
    SNi = inv(SN)
    mN = SN @ (S0i @ m0 + beta * Phi.T @ t)
    lik, prior, post = normal(t, Phi @ w, eye(N) / beta), normal(w, m0, S0), normal(w, mN, SN)
    ev = normal(t, Phi @ m0, eye(N) / beta + Phi @ S0 @ Phi.T)
    ld0, ldN = log(det(S0)), log(det(SN))
    tail = mN @ SNi @ mN + ldN + D * LN2PI
    return {
        "3": lambda: [ev, lik * prior / post],
        "4": lambda: [log(ev), log(lik) + log(prior) - log(post)],
        "8": lambda: [
            log(lik),
            log(prod(normal(tn, w @ f, 1 / beta) for tn, f in data)),
            sum(log(normal(tn, w @ f, 1 / beta)) for tn, f in data),
            -sum(beta * (tn - w @ f) ** 2 + log(1 / beta) + LN2PI for tn, f in data) / 2,
            -sum(beta * tn**2 - 2 * beta * tn * (w @ f) + beta * (w @ f) ** 2 - log(beta) + LN2PI for tn, f in data)
            / 2,
        ],
        "9": lambda: [
            log(prior),
            log(normal(w, m0, S0)),
            -((w - m0) @ S0i @ (w - m0) + ld0 + D * LN2PI) / 2,
            -(w @ S0i @ w - 2 * w @ S0i @ m0 + m0 @ S0i @ m0 + ld0 + D * LN2PI) / 2,
        ],
        "10": lambda: [
            log(post),
            log(normal(w, mN, SN)),
            -((w - mN) @ SNi @ (w - mN) + ldN + D * LN2PI) / 2,
            -(w @ SNi @ w - 2 * w @ SNi @ mN + tail) / 2,
            -(w @ (S0i + beta * Phi.T @ Phi) @ w - 2 * w @ (S0i @ m0 + beta * Phi.T @ t) + tail) / 2,
            -(
                w @ (S0i + beta * sum(outer(f, f) for f in Phi)) @ w
                - 2 * w @ (S0i @ m0 + beta * sum(tn * f for tn, f in data))
                + tail
            )
            / 2,
            -(
                w @ S0i @ w
                + beta * sum(w @ outer(f, f) @ w for f in Phi)
                - 2 * w @ S0i @ m0
                - 2 * beta * sum(tn * (w @ f) for tn, f in data)
                + tail
            )
            / 2,
            -(
                w @ S0i @ w
                + beta * sum((w @ f) ** 2 for f in Phi)
                - 2 * w @ S0i @ m0
                - 2 * beta * sum(tn * (w @ f) for tn, f in data)
                + tail
            )
            / 2,
        ],
        "11": lambda: [
            log(ev),
            -(sum(beta * tn**2 - log(beta) + LN2PI for tn in t) + m0 @ S0i @ m0 + ld0 - mN @ SNi @ mN - ldN) / 2,
        ],
    }


def posterior_inputs(r: Draw) -> Inputs:
    M, N = r.size(), r.size()
    return {"lam": r.positive(), "w": r.real(M), "m": r.real(M), "L": r.spd(M), "X": r.real(N, M), "y": r.real(N)}


def posterior(lam: float, w: Value, m: Value, L: Value, X: Value, y: Value) -> Chains:
    M, data, Li = len(w), list(zip(y, X)), inv(L)
    Lh = lam * sum(outer(x, x) for x in X) + L
    Lhi = inv(Lh)
    mh = Lhi @ (lam * sum(yn * x for yn, x in data) + L @ m)
    post = normal(w, mh, Lhi)
    return {
        "3.145": lambda: [post, prod(normal(yn, w @ x, 1 / lam) for yn, x in data) * normal(w, m, Li)],
        "3.146": lambda: [
            log(post),
            sum(log(normal(yn, w @ x, 1 / lam)) for yn, x in data) + log(normal(w, m, Li)),
            sum(-((yn - w @ x) ** 2 * lam + log(1 / lam) + LN2PI) / 2 for yn, x in data)
            - ((w - m) @ L @ (w - m) + log(det(Li)) + M * LN2PI) / 2,
            sum(-(lam * yn**2 - 2 * lam * yn * (w @ x) + lam * (w @ x) * (w @ x)) / 2 for yn, x in data)
            - (w @ L @ w - w @ L @ m - m @ L @ w + m @ L @ m) / 2,
            -(
                -2 * lam * sum(yn * (w @ x) for yn, x in data)
                + lam * sum(w @ outer(x, x) @ w for x in X)
                + w @ L @ w
                - 2 * w @ L @ m
            )
            / 2,
            -(w @ (lam * sum(outer(x, x) for x in X) + L) @ w - 2 * w @ (lam * sum(yn * x for yn, x in data) + L @ m))
            / 2,
        ],
        "3.148 a": lambda: [Lh @ mh, lam * sum(yn * x for yn, x in data) + L @ m],
        "3.148 b": lambda: [mh, Lhi @ (lam * sum(yn * x for yn, x in data) + L @ m)],
        "normalised": lambda: [
            log(normal(w, mh, Lhi)),
            -(w @ Lh @ w - 2 * w @ Lh @ mh) / 2,
            -((w - mh) @ Lh @ (w - mh) + log(det(Lhi)) + M * LN2PI) / 2,
        ],
    }


def predictive_inputs(r: Draw) -> Inputs:
    M = r.size()
    return {"lam": r.positive(), "y": r.real(), "w": r.real(M), "m": r.real(M), "x": r.real(M), "L": r.spd(M)}


def predictive(lam: float, y: float, w: Value, m: Value, x: Value, L: Value) -> Chains:
    M, Li, xx, I1 = len(w), inv(L), outer(x, x), 1.0
    Lt = lam * xx + L
    Lti = inv(Lt)
    mt = Lti @ (lam * y * x + L @ m)
    ls, mu = 1 / (1 / lam + x @ Li @ x), m @ x
    prior, lik, post, pred = normal(w, m, Li), normal(y, w @ x, 1 / lam), normal(w, mt, Lti), normal(y, mu, 1 / ls)
    return {
        "3.149": lambda: [post, lik * prior / pred],
        "3.149-log": lambda: [log(post), log(lik) + log(prior) - log(pred)],
        "3.150": lambda: [log(pred), log(lik) - log(post)],
        "substitute": lambda: [
            log(pred),
            log(normal(y, w @ x, 1 / lam)) - log(normal(w, mt, Lti)),
            -((y - w @ x) ** 2 * lam + log(1 / lam) + LN2PI) / 2
            + ((w - mt) @ Lt @ (w - mt) + log(det(Lti)) + M * LN2PI) / 2,
            -(lam * y**2 - 2 * lam * (w @ x) * y + lam * (w @ x) * (w @ x)) / 2
            + (w @ Lt @ w - 2 * w @ Lt @ mt + mt @ Lt @ mt) / 2,
        ],
        "3.153": lambda: [
            log(pred),
            -(lam * y**2 - 2 * lam * y * (w @ x)) / 2
            + (-2 * w @ (lam * x * y + L @ m) + (lam * x * y + L @ m) @ Lti @ (lam * x * y + L @ m)) / 2,
            -(lam * y**2 - 2 * lam * (w @ x) * y) / 2
            + (
                -2 * lam * (w @ x) * y
                - 2 * w @ L @ m
                + lam**2 * (x @ Lti @ x) * y**2
                + 2 * lam * (x @ Lti @ L @ m) * y
                + (L @ m) @ Lti @ L @ m
            )
            / 2,
            -((lam - lam**2 * (x @ Lti @ x)) * y**2 - 2 * lam * (x @ Lti @ L @ m) * y) / 2,
            -((lam - lam**2 * (x @ inv(lam * xx + L) @ x)) * y**2 - 2 * lam * (x @ inv(lam * xx + L) @ L @ m) * y) / 2,
        ],
        "woodbury-precision": lambda: [
            ls,
            lam - lam**2 * (x @ inv(L + lam * xx) @ x),
            lam * (1 - lam * (x @ inv(L + lam * xx) @ x)),
            lam * (1 / I1 - lam / I1 * (x @ inv(inv(Li) + lam * outer(x / I1, x)) @ x) / I1),
            lam * (I1 + lam * (x @ Li @ x)) ** -1,
            lam / (1 + lam * (x @ Li @ x)),
        ],
        "3.155b": lambda: [1 / ls, (1 + lam * (x @ Li @ x)) / lam, 1 / lam + x @ Li @ x],
        "precision-times-mean": lambda: [ls * mu, lam * (x @ inv(lam * xx + L) @ L @ m)],
        "3.155a": lambda: [
            mu,
            lam / ls * (x @ inv(L + lam * xx) @ L @ m),
            lam / ls * (x @ (Li - lam * Li @ xx @ Li / (1 + lam * (x @ Li @ x))) @ L @ m),
            lam / ls * (x @ m) - lam / ls * ls * (x @ Li @ xx @ m),
            (1 / lam + x @ Li @ x) * lam * (x @ m) - lam * (x @ Li @ xx @ m),
            x @ m + lam * (x @ Li @ xx @ m) - lam * (x @ Li @ xx @ m),
            m @ x,
        ],
        "normalised": lambda: [
            log(normal(y, mu, 1 / ls)),
            -(ls * y**2 - 2 * ls * mu * y) / 2,
            -((y - mu) ** 2 * ls + log(1 / ls) + LN2PI) / 2,
        ],
    }


# Each model, its inputs, and what its constants are relative to.
FILES: list[tuple[Model, Callable[[Draw], Inputs], str]] = [
    (evidence, evidence_inputs, ""),
    (lemmas, lemmas_inputs, ""),
    (posterior, posterior_inputs, "w"),
    (predictive, predictive_inputs, "y"),
]
PROPTO = {"3.145"}
CONST = {"3.146", "normalised", "3.150", "substitute", "3.153"}


def close(a: Value, b: Value) -> Value:
    if np.ndim(a) == 0:
        return abs(a - b) <= TOL * max(1, abs(a), abs(b))
    return abs(a - b).max() <= TOL * max(1, abs(a).max())


def trial(model: Model, inputs: Callable[[Draw], Inputs], wrt: str, r: Draw) -> tuple[Chains, Chains]:
    """The chains at a random point, and at the same point with `wrt` drawn again."""
    v = inputs(r)
    return model(**v), model(**{**v, wrt: r.real(*np.shape(v[wrt]))}) if wrt else {}


def links(step: str, here: Chains, there: Chains) -> list[Value]:
    lines = here[step]()
    if step in CONST:
        lines = [a - b for a, b in zip(lines, there[step]())]
    elif step in PROPTO:
        lines = [log(a / b) for a, b in zip(lines, there[step]())]
    elif step in ("3", "3.149"):  # densities are small, so compare them relatively
        lines = [a / lines[0] for a in lines]
    return [close(a, b) for a, b in itertools.pairwise(lines)]


def main() -> None:
    r = Draw(0)
    fails: dict[tuple[str, str, int], int] = {}
    for model, inputs, wrt in FILES:
        for _ in range(TRIALS):
            here, there = trial(model, inputs, wrt, r)
            for step in here:
                for i, ok in enumerate(links(step, here, there), 1):
                    key = model.__name__, step, i
                    fails[key] = fails.get(key, 0) + (not ok)
    for (file, step, i), n in fails.items():
        if n:
            print(f"{file} {step} link {i} fails {n}/{TRIALS} trials")
    print(sum(not n for n in fails.values()), "links agree")


if __name__ == "__main__":
    main()
