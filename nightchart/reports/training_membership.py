"""Test whether a model was trained on a patient, using salted hashes instead of patient ids."""

import hashlib
import secrets
from collections.abc import Iterable, Mapping
from typing import Any


def build_membership_record(patient_ids: Iterable[str | None]) -> dict[str, Any] | None:
    salt = secrets.token_hex(16)
    digests = {_hash_patient_id(salt, patient_id) for patient_id in patient_ids if patient_id}
    return {"salt": salt, "patients": sorted(digests)} if digests else None


class TrainingPatients:
    """A model's training patients. Empty for format 1, or if training had no patient ids."""

    def __init__(self, record: Mapping[str, Any] | None) -> None:
        self.has_record = record is not None
        self._salt: str = record["salt"] if record else ""
        self._digests = frozenset(record["patients"] if record else ())

    def __contains__(self, patient_id: str | None) -> bool:
        return bool(
            patient_id and _hash_patient_id(self._salt, patient_id.strip()) in self._digests
        )


def _hash_patient_id(salt: str, patient_id: str) -> str:
    return hashlib.sha256((salt + patient_id).encode()).hexdigest()[:16]
