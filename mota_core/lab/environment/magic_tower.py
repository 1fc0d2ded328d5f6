"""The environment, its space of text observations, and the potential whose changes are the dense rewards."""

import operator
import os
import string
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory
from numpy.typing import NDArray

from mota_core.agents.shown import USUAL, Shown, condition_of, read_shown
from mota_core.agents.state_text import state_text
from mota_core.design.generate import generate
from mota_core.design.nine_rooms_kernels import MOST_OBSTACLES
from mota_core.formats.engine_file import EngineFile, read_engine, with_engine
from mota_core.formats.floors.load import load_floor
from mota_core.formats.text import check_one_of
from mota_core.game.errors import InputError
from mota_core.game.floor import Floor
from mota_core.game.limits import PIPELINE_BUDGET, check_floor, income
from mota_core.game.pieces import Action
from mota_core.lab.environment.arrays import ArrayGame, Status, array_space
from mota_core.values.state import State
from mota_core.values.value_table import solve_floor

_GENERATED_LENGTH = 10_000
_REMEMBERED_STATES = 1 << 16
_GENERATED_THINGS = MOST_OBSTACLES + 28  # at most 11 gems, 7 potions and 10 keys
# A reset without a seed draws its floor's seed from here, so it never meets the floors of the seeds that people type.
_DRAWN_SEEDS = 1 << 32, 1 << 53


class StateText(spaces.Text):
    """Holds the text of every state that can follow `start`, or without it, of every state of a generated floor."""

    def __init__(self, start: State | None, shown: Shown) -> None:
        longest, things, names = _GENERATED_LENGTH, _GENERATED_THINGS, list[str]()
        if start:
            floor, text = start.board.floor, state_text(start)
            names = [*floor.level_ids, *(node.name + (node.choice or "") for node in floor.nodes)]
            # Play adds at most two lines for a thing: an option, and a line of the legend that it no longer shares.
            things = len(floor.nodes)
            longest = len(text) + 2 * things * (max(map(len, text.splitlines())) + 200)
        if shown.has_notes:
            # At worst half of the things are options, and each names the other half, with the way to each.
            mention = 2 * max(map(len, names), default=20) + 60
            longest += (things**2 // 4 * (shown.lookahead + 1) * bool(shown.lookahead) + 10 * things + 50) * mention
        super().__init__(longest, charset=frozenset("".join([string.printable, text if start else "", *names])))


@read_from_shared_memory.register(StateText)
class _SharedTexts(Sequence[str]):
    """The texts that the workers of an `AsyncVectorEnv` wrote last.

    Gymnasium reads its shared memory once, expecting a view. For a plain `Text` it gets a copy of the blank memory, and
    returns that at every step.
    """

    def __init__(self, space: StateText, memory: Any, n: int = 1) -> None:
        self._arguments = space, memory, n

    def _read(self) -> Any:
        return read_from_shared_memory.dispatch(spaces.Text)(*self._arguments)

    def __len__(self) -> int:
        return self._arguments[2]

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __deepcopy__(self, memo: object) -> Any:
        return self._read()


class Potential:
    """A winnable state's value, or else minus the HP that it is short of. Raises `InputError` rather than guess."""

    def __init__(self, floor: Floor, max_states: int) -> None:
        self._table = solve_floor(floor, max_states)
        self.board = self._table.board
        if not self._table.root.exact:
            raise self._refusal("its optimum")
        # No HP helps a hopeless state, so it needs a stand-in. Shortfalls stop there too, so that none ranks below it.
        self._most_short = floor.hero.hp + income(floor.nodes).hp
        self.of = lru_cache(_REMEMBERED_STATES)(self._of)

    def __reduce__(self) -> tuple[object, ...]:
        return Potential, (self.board.floor, self._table.max_states)

    def __deepcopy__(self, memo: object) -> "Potential":
        return self

    def _of(self, state: State) -> int:
        value = self._table.probe(state)
        if not value.exact:
            raise self._refusal("the value of this state")
        if value.best:
            return value.best
        if value.hp_short is not None:
            return -min(value.hp_short, self._most_short)
        if not self._table.shortfalls.of(state.row[None], np.zeros(1, np.int64)).hopeless[0]:
            raise self._refusal("the shortfall of this state")
        return -self._most_short

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{self.board.floor.name}: dense rewards need exact values, and {what} is not settled within "
            f'{self._table.max_states:,} states; raise max_states, or use reward="sparse"',
            "too_large",
        )


def _generated(seed: int, engine: EngineFile) -> Floor:
    return next(generate(1, seed, engine=engine))[0]


class MagicTower(gymnasium.Env[Any, Any]):
    """A floor or a tower as a Gymnasium environment. Make it with `gymnasium.make("mota_core:MagicTower-v0", ...)`.

    Args:
        floor: A floor file, a mota-js project folder or a `Floor`. Without one, each reset generates a new floor.
        rules: For a project, the rule set, as in `load_floor`.
        goal: For a project, the level whose reaching wins.
        ending: For a project, the level whose ending is the only one that wins.
        hp: Start with this HP instead.
        observation: "array", where action i acts on row i of `things`, or "text", where it takes the option numbered i.
        show: The parts of the text, as in `state_text`.
        reward: "sparse" or "dense". Either way an episode's rewards sum to its final HP if it is won, and else to 0.
        max_states: The budget of a search, for dense rewards.
        render_mode: "ansi" for text, or "rgb_array" for an image.
        engine: A Python file whose function `damage` replaces the formula. By default, the floor keeps its own.

    Raises:
        InputError: The floor or an argument cannot be used, or dense rewards would not be exact.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        floor: Floor | str | os.PathLike[str] | None = None,
        *,
        rules: str = "game",
        goal: str | int | None = None,
        ending: str | int | None = None,
        hp: int | None = None,
        observation: str = "array",
        show: str = USUAL,
        reward: str = "sparse",
        max_states: int = PIPELINE_BUDGET,
        render_mode: str | None = None,
        engine: EngineFile = None,
    ) -> None:
        check_one_of(observation, ("array", "text"), "the observation")
        check_one_of(reward, ("sparse", "dense"), "the reward")
        check_one_of(render_mode, self.metadata["render_modes"], "the render mode")
        if condition_of(show) and observation != "text":
            raise InputError('`show` needs observation="text"')
        self.show = show
        if isinstance(floor, str | os.PathLike):
            floor = load_floor(floor, rules, goal, ending=ending)
        elif not isinstance(floor, Floor | None):
            raise InputError(f"the floor must be a path or a Floor, not {type(floor).__name__}")
        elif rules != "game" or goal is not None or ending is not None:
            raise InputError("`rules`, `goal` and `ending` need the path of a mota-js project as the floor")
        for caveat in floor.caveats if floor else ():
            gymnasium.logger.warn("%s", caveat)
        self.render_mode, self._hp, self._max_states = render_mode, hp, max_states
        self._generates, self._as_text, self._is_dense = floor is None, observation == "text", reward == "dense"
        self._engine = read_engine(engine)
        self._rows = max(1, len(floor.nodes)) if floor else _GENERATED_THINGS
        self._open(floor or _generated(0, self._engine))
        self._is_running = False
        self.action_space = spaces.Discrete(self._rows)
        start, shown = self.state if floor else None, read_shown(show)
        self.observation_space = StateText(start, shown) if self._as_text else array_space(self.floor, self._rows)

    def _open(self, floor: Floor) -> None:
        floor = check_floor(floor if self._hp is None else floor.with_hp(operator.index(self._hp)))
        floor = with_engine(floor, self._engine)
        self._potential = Potential(floor, self._max_states) if self._is_dense else None
        self._game = ArrayGame(floor, self._rows, self._potential.board if self._potential else None)

    @property
    def floor(self) -> Floor:
        """The floor of the present episode."""
        return self._game.board.floor

    @property
    def state(self) -> State:
        """The present state. Later steps do not change it."""
        return self._game.state

    def legal_actions(self) -> dict[int, Action]:
        """What each legal action's number stands for, in the order of `state.actions()`."""
        nodes = np.flatnonzero(self._game.mask).tolist()
        return {place if self._as_text else node: self.floor.nodes[node].action for place, node in enumerate(nodes)}

    def action_masks(self) -> NDArray[np.bool_]:
        """`info["action_mask"]` as booleans, under the name that libraries for masked policies call."""
        return self._mask().view(bool)

    def _mask(self) -> NDArray[np.int8]:
        if not self._as_text:
            return self._game.mask.copy()
        mask = np.zeros(self._rows, np.int8)
        mask[: self._game.mask.tobytes().count(1)] = 1
        return mask

    def meaning(self, action: Any) -> Action | None:
        """What an action's number stands for at present, or None if it is not legal."""
        node = self._node_of(action)
        return None if node is None else self.floor.nodes[node].action

    def _node_of(self, action: Any) -> int | None:
        number, mask = operator.index(action), self._game.mask
        if self._as_text:
            nodes = mask.nonzero()[0]
            return int(nodes[number]) if 0 <= number < len(nodes) else None
        return number if 0 <= number < self._rows and mask[number] else None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if options:
            raise InputError(f"reset takes no options; give {', '.join(map(str, options))} to gymnasium.make")
        super().reset(seed=seed)
        if self._generates:
            self._open(_generated(int(self.np_random.integers(*_DRAWN_SEEDS)) if seed is None else seed, self._engine))
        else:
            self._game.restart()
        self._is_running, self._paid = True, 0
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset() first")
        game, node = self._game, self._node_of(action)
        if node is None:
            game.forfeit()
        else:
            game.play(node)
        # Each reward brings the sum so far to what is due, so the last one settles the contract whatever came before.
        self._is_running = game.outcome is Status.PLAYING
        if self._is_running:
            due = self._potential.of(game.state) if self._potential else 0
        else:
            due = game.hp if game.outcome is Status.WON else 0
        reward, self._paid = due - self._paid, due
        return self._observation(), float(reward), not self._is_running, False, self._info()

    def _observation(self) -> Any:
        return state_text(self.state, self.show) if self._as_text else self._game.arrays()

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._mask(), "hp": self._game.hp, "outcome": self._game.outcome.value}

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            from mota_core.lab.state_image import state_image  # the libraries that draw are slow to import

            return state_image(self.state)
        return state_text(self.state, self.show) if self.render_mode == "ansi" else None
