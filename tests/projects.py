"""The sample tower, and editing a copy of a mota-js project."""

import json

from tests.conftest import ROOT
from tests.naive_tower import read

SAMPLE = ROOT / "floors" / "lighthouse"


def edit(path, change):
    value = read(path)
    change(value)
    path.write_text(f"var x = {json.dumps(value)};\n")
