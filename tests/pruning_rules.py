"""The names of the pruning rules that must not change a value."""

import dataclasses

from mota_core.encoding.pruning import Pruning

RULES = [field.name for field in dataclasses.fields(Pruning) if field.name != "habit"]
