"""Runs one published learner on one thread, for versus_peers.py.

    peers.py NAME TRAIN.csv TEST.csv SECONDS

Prints a JSON object: the seconds from arrays in memory to the fitted model, the test error, and the
rules that are monotone terms, with variables counted from 1.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import wittgenstein
from mlrl.seco import SeCoClassifier
from numpy.typing import NDArray

Cells = NDArray[np.uint8]
Model = tuple[Callable[[Cells], Any], list[list[int]] | None]


def seco(rows: Cells, labels: Cells, seconds: int) -> Model:
    # It writes rules for the rarer label. Rows of zeros, which no term covers, make that label 1.
    padding = max(0, 2 * int(labels.sum()) - len(labels) + 1)
    rows, labels = np.pad(rows, ((0, padding), (0, 0))), np.pad(labels, (0, padding))
    model = SeCoClassifier(
        heuristic="precision",
        rule_pruning="none",
        instance_sampling="none",
        max_rules=0,
        time_limit=seconds,
        parallel_rule_refinement="false",
        parallel_statistic_update="false",
    ).fit(rows, labels.reshape(-1, 1))
    bodies = [list(rule.body) for rule in model.model_ if all(p.value for p in rule.head)]
    monotone = [body for body in bodies if all(c.comparator == ">" for c in body)]
    return model.predict, [[int(c.feature_index) + 1 for c in body] for body in monotone]


def ripper(rows: Cells, labels: Cells, _seconds: int) -> Model:
    # The labels are free of noise, so pruning and early stopping only hurt.
    model = wittgenstein.RIPPER(k=0, prune_size=None, dl_allowance=10**9, random_state=0)
    model.fit(pd.DataFrame(rows), labels, pos_class=1)
    monotone = [rule.conds for rule in model.ruleset_.rules if all(c.val == 1 for c in rule.conds)]
    terms = [[int(c.feature) + 1 for c in conditions] for conditions in monotone]
    return lambda test: model.predict(pd.DataFrame(test)), terms


def boosting(rows: Cells, labels: Cells, seconds: int) -> Model:
    deadline = time.perf_counter() + seconds

    def stop_in_time(state: Any) -> None:
        if time.perf_counter() > deadline:
            raise lightgbm.callback.EarlyStopException(state.iteration, [])

    settings = {
        "objective": "binary",
        "num_leaves": 63,
        "min_data_in_leaf": 5,
        "num_threads": 1,
        "verbosity": -1,
    }
    model = lightgbm.train(settings, lightgbm.Dataset(rows, labels), 1000, callbacks=[stop_in_time])
    return lambda test: np.asarray(model.predict(test)) > 0.5, None


def main() -> None:
    name, train_file, test_file, cap = sys.argv[1:]
    train, test = (pd.read_csv(file, dtype=np.uint8).to_numpy() for file in (train_file, test_file))
    fit = {"mlrl-seco": seco, "wittgenstein": ripper, "lightgbm": boosting}[name]
    start = time.perf_counter()
    predict, terms = fit(train[:, :-1], train[:, -1], int(cap))
    seconds = time.perf_counter() - start
    error = np.mean(np.ravel(predict(test[:, :-1])) != test[:, -1])
    print(json.dumps({"seconds": seconds, "error": float(error), "terms": terms}))


if __name__ == "__main__":
    main()
