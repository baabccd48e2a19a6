"""From samples to the observations that the word models see: one row for every 10 ms.

The textbook steps come first. Pre-emphasis, the warp and the running mean are in their callers.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from ..fitting.arrays import Flags, Floats
from .audio import RATE

WINDOW, HOP, FFT_SIZE = 200, 80, 256  # in samples: a frame lasts 25 ms, and one starts every 10 ms
FRAMES_PER_SECOND = RATE // HOP
FREQUENCIES = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
BANDS, CEPSTRA = 26, 13
MEAN_REACH = 40  # frames on either side, for the running average

_LOUD = 0.03  # of the nearest vowel's power; a fainter frame counts for less in the average
_USUAL_PEAK = -2.5  # about the c₀ of a vowel
_EMPHASIS = 0.97
_EMPHASIS_GAIN = np.abs(np.fft.rfft([1, -_EMPHASIS], FFT_SIZE)) ** 2


def spectrogram(samples: ArrayLike) -> Floats:
    """S[t, f]: the power of frame t at each of the 129 FREQUENCIES."""
    frames = sliding_window_view(samples, WINDOW)[::HOP]  # 200 samples, starting every 80
    faded = frames * np.hamming(WINDOW)  # a bump: near 0 at the ends, 1 in the middle
    return np.abs(np.fft.rfft(faded, FFT_SIZE)) ** 2  # padded to 256 samples, for 129 waves


def mel_corners(B: int = 26, lowest: float = 130, highest: float = 3900) -> Floats:
    """The B + 2 corners of B bands: frequencies in Hz that are evenly spaced in mels."""
    ends = 1127 * np.log(1 + np.array([lowest, highest]) / 700)
    mels = np.linspace(ends[0], ends[1], B + 2)
    return 700 * (np.exp(mels / 1127) - 1)  # back to Hz


def mel_filters(corners: Sequence[float] | Floats) -> Floats:
    """H[f, b]: the weight of frequency f in band b, so that the bands are log(S @ H)."""
    B = len(corners) - 2
    H = np.zeros((len(FREQUENCIES), B))
    for b in range(B):
        H[:, b] = np.interp(FREQUENCIES, corners[b : b + 3], [0, 1, 0])  # a triangle
    return H / H.sum(axis=0)


def cepstra(e: ArrayLike, kept: int = 13) -> Floats:
    """c[t, k]: how much the bands e[t] resemble a cosine of k half waves."""
    B = np.shape(e)[-1]
    b, k = np.arange(B)[:, None], np.arange(kept)
    return np.asarray(e) @ np.cos(np.pi * k * (b + 1 / 2) / B) / B


def deltas(c: ArrayLike, R: int = 3) -> Floats:
    """The slope of each cepstrum in each frame, from the R frames on either side."""
    t, u = np.arange(np.shape(c)[0]), np.arange(-R, R + 1)
    nearby = np.take(c, t + u[:, None], axis=0, mode="clip")  # the end frames repeat
    return (nearby.T @ u).T / (u @ u)  # Σ_u u c[t + u] / Σ_u u²


def rebuilt_bands(c: ArrayLike, B: int = 26) -> Floats:
    """e[t, b]: the outline that the first few cepstra c[t] stand for."""
    b, k = np.arange(B), np.arange(np.shape(c)[-1])[:, None]
    return np.asarray(c) @ (np.where(k == 0, 1, 2) * np.cos(np.pi * k * (b + 1 / 2) / B))


def power_of(samples: Floats) -> Floats:
    """The spectrogram, with the bass turned down before and up after, so rumble cannot leak."""
    return spectrogram(samples[1:] - _EMPHASIS * samples[:-1]) / _EMPHASIS_GAIN


@lru_cache(maxsize=64)
def warped_filters(warp: float = 1.0) -> Floats:
    """The mel filters, moved up in frequency by the factor `warp`."""
    corners = mel_corners()
    top = corners[-1]
    knee = 0.85 * RATE / 2 / max(warp, 1)  # above it the stretch eases off, to stay below RATE / 2
    moved = np.interp(corners, [0, knee, top], [0, knee * warp, min(RATE / 2, top * warp)])
    return mel_filters(moved)


def describe(
    log_bands: Floats, spoken: Flags, mean_share: float, by_vowels: bool = False
) -> Floats:
    """Each frame's cepstra, followed by their deltas.

    A microphone adds the same amount to every frame, so part of the average is taken away.
    `by_vowels` judges the microphone by the loud frames, as the faint ones are largely the room.
    """
    c = cepstra(log_bands)
    slopes, own = deltas(c), c[spoken]
    if by_vowels:
        weights = np.minimum(np.exp(log_bands[spoken]).mean(axis=-1, keepdims=True), _LOUD)
        offset = _running_mean(weights * own, MEAN_REACH) / _running_mean(weights, MEAN_REACH)
        # A muffled microphone lowers most bands, and so c₀, however loud the voice is.
        offset[..., 0] = around(own[..., 0], MEAN_REACH).max(axis=1) - _USUAL_PEAK
    else:
        offset = _running_mean(own, MEAN_REACH)
        offset[..., 0] = 0
    c[spoken] -= mean_share * offset
    return np.concatenate([c, slopes], axis=-1)


def with_accelerations(features: Floats) -> Floats:
    """The cepstra and their deltas, followed by the deltas of the deltas."""
    return np.concatenate([features, deltas(features[..., CEPSTRA:], R=2)], axis=-1)


def around(values: np.ndarray, reach: int) -> np.ndarray:
    """For each row, the rows from `reach` before it to `reach` after it. The end rows repeat."""
    rows = np.arange(len(values))[:, None] + np.arange(-reach, reach + 1)
    return values.take(rows, axis=0, mode="clip")


def _running_mean(rows: Floats, reach: int) -> Floats:
    totals = np.concatenate([np.zeros((1, *rows.shape[1:])), rows.cumsum(axis=0)])
    middle = np.arange(len(rows))
    first, last = np.maximum(middle - reach, 0), np.minimum(middle + reach + 1, len(rows))
    return ((totals[last] - totals[first]).T / (last - first)).T
