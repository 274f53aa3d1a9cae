"""Run the benchmarks and rewrite their tables in docs/benchmarks.md.

python -m benchmarks DATA_DIRECTORY [NAME ...]
"""

import re
import sys
from importlib import import_module
from pathlib import Path

BENCHMARKS_PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
# Each table in the page is delimited by two HTML comments that name its benchmark module.
_OPENING_MARKER_PATTERN = re.compile(r"<!-- (\w+) -->")


def main(data_directory: str = "", *names: str) -> None:
    available_names = _OPENING_MARKER_PATTERN.findall(BENCHMARKS_PAGE.read_text())
    if (
        not data_directory
        or not Path(data_directory).is_dir()
        or not set(names) <= set(available_names)
    ):
        sys.exit(f"{__doc__}\nThe names are {', '.join(available_names)}.")
    for name in names or available_names:
        tables = import_module(f"benchmarks.{name}").measure(Path(data_directory))
        print(tables, end="\n\n", flush=True)
        prefix, opening_marker, remainder = BENCHMARKS_PAGE.read_text().partition(
            f"<!-- {name} -->"
        )
        _, closing_marker, suffix = remainder.partition(f"<!-- /{name} -->")
        BENCHMARKS_PAGE.write_text(f"{prefix}{opening_marker}\n{tables}\n{closing_marker}{suffix}")


main(*sys.argv[1:])
