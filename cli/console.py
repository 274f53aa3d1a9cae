"""Terminal output: results go to standard output, and all other messages to standard error."""

import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import IO, TYPE_CHECKING, Any

import msgspec

from nightchart.errors import NightchartError
from nightchart.printable import replace_unprintable
from nightchart.progress import ProgressCallback

if TYPE_CHECKING:  # Rich is slow to import, and a command that prints to a pipe seldom needs it.
    from rich.console import Console
    from rich.text import Text

Row = Mapping[str, Any]

# Matches every UTF-8 control character except tabs and line endings.
_CONTROL_PATTERN = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]")


@cache
def get_console(stderr: bool = False) -> Console:
    from rich.console import Console

    # Markup is disabled so that user-supplied text is printed literally.
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def print_message(message: str, style: str = "") -> None:
    """Print `message` to standard error, in the Rich `style` if that is a terminal."""
    if sys.stderr.isatty():
        get_console(stderr=True).print(message, style=style, soft_wrap=True)
    else:
        print(message, file=sys.stderr)


def print_warnings(warnings: Iterable[str]) -> None:
    """Print `warnings` to standard error, sanitized because they may quote user input."""
    for warning in warnings:
        print_message(replace_unprintable(warning), style="yellow")


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a bar per stage on a terminal, or else prints each stage."""
    if not sys.stderr.isatty():
        print_once = cache(print_message)
        yield lambda stage, completed, total: print_once(f"{stage}...")
        return
    from rich import progress

    columns = (*progress.Progress.get_default_columns()[:2], progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=get_console(stderr=True), redirect_stdout=False
    ) as progress_display:
        get_task_id = cache(progress_display.add_task)
        yield lambda stage, completed, total: progress_display.update(
            get_task_id(stage), completed=completed, total=total
        )


def print_table(headings: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    from rich import box
    from rich.table import Column, Table

    # Wrap long cells, so that an id is never truncated.
    columns = (Column(heading, overflow="fold") for heading in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*map(_format_cell, row))
    get_console().print(table)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def print_results(rows: Iterable[Row], format_row: Callable[[Row], Row] = dict) -> None:
    """Print `rows` as JSON Lines or, on a terminal, as a table of `format_row(row)`."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
    elif table_rows := [format_row(row) for row in rows]:
        print_table(list(table_rows[0]), (row.values() for row in table_rows))


def _format_cell(value: Any) -> Text:
    from rich.text import Text

    if isinstance(value, Text):
        return value
    if isinstance(value, float):
        return Text(f"{value:.3f}")
    return Text("" if value is None else replace_unprintable(str(value)))


class _StdoutFile(io.FileIO):
    """A raw stdout file that converts write errors, except a broken pipe, to NightchartError."""

    has_failed = False

    def write(self, data: Any, /) -> int:
        if self.has_failed:  # Python flushes once more at exit.
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self.has_failed = True
            if isinstance(error, BrokenPipeError):
                raise
            raise NightchartError(
                f"Cannot write to standard output: {error.strerror}. What was written is "
                "incomplete: free some space, or send it elsewhere."
            ) from None


@contextmanager
def wrap_stdout() -> Iterator[None]:
    """Replace `sys.stdout` with a stream that explains write errors, and flush it on exit."""
    if not (original_stdout := sys.stdout):  # The descriptor was closed before startup.
        yield
        return
    sys.stdout = output = io.TextIOWrapper(
        io.BufferedWriter(_StdoutFile(original_stdout.fileno(), "w", closefd=False)),
        original_stdout.encoding,
        original_stdout.errors,
        line_buffering=True,
    )
    try:
        yield
    finally:
        output.flush()


def write_lines(file: IO[bytes], lines: Iterable[bytes]) -> None:
    """Write `lines` to `file`, escaping control characters as in JSON if it is a terminal."""
    if file.isatty():
        lines = (
            _CONTROL_PATTERN.sub(lambda match: b"\\u%04x" % match[0][-1], line) for line in lines
        )
    file.writelines(lines)
    file.flush()
