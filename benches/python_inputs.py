#!/usr/bin/env python3
"""What `DNFClassifier.fit` adds to the Rust learner's time, for each type of input.

Run it where the package is installed with its extra `test`. It fails if a uint8 array of 200,000 x 64
takes more than 1.3 times as long as `mdnf learn` says that it learns, plus 20 ms. MDNF may name
the binary; otherwise it is built.
"""

import os
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse
from harness import Mdnf, Shape

from mdnf import DNFClassifier
from mdnf.random import random_dnf

SHAPE = Shape(64, 32, [5])
ROWS = (2000, 200_000)
REPEATS = 3


def words(X: Any) -> Any:
    return pl.DataFrame(X).select(pl.all().replace_strict([0, 1], ["no", "yes"]))


INPUTS: dict[str, Callable[[Any], Any]] = {
    "uint8": lambda X: X,
    "bool, Fortran order": lambda X: np.asfortranarray(X, dtype=bool),
    "int64": lambda X: X.astype(np.int64),
    "float64": lambda X: X.astype(np.float64),
    "float32, Fortran order": lambda X: np.asfortranarray(X, dtype=np.float32),
    "object": lambda X: X.astype(object),
    "CSR": scipy.sparse.csr_array,
    "CSC": scipy.sparse.csc_array,
    "pandas int64": lambda X: pd.DataFrame(X, dtype=np.int64),
    "pandas category": lambda X: pd.DataFrame(X).astype("category"),
    "pandas strings": lambda X: words(X).to_pandas(),
    "Polars uint8": pl.DataFrame,
    "Polars strings": words,
}


def best_ms(work: Callable[[], object]) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=REPEATS))


def rust_ms(mdnf: Mdnf, rows: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        truth, data = Path(folder, "truth.dnf"), Path(folder, "data.csv")
        mdnf.plant(SHAPE, 0, truth)
        mdnf.run("sample", truth, "--rows", rows, "-o", data)
        runs = [mdnf.report("learn", data, "--quiet") for _ in range(REPEATS)]
    return 1000 * min(float(run["seconds"]["learn"]) for run in runs)


def main() -> None:
    mdnf, formula = Mdnf(os.environ.get("MDNF")), random_dnf(SHAPE.n, SHAPE.t, SHAPE.widths)
    samples = [formula.sample(rows) for rows in ROWS]
    rust = [rust_ms(mdnf, rows) for rows in ROWS]
    print(f"{'ms to fit, then to predict':28}", *(f"{rows:>11,} rows" for rows in ROWS))
    print(f"{'mdnf learn':28}", *(f"{ms:8.1f}{'':8}" for ms in rust))
    largest = {}
    for name, convert in INPUTS.items():
        print(f"{name:28}", end="")
        for cells, y in samples:
            X, model = convert(cells), DNFClassifier()
            largest[name] = best_ms(partial(model.fit, X, y))
            print(f" {largest[name]:8.1f}{best_ms(partial(model.predict, X)):8.1f}", end="")
        print(flush=True)
    allowed = 1.3 * rust[-1] + 20
    print(f"uint8 took {largest['uint8']:.1f} ms of the {allowed:.1f} allowed")
    sys.exit(largest["uint8"] > allowed)


if __name__ == "__main__":
    main()
