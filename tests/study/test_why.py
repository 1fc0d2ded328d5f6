"""Mistakes, losses and traps across a corpus."""

import json
import random

import polars as pl

from mota_core.analysis.floor_rows import floor_row, trap_rows
from mota_core.analysis.schema import empty, from_rows
from mota_core.analysis.tables import JUDGED, TABLES
from mota_core.study import derived
from mota_core.values.optimal_route import optimal_line, value_route
from mota_core.values.value_table import solve_floor
from tests.conftest import judge_plays
from tests.judging import judged, tables_of
from tests.naive import Game
from tests.random_floors import as_floor, random_floor


def study(folder, floor, plays):
    rows_of, table = judge_plays(floor, plays), solve_floor(floor, 10**6)
    tables = {name: empty(name) for name in TABLES} | {name: getattr(rows_of, name) for name in JUDGED}
    tables["loss_points"] = derived.loss_points(rows_of.decisions.lazy(), rows_of.episodes)
    tables["floors"] = from_rows("floors", [floor_row(table) | {"floor": floor.name}])
    tables["route_traps"] = from_rows("route_traps", trap_rows(table, value_route(table)))
    for name, rows in tables.items():
        rows.write_parquet(folder / f"{name}.parquet")
    return tables_of(folder, ["floor"]), [floor.nodes[node].action[1:5] for node in optimal_line(table)[0]]


def naive_traps(game, play):
    """Each trap met, and whether it was taken."""
    state = game.start
    for played in play:
        moves, choices = game.moves(state), {}
        for action, after in moves.items():
            symbol, is_fight = game.tiles[action[:3]], action[:3] in game.monsters
            cost = state.hero.hp - after.hero.hp if is_fight else 0
            if not game.is_item(action) and (cost or not is_fight):
                choices[action] = ("fight" if is_fight else "door" if symbol in "YBRGI" else symbol), cost
        if game.value(state) and played in choices:
            for action, (kind, cost) in choices.items():
                is_cheapest = cost == min(its_cost for its_kind, its_cost in choices.values() if its_kind == kind)
                if is_cheapest and cost < state.hero.hp and not game.value(moves[action]):
                    yield action, action == played
        state = moves[played]


def test_traps_and_losses_are_the_naive_games(tmp_path):
    on_routes = falls = 0
    for seed in range(25):
        drawn, rng = random_floor(seed), random.Random(seed)
        game, plays = Game(drawn), [[] for _ in range(6)]
        for play in plays:
            while moves := game.moves(game.play(play)):
                play.append(rng.choice(list(moves)))
        tables, route = study(tmp_path, as_floor(drawn), plays)
        met = [set(naive_traps(game, play)) for play in plays]
        on_route = {action for action, _ in naive_traps(game, route)}
        expected = {
            action: (action in on_route, sum(action in dict(m) for m in met), sum((action, True) in m for m in met))
            for action in on_route.union(*map(dict, met))
        }
        found = tables["traps"].select("level", "x", "y", "choice", pl.col("step").is_not_null(), "met", "fell")
        assert {row[:4]: row[4:] for row in found.rows()} == expected
        lost, summary = sum(not game.value(game.play(play)) for play in plays), tables["summary"]
        assert tables["losses_by_target"]["episodes"].sum() == summary["lost"].item() == lost
        assert tables["mistake_kinds"]["errors"].sum() == summary["errors"].item()
        on_routes, falls = on_routes + len(on_route), falls + found["fell"].sum()
    assert on_routes and falls


def test_the_published_losses_at_the_red_slime_are_one_row(shared, published, tmp_path):
    logs = [json.loads(path.read_bytes()) for path in sorted(shared.glob("episodes/*_complex_llm.json"))]
    plays = [judged(log).decisions["level", "x", "y", "choice"].rows() for log in logs]
    tables, _ = study(tmp_path, published("complex"), plays)
    losses = tables["losses_by_target"]
    assert losses["target", "x", "y", "episodes", "cause"].rows() == [("Red Slime", 11, 8, 3, "too_early")]
    assert tables["traps"]["x", "y", "cost", "hp_short", "fell"].row(0) == (11, 8, 103, 8, 3)
