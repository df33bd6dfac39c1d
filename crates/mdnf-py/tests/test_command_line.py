import json

import numpy as np
import pandas as pd
import pytest

from mdnf import DNFClassifier
from mdnf.fourier import Fourier
from mdnf.random import Formula, random_dnf


@pytest.fixture(params=["loans", "noisy bits"])
def table(request, loans, planted):
    if request.param == "loans":
        return loans
    X, y = planted[0].sample(2000, noise=0.1)
    return pd.DataFrame(X).add_prefix("f"), pd.Series(y, name="fails")


@pytest.mark.parametrize("options", [{}, {"max_terms": 1, "max_width": 2}])
def test_both_learn_one_model_and_apply_the_other_s(table, options, command, tmp_path):
    X, y = table
    X.join(y).to_csv(tmp_path / "data.csv", index=False)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command("learn", "data.csv", "--seed", 7, *flags, "-o", "theirs.json")
    ours = DNFClassifier(random_state=7, **options).fit(X, y)
    ours.save(tmp_path / "ours.json")

    saved = [json.loads((tmp_path / name).read_bytes()) for name in ("ours.json", "theirs.json")]
    for model in saved:
        del model["spellings"], model["types"]
    assert saved[0] == saved[1]
    theirs = DNFClassifier.load(tmp_path / "theirs.json")
    assert theirs.rules_ == ours.rules_
    assert theirs.predict(X).tolist() == ours.predict(X).tolist()
    assert command("predict", "ours.json", "data.csv").split() == list(map(str, ours.predict(X)))


def test_a_model_of_an_array_applies_to_a_file(planted, command, tmp_path):
    _, X, y = planted
    DNFClassifier().fit(X, y).save(tmp_path / "model.json")
    np.savetxt(tmp_path / "data.csv", X, fmt="%d", delimiter=",")
    assert command("predict", "model.json", "data.csv").split() == list(map(str, y))


def test_loading_restores_labels_and_refuses_damage(planted, tmp_path):
    (_, X, y), path = planted, tmp_path / "model.json"
    for labels, given in ([False, True], None), (["0", "1"], ["0", "1"]):
        words = np.array(labels)[y]
        DNFClassifier().fit(X, words).save(path)
        np.testing.assert_array_equal(
            DNFClassifier.load(path, given).predict(X), words, strict=True
        )
    assert DNFClassifier.load(path).to_sql().count("OR") == 5
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="damaged"):
        DNFClassifier.load(path)


def test_seeds_give_the_same_formula_examples_and_coefficients(command, tmp_path):
    formula = random_dnf(70, 9, [2, 4], signed=True, random_state=3)
    sizes = "--vars", 70, "--terms", 9, "--width", "2,4"
    command("generate", *sizes, "--signed", "--seed", 3, "-o", "f.dnf")
    lines = (tmp_path / "f.dnf").read_text().splitlines()[1:]
    assert formula == Formula(70, [map(int, line.split()[:-1]) for line in lines])

    X, y = formula.sample(999, noise=0.1, random_state=4)
    command("sample", "f.dnf", "--rows", 999, "--noise", 0.1, "--seed", 4, "-o", "data.csv")
    data = pd.read_csv(tmp_path / "data.csv")
    np.testing.assert_array_equal(data, np.column_stack([X, y]))

    listed = json.loads(command("fourier", "data.csv", "--degree", 2, "--top", 5, "--json"))
    expected = [(tuple(entry["set"]), entry["value"]) for entry in listed["coefficients"]]
    assert Fourier(data.iloc[:, :-1], y).top(2, 5) == expected


def test_conditions_agree(command):
    command("generate", "--vars", 30, "--terms", 8, "-o", "f.dnf")
    expected = json.loads(command("check", "f.dnf", "--degree", 2, "--json"))
    found = random_dnf(30, 8).check(2)
    for name in "alpha", "upsilon", "gamma", "kappa", "delta":
        assert getattr(found, name).value == expected[name]
