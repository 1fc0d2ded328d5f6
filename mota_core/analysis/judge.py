"""Judges the episodes of one floor: replays them, values every turn and option, and returns their rows."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from msgspec.structs import asdict

from mota_core.analysis.agreement import agreed
from mota_core.analysis.episode_rows import arrival_columns, call_rows, episode_columns, levels_entered, with_failures
from mota_core.analysis.replaying import Replayed, check_logged_damage, replay_episodes
from mota_core.analysis.rows import ActionColumns, TurnRows, frame, line_columns, mistake_rows, texts
from mota_core.analysis.schema import Judgement, conform, from_rows
from mota_core.game.episode import Episode, Problem
from mota_core.review.reviewed_plays import ReviewedPlays
from mota_core.values.plays import value_plays
from mota_core.values.value_table import ValueTable


def judge(
    table: ValueTable,
    episodes: Sequence[Episode],
    sources: Sequence[str],
    floor_names: Sequence[str],
    rivals: Iterable[tuple[ValueTable, Sequence[int]]] = (),
) -> Judgement:
    """There must be at least one episode. `sources` and `floor_names` have an entry for each.

    A rival is the same tower under other rules, with the indices of the episodes that fit those too.
    """
    judgements = [_judge(table, episodes, sources, floor_names)]
    for rival, fitting in rivals:
        labels = [""] * len(fitting)
        judgements.append(_judge(rival, [episodes[index] for index in fitting], labels, labels))
    found = agreed(judgements) if judgements[1:] else judgements[0]
    return found._replace(episodes=with_failures(found.episodes))


def _judge(
    table: ValueTable, episodes: Sequence[Episode], sources: Sequence[str], floor_names: Sequence[str]
) -> Judgement:
    by_id = sorted(zip(episodes, sources, floor_names, strict=True), key=lambda entry: entry[0].id)
    episodes, sources, floor_names = zip(*by_id, strict=True)  # so that the rows come out in their order
    replayed = replay_episodes(table.board, episodes)
    reviewed, actions = ReviewedPlays(table, value_plays(table, replayed.plays)), ActionColumns(table.board.floor)
    labels = {"episode": texts(e.id for e in episodes), "source": texts(sources), "floor": texts(floor_names)}
    turns = TurnRows(reviewed, replayed.turns, labels["episode"], actions)
    entered, decisions = levels_entered(replayed), frame(turns.decisions())
    about = frame(episode_columns(table, episodes, replayed, reviewed, entered) | labels)
    its_episode = about["floor", "floor_hash", "agent"][replayed.plays.game_of[reviewed.mistaken]]
    mistakes = mistake_rows(reviewed, decisions).hstack(its_episode)
    return Judgement(
        episodes=conform("episodes", about),
        decisions=conform("decisions", decisions),
        options=conform("options", frame(turns.options())),
        mistakes=conform("mistakes", mistakes),
        lines=conform("lines", frame(line_columns(reviewed, mistakes, actions))),
        calls=conform("calls", call_rows(episodes)),
        arrivals=conform("arrivals", frame(arrival_columns(replayed, entered, labels["episode"]))),
        problems=from_rows("problems", map(asdict, _problems(table, episodes, sources, replayed))),
    )


def _problems(
    table: ValueTable, episodes: Sequence[Episode], sources: Sequence[str], replayed: Replayed
) -> Iterator[Problem]:
    damage_mismatch = cache(partial(check_logged_damage, table.start))
    for index, (episode, source) in enumerate(zip(episodes, sources, strict=True)):
        if mismatch := damage_mismatch(episode.logged_damage):
            yield Problem(source, "damage_mismatch", mismatch, episode.id)
        last = replayed.plays.ends[index] - 1
        if found := replayed.divergences.get(index):
            yield Problem(source, "diverged", f"turn {found.turn}: {found.message}", episode.id, found.turn)
        elif episode.logged_win not in (None, won := bool(replayed.plays.won[last])):
            says, replay = ("was not won", "wins") if won else ("was won", "does not win")
            message = f"the log says that the game {says}, but its replay {replay}, with {replayed.plays.hp[last]} HP"
            yield Problem(source, "outcome_mismatch", message, episode.id)
