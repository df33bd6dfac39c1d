import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from mdnf.random import random_dnf


@pytest.fixture
def command(tmp_path):
    """Runs the binary that MDNF names, or else the one on the path, in `tmp_path`."""
    binary = shutil.which(os.environ.get("MDNF", "mdnf"))
    assert binary, "install the mdnf command, or set MDNF to its path"

    def run(*words):
        line = [os.path.abspath(binary), *map(str, words)]
        done = subprocess.run(line, cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True)
        return done.stdout

    return run


@pytest.fixture
def planted():
    """A formula and its examples, of sizes that fill no whole word or block."""
    formula = random_dnf(21, 6, 3, random_state=1)
    return formula, *formula.sample(3001, random_state=2)


@pytest.fixture
def loans():
    """Numbers, words, flags and gaps, under awkward names, with labels in words."""
    random, rows = np.random.default_rng(0), 2000
    X = pd.DataFrame(
        {
            "age (years)": np.where(
                random.random(rows) < 0.1, np.nan, random.integers(18, 80, rows)
            ),
            'the "town"': random.choice(np.array(["Ely", "Łódź", "Bath", None]), rows),
            "a & b": random.random(rows) < 0.5,
            "income": random.normal(50, 10, rows).round(2),
        }
    )
    holds = (X["age (years)"] >= 60) & X["a & b"] | (X['the "town"'] == "Łódź")
    return X, pd.Series(np.where(holds, "granted", "refused"), name="loan")
