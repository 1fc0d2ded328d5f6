"""A user's program, written against the public names of release 1. It runs in the folder that 1.tar.xz unpacks to.

Neither file may be edited: the archive was written by commit 0d0c10c, and this program prints the same there.
"""

import json

import mota_core

floor = mota_core.load_floor("floors/courtyard.toml", rules="game", goal=None)
solution = mota_core.solve(floor, max_states=100_000)
table = mota_core.ValueTable(floor, max_states=100_000)
state = mota_core.start(floor).play(solution.route[0])
value, hero, action = table.probe(table.start.play(solution.route[0])), state.hero, state.actions()[0]
played = mota_core.play(floor, agent="random", games=20, seed=1, out="played.jsonl")
checked, searched = mota_core.check(floor, max_slack=15), mota_core.thesis_search(floor, published=False)
generated, optimum = next(iter(mota_core.generate(1, seed=4, tight=False)))
errors = []
for attempt in (lambda: state.play((0, 0)), lambda: mota_core.load_floor("nowhere.toml")):
    try:
        attempt()
    except (mota_core.IllegalActionError, mota_core.InputError) as error:
        errors.append(type(error).__name__)

answers = {
    "types": [
        isinstance(floor, mota_core.Floor),
        isinstance(solution, mota_core.Solution),
        isinstance(state, mota_core.State),
        isinstance(value, mota_core.Value),
        isinstance(action, mota_core.Action),
    ],
    "floor": [floor.name, floor.hash, floor.hero.hp, floor.with_hp(7).hero.hp],
    "solution": [solution.optimum, solution.upper_bound, solution.exact, solution.states > 0],
    "value": [value.best, value.upper_bound, value.exact, value.lost, mota_core.Value(None, 0).lost],
    "options": sorted([str(option), found.best or 0] for option, found in table.options(state).items()),
    "hero": [hero.hp, hero.atk, hero.defense, hero.mdef, hero.gold, hero.exp],
    "keys": [hero.yellow, hero.blue, hero.red, hero.green],
    "action": [action.kind, action.level, action.x, action.y, action.choice, action.target, state.cost(action)],
    "won": state.won,
    "play": [played.games, played.wins, played.final_hp, played.mean_final_hp, played.highest_level],
    "win_chance": round(played.win_chance, 9),
    "sweep": [[r.start_hp, r.optimum, r.upper_bound, r.winning_sets] for r in mota_core.sweep(floor, hps=[300, 400])],
    "check": [checked.targets, checked.winning_sets, checked.lowest_winnable_hp],
    "thesis": [searched.optimum, searched.winning_sets, searched.states, searched.decisions, searched.finished],
    "generate": [generated.hash, optimum],
    "save": [mota_core.save_floor(floor, "saved.toml"), mota_core.load_floor("saved.toml").hash],
    "turn": mota_core.load_turn("episodes/optimal.jsonl", 3, episode=None, floors="floors").hash,
    "explore": mota_core.explore(floor, max_steps=10)[:15],
    "errors": errors,
}
print(json.dumps(answers, indent=1))
