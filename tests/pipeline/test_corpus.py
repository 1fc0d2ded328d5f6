"""One run over a corpus with everything that real ones hold."""

import gzip
import json
import zipfile

import polars as pl
import pytest

import mota_core
from mota_core.formats.floors.drawn import write_drawn
from tests.commands import mota
from tests.conftest import assert_same_tables, read_tables
from tests.run_logs import run_log, write_json
from tests.yard import BAT, BOSS, FLOOR, GEM, SLIME

ODD_NAME = "it's {a} $folder [1]"


def write_logs(logs):
    won, lost = (run_log(mota_core.start(FLOOR), moves) for moves in ([SLIME, GEM, BOSS], [BAT]))
    write_json(logs / "deep" / "er" / "2026_单层-复杂.txt_llm.json", won)
    write_json(logs / "twice.json", won)
    write_json(logs / "clash.json", won)
    write_json(logs / "no_map.json", won | {"turns": won["turns"][1:]})
    write_json(logs / "no_floor.json", won | {"turns": won["turns"][1:], "floor_id": "elsewhere"})
    write_json(logs / "tower.json", won | {"floor_id": "MT0-MT23w"})
    (logs / "packed.json.gz").write_bytes(gzip.compress(json.dumps(lost).encode()))
    with zipfile.ZipFile(logs / "logs.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, log in {"twice": won, "clash": lost, "只在压缩包": won}.items():
            archive.writestr(f"{name}.json", json.dumps(log))
    (logs / "empty.json").touch()
    (logs / "cut.json").write_text(json.dumps(won)[:300])
    (logs / "nested.json").write_text('{"turns": [{"type": "turn", "hero": ' + "[" * 10**6)
    (logs / "broken.zip").write_bytes(b"PK\3\4 nothing")
    (logs / "bomb.json.gz").write_bytes(gzip.compress(b" " * 10**7) * 1000)
    (logs / "twice.json.4242.tmp").write_text("{")


def write_results(results):
    runs = [{"run_log": "twice.json"}, {"run_log": "gone.json"}, {"error": "timeout"}]
    write_json(results / "a.json", {"label": "plain", "config": {"floor": "C:\\floors\\yard.txt"}, "runs": runs})
    episodes = [{"run_log": "twice.json", "prompt": "seed"}, {"run_log": "packed.json", "prompt": "tuned"}]
    write_json(results / "b" / "study.json", {"label": "study", "episodes": episodes})
    write_json(results / "c.json", {"label": "gepa", "iterations": [{"rollouts": [{"run_log": "no_map.json"}]}]})
    write_json(results / "_labels.json", ["plain"])


def build(parent):
    folder = parent / ODD_NAME
    write_logs(folder / "logs")
    write_results(folder / "results")
    (folder / "floors").mkdir()
    (folder / "floors" / "yard.toml").write_text(write_drawn(FLOOR))
    (folder / "floors" / "bad.txt").write_text("1 2 2 0 0 x")
    printed = run(folder, "out").stderr
    assert "7 episodes: 5 won, 2 unfinished\n  1 more are copies" in printed and "episodes folder: 1 .tmp." in printed


@pytest.fixture(scope="module")
def corpus(build_once):
    return build_once(build) / ODD_NAME


def run(corpus, outputs, *flags, status=0):
    inputs = "--episodes", "logs", "--floors", "floors", "--results", "results"
    return mota("run", *inputs, "--outputs", outputs, *flags, cwd=corpus, status=status, snakemake=True)


@pytest.fixture(scope="module")
def tables(corpus):
    return read_tables(corpus / "out")


def test_each_episode_counts_once(tables):
    ids = [name.partition("-")[0] if name.startswith("clash") else name for name in tables["episodes"]["episode"]]
    assert ids == ["2026_单层-复杂.txt_llm", "clash", "clash", "no_map", "packed", "twice", "只在压缩包"]
    assert tables["floors"]["floor", "optimum"].rows() == [("yard", 14)]


def test_a_bad_input_costs_only_its_row(tables):
    assert dict(tables["problems"]["source", "code"].rows()) == {
        "a.json": "crashed_run",
        "bad.txt": "malformed",
        "bomb.json.gz": "too_large",
        "broken.zip": "unreadable",
        "clash.json": "duplicate_id",
        "cut.json": "malformed",
        "empty.json": "empty",
        "logs.zip/clash.json": "duplicate_id",
        "nested.json": "too_large",
        "no_floor.json": "no_floor",
        "tower.json": "no_floor",
    }


def test_conditions(tables):
    named = tables["episodes"].drop_nulls("condition")
    assert dict(named["episode", "condition"].rows()) == {"twice": "plain", "packed": "study", "no_map": "gepa"}
    assert tables["conditions"].filter(episode="twice")["condition"].to_list() == ["plain", "study"]
    assert tables["conditions"].filter(condition="plain")["status"].to_list() == ["judged", "missing", "crashed"]


def test_files_say_who_made_them_but_not_where(corpus, tables):
    for name, table in tables.items():
        metadata = pl.read_parquet_metadata((corpus / "out" / f"{name}.parquet").read_bytes())
        assert metadata["format_version"] == "3" and metadata["engine_fingerprint"]
        assert str(corpus.parent) not in table.write_csv()


def test_strict_and_nothing_to_do(corpus, tables):
    assert "Nothing changed since the last run." in run(corpus, "out", "--strict", status=1).stderr


def test_a_cluster_gives_the_same_tables(corpus, tables, tmp_path):
    inputs = [part for key in ("floors", "results") for part in (f"--{key}", corpus / key)]
    submit = "sh -c '\"$0\" >/dev/null 2>&1 & echo $!'"
    cluster = "--executor", "cluster-generic", "--cluster-generic-submit-cmd", submit, "--jobs", 2
    cluster += "--seconds-between-status-checks", 1
    mota("run", "--episodes", corpus / "logs", *inputs, "--outputs", tmp_path, "--", *cluster, snakemake=True)
    assert_same_tables(corpus / "out", tmp_path)


def test_no_episodes_is_a_result(tmp_path):
    (tmp_path / "logs").mkdir()
    mota("run", "--episodes", tmp_path / "logs", "--outputs", tmp_path / "out", "--cores", 1, "--strict")
    assert all(table.is_empty() and table.width > 4 for table in read_tables(tmp_path / "out").values())
