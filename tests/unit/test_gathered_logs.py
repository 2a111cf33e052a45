"""Containers' logs are gathered whole, or say where they were cut."""

import os
import subprocess
from types import SimpleNamespace

import pytest

from kubefault.lab.evidence import gather_logs
from kubefault.node.channel import Completed


@pytest.fixture
def gathered(tmp_path):
    """Of a node whose one container has these files. Only the script for them really runs."""

    def gather(files, timed_out=False):
        (folder := tmp_path / "pods/default_web_1/main").mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text)

        def run(script, seconds, env):
            if "POD_LOGS" not in script:
                return Completed(0, "", "")
            env = {**os.environ, **env, "POD_LOGS": str(tmp_path / "pods")}
            done = subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True)
            return Completed(done.returncode, done.stdout, done.stderr, timed_out)

        cluster = SimpleNamespace(
            nodes={"node1": SimpleNamespace(name="node1", run=run)},
            machines={"node1": SimpleNamespace(console=str)},
        )
        gather_logs(cluster, 0, tmp_path, for_upstream=False)
        return (tmp_path / "node1/containers.log").read_text()

    return gather


def lines(count):
    return "".join(f"{number:099}\n" for number in range(count))


def test_a_log_at_the_limit_is_whole(gathered):
    heading, _, text = gathered({"0.log": lines(20_000)}).partition("\n")
    assert heading.endswith("/default_web_1/main/0.log <==")
    assert text.splitlines() == [*lines(20_000).splitlines(), ""]


@pytest.mark.parametrize(("end", "first"), [("", 1), ("unfinished", 2)])
def test_a_longer_one_keeps_its_last_whole_lines_and_says_so(gathered, end, first):
    _, notice, line, _ = gathered({"0.log": lines(20_001) + end}).split("\n", 3)
    assert notice.startswith(f"[kubefault: cut; this log has {2_000_100 + len(end)} bytes")
    assert line == f"{first:099}"


def test_rotated_parts_are_kept_or_named(gathered):
    text = gathered({"0.log.20261231-01.gz": "packed", "0.log.20261231-02": "older\n"})
    assert "01.gz <==\n[kubefault: left out" in text
    assert "02 <==\nolder\n" in text


def test_a_node_that_runs_out_of_time_is_not_taken_to_have_sent_all(gathered):
    assert "did not send the rest" in gathered({"0.log": "one\n"}, timed_out=True)


def test_no_containers_leave_an_empty_log(gathered):
    assert gathered({}) == ""
