"""The positions that `mota positions` writes, against the naive games."""

import shutil

import polars as pl
import pyarrow.parquet as pq
import pytest

import mota_core
from mota_core.agents.positions.table import COLUMNS
from mota_core.agents.state_text import option_texts, state_text
from tests import naive
from tests.commands import mota, mota_json
from tests.conftest import ROOT, read_tables
from tests.naive_tower import Tower
from tests.random_floors import HOSTILE, as_floor, as_toml, random_floor
from tests.random_towers import write_random_tower
from tests.report_corpus import ROOMY
from tests.yard import FLOOR

CRYPT = ROOT / "floors" / "crypt.toml"


def written(folder, *arguments):
    summary = mota_json("positions", *arguments, "--out", folder / "positions.parquet")
    return pl.read_parquet(folder / "positions.parquet"), summary


def replayed(floor, row):
    state, actions = mota_core.start(floor), []
    for number in row["history"]:
        actions.append(state.actions()[number])
        state = state.play(actions[-1])
    assert (row["text"], row["options"], row["hp"]) == (state_text(state), option_texts(state), state.hero.hp)
    return state, actions


def check_row(game, floor, row):
    """Returns the naive game's state."""
    state, actions = replayed(floor, row)
    known = game.play([action[1:5] for action in actions])
    afters = [game.moves(known)[action[1:5]] for action in state.actions()]
    assert len(afters) == len(game.moves(known)) and row["value"] == game.value(known)
    assert row["values"] == list(map(game.value, afters))
    assert row["best"] == [number for number, after in enumerate(afters) if game.value(after) == row["value"]]
    assert 0 < row["n_losing"] == sum(after.hero.hp > 0 and not game.value(after) for after in afters)
    for after, short in zip(afters, row["hp_short"], strict=True):
        wins = [
            game.value(after._replace(hero=after.hero.add({"hp": hp}))) for hp in (short or 10**5, (short or 1) - 1)
        ]
        if after.hero.hp <= 0:
            assert short is None
        else:
            assert (bool(wins[0]), bool(wins[1])) == (short is not None, short == 0)
    return known


def critical_states(game):
    """Those of a player who takes every item at once."""
    seen, waiting = set(), [game.start]
    while waiting:
        if (state := waiting.pop()) not in seen and game.value(state):
            seen.add(state)
            items = [after for action, after in game.moves(state).items() if game.is_item(action)]
            waiting += items[:1] or game.moves(state).values()
    return {
        state
        for state in seen
        if not any(map(game.is_item, game.moves(state)))
        and any(after.hero.hp > 0 and not game.value(after) for after in game.moves(state).values())
    }


def test_every_value_and_shortfall_is_the_naive_game_s(tmp_path):
    games = {f"f{seed}": naive.Game(random_floor(seed, things=8)) for seed in range(80)}
    for name, game in games.items():
        (tmp_path / f"{name}.toml").write_text(as_toml(game.floor))
    usual, left_out = written(tmp_path, tmp_path)
    rows, summary = written(tmp_path, tmp_path, "--keep-trivial")
    assert len(rows) - len(usual) == left_out["trivial"] > 20
    assert len(rows) == rows["position"].n_unique() == sum(summary["positions"].values()) > 100
    assert (summary["not_exact"], summary["sampled_floors"]) == (0, [])
    for name, game in games.items():
        floor = as_floor(game.floor)
        states = [check_row(game, floor, row) for row in rows.filter(floor=name).to_dicts()]
        assert len(set(states)) == len(states)
        is_hard = [not any(a.over and a.hero.hp == game.value(s) for a in game.moves(s).values()) for s in states]
        assert usual.filter(floor=name).equals(rows.filter(floor=name).filter(pl.Series(is_hard, dtype=pl.Boolean)))
        if not any(set(HOSTILE) & set(monster.get("abilities", ())) for monster in game.floor["monsters"].values()):
            assert set(states) == critical_states(game), name


def test_towers_with_events_and_multipliers(tmp_path):
    checked = 0
    for seed in range(40):
        folder = write_random_tower(tmp_path / str(seed), seed)
        try:
            if (floor := mota_core.load_floor(folder)).caveats:
                continue
        except mota_core.InputError:
            continue
        tower = Tower(folder)
        for row in written(tmp_path, folder, "--limit", 3, "--keep-trivial")[0].to_dicts():
            (state, actions), known = replayed(floor, row), tower.start
            for action in actions:
                known = tower.play(known, action)
            assert row["values"] == [tower.value(tower.play(known, action)) for action in state.actions()], seed
            checked += 1
    assert checked > 5


def test_python_gives_the_commands_rows(tmp_path):
    floor = mota_core.load_floor(CRYPT)
    made = mota_core.make_positions([floor, floor], limit=20, seed=3, show="lookahead")
    assert made.equals(written(tmp_path, CRYPT, "--limit", 20, "--seed", 3, "--show", "lookahead")[0])
    assert len(made) == 20 and made["text"].str.contains("effective cost").any()
    scores = mota_core.score_positions(made, [f"So **ANSWER:** {best[0]}" for best in made["best"]])
    assert {row.regret for row in scores.positions} == {0}
    with pytest.raises(mota_core.InputError, match="one for each of the 20"):
        mota_core.score_positions(made, [0])
    with pytest.raises(mota_core.InputError, match="needs the menu"):
        mota_core.make_positions(floor, show="map")


def test_a_sample_is_seeded_and_reported(tmp_path):
    first, summary = written(tmp_path, CRYPT, "--limit", 20)
    assert len(first) == 20 and summary["sampled_floors"] == ["crypt"] and summary["over_limit"] > 0
    together = written(tmp_path, ROOT / "floors" / "tight1_01.txt", CRYPT, CRYPT, "--limit", 20)[0]
    assert together.filter(floor="crypt").equals(first)
    assert not written(tmp_path, CRYPT, "--limit", 20, "--seed", 1)[0].equals(first)


def test_a_map_stays_in_one_split(tmp_path):
    for floor, _ in mota_core.generate(12, seed=3):
        mota_core.save_floor(floor, tmp_path / f"{floor.name}.toml")
        mota_core.save_floor(floor.with_hp(471), tmp_path / f"{floor.name}_easier.toml")
    rows = written(tmp_path, tmp_path, "--limit", 2, "--shares", "34,33,33")[0]
    splits = rows.group_by(pl.col("floor").str.strip_suffix("_easier")).agg(pl.col("split").unique())
    assert set(splits["split"].list.len()) == {1} and set(rows["split"]) == {"train", "validation", "test"}
    alone = written(tmp_path, tmp_path / f"{rows['floor'][-1]}.toml", "--limit", 2, "--shares", "34,33,33")[0]
    assert alone.equals(rows.filter(floor=rows["floor"][-1]))


def test_what_is_not_exact_is_left_out_and_counted(tmp_path):
    printed = mota("positions", CRYPT, "--max-states", 1, "--out", tmp_path / "p.parquet").stdout
    assert "0 positions" in printed and "1 state without exact values" in printed and "crypt" in printed
    assert pl.read_parquet(tmp_path / "p.parquet").columns == [column.name for column in COLUMNS]


def test_the_positions_of_judged_episodes(tmp_path, report_outputs):
    usual, left_out = written(tmp_path, report_outputs)
    rows, summary = written(tmp_path, report_outputs, "--keep-trivial")
    assert len(rows) - len(usual) == left_out["trivial"] == 1
    tables = read_tables(report_outputs, ["decisions", "episodes"])
    turns = tables["decisions"].filter("critical").join(tables["episodes"].select("episode", "floor"), on="episode")
    assert len(rows) == turns.n_unique(["floor", "state"]) > 1
    assert rows["episodes"].sum() == len(turns) == len(rows) + summary["duplicates"]
    for row in rows.to_dicts():
        floor = {"yard": FLOOR, "roomy": ROOMY}[row["floor"]]
        values = mota_core.ValueTable(floor).options(replayed(floor, row)[0]).values()
        assert (row["values"], row["hp_short"]) == ([v.best or 0 for v in values], [v.hp_short for v in values])

    mota_core.save_floor(FLOOR, tmp_path / "yard.toml")
    both = written(tmp_path, tmp_path / "yard.toml", report_outputs, "--keep-trivial")[0]
    assert both["position"].is_unique().all() and both.filter(pl.col("episodes") > 0).equals(rows)


def test_an_episode_s_state_with_a_bracket_is_left_out(tmp_path, report_outputs):
    outputs = shutil.copytree(report_outputs, tmp_path / "out")
    everything = written(tmp_path, outputs)[0]
    options = pl.read_parquet(outputs / "options.parquet")
    options.with_columns(pl.col("value_max") + (pl.col("turn") == 1)).write_parquet(outputs / "options.parquet")
    rows, summary = written(tmp_path, outputs)
    assert rows.equals(everything.filter(pl.col("history").list.len() > 0))
    assert summary["not_exact"] == len(everything) - len(rows) > 0


def test_each_column_is_described_in_the_file_and_in_the_docs(tmp_path):
    written(tmp_path, CRYPT, "--limit", 1)
    page = (ROOT / "docs" / "positions.md").read_text(encoding="utf-8")
    for field, column in zip(pq.read_schema(tmp_path / "positions.parquet"), COLUMNS, strict=True):
        assert field.metadata[b"description"].decode() == column.description and f"`{field.name}`" in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "nowhere: cannot be read"),
        (["."], "holds no floors"),
        ([CRYPT, "--shares", "80,20"], "sum to 100"),
        ([CRYPT, "--out", "notes.json"], "would be overwritten"),
        ([CRYPT, "--out", "."], "is a folder"),
    ],
)
def test_bad_arguments(tmp_path, arguments, cause):
    (tmp_path / "notes.json").write_text("{}")
    assert cause in mota("positions", *arguments, cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.json"]
