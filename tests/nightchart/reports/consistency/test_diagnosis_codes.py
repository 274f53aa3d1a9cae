import pytest

from nightchart.reports.consistency.diagnosis_codes import normalize_code


@pytest.mark.parametrize(
    "value", ["F90", "f90.0", "F900", "S72.001A", "314.01", "31401", "V62.89", "6A05.2", "G30.0†"]
)
def test_code_is_accepted(value):
    assert normalize_code(f" {value} ") == value.lower().rstrip("†")


@pytest.mark.parametrize("value", ["", "ADHD", "F90, F70", "F9", "406506008", "주의력결핍"])
def test_other_value_is_rejected(value):
    assert normalize_code(value) is None
