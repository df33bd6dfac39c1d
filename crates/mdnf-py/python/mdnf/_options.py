"""Options as the compiled module takes them."""

from numbers import Integral
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.utils import check_random_state

RandomState = int | np.random.RandomState | np.random.Generator | None


class Settings(NamedTuple):
    seed: int
    effort: float
    max_terms: int | None
    max_width: int | None
    monotone: bool
    exact: bool
    positive: str | None
    tree: bool


def whole(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} is {value!r}, expected a whole number")
    if not least <= int(value) < 2**64:
        raise ValueError(f"{name} is {value}, expected a number from {least} to 2**64 - 1")
    return int(value)


def seed_of(random_state: RandomState) -> int:
    """A whole number is the seed itself, as on the command line."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**32, dtype=np.uint32))
    return whole("random_state", random_state)


def threads_of(n_jobs: int | None) -> int:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs is {n_jobs!r}, expected a number of threads, or -1 for all")
    if n_jobs is None:
        n_jobs = joblib.effective_n_jobs(None)
    return min(n_jobs, _CORES) if n_jobs > 0 else max(_CORES + 1 + n_jobs, 1)


_CORES: int = joblib.cpu_count()
