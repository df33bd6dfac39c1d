"""Fault trees, their figures and their files."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdnf import _data, _native
from mdnf._data import Data
from mdnf._options import RandomState, seed_of, threads_of, whole


class CutSet(NamedTuple):
    """Events that together make the top event occur, and their probability if it is known."""

    events: tuple[str, ...]
    probability: float | None


class Importance(NamedTuple):
    """With P the top event's probability, P1 that given this event, and P0 that without it."""

    name: str
    probability: float
    birnbaum: float
    """P1 - P0."""
    fussell_vesely: float
    """(P - P0) / P."""
    raw: float
    """P1 / P."""
    rrw: float
    """P / P0."""


class Dependence(NamedTuple):
    """Two events that are plainly not independent, and the share of the rows that have both."""

    events: tuple[str, ...]
    observed: float
    expected: float


@dataclass(frozen=True)
class Quantification:
    """The figures of a tree, for independent events."""

    probability: float
    cut_sets: int | None
    """How many minimal cut sets there are, unless their decision diagram is past the limit."""
    most_probable: tuple[CutSet, ...]
    events: tuple[Importance, ...]
    """By falling Fussell-Vesely. `pandas.DataFrame(events)` makes a table of them."""
    observed: float | None = None
    """With a log and its labels, the share of them that are positive."""
    predicted: float | None = None
    """With a log, the share of its rows in which the tree holds."""
    dependent: tuple[Dependence, ...] = ()


@dataclass(frozen=True)
class Comparison:
    """A tree beside another. What a limit or a missing probability rules out is None."""

    equivalent: bool
    shared: int | None
    missing: int | None
    """The minimal cut sets that only the first has."""
    extra: int | None
    missing_cut_sets: tuple[CutSet, ...]
    """The likeliest of them, or the smallest."""
    extra_cut_sets: tuple[CutSet, ...]
    disagreement: float
    """The share of all inputs on which they differ."""
    only_reference: float | None
    """The probability that only the first tree's top event occurs."""
    only_other: float | None


class FaultTree:
    """AND, OR and k-of-n gates over named events, with what is known of their probabilities.

    It comes from `FaultTree.load`, `mdnf.random.random_tree`, or the `tree_` of a fitted estimator.
    """

    def __init__(self, tree: _native.Tree) -> None:
        self._tree = tree

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "FaultTree":
        """Reads Open-PSA, Galileo, a `model.json`, DIMACS-DNF or a PLA."""
        os.stat(path)  # For the usual error if there is no such file.
        return cls(_native.Tree.load(path))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes what the name asks for: .xml, .dft, .svg, .html, .json, .sql, .dnf or .pla."""
        self._tree.save(path)

    @property
    def probabilities(self) -> dict[str, float | None]:
        """Each event, in the order of the columns of `sample`."""
        return dict(self._tree.events())

    @property
    def n_gates(self) -> int:
        """The number of gates."""
        return self._tree.size()[0]

    @property
    def n_gate_inputs(self) -> int:
        """The number of their inputs."""
        return self._tree.size()[1]

    def with_probabilities(
        self,
        probabilities: Mapping[str, float | None] | float | None = None,
        *,
        mission_time: float | None = None,
    ) -> "FaultTree":
        """A copy with these probabilities, or one for all. A mission time applies to failure rates."""
        if isinstance(probabilities, int | float | np.number):
            probabilities = dict.fromkeys(self.probabilities, float(probabilities))
        given = {} if probabilities is None else dict(probabilities)
        listed = [(name, chance) for name, chance in given.items() if chance is not None]
        for name, chance in listed:
            if not 0 <= chance <= 1:
                raise ValueError(f"the probability of {name!r} is {chance}, expected 0 to 1")
        if mission_time is not None and not 0 <= mission_time < np.inf:
            raise ValueError(f"mission_time is {mission_time}, expected 0 or more")
        return FaultTree(self._tree.with_probabilities(listed, mission_time))

    def count_cut_sets(self) -> dict[int, int]:
        """The number of minimal cut sets of each size. They are not listed, so billions are fine."""
        return {size: int(count) for size, count in enumerate(self._tree.count_by_size()) if count}

    def cut_sets(self, top: int | None = None) -> tuple[CutSet, ...]:
        """All minimal cut sets, or the `top` ones: the likeliest, or else the smallest, first."""
        return _cut_sets(self._tree.cut_sets(None if top is None else whole("top", top)))

    def quantify(
        self,
        X: Data | None = None,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        positive: Any = None,
        top: int = 10,
    ) -> Quantification:
        """The exact figures, at the tree's own probabilities or at those in the log `X`.

        `positive` is the label in `y` that stands for the top event, if it is not 1, True or the like.
        """
        tree, observed, predicted, dependent = self._tree, None, None, []
        if X is not None:
            log = _log(_data.checked(X), y, sample_weight, tree.model())
            word = None if positive is None else _data.word_of(positive)
            tree, observed, predicted, pairs = tree.measured(log, word, threads_of(-1))
            dependent = [Dependence(tuple(pair[0]), *pair[1:]) for pair in pairs]
        if caveat := tree.caveat():
            warnings.warn(caveat, UserWarning, stacklevel=2)
        probability, counted, events = tree.quantify(whole("top", top))
        count, likeliest = (None, []) if counted is None else (int(counted[0]), counted[1])
        ranked = tuple(Importance(*event) for event in events)
        return Quantification(
            probability, count, _cut_sets(likeliest), ranked, observed, predicted, tuple(dependent)
        )

    def compare(self, other: "FaultTree", *, top: int = 20) -> Comparison:
        """Matches events by name. Probabilities come from this tree, and then from the other."""
        if not isinstance(other, FaultTree):
            raise TypeError(f"other is {other!r}, expected a FaultTree; see FaultTree.load")
        equivalent, sets, rate, weighted = self._tree.compare(
            other._tree, whole("top", top), threads_of(-1)
        )
        shared, missing, extra = [int(each[0]) for each in sets] if sets else [None] * 3
        _, lacks, adds = [_cut_sets(each[1]) for each in sets] if sets else [()] * 3
        only_reference, only_other = weighted[2:] if weighted else [None] * 2
        return Comparison(
            equivalent, shared, missing, extra, lacks, adds, rate, only_reference, only_other
        )

    def sample(
        self,
        rows: int,
        *,
        noise: float = 0.0,
        random_state: RandomState = 0,
        n_jobs: int | None = -1,
    ) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Examples `X, y`. Each event has its probability, or else one half."""
        words, labels = self._tree.sample(
            whole("rows", rows), noise, seed_of(random_state), threads_of(n_jobs)
        )
        return _data.unpacked(words, rows, len(self.probabilities)), labels

    def __repr__(self) -> str:
        return "\n".join(self._tree.gates())

    def _repr_svg_(self) -> str:
        return self._tree.text("tree.svg")


def _log(
    X: Data, y: ArrayLike | None, sample_weight: ArrayLike | None, model: _native.Model
) -> _native.Table:
    """The columns that `model` reads, found by name if both have names."""
    names, own, used = (
        _data.names_of(X) if model.is_named() else None,
        model.columns(),
        set(model.used_columns()),
    )
    if names is not None:
        wanted = {own[position] for position in used}
        used = {position for position, name in enumerate(names) if name in wanted}
    elif X.shape[1] != len(own):
        raise ValueError(f"X has {X.shape[1]} columns, expected {len(own)}")
    cells, weights = (
        _data.cells_of(X, used, keeps_sparse=True),
        _data.weights_of(sample_weight, X.shape[0]),
    )
    if weights is not None and not weights.any():
        raise ValueError("sample_weight is zero for every row")
    if y is not None:
        labels = np.asarray(y)
        if labels.shape != (X.shape[0],) or any(map(_data.is_missing, set(labels.tolist()))):
            raise ValueError(f"y must have a label for each of the {X.shape[0]} rows")
        classes, codes = np.unique(labels, return_inverse=True)
        _data.add_words(cells, classes.tolist(), codes)
    return cells.finish(names, None if y is None else "y", weights, model)


def _cut_sets(found: list[tuple[list[str], float | None]]) -> tuple[CutSet, ...]:
    return tuple(CutSet(tuple(names), chance) for names, chance in found)
