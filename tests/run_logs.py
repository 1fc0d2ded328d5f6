"""Writes games in the shape of the thesis's run logs."""

import json

import mota_core
from mota_core.agents.random_play import random_games
from mota_core.game.pieces import KEY_COLOURS, RESOURCE_LABELS


def hero_json(state, at):
    hero = state.hero
    keys = {"yellow": hero.yellow, "blue": hero.blue, "red": hero.red}
    stats = {"hp": hero.hp, "atk": hero.atk, "def": hero.defense, "mdef": hero.mdef, "money": hero.gold}
    return stats | {"exp": hero.exp, "keys": keys, "x": at.x, "y": at.y}


def _colour(amounts):
    return next((colour for colour in KEY_COLOURS if getattr(amounts, colour)), None)


def _item_name(node):
    gains = ", ".join(f"+{n} {label}" for n, label in zip(node.gain, RESOURCE_LABELS, strict=True) if n)
    return node.name if _colour(node.gain) else f"{node.name} ({gains or '+0 HP'})"


def _cell(node):
    if monster := node.monster:
        stats = {"hp": monster.hp, "atk": monster.atk, "def": monster.defense, "money": monster.gold}
        abilities = {"specials": list(monster.abilities), "fixed": monster.fixed, "vampire": monster.vampire}
        return {"t": "E", "id": 299 if node.wins else 201, "name": node.name, "n": monster.strikes} | stats | abilities
    if node.kind == "door":
        return {"t": (_colour(node.price) or "ice")[0].upper()}
    return {"t": "I", "name": _item_name(node)} if node.kind == "collect" else {"t": "N", "name": node.name}


def _label(node, cost):
    at = f"at ({node.at.x},{node.at.y})"
    if node.monster:
        return f"Fight {node.name} {at} dmg={cost}"
    if node.kind == "door":
        return f"Open {_colour(node.price) or 'ice'} door {at}"
    return f"Collect {_item_name(node)} {at}"


def run_log(start, moves, model="scripted", reasoning=lambda turn: f"Reasoning for turn {turn}."):
    """The log of playing the nodes `moves` from the state `start`, on a floor of one level."""
    floor, state = start.board.floor, start
    grid = [[{"t": cell} for cell in row] for row in floor.terrain[0]]
    for node in floor.nodes:
        grid[node.at.y][node.at.x] = _cell(node)
    hero = hero_json(state, floor.start)
    events = [{"type": "start", "floor_id": floor.name, "hero": hero, "map": {"grid": grid, "hero": hero}}]
    removed = []
    for turn, move in enumerate(moves, 1):
        node, legal = floor.nodes[move], state.moves()
        forced = node.kind == "collect" or (node.kind == "fight" and not legal[move])
        state, removed = state.after(move), [*removed, [node.at.x, node.at.y]]
        event = {"type": "turn", "turn": turn, "action": _label(node, legal[move]), "forced": forced}
        event |= {"action_id": list(legal).index(move) + 1, "hero": hero_json(state, node.at), "removed": removed}
        if not forced:
            events.append({"type": "thinking_result", "turn": turn, "thinking": reasoning(turn)})
            event["llm_response"] = f"FINAL_CHOICE: {event['action_id']}"
        events.append(event)
    return {"floor_id": f"{floor.name}.txt", "mode": "llm", "task_model": model, "turns": events, "result": None}


def tower_log(start, actions, floor_id):
    """The log of these actions as the thesis's engine writes it, with a turn for each change of floor."""
    floor, state = start.board.floor, start
    ids, level, hero = floor.level_ids, floor.start.level, hero_json(start, floor.start)
    grid = [[{"t": "."} for _ in row] for row in floor.terrain[level]]
    for node in (node for node in floor.nodes if node.monster and node.at.level == level):
        grid[node.at.y][node.at.x] = {"t": "E"}
    events = [
        {
            "type": "start",
            "floor_id": ids[level],
            "hero": hero,
            "map": {"grid": grid},
            "multi_floor": "-" in floor_id.rpartition(":")[2],
        }
    ]
    for action in actions:
        node, at = floor.nodes[state.node_of(action)], f"at ({action.x},{action.y})"
        if action.level < level and action.kind == "fight":
            back = {
                "action": f"Return to {ids[action.level]} (revisit: fight {at})",
                "result_floor_id": ids[action.level],
            }
            events.append({"type": "turn", "floor_id": ids[level], "hero": hero} | back)
            events.append({"type": "floor_change", "floor_id": ids[level := action.level]})
        level, paid = max(level, action.level), f"{node.price.exp}exp" if node.price.exp else f"{node.price.gold}g"
        labels = {
            "shop": f"Shop buy {action.choice} for {paid}",
            "talk": f"Shop buy {node.name.partition('(')[2][:-1]} for 0g"
            if node.scale
            else f"Collect {node.name} {at}",
            "stairs": f"Use stairs {at}",
        }
        label, state = labels.get(action.kind) or _label(node, state.cost(action)), state.play(action)
        where = ids[level if label.startswith("Shop") else action.level]
        events.append({"type": "turn", "action": label, "floor_id": where, "hero": (hero := hero_json(state, node.at))})
    return {"floor_id": floor_id, "mode": "llm", "turns": events, "result": None}


def closed(log, **result):
    """The log of a run that ended by itself."""
    return log | {"result": {"type": "result"} | result}


def random_logs(floor, count, seed=0, **options):
    start = mota_core.start(floor)
    for games in random_games(start.board, count, seed):
        yield from (run_log(start, moves, **options) for moves in games.listed())


def turns_of(log):
    return [event for event in log["turns"] if event["type"] == "turn"]


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False), encoding="utf-8")
    return path
