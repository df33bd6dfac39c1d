"""Fourier counts and prediction over Dask arrays and frames. It needs the extra `dask`.

Results are lazy. Each task uses one thread and changes nothing, so Dask may repeat it.
Learning is not spread out: `fit` needs its whole sample on one machine.
"""

import copy
from typing import Any

import dask.array as da
import numpy as np
from dask.delayed import delayed
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from mdnf import _data
from mdnf._classifier import DNFClassifier
from mdnf._data import Data
from mdnf.fourier import Accumulator

__all__ = ["accumulate", "predict", "predict_proba"]

_FAN_IN = 8


def accumulate(X: Data, y: Any, degree: int) -> Any:
    """A `Delayed` that computes to the `Accumulator` of all rows, for sets of up to `degree`.

    For an array `X`, `y` is an array. For a frame, it is the name of the column of labels.
    """
    features: int | list[str]
    if isinstance(X, da.Array):
        X, y = _by_rows(X), da.asarray(y)  # type: ignore[no-untyped-call]
        if y.ndim != 1:
            raise ValueError(f"y has shape {y.shape}, expected one label a row")
        if not np.isnan([X.shape[0], y.shape[0]]).any():
            if len(y) != len(X):
                raise ValueError(f"X has {len(X)} rows, but y has {len(y)}")
            y = y.rechunk((X.chunks[0],))
        features = X.shape[1]
        blocks = zip(X.to_delayed().ravel(), y.to_delayed(), strict=True)
        parts = [delayed(_count)(features, degree, *block) for block in blocks]
    else:
        if not isinstance(y, str | int) or y not in X.columns:
            raise ValueError("for a frame, y must be the name of one of its columns")
        features = _data.names_of(X.drop(columns=y)) or len(X.columns) - 1
        parts = [delayed(_count_frame)(features, degree, part, y) for part in X.to_delayed()]
    while len(parts) > 1:
        groups = (parts[first : first + _FAN_IN] for first in range(0, len(parts), _FAN_IN))
        parts = [delayed(sum)(rest, first) for first, *rest in groups]
    return parts[0]


def predict(model: DNFClassifier, X: Data) -> Any:
    """The label of each row: a Dask array for an array, and a series for a frame."""
    model = _on_one_thread(model)
    empty = model.classes_[:0]
    if isinstance(X, da.Array):
        return _by_rows(X).map_blocks(_labels, model, drop_axis=1, dtype=empty.dtype, meta=empty)
    return X.map_partitions(_label_series, model, meta=_label_series(X._meta, model))


def predict_proba(model: DNFClassifier, X: Data) -> Any:
    """The chance of each class: a Dask array for an array, and a frame for a frame."""
    model = _on_one_thread(model)
    if isinstance(X, da.Array):
        X = _by_rows(X)
        return X.map_blocks(_chances, model, chunks=(X.chunks[0], (2,)), meta=np.empty((0, 2)))
    return X.map_partitions(_chance_frame, model, meta=_chance_frame(X._meta, model))


def _by_rows(X: Any) -> Any:
    if X.ndim != 2:
        raise ValueError(f"X has shape {X.shape}, expected rows and columns")
    return X.rechunk({1: -1})


def _on_one_thread(model: DNFClassifier) -> DNFClassifier:
    check_is_fitted(model)
    model = copy.copy(model)
    model.n_jobs = 1
    return model


def _count(features: int | list[str], degree: int, X: Data, y: Any) -> Accumulator:
    return Accumulator(features, degree).add(X, y, n_jobs=1)


def _count_frame(features: int | list[str], degree: int, frame: Any, target: str) -> Accumulator:
    return _count(features, degree, frame.drop(columns=target), frame[target])


def _labels(X: Data, model: DNFClassifier) -> NDArray[Any]:
    return model.predict(X) if X.shape[0] else model.classes_[:0]


def _chances(X: Data, model: DNFClassifier) -> NDArray[np.float64]:
    return model.predict_proba(X) if X.shape[0] else np.empty((0, 2))


def _label_series(frame: Any, model: DNFClassifier) -> Any:
    import pandas as pd

    labels = _labels(frame, model)
    dtype = object if labels.dtype.kind in "OU" else labels.dtype
    return pd.Series(labels, index=frame.index, dtype=dtype, name="prediction")


def _chance_frame(frame: Any, model: DNFClassifier) -> Any:
    import pandas as pd

    return pd.DataFrame(_chances(frame, model), index=frame.index, columns=model.classes_)
