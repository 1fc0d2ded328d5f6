"""The task as a Gymnasium environment. It needs the extra `gym`. docs/environment.md describes the public names."""

from mota_core.lab.environment.arrays import THING_COLUMNS, TILES
from mota_core.lab.environment.recording import RecordEpisodes

__all__ = ["THING_COLUMNS", "TILES", "RecordEpisodes"]
