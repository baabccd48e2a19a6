"""The solutions, cases and classic mistakes of the six assignments.

The statements and hints are in the notebooks. A practice solution is shown to students as it
stands here, so it uses no helper.
"""

from importlib import import_module

from ..exercises import Exercise, exercises_in

MODULES = {1: "bayes", 2: "decoding", 3: "clustering", 4: "mixtures", 5: "learning", 6: "words"}


def assignment(number: int) -> list[Exercise]:
    if number not in MODULES:
        raise ValueError(f"There is no assignment {number!r}: they run from 1 to {len(MODULES)}.")
    return exercises_in(vars(import_module(f"{__name__}.{MODULES[number]}")))


def everything() -> list[Exercise]:
    return [each for number in MODULES for each in assignment(number)]


def find(name: str) -> Exercise:
    for each in everything():
        if each.name == name:
            return each
    raise ValueError(f"There is no exercise called {name!r}. Use the name in the exercise's stub.")
