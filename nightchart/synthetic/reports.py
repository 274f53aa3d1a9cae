"""Generate synthetic psychological reports and questionnaire items, with no real patient data.

Patients resemble a clinic's referrals: they have ADHD, intellectual disability, both or neither.
Some show a sign of a disorder that they do not have, and a few reports reach the wrong conclusion.
"""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from nightchart.synthetic.patients import LABELS, SyntheticPatient, draw_patient, get_label
from nightchart.synthetic.phrase_renderer import PHRASES_DIRECTORY
from nightchart.synthetic.report_generator import ReportGenerator

INVALID_TEXTS: tuple[str | None, ...] = (
    None,
    " \r\n\t ",
    "검사 완료",
    "20240311 0042 7781 15 98 102",
    "별첨 참조",
    # Mojibake: UTF-8 bytes decoded as Latin-1.
    "주의 집중이 어렵고 수업 시간에 자리를 자주 이탈하여 심리평가가 의뢰되었다.".encode().decode(
        "latin-1"
    ),
    "OPERATIVE NOTE. Laparoscopic appendectomy. Under general endotracheal anesthesia the abdomen "
    "was prepped and draped. Pneumoperitoneum was established through an umbilical trocar. The "
    "inflamed appendix was mobilized, the mesoappendix divided with cautery and the base stapled. "
    "Hemostasis was confirmed, the fascia closed with absorbable suture and the specimen sent to "
    "pathology. Estimated blood loss was minimal. Sponge and needle counts were correct.",
)

DEMO_ITEMS: tuple[tuple[str, str, str], ...] = tuple(
    (instrument, item_id, text)
    for instrument, item_id, text in csv.reader(
        (PHRASES_DIRECTORY / "items.csv").read_text(encoding="utf-8").splitlines()[1:]
    )
)

_DEPARTMENTS = (
    "Child psychiatry",
    "Child psychiatry",
    "Pediatrics",
    "Psychiatry",
    "Rehabilitation",
)


@dataclass(frozen=True)
class SyntheticReport:
    """A row of `emr.reports`, with the ground truth of its text.

    `suggested_label` is the report's own conclusion. A score is None if the text does not state
    it. `findings` holds the start and end offsets of each sentence, checklist line or table that
    is evidence for the label.
    """

    report_id: str
    patient_id: str
    text: str
    label: str
    suggested_label: str
    age_years: int
    sex: str
    department: str
    language: str
    fsiq: int | None
    adaptive_score: int | None
    style: str
    findings: tuple[tuple[int, int], ...]
    is_hyperactive: bool


def generate_reports(
    count: int, seed: int, *, labels: Collection[str] = LABELS
) -> list[SyntheticReport]:
    """Generate `count` reports, determined by `seed` and `labels`.

    The reports for a smaller `count` are a prefix of those for a larger one.
    """
    if not labels or not set(labels) <= set(LABELS):
        raise ValueError(f"labels must be a non-empty subset of {LABELS}, not {labels!r}")
    random = Random(seed)
    reports = []
    single_visit_patients: list[SyntheticPatient] = []
    for number in range(1, count + 1):
        if single_visit_patients and random.random() < 0.05:
            patient = single_visit_patients.pop(random.randrange(len(single_visit_patients)))
        else:
            patient = draw_patient(f"P{number:06}", labels, random)
            single_visit_patients.append(patient)
        reports.append(build_report(f"R{number:06}", ReportGenerator(patient, random), random))
    return reports


def build_report(report_id: str, generator: ReportGenerator, random: Random) -> SyntheticReport:
    patient = generator.patient
    # Search from the end: a diagnosis name may also occur earlier, in the family history.
    findings_by_start = {generator.text.rindex(finding): finding for finding in generator.findings}
    return SyntheticReport(
        report_id=report_id,
        patient_id=patient.patient_id,
        text=generator.text,
        label=get_label(patient.profile.conditions),
        suggested_label=get_label(generator.diagnosed_conditions),
        age_years=patient.age,
        sex=patient.sex,
        department=random.choice(_DEPARTMENTS),
        language=patient.language,
        fsiq=generator.scores["fsiq"] if generator.includes_fsiq else None,
        adaptive_score=generator.scores["adaptive"] if generator.includes_adaptive_score else None,
        style=generator.style,
        findings=tuple(
            (start, start + len(findings_by_start[start])) for start in sorted(findings_by_start)
        ),
        is_hyperactive=patient.is_hyperactive,
    )
