"""Access to the manual's pages and their code examples."""

import re
from pathlib import Path

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


def read_page(name, section=None):
    """Return the text of docs/`name`.md, or of its second-level heading `section`."""
    text = (DOCS_DIRECTORY / f"{name}.md").read_text(encoding="utf-8")
    return text.split(f"\n## {section}\n")[1].partition("\n## ")[0] if section else text


def get_code_blocks(name, language, section=None):
    """Return a page's code blocks in `language`. Tests run `sh` blocks, but not `shell` blocks."""
    return re.findall(rf"^```{language}\n(.*?)^```", read_page(name, section), re.S | re.M)
