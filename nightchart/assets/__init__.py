"""Language data and sentence encoders required for mapping questionnaire items."""

from nightchart.assets.download import fetch
from nightchart.assets.paths import DEFAULT_ENCODER, get_assets_directory, is_installed

__all__ = ["DEFAULT_ENCODER", "fetch", "get_assets_directory", "is_installed"]
