"""What the EM loop needs of a kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from ..families.family import Family
from . import checks
from .arrays import Floats, Ints

# A hidden value that explains fewer observations than this is unused.
UNUSED = 0.5


class Renumberable(Protocol):
    def take(self, order: Ints) -> Self: ...


Model = TypeVar("Model", bound=Renumberable)


@dataclass(frozen=True)
class Expectation:
    """What an E-step finds. `weights[t, j]` is P(hidden value j for observation t | the data)."""

    log_likelihood: float
    weights: Floats
    extra: Sequence[Floats] = ()  # any other expected counts that the M-step needs


class Problem(ABC, Generic[Model]):
    """A kind of model, tied to the data that it is to be fitted to."""

    model_type: type[Model]
    noun: str  # what notes call a hidden value
    # One distribution of the kind to be fitted, and the observations in the form that it expects.
    prototype: Family
    observations: np.ndarray
    stretch = 1  # how many consecutive observations a sample takes together
    slow_to_show: bool  # whether a good start can look like any other for its first updates
    patience: int  # rounds of a search without a gain, where there are many optima
    gain_by_chance: float  # in log-likelihood, for each parameter of a spare hidden value
    hard = False  # whether the E-step commits to one answer
    missing = "error"

    @cached_property
    def features(self) -> Floats:
        return self.prototype.features(self.observations)

    @cached_property
    def surroundings(self) -> Floats:
        """Everything that could tell one observation's hidden value from another's."""
        return self.features

    @cached_property
    def views(self) -> list[Floats]:
        """The features in each of the forms in which a group may be cut in two."""
        return [self.features]

    @cached_property
    def overall(self) -> Family:
        """The one distribution that fits all the observations."""
        everything = np.ones((len(self.observations), 1))
        return self.prototype.take(np.zeros(1, np.int64)).refit(self.observations, everything)

    def blank_family(self, k: int) -> Family:
        """k copies of the overall fit, ready to be refit."""
        return self.overall.take(np.zeros(k, np.int64))

    def rows_of(self, stretches: Ints) -> Ints:
        rows = (np.sort(stretches)[:, None] * self.stretch + np.arange(self.stretch)).ravel()
        return rows[rows < len(self.observations)]

    def checked_labels(self, labels: Any, k: int) -> Ints:
        return checks.labels(labels, len(self.observations), k)

    def variations(self, model: Model, counts: Floats) -> list[list[Model]]:
        """Sets of models close to this optimum, from which EM may reach a slightly better one."""
        return []

    def adopt(self, stored: Model, like: Family) -> Model:
        """A stored model has its parameters, but not the rules that its family is refit under."""
        return self.with_family(stored, like.adopt(self.family(stored)))

    def penalty(self, model: Model) -> float:
        """What BIC charges for the model's parameters."""
        return self.free_parameters(model) * float(np.log(len(self.observations)))

    @abstractmethod
    def effort(self, worth: float) -> float:
        """Updates for a search whose two weakest groups add `worth` times what chance would."""

    @abstractmethod
    def subset(self, rows: Ints) -> Self:
        """The same problem on some of the observations, which are given in rising order."""

    @abstractmethod
    def expect(self, model: Model) -> Expectation:
        """The E-step."""

    @abstractmethod
    def maximize(self, model: Model, expectation: Expectation) -> Model:
        """The M-step."""

    @abstractmethod
    def model_from(self, weights: Floats) -> Model:
        """A first model, from a guess at the (n, K) weights."""

    @abstractmethod
    def random_model(self, k: int, rng: np.random.Generator) -> Model:
        """A first model that owes nothing to any clustering."""

    @abstractmethod
    def family(self, model: Model) -> Family: ...

    @abstractmethod
    def free_parameters(self, model: Model) -> int: ...

    @abstractmethod
    def with_family(self, model: Model, family: Family) -> Model: ...

    @abstractmethod
    def softened(self, model: Model, counts: Floats) -> Model:
        """This fitted model, made safe for observations that it was not fitted to."""

    @abstractmethod
    def log_likelihood(self, model: Model) -> float: ...

    @abstractmethod
    def conclude(self, model: Model, soften: bool) -> tuple[Ints, float, list[str], Model]:
        """The labels, the log-likelihood, any notes, and the model to hand over."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The data and the options, which a checkpoint must have been written with."""
