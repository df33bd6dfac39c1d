import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from mdnf.fourier import Accumulator, Fourier
from mdnf.random import Formula, random_dnf


def test_coefficients_follow_the_definition(planted):
    _, X, y = planted
    counts = np.arange(len(y)) % 3
    sets = sorted(combinations(range(X.shape[1]), 2), key=lambda pair: pair[::-1])
    plain = [np.average(y * (-1.0) ** X[:, s].sum(axis=1), weights=counts) for s in sets]
    fourier = Fourier(X, y, counts)
    np.testing.assert_allclose(fourier.coefficients(2), plain, atol=1e-15)
    top = fourier.top(2, 3)
    assert [abs(value) for _, value in top] == pytest.approx(np.sort(np.abs(plain))[:-4:-1])
    assert fourier.coefficient(top[0].features) == top[0].value
    assert fourier.above(2, abs(top[2].value))[:3] == top
    assert 0 < fourier.radius([0, 1], 0.1) < fourier.radius([0, 1], 0.01)


def test_the_biased_basis_standardises_features(planted):
    X, y = planted[0].sample(500, bias=0.3)
    plain = y @ ((X.mean(axis=0) - X) / X.std(axis=0)) / len(y)
    np.testing.assert_allclose(Fourier(X, y, biased=True).coefficients(1), plain, atol=1e-12)


def test_any_split_adds_up_to_the_whole(planted):
    _, X, y = planted
    parts = [Accumulator(21, 3).add(X[a:b], y[a:b]) for a, b in [(70, 3001), (0, 0), (0, 70)]]
    total = parts[0] + pickle.loads(pickle.dumps(parts[1] + parts[2]))
    assert total == Accumulator.from_bytes(Accumulator(21, 3).add(X, y).to_bytes()) != parts[0]
    assert (total.examples, total.degree) == (3001, 3)
    assert total.fourier().top(3) == Fourier(X, y).top(3)


def test_a_formula_evaluates_as_it_reads():
    formula = Formula(3, [[1, -3], [2]])
    X, y = formula.sample(100)
    assert str(formula) == "x1 & not x3 | x2"
    np.testing.assert_array_equal(y, X[:, 0] & ~X[:, 2] | X[:, 1])
    np.testing.assert_array_equal(formula.evaluate(X), y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Fourier([[2]], [1]), "0 or 1"),
        (lambda: Fourier([[1]], [-1]), "0 or 1"),
        (lambda: Fourier([[1]], [1], [0.5]), "whole"),
        (lambda: Fourier([[1]], [1]).coefficient([5]), "x6|variable"),
        (lambda: Fourier([[1]], [1]).coefficient("a"), "named 'a'"),
        (lambda: Accumulator(10**6, 5), "more than"),
        (lambda: Accumulator(3, 2) + Accumulator(4, 2), "variables"),
        (lambda: Accumulator(["a"], 1).add(pd.DataFrame({"b": [1]}), [1]), "'b' where 'a'"),
        (lambda: Accumulator.from_bytes(b"nonsense"), "accumulator"),
        (lambda: Formula(2, [[0]]), "literal 0"),
        (lambda: Formula(2, [[1]]).evaluate([[1]]), "1 columns"),
        (lambda: Formula(2, [[-1]]).check(1), "monotone"),
        (lambda: random_dnf(2, 2, 5), "5"),
        (lambda: random_dnf(9, 2).sample(10**15), "limits"),
    ],
)
def test_bad_input_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_accumulator_keeps_the_first_names_it_meets():
    X, y = pd.DataFrame({"a": [0, 1], "b": [1, 1]}), [0, 1]
    counts = Accumulator(2, 1).add(X, y)
    assert counts.fourier().top(1, k=2) == Fourier(X, y).top(1, k=2)
    assert counts != Accumulator(["b", "a"], 1).add(X.to_numpy(), y)
    with pytest.raises(ValueError, match="'b' where 'a'"):
        counts.add(X[["b", "a"]], y)


@pytest.mark.parametrize("biased", [False, True])
def test_a_pickle_gives_the_same_coefficients(planted, biased):
    _, X, y = planted
    X = pd.DataFrame(X).add_prefix("f")
    for view in (
        Fourier(X, y, biased=biased),
        Fourier(X, y, np.arange(len(y)) % 3, biased=biased),
        Accumulator(X.shape[1], 2).add(X, y).fourier(biased=biased),
    ):
        copy = pickle.loads(pickle.dumps(view))
        assert copy.above(2, 0) == view.above(2, 0)
        assert copy.radius(["f0", "f1"]) == view.radius(["f0", "f1"])
