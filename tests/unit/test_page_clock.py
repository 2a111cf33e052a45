"""What the page puts on a trial's clock: checks, events and logs."""

from datetime import UTC, datetime

import pytest
from stored_runs import unpacked

from kubefault.judge.history import (
    Began,
    Ended,
    FaultBegan,
    FaultReport,
    History,
    ObjectSeen,
    WatchState,
)
from kubefault.report.events import events_of
from kubefault.report.page.lanes.shapes import Lane, moment
from kubefault.report.page.logs import logs_of
from kubefault.report.page.timeline import grouped, lanes_of
from kubefault.report.stored import StoredTrial, load_run

EPOCH = datetime(2026, 12, 31, 23, 59, tzinfo=UTC).timestamp()
TRIAL = [
    Began(at=1, epoch=EPOCH, lab={}),
    WatchState(at=2, resource="event", state="listed"),
    Ended(at=100),
]


@pytest.fixture
def lanes(stored_run):
    return {
        (lane.group, lane.name): lane.spans for lane in lanes_of(load_run(stored_run)[0].trial())
    }


def test_a_check_turns_red_when_the_second_copy_appears(lanes):
    watching, red = lanes["checks", "one-writer"]
    second_copy = lanes["real processes", "writer"][0]
    assert (watching.look, red.look) == ("done", "violated")
    assert watching.start < watching.end == red.start == second_copy.start < red.end


def test_a_check_that_waits_turns_red_when_its_time_is_up(lanes):
    waiting, red = lanes["checks", "no-leftovers"]
    assert waiting.start < waiting.end == red.start == red.end


def test_a_warning_is_named_once_in_its_objects_lane(lanes):
    warnings = [span for span in lanes["events", "pod/server"] if span.label == "BackOff"]
    assert [span.is_written for span in warnings[:2]] == [True, False]


def test_a_crowded_lane_keeps_its_rare_marks_and_says_what_is_missing():
    spans = [moment(n, "warning" if n == 501 else "normal", "") for n in range(1000)]
    [group] = grouped([Lane("events", "pod/web", spans)])
    assert spans[501] in group.lanes[0].spans
    assert group.left_out.startswith("201 of 1000 marks")


def event(at, date):
    thing = {"metadata": {"name": "web.1"}, "lastTimestamp": f"2026-12-31T{date}Z"}
    return ObjectSeen(at=at, resource="event", deleted=False, object=thing)


@pytest.mark.parametrize(
    ("seen", "times"),
    [
        pytest.param([event(10.7, "23:59:10")], [10.7], id="as it happens"),
        pytest.param([event(2, "23:58:00")], [-60], id="before the trial"),
        pytest.param([event(50, "23:59:10")], [10], id="after an outage"),
        pytest.param([event(50, "22:59:50")], [50], id="by a clock that was set back"),
        pytest.param([event(10, "23:59:10"), event(50, "23:59:10")], [10], id="listed again"),
        pytest.param([event(10, "23:59:10"), event(50, "23:59:50")], [10, 50], id="recurring"),
    ],
)
def test_an_event_is_dated_when_it_happened(seen, times):
    assert [found.at for found in events_of(History([*TRIAL, *seen]))] == times


def log_of(name, *lines, limit=1000, faults=()):
    *_, log = logs_of(History([*TRIAL, *faults]), [(name, "\n".join(lines))], limit)
    return log


def test_a_journal_runs_into_the_new_year_and_past_a_clock_that_jumps():
    log = log_of(
        "node1/journal.log",
        "Dec 31 23:59:05.500000 first",
        "    its second line",
        "Jan 01 01:00:00.000000 ahead",
        "Dec 31 22:00:00.000000 behind",
        "Jan 01 00:00:10.000000 mended",
    )
    assert [line[:2] for line in log.lines] == [
        (5.5, True), (5.5, True), (5.5, False), (5.5, False), (70, True),
    ]  # fmt: skip
    assert log.note.startswith("2 lines of node1/journal.log have a ?")


def step_clock(by, at, undone=None, index=0, node="node1"):
    fault = {"name": "step-clock", "node": node, "setup": False, "scripts": {}}
    yield FaultBegan(at=at - 1, index=index, environment={"BY": str(by)}, **fault)
    yield FaultReport(at=at, index=index, state="landed")
    if undone:
        yield FaultReport(at=undone, index=index, state="undone")


def times_of(stamps, faults):
    """Of a journal with these stamps, which are seconds from the start by the node's clock."""
    dates = (datetime.fromtimestamp(EPOCH + stamp, UTC) for stamp in stamps)
    lines = (f"{date:%b %d %H:%M:%S.%f} said" for date in dates)
    log = log_of("node1/journal.log", *lines, faults=faults)
    return [line.at if line.is_dated else "?" for line in log.lines]


@pytest.mark.parametrize("by", [3600, -3600, 60, -60, 400 * 86400, -400 * 86400])
def test_lines_are_dated_across_a_step_of_the_clock_and_its_undo(by):
    stamps = [-3580, 5, 20 + by, 50 + by, 70]
    assert times_of(stamps, step_clock(by, 10, undone=60)) == [-3580, 5, 20, 50, 70]


def test_steps_of_the_clock_add_up_and_an_undo_goes_back_to_before_its_own():
    faults = [*step_clock(3600, 10), *step_clock(600, 30, undone=60, index=1)]
    assert times_of([5, 3620, 4240, 3670], faults) == [5, 20, 40, 70]


def test_a_log_that_was_quiet_until_the_clock_went_back_is_not_from_before_the_trial():
    assert times_of([-9000, -3580], step_clock(-3600, 10)) == [-9000, 20]


def test_a_stamp_that_the_nodes_own_faults_do_not_account_for_is_not_dated():
    assert times_of([5, 3620], step_clock(3600, 10, node="node2")) == [5, "?"]
    assert times_of([5, 3620, 7230], step_clock(3600, 10)) == [5, 20, "?"]


def test_a_snapshot_of_the_old_year_is_before_a_trial_of_the_new():
    history = History([Began(at=1, epoch=EPOCH + 120, lab={})])
    text = "Dec 31 23:59:00.000000 built\nJan 01 00:01:05.000000 restored"
    [log] = logs_of(history, [("node1/journal.log", text)], 1000)
    assert log.lines == [(-120, True, "built"), (5, True, "restored")]


def test_a_containers_lines_are_dated_across_a_step_of_the_clock():
    lines = [CONTAINERS[0], "2027-01-01T00:59:30Z stderr F ahead"]
    log = log_of("node1/containers.log", *lines, faults=step_clock(3600, 10))
    assert log.lines == [(30, True, "web/main#1 stderr: ahead")]


def test_a_recorded_restart_after_a_step_of_the_clock_is_on_the_timeline(tmp_path):
    trial = StoredTrial(unpacked("pairs", tmp_path) / "clock-jump-looks-like-reboot")
    lanes = {lane.name: lane.spans for lane in lanes_of(trial)}
    [restart, *_] = lanes["restart-service, node1"]
    stopped, started = lanes["daemon-containerd"]
    assert restart.start < stopped.start < started.start < restart.end
    assert not any(log.note for log in logs_of(trial.history, trial.logs(), 10**7))


CONTAINERS = [
    "==> /var/log/pods/default_web_4e7b-5f/main/1.log <==",
    "[kubefault: cut]",
    "2026-12-31T23:59:30.250000000Z stderr F late",
    "",
    "==> /var/log/pods/kube-system_etcd_d210/etcd/0.log <==",
    "2027-01-01T00:59:10+01:00 stdout F early",
]


def test_containers_lines_are_merged_and_say_whose_they_are():
    assert log_of("node1/containers.log", *CONTAINERS).lines == [
        (10, True, "kube-system/etcd/etcd#0 stdout: early"),
        (30.25, True, "web/main#1 [kubefault: cut]"),
        (30.25, True, "web/main#1 stderr: late"),
    ]


def test_a_log_that_is_too_long_for_the_page_loses_its_oldest_lines_and_says_so():
    log = log_of("node1/containers.log", *CONTAINERS, limit=60)
    assert [line.at for line in log.lines] == [30.25, 30.25]
    assert "up to 10.0 s, are only in the run folder" in log.note
