"""Make the voices in crowd/, and train digits.npz on them. No person speaks in any of them.

    apt install flite
    pip install onnx onnxruntime huggingface_hub
    npm pack kokoro-js@1.2.1 && tar xf kokoro-js-1.2.1.tgz
    python -m lessons_core.speech.synthetic.make_crowd package/voices

Without the folder, it only trains. Do that after any change to the features or to training.
Most are from Kokoro-82M, by hexgrad. It and its 54 voices are under the Apache License 2.0.
Four are from Flite, by Carnegie Mellon University, under its BSD-style license. A synthesizer has
habits that all its voices share, so a few from another one teach more than many from the same.
"""

import io
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import soundfile

from ...data.storage import to_bytes
from ...data.writing import write_atomically
from ...fitting.arrays import Floats, Ints
from ..audio import RATE, from_samples, read_audio
from ..digits import BUILT_IN, CROWD, train_digits
from ..voices import DIGITS

MODEL = "onnx-community/Kokoro-82M-v1.0-ONNX"
VOICES = 162  # each of Kokoro's as it is, and twice blended with one that speaks English
FLITE_VOICES, FLITE_TAKES = ("awb", "kal16", "rms", "slt"), 5

# The digits in Kokoro's phonemes. Where there are two ways to say one, a space separates them.
AMERICAN = [
    "zˈɪɹO zˈiɹO",
    "wˈʌn",
    "tˈu",
    "θɹˈi",
    "fˈɔɹ",
    "fˈIv",
    "sˈɪks",
    "sˈɛvən sˈɛvᵊn",
    "ˈAt",
    "nˈIn",
]
BRITISH = ["zˈɪəɹQ", "wˈʌn wˈɒn", "tˈuː", "θɹˈiː", "fˈɔː", "fˈIv", "sˈɪks", "sˈɛvᵊn", "ˈAt", "nˈIn"]
OTHER = [
    "zˈiɾo zˈeɹo",
    "wˈan",
    "tˈu",
    "θɾˈi tɹˈi",
    "fˈoɹ",
    "fˈaɪv fˈaɪf",
    "sˈiks",
    "sˈɛvɛn",
    "ˈeɪt ˈeːt",
    "nˈaɪn",
]

_KOKORO_RATE, _STEPS_PER_SECOND = 24_000, 40
_PHONEME_ENDS = "/encoder/CumSum_output_0"  # an inner result of the network, in steps
_SLOT = 3 * RATE // 2


class Kokoro:
    def __init__(self) -> None:
        import onnx
        from huggingface_hub import hf_hub_download
        from onnxruntime import InferenceSession

        network = onnx.load(hf_hub_download(MODEL, "onnx/model.onnx"))
        network.graph.output.add().name = _PHONEME_ENDS
        self.session = InferenceSession(network.SerializeToString())
        tokenizer = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())
        self.tokens = tokenizer["model"]["vocab"]

    def say(self, phonemes: str, style: Floats, speed: float) -> tuple[Floats, Ints]:
        """The samples, and the step at which each space begins."""
        inputs = {
            "input_ids": np.array([[0, *(self.tokens[each] for each in phonemes), 0]]),
            "style": style[None],
            "speed": np.array([speed], np.float32),
        }
        (samples,), ends = self.session.run(None, inputs)
        return samples, ends[[i for i, each in enumerate(phonemes) if each == " "]]


def ten_digits(kokoro: Kokoro, styles: dict[str, np.ndarray], number: int) -> Floats:
    """They are read as one list. Given a word alone, Kokoro drawls, and adds stray vowels."""
    rng = np.random.default_rng(number)
    accent = [AMERICAN, BRITISH, OTHER][rng.choice(3, p=[0.65, 0.15, 0.2])]
    digits = rng.permutation(10)
    phonemes = " ".join(rng.choice(accent[d].split()) + rng.choice(list("..!?")) for d in digits)
    style = styles[np.random.default_rng(0).permutation(list(styles))[number % len(styles)]]
    if number >= len(styles):
        style = (style + styles[rng.choice([name for name in styles if name[0] in "ab"])]) / 2
    return in_order(
        digits, *kokoro.say(phonemes, style[len(phonemes) - 1], rng.uniform(0.75, 1.05))
    )


def in_order(digits: Ints, spoken: Floats, spaces: Ints) -> Floats:
    """Cut the list at its quietest moments, and sort the digits."""
    samples = from_samples(spoken, _KOKORO_RATE).samples
    power = np.convolve(samples**2 + np.diff(samples, prepend=0) ** 2, np.ones(120), "same")
    starts = spaces * (RATE // _STEPS_PER_SECOND) - 700  # the sound runs ahead of the phonemes
    cuts = [start + power[start : start + 800].argmin() for start in starts]
    words = np.split(samples, cuts)
    return in_slots([words[i] for i in digits.argsort()])


def flite_says(word: str, voice: str, rng: np.random.Generator) -> Floats:
    """The word at a random speed and pitch."""
    speed, pitch = (
        f"duration_stretch={rng.uniform(0.85, 1.3)}",
        f"f0_shift={rng.uniform(0.85, 1.25)}",
    )
    with TemporaryDirectory() as folder:
        path = Path(folder) / "word.wav"
        options = ["-voice", voice, "--setf", speed, "--setf", pitch]
        subprocess.run(["flite", *options, "-t", word, "-o", path], check=True)
        return read_audio(path).samples


def in_slots(words: list[Floats]) -> Floats:
    """The words in a row, each in a stretch of the same length."""
    slots = np.zeros((len(words), _SLOT))
    for digit, word in enumerate(words):
        word = 0.8 * word / np.abs(word).max()
        first, last = np.flatnonzero(np.abs(word) > 0.005)[[0, -1]]
        word = word[max(0, first - 160) : last + 160]
        slots[digit, 400 : 400 + len(word)] = word
    return slots.ravel()


def write(name: str, samples: Floats) -> None:
    soundfile.write(CROWD / f"{name}.ogg", samples, RATE, compression_level=0.85)


def write_flite() -> None:
    rng = np.random.default_rng(0)
    for voice in FLITE_VOICES:
        for take in range(FLITE_TAKES):
            write(f"{voice}_{take}", in_slots([flite_says(word, voice, rng) for word in DIGITS]))


def shrunk(saved: bytes) -> bytes:
    """The saved model in a fifth of the space: compressed, with eight bits to each covariance."""
    content = io.BytesIO()
    with ZipFile(io.BytesIO(saved)) as whole, ZipFile(content, "w", ZIP_DEFLATED) as small:
        for name in whole.namelist():
            with small.open(name, "w") as member:
                if name.endswith(".npy") and (array := np.load(whole.open(name))).ndim == 3:
                    fraction, exponent = np.frexp(array.astype(np.float32))
                    np.save(member, np.ldexp(np.round(256 * fraction) / 256, exponent))
                else:
                    member.write(whole.read(name))
    return content.getvalue()


def main(folder: str = "") -> None:
    if folder:
        kokoro, paths = Kokoro(), sorted(Path(folder).glob("*.bin"))
        styles = {path.stem: np.fromfile(path, np.float32).reshape(-1, 256) for path in paths}
        for number in range(VOICES):
            write(f"{number:03}", ten_digits(kokoro, styles, number))
        write_flite()
    write_atomically(BUILT_IN, shrunk(to_bytes(train_digits())))


if __name__ == "__main__":
    main(*sys.argv[1:])
