"""Settings, from `NIGHTCHART_*` variables first and `nightchart.toml` second."""

import os
import tomllib
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Self, cast
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError
from tzlocal import get_localzone

from config import paths
from config.flags import FlagSettings
from config.mapping import (
    AnswersMapping,
    DiagnosesMapping,
    ItemsMapping,
    ReportsMapping,
    SettingsSection,
    SourceMapping,
)
from config.worklist import WorklistSettings
from nightchart.errors import NightchartError
from nightchart.storage import get_settings_path

BatchSize = Annotated[int, Field(ge=1, le=10_000)]


class ScheduleSettings(SettingsSection):
    at: time = time(2)
    stop_at: time | None = None
    timezone: ZoneInfo | None = None
    interval_minutes: int | None = Field(default=None, ge=1, le=720)

    @property
    def effective_timezone(self) -> ZoneInfo:
        return self.timezone or get_localzone()


class DiscoverySettings(SettingsSection):
    partition_rows: int = Field(default=250_000, ge=1)
    concurrency: int = Field(default=8, ge=1)  # The partitions that are scanned at once.


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="NIGHTCHART_", env_nested_delimiter="__", env_ignore_empty=True
    )

    home: Path = Field(default_factory=paths.get_default_home)
    database_url: str = Field("", repr=False)
    broker_url: str = Field("", repr=False)
    source_url: str = Field("", repr=False)

    lease_seconds: float = Field(90, ge=2)
    patience_seconds: float = Field(180, gt=0)
    autoscaling: bool = False  # Workers are started on demand, so none may be alive.
    heartbeat_file: Path | None = None  # A worker touches it, for a liveness probe.
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings)
    discovery: DiscoverySettings = Field(default_factory=DiscoverySettings)
    worklist: WorklistSettings = Field(default_factory=WorklistSettings)
    flags: FlagSettings = Field(default_factory=FlagSettings)
    diagnoses: DiagnosesMapping = Field(default_factory=DiagnosesMapping)

    # These fields define the pools, in scheduling and display order. Each pool has a mapping and a
    # batch size here, and a record type in `tasks.pools`.
    reports: ReportsMapping = Field(default_factory=ReportsMapping)
    batch_reports: BatchSize = 500
    items: ItemsMapping = Field(default_factory=ItemsMapping)
    batch_items: BatchSize = 100
    answers: AnswersMapping = Field(default_factory=AnswersMapping)
    batch_answers: BatchSize = 2000

    def get_mapping(self, pool: str) -> SourceMapping:
        return cast(SourceMapping, getattr(self, pool))

    def get_batch_size(self, pool: str) -> int:
        return cast(int, getattr(self, f"batch_{pool}"))

    @model_validator(mode="after")
    def _apply_default_urls(self) -> Self:
        self.database_url = self.database_url or paths.build_database_url(self.home)
        self.broker_url = self.broker_url or paths.build_broker_url(self.home)
        self.source_url = self.source_url or self.database_url
        return self

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        return sources["env_settings"], sources["init_settings"]


POOL_NAMES = tuple(
    name for name in Settings.model_fields if f"batch_{name}" in Settings.model_fields
)


def load_settings() -> Settings:
    explicit_path = os.environ.get("NIGHTCHART_CONFIG")
    path = get_settings_path()
    try:
        text = path.read_text(encoding="utf-8-sig") if explicit_path or path.exists() else ""
        return Settings(**tomllib.loads(text))
    except OSError as error:
        error_message = f"Cannot read {path}: {error.strerror}."
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        error_message = f"{path} is not TOML in UTF-8: {error}."
    except SettingsError as error:
        error_message = f"A list or table in a NIGHTCHART_* variable is not JSON: {error}."
    except ValidationError as error:
        # Pydantic's own message would repeat the value, which may be a password.
        field_errors = (
            f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}" for detail in error.errors()
        )
        error_message = f"Invalid setting {'; '.join(field_errors)}."
    raise NightchartError(f"{error_message} Correct it in {path} or in the NIGHTCHART_* variables.")


def clear_settings_environment() -> None:
    """Unset `NIGHTCHART_*` and ignore the config file, so no demo or test reaches a real database.

    Applies to this process and its children. `NIGHTCHART_ASSETS` is preserved.
    """
    for name in list(os.environ):
        if name.upper().startswith("NIGHTCHART_") and name != "NIGHTCHART_ASSETS":
            del os.environ[name]
    os.environ["NIGHTCHART_CONFIG"] = os.devnull
