"""The recognizer on real voices: python -m benchmarks.speech [--volunteers FOLDER] [--voice FOLDER]

It downloads the Free Spoken Digit Dataset. --volunteers is a copy of Speech Commands, or of a part.
Each --voice folder holds another speaker's digits, in files whose names start with the digit.
"""

import logging
import warnings
from functools import partial
from pathlib import Path

import click
import numpy as np
import soundfile
from hmmlearn.hmm import GMMHMM
from pocketsphinx import Decoder
from python_speech_features import delta, mfcc

from benchmarks.timing import best_time, duration, print_header, print_row, timed
from lessons_core import speech
from lessons_core.speech import training
from tests.speech import volunteers
from tests.speech.rooms import (
    accuracy,
    adapted_accuracy,
    as_a_laptop_records,
    raised,
    string_accuracy,
    trained_on,
)


def peer_training(clips):
    """The same model size and number of EM rounds, on the takes alone, with no augmented copies."""
    k, m = training.STATES, training.COMPONENTS
    for word in sorted({clip.word for clip in clips}):
        cepstra = [mfcc(*soundfile.read(c.path), nfft=256) for c in clips if c.word == word]
        takes = [np.hstack([each, delta(each, 3)]) for each in cepstra]
        model = GMMHMM(k, m, n_iter=2 * training.ROUNDS, tol=-np.inf, random_state=0)
        model.init_params, model.startprob_ = "mcw", np.eye(k)[0]
        chain = 0.7 * np.eye(k) + 0.3 * np.eye(k, k=1)
        model.transmat_ = chain / chain.sum(axis=1, keepdims=True)
        model.fit(np.vstack(takes), [len(take) for take in takes])


def pocketsphinx():
    """Its bundled American English model, with a grammar of the ten digits, on 16 kHz files."""
    decoder = Decoder(lm=None, loglevel="FATAL")
    grammar = f"#JSGF V1.0; grammar digits; public <digit> = {' | '.join(speech.DIGITS)};"
    decoder.add_jsgf_string("digits", grammar)
    decoder.activate_search("digits")

    def answer(path):
        decoder.start_utt()
        decoder.process_raw(soundfile.read(path, dtype="int16")[0].tobytes(), full_utt=True)
        decoder.end_utt()
        return volunteers.Answer(path.parent.name, decoder.hyp().hypstr if decoder.hyp() else "")

    return answer


def on_volunteers(folder):
    paths = volunteers.recordings(folder)
    built_in, with_fsdd = speech.digit_recognizer(real_voices=False), speech.digit_recognizer()
    rivals = {
        "No download": partial(volunteers.answer, built_in),
        "With FSDD": partial(volunteers.answer, with_fsdd),
        "PocketSphinx": pocketsphinx(),
    }
    columns = []
    for name, answer in rivals.items():
        answer(paths[0])  # loads the compiled loops
        seconds, answers = timed(lambda answer=answer: [answer(path) for path in paths])
        scores = {volunteers.DIGITS_RIGHT: volunteers.digits_right(answers)}
        if name != "PocketSphinx":  # which gives no probabilities
            scores = volunteers.scores(answers)
        columns.append({what: f"{share:.1%}" for what, share in scores.items()})
        columns[-1]["Time for a word"] = duration(seconds / len(paths))
    print_header("Volunteers", *rivals)
    for what in columns[0]:
        print_row(what, *(column.get(what, "") for column in columns))


def seconds_of(clips):
    return sum(soundfile.info(clip.path).duration for clip in clips)


def by(speaker, clips):
    return [clip for clip in clips if clip.speaker == speaker]


def on_test_takes(model, test, folders):
    rng = np.random.default_rng(0)
    shares = {
        "Takes 0–4": accuracy(model, test),
        "As a laptop records them": accuracy(model, test, lambda c: as_a_laptop_records(c, rng)),
        "Played 1.2 times as fast": accuracy(model, test, lambda c: raised(c, 1.2)),
        "Strings without pauses": string_accuracy(model, test, 0, 120, rng),
        "Strings with pauses of 0.3 s": string_accuracy(model, test, 0.3, 120, rng),
    }
    for folder in folders:
        paths = sorted(folder.glob("[0-9]*"))
        right = [model.recognize(p).word == speech.DIGITS[int(p.name[0])] for p in paths]
        shares[f"{folder.name}, {len(paths)} recordings"] = np.mean(right)
    return shares


def on_fsdd(voices, model, folders):
    built_in, every = speech.digit_recognizer(real_voices=False), voices.training + voices.test
    trained, ready = (on_test_takes(each, voices.test, folders) for each in (model, built_in))
    print_header("Words right", "`train` on takes 5–49", "`digit_recognizer`, no download")
    for name in trained:
        print_row(name, f"{trained[name]:.1%}", f"{ready[name]:.1%}")

    three = speech.first_takes(voices.training, 3)
    own = [accuracy(trained_on(by(s, three)), by(s, voices.test)) for s in voices.speakers]
    adapted = adapted_accuracy(built_in, voices)
    print_row(
        "Takes 0–4 of one speaker, from 3 takes (`train`) or 1 (`adapt`)",
        f"{np.mean(own):.1%}",
        f"{adapted:.1%}",
    )
    left_out = [
        accuracy(trained_on([clip for clip in every if clip.speaker != s]), by(s, every))
        for s in voices.speakers
    ]
    unseen = [accuracy(built_in, by(s, every)) for s in voices.speakers]
    cells = (f"{np.mean(x):.1%} ({min(x):.0%} to {max(x):.0%})" for x in (left_out, unseen))
    print_row("All takes of a speaker never heard (worst to best)", *cells)


@click.command()
@click.option("--voice", multiple=True, type=click.Path(exists=True, path_type=Path))
@click.option("--volunteers", "folder", envvar=volunteers.VARIABLE, type=click.Path(exists=True))
def main(voice, folder):
    speech.download_fsdd()
    if folder:
        on_volunteers(folder)
    voices = speech.best_voices()
    trained_on(voices.training[:10])  # loads the compiled loops
    ours, model = timed(lambda: trained_on(voices.training))
    on_fsdd(voices, model, voice)

    print_header("Job", "Time")
    word = as_a_laptop_records(voices.test[0], np.random.default_rng(0))
    ten = voices.test[:10]
    string, long = speech.joined(voices.test[:7]), speech.joined(voices.test[:250])
    for name, job in {
        "`recognize`, a laptop's WAV file": lambda: model.recognize(word),
        "`digit_recognizer()`, once it is trained": speech.digit_recognizer,
        "`adapt`, ten takes": lambda: model.adapt(ten, [clip.word for clip in ten]),
        "`transcribe`, 7 digits": lambda: model.transcribe(string),
        f"`transcribe`, {long.seconds:.0f} s without a pause": lambda: model.transcribe(long),
    }.items():
        print_row(name, duration(best_time(job)[0]))
    print_row(
        f"Reading, features and training, {len(voices.training):,} recordings", duration(ours)
    )
    # Each word is trained alone, so two of them show the pace. All ten would take minutes.
    sample = [clip for clip in voices.training if clip.word in ("one", "six")]
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        theirs, _ = timed(lambda: peer_training(sample))
    theirs *= seconds_of(voices.training) / seconds_of(sample)
    peer = f"{duration(theirs)}, {theirs / ours:.1f}×"
    print_row("The same with hmmlearn and python_speech_features", peer)


if __name__ == "__main__":
    main()
