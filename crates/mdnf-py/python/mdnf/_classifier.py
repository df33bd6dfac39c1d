"""The scikit-learn estimators."""

import re
import warnings
from collections.abc import Iterable
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mdnf import _data, _native
from mdnf._data import Data
from mdnf._options import RandomState, Settings, seed_of, threads_of, whole
from mdnf._rules import Rule, Rules
from mdnf._tree import FaultTree


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What does not depend on the search."""

    classes_: NDArray[Any]
    error_bound_: float
    missed_bound_: float
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    monotone: bool
    positive: Any
    effort: float
    random_state: RandomState
    n_jobs: int | None
    # For estimators that were pickled without it.
    exact = False

    def fit(self, X: Data, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learns the model. A weight counts as so many copies of its row."""
        X = _data.checked(X)
        classes, codes = _two_classes(y, X.shape[0])
        settings, threads = self._settings(classes), threads_of(self.n_jobs)
        weights = _data.weights_of(sample_weight, X.shape[0])
        if weights is not None and not weights.any():
            raise ValueError("sample_weight is zero for every row")

        cells, words = (
            _data.cells_of(X, keeps_sparse=True),
            [_data.word_of(label) for label in classes],
        )
        if words == ["0", "1"]:
            _data.add_numbers(cells, codes)
        else:
            _data.add_words(cells, words, codes)
        name = getattr(y, "name", None)
        target = name if name and isinstance(name, str) else "y"
        table = cells.finish(_data.names_of(X), target, weights, threads=threads)
        model, error_bound, missed_bound, notes = _native.Model.fit(table, settings, threads)
        if sorted(model.labels()) != sorted(words):
            raise ValueError(f"the labels {words[0]!r} and {words[1]!r} spell one class")
        for note in notes:
            warnings.warn(note, UserWarning, stacklevel=2)

        # Last, so that a fit that fails or is interrupted leaves the earlier model whole.
        validate_data(self, X, skip_check_array=True)
        self._adopt(model, classes, words.index(model.labels()[1]))
        self.error_bound_, self.missed_bound_ = error_bound, missed_bound
        return self

    def predict(self, X: Data) -> NDArray[Any]:
        """The label of each row."""
        table = self._table(X)
        holds = self._model.predict(table, threads_of(self.n_jobs))
        return self.classes_.take(holds if self._positive_index else ~holds)

    def predict_proba(self, X: Data) -> NDArray[np.float64]:
        """The chance of each of `classes_`, from the highest rate among the rules that hold."""
        table = self._table(X)
        chances = self._model.probabilities(table, threads_of(self.n_jobs))
        columns = [1 - chances, chances]
        return np.column_stack(columns if self._positive_index else columns[::-1])

    @property
    def tree_(self) -> FaultTree:
        """The model as a fault tree, with the probabilities that its events had in the fit."""
        check_is_fitted(self)
        return FaultTree(self._model.tree())

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a `model.json` for `load` or `mdnf predict`, whole or not at all.

        A name that ends in .xml, .dft, .svg, .html, .sql, .dnf or .pla gets that form.
        """
        check_is_fitted(self)
        try:
            self._model.save(path)
        except OSError as error:
            raise type(error)(f"cannot write {fspath(path)!r}: {error}") from None

    def to_sql(self, dialect: str = "standard") -> str:
        """The SQL condition that holds for the rows of the described class.

        The other dialects are "sqlite", "postgres", "mysql" and "duckdb".
        """
        check_is_fitted(self)
        return self._model.sql(dialect)

    @classmethod
    def load(cls, path: str | PathLike[str], classes: ArrayLike | None = None) -> Self:
        """Reads a `model.json`, a formula or a fault tree.

        A file holds labels as text. Whole numbers, and true and false in any case, get their types
        back; to have others, give the two `classes`.
        """
        model = _native.Model(Path(path).read_bytes())
        words = model.labels()
        labels = np.unique(_typed(words) if classes is None else classes)
        if labels.dtype == bool:
            words = (words[0].capitalize(), words[1].capitalize())
        spelled = [_data.word_of(label) for label in labels]
        if sorted(spelled) != sorted(words):
            raise ValueError(f"classes are {spelled}, but the model has {sorted(words)}")
        loaded = cls()
        loaded.n_features_in_ = len(model.columns())
        if model.is_named():
            loaded.feature_names_in_ = np.array(model.columns(), dtype=object)
        loaded._adopt(model, labels, spelled.index(words[1]))
        return loaded

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _settings(self, classes: NDArray[Any]) -> Settings:
        positive = None
        if self.positive is not None:
            labels = classes.tolist()
            if self.positive not in labels:
                raise ValueError(f"positive is {self.positive!r}, expected one of {labels}")
            positive = _data.word_of(classes[labels.index(self.positive)])
        for name, value in ("monotone", self.monotone), ("exact", self.exact):
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{name} is {value!r}, expected True or False")
        if not isinstance(self.effort, Real):
            raise TypeError(f"effort is {self.effort!r}, expected a positive number")
        return Settings(
            seed=seed_of(self.random_state),
            effort=float(self.effort),
            max_terms=None,
            max_width=None,
            monotone=bool(self.monotone),
            exact=bool(self.exact),
            positive=positive,
            tree=False,
        )

    def _adopt(
        self,
        model: _native.Model,
        classes: NDArray[Any],
        positive_index: int,
    ) -> None:
        self._model, self.classes_, self._positive_index = model, classes, positive_index

    def _table(self, X: Data) -> _native.Table:
        check_is_fitted(self)
        X = _data.checked(X)
        names, known = _data.names_of(X), getattr(self, "feature_names_in_", None)
        # A file's names lose their padding, and a frame's keep it.
        if names is None or known is None or _stripped(names) != _stripped(known):
            validate_data(self, X, reset=False, skip_check_array=True)
        cells = _data.cells_of(X, set(self._model.used_columns()), keeps_sparse=True)
        table = cells.finish(model=self._model, threads=threads_of(self.n_jobs))
        for note in table.notes():
            warnings.warn(note, UserWarning, stacklevel=3)
        return table


class DNFClassifier(_Classifier):
    """Tells two classes apart by a short OR of ANDs, such as `37 <= age < 52 & town != Ely`.

    Columns may hold numbers, words, dates and missing cells, and need no scaling or encoding.

    Parameters
    ----------
    max_terms : int, optional
        The most rules.
    max_width : int, optional
        The most conditions in a rule.
    monotone : bool, default=False
        Forbids `not`, `!=` and `<`.
    exact : bool, default=False
        The labels are right, so every row is fitted. Rows that contradict each other are an error.
    positive : label, optional
        The class that the rules describe. By default it is 1, True, "yes" or the like, or else the
        class with the shorter description.
    effort : float, default=1.0
        Scales how long the search goes on without finding anything.
    random_state : int, RandomState, Generator or None, default=0
        A whole number gives the same model as `mdnf learn --seed`.
    n_jobs : int or None, default=-1
        The number of threads, -1 for one a core. No result depends on it.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The labels, sorted.
    rules_ : Rules
        The rules that decide the label, and the evidence for each. They print as a table.
        `rules_.others` holds those that only change `predict_proba`.
    tree_ : FaultTree
        The rules as a tree of two levels, to quantify, compare or draw.
    error_bound_ : float
        With 95% confidence, the most error on new rows from the same source. It is not saved.
    missed_bound_ : float
        The same for the share of new rows of the described class that the rules miss.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of str
        Their names, if they had any. Otherwise rules call them x1, x2 and so on.
    """

    rules_: Rules

    def __init__(
        self,
        *,
        max_terms: int | None = None,
        max_width: int | None = None,
        monotone: bool = False,
        exact: bool = False,
        positive: Any = None,
        effort: float = 1.0,
        random_state: RandomState = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.max_terms = max_terms
        self.max_width = max_width
        self.monotone = monotone
        self.exact = exact
        self.positive = positive
        self.effort = effort
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _settings(self, classes: NDArray[Any]) -> Settings:
        settings = super()._settings(classes)
        if self.exact and (self.max_terms is not None or self.max_width is not None):
            raise ValueError("exact=True fits every row, so it takes no max_terms or max_width")
        return settings._replace(
            max_terms=None if self.max_terms is None else whole("max_terms", self.max_terms, 1),
            max_width=None if self.max_width is None else whole("max_width", self.max_width, 1),
        )

    def _adopt(self, model: _native.Model, classes: NDArray[Any], positive_index: int) -> None:
        if model.gates():
            raise ValueError("the model is a tree of gates; load it with GateClassifier")
        super()._adopt(model, classes, positive_index)
        rules, others = (
            tuple(Rule(tuple(rule[0]), *rule[1:]) for rule in described)
            for described in model.rules()
        )
        labels = classes.tolist()
        self.rules_ = Rules(rules, labels[positive_index], labels[1 - positive_index], others)


class GateClassifier(_Classifier):
    """Tells two classes apart by a small tree of AND, OR and k-of-n gates, as `mdnf learn --tree` does.

    It finds the cut sets of a fault tree that no row shows alone. Its parameters and attributes are
    those of `DNFClassifier`, but for the limits and `rules_`. `tree_` holds the gates.
    """

    def __init__(
        self,
        *,
        monotone: bool = False,
        exact: bool = False,
        positive: Any = None,
        effort: float = 1.0,
        random_state: RandomState = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.monotone = monotone
        self.exact = exact
        self.positive = positive
        self.effort = effort
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _settings(self, classes: NDArray[Any]) -> Settings:
        return super()._settings(classes)._replace(tree=True)


def _stripped(names: Iterable[str]) -> list[str]:
    return [" ".join(name.split()) for name in names]


def _two_classes(y: ArrayLike | None, rows: int) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The sorted labels, and which rows have the second."""
    if y is None:
        raise ValueError("the estimator requires y to be passed, but the target y is None")
    # NumPy first, or scikit-learn turns pandas' nullable booleans and integers into floats.
    labels = column_or_1d(np.asarray(y), warn=True)
    if len(labels) != rows:
        raise ValueError(f"X has {rows} rows, but y has {len(labels)}")
    if labels.dtype.kind == "O":
        distinct = list(dict.fromkeys(labels.tolist()))
        if any(map(_data.is_missing, distinct)):
            raise ValueError("y has a missing label; drop those rows")
        are_words = {isinstance(label, str) for label in distinct}
        if len(are_words) > 1:
            raise ValueError("y mixes strings with other labels; give them all one type")
        classes = np.unique(np.array(distinct, dtype=object if True in are_words else None))
    else:
        assert_all_finite(labels, input_name="y")
        classes = np.unique(labels)
    # Twice over, or scikit-learn warns that every label is different.
    check_classification_targets(np.tile(classes, 2))
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported. y has {len(classes)} classes, "
            "so wrap the estimator in OneVsRestClassifier."
        )
    if len(classes) < 2:
        raise ValueError(f"y has one class, {classes.tolist()[0]!r}, and two are needed")
    return classes, labels == classes[1]


def _typed(words: tuple[str, str]) -> NDArray[Any]:
    if {word.lower() for word in words} == {"false", "true"}:
        return np.array([False, True])
    if all(re.fullmatch("0|-?[1-9][0-9]{0,17}", word) for word in words):
        return np.array([int(word) for word in words])
    return np.array(words, dtype=object)
