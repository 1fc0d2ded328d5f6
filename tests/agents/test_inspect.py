"""The Inspect tasks, from a mock model and a stand-in server to the tables."""

import json
import re
import shlex
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import polars as pl
import pytest

import mota_core
from mota_core.formats.logs.read import read_episodes
from mota_core.formats.sources import find_logs
from tests.commands import mota, mota_json
from tests.conftest import ROOT, read_tables
from tests.doc_examples import example
from tests.yard import FLOOR

WINNING = "Slime", "Boss"  # the gem between them is collected without a call


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Inspect keeps files in the user's folders, and no test may reach past this machine."""
    resolve = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), host
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    for name in "XDG_DATA_HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(tmp_path / ".home"))
    for name, value in ("INSPECT_DISPLAY", "none"), ("no_proxy", "127.0.0.1"), ("NO_PROXY", "127.0.0.1"):
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "floors").mkdir()
    mota_core.save_floor(FLOOR, "floors/yard.toml")
    return tmp_path


def winning_number(prompt):
    options = re.findall(r"^(\d+): fight (\w+)", prompt, re.MULTILINE)
    return next(number for name in WINNING for number, its in options if its == name)


def evaluate(answer, task="magic_tower", arguments=None, **options):
    """`answer` gets the messages' texts, and returns the reply or the fields of one. Returns the log."""
    from inspect_ai import eval as run_task
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    async def output(messages, *_):
        given = answer([message.text for message in messages])
        given = await given if hasattr(given, "__await__") else given
        found = ModelOutput.from_content("mock", **given if isinstance(given, dict) else {"content": given})
        found.usage = ModelUsage(input_tokens=90, input_tokens_cache_read=10, output_tokens=7, total_tokens=107)
        return found

    model = get_model("mockllm/model", custom_outputs=output, memoize=False)
    return run_task(f"mota_core/{task}", model, task_args=arguments or {}, log_dir="logs", **options)[0]


def metrics(log):
    return {(score.name, name): metric.value for score in log.results.scores for name, metric in score.metrics.items()}


def judged(folder, *names):
    mota("run", "--episodes", "logs", "--floors", "floors", "--outputs", "out")
    return read_tables(folder / "out", names).values()


def test_replies_are_asked_for_again_and_all_is_counted(folder):
    from inspect_ai.model import ContentReasoning, ContentText

    prompts = []

    def answer(texts):
        prompts.append(texts)
        choice = f"**ANSWER:** {winning_number(texts[0])}"
        if "Slime at" not in texts[0]:
            return [ContentReasoning(reasoning="The boss is next."), ContentText(text=choice)]
        return {1: "Hmm.", 3: {"content": choice, "stop_reason": "max_tokens"}, 5: choice}[len(texts)]

    log = evaluate(answer, arguments={"show": ["map", "gems"]}, epochs=2, temperature=0.5, metadata={"study": "a"})
    assert metrics(log)["win", "mean"] == metrics(log)["share_of_optimum", "mean"] == 1
    assert prompts[0][0].startswith(mota_core.state_text(mota_core.start(FLOOR), "map+gems") + "\n\nChoose one")
    assert not any(re.search(r"\b14\b", text) for texts in prompts for text in texts)  # the optimum
    episodes, decisions, calls, problems = judged(folder, "episodes", "decisions", "calls", "problems")
    columns = "agent", "condition", "final_hp", "llm_calls", "parse_errors", "input_tokens", "output_tokens"
    assert episodes[columns].rows() == [("mockllm/model", "map+gems", 14, 4, 2, 400, 28)] * 2 and problems.is_empty()
    labels = {"rep": 2, "show": "map+gems", "study": "a", "temperature": 0.5}
    assert json.loads(episodes["metadata"][1]) == labels | {"retries": 2, "auto_pickups": True, "max_turns": 20_000}
    assert decisions["actor", "llm_calls"].rows()[:3] == [("agent", 3), ("assist", None), ("agent", 1)]
    assert decisions["reasoning_chars"][2] == len("The boss is next.\n\n**ANSWER:** 1")
    assert calls["turn", "truncated"].rows()[:4] == [(1, False), (1, True), (1, False), (3, False)]


def test_a_failure_scores_0_and_a_game_that_was_cut_off_has_no_score(folder):
    games = count()
    script = {}

    def answer(texts):
        if len(texts) == 1 and "Slime at" in texts[0]:
            script["game"] = next(games)
            return "no idea" if script["game"] == 1 else "ANSWER: 0"
        if script["game"] == 2:
            raise ConnectionError
        late = {1: "still none", 3: {"content": "", "stop_reason": "model_length"}}
        return late.get(script["game"], "ANSWER: 1")

    log = evaluate(answer, arguments={"retries": 1}, epochs=4, max_samples=1)
    assert metrics(log)["win", "mean"] == 0.5
    (episodes,) = judged(folder, "episodes")
    assert sorted(episodes["outcome", "interrupted", "failure", "turns", "parse_errors"].rows(), key=str) == [
        ("unfinished", False, "illegal_answer", 0, 2),
        *[("unfinished", True, None, 2, 0)] * 2,
        ("won", False, None, 3, 0),
    ]


@pytest.mark.parametrize("limit", [{"time_limit": 1}, {"token_limit": 150}])
def test_a_game_that_meets_one_of_inspects_limits_is_not_lost(folder, limit):
    import anyio

    stalls = "time_limit" in limit
    log = evaluate(lambda texts: anyio.sleep(60) if stalls and "Slime" not in texts[0] else "ANSWER: 0", **limit)
    assert log.samples[0].limit and str(log.samples[0].scores["win"].value) == "nan"
    (episode,) = read_episodes(find_logs(folder / "logs")[0])
    assert episode.cut_off and (stalls or len(episode.turns) == 2)


def test_a_tower_by_its_map_alone(folder):
    tower = mota_core.load_floor(ROOT / "floors" / "lighthouse")
    route = iter(mota_core.solve(tower).route)

    def answer(texts):
        assert "Options:" not in texts[0]
        action = next(route)
        return f"ANSWER: {tower.level_ids[action.level]} ({action.x},{action.y}) {action.choice or ''}"

    arguments = {"floors": [str(ROOT / "floors" / "lighthouse")], "show": "map", "auto_pickups": False}
    assert metrics(evaluate(answer, arguments=arguments))["share_of_optimum", "mean"] == 1
    assert (
        "won with 399 HP" in mota("explain", next((folder / "logs").glob("*.eval")), "--floors", ROOT / "floors").stdout
    )


def test_without_a_proven_optimum_no_game_has_a_share():
    arguments = {"floors": str(ROOT / "floors" / "market.toml"), "max_states": 1, "max_turns": 2}
    (sample,) = evaluate(lambda _: "ANSWER: 0", arguments=arguments).samples
    assert sample.scores["win"].value == 0 and str(sample.scores["share_of_optimum"].value) == "nan"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"floors": "none.toml"}, "none.toml: cannot be read"),
        ({"retries": "x"}, "retries must be"),
        ({"floors": []}, "no floor"),
    ],
)
def test_a_bad_argument_is_refused_before_any_call(arguments, cause):
    with pytest.raises(Exception, match=cause):
        evaluate(None, arguments=arguments)


def test_positions_score_as_the_command_does(folder):
    mota("positions", "floors", ROOT / "floors" / "crypt.toml", "--limit", 12, "--keep-trivial")
    rows = pl.read_parquet("positions.parquet")
    found = metrics(log := evaluate(lambda _: "I choose option 0.", "positions"))
    asked = rows.filter(pl.col("position").is_in([sample.id for sample in log.samples]))
    trivial = [row for row in rows.to_dicts() if any("wins" in row["options"][best] for best in row["best"])]
    assert 0 < len(trivial) == len(rows) - len(asked)
    asked.write_parquet("asked.parquet")
    scored = mota_json("score", "asked.parquet", log.location)
    expected = {name: scored["splits"][-1][name] for name in ("accuracy", "accuracy_low", "accuracy_high")}
    expected |= {row["baseline"]: row["accuracy"] for row in scored["baselines"] if row["split"] == "all"}
    assert {name: value for (_, name), value in found.items()} == pytest.approx(expected)
    assert expected["accuracy"] == expected["first"] == asked["best"].list.contains(0).mean() > 0
    assert "holds no games" in mota("explain", log.location, status=2).stderr


class StandIn(BaseHTTPRequestHandler):
    """A provider whose model `good` wins and whose other loses. It first misbehaves as its server's `faults` say."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt, is_good = request["messages"][0]["content"], request["model"] == "good"
        fault = self.server.faults.pop(0) if is_good and "Slime at" not in prompt and self.server.faults else 200
        if fault == "stall":
            self.server.is_over.wait(30)
            return
        bat = re.search(r"^(\d+): fight Bat", prompt, re.MULTILINE)
        message = {
            "role": "assistant",
            "content": f"ANSWER: {bat[1] if bat and not is_good else winning_number(prompt)}",
        }
        reply = {
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 200, "completion_tokens": 5, "total_tokens": 205},
            "model": request["model"],
        }
        body = json.dumps(reply if fault == 200 else {"error": {"message": "not now"}}).encode()
        self.send_response(fault)
        for header in ("Content-Type", "application/json"), ("Content-Length", len(body)), ("retry-after-ms", 1):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as found:
        found.is_over = threading.Event()
        threading.Thread(target=found.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        monkeypatch.setenv("LOCAL_BASE_URL", f"http://127.0.0.1:{found.server_port}/v1")
        monkeypatch.setenv("LOCAL_API_KEY", "none")
        yield found
        found.is_over.set()
        found.shutdown()


def test_the_manuals_commands_with_a_server_that_fails_stalls_and_limits_the_rate(folder, server):
    from inspect_ai._cli.main import inspect

    server.faults = [401, 429, 500, "stall"]
    _, play, compare = example("models.md", "sh").splitlines()
    play = re.sub(r"--model \S+", "--model openai-api/local/good,openai-api/local/bad --attempt-timeout 1", play)
    inspect(shlex.split(play)[1:], standalone_mode=False)
    mota(*shlex.split(compare)[1:])
    (episodes,) = read_tables(folder / "outputs" / "models", ["episodes"]).values()
    assert not server.faults and len(episodes) == 10
    assert episodes.filter("interrupted")["agent", "turns"].rows() == [("openai-api/local/good", 2)]

    task_id = episodes.filter("interrupted")["episode"][0].split("_")[1]
    inspect(["eval-retry", str(next((folder / "logs").glob(f"*{task_id}.eval")))], standalone_mode=False)
    assert len(list((folder / "logs").glob("*.eval"))) == 3
    assert "5 more are copies or earlier attempts" in (done := mota(*shlex.split(compare)[1:])).stdout + done.stderr
    episodes, comparisons = read_tables(folder / "outputs" / "models", ["episodes", "tables/comparisons"]).values()
    assert len(episodes) == 10 and episodes.filter(outcome="won")["input_tokens"].to_list() == [400] * 5
    assert abs(comparisons["difference"][0]) == 1
