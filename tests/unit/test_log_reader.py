"""The real reader and its script, on a folder of this machine in place of /var/log/pods."""

import gzip
import subprocess
import time
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest

from kubefault.judge.history import History, LogFound, LogLine, LogsLost, LogsRead
from kubefault.node.channel import Completed
from kubefault.record.clocks import Clocks
from kubefault.record.logs import LogReader


class Session(ExitStack):
    def __init__(self, script):
        super().__init__()
        self.process = subprocess.Popen(["bash", "-c", script], stdout=subprocess.PIPE)

    def makefile(self, mode):
        return self.enter_context(self.process.stdout)

    def close(self):
        self.process.kill()
        self.process.wait()


def bash(script, seconds):
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout


@pytest.fixture
def logs(tmp_path):
    """`read()` returns the texts that the history has once it has caught up."""
    history, readers, sessions = History(), [], []
    (folder := tmp_path / "default_web_uid/main").mkdir(parents=True)

    def start(script):
        sessions.append(Session(script.replace("/var/log/pods", str(tmp_path))))
        return sessions[-1]

    node = SimpleNamespace(
        name="node1",
        must=bash,
        sample=lambda *asked: Completed(0, bash(*asked), ""),
        channel=lambda: SimpleNamespace(start=start),
    )

    def read():
        if not readers:
            readers.append(LogReader(node, "default_web_", history, Clocks(history.epoch)))
        readers[0].catch_up(history.now())
        assert not history.of(LogsRead)[-1].error
        return [line.text for line in history.of(LogLine)]

    def write(name, *records):
        with (folder / name).open("a") as log:
            log.writelines(map(stamped, records))

    yield SimpleNamespace(read=read, write=write, folder=folder, history=history, sessions=sessions)
    readers[0].stop()


def stamped(record):
    return f"{datetime.now(timezone(-timedelta(hours=3, minutes=30))).isoformat()} {record}\n"


def test_parts_are_joined_by_stream_and_across_a_rotation(logs):
    logs.write("0.log", "stdout P a ", "stderr F é\tx", "stdout F ")
    logs.write("0.log", "stdout P b")
    assert logs.read() == ["é\tx", "a "]
    (logs.folder / "0.log").rename(logs.folder / "0.log.20250101-000000")
    logs.write("0.log.20250101-000000", "stdout P c")
    logs.write("0.log", "stdout F d")
    logs.write("1.log", "stdout F again")
    assert logs.read()[2:] == ["bcd", "again"]
    assert not logs.history.of(LogsLost)


def test_a_line_is_dated_by_its_stamp_and_none_is_from_before_the_trial(logs):
    (logs.folder / "0.log").write_text("2020-02-29T00:00:00.123456789Z stdout F old\n")
    before = time.time()
    logs.write("0.log", "stdout F new")
    after = time.time()
    assert logs.read() == ["new"]
    assert before - 1e-3 <= logs.history.epoch + logs.history.of(LogLine)[0].at <= after + 1e-3


def test_last_words_outlast_their_file(logs):
    logs.write("0.log")
    logs.read()
    logs.write("0.log", "stdout F bye")
    (logs.folder / "0.log").unlink()
    assert logs.read() == ["bye"]


def test_a_late_reader_has_what_is_left_and_says_what_may_be_missing(logs):
    (logs.folder / "0.log.20250101-000000.gz").write_bytes(
        gzip.compress(stamped("stdout F packed").encode())
    )
    logs.write("0.log", "stdout F plain")
    assert logs.read() == ["packed", "plain"]
    [lost] = logs.history.of(LogsLost)
    assert lost.until == pytest.approx(logs.history.of(LogLine)[0].at, abs=1e-3)


def test_a_broken_connection_is_a_gap_and_repeats_nothing(logs):
    logs.write("0.log", "stdout F one")
    logs.read()
    logs.sessions[0].close()
    logs.write("0.log", "stdout F two")
    assert logs.read() == ["one", "two"]
    assert len(logs.history.of(LogsLost)) == 1


def test_a_flood_is_cut_short(logs):
    (logs.folder / "0.log").write_text("2020-01-01T00:00:00Z stdout F y\n" * 110_000)
    logs.read()
    assert logs.history.of(LogFound)[-1].is_too_long
