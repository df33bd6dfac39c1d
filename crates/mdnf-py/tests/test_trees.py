"""GateClassifier and FaultTree."""

import pickle
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from mdnf import DNFClassifier, FaultTree, GateClassifier
from mdnf.random import random_tree

PLANT = """toplevel outage; outage or valve pumps; pumps 2of3 a b train; train or c d;
    valve prob=0.01; a prob=0.1; b prob=0.2; c prob=0.05; d prob=0.3;"""


@pytest.fixture
def plant(tmp_path):
    (tmp_path / "plant.dft").write_text(PLANT)
    return FaultTree.load(tmp_path / "plant.dft")


def log_of(tree, rows):
    X, y = tree.sample(rows)
    return pd.DataFrame(X, columns=list(tree.probabilities)), y


def test_a_planted_tree_comes_back_through_noise():
    truth = random_tree(20, random_state=3)
    model = GateClassifier().fit(*truth.sample(20_000, noise=0.03))
    assert truth.compare(model.tree_).equivalent
    X, y = truth.sample(1000, random_state=1)
    assert pickle.loads(pickle.dumps(model)).score(X, y) == 1
    assert np.allclose(model.predict_proba(X)[:, 1], np.where(y, 0.97, 0.03), atol=0.01)


def test_figures_agree_with_a_sum_over_all_inputs(plant):
    chances = np.array(list(plant.probabilities.values()))
    inputs = np.arange(32)[:, None] >> np.arange(5) & 1
    holds = inputs[:, 0] | (inputs[:, 1] + inputs[:, 2] + inputs[:, 3:].max(axis=1) >= 2)
    found = pickle.loads(pickle.dumps(plant)).quantify()
    assert found.probability == pytest.approx(
        np.where(inputs, chances, 1 - chances).prod(axis=1) @ holds
    )
    assert (found.cut_sets, found.most_probable[0].events) == (6, ("b", "d"))
    assert plant.count_cut_sets() == {1: 1, 2: 5}
    assert plant.with_probabilities(0.5).quantify().probability == holds.mean()
    with pytest.raises(ValueError, match="no event"):
        plant.with_probabilities({"vlave": 0.1})


def test_a_log_gives_probabilities_by_name_and_shows_dependence(plant):
    X, y = log_of(plant, 20_000)
    found = plant.quantify(X[X.columns[::-1]].assign(note="text"), y)
    assert {event.name: event.probability for event in found.events} == pytest.approx(
        dict(X.mean())
    )
    assert (found.observed, found.predicted, found.dependent) == (y.mean(), y.mean(), ())
    assert [pair.events for pair in plant.quantify(X.assign(c=X.a)).dependent] == [("a", "c")]


def test_sql_and_saved_files_give_the_labels_of_predict(plant, tmp_path):
    X, y = log_of(plant, 5000)
    model, database = GateClassifier().fit(X, y), sqlite3.connect(":memory:")
    X.to_sql("log", database)
    assert [
        row[0] for row in database.execute(f"SELECT {model.to_sql('sqlite')} FROM log")
    ] == list(y)
    database.close()
    for name in "m.json", "m.xml", "m.dft":
        model.save(tmp_path / name)
        assert GateClassifier.load(tmp_path / name).score(X, y) == 1
    with pytest.raises(ValueError, match="GateClassifier"):
        DNFClassifier.load(tmp_path / "m.json")
    assert plant.compare(DNFClassifier().fit(X, y).tree_).shared == 6


TIES = "many trees fit its 15 rows equally well, and the search's pick depends on the list of rows"
EXCUSED = {f"check_sample_weight_equivalence_on_{kind}_data": TIES for kind in ("dense", "sparse")}


@parametrize_with_checks([GateClassifier(effort=0.1)], expected_failed_checks=lambda _: EXCUSED)
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def test_the_labels_of_a_log_are_read_or_refused(plant):
    X, y = log_of(plant, 1000)
    assert plant.quantify(X, np.where(y, "yes", "no")).observed == y.mean()
    assert plant.quantify(X, np.where(y, "a", "b"), positive="a").observed == y.mean()
    for labels in np.where(y, "a", "b"), y[:5], np.where(y, 1, np.nan):
        with pytest.raises(ValueError, match=r"positive=|a label for each"):
            plant.quantify(X, labels)


def test_the_tree_of_a_typed_table_is_saved_with_its_conditions(tmp_path):
    X = pd.DataFrame({"load": np.arange(400) % 97, "site": ["north", "south"] * 200})
    y = (X.load >= 60) & (X.site == "north")
    pickle.loads(pickle.dumps(GateClassifier().fit(X, y).tree_)).save(tmp_path / "m.json")
    assert GateClassifier.load(tmp_path / "m.json").score(X, y) == 1
