"""A run, `explain` and `convert` find an episode's floor in one way."""

import json
import shutil

import pytest
from msgspec.structs import replace

import mota_core
from mota_core.analysis import floor_library
from mota_core.analysis.single import Lookup, judge_log, load_episode
from mota_core.cli import options
from mota_core.formats.floors.drawn import write_drawn
from tests.commands import mota
from tests.conftest import ROOT, read_tables
from tests.run_logs import run_log, write_json
from tests.yard import BOSS, FLOOR, GEM, SLIME

LIGHTHOUSE = ROOT / "floors" / "lighthouse"


def write_line(path, floor, **keys):
    return write_text(path, json.dumps({"episode": path.stem, "floor": floor, "actions": []} | keys))


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def build(folder):
    for name, hp in {"a/split": 70, "b/split": 71, "first": 72, "second": 72, "yard": 73}.items():
        write_text(folder / "floors" / f"{name}.toml", write_drawn(FLOOR.with_hp(hp)))
    write_text(folder / "floors" / "broken.toml", "map = ")
    shutil.copytree(LIGHTHOUSE, folder / "floors" / "lighthouse")
    for name in ("split", "second", "broken", "absent", "lighthouse"):
        write_line(folder / "logs" / f"{name}.jsonl", name)
    write_json(folder / "logs" / "yard.json", run_log(mota_core.start(FLOOR), [SLIME, GEM, BOSS]))
    inputs = "--episodes", "logs", "--floors", "floors", "--use-floor-files", "--goal", "T2"
    mota("run", *inputs, "--outputs", "out", cwd=folder)


@pytest.fixture(scope="module")
def folder(build_once):
    return build_once(build)


@pytest.mark.parametrize("log", ["second.jsonl", "lighthouse.jsonl", "yard.json"])
def test_a_log_alone_is_judged_as_in_a_run(folder, log):
    judgement = judge_log(folder / "logs" / log, Lookup(folder / "floors", use_floor_files=True, goal="T2"), None)
    assert judgement.rows.episodes.equals(read_tables(folder / "out")["episodes"].filter(source=log))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("split", "a/split.toml and b/split.toml differ"), ("broken", "was rejected: "), ("absent", "no floor file")],
)
def test_a_log_alone_is_refused_as_in_a_run(folder, name, cause):
    message = read_tables(folder / "out")["problems"].filter(episode=name, code="no_floor")["message"].item()
    with pytest.raises(mota_core.InputError) as refusal:
        mota_core.load_turn(folder / "logs" / f"{name}.jsonl", 0, floors=folder / "floors")
    assert cause in message and message in str(refusal.value)


def test_the_commands_take_the_runs_settings(folder, tmp_path):
    assert "won with 27 HP" in mota("explain", "logs/yard.json", "--use-floor-files", cwd=folder).stdout
    mota("convert", "logs/yard.json", tmp_path / "start.toml", "--use-floor-files", cwd=folder)
    assert mota_core.load_floor(tmp_path / "start.toml").hero.hp == 73


def test_two_files_with_one_content_are_reported(folder):
    problem = read_tables(folder / "out")["problems"].filter(code="duplicate_floor")
    assert problem["source"].item() == "second.toml" and "first.toml" in problem["message"].item()


def test_two_projects_of_one_name_must_agree(folder, tmp_path):
    for parent in ("a", "b"):
        shutil.copytree(LIGHTHOUSE, tmp_path / parent / "lighthouse")
    log = folder / "logs" / "lighthouse.jsonl"
    assert load_episode(log, Lookup(tmp_path)).floor.name == "lighthouse"
    data = tmp_path / "b" / "lighthouse" / "data.js"
    data.write_text(data.read_text().replace('"hp": 200', '"hp": 201'))
    with pytest.raises(mota_core.InputError, match="a/lighthouse and b/lighthouse share the name"):
        load_episode(log, Lookup(tmp_path))


def test_two_episodes_of_one_id_must_agree(folder, tmp_path):
    lines = (json.dumps({"episode": "a", "floor": "yard", "actions": actions}) for actions in ([], [[1, 0]]))
    with pytest.raises(mota_core.InputError, match="different episodes with the id a"):
        load_episode(write_text(tmp_path / "a.jsonl", "\n".join(lines)), Lookup(folder / "floors"), "a")


def test_a_missing_folder_is_named(folder):
    printed = mota("explain", "logs/second.jsonl", "--floors", "flors", cwd=folder, status=2).stderr
    assert "flors does not exist" in printed
    (problem,) = load_episode(folder / "logs" / "yard.json", Lookup(folder / "flors")).problems
    assert "flors does not exist" in problem.message


def test_a_caveat_is_said_once_and_stops_nothing(folder, monkeypatch, capsys):
    def doubted(load):
        return lambda *arguments, **options: replace(load(*arguments, **options), caveats=("a plug-in",))

    monkeypatch.setattr(floor_library, "compile_tower", doubted(floor_library.compile_tower))
    monkeypatch.setattr("mota_core.analysis.towers.compile_tower", floor_library.compile_tower)
    monkeypatch.setattr(options, "load_floor", doubted(options.load_floor))
    episode, _, problems = load_episode(folder / "logs" / "lighthouse.jsonl", Lookup(LIGHTHOUSE))
    library = Lookup(LIGHTHOUSE).library()
    assert library.place(episode).floor.name == library.place(episode).floor.name == "lighthouse"
    for found in (problems, library.problems):
        assert [(p.source, p.code, p.message) for p in found] == [("lighthouse", "caveat", "a plug-in")]
    options.open_floor(LIGHTHOUSE)
    assert capsys.readouterr() == ("", "caveat: lighthouse: a plug-in\n")
