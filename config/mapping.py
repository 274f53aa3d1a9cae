"""Settings that map a hospital's tables and columns to reports, items and answers."""

import codecs
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from nightchart.text.documents import Format

NonEmptyStrings = Annotated[list[str], Field(min_length=1)]

FINAL_STATUSES = ["final", "signed", "amended", "corrected"]
WITHDRAWN_STATUSES = ["retracted", "cancelled", "entered-in-error"]


def _normalize_encoding(encoding: str) -> str:
    try:
        codec_name = codecs.lookup(encoding).name
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}; use a Python codec, e.g. cp949") from None
    # Systems that declare EUC-KR write its superset.
    return "cp949" if codec_name == "euc_kr" else codec_name


class SettingsSection(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class ReportColumns(SettingsSection):
    """Column names of the reports table.

    `status` and the later columns are optional: each is used if the table has it, and an empty
    name disables it. `updated_at`, a timestamp or version, is used only if it is named.
    """

    report_id: str = "report_id"
    patient_id: str = "patient_id"
    text: str = "text"
    line: str | None = None
    status: str = "status"
    authored_at: str = "authored_at"
    label: str = "label"
    suggested_label: str = "suggested_label"
    age_years: str = "age_years"
    sex: str = "sex"
    department: str = "department"
    physician: str = "physician"
    updated_at: str | None = None


class ItemColumns(SettingsSection):
    instrument: str = "instrument"
    item_id: str = "item_id"
    text: str = "text"


class SourceMapping(SettingsSection):
    """Settings common to every pool. Subclasses provide defaults for `table` and `columns`."""

    table: str
    columns: SettingsSection
    enabled: bool = True
    schema_name: str = Field(default="emr", alias="schema")
    where: dict[str, NonEmptyStrings] = {}
    format: Format = "text"
    encoding: Annotated[str, AfterValidator(_normalize_encoding)] | None = None


class ReportsMapping(SourceMapping):
    table: str = "reports"
    columns: ReportColumns = Field(default_factory=ReportColumns)
    line_separator: str = "\n"
    require_all_lines: bool = True
    final_statuses: NonEmptyStrings = FINAL_STATUSES
    withdrawn_statuses: list[str] = WITHDRAWN_STATUSES


class ItemsMapping(SourceMapping):
    table: str = "questionnaire_items"
    columns: ItemColumns = Field(default_factory=ItemColumns)


class AnswerColumns(SettingsSection):
    """Column names of the answers table. `informant` and the later columns are optional."""

    response_id: str = "response_id"
    patient_id: str = "patient_id"
    instrument: str = "instrument"
    item_id: str = "item_id"
    value: str = "value"
    informant: str = "informant"
    answered_at: str = "answered_at"
    age_years: str = "age_years"
    status: str = "status"
    department: str = "department"
    physician: str = "physician"
    updated_at: str | None = None


class AnswersMapping(SourceMapping):
    table: str = "questionnaire_answers"
    columns: AnswerColumns = Field(default_factory=AnswerColumns)
    final_statuses: NonEmptyStrings = Field(default=[*FINAL_STATUSES, "completed"])
    amended_statuses: list[str] = ["amended", "corrected"]
    withdrawn_statuses: list[str] = WITHDRAWN_STATUSES


class DiagnosisColumns(SettingsSection):
    """Column names of the diagnoses table. `diagnosed_at` is optional."""

    patient_id: str = "patient_id"
    code: str = "code"
    diagnosed_at: str = "diagnosed_at"


class DiagnosesMapping(SourceMapping):
    table: str = "diagnoses"
    columns: DiagnosisColumns = Field(default_factory=DiagnosisColumns)
