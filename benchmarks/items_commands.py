"""Measure the wall time and peak memory of each `items` command, from start to exit."""

from pathlib import Path
from random import Random

import msgspec

from benchmarks.harness import measure_command, start_servers
from nightchart import assets
from nightchart.files import read_table
from tests.support.deployment import Deployment

ITEM_COUNTS = (1, 30, 300)  # One item, a typical questionnaire, and ten times that.


def measure(data_directory: Path) -> str:
    assets.fetch()
    rows = read_table(data_directory / "items.jsonl", ["id", "text", "domain"])
    Random(0).shuffle(rows)
    lines = ["| Command | 1 item | 30 items | 300 items |", "| --- | --- | --- | --- |"]
    with start_servers() as stack, Deployment(stack, stack.home) as deployment:
        paths = [stack.home / f"items-{item_count}.jsonl" for item_count in ITEM_COUNTS]
        for path, item_count in zip(paths, ITEM_COUNTS, strict=True):
            path.write_bytes(msgspec.json.Encoder().encode_lines(rows[:item_count]))
        for command in ("map", "compare", "audit", "evaluate"):
            options = ["--out", stack.home] if command == "audit" else []
            costs = [
                str(measure_command(deployment, "items", command, path, *options)) for path in paths
            ]
            lines.append(f"| `items {command}` | {' | '.join(costs)} |")
    return "\n".join(lines)
