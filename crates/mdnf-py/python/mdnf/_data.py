"""Hands arrays, frames and sparse matrices to the compiled module, each in its cheapest form."""

import sys
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from mdnf import _native

Data = Any
"""An array, a pandas or Polars frame, a SciPy sparse matrix, or a list of rows."""

_READ_IN_PLACE = tuple(map(np.dtype, ["uint8", "int32", "int64", "float32", "float64"]))


def checked(X: Data, min_rows: int = 1) -> Data:
    """`X` as a frame, a sparse matrix or an array, of two dimensions."""
    if _is_frame(X, "pandas"):
        types = set(map(type, X.columns))
        if types != {str} and any(issubclass(each, str) for each in types):
            X = X.set_axis(list(map(str, X.columns)), axis="columns")
    elif not (_is_frame(X, "polars") or scipy.sparse.issparse(X)):
        if np.ma.is_masked(X):
            missing = np.array("NaT", X.dtype) if X.dtype.kind in "mM" else np.array(None)
            X = np.where(X.mask, missing, X.data)
        array = np.asarray(X)
        # NumPy would turn the numbers in a list of mixed rows into words.
        is_mixed = isinstance(X, list | tuple) and array.dtype.kind == "U"
        X = np.array(X, dtype=object) if is_mixed else array
    if len(X.shape) != 2:
        raise ValueError(
            f"X has shape {X.shape}, expected a 2D array. Reshape your data to (rows, columns)."
        )
    for size, least, what in zip(X.shape, (min_rows, 1), ("sample", "feature"), strict=True):
        if size < least:
            raise ValueError(
                f"X has 0 {what}(s) (shape={X.shape}) while a minimum of 1 is required."
            )
    return X


def names_of(X: Data) -> list[str] | None:
    """The names of a frame's columns, if they are words."""
    names = list(getattr(X, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None


def cells_of(X: Data, wanted: Collection[int] | None = None) -> _native.Cells:
    """The columns of a checked `X`. Those that are not `wanted` may be left as zeros."""
    cells = _native.Cells(*X.shape)
    if scipy.sparse.issparse(X):
        _add_sparse(cells, X)
    elif (numbers := _as_numbers(X)) is not None:
        add_numbers(cells, numbers)
    else:
        if isinstance(X, np.ndarray):
            add, columns = _add_objects, iter(X.T)
        elif _is_frame(X, "pandas"):
            add, columns = _add_pandas, (column for _, column in X.items())
        else:
            add, columns = _add_polars, X.iter_columns()
        for position, column in enumerate(columns):
            if wanted is None or position in wanted:
                add(cells, column)
            else:
                cells.add_zeros()
    return cells


def holds_dates(X: Data, position: int) -> bool:
    """Whether the first cell that is present in this column of a checked `X` is a date."""
    if scipy.sparse.issparse(X):
        return False
    column = X.iloc[:, position] if _is_frame(X, "pandas") else X[:, position]
    first = next((cell for cell in column if not is_missing(cell)), None)
    return isinstance(first, date | np.datetime64)


def weights_of(sample_weight: ArrayLike | None, rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    if isinstance(sample_weight, Real):
        sample_weight = np.full(rows, sample_weight)
    weights: NDArray[np.float64] = check_array(
        sample_weight,
        dtype=np.float64,
        order="C",
        ensure_2d=False,
        ensure_min_samples=0,
        input_name="sample_weight",
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, expected ({rows},)")
    return weights


def add_numbers(cells: _native.Cells, numbers: NDArray[Any]) -> None:
    """Adds a matrix, or one column. Times count in seconds, and dates in seconds since 1970."""
    kind = numbers.dtype.kind
    if kind == "c":
        raise ValueError("Complex data not supported")
    if kind not in "biufmM":
        raise TypeError(f"cells of type {numbers.dtype} are neither numbers nor words")
    if kind == "M":
        numbers = numbers - np.datetime64(0, "s")
    if kind in "mM":
        numbers = numbers / np.timedelta64(1, "s")
    elif kind == "b" or (numbers.dtype == np.int8 and numbers.min(initial=0) == 0):
        numbers = numbers.view(np.uint8)
    if numbers.dtype not in _READ_IN_PLACE or not numbers.flags.aligned:
        numbers = numbers.astype(np.float32 if numbers.itemsize <= 2 else np.float64)
    cells.add_numbers(numbers[:, None] if numbers.ndim == 1 else numbers)


def add_words(cells: _native.Cells, values: Sequence[Any], codes: NDArray[Any]) -> None:
    """Adds the column `values[codes]`, in which the code -1 is a missing cell."""
    cells.add_words([word_of(value) for value in values], codes.astype(np.uint32))


def word_of(value: Any) -> str:
    """A label or a category as a file would spell it."""
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    return value.decode() if isinstance(value, bytes) else str(value)


def _is_frame(X: Data, library: str) -> bool:
    return library in sys.modules and isinstance(X, sys.modules[library].DataFrame)


def _as_numbers(X: Data) -> NDArray[Any] | None:
    """All of `X` as one matrix, if it can be: its columns may be far slower to read one by one."""
    if _is_frame(X, "pandas"):
        dtype, *others = set(X.dtypes)
        is_uniform = not others and isinstance(dtype, np.dtype) and dtype.kind != "O"
        return np.asarray(X) if is_uniform else None
    if not isinstance(X, np.ndarray) or X.dtype.kind in "UST":
        return None
    if X.dtype.kind != "O":
        return X
    is_plain = {bool, int, float, type(None)}.issuperset
    # The first row spares a table of words the full scan.
    if all(is_plain(map(type, part.ravel("K"))) for part in (X[:1], X)):
        return X.astype(np.float64)
    return None


def _add_sparse(cells: _native.Cells, X: Data) -> None:
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    X = X.tocsc()
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    # A few columns at a time, so that the widened copies stay small.
    step = max(1, X.shape[1] * 2**16 // max(X.nnz, 1))
    for first in range(0, X.shape[1], step):
        starts = X.indptr[first : first + step + 1]
        part = slice(starts[0], starts[-1])
        rows, values = X.indices[part].astype(np.uintp), X.data[part].astype(np.float64)
        cells.add_sparse((starts - starts[0]).tolist(), rows, values)


def _add_objects(cells: _native.Cells, column: Any) -> None:
    objects = column.tolist()
    try:
        code_of = {value: code for code, value in enumerate(dict.fromkeys(objects))}
    except TypeError as error:
        raise TypeError(f"each cell's argument must be a string or a number: {error}") from None
    values = [value for value in code_of if not is_missing(value)]
    code_of = dict.fromkeys(code_of, -1) | {value: code for code, value in enumerate(values)}
    _add_coded(cells, values, np.fromiter(map(code_of.__getitem__, objects), np.intp, len(objects)))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    # Only NaN and NaT differ from themselves.
    return value is None or (pandas is not None and value is pandas.NA) or bool(value != value)  # noqa: PLR0124


def _add_coded(cells: _native.Cells, values: list[Any], codes: NDArray[Any]) -> None:
    if all(isinstance(value, float | int | Real | Decimal | np.bool_) for value in values):
        add_numbers(cells, np.array([*values, np.nan], dtype=np.float64)[codes])
    elif all(isinstance(value, date | timedelta) for value in values):
        add_numbers(cells, np.array([*map(_seconds, values), np.nan])[codes])
    else:
        add_words(cells, values, codes)


def _seconds(value: date | timedelta) -> float:
    """Without a zone a date is in UTC, as in NumPy, so that it means the same on every machine."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _add_pandas(cells: _native.Cells, column: Any) -> None:
    dtype = column.dtype
    if dtype.name == "category":
        add_words(cells, dtype.categories.tolist(), column.cat.codes.to_numpy())
    elif isinstance(dtype, np.dtype) and dtype.kind != "O":
        add_numbers(cells, column.to_numpy())
    elif dtype.kind in "biuf":
        add_numbers(cells, column.to_numpy(np.float64, na_value=np.nan))
    elif dtype.kind in "mM":
        add_numbers(cells, column.to_numpy(f"{dtype.kind}8[us]"))
    else:
        codes, values = column.factorize()
        _add_coded(cells, values.tolist(), codes)


def _add_polars(cells: _native.Cells, column: Any) -> None:
    polars, dtype = sys.modules["polars"], column.dtype
    if dtype.is_nested():
        raise TypeError(f"column {column.name!r} holds {dtype}, expected numbers or words")
    if dtype == polars.Boolean or dtype.is_decimal() or str(dtype).endswith("Int128"):
        plain = polars.UInt8 if dtype == polars.Boolean else polars.Float64
        add_numbers(cells, column.cast(plain).to_numpy())
    elif dtype.is_numeric() or dtype in (polars.Date, polars.Datetime, polars.Duration):
        add_numbers(cells, column.to_numpy())
    else:
        words = column.cast(polars.String)
        values = words.unique(maintain_order=True).drop_nulls()
        codes = words.cast(polars.Enum(values)).to_physical().cast(polars.Int64).fill_null(-1)
        add_words(cells, values.to_list(), codes.to_numpy())
