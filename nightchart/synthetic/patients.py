"""Generate synthetic patients, and test scores that are consistent with their conditions."""

from collections.abc import Collection
from dataclasses import dataclass
from random import Random

ADHD, DISABILITY, BOTH, OTHER = "ADHD", "intellectual disability", "both", "other"
LABELS = (ADHD, DISABILITY, BOTH, OTHER)
INDEX_SCORE_NAMES = ("VCI", "VSI", "FRI", "WMI", "PSI")


@dataclass(frozen=True)
class PatientProfile:
    """A combination of conditions. `misdiagnosis` is what a report may wrongly conclude."""

    sampling_weight: int
    conditions: tuple[str, ...]
    iq_range: tuple[int, int]
    misdiagnosis: tuple[str, ...]


_PROFILES = (
    PatientProfile(27, ("adhd",), (78, 128), ("anxiety",)),
    PatientProfile(3, ("adhd", "anxiety"), (80, 124), ("anxiety",)),
    PatientProfile(2, ("adhd", "learning"), (85, 115), ("learning",)),
    PatientProfile(22, ("disability",), (40, 72), ("disability", "adhd")),
    PatientProfile(2, ("disability", "autism"), (40, 68), ("disability", "adhd")),
    PatientProfile(12, ("disability", "adhd"), (45, 72), ("disability",)),
    PatientProfile(7, ("typical",), (86, 126), ("adhd",)),
    PatientProfile(7, ("borderline",), (71, 84), ("adhd",)),
    PatientProfile(6, ("autism",), (80, 124), ("adhd",)),
    PatientProfile(5, ("depression",), (85, 122), ("adhd",)),
    PatientProfile(5, ("anxiety",), (85, 124), ("adhd",)),
    PatientProfile(2, ("learning",), (88, 118), ("adhd",)),
)


@dataclass(frozen=True)
class SyntheticPatient:
    patient_id: str
    profile: PatientProfile
    is_hyperactive: bool
    iq: int
    age: int
    sex: str
    language: str


def get_label(conditions: Collection[str]) -> str:
    if "disability" in conditions:
        return BOTH if "adhd" in conditions else DISABILITY
    return ADHD if "adhd" in conditions else OTHER


def draw_patient(patient_id: str, labels: Collection[str], random: Random) -> SyntheticPatient:
    """Draw a patient with one of `labels`.

    Age, sex and language are independent of the label, so that they cannot predict it.
    """
    profiles = [profile for profile in _PROFILES if get_label(profile.conditions) in labels]
    [profile] = random.choices(profiles, [profile.sampling_weight for profile in profiles])
    # Most intellectual disability is mild.
    mode = 64 if "disability" in profile.conditions else None
    min_iq, max_iq = profile.iq_range
    return SyntheticPatient(
        patient_id=patient_id,
        profile=profile,
        is_hyperactive="adhd" in profile.conditions and random.random() < 0.7,
        iq=round(random.triangular(min_iq, max_iq, mode)),
        age=int(random.triangular(6, 17, 9)),
        sex="M" if random.random() < 0.66 else "F",
        language="ko" if random.random() < 0.6 else "en",
    )


def draw_scores(patient: SyntheticPatient, random: Random) -> dict[str, int]:
    """Draw the index, full-scale and adaptive scores of one visit."""
    conditions, iq = patient.profile.conditions, patient.iq
    # Index scores are closer to 100 than the full-scale IQ, and ADHD lowers WMI and PSI.
    index_mean = iq + (100 - iq) // 8
    adhd_offset = random.randint(0, 5) if "adhd" in conditions else 0
    offsets = (adhd_offset, adhd_offset, adhd_offset, -2 * adhd_offset, -2 * adhd_offset)
    if "disability" in conditions:
        adaptive_score = min(70, iq + random.randint(-7, 9))
    elif "autism" in conditions:
        adaptive_score = random.randint(68, 88)
    else:
        adaptive_score = max(74, (iq + 96) // 2 + random.randint(-9, 7))
    return {
        **{
            name: max(45, index_mean + offset + random.randint(-5, 5))
            for name, offset in zip(INDEX_SCORE_NAMES, offsets, strict=True)
        },
        "fsiq": iq,
        "low": iq - 4,
        "high": iq + 6,
        "adaptive": adaptive_score,
        "earlier_iq": max(40, iq + random.randint(-12, 12)),
    }
