"""The workflow as a Snakemake user meets it."""

import subprocess
import sys

import polars as pl
import pytest

from tests.commands import mota
from tests.conftest import ROOT
from tests.doc_examples import example
from tests.workflow_runs import add_log, write_inputs
from tests.yard import BAT, SLIME

OURS = "--snakefile", ROOT / "Snakefile"


def snakemake(folder, *flags, status=0, config=()):
    command = [sys.executable, "-m", "snakemake", "--cores", "2", *flags, "--config", "episodes=logs", *config]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == status, done.stdout
    return done.stdout


def times(folder):
    return {path: path.stat().st_mtime_ns for path in (folder / "outputs").rglob("*")}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The documented example, after one run. Each test leaves it up to date."""
    folder = tmp_path_factory.mktemp("user") / "my {own} study"
    folder.mkdir()
    write_inputs(folder)
    (folder / "Snakefile").write_text(example("workflow.md", "python").replace("PATH/TO/mota-core", str(ROOT)))
    snakemake(folder)
    return folder


def test_a_rule_of_ones_own_follows_the_table(project):
    before = times(project)
    assert "Nothing to be done" in snakemake(project)
    add_log(project, "new", [BAT, SLIME])
    assert "rule costly_turns" in snakemake(project, "-n")
    assert times(project) == before
    snakemake(project)
    assert set(pl.read_csv((project / "costly_turns.csv").read_bytes())["episode"]) == {"lost", "new"}


def test_a_forced_solve_solves(project):
    printed = snakemake(project, "--forcerun", "solve")
    assert "solve: yard" in printed and "judge: " in printed and "Nothing changed" not in printed
    assert not (project / "outputs" / ".work" / "staged").exists()


def test_the_report_has_figures_and_tables(project):
    printed = snakemake(project, *OURS, "--report", "report.html")
    assert "yard.route.svg" in printed and "summary.csv" in printed


@pytest.mark.parametrize("flag", ["--rulegraph", "--dag=dot"])
def test_the_rules_show_before_any_run(tmp_path, flag):
    write_inputs(tmp_path)
    graph = snakemake(tmp_path, *OURS, flag)
    assert '"solve' in graph and '"judge' in graph
    assert not (tmp_path / "outputs").exists()


@pytest.mark.parametrize("flag", ["--lint", "-S", "--list-rules"])
def test_looking_neither_locks_nor_writes(tmp_path, flag):
    write_inputs(tmp_path)
    assert "judge" in snakemake(tmp_path, *OURS, flag, status=int(flag == "--lint"))
    assert not (tmp_path / "outputs").exists()


def test_a_larger_budget_asks_for_more_memory(tmp_path):
    write_inputs(tmp_path)
    assert snakemake(tmp_path, *OURS, "-n", config=["max_states=9000000"]).count("mem_mb=3000") == 3


def test_only_what_changed_is_replaced(project):
    snakemake(project)
    before, own = times(project), (project / "costly_turns.csv").stat().st_mtime_ns
    printed = snakemake(project, config=["group_by=agent"])
    changed = {
        path.relative_to(project / "outputs").as_posix()
        for path, at in times(project).items()
        if before.get(path) != at
    }
    assert {"tables/summary.md", "manifest.json"} <= changed and "No result changed" in printed
    assert not changed & {"decisions.parquet", "tables/routes.tex", "figures/yard.route.svg", "report/index.html"}
    assert not [name for name in changed if name.startswith("report/data/episodes-")]
    assert (project / "costly_turns.csv").stat().st_mtime_ns == own
    mota("verify", project / "outputs", "--sample", 1)
    snakemake(project)


def test_a_run_fits_one_screen_and_a_failing_job_shows_its_error(tmp_path):
    write_inputs(tmp_path)
    printed = snakemake(tmp_path, *OURS)
    assert len(printed.splitlines()) < 25 and "3 episodes: " in printed and ".work" not in printed
    assert "Did you mean 'agent'" in snakemake(tmp_path, *OURS, config=["compare=agnet"], status=1)
