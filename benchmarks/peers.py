"""Our models as hmmlearn's and scikit-learn's, with their priors and regularizers turned off."""

import logging
from typing import Any

import numpy as np
from hmmlearn import hmm as hmmlearn
from sklearn.mixture import GaussianMixture

import lessons_core as lc

SHAPES = {"full": "full", "diagonal": "diag", "spherical": "spherical", "tied": "tied"}

logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def peer_hmm(model: Any, iterations: int = 1, implementation: str = "log") -> Any:
    """hmmlearn's version of this HMM. Its `fit` starts there and does all the iterations."""
    k, family = len(model.initial), model.emission
    options = {"n_iter": iterations, "tol": -np.inf, "init_params": ""}
    options["implementation"] = implementation
    if isinstance(family, lc.Categorical):
        peer = hmmlearn.CategoricalHMM(k, n_features=family.probabilities.shape[1], **options)
        peer.emissionprob_ = family.probabilities.copy()
    elif isinstance(family, lc.Poisson):
        peer = hmmlearn.PoissonHMM(k, **options)
        peer.lambdas_ = family.rates[:, None].copy()
    else:
        shape = "full" if family.covariances.ndim == 3 else "diag"
        peer = hmmlearn.GaussianHMM(k, shape, covars_prior=0, covars_weight=0, **options)
        peer.means_, peer.covars_ = family.means.copy(), family.covariances.copy()
    peer.startprob_, peer.transmat_ = model.initial.copy(), model.transition.copy()
    return peer


def peer_mixture(model: Any, covariance: str, iterations: int) -> GaussianMixture:
    """scikit-learn's version of this mixture. Its `fit` starts there and never stops early."""
    precisions = np.linalg.inv(model.components.matrices)
    shaped = {
        "full": precisions,
        "tied": precisions[0],
        "diagonal": precisions.diagonal(axis1=1, axis2=2),
        "spherical": precisions[:, 0, 0],
    }
    return GaussianMixture(
        len(model.weights),
        covariance_type=SHAPES[covariance],
        tol=0,
        reg_covar=0,
        max_iter=iterations,
        init_params="random_from_data",  # the cheapest; the three arguments below override it
        weights_init=model.weights.copy(),
        means_init=model.components.means.copy(),
        precisions_init=shaped[covariance].copy(),
    )
