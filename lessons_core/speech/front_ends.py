"""The settings that a recognizer was trained with, and must keep when it is saved and loaded."""

from dataclasses import dataclass, replace
from math import inf

from ..errors import InputError


@dataclass(frozen=True)
class FrontEnd:
    """Costs are negative log-probabilities."""

    finds_voice: bool  # or else whatever is loud is speech
    mean_share: float  # of the running average of the cepstra, which is subtracted
    warp_cost: float  # times the squared log of the warp: an unusual throat needs some evidence
    most_warp_cost: float  # but no more than this, as half of all people have a much smaller one
    stray_cost: float  # for a frame that may be a breath, beside the state that fits it best
    by_vowels: bool = False  # judges the microphone; it helps strangers, but costs in strings
    shares_warp: bool = False  # one for all words, chosen first; or else each word takes its best
    most_excess: float = 1.21  # of misfit in one frame, before the answer is doubted
    subtracted: float = 1.5  # so many times the noise is taken from the bands
    floor_fall: float = 0  # in dB from the lowest band to the highest, as a voice's power falls
    detailed: bool = False  # adds accelerations, and full covariances; they need many takes
    variance_floor: float = 0.35  # about this share of each feature's variance over all speech


# Saved recognizers name theirs by number. So never change one: add another.
FRONT_ENDS = {
    1: FrontEnd(False, mean_share=0.3, warp_cost=2500, most_warp_cost=50, stray_cost=inf),
    2: FrontEnd(
        True, mean_share=0.3, warp_cost=2500, most_warp_cost=50, stray_cost=8, most_excess=0.9
    ),
}
# A stranger's microphone is unknown, so more of the average is taken for it. And if the models
# know many throats, a cheap warp mostly helps the wrong words.
FRONT_ENDS[3] = replace(
    FRONT_ENDS[2],
    mean_share=0.7,
    warp_cost=15_000,
    most_warp_cost=250,
    by_vowels=True,
    shares_warp=True,
    most_excess=1.25,
)
FRONT_ENDS[4] = replace(FRONT_ENDS[3], most_excess=1.1)
# Subtracting the noise takes faint consonants with it. Models trained in noise do better without.
FRONT_ENDS[5] = replace(FRONT_ENDS[3], subtracted=0, floor_fall=15, detailed=True, most_excess=1.2)
# Many takes by a few people would make narrow Gaussians that fit only them.
FRONT_ENDS[6] = replace(FRONT_ENDS[5], variance_floor=0.5, most_excess=1.3)
FRONT_END, FOR_A_CROWD, FOR_A_CROWD_WITH_PEOPLE = 2, 5, 6


def settings_of(front_end: int) -> FrontEnd:
    if front_end not in FRONT_ENDS:
        raise InputError(f"There is no front end number {front_end!r}.")
    return FRONT_ENDS[front_end]
