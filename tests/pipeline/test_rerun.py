"""A rerun gives the tables of a run from nothing, says what moved, and survives anything."""

import json
import os
import resource
import shutil
import signal

import polars as pl

from mota_core.jit.cache_folder import kernel_cache_root
from tests.commands import mota, mota_json
from tests.conftest import assert_same_tables, read_tables
from tests.workflow_runs import ARGUMENTS, add_log, copy_source, run, start_run, wait_for, write_inputs
from tests.yard import BAT, BOSS, SLIME

NEW_LOGS = "first", "second", "third"


def rerun_and_compare(folder, *flags, env=None):
    """What the rerun printed, and its changes."""
    printed = run(folder, *flags, env=env, snakemake=True)
    shutil.rmtree(folder / "fresh", ignore_errors=True)
    run(folder, *flags, "--cores", 1, outputs="fresh", env=env)
    assert_same_tables(folder / "out", folder / "fresh")
    return printed, pl.read_parquet(folder / "out" / "changes.parquet")


def edit_unnoticed(path, old, new):
    """Keeps the size, and sets the time back."""
    before = path.stat()
    assert not path.is_symlink(), "other tests share this file"
    assert len(old) == len(new) and old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_new_edited_and_deleted_logs(editable_folder):
    folder = editable_folder
    shutil.copytree(folder / "out", folder / "before")
    add_log(folder, "new", [BOSS])
    (folder / "logs" / "lost.json").unlink()
    edit_unnoticed(folder / "logs" / "short.json", "at (1,0)", "at (2,1)")
    printed, changes = rerun_and_compare(folder)
    assert "read 2 files; 1 more are unchanged" in printed and "episodes: 1 added, 1 gone" in printed
    assert changes.filter(field="value_after").rows() == [("yard", "short", 1, "value_after", "14", None)]
    assert mota_json("diff", folder / "before", folder / "out") == changes.to_dicts()


def test_an_edited_floor_and_a_config_change(editable_folder):
    folder = editable_folder
    edit_unnoticed(folder / "floors" / "yard.toml", "hp = 60", "hp = 90")
    rerun_and_compare(folder)
    assert read_tables(folder / "out")["episodes"]["loss_turn"].to_list() == [1, None, None]
    printed, changes = rerun_and_compare(folder, "--use-floor-files")
    assert "ingest:" not in printed
    assert changes.filter(field="loss_turn")["episode", "old", "new"].rows() == [("lost", "1", None)]


def test_an_edited_study_comment_and_damage_formula(folder):
    copy = copy_source(folder / "copy")
    # The old formula is in the cache, and must not be reused.
    shutil.copytree(kernel_cache_root(), folder / "cache", copy_function=os.symlink)
    env = {"PYTHONPATH": str(copy), "NUMBA_CACHE_DIR": str(folder / "cache")}
    with (copy / "mota_core" / "study" / "outcomes.py").open("a") as file:
        file.write("# A comment.\n")
    printed = run(folder, env=env)
    assert "No result changed." in printed
    assert [job for job in ("compile", "ingest", "solve", "judge") if f"{job}:" in printed] == []

    formula, tuning = (copy / "mota_core" / "engine" / name for name in ("damage.py", "tuning.py"))
    tuning.write_text("SPARE = -1")
    formula.write_text(
        formula.read_text().replace('["hp"] - 1) //', '["hp"] + SPARE) //') + "from .tuning import SPARE"
    )
    assert "No result changed." in run(folder, env=env)
    edit_unnoticed(tuning, "-1", "+1")
    printed, changes = rerun_and_compare(folder, env=env)
    assert "ingest:" not in printed and "solve:" in printed and "judge:" in printed
    assert changes.filter(field="optimum")["old", "new"].rows() == [("14", None)]
    assert set(read_tables(folder / "out")["episodes"]["status"]) == {"diverged"}


def run_with_new_logs(folder):
    write_inputs(folder)
    for name in NEW_LOGS:
        add_log(folder, name, [BAT, SLIME])
    run(folder, "--cores", 1)


def assert_recovers(folder, build_once):
    assert "episodes: 3 added" in run(folder, snakemake=True)
    assert_same_tables(folder / "out", build_once(run_with_new_logs) / "out")


def test_interrupted_runs_lose_nothing(folder, build_once):
    moments = ("ingest/*", signal.SIGINT), ("judge/*", signal.SIGKILL), ("tables", signal.SIGKILL)
    for name, (job, signal_number) in zip(NEW_LOGS, moments, strict=True):
        add_log(folder, name, [BAT, SLIME])
        with start_run(folder) as process:
            wait_for(process, folder, f"logs/{job}.log")
            os.killpg(process.pid, signal_number)
            process.communicate()
        assert read_tables(folder / "out")["episodes"]["episode"].to_list() == ["lost", "short", "won"]
    assert_recovers(folder, build_once)


def test_a_full_disk_loses_nothing(folder, build_once):
    for name in NEW_LOGS:
        add_log(folder, name, [BAT, SLIME])
    with start_run(folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))) as process:
        process.communicate()
    assert process.returncode != 0
    assert len(read_tables(folder / "out")["episodes"]) == 3
    assert_recovers(folder, build_once)


def test_a_second_run_is_refused(folder):
    (folder / "logs" / "more.jsonl").write_text(json.dumps({"floor": "yard", "actions": []}))
    with start_run(folder) as process:
        wait_for(process, folder, "logs/ingest/*.log")
        os.killpg(process.pid, signal.SIGSTOP)
        try:
            assert (
                "another run is already writing"
                in mota(*ARGUMENTS, "--outputs", "out", cwd=folder, status=2, snakemake=True).stderr
            )
        finally:
            os.killpg(process.pid, signal.SIGCONT)
        process.communicate()
    assert (process.returncode, len(read_tables(folder / "out")["episodes"])) == (0, 4)


def test_a_deleted_table_comes_back(folder):
    (folder / "out" / "options.parquet").unlink()
    assert "ingest:" not in run(folder, snakemake=True)
    assert len(read_tables(folder / "out")["options"]) > 3
