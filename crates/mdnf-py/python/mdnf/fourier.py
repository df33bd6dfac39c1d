"""Fourier coefficients of 0/1 data: which sets of features move a label.

The coefficient of a set S is the mean of y * (-1) ** sum(x[i] for i in S). Features are named by
their position from zero or, in a frame, by name.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdnf import _data, _native
from mdnf._data import Data
from mdnf._options import threads_of, whole

__all__ = ["Accumulator", "Coefficient", "Fourier"]

Feature = int | str


class Coefficient(NamedTuple):
    """A set of features and its coefficient."""

    features: tuple[Feature, ...]
    value: float


class Fourier:
    """The coefficients of a sample, which is held packed. Each question counts what it needs.

    `counts` says how many examples each row stands for. With `biased`, the basis is the p-biased
    one of the features' means, which suits features that are not 1 half the time. It pickles.
    """

    def __init__(
        self,
        X: Data,
        y: ArrayLike,
        counts: ArrayLike | None = None,
        *,
        biased: bool = False,
        n_jobs: int | None = -1,
    ) -> None:
        X = _data.checked(X)
        self._names = _data.names_of(X)
        self._view = _native.Fourier.of_table(_table(X, y, counts), biased, threads_of(n_jobs))

    def coefficient(self, features: Iterable[Feature]) -> float:
        """The coefficient of one set."""
        return self._view.coefficient(self._positions(features))

    def radius(self, features: Iterable[Feature], delta: float = 0.05) -> float:
        """The sampling error of a coefficient.

        But for a chance of `delta`, the radii of all sets of that size hold at once.
        """
        return self._view.radius(self._positions(features), delta)

    def coefficients(self, degree: int) -> NDArray[np.float64]:
        """Those of all sets of `degree` features: {0, 1}, {0, 2}, {1, 2}, {0, 3} and so on."""
        return self._view.all(whole("degree", degree))

    def top(self, degree: int, k: int = 10) -> list[Coefficient]:
        """The `k` of greatest magnitude among the sets of `degree` features, greatest first."""
        return self._named(self._view.top(whole("degree", degree), whole("k", k)))

    def above(self, degree: int, threshold: float) -> list[Coefficient]:
        """As `top`, for all whose magnitude is at least `threshold`."""
        return self._named(self._view.above(whole("degree", degree), threshold))

    def _positions(self, features: Iterable[Feature]) -> list[int]:
        def position(feature: Feature) -> int:
            if not isinstance(feature, str):
                return whole("a feature's position", feature)
            if self._names is None or feature not in self._names:
                raise ValueError(f"no feature is named {feature!r}")
            return self._names.index(feature)

        return [position(each) for each in ([features] if isinstance(features, str) else features)]

    def _named(self, found: list[tuple[list[int], float]]) -> list[Coefficient]:
        names = self._names
        return [
            Coefficient(tuple(names[at] if names else at for at in positions), value)
            for positions, value in found
        ]


class Accumulator:
    """Counts batches of examples for the sets of up to `degree` features, and keeps no row.

    Any split of the rows, added up with `+` in any order, gives an equal accumulator. It pickles.
    `features` is their number or their names. Batches that have names must have these or, given a
    number, those of the first such batch.
    """

    def __init__(self, features: int | Sequence[str], degree: int) -> None:
        self._names: list[str] | None = None
        if isinstance(features, Iterable) and not isinstance(features, str):
            self._names = list(features)
        size = whole("features", features) if self._names is None else len(self._names)
        self._counts = _native.Counts.empty(size, whole("degree", degree))

    @property
    def degree(self) -> int:
        """The size of the largest sets that are counted."""
        return self._counts.sizes()[1]

    @property
    def examples(self) -> int:
        """The number of examples so far."""
        return self._counts.sizes()[2]

    def add(
        self, X: Data, y: ArrayLike, counts: ArrayLike | None = None, *, n_jobs: int | None = -1
    ) -> Self:
        """Counts a batch. If that fails or is interrupted, none of it is counted."""
        X = _data.checked(X, min_rows=0)
        names = _data.names_of(X)
        self._check_names(names)
        self._counts = self._counts.added(_table(X, y, counts), threads_of(n_jobs))
        self._names = self._names or names
        return self

    def fourier(self, *, biased: bool = False, n_jobs: int | None = -1) -> Fourier:
        """The coefficients of the examples so far."""
        view = Fourier.__new__(Fourier)
        view._names = self._names
        view._view = _native.Fourier.of_counts(self._counts, biased, threads_of(n_jobs))
        return view

    def to_bytes(self) -> bytes:
        """The counts, without names, in the portable format of the Rust crate."""
        return self._counts.__getnewargs__()[0]

    @classmethod
    def from_bytes(cls, saved: bytes) -> Self:
        """Undoes `to_bytes`."""
        return cls._of(_native.Counts(saved), None)

    def __add__(self, other: "Accumulator") -> Self:
        if not isinstance(other, Accumulator):
            return NotImplemented
        self._check_names(other._names)
        return self._of(self._counts.merged(other._counts), self._names or other._names)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Accumulator):
            return NotImplemented
        names_agree = not (self._names and other._names) or self._names == other._names
        return names_agree and self._counts == other._counts

    def __repr__(self) -> str:
        return "<Accumulator: {} features, degree {}, {} examples>".format(*self._counts.sizes())

    @classmethod
    def _of(cls, counts: _native.Counts, names: list[str] | None) -> Self:
        made = cls.__new__(cls)
        made._counts, made._names = counts, names
        return made

    def _check_names(self, names: list[str] | None) -> None:
        for found, expected in zip(names or [], self._names or [], strict=False):
            if found != expected:
                raise ValueError(f"found the feature {found!r} where {expected!r} was expected")


def _table(X: Data, y: ArrayLike, counts: ArrayLike | None) -> _native.Table:
    rows, labels = X.shape[0], np.asarray(y)
    if labels.shape != (rows,):
        raise ValueError(f"y has shape {labels.shape}, expected ({rows},)")
    if labels.dtype.kind not in "biuf":
        raise ValueError(f"y holds {labels.dtype}, but every label must be 0 or 1")
    weights = _data.weights_of(counts, rows)
    # Fractions would be rescaled batch by batch, so the sum would depend on the split.
    if weights is not None and (weights % 1).any():
        raise ValueError("counts must be whole numbers")
    cells = _data.cells_of(X)
    _data.add_numbers(cells, labels)
    return cells.finish(_data.names_of(X), "y", weights)
