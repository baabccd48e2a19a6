"""Make the synthetic recordings in this folder: python -m lessons_core.speech.synthetic.make

It needs the espeak-ng program. No person speaks in any of these files.
"""

import subprocess
from pathlib import Path

import numpy as np
import soundfile

from ..audio import RATE, read_audio
from ..voices import DIGITS

# Each speaker is one of espeak-ng's accents with one of its voice variants.
SPEAKERS = {
    "low1": "en-us+m3",
    "low2": "en-gb+m1",
    "low3": "en-us+klatt",
    "low4": "en-gb-scotland+m7",
    "high1": "en-us+f2",
    "high2": "en-gb-x-rp+f4",
    "high3": "en-us+Annie",
    "high4": "en-029+f5",
}
TAKES = 5
_LEVELS = 511  # ten bits a sample keep the files small


def say(text: str, voice: str, rng: np.random.Generator) -> np.ndarray:
    """The text at a random speed and pitch, without the silence around it."""
    speed, pitch, tune = rng.integers(125, 200), rng.integers(30, 70), rng.choice(list(".,?!"))
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", str(speed), "-p", str(pitch), "-a", "60"]
    spoken = subprocess.run([*command, text + tune], capture_output=True, check=True)
    samples = read_audio(spoken.stdout).samples
    samples = samples / np.abs(samples).max()
    audible = np.flatnonzero(np.abs(samples) > 0.01)
    return samples[max(0, audible[0] - 160) : audible[-1] + 160]


def main() -> None:
    rng = np.random.default_rng(0)
    for speaker, voice in SPEAKERS.items():
        for digit, word in enumerate(DIGITS):
            for take in range(TAKES):
                samples = np.round(say(word, voice, rng) * _LEVELS).astype(np.int16) * 64
                path = Path(__file__).with_name(f"{digit}_{speaker}_{take}.flac")
                soundfile.write(path, samples, RATE, compression_level=1)


if __name__ == "__main__":
    main()
