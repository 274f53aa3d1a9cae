import textwrap
import unicodedata
from dataclasses import replace
from functools import cache
from itertools import pairwise

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightchart.errors import ModelError
from nightchart.modelfile import ModelFile
from nightchart.reports.abstention import REASON_DESCRIPTIONS
from nightchart.reports.chunking import MAX_TEXT_CHARACTERS
from nightchart.reports.model import ReportModel
from nightchart.synthetic.patients import ADHD, DISABILITY
from nightchart.synthetic.reports import INVALID_TEXTS

pytestmark = pytest.mark.slow

CLASSIFIERS = ["nb", "lr", "rf", "xgb", "lgbm"]
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


@pytest.fixture(scope="module")
def load_model(train_cached):
    return cache(lambda classifier: ReportModel(train_cached(classifier).file))


@pytest.fixture(scope="module")
def model(load_model):
    return load_model("lr")


@pytest.fixture(scope="module")
def held_out_predictions(model, held_out_reports):
    return model.score([report.text for report in held_out_reports])


def wrap_line(line):
    is_table_row = "\t" in line or "|" in line or "   " in line
    return line if is_table_row else textwrap.fill(line, 60, break_on_hyphens=False)


TEXT_TRANSFORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "wrapped": lambda text: "\n".join(map(wrap_line, text.split("\n"))),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "full width": lambda text: text.translate(FULL_WIDTH),
    "upper case": str.upper,
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "zero-width spaces": "\u200b".join,
    "BOM": "\ufeff{}".format,
    "emoji": lambda text: "👩‍⚕️ … " + text.replace(", ", ", 😀 … "),
}


def assert_valid_quotes(text, prediction):
    for quote in prediction.evidence:
        assert text[quote.start_char : quote.end_char] == quote.quote
        assert text[quote.sentence_start : quote.sentence_end] == quote.sentence
        assert quote.sentence_start <= quote.start_char < quote.end_char <= quote.sentence_end
        assert len(quote.sentence) <= max(500, len(quote.quote))
    spans = sorted((quote.sentence_start, quote.sentence_end) for quote in prediction.evidence)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    assert [quote.rank for quote in prediction.evidence] == list(range(1, len(spans) + 1))
    assert len(spans) <= 10


def test_held_out_reports_are_mostly_labeled_correctly(held_out_predictions, held_out_reports):
    correct_flags = [
        prediction.label == report.label
        for prediction, report in zip(held_out_predictions, held_out_reports, strict=True)
        if prediction.label
    ]
    assert len(correct_flags) > 0.7 * len(held_out_reports)
    assert sum(correct_flags) > 0.9 * len(correct_flags)


@pytest.mark.parametrize("transform_name", TEXT_TRANSFORMS)
def test_reformatting_preserves_probabilities_and_exact_offsets(
    model, held_out_reports, held_out_predictions, transform_name
):
    texts = [report.text for report in held_out_reports]
    transformed_texts = list(map(TEXT_TRANSFORMS[transform_name], texts))
    for text, expected, actual in zip(
        transformed_texts, held_out_predictions, model.score(transformed_texts), strict=True
    ):
        assert (actual.state, actual.probabilities) == (expected.state, expected.probabilities)
        assert actual.evidence
        assert_valid_quotes(text, actual)


@pytest.mark.parametrize("label_count", [2, 3])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_quoted_and_unquoted_contributions_sum_to_the_margin(
    train_cached, held_out_reports, classifier, label_count
):
    model = ReportModel(ModelFile.from_bytes(train_cached(classifier, label_count).file.to_bytes()))
    texts = [report.text for report in held_out_reports]
    predictions = model.score(texts)
    assert sum(bool(prediction.evidence) for prediction in predictions) > 50
    for text, result, scores in zip(
        texts, predictions, model.compute_uncalibrated_scores(texts), strict=True
    ):
        # These labels differ in their diagnoses, so each is a rival of the top one.
        top, *rivals = sorted(scores, key=scores.get, reverse=True)
        margin = scores[top] - sum(map(scores.get, rivals)) / len(rivals)
        quoted_total = sum(quote.contribution for quote in result.evidence)
        assert quoted_total + result.unquoted == pytest.approx(margin)
        assert max(result.probabilities, key=result.probabilities.get) == top
        assert sum(result.probabilities.values()) == pytest.approx(1)
        assert result.label == (top if result.state == "scored" else None)
        for quote in result.evidence:
            assert quote.supports in ([top] if quote.contribution > 0 else rivals)
            assert quote.quote in quote.sentence
        assert_valid_quotes(text, result)


@pytest.mark.parametrize("classifier", ["lr", "xgb"])
def test_predictions_are_independent_of_batch_order_and_token_cache(
    train_cached, held_out_reports, classifier, monkeypatch
):
    file = train_cached(classifier).file
    texts = [*INVALID_TEXTS, *(report.text for report in held_out_reports)]
    expected = ReportModel(file).score(texts)
    warm_model = ReportModel(file)
    warm_model.warm_up()
    assert warm_model.score(texts[::-1])[::-1] == expected
    assert [warm_model.score([text])[0] for text in texts[::8]] == expected[::8]
    monkeypatch.setattr("nightchart.reports.token_cache.MAX_CACHED_WORDS", 50)
    assert [warm_model.score([text])[0] for text in texts[1::8]] == expected[1::8]


@pytest.mark.parametrize("classifier", ["lr", "lgbm"])
@pytest.mark.parametrize(
    ("text", "state", "reason"),
    [
        (None, "skipped", "empty"),
        (" \r\n\t", "skipped", "empty"),
        ("별첨 참조", "skipped", "too_short"),
        ("2024 03 11 15 98 102 77 81 90 64", "skipped", "too_short"),
        ("\0\ud800\u200b", "skipped", "too_short"),
        pytest.param("산만 " * MAX_TEXT_CHARACTERS, "skipped", "too_long", id="long"),
        (
            "Ребёнок часто отвлекается на уроках и не может долго сидеть",
            "needs_review",
            "unrecognised",
        ),
        (INVALID_TEXTS[-2], "needs_review", "unrecognised"),
        (INVALID_TEXTS[-1], "needs_review", "unrecognised"),
    ],
)
def test_unscorable_text_has_a_reason_and_no_prediction(
    load_model, classifier, text, state, reason
):
    [prediction] = load_model(classifier).score([text])
    assert (prediction.state, prediction.reason) == (state, reason)
    assert (prediction.label, prediction.probabilities, prediction.evidence) == (None, None, [])


def test_known_words_in_unusual_order_are_unfamiliar(model, held_out_reports):
    [prediction] = model.score([" ".join(sorted(held_out_reports[0].text.split()))])
    assert (prediction.state, prediction.reason, prediction.label) == (
        "needs_review",
        "unfamiliar",
        None,
    )
    assert prediction.probabilities
    assert prediction.evidence


def test_report_with_evidence_for_both_labels_is_unsure(model, held_out_reports):
    texts = [
        first.text + second.text
        for first, second in pairwise(held_out_reports)
        if first.label != second.label
    ]
    abstentions = [prediction for prediction in model.score(texts) if prediction.label is None]
    assert len(abstentions) > len(texts) / 2
    assert "unsure" in {prediction.reason for prediction in abstentions}
    assert all(prediction.evidence for prediction in abstentions)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 600), st.text(st.characters(), max_size=20)), max_size=6))
def test_arbitrary_inserted_characters_give_valid_predictions(model, held_out_reports, insertions):
    text = held_out_reports[1].text
    for offset, noise in insertions:
        text = text[:offset] + noise + text[offset:]
    texts = [text, *(noise for _, noise in insertions)]
    for input_text, prediction in zip(texts, model.score(texts), strict=True):
        assert (prediction.state == "scored") == (prediction.reason not in REASON_DESCRIPTIONS)
        assert all(
            0 <= probability <= 1 for probability in (prediction.probabilities or {}).values()
        )
        assert_valid_quotes(input_text, prediction)


def test_report_at_the_size_limit_is_scored(model, held_out_reports):
    text = (held_out_reports[0].text * 2000)[:MAX_TEXT_CHARACTERS]
    [prediction] = model.score([text])
    assert msgspec.json.decode(msgspec.json.encode(prediction))["evidence"]
    assert_valid_quotes(text, prediction)


def test_item_model_is_rejected():
    with pytest.raises(ModelError, match="for items, not reports"):
        ReportModel(ModelFile("items", {}, {}))


@pytest.mark.parametrize("name", ["weights", "scale", "bias"])
def test_model_that_fails_its_probes_is_rejected(train_cached, name):
    file = train_cached("lr").file
    with pytest.raises(ModelError, match="does not give the scores here"):
        ReportModel(replace(file, arrays=file.arrays | {name: file.arrays[name][::-1]}))


def test_model_with_missing_arrays_is_rejected(train_cached):
    with pytest.raises(ModelError, match="train it again"):
        ReportModel(replace(train_cached("lr").file, arrays={}))


def test_different_korean_dictionary_is_detected(train_cached, monkeypatch):
    file = train_cached("lr").file
    monkeypatch.setattr(
        "nightchart.reports.korean.create_mecab_analyzer", lambda: lambda hangul: hangul
    )
    with pytest.raises(ModelError, match="Korean analyzer"):
        ReportModel(file)


NOTICE = "\n".join(
    [
        "This document is confidential and is intended solely for the named recipient.",
        "Any unauthorised disclosure, copying or distribution is prohibited by statute.",
        "본 문서는 의료법 및 개인정보보호법에 따라 보호되며 무단 복제와 배포를 금합니다.",
        "사본 발급은 원무과 창구에서 신분증과 위임장을 제출한 뒤에 가능합니다.",
    ]
    * 3
)


@pytest.mark.parametrize("layout", ["{0}\n\n{1}", "{1}\n\n{0}"])
def test_a_new_header_or_footer_changes_no_label(
    model, held_out_reports, held_out_predictions, layout
):
    actual_predictions = model.score(
        [layout.format(NOTICE, report.text) for report in held_out_reports]
    )
    unchanged_flags = [
        actual.label == expected.label
        for expected, actual in zip(held_out_predictions, actual_predictions, strict=True)
        if expected.label
    ]
    assert sum(unchanged_flags) >= 0.95 * len(unchanged_flags)


def test_boilerplate_does_not_make_foreign_text_familiar(model, held_out_reports):
    [prediction] = model.score(
        [f"{held_out_reports[0].text[:120]}\n\n{INVALID_TEXTS[-1]}\n\n{NOTICE}"]
    )
    assert prediction.reason in ("unfamiliar", "unrecognised")


@pytest.mark.parametrize(
    "sentences",
    [
        [
            "He fidgets and leaves his seat.",
            "He never fidgets or leaves his seat.",
            "His brother fidgets and leaves his seat.",
        ],
        ["산만함(+)", "산만함(-)"],
        ["Full Scale IQ was 55.", "Full Scale IQ was 105."],
    ],
)
def test_negation_experiencer_and_test_scores_change_the_margin(model, sentences):
    margins = [
        scores[ADHD] - scores[DISABILITY] for scores in model.compute_uncalibrated_scores(sentences)
    ]
    assert len(set(margins)) == len(margins)
    assert margins[-1 if "IQ" in sentences[0] else 0] == max(margins)


def test_facts_do_not_depend_on_the_model(model):
    [prediction] = model.score(["FSIQ 68"])
    assert (prediction.reason, prediction.fsiq, prediction.scores[0].quote) == (
        "too_short",
        68,
        "FSIQ 68",
    )
