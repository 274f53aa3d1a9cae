"""The model registry. Models are stored in Postgres, so that worker nodes need no shared disk."""

import getpass
import os
import socket
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from config.settings import POOL_NAMES
from db.binary_copy import copy_to_temporary_table
from db.connection import Cursor, fetch_all, fetch_one
from nightchart.errors import NightchartError
from nightchart.reports.training_membership import TrainingPatients

if TYPE_CHECKING:  # Importing it loads NumPy, which `run` and `status` do not need.
    from nightchart.modelfile import ModelFile


class ModelHistory(NamedTuple):
    """A model's training patients and the time of its first promotion."""

    training_patients: TrainingPatients
    first_promoted_at: datetime | None

    def may_have_trained_on(self, patient_id: str | None, authored_at: datetime | None) -> bool:
        """Return whether the model's training data may include this patient or report.

        Without a membership record or a patient id, any report authored before the first promotion
        may be included.
        """
        if self.training_patients.has_record and patient_id:
            return patient_id in self.training_patients
        return bool(authored_at and self.first_promoted_at and authored_at < self.first_promoted_at)


def store_model(cursor: Cursor, model: ModelFile, is_demo: bool = False) -> str:
    """Store `model` if it is new, without activating it, and return its version."""
    if model.demo and not is_demo:
        raise NightchartError(
            "This is a demo model, trained on synthetic reports, and it must not score real ones. "
            "Train one on your own reports with `nightchart train`."
        )
    cursor.execute("LOCK TABLE nightchart.models IN SHARE ROW EXCLUSIVE MODE")
    if not _find_model(cursor, model.version):
        metadata = model.about
        column_types = {
            "summary": "text",
            "content": "bytea",
            "figures": "json",
            "trained_on": "json",
        }
        row = (
            metadata.get("summary", ""),
            model.to_bytes(),
            *map(metadata.get, ["figures", "trained_on"]),
        )
        copy_to_temporary_table(cursor, "new_model", column_types, [row])
        cursor.execute(
            """
            INSERT INTO nightchart.models (version, pool, summary, content, figures, trained_on)
            SELECT %s, %s, * FROM new_model
            ON CONFLICT (version) DO UPDATE  -- Restore a model that was removed.
            SET content = excluded.content, trained_on = excluded.trained_on;
            DROP TABLE new_model
            """,
            [model.version, model.kind],
        )
    return model.version


def promote_model(
    cursor: Cursor,
    version: str,
    reason: str | None = None,
    overridden_objections: str | None = None,
) -> None:
    """Make the stored model `version` the active model of its pool, and record the promotion."""
    cursor.execute("LOCK TABLE nightchart.models IN SHARE ROW EXCLUSIVE MODE")
    pool = _require_model(cursor, version).pool
    cursor.execute(
        """
        UPDATE nightchart.models SET is_active = false WHERE pool = %s AND is_active;
        UPDATE nightchart.models SET is_active = true, promoted_at = now() WHERE version = %s;
        INSERT INTO nightchart.promotions (pool, version, account, reason, overrode) VALUES %s
        """,
        [pool, version, (pool, version, get_os_account(), reason, overridden_objections)],
    )


def remove_model(cursor: Cursor, version: str) -> None:
    """Delete the content of model `version`, unless it is active, in use or has current results.

    A model that was ever promoted keeps its patient digests, which evaluation needs.
    """
    cursor.execute("LOCK TABLE nightchart.models IN SHARE ROW EXCLUSIVE MODE")
    if _require_model(cursor, version).is_active:
        raise NightchartError(f"Model {version} is active. Promote another before removing it.")
    usage_query = """
        SELECT 1 FROM nightchart.claimable_pools WHERE model_version = %(version)s UNION ALL
        SELECT 1 FROM nightchart.batches WHERE model_version = %(version)s AND ended_at IS NULL
    """
    if fetch_one(cursor, usage_query, version=version):
        raise NightchartError(f"A run is using model {version}. Remove it once that has ended.")
    if result_count := _count_current_results(cursor).get(version):
        raise NightchartError(
            f"Model {version} made {result_count:,} current results. Redo them with "
            "`nightchart run --rescore` before removing it."
        )
    cursor.execute(
        """
        UPDATE nightchart.models
        SET content = NULL, trained_on = CASE WHEN promoted_at IS NOT NULL THEN trained_on END
        WHERE version = %s
        """,
        [version],
    )


def was_promoted(cursor: Cursor, version: str) -> bool:
    return _require_model(cursor, version).promoted_at is not None


def load_model_history(cursor: Cursor, version: str) -> ModelHistory:
    query = """
        SELECT (SELECT trained_on FROM nightchart.models WHERE version = %(version)s),
               (SELECT min(promoted_at) FROM nightchart.promotions WHERE version = %(version)s)
    """
    membership_record, first_promoted_at = fetch_one(cursor, query, version=version)
    return ModelHistory(TrainingPatients(membership_record), first_promoted_at)


def get_active_version(cursor: Cursor, pool: str) -> str | None:
    query = "SELECT version FROM nightchart.models WHERE pool = %(pool)s AND is_active"
    row = fetch_one(cursor, query, pool=pool)
    return str(row.version) if row else None


def list_stored_models(cursor: Cursor) -> list[Any]:
    return fetch_all(
        cursor,
        """
        SELECT version, pool, is_active, promoted_at, summary FROM nightchart.models
        ORDER BY array_position(%(pools)s, pool), promoted_at DESC
        """,
        pools=list(POOL_NAMES),
    )


def is_model_loadable(cursor: Cursor, version: str) -> bool:
    query = "SELECT 1 FROM nightchart.models WHERE version = %(version)s AND NOT is_removed"
    return bool(fetch_all(cursor, query, version=version))


def describe_models(cursor: Cursor) -> list[dict[str, Any]]:
    """Return each stored model with its metrics and promotion history, omitting removed models."""
    query = "SELECT version, figures FROM nightchart.models WHERE NOT is_removed"
    metrics_by_version, result_counts = (
        dict(fetch_all(cursor, query)),
        _count_current_results(cursor),
    )
    promotions = fetch_all(
        cursor,
        """
        SELECT version, promoted_at, login, account, reason, overrode FROM nightchart.promotions
        ORDER BY id DESC
        """,
    )
    return [
        model._asdict()
        | {
            "current_results": result_counts.get(model.version, 0),
            "figures": metrics_by_version[model.version],
            "history": [
                promotion._asdict()
                for promotion in promotions
                if promotion.version == model.version
            ],
        }
        for model in list_stored_models(cursor)
        if model.version in metrics_by_version
    ]


def load_model_file(cursor: Cursor, version: str) -> ModelFile:
    from nightchart.modelfile import ModelFile  # Deferred, since it loads NumPy.

    _require_model(cursor, version)
    query = "SELECT content FROM nightchart.models WHERE version = %(version)s"
    content = fetch_one(cursor, query, version=version).content
    return ModelFile.from_bytes(bytes(content), f"Stored model {version}")


def select_stored_versions(cursor: Cursor, versions: list[str]) -> list[str]:
    """Return those of `versions` whose models have not been removed."""
    query = "SELECT version FROM nightchart.models WHERE version = ANY(%(all)s) AND NOT is_removed"
    return [row.version for row in fetch_all(cursor, query, all=versions)]


def load_model_settings(cursor: Cursor, version: str) -> dict[str, Any]:
    """Return the `settings` of model `version` without fetching its arrays, which are large."""
    from nightchart.modelfile import read_settings  # Deferred, since it loads NumPy.

    def read_prefix(size: int) -> bytes:
        query = """
            SELECT substr(content, 1, least(%(size)s, length(content))::int) AS prefix
            FROM nightchart.models WHERE version = %(version)s
        """
        return bytes(fetch_one(cursor, query, size=size, version=version).prefix)

    _require_model(cursor, version)
    return read_settings(read_prefix, f"Stored model {version}")


def get_os_account() -> str:
    """Return `user@host` for this process, since operators share one database login."""
    return f"{get_user_name()}@{socket.gethostname()}"


def get_user_name() -> str:
    try:
        return getpass.getuser()
    except OSError:  # A container's uid may have no passwd entry.
        return str(os.getuid())


def _count_current_results(cursor: Cursor) -> dict[str, int]:
    query = """
        SELECT model_version, count(*) FROM nightchart.ledger
        JOIN nightchart.batches ON batches.id = result_batch GROUP BY model_version
    """
    return dict(fetch_all(cursor, query))


def _find_model(cursor: Cursor, version: str) -> Any:
    query = """
        SELECT pool, is_active, promoted_at FROM nightchart.models
        WHERE version = %(version)s AND content IS NOT NULL
    """
    return fetch_one(cursor, query, version=version)


def _require_model(cursor: Cursor, version: str) -> Any:
    if not (row := _find_model(cursor, version)):
        raise NightchartError(
            f"Model {version} is neither a file nor a stored version. `nightchart models list` "
            "shows the stored versions."
        )
    return row
