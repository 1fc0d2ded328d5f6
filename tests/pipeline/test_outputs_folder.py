"""No command loses what the user had."""

import os
import shutil
import signal

import psutil
import pytest

from mota_core.jit.cache_folder import kernel_cache_root
from tests.commands import mota
from tests.conftest import ROOT, read_tables
from tests.workflow_runs import ARGUMENTS, add_log, run, start_run, wait_for
from tests.yard import BAT


def episodes_in(outputs):
    return read_tables(outputs, ["episodes"])["episodes"]["episode"].to_list()


def test_the_users_own_files_are_named_before_any_work(tmp_path):
    own = ["episodes.parquet", "figures/crypt.route.pdf", "tables/summary.tex", "tables/mine.tex"]
    for name in own:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    inputs = "--episodes", ROOT / "episodes", "--floors", ROOT / "floors"
    printed = mota("run", *inputs, "--outputs", tmp_path, status=2, snakemake=True).stderr
    assert f"would overwrite: {', '.join(own[:3])}. Move them" in printed and "ingest" not in printed
    assert {(tmp_path / name).read_text() for name in own} == {"mine"}


def test_the_last_tables_with_episodes_are_kept(folder):
    shutil.rmtree(folder / "logs")
    (folder / "logs").mkdir()
    for flags in ([], ["--max-states", 5_000]):
        assert "no_episodes" in mota(*ARGUMENTS, "--outputs", "out", "--strict", *flags, cwd=folder, status=1).stderr
        assert episodes_in(folder / "out" / "previous") == ["lost", "short", "won"]


@pytest.mark.parametrize("damage", [".work", ".mota-files.json"])
def test_stale_figures_go_whatever_became_of_the_bookkeeping(folder, damage):
    out = folder / "out"
    shutil.rmtree(out / damage) if damage == ".work" else os.truncate(out / damage, 20)
    (out / "figures" / "mine.svg").write_text("mine")
    (folder / "floors" / "yard.toml").rename(folder / "floors" / "garden.toml")
    run(folder)
    assert list(out.rglob("garden.*.svg")) and not list(out.rglob("yard*"))
    assert (out / "figures" / "mine.svg").read_text() == "mine"


def test_sigterm_stops_snakemake_and_its_jobs(folder):
    add_log(folder, "new", [BAT])
    with start_run(folder) as process:
        wait_for(process, folder, "logs/ingest/*.log")
        family = psutil.Process(process.pid).children()
        process.terminate()
        process.wait()
        assert family and not any(member.is_running() for member in family)
        process.communicate()
    assert (process.returncode, episodes_in(folder / "out")) == (128 + signal.SIGTERM, ["lost", "short", "won"])


def test_a_home_that_cannot_be_written(tmp_path):
    (tmp_path / "home").touch()
    (tmp_path / "logs").mkdir()
    env = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": "", "TMPDIR": str(tmp_path)}
    env["NUMBA_CACHE_DIR"] = str(kernel_cache_root())  # only to spare the test a compilation
    assert "0 episodes" in mota("run", "--episodes", "logs", "--outputs", "out", cwd=tmp_path, env=env).stderr
    env["NUMBA_CACHE_DIR"] = ""
    (spare,) = tmp_path.glob("mota-core-*")
    shutil.copytree(
        kernel_cache_root(),
        spare / "mota-core",
        copy_function=os.symlink,
        ignore=shutil.ignore_patterns("encoding.formula.*"),
    )
    mota("convert", ROOT / "episodes" / "courtyard.optimal.jsonl", tmp_path / "start.toml", env=env)
    assert list(spare.glob("mota-core/encoding.formula.*/*.nbi"))


def test_no_command_writes_over_a_file_of_another_kind(tmp_path):
    floor = shutil.copy(ROOT / "floors" / "courtyard.toml", tmp_path)
    for command in (["explore", floor], ["diff", tmp_path, tmp_path]):
        assert "would be overwritten" in mota(*command, "--out", floor, status=2).stderr
    assert (tmp_path / "courtyard.toml").read_bytes() == (ROOT / "floors" / "courtyard.toml").read_bytes()


@pytest.mark.parametrize("is_recorded", [True, False])
def test_an_edited_table_is_kept_aside(folder, is_recorded):
    table = folder / "out" / "tables" / "grid.tex"
    table.write_text("my caption")
    if not is_recorded:
        (folder / "out" / "manifest.json").unlink()
        os.utime(table, (later := table.stat().st_mtime + 60, later))
    printed = run(folder)
    (copy,) = (path for path in (folder / "out" / "edited").rglob("*") if path.is_file())
    assert copy.read_text() == "my caption" != table.read_text() and str(copy) in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--group-by", "agnet"], "Did you mean 'agent'"), (["--compare", "agent", "--pair-by", "floor"], "ambiguous")],
)
def test_a_fault_in_the_keys_shows_before_any_judging(tmp_path, flags, message):
    inputs = "--episodes", ROOT / "episodes", "--floors", ROOT / "floors"
    printed = mota("run", *inputs, "--outputs", tmp_path, *flags, status=1).stderr
    assert message in printed and "solve:" not in printed and "judge:" not in printed
