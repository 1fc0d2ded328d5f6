"""The thesis's node graph and its Algorithm 4.1."""

import pytest

from mota_core.encoding.board import Board
from mota_core.thesis.algorithm import NodeGraph
from mota_core.values.state import State
from tests.commands import mota_json


def test_the_node_graph(published):
    graph = NodeGraph(Board(published("simple")))
    assert (len(graph.members), len(graph.edges()), len(graph.merged().members)) == (38, 55, 23)
    floor = published("complex")
    merged = [[floor.nodes[node].at[1:] for node in group] for group in NodeGraph(Board(floor)).merged().obstacles()]
    assert [group for group in merged if len(group) > 1] == [[(10, 5), (10, 6)], [(0, 9), (0, 10)]]


@pytest.mark.parametrize(
    ("name", "algorithm", "figures"),
    [
        ("simple", "published", {"optimum": 13, "states": 412, "decisions": 12, "exact": True}),
        ("complex", "published", {"optimum": 22, "states": 703_456, "upper_bound": 68, "exact": False}),
        ("complex", "corrected", {"optimum": 68, "winning_sets": 32}),
    ],
)
def test_algorithm_4_1(shared, published, name, algorithm, figures):
    answer = mota_json("solve", shared / "floors" / f"{name}.txt", "--algorithm", algorithm)
    assert {key: answer[key] for key in figures} == figures
    state = State(board := Board(published(name)), board.start)
    for step in answer["route"]:
        state = state.play((step["x"], step["y"]))
    assert (state.won, state.hero.hp) == (True, answer["optimum"])
