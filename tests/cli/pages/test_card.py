import re
import shutil
from html.parser import HTMLParser

import pytest

from cli.pages.card import format_feature, write_card
from nightchart.reports.training import train

MARKUP = "<script>$a_b$ &amp;"


class ParsedCard(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def multi_classifier_training(three_label_rows):
    markup_rows = [
        row
        | {"label": row["label"].replace("ADHD", MARKUP), "department": MARKUP}
        | {
            "text": row["text"].replace(", ", ", <img src=1> "),
            "sex": ["", row["sex"], "남", "Male"][index % 4],
        }
        for index, row in enumerate(three_label_rows)
    ]
    return train(markup_rows, ["nb", "rf"], trials=1)


@pytest.mark.slow
def test_card_has_every_section_and_escapes_user_text(multi_classifier_training, tmp_path):
    write_card(tmp_path / "card.html", multi_classifier_training)
    page = ParsedCard(tmp_path / "card.html")
    assert page.tags.count("svg") == 5
    assert not {"script", "img", "link"} & set(page.tags)
    assert page.tags.count("mark") > 20
    for expected in (
        MARKUP,
        "청소년",
        f"{multi_classifier_training.selected_model.predictions.accuracy.value:.1%}",
        *("Naive Bayes", "Random forest", "By SHAP", "By permutation importance", "Sensitivity"),
        *("names masked", "A guess from age alone", "under 10", "not given", "Inconsistent"),
        *("Without the impression", "the IQ alone", "the paper's reading", "conflicting_scores"),
        f"under {multi_classifier_training.selected_model.policy.min_probability:.1%}",
    ):
        assert expected in page.text
    assert not {"not:", "other:", "#fsiq"} & set(re.findall(r"#?\w+:?", page.text))
    assert [group.name for group in multi_classifier_training.breakdowns[1].groups] == [
        "male",
        "female",
        "not given",
    ]


def test_features_are_formatted_for_display():
    assert format_feature("#fsiq<70") == "full-scale IQ under 70"
    assert format_feature("#wmi≥85") == "WMI 85 or over"
    assert format_feature("child not:leave not:seat") == "child leave seat (denied)"
    assert format_feature("other:adhd") == "adhd (of someone else)"


@pytest.mark.slow
def test_card_renders_with_many_labels_and_no_optional_columns(training_rows, tmp_path):
    many_label_rows = [
        {"text": row["text"][:300], "label": f"class {index % 20}"}
        for index, row in enumerate(training_rows)
    ]
    write_card(tmp_path / "card.html", train(many_label_rows, "nb", trials=1, demo=True))
    text = ParsedCard(tmp_path / "card.html").text
    assert "20 labels" in text
    assert "A demo model" in text
    assert "not clearly better" in text
    assert "For whom it is right" not in text


@pytest.mark.extra
def test_card_makes_no_requests_and_fits_phone_and_print_widths(
    multi_classifier_training, tmp_path
):
    from playwright.sync_api import sync_playwright

    path, requests = tmp_path / "card.html", []
    write_card(path, multi_classifier_training)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": 400, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert "청소년" in page.inner_text("h1")
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 688, "height": 1000})  # A4 width minus the margins.
        assert page.evaluate("document.documentElement.scrollWidth") <= 688
    assert requests == [path.as_uri()]
