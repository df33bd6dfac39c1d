import multiprocessing
import pickle
import signal
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.utils.estimator_checks import parametrize_with_checks

from mdnf import DNFClassifier

TIES = "many rules fit its 15 rows equally well, and the search's pick depends on the list of rows"
EXCUSED = {f"check_sample_weight_equivalence_on_{kind}_data": TIES for kind in ("dense", "sparse")}


@parametrize_with_checks([DNFClassifier()], expected_failed_checks=lambda _: EXCUSED)
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def test_it_is_tuned_in_a_pipeline(planted):
    _, X, y = planted
    steps = make_pipeline(Binarizer(threshold=2), DNFClassifier())
    search = GridSearchCV(steps, {"dnfclassifier__max_terms": [1, 6]}, cv=3).fit(X * 5, y)
    assert search.best_params_ == {"dnfclassifier__max_terms": 6}
    assert search.best_score_ == 1


def test_one_versus_rest_tells_three_classes():
    X, y = load_iris(return_X_y=True)
    assert OneVsRestClassifier(DNFClassifier()).fit(X, y).score(X, y) > 0.9


def test_rules_are_the_planted_terms_with_their_evidence(planted):
    formula, X, y = planted
    rules = DNFClassifier().fit(X, y).rules_
    assert {str(rule) for rule in rules} == set(str(formula.reduce()).split(" | "))
    for rule in rules:
        holds = X[:, [int(name[1:]) - 1 for name in rule.conditions]].all(axis=1)
        assert (rule.support, rule.wrong, rule.precision) == (holds.sum(), 0, 1)


def test_rules_print_as_a_table():
    model = DNFClassifier().fit([[0, 0], [0, 1], [1, 0], [1, 1]] * 9, ["no", "no", "no", "yes"] * 9)
    assert str(model.rules_).splitlines() == [
        "'yes' when any of these holds, else 'no':",
        "support  unique   wrong  rule",
        "      9       9       0  x1 & x2",
    ]


@pytest.mark.parametrize("labels", [(0, 1), (1, 2), (-1.0, 1.0), (False, True), ("well", "ill")])
@pytest.mark.parametrize("side", [0, 1])
def test_either_label_can_be_described_and_keeps_its_type(labels, side):
    X = np.random.default_rng(0).integers(2, size=(300, 4))
    y = np.array(labels)[X[:, 0] & X[:, 1]]
    model = DNFClassifier(positive=labels[side]).fit(X, y)
    assert (model.rules_.positive, len(model.rules_)) == (labels[side], 2 - side)
    np.testing.assert_array_equal(model.predict(X), y, strict=True)
    np.testing.assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], y)


def test_limits_hold(planted):
    _, X, y = planted
    rules = DNFClassifier(max_terms=2, max_width=2).fit(X, y).rules_
    assert 1 <= len(rules) <= 2
    assert max(len(rule.conditions) for rule in rules) <= 2
    X[:, :10] ^= 1
    assert "not" in str(DNFClassifier().fit(X, y).rules_)
    assert "not" not in str(DNFClassifier(monotone=True).fit(X, y).rules_)


@pytest.mark.parametrize("heavy", [3, 0.7])
def test_weights_choose_between_rows_that_disagree(heavy):
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (100, 1))
    y = np.concatenate([X[:200, 0], X[200:, 1]])
    for weights, rule in ([heavy, 0.01], "x1"), ([0, heavy], "x2"):
        model = DNFClassifier().fit(X, y, sample_weight=np.repeat(weights, 200))
        assert list(map(str, model.rules_)) == [rule]


def test_whole_weights_count_as_copies(planted):
    _, X, y = planted
    counts = np.arange(len(y)) % 4
    copied = DNFClassifier().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert DNFClassifier().fit(X, y, sample_weight=counts).rules_ == copied.rules_


def test_threads_and_pickling_change_nothing(planted):
    X, y = planted[0].sample(3000, noise=0.1)
    one = DNFClassifier(random_state=5, n_jobs=1).fit(X, y)
    two = pickle.loads(pickle.dumps(DNFClassifier(random_state=5, n_jobs=2).fit(X, y)))
    assert one.rules_ == two.rules_
    np.testing.assert_array_equal(one.predict_proba(X), two.predict_proba(X))


@pytest.mark.parametrize(
    "options",
    [
        {"max_terms": 0},
        {"max_width": 1.5},
        {"effort": -1},
        {"random_state": -1},
        {"n_jobs": 0},
        {"positive": 2},
        {"monotone": "no"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        DNFClassifier(**options).fit([[0], [1]], [0, 1])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_child_can_fit(planted):
    model = DNFClassifier().fit(*planted[1:])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(model.fit, planted[1:]).get(60).rules_ == model.rules_


def test_ctrl_c_from_another_thread_stops_the_search_and_keeps_the_old_model(planted):
    _, X, y = planted
    model = DNFClassifier().fit(X, y).set_params(effort=1e9)
    random = np.random.default_rng(0)
    endless = random.integers(2, size=(20_000, 200)), random.integers(2, size=20_000)
    # The timer runs only if the fit lets go of the GIL.
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            model.fit(*endless)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert model.score(X, y) == 1

    def is_idle():
        before = time.process_time()
        time.sleep(0.2)
        return time.process_time() - before < 0.01

    assert any(is_idle() for _ in range(100))


def test_a_failed_save_names_the_file(planted, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        DNFClassifier().fit(*planted[1:]).save(tmp_path / "absent" / "model.json")


def test_true_in_any_case_loads_as_a_boolean(planted, tmp_path):
    _, X, y = planted
    words, path = np.where(y, "TRUE", "FALSE"), tmp_path / "model.json"
    DNFClassifier().fit(X, words).save(path)
    np.testing.assert_array_equal(DNFClassifier.load(path).predict(X), y == 1, strict=True)
    assert DNFClassifier.load(path, classes=["TRUE", "FALSE"]).score(X, words) == 1


def test_fractional_weights_give_bounds_on_rows(planted):
    X, y = planted[-2:]
    model = DNFClassifier().fit(X, y, np.where(y, 0.5, 0.7))
    assert 0 < model.error_bound_ < model.missed_bound_ < 0.5


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_pickle_of_the_first_release_gives_what_it_did():
    model = pickle.loads(Path(__file__).with_name("classifier-0.1.0.pickle").read_bytes())
    X = pd.DataFrame(
        {
            "age": [30, 20, 20],
            "income": [70000, 1000, 70000],
            "housing": ["rent", "own", "rent"],
            "guarantor": ["no", "yes", "no"],
        }
    )
    assert model.predict(X).tolist() == ["granted", "granted", "refused"]
    assert model.predict_proba(X)[:, 0] == pytest.approx([0.96276596, 0.95555556, 0.02094241])
    assert "housing = own & guarantor" in repr(model.rules_)
    assert model.get_params()["exact"] is False


def test_a_rule_below_one_half_sets_the_probability():
    rng = np.random.default_rng(1)
    X = rng.random((5000, 4)) < 0.2
    model = DNFClassifier().fit(X, rng.random(5000) < np.where(X[:, 0], 0.35, 0.01))
    assert (len(model.rules_), [str(rule) for rule in model.rules_.others]) == (0, ["x1"])
    assert model.predict_proba(X)[:, 1] == pytest.approx(np.where(X[:, 0], 0.35, 0.01), abs=0.05)
    assert "only change the chance" in repr(model.rules_)


def test_exact_fits_every_row_or_names_two_that_clash():
    rng = np.random.default_rng(2)
    X, y = rng.random((200, 3)), rng.random(200) < 0.3
    assert DNFClassifier(exact=True).fit(X, y).score(X, y) == 1
    X[7], y[7] = X[3], not y[3]
    with pytest.raises(ValueError, match=r"row [37] and row [37]"):
        DNFClassifier(exact=True).fit(X, y)
