"""Rule sets. One is named `game`, or `thesis` followed by the switches that differ, as in `thesis,NPC_TRADES=0`.

Either may end in `ASSUME_HARMLESS=1`, the user's word that a project's own code does not change play, and in
`ENDING=FLOOR`, under which only the ending on that floor wins.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from mota_core.formats.mota_js.project import Project
from mota_core.game.episode import TowerPlay
from mota_core.game.errors import InputError

TileName = tuple[str, int, int]
ASSUME_HARMLESS = "ASSUME_HARMLESS"
_ENDING = "ENDING="
_OFF = ("0", "false", "no", "off", "", "none")


class Seal(Struct, forbid_unknown_fields=True):
    tile: TileName
    until_dead: str


class Departures(Struct, forbid_unknown_fields=True):
    when: dict[str, bool] = {}
    any_tower: bool = False
    walkable: list[str] = []
    walls: list[str] = []
    taken: list[TileName] = []
    silent: list[TileName] = []
    seals: list[Seal] = []
    from_anywhere: dict[str, TileName] = {}
    items: dict[str, dict[str, int]] = {}
    ignored_facts: list[str] = []
    not_sold: list[str] = []
    always_a_way_back: bool = False
    shops_seen_past_items: bool = False
    shows_hidden_tiles: bool = False
    no_upgrades: bool = False


class _Sign(Struct, forbid_unknown_fields=True):
    against: list[dict[str, bool]]
    tile: TileName | None = None
    shows: str = ""
    before: datetime | None = None
    since: datetime | None = None

    def is_in(self, play: TowerPlay) -> bool:
        if self.tile:
            level, x, y = self.tile
            return "".join(play.maps.get(level, ())[y : y + 1])[x : x + 1] == self.shows
        if self.before:
            return bool(play.started and play.started < self.before)
        return not self.since or bool(play.started and play.started >= self.since)


class LiveGame(Struct, forbid_unknown_fields=True):
    """What the published game does in replays that its project does not show."""

    stops_before_items: bool = False
    introduction: TileName | None = None  # answering the first question with no does what this tile does
    shortcuts: list[str] = []  # items from the start script that only save walking
    written_answers: list[int] = []  # to the questions at the start


class _RuleSets(Struct, forbid_unknown_fields=True):
    known: list[str]
    oldest: str
    signs: list[_Sign]
    stages: list[dict[str, bool]]
    switches: dict[str, bool]
    landmarks: dict[str, TileName]
    departures: list[Departures]
    live_game: LiveGame


@cache
def rule_sets() -> _RuleSets:
    return msgspec.toml.decode(Path(__file__).with_name("rule_sets.toml").read_bytes(), type=_RuleSets)


def _words(rules: str) -> list[str]:
    return re.split(r"[,\s]+", rules.strip())


def assumes_harmless(rules: str) -> bool:
    return any(word.upper().removesuffix("=1") == ASSUME_HARMLESS for word in _words(rules)[1:])


def ending_of(rules: str) -> str:
    """The floor of the only ending that wins. It is empty if all do."""
    return next((word[len(_ENDING) :] for word in _words(rules)[1:] if word.upper().startswith(_ENDING)), "")


def with_ending(rules: str, ending: str | int | None) -> str:
    """The same rules with this ending, or with their own if it is None. An empty one lets all endings win."""
    if ending is None:
        return rules
    words = [word for word in _words(rules) if not word.upper().startswith(_ENDING)]
    return ",".join([*words, f"{_ENDING}{ending}"] if ending != "" else words)


def _switches(rules: str) -> dict[str, bool] | None:
    base, *words = _words(with_ending(rules, ""))
    words = [word for word in words if not re.fullmatch(f"{ASSUME_HARMLESS}(=[01])?", word.upper())]
    if base == "game" and not words:
        return None
    switches = dict(rule_sets().switches)
    settings = [word.upper().removeprefix("MOTA_").partition("=") for word in words]
    if base != "thesis" or any(name not in switches or value not in ("", "0", "1") for name, _, value in settings):
        known = ", ".join([*switches, ASSUME_HARMLESS])
        raise InputError(f"rules {rules[:200]!r}: use game, thesis, or thesis,NAME=0,NAME=1 with any of {known}")
    return switches | {name: value != "0" for name, _, value in settings}


def _name(switches: Mapping[str, bool]) -> str:
    return ",".join(["thesis", *(f"{n}={int(on)}" for n, on in switches.items() if on != rule_sets().switches[n])])


def canonical(rules: str, harmless: bool | None = None) -> str:
    """The one spelling of a rule set. `harmless`, if given, replaces what it says about a project's own code."""
    switches, harmless = _switches(rules), assumes_harmless(rules) if harmless is None else harmless
    name = ("game" if switches is None else _name(switches)) + f",{ASSUME_HARMLESS}=1" * harmless
    return with_ending(name, ending_of(rules))


def from_environment(variables: Mapping[str, object]) -> list[str]:
    """The rule sets that a result file's `config.env` can stand for."""
    staged = {name for stage in rule_sets().stages for name in stage}
    switches = {
        name: name in staged or str(variables.get(f"MOTA_{name}", "")).lower() not in _OFF
        for name in rule_sets().switches
    }
    stages = rule_sets().stages if switches["TOWER_FIDELITY"] else [{}]
    # Levels were sold before there was a switch for them, so its absence says nothing in an engine of that age.
    is_early = not switches["TOWER_FIDELITY"] and "MOTA_OFFER_LEVELUPS" not in variables
    return [_name(switches | stage) for stage in [*stages, *([{"OFFER_LEVELUPS": True}] if is_early else [])]]


def signs_against(rules: str, project: Project, play: TowerPlay) -> tuple[int, int]:
    """How many signs speak against the rule set: those in the log's maps, and the others, which count for less."""
    switches = (_switches(rules) or {}).items()
    signs = [s for s in rule_sets().signs if s.is_in(play) and any(one.items() <= switches for one in s.against)]
    in_maps = sum(bool(sign.tile) for sign in signs)
    return in_maps * _is_the_described_tower(project), len(signs) - in_maps


def _is_the_described_tower(project: Project) -> bool:
    """Whether most of the landmarks match. Not all have to, so that an edited copy is still recognised."""
    maps = dict(zip(project.level_ids, (level.map for level in project.levels), strict=True))
    found = 0
    for tile_id, (level, x, y) in rule_sets().landmarks.items():
        rows = maps.get(level, [])
        tile = project.tiles.get(rows[y][x]) if y < len(rows) and x < len(rows[y]) else None
        found += bool(tile and tile.id == tile_id)
    return 2 * found > len(rule_sets().landmarks)


def live_game_of(project: Project) -> LiveGame:
    """Only a copy of the described tower that has its start script asks its questions."""
    is_described = _is_the_described_tower(project) and project.data.first_data.start_text
    return rule_sets().live_game if is_described else LiveGame()


def departures_of(rules: str, project: Project) -> Departures:
    """Merge all the departures from the game's rules that apply to this project under this rule set."""
    switches, merged, is_described = _switches(rules), Departures(), _is_the_described_tower(project)
    for departure in rule_sets().departures:
        if switches and departure.when.items() <= switches.items() and (departure.any_tower or is_described):
            for name, value in asdict(departure).items():
                old = getattr(merged, name)
                setattr(merged, name, old + value if isinstance(value, list) else old | value)
    return merged
