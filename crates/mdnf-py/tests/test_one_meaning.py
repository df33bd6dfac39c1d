"""The command, Python and SQL give the same labels, whatever holds the table."""

import csv
import json
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from databases import DIALECTS, selected

from mdnf import DNFClassifier

pytestmark = pytest.mark.filterwarnings("ignore:.*(never saw|stray words)")

NAMES = ["select", " age", 'a "b"', "it's", "a`b", "Łódź", "x\\y", "a, b", "true", "50%", "1", "é;"]
WORDS = ["own", "Own", "O'Neil", "C:\\temp", 'say "hi"', "a,b", "NA", "", "é", "e", "3", "Yes"]
WORDS += ["two\nlines", " padded ", "=1+1", "%"]
ZONE = ZoneInfo("Asia/Kolkata")
START = datetime(1969, 12, 25, 7, 30)

# Each type's cell for a number from 0 to 15.
CELLS = {
    "tenths": lambda n: round(n / 10 - 0.3, 1),
    "small": lambda n: float(f"{3 * n + 1}e-9"),
    "whole": lambda n: 1000 * n - 4000,
    "digit": lambda n: n % 2,
    "boolean": lambda n: n % 2 == 1,
    "state": lambda n: ["ok", "failed"][n % 2],
    "word": lambda n: WORDS[n],
    "code": lambda n: f"{n:03}",
    "huge": lambda n: 2**53 + n,
    "price": lambda n: f"${900 + 25 * n:,}.50",
    "stray": lambda n: "unknown" if n == 15 else str(7 * n),
    "date": lambda n: date(2024, 2, 20) + timedelta(n),
    "moment": lambda n: START + timedelta(hours=19 * n),
    "zoned": lambda n: (START + timedelta(minutes=50 * n)).replace(tzinfo=ZONE),
    "time": lambda n: time(n + 4, 3 * n),
}


def tables(seed):
    """Rows to learn from, with their labels, and other rows."""
    random = np.random.default_rng(seed)
    kinds = [list(CELLS)[seed % len(CELLS)], *random.choice(list(CELLS), 3).tolist()]
    names = random.choice(NAMES, len(kinds), replace=False).tolist()
    gaps = random.choice([0, 0.1], len(kinds))
    tests = [
        np.append(np.arange(16) % 2 if kind in ("digit", "boolean", "state") else steps, gap)
        for kind in kinds
        for steps, gap in [(np.arange(16) >= random.integers(4, 12), random.random() < 0.5)]
    ]
    for kind, test in zip(kinds, tests, strict=True):
        test[:16] = random.permutation(test[:16]) if kind in ("word", "code", "huge") else test[:16]

    def draw(rows):
        numbers = [
            np.where(random.random(rows) < gap, 16, random.integers(16, size=rows)) for gap in gaps
        ]
        columns = [
            [None if n == 16 else CELLS[kind](n) for n in own.tolist()]
            for kind, own in zip(kinds, numbers, strict=True)
        ]
        a, b, c, d = (test[own] > 0 for test, own in zip(tests, numbers, strict=True))
        return pa.table(columns, names), a & b | ~a & ~c & d

    return *draw(1500), draw(300)[0]


def narrow(table):
    def cast(column):
        if column.type == pa.int64() and max(filter(None, column.to_pylist())) < 2**31:
            return column.cast(pa.int32())
        return column.cast(pa.float32()) if column.type == pa.float64() else column

    return pa.table(list(map(cast, table.columns)), table.column_names)


def frames(table):
    for held in table, narrow(table):
        yield held
        yield pl.from_arrow(held)
        yield held.to_pandas(types_mapper=pd.ArrowDtype)
        yield held.to_pandas(integer_object_nulls=True)
        yield held.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get).astype(object)


def write(table, folder, name):
    pyarrow.csv.write_csv(table, folder / f"{name}.csv")
    pyarrow.parquet.write_table(table, folder / f"{name}.parquet", row_group_size=128)
    pyarrow.parquet.write_table(narrow(table), folder / f"{name}32.parquet", compression="zstd")


@pytest.mark.parametrize("seed", range(2 * len(CELLS)))
def test_every_interface_gives_the_same_labels(seed, command, tmp_path):
    known, y, new = tables(seed)
    write(known.append_column("y", pa.array(y.astype(int))), tmp_path, "known")
    write(new, tmp_path, "new")
    command("learn", "known.csv", "--header", "-o", "csv.json")
    command("learn", "known32.parquet", "-o", "parquet.json")
    fitted = DNFClassifier().fit(list(frames(known))[seed % 10], y.astype(int))
    fitted.save(tmp_path / "python.json")
    assert fitted.score(known, y) > 0.98

    for saved in "csv.json", "parquet.json", "python.json":
        model = DNFClassifier.load(tmp_path / saved)
        labels = model.predict(new).tolist()
        assert 0 < sum(labels) < len(labels)
        for file in "new.csv", "new.parquet", "new32.parquet":
            assert json.loads(command("predict", saved, file, "--json"))["labels"] == labels, file
        for frame in frames(new):
            assert model.predict(frame).tolist() == labels, type(frame)
        for dialect in DIALECTS:
            for table in new, narrow(new):
                assert selected(dialect, table, model.to_sql(dialect)) == labels, dialect
        if "duckdb" in DIALECTS:
            assert selected("duckdb", new, model.to_sql()) == labels


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("name", "texts", "typed"),
    [
        ("ok", ["False", "FALSE", "True"], [False, False, True]),
        ("dir", ["C:\temp", "c:\\temp", "C:\\temp"], None),
        (" age", ["9", "", "100"], [9, None, 100]),
        ("p", ["$10", "(40)", "$1,100.00"], None),
        ("p", ["9,5", "?", "1.010,5"], None),
        ("p", ["4", "-999", "7"], [4, -999, 7]),
        ("p", ["4", " ", "7"], None),
        ("town", ["Ely", "?", " Hull"], None),
        ("day", ["2024-01-09", "NA", "2024-01-10T08:00:00"], None),
    ],
)
def test_sql_reads_text_as_the_command_does(dialect, name, texts, typed, command, tmp_path):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([[name, "y"], *20 * list(zip(texts, "001", strict=True))])
    options = ["--header", "--missing", "-999"] if "-999" in texts else ["--header"]
    command("learn", "a.csv", *options, "--dialect", dialect, "-o", "a.sql")
    held = [typed or texts, *([texts] if dialect == "sqlite" else [])]
    for cells in held:
        found = selected(dialect, pa.table({name: cells}), (tmp_path / "a.sql").read_text())
        assert found == [False, False, True]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sql_of_thousands_of_rules_is_not_too_deep(dialect, command, tmp_path):
    command("generate", "--vars", 40, "--terms", 3000, "-o", "f.dnf")
    command("sample", "f.dnf", "--rows", 100, "-o", "a.csv")
    table = pyarrow.csv.read_csv(tmp_path / "a.csv")
    sql = DNFClassifier.load(tmp_path / "f.dnf").to_sql(dialect)
    assert selected(dialect, table, sql) == table["y"].to_pylist()


def test_a_workbook_reads_as_its_csv(command, tmp_path):
    days = pd.date_range("2024-01-01", periods=60).repeat(6)
    frame = pd.DataFrame(
        {"day": days, "zip": ["01234", "1234", "a, b"] * 120, "x": [1.125, None] * 180}
    )
    frame["y"] = (frame["day"] >= "2024-02-01") & (frame["zip"] == "01234") | frame["x"].isna()
    frame.to_excel(tmp_path / "a.xlsx", startrow=2, index=False)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.sample(frac=1, random_state=0).sort_index().to_parquet(tmp_path / "a.parquet", index=True)
    reports = [command("learn", name).lower() for name in ("a.csv", "a.xlsx", "a.parquet")]
    assert "day >= 2024-02-01 & zip = 01234" in reports[0]
    assert reports[1] == reports[0] == reports[2]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sql_takes_new_stray_words_as_missing(dialect):
    X = pd.DataFrame({"p": [*map(str, range(100)), "ask"]})
    model = DNFClassifier().fit(X, np.arange(101) < 50)
    new = pa.table({"p": ["7", "soon", "70", "2nd"]})
    assert selected(dialect, new, model.to_sql(dialect)) == model.predict(new).tolist()
