"""Test the HTML audit page."""

import re

import pytest

from nightchart.items.audit import audit
from nightchart.items.forms import Item
from web.pages.item_audit import write_audit

pytestmark = pytest.mark.slow

FORM_TEXTS = [
    "Often has difficulty sustaining attention in tasks or play",
    "Has trouble staying focused during lessons",
    "Has trouble staying focused in lessons",
    "Loses pencils and gloves",
    "Talks nonstop",
    "Seems sad",
    "",
]


@pytest.mark.parametrize(
    "texts",
    [
        [""],
        ["Hums"],
        ["Hums"] * 5,
        ["숙제를 미룬다", "물건을 잃어버린다", "약속을 잊는다"],
        FORM_TEXTS,
    ],
)
def test_audit_page_renders_any_form_and_escapes_markup(item_model, tmp_path, texts):
    markup = "<i>$\\x$"
    items = [Item(markup, text and f"{text} &amp;lt;i&amp;gt;") for text in texts]
    write_audit(tmp_path / "page", markup, audit(items, item_model), markup, None)
    page = (tmp_path / "page").read_text(encoding="utf-8")
    assert "&lt;i&gt;$\\x$" in page
    assert "<i>" not in page
    assert not re.search(r"\bnan\b|(?:src|href)=\"http", re.sub(r"base64,[^\"]*", "", page))
