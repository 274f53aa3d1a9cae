"""Generate a clinic's visits, each with a full-length report. Some patients return every year."""

from dataclasses import replace
from datetime import datetime, timedelta
from random import Random

from nightchart.synthetic.full_length import FullLengthReportGenerator
from nightchart.synthetic.patients import LABELS, SyntheticPatient, draw_patient
from nightchart.synthetic.reports import SyntheticReport, build_report

type Visit = tuple[SyntheticReport, datetime]

VISIT_INTERVAL = timedelta(hours=2)  # Between the latest visits of consecutive patients.
RETURNING_PATIENT_INTERVAL = 3  # Every third patient has earlier visits.
MAX_EARLIER_VISIT_COUNT = 3
MIN_AGE_YEARS = 6


def generate_histories(patient_count: int, seed: int, now: datetime) -> list[list[Visit]]:
    """Return each patient's visits before `now`. Both patients and visits are newest first."""
    random = Random(seed)
    histories: list[list[Visit]] = []
    report_count = 0
    for index in range(patient_count):
        patient = draw_patient(f"P{index + 1:06}", LABELS, random)
        is_returning = index % RETURNING_PATIENT_INTERVAL == 0
        earlier_visit_count = is_returning * min(
            MAX_EARLIER_VISIT_COUNT, patient.age - MIN_AGE_YEARS
        )
        visits: list[Visit] = []
        for years_ago in range(earlier_visit_count + 1):
            visit_time = now - (index + 1) * VISIT_INTERVAL - timedelta(days=365 * years_ago)
            generator = FullLengthReportGenerator(
                _draw_earlier_state(patient, years_ago, random), random, visit_time.date()
            )
            report_count += 1
            report = build_report(f"R{report_count:06}", generator, random)
            if visits:
                report = replace(report, department=visits[0][0].department)
            visits.append((report, visit_time))
        histories.append(visits)
    return histories


def _draw_earlier_state(
    patient: SyntheticPatient, years_ago: int, random: Random
) -> SyntheticPatient:
    min_iq, max_iq = patient.profile.iq_range
    iq = min(max_iq, max(min_iq, patient.iq + random.randint(-3, 3) * years_ago))
    return replace(patient, age=patient.age - years_ago, iq=iq)
