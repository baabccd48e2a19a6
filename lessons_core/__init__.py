"""The library behind the course Hidden Causes.

Each name is imported when it is first used, so `import lessons_core` costs almost nothing.
"""

from .lazy import importer

_HOMES = {
    "Categorical": "inference.families.categorical",
    "Exponential": "inference.families.exponential",
    "Gaussian": "inference.families.gaussian",
    "Poisson": "inference.families.poisson",
    "update_beliefs": "inference.bayes",
    "wald_test": "inference.bayes",
    "HMM": "inference.hmm",
    "viterbi": "inference.viterbi",
    "forward_backward": "inference.smoothing",
    "fit_hmm": "inference.baum_welch",
    "kmeans": "inference.kmeans",
    "Mixture": "inference.mixture",
    "responsibilities": "inference.mixture",
    "fit_mixture": "inference.mixture",
    "repeat_fit": "inference.studies",
    "read_table": "data.reading",
    "Checkpoint": "data.checkpoints",
    "save": "data.storage",
    "load": "data.storage",
}
__all__ = list(_HOMES)
__getattr__ = importer(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
