"""Hands arrays, frames and sparse matrices to the compiled module, each in its cheapest form."""

import sys
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from mdnf import _native

Data = Any
"""An array, a pandas, Polars, PyArrow or Dask frame, a SciPy sparse matrix, or a list of rows."""

_READ_IN_PLACE = tuple(map(np.dtype, ["uint8", "int32", "int64", "float32", "float64"]))


def checked(X: Data, min_rows: int = 1) -> Data:
    """`X` as a frame, a sparse matrix or an array, of two dimensions."""
    if _is_frame(X, "dask.dataframe"):
        X = X.compute()
    if _is_frame(X, "pandas"):
        types = set(map(type, X.columns))
        if types != {str} and any(issubclass(each, str) for each in types):
            X = X.set_axis(list(map(str, X.columns)), axis="columns")
    elif _is_frame(X, "polars") or scipy.sparse.issparse(X):
        pass
    elif hasattr(X, "__arrow_c_stream__") and not hasattr(X, "dtype"):
        import pyarrow

        X = pyarrow.table(X)
    else:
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
    names = list(X.column_names if _is_arrow(X) else getattr(X, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None


def cells_of(
    X: Data, wanted: Collection[int] | None = None, keeps_sparse: bool = False
) -> _native.Cells:
    """The columns of a checked `X`. Those that are not `wanted` may be left out."""
    (rows, width), is_sparse = X.shape, scipy.sparse.issparse(X)
    cells = _native.Cells(rows, width, 0 if is_sparse and keeps_sparse else rows)
    is_read = [wanted is None or position in wanted for position in range(width)]
    if is_sparse:
        _add_sparse(cells, X, not keeps_sparse)
    elif _is_arrow(X):
        cells.add_arrow(X.select(np.flatnonzero(is_read).tolist()), is_read)
    elif _is_frame(X, "polars"):
        cells.add_arrow(_exportable(X[:, np.flatnonzero(is_read).tolist()]), is_read)
    elif (numbers := _as_numbers(X)) is not None:
        add_numbers(cells, numbers, keeps_booleans=not isinstance(X, np.ndarray))
    else:
        add: Callable[[_native.Cells, Any], None]
        if isinstance(X, np.ndarray):
            add, columns = _add_array, iter(X.T)
        else:
            add, columns = _add_pandas, (column for _, column in X.items())
        for column, is_wanted in zip(columns, is_read, strict=True):
            if is_wanted:
                add(cells, column)
            else:
                cells.add_unread()
    return cells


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


def add_numbers(cells: _native.Cells, numbers: NDArray[Any], keeps_booleans: bool = False) -> None:
    """Adds a matrix, or one column. Durations count in seconds."""
    kind = numbers.dtype.kind
    if kind == "c":
        raise ValueError("Complex data not supported")
    if kind not in "biufm":
        raise TypeError(f"cells of type {numbers.dtype} are neither numbers nor words")
    if kind == "m":
        numbers = numbers / np.timedelta64(1, "s")
    elif kind == "b" or (numbers.dtype == np.int8 and numbers.min(initial=0) == 0):
        numbers = numbers.view(np.uint8)
    if numbers.dtype not in _READ_IN_PLACE or not numbers.flags.aligned:
        wide = np.int64 if kind in "iu" else np.float64
        numbers = numbers.astype(np.float32 if numbers.itemsize <= 2 else wide)
    matrix = numbers[:, None] if numbers.ndim == 1 else numbers
    cells.add_numbers(matrix, keeps_booleans and kind == "b")


def add_words(
    cells: _native.Cells, values: Sequence[Any], codes: NDArray[Any], are_categories: bool = True
) -> None:
    """Adds the column `values[codes]`, in which the code -1 is a missing cell."""
    cells.add_words([word_of(value) for value in values], codes.astype(np.uint32), are_categories)


def word_of(value: Any) -> str:
    """A label or a category as a file would spell it."""
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    return value.decode() if isinstance(value, bytes) else str(value)


def _is_frame(X: Data, library: str) -> bool:
    return library in sys.modules and isinstance(X, sys.modules[library].DataFrame)


def _is_arrow(X: Data) -> bool:
    return "pyarrow" in sys.modules and isinstance(X, sys.modules["pyarrow"].Table)


def _exportable(frame: Data) -> Data:
    """A Polars frame in the types that Arrow has."""
    polars = sys.modules["polars"]
    wide = [name for name, dtype in frame.schema.items() if str(dtype).endswith("Int128")]
    return frame.cast(dict.fromkeys(wide, polars.Decimal(38, 0))) if wide else frame


def _as_numbers(X: Data) -> NDArray[Any] | None:
    """All of `X` as one matrix, if it can be: its columns may be far slower to read one by one."""
    if _is_frame(X, "pandas"):
        dtype, *others = set(X.dtypes)
        is_uniform = not others and isinstance(dtype, np.dtype) and dtype.kind != "O"
        return _as_numbers(np.asarray(X)) if is_uniform else None
    if X.dtype.kind in "USTM" or (X.dtype == np.uint64 and _are_huge(X)):
        return None
    if X.dtype.kind != "O":
        return np.asarray(X)
    is_plain = {bool, int, float, type(None)}.issuperset
    # The first row spares a table of words the full scan.
    if all(is_plain(map(type, part.ravel("K"))) for part in (X[:1], X)):
        numbers: NDArray[Any] = X.astype(np.float64)
        return None if _are_huge(numbers) else numbers
    return None


def _are_huge(numbers: NDArray[Any]) -> bool:
    """Whether whole numbers among these could be past those that a float tells apart."""
    return bool((np.abs(numbers) >= 2**53).any())


def _add_sparse(cells: _native.Cells, X: Data, must_pack: bool) -> None:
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
        cells.add_sparse((starts - starts[0]).tolist(), rows, values, must_pack)


def _add_array(cells: _native.Cells, column: NDArray[Any], is_zoned: bool = False) -> None:
    if column.dtype.kind == "M":
        cells.add_dates((column - np.datetime64(0, "s")) / np.timedelta64(1, "s"), is_zoned)
    elif column.dtype.kind not in "OUST" and not (column.dtype == np.uint64 and _are_huge(column)):
        add_numbers(cells, column, keeps_booleans=True)
    else:
        objects = column.astype(object, copy=False)
        if not cells.add_strings(objects, getattr(sys.modules.get("pandas"), "NA", None)):
            _add_objects(cells, objects.tolist())


def _add_objects(cells: _native.Cells, objects: list[Any]) -> None:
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
    def all_are(kind: Any) -> bool:
        return all(isinstance(value, kind) for value in values)

    if all_are(float | int | Real | Decimal | np.bool_):
        numbers = np.array([*values, np.nan], dtype=np.float64)
        if all_are(Integral) and _are_huge(numbers):
            add_words(cells, values, codes)
        else:
            cells.add_numbers(numbers[codes, None], all_are(bool | np.bool_))
    elif all_are(timedelta):
        add_numbers(cells, np.array([*map(timedelta.total_seconds, values), np.nan])[codes])
    elif all_are(date):
        is_zoned = any(getattr(value, "tzinfo", None) for value in values)
        cells.add_dates(np.array([*map(_seconds, values), np.nan])[codes], is_zoned)
    else:
        add_words(cells, values, codes, are_categories=False)


def _seconds(value: date) -> float:
    """Without a zone a date is in UTC, as in NumPy, so that it means the same on every machine."""
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _add_pandas(cells: _native.Cells, column: Any) -> None:
    dtype, pandas = column.dtype, sys.modules["pandas"]
    if dtype.name == "category":
        add_words(cells, dtype.categories.tolist(), column.cat.codes.to_numpy())
    elif isinstance(column.array, pandas.arrays.ArrowExtensionArray):
        pyarrow = sys.modules["pyarrow"]
        cells.add_arrow(pyarrow.table({str(column.name): column.array}), [True])
    elif isinstance(dtype, np.dtype | pandas.StringDtype):
        _add_array(cells, np.asarray(column.array))
    elif dtype.kind == "M":
        _add_array(cells, column.to_numpy("M8[us]"), is_zoned=True)
    elif dtype.kind in "biuf" and not _are_huge(
        numbers := column.to_numpy(np.float64, na_value=np.nan)
    ):
        cells.add_numbers(numbers[:, None], dtype.kind == "b")
    else:
        codes, values = column.factorize()
        _add_coded(cells, values.tolist(), codes)


def unpacked(words: NDArray[np.uint64], rows: int, columns: int) -> NDArray[np.uint8]:
    """The cells of rows that are packed into whole words."""
    packed = words.astype("<u8", copy=False).reshape(rows, -(-columns // 64))
    return np.unpackbits(packed.view(np.uint8), axis=1, count=columns, bitorder="little")
