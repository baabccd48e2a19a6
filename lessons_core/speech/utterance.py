"""Find the speech in a recording, and free it from the volume and the background noise."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..errors import InputError
from ..fitting.arrays import Flags, Floats
from .audio import Audio, read_audio
from .features import BANDS, around, cepstra, describe, power_of, warped_filters, with_accelerations
from .front_ends import FRONT_END, FRONT_ENDS, FrontEnd
from .voicing import voice_and_beeps

# Levels are ratios of power, and lengths are in frames of 10 ms.
FLOOR = 10**-4.5  # this far below the nearest vowel, all sounds are alike
AUDIBLE = 10**-3.8  # and above this they count as speech
VOWEL = 0.01  # and a voice above this is a vowel, not its echo
FAINTEST = 2e-5  # the quietest word, beside the loudest in the recording
OVER_NOISE = 2.5  # how far speech must stand above the noise
RESIDUE = 0.1  # of a band is left, however much noise is taken away
NEARBY, WITHIN_EARSHOT = 30, 80
PAUSE = 25  # a shorter gap may lie inside a word
MARGIN = 2
SHORTEST = 6
SHORT_NOISE = 10  # beside longer sounds, one as short as this is no word

_STEADY_FRAMES = 110  # no word keeps up its level for so long
_RISE = 5
_DOWNHILL = np.linspace(0.5, -0.5, BANDS)
_LONGEST_WORD = 80
_FRAME_BY_FRAME = ("power", "volume", "spoken", "certain")


@dataclass(frozen=True)
class Utterance:
    """A spectrogram, with what has been found out about it.

    `noise` is the spectrum of the background, `volume[t]` the level of the loudest sound near
    frame t, and `spoken[t]` whether that frame stands out as speech. `certain[t]` is whether it
    can be nothing else: a faint or voiceless frame may be a consonant, a breath or an echo.
    """

    power: Floats
    noise: Floats
    volume: Floats
    spoken: Flags
    certain: Flags
    settings: FrontEnd

    @classmethod
    def of(cls, power: Floats, voiced: Flags | bool = True, front_end: int = FRONT_END) -> Self:
        settings, level = FRONT_ENDS[front_end], _level(power)
        peak = level.max()
        foreground = _foreground(level)
        background = ~foreground & _nonzero(level)
        if background.sum() < PAUSE:
            background = _quietest(level) & settings.finds_voice
        noise = power[background].mean(axis=0) if background.any() else np.zeros(power.shape[1])
        noise_level = (noise @ warped_filters()).mean()
        least = np.clip(100 * noise_level, 10 * FAINTEST * peak, peak)  # or pauses are turned up
        voice = level * voiced
        volume = np.maximum(around(voice, NEARBY).max(axis=1), least)
        audible = certain = foreground & (level > OVER_NOISE * noise_level)
        if settings.finds_voice:
            volume = np.maximum(volume, around(voice, WITHIN_EARSHOT).max(axis=1) / 2)
            certain = audible & (voice > VOWEL * volume)
            audible = audible & around(certain, NEARBY).any(axis=1)
        audible = audible & (level > AUDIBLE * volume)
        spoken = np.zeros(len(level), dtype=bool)
        for part in _stretches(audible):
            if audible[part].sum() >= SHORTEST and level[part].max() >= least / 10:
                spoken[part] = audible[part]
        return cls(power, noise, volume, spoken, certain & spoken, settings)

    def log_bands(self, warp: float = 1.0) -> Floats:
        """The log of each mel band's power, less the noise, relative to the volume."""
        bands, noise = self.power @ warped_filters(warp), self.noise @ warped_filters(warp)
        clean = np.maximum(bands - self.settings.subtracted * noise, RESIDUE * bands)
        return np.log(clean / self.volume[:, None] + floor_of(self.settings))

    def features(self, warp: float | Floats = 1.0) -> Floats:
        """A row for each frame. With several warps, each frame has a row for each of them."""
        if isinstance(warp, np.ndarray):
            bands = np.stack([self.log_bands(each) for each in warp], axis=1)
        else:
            bands = self.log_bands(warp)
        return features_of(bands, self.spoken, self.settings)

    def phrases(self) -> list[slice]:
        """The stretches of speech between pauses, each with a little silence on both sides."""
        n, parts = len(self.spoken), _stretches(self.spoken)
        parts = [part for part in parts if self.spoken[part].sum() > SHORT_NOISE] or parts
        return [slice(max(0, p.start - MARGIN), min(n, p.stop + MARGIN)) for p in parts]

    def main_phrase(self) -> slice:
        """The phrase with the most sound in it. A knock may be louder, but it does not last."""
        level = _level(self.power)
        main = max(self.phrases(), key=lambda part: np.sqrt(level[part]).sum())
        # Restless noise can prolong a phrase, but no part of a word is far from its vowels.
        vowels = main.start + np.flatnonzero(level[main] >= level[main].max() / 30)
        return slice(max(main.start, vowels[0] - 30), min(main.stop, vowels[-1] + 40))

    def take(self, frames: slice) -> Self:
        rows = {name: getattr(self, name)[frames] for name in _FRAME_BY_FRAME}
        return replace(self, **rows)


def find_speech(audio: Audio, front_end: int = FRONT_END) -> Utterance:
    """The utterance in this recording, or an InputError if there is none."""
    sound = read_audio(audio)
    if not np.ptp(sound.samples):
        raise InputError(f"{sound.name} is completely silent. Is the microphone muted?")
    samples = sound.samples / np.abs(sound.samples).max()
    power = power_of(samples)
    voiced = beeps = np.ones(len(power), dtype=bool)
    if finds_voice := FRONT_ENDS[front_end].finds_voice:
        voiced, beeps = voice_and_beeps(samples)
        power[beeps] = power[np.argsort(_level(power))[len(power) // 20]]  # a quiet frame instead
    if _spectrum_varies(power):
        if (heard := Utterance.of(power, voiced, front_end)).spoken.any():
            return heard
        if finds_voice and _articulated(heard := Utterance.of(power, ~beeps, front_end)):
            return heard
    raise InputError(
        f"{sound.name} holds no speech, only a steady noise, a beep, a click or a breath. "
        "Speak up, or come closer to the microphone."
    )


def floor_of(settings: FrontEnd) -> Floats:
    """The power in each band below which all sounds are alike."""
    return FLOOR * 10 ** (settings.floor_fall * _DOWNHILL / 10)


def features_of(log_bands: Floats, spoken: Flags, settings: FrontEnd) -> Floats:
    features = describe(log_bands, spoken, settings.mean_share, settings.by_vowels)
    return with_accelerations(features) if settings.detailed else features


def _spectrum_varies(power: Floats) -> bool:
    """Whether the spectrum ever rises above its usual shape by more than noise does by chance."""
    bands = power @ warped_filters()
    bands = bands[_nonzero(bands.sum(axis=1))]
    if len(bands) < SHORTEST:
        return False
    decibels = np.sort(around(10 * np.log10(bands + 1e-6 * bands.mean()), 3), axis=1)[:, 3]
    rises = np.maximum(decibels - np.sort(decibels, axis=0)[len(bands) // 3], 0)
    # A short, tightly cut word is nearly all vowel. It changes little, but it swells and fades.
    level = _level(power)
    swells = len(level) < 2 * PAUSE and level.max() > 2.5 * level.min()
    return bool(np.sqrt((rises**2).mean(axis=1).max()) > (2.8 if swells else 4.5))


def _articulated(heard: Utterance) -> bool:
    """Whether a voiceless sound changes its outline, as a whisper does and a breath does not."""
    level, noise = _level(heard.power), (heard.noise @ warped_filters()).mean()
    clear = heard.spoken & (level > max(level.max() / 3000, 20 * noise))
    if not around(clear, 4).all(axis=1).any():  # clicks do not last
        return False
    bands = np.log(heard.power[clear] @ warped_filters() + 0.03 * level[clear, None])
    outlines = around(cepstra(bands, kept=5)[:, 1:], 2).mean(axis=1)
    return bool(np.sqrt(outlines.var(axis=0).sum()) > 0.2)


def _nonzero(level: Floats) -> Flags:
    """A recorder may begin with exact zeros, which say nothing about the room."""
    return level > 1e-9 * level.max()


def _level(power: Floats) -> Floats:
    """The power of each frame. The median of five neighbors passes over clicks."""
    return np.sort(around((power @ warped_filters()).mean(axis=1), 2), axis=1)[:, 2]


def _foreground(level: Floats) -> Flags:
    """The frames near a syllable: near something that rises above a level that lasts."""
    reach = _STEADY_FRAMES // 2
    lasting = around(around(level, reach).min(axis=1), reach).max(axis=1)
    syllables = level > np.clip(_RISE * lasting, FAINTEST * level.max(), 0.4 * level.max())
    return around(syllables, SHORT_NOISE).sum(axis=1) > 0


def _quietest(level: Floats) -> Flags:
    """The room, in a recording too short for any level to last but too long to be all word."""
    levels = np.sort(level[_nonzero(level)])
    if len(levels) < _LONGEST_WORD or levels[PAUSE] > levels[-1] / 10:
        return np.zeros(len(level), dtype=bool)
    return _nonzero(level) & (level <= 1.5 * levels[PAUSE])


def _stretches(flags: Flags) -> list[slice]:
    """The runs of flagged frames, joined across gaps that are shorter than a pause."""
    frames = np.flatnonzero(flags)
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > PAUSE) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]
