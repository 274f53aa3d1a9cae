"""The `nightchart` command, with a fault-injecting model and breakpoints that a test can enable.

Flag files in `FLAG_DIRECTORY` control it. A flag named after a breakpoint suspends the next process
that reaches the breakpoint, so that a fault is injected at an exact point in a batch.
"""

import ctypes
import faulthandler
import logging
import os
import signal
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

from billiard.queues import _SimpleQueue
from billiard.sharedctypes import Synchronized

import cli.main
import db.connection
import workers.local_workers
import workers.models

LAUNCHER_COMMAND = [sys.executable, "-P", __file__]
FLAG_DIRECTORY = Path("flags")
SCORING_DELAY_SECONDS = 0.1  # Per report.
STACK_DUMP_SIGNAL = signal.SIGURG  # Ignored by default, so harmless without a handler.

# A process suspends after the statement containing the fragment, with its transaction open.
SQL_BREAKPOINTS = {
    "claim": "INSERT INTO nightchart.batches",
    "begin": "SET is_scoring = true",
    "commit": "commit_seconds = ",
    "discovery": "INSERT INTO nightchart.runs",
}
BATCH_BREAKPOINTS = ("claim", "begin", "scoring", "copy", "commit")


def suspend_at_breakpoint(breakpoint_name):
    with suppress(FileNotFoundError):
        (FLAG_DIRECTORY / breakpoint_name).rename(FLAG_DIRECTORY / f"suspended.{os.getpid()}")
        os.kill(os.getpid(), signal.SIGSTOP)


class BreakpointCursor(db.connection.NamedTupleCursor):
    def execute(self, statement, values=None):
        super().execute(statement, values)
        for breakpoint_name, sql_fragment in SQL_BREAKPOINTS.items():
            if sql_fragment in str(statement):
                suspend_at_breakpoint(breakpoint_name)

    def copy_expert(self, statement, file, size):
        is_results_copy = "nightchart.predictions" in statement
        super().copy_expert(statement, BreakpointReader(file) if is_results_copy else file, size)


class BreakpointReader:
    """A file wrapper that sends part of a COPY before it reaches the "copy" breakpoint."""

    def __init__(self, file):
        self._file = file
        self.readline = file.readline

    def read(self, _):
        if self._file.tell() > 2**14:
            suspend_at_breakpoint("copy")
        return self._file.read(2**13)


def raise_signal_if_flagged(signal_number):
    if (FLAG_DIRECTORY / f"exiting.{os.getpid()}").exists():
        signal.raise_signal(signal_number)


def get_payload_or_exit(queue, get_payload=_SimpleQueue.get_payload):
    raise_signal_if_flagged(signal.SIGTERM)
    return get_payload(queue)


def read_shared_value(shared_value):
    with shared_value.get_lock():
        raise_signal_if_flagged(signal.SIGKILL)
        return shared_value.get_obj().value


def raise_error_with_text(text):
    warnings.warn(text, stacklevel=1)
    logging.getLogger("tokenizer").error("Cannot read %s", text)
    try:
        (text + "\ud800").encode()
    except UnicodeError as error:
        raise ValueError(text) from error


def raise_base_exception(text):
    raise BaseException(text)


# While its flag is enabled, each action runs for any report whose text contains its name.
POISON_ACTIONS = {
    "segfaulting": lambda _: ctypes.string_at(0),
    "raising": raise_error_with_text,
    "panicking": raise_base_exception,
    "hanging": lambda _: time.sleep(3600),
}


_predictions_by_version = {}


class FaultInjectingModel:
    """A real model that scores each text once, since every night scores the same reports."""

    def __init__(self, model_file, build_model=workers.models.build_model):
        self._model = build_model(model_file)
        self._predictions = _predictions_by_version.setdefault(model_file.version, {})

    def score(self, texts):
        suspend_at_breakpoint("scoring")
        for text in texts:
            if (FLAG_DIRECTORY / "slow").exists():
                time.sleep(SCORING_DELAY_SECONDS)
            for name, action in POISON_ACTIONS.items():
                if name in text and (FLAG_DIRECTORY / name).exists():
                    action(text)
        if new_texts := [text for text in texts if text not in self._predictions]:
            self._predictions.update(zip(new_texts, self._model.score(new_texts), strict=True))
        return [self._predictions[text] for text in texts]


def build_skewed_model(model_file):
    # Deferred to keep the model libraries out of the parent process of a worker node.
    from nightchart.reports.linear import LinearClassifier

    LinearClassifier.compute_scores = (
        lambda self, values, compute_scores=LinearClassifier.compute_scores: (
            compute_scores(self, values) + 0.01
        )
    )
    return FaultInjectingModel(model_file)


def main():
    faulthandler.register(STACK_DUMP_SIGNAL, all_threads=False)
    is_skewed = "--skewed" in sys.argv
    sys.argv = [argument for argument in sys.argv if argument != "--skewed"]
    workers.models.build_model = build_skewed_model if is_skewed else FaultInjectingModel
    db.connection.NamedTupleCursor = BreakpointCursor
    # Deliver a time limit's SIGTERM and SIGKILL, each at the point most likely to deadlock.
    _SimpleQueue.get_payload = get_payload_or_exit
    Synchronized.value = Synchronized.value.getter(read_shared_value)
    workers.local_workers.CLI_COMMAND = LAUNCHER_COMMAND
    cli.main.main()


if __name__ == "__main__":
    main()
