"""Render a Jinja template to a file that only its owner can read."""

import base64
import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nightchart.storage import open_private_file


class InlineScript(NamedTuple):
    source: Markup
    digest: str  # SHA-256 in Base64, by which the page's content security policy allows it.


class TemplateRenderer:
    """A renderer for the templates of `package`, which may extend the templates of `web`."""

    def __init__(self, package: str = "web") -> None:
        self.environment = Environment(
            loader=ChoiceLoader([PackageLoader(package), PackageLoader("web")]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )

    def load_script(self, template_name: str) -> InlineScript:
        source = self.environment.get_template(template_name).render()
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        return InlineScript(Markup(source), digest)

    def write_page(self, path: Path, template_name: str, /, **context: Any) -> None:
        chunks = self.environment.get_template(template_name).generate(context)
        with open_private_file(path) as file:
            file.writelines(chunk.encode() for chunk in chunks)
