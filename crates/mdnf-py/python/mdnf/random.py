"""Random formulas, their examples, and the conditions of "Learning random monotone DNF".

A seed gives what it gives to `mdnf generate`, `mdnf sample` and `mdnf check`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdnf import _data, _native
from mdnf._data import Data
from mdnf._options import RandomState, seed_of, threads_of, whole
from mdnf._tree import FaultTree

__all__ = ["Conditions", "Figure", "Formula", "random_dnf", "random_tree"]


class Figure(NamedTuple):
    """A quantity and its interval, whose `basis` is "exact", "bounded" or "sampled"."""

    value: float
    low: float
    high: float
    basis: str


class Conditions(NamedTuple):
    """The quantities of the paper's Theorem 5, which applies if there is no `obstacle`."""

    alpha: Figure
    upsilon: Figure
    gamma: Figure
    kappa: Figure
    delta: Figure
    beta: tuple[Figure, ...]
    obstacle: str | None


@dataclass(frozen=True, init=False)
class Formula:
    """An OR of ANDs. As in DIMACS, the literal 3 is x3, the third column, and -3 its negation."""

    n_vars: int
    terms: tuple[tuple[int, ...], ...]

    def __init__(self, n_vars: int, terms: Iterable[Iterable[int]]) -> None:
        formula = _native.Formula(whole("n_vars", n_vars), [list(term) for term in terms])
        object.__setattr__(self, "n_vars", int(n_vars))
        object.__setattr__(self, "terms", tuple(map(tuple, formula.terms())))

    def __str__(self) -> str:
        def spell(term: tuple[int, ...]) -> str:
            return " & ".join(f"x{at}" if at > 0 else f"not x{-at}" for at in term) or "true"

        return " | ".join(map(spell, self.terms)) or "false"

    def reduce(self) -> "Formula":
        """The same function with sorted terms, none of which contains another."""
        return Formula(self.n_vars, self._compiled().reduce().terms())

    def evaluate(self, X: Data) -> NDArray[np.uint8]:
        """The value at each row of 0/1 data."""
        table = _data.cells_of(_data.checked(X, min_rows=0)).finish()
        return self._compiled().evaluate(table)

    def sample(
        self,
        rows: int,
        *,
        bias: float = 0.5,
        noise: float = 0.0,
        random_state: RandomState = 0,
        n_jobs: int | None = -1,
    ) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Examples `X, y`. A cell is 1 with chance `bias`, and a label wrong with chance `noise`."""
        seed, threads = seed_of(random_state), threads_of(n_jobs)
        words, labels = self._compiled().sample(whole("rows", rows), bias, noise, seed, threads)
        return _data.unpacked(words, rows, self.n_vars), labels

    def check(
        self, degree: int, *, random_state: RandomState = 0, n_jobs: int | None = -1
    ) -> Conditions:
        """Measures the reduced formula, which must be monotone, for sets of `degree` variables."""
        seed, threads = seed_of(random_state), threads_of(n_jobs)
        found, obstacle = self._compiled().check(whole("degree", degree), seed, threads)
        alpha, upsilon, gamma, kappa, delta, *beta = (Figure(*figure) for figure in found)
        return Conditions(alpha, upsilon, gamma, kappa, delta, tuple(beta), obstacle)

    def _compiled(self) -> _native.Formula:
        return _native.Formula(self.n_vars, self.terms)


def random_dnf(
    n_vars: int,
    n_terms: int,
    width: int | Sequence[int] = (),
    *,
    signed: bool = False,
    random_state: RandomState = 0,
) -> Formula:
    """Draws terms of `width` variables, by default log2(n_terms). Several widths share the terms.

    With `signed`, each literal is negated with chance one half.
    """
    widths = [whole("width", each) for each in (width if isinstance(width, Iterable) else [width])]
    sizes = whole("n_vars", n_vars), whole("n_terms", n_terms)
    drawn = _native.Formula.random(*sizes, widths, signed, seed_of(random_state))
    return Formula(n_vars, drawn.terms())


def random_tree(
    n_vars: int,
    *,
    width: int = 4,
    reads: int = 2,
    signed: bool = False,
    random_state: RandomState = 0,
) -> FaultTree:
    """Draws gates of up to `width` inputs, each of which up to `reads` gates read."""
    sizes = whole("n_vars", n_vars), whole("width", width), whole("reads", reads)
    return FaultTree(_native.Tree.random(*sizes, signed, seed_of(random_state)))
