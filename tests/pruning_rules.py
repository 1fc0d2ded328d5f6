"""The pruning rules, and the combinations of them that must not change a value."""

import dataclasses

from mota_core.encoding.pruning import NO_PRUNING, OPTIMUM, Pruning

RULES = [field.name for field in dataclasses.fields(Pruning) if field.name not in ("habit", "is_sound")]
# None, all, each alone, and all but each.
PRUNINGS = [NO_PRUNING, OPTIMUM]
PRUNINGS += [dataclasses.replace(NO_PRUNING, **{rule: True}) for rule in RULES]
PRUNINGS += [dataclasses.replace(OPTIMUM, **{rule: False}) for rule in RULES]
