"""Compute an expensive value once per test run, for all xdist processes."""

import os
import pickle

from filelock import FileLock


def get_run_directory(tmp_path_factory):
    """Return a temporary directory that all processes of this run, and no other run, share."""
    base_directory = tmp_path_factory.getbasetemp()
    return base_directory.parent if "PYTEST_XDIST_WORKER" in os.environ else base_directory


def compute_once(tmp_path_factory, name, compute_value):
    """Return `compute_value()`, or a copy of the value that a process stored under `name`."""
    path = get_run_directory(tmp_path_factory) / f"{name}.pickle"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            path.write_bytes(pickle.dumps(compute_value()))
        return pickle.loads(path.read_bytes())
