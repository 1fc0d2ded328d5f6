"""The environment as it is registered. The lab lies below the figures, so drawing is added to it here."""

from typing import Any

from mota_core.lab.environment.magic_tower import MagicTower


class DrawnMagicTower(MagicTower):
    __doc__ = MagicTower.__doc__
    metadata = MagicTower.metadata | {"render_modes": ["ansi", "rgb_array"]}

    def render(self) -> Any:
        if self.render_mode != "rgb_array":
            return super().render()
        from mota_core.lab.state_image import state_image

        return state_image(self.state)
