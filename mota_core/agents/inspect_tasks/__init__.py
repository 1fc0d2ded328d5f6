"""The tasks that the extra `inspect` registers with Inspect. docs/models.md describes them."""

from mota_core.agents.inspect_tasks.decision import positions as positions
from mota_core.agents.inspect_tasks.game import magic_tower as magic_tower
