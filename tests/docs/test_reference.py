"""The pages in docs/reference match the product, and the manual's links resolve."""

import re
import tomllib

from pydantic import BaseModel

from config.mapping import ReportsMapping
from config.settings import Settings
from tests.docs.command_reference import COMMAND_REFERENCE_PATH, render_command_reference
from tests.support.manual import DOCS_DIRECTORY, get_code_blocks, read_page
from tests.support.operations import REPOSITORY_ROOT


def iterate_setting_names(model):
    for name, field in model.model_fields.items():
        yield field.alias or name
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from iterate_setting_names(field.annotation)


def test_command_reference_is_current():
    assert COMMAND_REFERENCE_PATH.read_text("utf-8") == render_command_reference(), (
        "Run `python -m tests.docs.command_reference`."
    )


def test_every_setting_is_documented():
    pattern = r"`\[?(\w+)\]?`|^(?:# )?(\w+) =|^\[reports\.(\w+)\]"
    matches = re.findall(pattern, read_page("reference/settings"), re.MULTILINE)
    assert set(iterate_setting_names(Settings)) - set(map("".join, matches)) == set()


def test_source_example_shows_the_defaults():
    [example] = get_code_blocks("reference/settings", "toml", "Source")
    mapping = ReportsMapping(**tomllib.loads(example)["reports"])
    assert mapping.model_dump() == ReportsMapping().model_dump()


def test_every_view_and_column_is_documented(empty_deployment):
    text = read_page("reference/views") + read_page("reference/facts")
    rows = empty_deployment.initialize().execute_sql("""
        SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = 'nightchart' AND table_name ~ '^current_|^access_log$'
    """)
    assert ("current_predictions", "label") in rows
    assert [row for row in rows if any(f"`{name}`" not in text for name in row)] == []


def test_text_api_example_runs():
    exec(*get_code_blocks("reference/python", "python", "Text"), {})


def test_every_link_resolves_to_file_and_heading():
    for page in [*REPOSITORY_ROOT.glob("*.md"), *DOCS_DIRECTORY.rglob("*.md")]:
        for name, anchor in re.findall(r'(?:\]\(|src=")([^)#"]*)#?([^)"]*)', page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub("[`,.:']", "", heading).lower().replace(" ", "-") for heading in headings
                ], (page.name, name)
