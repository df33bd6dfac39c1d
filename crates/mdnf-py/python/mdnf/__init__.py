"""Finds the OR-of-ANDs formula (a DNF) behind labelled examples.

`DNFClassifier` learns rules from a table, and `GateClassifier` a `FaultTree`. `mdnf.fourier` finds
which sets of 0/1 features move a label, `mdnf.random` plants formulas, and `mdnf.dask` (imported on
its own) spreads the work.
"""

from mdnf import _native, fourier, random
from mdnf._classifier import DNFClassifier, GateClassifier
from mdnf._rules import Rule, Rules
from mdnf._tree import FaultTree

__all__ = ["DNFClassifier", "FaultTree", "GateClassifier", "Rule", "Rules", "fourier", "random"]
__version__: str = _native.VERSION
