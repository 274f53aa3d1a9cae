"""Find ratings of one patient that fall on opposite sides of a cut-off."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from nightchart.reports.consistency.patient_records import (
    FlagThresholds,
    PatientFlag,
    PatientReport,
    PatientResponse,
    build_flag,
)
from nightchart.results import PsychometricScore
from nightchart.text.lexicon.instruments import get_construct

_CONSTRUCTS_BY_SCREEN = {
    "hyperactivity_impulsivity": "hyperactivity",
    "total": "adhd",
    "part_a": "adhd",
}


class _Rating(NamedTuple):
    """What one informant says of one construct in one record."""

    construct: str
    informant: str | None
    is_clinical: bool
    rated_on: date | None
    instrument: str
    report_id: str | None
    response_id: str | None
    score: PsychometricScore | None


def iter_disagreement_flags(
    reports: Sequence[PatientReport],
    responses: Sequence[PatientResponse],
    thresholds: FlagThresholds,
) -> Iterator[PatientFlag]:
    """Yield at most one flag for each record, for a rating that opposes an earlier one."""
    ratings = [rating for report in reports for rating in _iter_report_ratings(report)]
    ratings += [rating for response in responses for rating in _iter_response_ratings(response)]
    ratings.sort(key=lambda rating: rating.rated_on or date.min)
    # By construct, then by informant and kind of record: the latest rating so far.
    latest_ratings: dict[str, dict[tuple[str | None, bool], _Rating]] = {}
    flagged_records = set()
    for rating in ratings:
        others = latest_ratings.setdefault(rating.construct, {})
        others[rating.informant, rating.score is None] = rating
        record = rating.report_id, rating.response_id
        for other in others.values():
            if record not in flagged_records and _is_opposed(other, rating, thresholds):
                flagged_records.add(record)
                yield _build_disagreement_flag(other, rating)


def _iter_report_ratings(report: PatientReport) -> Iterator[_Rating]:
    """An informant is clinical if any score of a construct is, and normal only if all are."""
    groups: dict[tuple[str, str], list[PsychometricScore]] = {}
    for score in report.scores:
        construct = get_construct(score.instrument, score.measure)
        if construct and score.informant and score.is_current:
            groups.setdefault((construct, score.informant), []).append(score)
    for (construct, informant), scores in groups.items():
        clinical_scores = [score for score in scores if score.interpretation == "clinical"]
        if clinical_scores or all(score.interpretation == "normal" for score in scores):
            score = (clinical_scores or scores)[0]
            yield _Rating(
                construct,
                informant,
                bool(clinical_scores),
                report.authored_on,
                score.instrument or score.measure,
                report.report_id,
                None,
                score,
            )


def _iter_response_ratings(response: PatientResponse) -> Iterator[_Rating]:
    screens = dict(response.screens)
    if summary := response.symptoms:
        for domain in ("inattention", "hyperactivity_impulsivity"):
            screens.setdefault(domain, getattr(summary, domain).screen)
    for screen, outcome in screens.items():
        if outcome in ("positive", "negative"):
            yield _Rating(
                _CONSTRUCTS_BY_SCREEN.get(screen, screen),
                (response.informant or "").strip().casefold() or None,
                outcome == "positive",
                response.answered_on,
                response.key or screen,
                None,
                response.response_id,
                None,
            )


def _is_opposed(earlier: _Rating, later: _Rating, thresholds: FlagThresholds) -> bool:
    if earlier.is_clinical == later.is_clinical:
        return False
    if earlier.score and later.score:
        # Two reports are two evaluations, so a difference between them is a change over time.
        return earlier.report_id == later.report_id
    if not (earlier.score or later.score or (earlier.informant and later.informant)):
        return False
    if earlier.rated_on is None or later.rated_on is None:
        return True
    return (later.rated_on - earlier.rated_on).days <= thresholds.comparison_days


def _build_disagreement_flag(earlier: _Rating, later: _Rating) -> PatientFlag:
    """The flag belongs to the report, if either rating is a report's."""
    clinical, normal = (earlier, later) if earlier.is_clinical else (later, earlier)
    details: dict[str, str | float] = {
        "construct": later.construct,
        "clinical_informant": clinical.informant or "unknown",
        "clinical_rating": _describe_rating(clinical),
        "normal_informant": normal.informant or "unknown",
        "normal_rating": _describe_rating(normal),
    }
    message = (
        "Ratings of {construct} differ: {clinical_informant} ({clinical_rating}) is in the "
        "clinical range, and {normal_informant} ({normal_rating}) is not"
    ).format_map(details | {"construct": later.construct.replace("_", " ").replace("adhd", "ADHD")})
    if earlier.response_id and later.response_id:
        details["other_response_id"] = earlier.response_id
    quoted = next((rating for rating in (clinical, normal) if rating.score), later)
    flag = build_flag("informant_disagreement", message, details, quoted.score)
    return PatientFlag(flag, quoted.report_id, later.response_id or earlier.response_id)


def _describe_rating(rating: _Rating) -> str:
    return f"{rating.instrument} {rating.score.value:g}" if rating.score else rating.instrument
