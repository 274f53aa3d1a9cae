"""Public data sets, the models trained on them, and Markdown table formatting."""

import json
import lzma
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from statistics import median

from benchmarks.plain import PlainPipeline
from nightchart.modelfile import ModelFile
from nightchart.reports.training import train

DatasetRows = list[dict[str, str]]

TRAINING_SIZE = 1180  # The size of the paper's training set.
TRIAL_COUNT = 2


def read_dataset(data_directory: Path, name: str) -> DatasetRows:
    [path] = data_directory.glob(f"{name}.jsonl*")
    content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def write_dataset(path: Path, rows: DatasetRows) -> Path:
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@dataclass
class DatasetSplit:
    """A data set split into its first `TRAINING_SIZE` rows and the remaining test texts."""

    training_rows: DatasetRows
    test_texts: list[str]
    is_korean: bool

    @cached_property
    def model(self) -> ModelFile:
        """The model of `train --classifier lr --trials 2`."""
        return train(self.training_rows, "lr", trials=TRIAL_COUNT).file

    @cached_property
    def baseline(self) -> PlainPipeline:
        texts, labels = ([row[field] for row in self.training_rows] for field in ("text", "label"))
        return PlainPipeline(texts, labels, self.is_korean)


@cache
def load_split(data_directory: Path, name: str) -> DatasetSplit:
    rows = read_dataset(data_directory, name)
    test_texts = [row["text"] for row in rows[TRAINING_SIZE:]]
    return DatasetSplit(rows[:TRAINING_SIZE], test_texts, name.startswith("ko"))


def format_speedup(
    baseline_seconds: Sequence[float], measured_seconds: Sequence[float], digits: int = 1
) -> str:
    """Format the median and range of the ratios `baseline_seconds[i] / measured_seconds[i]`."""
    ratios = [
        baseline / measured
        for baseline, measured in zip(baseline_seconds, measured_seconds, strict=True)
    ]
    median_ratio, min_ratio, max_ratio = (
        f"{statistic(ratios):.{digits}f}" for statistic in (median, min, max)
    )
    return f"**{median_ratio}x** ({min_ratio} to {max_ratio})"


def format_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def format_column_table(headings: Sequence[str], columns: Sequence[Mapping[str, object]]) -> str:
    """Format a Markdown table from `columns`, each of which maps the same row names to cells."""
    return format_table(
        headings, ([row, *(column[row] for column in columns)] for row in columns[0])
    )
