"""The Gymnasium environment, against the naive games and against Gymnasium's own rules."""

import copy
import pickle
import random
import subprocess
import sys
from itertools import count

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import mota_core
from mota_core.agents.state_text import state_text
from mota_core.lab.environment import THING_COLUMNS, TILES
from tests import naive
from tests.conftest import ROOT
from tests.naive_tower import Tower
from tests.random_floors import as_floor, random_floor
from tests.random_towers import write_random_tower

ID = "mota_core:MagicTower-v0"
CRYPT, LIGHTHOUSE = ROOT / "floors" / "crypt.toml", ROOT / "floors" / "lighthouse"


def columns(observation, *names):
    return observation["things"][:, [THING_COLUMNS.index(name) for name in names]].astype(int).tolist()


def numbers_of(env, info):
    """The number of each legal action, by the naive game's name for it."""
    legal = env.unwrapped.legal_actions()
    assert list(legal) == np.flatnonzero(info["action_mask"]).tolist()
    assert list(legal) == np.flatnonzero(env.unwrapped.action_masks()).tolist()
    return {action[1:5]: number for number, action in legal.items()}


def choose(game, moves, rng):
    return rng.choice([move for move in moves if rng.random() < 0.9 and game.value(moves[move])] or list(moves))


def check_arrays(observation, game, state, numbers):
    assert observation["hero"].tolist() == [max(0, state.hero.hp), *state.hero[1:]]
    for at, symbol in game.tiles.items():
        tile = TILES[observation["map"][at[0], at[2], at[1]]]
        assert (tile == "wall") == (symbol == "#")
        assert (tile == "fight") == (at in game.monsters - state.cleared)
        assert (tile == "ground") == (symbol in ".@" or at in state.cleared) or symbol == "^"
    rows = columns(observation, "present", "legal", "level", "x", "y", "cost", "price_gold")
    assert {number: tuple(row[2:5]) for number, row in enumerate(rows) if row[1]} == {
        number: move[:3] for move, number in numbers.items()
    }
    for present, _, *at, cost, gold in rows:
        symbol, shop = game.tiles[*at], game.floor["shop"]
        if present and symbol in game.floor["monsters"] and not state.over:
            assert cost == (-1 if (hurt := naive.damage(state.hero, game.floor["monsters"][symbol])) is None else hurt)
        if present and symbol == "$":
            assert gold == shop["price"] + shop["rise"] * state.purchases


@pytest.mark.parametrize("observation", ["array", "text"])
def test_it_plays_as_the_naive_game(observation):
    outcomes = set()
    for seed in range(120 if observation == "array" else 30):
        game, rng = naive.Game(random_floor(seed, things=8)), random.Random(seed)
        env = gymnasium.make(ID, floor=as_floor(game.floor), observation=observation)
        (seen, info), state, total, over = env.reset(), game.start, 0, False
        while not over and any(after.hero.hp > 0 for after in game.moves(state).values()):
            moves, numbers = game.moves(state), numbers_of(env, info)
            assert numbers.keys() == moves.keys() and seen in env.observation_space, seed
            if observation == "array":
                check_arrays(seen, game, state, numbers)
            else:
                assert all(f"\n{n}: {action.kind} " in seen for n, action in env.unwrapped.legal_actions().items())
            move = choose(game, moves, rng)
            (seen, reward, over, truncated, info), state = env.step(numbers[move]), moves[move]
            total += reward
            assert over == (not any(after.hero.hp > 0 for after in game.moves(state).values())) and not truncated
        if over:
            outcome = "died" if state.hero.hp <= 0 else "won" if state.over else "stuck"
            assert (info["outcome"], total) == (outcome, state.hero.hp * (outcome == "won")), seed
            assert not info["action_mask"].any() and seen in env.observation_space
            outcomes.add(outcome)
    assert outcomes == {"won", "died", "stuck"}


def test_it_plays_towers_as_the_naive_game(tmp_path):
    steps = wins = 0
    for seed in range(40):
        folder, rng = write_random_tower(tmp_path / str(seed), seed), random.Random(seed)
        try:
            if mota_core.load_floor(folder).caveats:
                continue
        except mota_core.InputError:
            continue
        env, tower = gymnasium.make(ID, floor=folder), Tower(folder)
        (_, info), state, over = env.reset(), tower.start, False
        while not over and (legal := env.unwrapped.legal_actions()):
            assert list(legal.values()) == env.unwrapped.state.actions()
            number = rng.choice(list(legal))
            (seen, reward, over, _, info), state = env.step(number), tower.play(state, legal[number])
            hp = max(0, state.values["status:hp"])
            assert (info["hp"], reward) == (hp, hp * state.won), seed
            assert not hp or seen["hero"][1:3].tolist() == [state.values["status:atk"], state.values["status:def"]]
            assert info["outcome"] != "stuck" or not tower.value(state)
            steps, wins = steps + 1, wins + (reward > 0)
    assert steps > 80 and wins > 5


def naive_potential(game, state):
    items = (game.floor["items"].get(symbol, {}) for symbol in game.tiles.values())
    most = game.start.hero.hp + sum(item.get("hp", 0) for item in items)
    richer = (state._replace(hero=state.hero.add({"hp": extra})) for extra in count())
    return game.value(state) or -next(extra for extra, it in enumerate(richer) if extra == most or game.value(it))


def test_dense_rewards_follow_the_value_and_the_shortfall_and_keep_the_sum():
    signs = set()
    for seed in range(40):
        game, rng = naive.Game(random_floor(seed, things=6)), random.Random(seed)
        env = gymnasium.make(ID, floor=as_floor(game.floor), reward="dense")
        (_, info), state, total = env.reset(), game.start, 0
        while numbers := numbers_of(env, info):
            move = rng.choice(list(numbers))
            (_, reward, over, _, info), state = env.step(numbers[move]), game.moves(state)[move]
            total += reward
            assert total == (max(0, state.hero.hp) * state.over if over else naive_potential(game, state)), seed
            signs.add((over, np.sign(total)))
    assert signs == {(False, 1), (False, -1), (True, 1), (True, 0)}


def test_dense_rewards_are_refused_without_exact_values():
    with pytest.raises(mota_core.InputError, match="dense rewards need exact values"):
        gymnasium.make(ID, floor=ROOT / "floors" / "tight1_01.txt", reward="dense", max_states=1)


@pytest.mark.parametrize("reward", ["sparse", "dense"])
@pytest.mark.parametrize("observation", ["array", "text"])
def test_an_illegal_action_is_a_failure(observation, reward):
    env = gymnasium.make(ID, floor=CRYPT, observation=observation, reward=reward)
    for illegal in -1, 10**6, None:
        _, first, _, _, info = env.step(env.reset()[1]["action_mask"].argmax())
        before = env.unwrapped.state
        _, last, over, _, info = env.step(illegal or info["action_mask"].argmin())
        assert (first + last, over, info["outcome"], env.unwrapped.state) == (0, True, "illegal", before)
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)


@pytest.mark.parametrize(
    ("goal", "drawing", "reward", "outcome"), [("clear", "@.", 7, "won"), ("boss", "@#Z", 0, "stuck")]
)
def test_a_game_that_is_over_from_its_start_ends_at_the_first_step(goal, drawing, reward, outcome):
    floor = as_floor(random_floor(0) | {"goal": goal, "map": [[drawing]]})
    env = gymnasium.make(ID, floor=floor, hp=7)
    env.reset()
    _, got, over, _, info = env.step(0)
    assert (got, over, info["outcome"]) == (reward, True, outcome)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [{"floor": CRYPT}, {"floor": LIGHTHOUSE, "goal": "T2", "observation": "text"}, {}, {"reward": "dense"}],
)
def test_it_passes_the_checker(options):
    pytest.importorskip("PIL")
    check_env(gymnasium.make(ID, **options).unwrapped)


def test_a_seed_gives_the_generator_s_floor_in_the_same_spaces():
    arrays, texts = gymnasium.make(ID), gymnasium.make(ID, observation="text")
    for seed in range(30):
        assert arrays.reset(seed=seed)[0] in arrays.observation_space
        assert texts.reset(seed=seed)[0] in texts.observation_space
        assert arrays.unwrapped.floor == next(mota_core.generate(1, seed))[0]
    assert len({(arrays.reset(), arrays.unwrapped.floor.hash)[1] for _ in range(20)}) == 20


@pytest.mark.parametrize("observation", ["array", "text"])
def test_vector_environments_agree_with_each_other(observation):
    runs = []
    for mode in "sync", "async":
        envs, run = gymnasium.make_vec(ID, 2, mode, observation=observation, reward="dense"), []
        _, info = envs.reset(seed=5)
        for _ in range(40):
            seen, rewards, over, _, info = envs.step(info["action_mask"].argmax(axis=1))
            run.append((seen if observation == "text" else seen["things"].tolist(), list(rewards), list(over)))
        envs.close()
        runs.append(run)
    assert runs[0] == runs[1] and any(any(over) for _, _, over in runs[0])


def test_forked_workers_survive_a_search_that_used_threads(shared):
    floor = shared / "floors" / "complex.txt"
    mota_core.ValueTable(mota_core.load_floor(floor))
    envs = gymnasium.make_vec(ID, 1, "async", floor=floor, reward="dense")
    assert not envs.step(envs.reset()[1]["action_mask"].argmax(axis=1))[2].any()
    envs.close()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_by_itself(duplicate):
    env = gymnasium.make(ID, floor=CRYPT, reward="dense")
    action = env.step(env.reset()[1]["action_mask"].argmax())[4]["action_mask"].argmax()
    twin, before = duplicate(env), env.unwrapped.state
    reward = twin.step(action)[1]
    assert env.unwrapped.state == before
    assert (env.step(action)[1], env.unwrapped.state) == (reward, twin.unwrapped.state)


def test_rendering():
    pytest.importorskip("PIL")
    text, image = (gymnasium.make(ID, floor=CRYPT, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(), image.reset()
    assert text.render() == state_text(mota_core.start(mota_core.load_floor(CRYPT)))
    before, (number, action) = image.render(), next(iter(image.unwrapped.legal_actions().items()))
    image.step(number)
    changed = (image.render() != before).any(axis=2)[: 8 + 24 * len(image.unwrapped.floor.terrain[0])]
    assert {tuple(tile) for tile in (np.argwhere(changed) - 8) // 24} == {(action.y, action.x)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"floor": "nowhere.txt"}, "nowhere.txt: cannot be read"),
        ({"floor": 3}, "a path or a Floor"),
        ({"observation": "pixels"}, "use array, text"),
        ({"goal": "T2"}, "mota-js project"),
        ({"floor": CRYPT, "hp": 0}, "needs at least 1"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(mota_core.InputError, match=cause):
        gymnasium.make(ID, **options)


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium; importlib.import_module('mota_core')",
        "import mota_core; assert not {'gymnasium', 'numpy'} & set(sys.modules); import gymnasium",
        "import mota_core; assert importlib.util.find_spec('gymnasium'); import gymnasium.spaces",
    ],
)
def test_it_is_registered_in_any_order_of_imports(imports):
    program = f"import importlib.util, sys; {imports}; gymnasium.spec('MagicTower-v0')"
    subprocess.run([sys.executable, "-W", "error", "-c", program], cwd=ROOT, check=True)
