"""The callback through which long-running jobs report progress."""

from collections.abc import Callable

ProgressCallback = Callable[[str, int, int], None]
"""A callback that receives the stage name, the completed step count and the total step count."""


def ignore_progress(stage: str, completed_steps: int, total_steps: int) -> None:
    """Discard a progress update. This is the default `ProgressCallback`."""
