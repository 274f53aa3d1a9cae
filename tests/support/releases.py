"""Access to the frozen databases, model files and manual examples of each release."""

import re
from pathlib import Path

from nightchart.modelfile import ModelFile

RELEASES_DIRECTORY = Path(__file__).parents[1] / "compatibility/releases"
RELEASES = sorted(path.name for path in RELEASES_DIRECTORY.iterdir())


def restore_database(deployment, release):
    """Load the release's dump, and fill its model rows from the release's model files."""
    directory = RELEASES_DIRECTORY / release
    deployment.execute_sql((directory / "database.sql").read_text(encoding="utf-8"))
    for path in directory.glob("*.zip"):
        statement = "UPDATE nightchart.models SET content = %s WHERE version = %s RETURNING 1"
        assert deployment.execute_sql(statement, [path.read_bytes(), ModelFile.load(path).version])


def read_examples(release, page, language):
    """Return the code blocks in `language` of one page of the release's manual."""
    text = (RELEASES_DIRECTORY / release / f"manual/{page}.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
