import re
from collections import Counter

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from nightchart.synthetic.patients import ADHD, BOTH, DISABILITY, LABELS, OTHER
from nightchart.synthetic.reports import DEMO_ITEMS, INVALID_TEXTS, generate_reports


@pytest.fixture(scope="module")
def reports():
    return generate_reports(1000, seed=1)


def test_reports_are_determined_by_the_seed(reports):
    assert generate_reports(20, seed=1) == reports[:20]
    assert generate_reports(20, seed=2) != reports[:20]
    assert generate_reports(0, seed=1) == []


def test_reports_are_distinct_and_have_no_template_syntax(reports):
    assert (
        len({report.report_id for report in reports})
        == len({report.text for report in reports})
        == 1000
    )
    for report in reports:
        assert 450 <= len(report.text) <= 2200
        assert not re.search(r"[][{}>]|<\D|^[^|\n]+\|", report.text, re.MULTILINE)
        assert bool(re.search("[가-힣]", report.text)) == (report.language == "ko")


def test_every_label_occurs_in_every_style_of_both_languages(reports):
    assert min(Counter(report.label for report in reports).values()) > 90
    assert 550 < sum(report.language == "ko" for report in reports) < 650
    assert 920 < sum(report.suggested_label == report.label for report in reports) < 980
    styles = {(report.language, report.style) for report in reports}
    assert len(styles) == 11
    assert len({(report.language, report.style, report.label) for report in reports}) == len(
        styles
    ) * len(LABELS)


def test_only_requested_labels_are_generated():
    assert {report.label for report in generate_reports(50, 1, labels=[ADHD, BOTH])} == {ADHD, BOTH}
    with pytest.raises(ValueError, match="labels must be"):
        generate_reports(1, 1, labels=["autism"])


def test_scores_are_stated_in_a_finding_and_agree_with_the_label(reports):
    ranges = {ADHD: (78, 128), DISABILITY: (40, 72), BOTH: (40, 72), OTHER: (71, 128)}
    for report in reports:
        findings = " ".join(report.text[start:end] for start, end in report.findings)
        assert 0.1 < len(findings) / len(report.text) < 0.8
        for score in filter(None, (report.fsiq, report.adaptive_score)):
            assert str(score) in re.findall(r"\d+", findings)
        min_iq, max_iq = ranges[report.label]
        assert report.fsiq is None or min_iq <= report.fsiq <= max_iq
        if report.adaptive_score and report.label != OTHER:
            assert (report.adaptive_score > 70) == (report.label == ADHD)
    assert 10 < sum(report.fsiq is None for report in reports) < 80


def test_repeat_patients_keep_their_label_and_demographics(reports):
    visit_counts = Counter(report.patient_id for report in reports)
    assert max(visit_counts.values()) == 2
    assert 900 < len(visit_counts) < 980
    assert len(
        {(report.patient_id, report.label, report.sex, report.age_years) for report in reports}
    ) == len(visit_counts)


def measure_accuracy(texts, reports):
    features, labels = TfidfVectorizer().fit_transform(texts), [report.label for report in reports]
    model = LogisticRegression(C=10).fit(features[:600], labels[:600])
    return model.score(features[600:], labels[600:])


@pytest.mark.slow
def test_baseline_accuracy_is_high_but_not_perfect(reports):
    assert 0.8 < measure_accuracy([report.text for report in reports], reports) < 0.99


@pytest.mark.slow
def test_accuracy_is_low_without_the_findings(reports):
    def remove_findings(report):
        offsets = [0, *(offset for span in report.findings for offset in span), None]
        return " ".join(
            report.text[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True)
        )

    # The majority baseline is 1/3. Index scores and an earlier IQ carry some signal.
    assert measure_accuracy(map(remove_findings, reports), reports) < 0.5


def test_invalid_texts_contain_no_nul_bytes():
    assert None in INVALID_TEXTS
    assert not any(b"\0" in text.encode() for text in INVALID_TEXTS if text)


def test_items_have_unique_keys_one_duplicate_text_and_one_blank():
    assert len({row[:2] for row in DEMO_ITEMS}) == len(DEMO_ITEMS)
    text_counts = Counter(text for _, _, text in DEMO_ITEMS)
    assert text_counts[""] == 1
    assert len(text_counts) == len(DEMO_ITEMS) - 1
