"""Train a report model. The scoring code does not import this package."""

from nightchart.reports.training.pipeline import TrainingResult, train

__all__ = ["TrainingResult", "train"]
