import subprocess
import sys
import tracemalloc

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from sklearn.model_selection import cross_val_score

from mdnf import DNFClassifier

LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
}


def assert_same_model(X, plain, y):
    found, expected = DNFClassifier().fit(X, y), DNFClassifier().fit(plain, y)
    assert found.rules_ == expected.rules_
    assert len(found.rules_) > 0
    np.testing.assert_array_equal(found.predict_proba(X), expected.predict_proba(plain))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [*"?bBhHiIlLefdgO", ">i4", ">f8", "U1", "S1"])
def test_any_dtype_and_order_gives_one_model(planted, dtype, layout):
    _, X, y = planted
    assert_same_model(LAYOUTS[layout](X.astype(dtype)), X, y)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", "bBhilfd")
def test_a_late_cell_that_is_no_bit_is_kept(planted, dtype, layout):
    _, X, y = planted
    X[2500:, 0], y[2500:] = 7, 1
    assert_same_model(LAYOUTS[layout](X.astype(dtype)), X.tolist(), y)
    assert DNFClassifier().fit(LAYOUTS[layout](X.astype(dtype)), y).score(X, y) == 1


@pytest.mark.parametrize("form", [sp.csr_matrix, sp.csc_array, sp.coo_array, sp.lil_array])
@pytest.mark.parametrize("scale", [1, -2.5])
def test_sparse_equals_dense(planted, form, scale):
    _, X, y = planted
    assert_same_model(form(X * scale), X * scale, y)


def test_sparse_is_not_expanded():
    rows, columns = 20_000, 2000
    X = sp.csr_array((np.ones(rows), (np.arange(rows), np.arange(rows) % columns)))
    y = np.arange(rows) % columns < 2
    tracemalloc.start()
    score = DNFClassifier().fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert score == 1
    assert peak < rows * columns / 8


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X.astype(object),
        lambda X: X.convert_dtypes(),
        lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
        lambda X: X.astype({'the "town"': "category"}),
        pl.from_pandas,
        lambda X: pl.from_pandas(X).cast({'the "town"': pl.Categorical, "age (years)": pl.Int8}),
    ],
)
def test_every_kind_of_frame_gives_one_model(loans, convert):
    X, y = loans
    assert_same_model(convert(X), X, y)
    model = DNFClassifier().fit(convert(X), y)
    assert model.feature_names_in_.tolist() == X.columns.tolist()
    assert model.score(X, y) == 1


def test_mixed_rows_keep_their_numbers(loans):
    X, y = loans[0].fillna({'the "town"': "none"}).to_numpy(), loans[1]
    assert_same_model(X.tolist(), X, y)
    assert ">= 60" in str(DNFClassifier(positive="granted").fit(X.tolist(), y).rules_)


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X,
        pl.from_pandas,
        lambda X: X.assign(at=X["at"].dt.tz_localize("UTC")),
        lambda X: X.astype(object),
        lambda X: X.assign(at=X["at"].dt.date),
        lambda X: X.assign(at=X["at"].dt.tz_localize("UTC").dt.tz_convert("+09:00")).astype(object),
        lambda X: X.astype(str).where(X.notna()),
    ],
)
def test_dates_of_any_kind_give_one_model(convert):
    seconds = pd.Series(np.where(np.arange(200) % 9, np.arange(200) * 86400.0, np.nan))
    dates = pd.DataFrame({"at": pd.to_datetime(seconds, unit="s")})
    assert_same_model(convert(dates), dates, seconds > 1e7)


def test_durations_are_seconds():
    seconds = pd.DataFrame({"took": np.arange(200) * 1.5})
    durations = pd.DataFrame({"took": pd.to_timedelta(seconds["took"], unit="s")})
    for X in durations, durations.astype(object), pl.from_pandas(durations):
        assert_same_model(X, seconds, seconds["took"] > 100)


@pytest.mark.parametrize("convert", [lambda X: X, pl.from_pandas, lambda X: X.astype(object)])
def test_rules_show_dates_as_dates(convert):
    days = pd.date_range("2024-01-01", periods=100).repeat(8)
    X = pd.DataFrame({"at": days.where(np.arange(800) % 9 > 0), "load": np.arange(800) % 8 * 1.5})
    y = X["at"].between("2024-02-01", "2024-02-29") | (X["load"] > 10)
    when, load = map(str, DNFClassifier().fit(convert(X), y).rules_)
    low, high = when.split(" <= at < ")
    assert "2024-01-31" < low <= "2024-02-01"
    assert "2024-02-29" < high <= "2024-03-01"
    assert load == "load >= 10"


def test_masked_cells_are_missing():
    X = np.ma.masked_equal([[1], [2], [9]] * 30, 9)
    assert str(DNFClassifier().fit(X, [0, 0, 1] * 30).rules_[0]) == "x1 is missing"


def test_masked_dates_are_missing():
    dates = (np.ma.masked_equal(np.arange(200)[:, None] % 50, 9) * 10**9).astype("M8[ns]")
    assert_same_model(dates, dates.filled(np.datetime64("NaT")), np.arange(200) % 50 > 30)


@pytest.mark.parametrize("convert", [pa.Table.from_pandas, lambda X: dd.from_pandas(X, 2)])
def test_arrow_tables_and_dask_frames_keep_their_names(loans, convert):
    X, y = loans
    model = DNFClassifier().fit(convert(X), y)
    assert model.feature_names_in_.tolist() == X.columns.tolist()
    assert model.score(convert(X), y) == 1
    with pytest.raises(ValueError, match="feature names"):
        model.predict(convert(X[X.columns[::-1]]))


def test_a_rare_count_or_word_breaks_no_fold():
    X = pd.DataFrame(
        {"claims": [0, 1] * 50 + [2], "ok": ["yes", "yes", "no"] * 33 + ["no", "maybe"]}
    )
    with pytest.warns(UserWarning, match='never saw in 1 cell \\("maybe"\\)'):
        scores = cross_val_score(DNFClassifier(), X, (X["claims"] > 0) | (X["ok"] == "no"))
    assert scores.tolist() == [1] * 5


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the address space")
@pytest.mark.parametrize("rows_and_columns", ["20_000_000, 1", "1_000_000, 100"])
def test_running_out_of_memory_raises(rows_and_columns):
    script = f"""
import resource, numpy as np, mdnf
X = np.random.default_rng(0).integers(200, size=({rows_and_columns}), dtype=np.uint8)
y, model = X[:, 0] > 99, mdnf.DNFClassifier(n_jobs=1)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (500 << 20), -1))
try:
    model.fit(X, y)
except MemoryError as error:
    print(error, model.fit(X[:500, :1], y[:500]).score(X[:500, :1], y[:500]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert done.stdout == "mdnf ran out of memory 1.0\n", done.stderr


def test_integers_that_numpy_lacks_are_read():
    X = pl.DataFrame({"k": np.arange(200) % 5})
    assert_same_model(X.cast(pl.Int128), X, X["k"] == 3)


@pytest.mark.parametrize("name", [0, np.str_("a")])
def test_names_of_mixed_types_become_words(name):
    X, y = pd.DataFrame([[0, 1], [1, 1]] * 20, columns=pd.Index([name, "b"], object)), [0, 1] * 20
    model = DNFClassifier().fit(X, y)
    assert model.feature_names_in_.tolist() == [str(name), "b"]
    assert model.score(X, y) == 1


@pytest.mark.parametrize(
    ("plain", "held"), [(bool, "boolean"), (bool, object), (int, "Int64"), (int, object)]
)
def test_labels_keep_their_type(planted, plain, held):
    _, X, y = planted
    found = DNFClassifier().fit(X, pd.Series(y.astype(plain)).astype(held)).predict(X)
    np.testing.assert_array_equal(found, y.astype(plain), strict=True)


def test_a_column_that_is_left_out_is_reported(loans):
    X, y = loans
    with pytest.warns(UserWarning, match='"id" names the rows'):
        DNFClassifier().fit(X.assign(id=range(len(X))), y)


@pytest.mark.parametrize(
    ("X", "y", "weights", "message"),
    [
        ([[np.inf], [1]], [0, 1], None, '"x1" holds infinity'),
        (pd.DataFrame([[0, 1], [1, 0]], columns=["a", "a"]), [0, 1], None, "'a'|\"a\""),
        ([[0], [1]], ["a", None], None, "missing label"),
        ([[0], [1]], pd.Series([True, None], dtype="boolean"), None, "missing label"),
        ([[0], [1]], pd.Series(["a", 1]), None, "mixes strings"),
        ([[0], [1]], ["1", "1.0"], None, "spell one class"),
        ([[0], [1]], [0, 1, 1], None, "2 rows, but y has 3"),
        ([[0], [1]], [0, 1], [1, -1], "row 1: the weight is -1"),
        (np.broadcast_to(0, (10**5, 10**6)), np.arange(10**5) % 2, None, "past the limits"),
    ],
)
def test_bad_data_is_a_value_error(X, y, weights, message):
    with pytest.raises(ValueError, match=message):
        DNFClassifier().fit(X, y, sample_weight=weights)
