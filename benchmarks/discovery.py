"""Measure what discovery costs the EMR, and a night in an installation with a large archive.

DISCOVERY_RECORDS sets the size of that archive, and scales the sources of the first table with it.
"""

import os
from pathlib import Path

from benchmarks.data import read_dataset
from benchmarks.discovery_archive import measure_archives
from benchmarks.discovery_emr_cost import measure_emr_cost

FULL_RECORD_COUNT = 10_000_000


def measure(data_directory: Path) -> str:
    record_count = int(os.environ.get("DISCOVERY_RECORDS", FULL_RECORD_COUNT))
    texts = [row["text"] for row in read_dataset(data_directory, "ko_papers")[:1000]]
    scale = min(1, max(0.1, record_count / FULL_RECORD_COUNT))
    return f"{measure_emr_cost(texts, scale)}\n\n{measure_archives(record_count)}"
