"""Read the facts and flags of reports. It needs no trained model and no Korean analyzer."""

from collections.abc import Iterator, Sequence

from nightchart.reports.chunking import predict_in_chunks
from nightchart.reports.consistency.flags import DEFAULT_THRESHOLDS, find_report_flags
from nightchart.reports.consistency.patient_records import FlagThresholds, PatientReport
from nightchart.reports.extraction import Facts, extract_facts
from nightchart.results import Prediction
from nightchart.text.context.cues import compile_all_patterns
from nightchart.text.pipeline import annotate_texts

# Synthetic texts that together trigger compilation of most fact-extraction patterns.
WARM_UP_TEXTS = (
    "Results\nIndex\tScore\nVCI\t90\nFSIQ\t88\nOn the WISC-V in 2021 his FSIQ was 85. The results "
    "are not valid.\nTics: no\nImpression\nHis brother has ADHD. He does not meet its criteria.",
    "검사 결과\n지표\t점수\nVCI\t90\nFSIQ\t88\n2021년 K-WISC-V에서 전체 지능은 85였다.\n"
    "결과는 타당하지 않다.\n틱(-)\n진단적 인상\n형은 ADHD 진단을 받았다.\n"
    "아동은 지적장애 기준에 해당하지 않는다.",
)


class FactExtractor:
    """Scores reports like `ReportModel`, with the state `extracted` and no label.

    If `flag_thresholds` is None, a result has only the flags that its text alone raises.
    """

    def __init__(self, flag_thresholds: FlagThresholds | None = DEFAULT_THRESHOLDS) -> None:
        self._flag_thresholds = flag_thresholds

    def score(self, texts: Sequence[str | None]) -> list[Prediction]:
        """Return one result per text. Results are independent of batch size and order."""
        return predict_in_chunks(texts, self._iter_predictions)

    def warm_up(self) -> None:
        """Compile all patterns, so that the first batch is not slower than later ones."""
        compile_all_patterns()
        self.score(WARM_UP_TEXTS)

    def _iter_predictions(self, texts: Sequence[str]) -> Iterator[Prediction]:
        for facts in extract_facts(annotate_texts(texts)):
            yield build_extracted_prediction(facts, self._flag_thresholds)


def build_extracted_prediction(facts: Facts, flag_thresholds: FlagThresholds | None) -> Prediction:
    """Return the result that has `facts` and no label."""
    prediction = Prediction(
        "needs_review" if facts.has_unread_picture else "extracted",
        "unread_picture" if facts.has_unread_picture else None,
        fsiq=facts.fsiq,
        adaptive_score=facts.adaptive_score,
        impression=facts.impression,
        scores=facts.scores,
        diagnoses=facts.diagnoses,
        symptoms=facts.symptoms,
        flags=facts.text_flags,
    )
    if flag_thresholds is not None:
        derive_flags(prediction, flag_thresholds)
    return prediction


def derive_flags(
    prediction: Prediction, thresholds: FlagThresholds, age_years: float | None = None
) -> None:
    """Set `prediction.flags` to those of a patient who has no other record."""
    report = PatientReport(
        age_years=age_years,
        fsiq=prediction.fsiq,
        adaptive_score=prediction.adaptive_score,
        scores=prediction.scores,
        diagnoses=prediction.diagnoses,
        symptoms=prediction.symptoms,
        flags=prediction.flags,
    )
    prediction.flags = find_report_flags(report, thresholds)
