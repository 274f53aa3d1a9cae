"""The settings under `[flags]`: the thresholds at which flags are raised."""

from pydantic import Field

from config.mapping import SettingsSection
from nightchart.reports.consistency.patient_records import FlagThresholds

_DEFAULTS = FlagThresholds()


class FlagSettings(SettingsSection):
    """The fields of `FlagThresholds`, with their valid ranges."""

    low_score: float = Field(default=_DEFAULTS.low_score, ge=20, le=160)
    score_decline: float = Field(default=_DEFAULTS.score_decline, gt=0, le=160)
    child_symptom_count: int = Field(default=_DEFAULTS.child_symptom_count, ge=1, le=9)
    adult_symptom_count: int = Field(default=_DEFAULTS.adult_symptom_count, ge=1, le=9)
    comparison_days: int = Field(default=_DEFAULTS.comparison_days, ge=0)

    def to_thresholds(self) -> FlagThresholds:
        return FlagThresholds(**dict(self))
