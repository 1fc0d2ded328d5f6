"""Fixtures for the tests of the workflow."""

import pytest

from mota_core.formats.floors.write_drawn import write_drawn
from tests.workflow_runs import add_log, run
from tests.yard import BAT, BOSS, FLOOR, GEM, SLIME


@pytest.fixture
def folder(tmp_path):
    add_log(tmp_path, "won", [SLIME, GEM, BOSS])
    add_log(tmp_path, "lost", [BAT])
    add_log(tmp_path, "short", [SLIME])
    (tmp_path / "floors").mkdir()
    (tmp_path / "floors" / "yard.toml").write_text(write_drawn(FLOOR))
    run(tmp_path)
    return tmp_path
