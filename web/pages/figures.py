"""Render a Matplotlib figure as inline SVG for an HTML page."""

import io
import warnings
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

# Use as `with matplotlib.rc_context(MATPLOTLIB_STYLE)`. Text is not converted to paths, so that the
# browser's fonts render Korean, and a dollar sign in a label is not parsed as a formula.
MATPLOTLIB_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
}


def render_inline_svg(figure: Figure) -> Markup:
    buffer = io.StringIO()
    with matplotlib.rc_context(MATPLOTLIB_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format="svg", bbox_inches="tight", metadata=_EMPTY_METADATA)
    svg = buffer.getvalue()
    return Markup(svg[svg.index("<svg") :])


_EMPTY_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
