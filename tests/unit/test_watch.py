"""What a watch puts on record, as its server changes, freezes, goes down and forgets."""

import time

import pytest
from fake_api import FakeApi
from made_up import node, pod

from kubefault.judge.history import History, NodeAsked, ObjectSeen, WatchCurrent, WatchState
from kubefault.record.questioner import Questioner
from kubefault.record.watch import Watch, sharing


@pytest.fixture
def api():
    server = FakeApi()
    server.put(pod())
    return server


@pytest.fixture
def history():
    return History()


@pytest.fixture
def watch(api, history):
    watch = Watch(api, "pod", history)
    watch.wait_for_first_try()
    yield watch
    watch.stop()


def seen(history):
    return ["deleted" if s.deleted else s.object["status"]["phase"] for s in history.of(ObjectSeen)]


def states(history):
    return [state.state for state in history.of(WatchState)]


def wait_until_lost(history):
    deadline = time.monotonic() + 30
    while states(history)[-1] != "lost":
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_watch_is_current_only_once_it_has_every_change(api, history, watch):
    api.put(pod(phase="Failed"))
    api.put(pod(), "DELETED")
    moment = history.now()
    watch.catch_up(moment)
    (mark,) = history.of(WatchCurrent)
    assert seen(history) == ["Running", "Failed", "deleted"]
    assert mark.as_of >= moment and mark.at >= history.of(ObjectSeen)[-1].at


def test_a_frozen_server_is_lost_from_when_it_was_last_heard(api, history, watch):
    api.state = "frozen"
    watch.catch_up(history.now())
    listed, lost = history.of(WatchState)
    assert (lost.state, lost.at, history.of(WatchCurrent)) == ("lost", listed.at, [])


@pytest.mark.parametrize(
    ("forgets", "state", "phases"),
    [
        (False, "replayed", ["Running", "Failed", "deleted"]),
        (True, "listed", ["Running", "deleted"]),
    ],
)
def test_an_outage_is_replayed_unless_the_server_has_forgotten(
    api, history, watch, forgets, state, phases
):
    api.state = "down"
    wait_until_lost(history)
    api.put(pod(phase="Failed"))
    api.put(pod(), "DELETED")
    api.forgotten, api.state = 3 * forgets, "up"
    assert watch.flush(30) == ""
    assert (states(history), seen(history)) == (["listed", "lost", state], phases)


def test_a_history_that_goes_on_learns_what_was_deleted_meanwhile():
    history = History([ObjectSeen(at=0, resource="pod", deleted=False, object=pod())])
    watch = Watch(FakeApi(), "pod", history)
    watch.wait_for_first_try()
    watch.stop()
    assert seen(history) == ["Running", "deleted"]


def test_an_update_shares_what_it_did_not_change():
    old, new = pod(), pod(phase="Failed")
    shared = sharing(new, old)
    assert shared == new and shared["spec"] is old["spec"]


def test_a_lease_vouches_for_a_node_only_up_to_the_look_before_its_renewal(api, history):
    questioner, api.renewals = Questioner(api, history), {"node1": "first"}
    questioner.ask_leases("node", [node()])
    before = history.now()
    questioner.ask_leases("node", [node()])
    assert not history.of(NodeAsked)
    after, api.renewals = history.now(), {"node1": "second"}
    questioner.ask_leases("node", [node()])
    assert before <= history.of(NodeAsked)[0].confirmed["node1-uid"] <= after


def test_a_node_that_the_control_plane_has_given_up_on_needs_no_lease(api, history):
    Questioner(api, history).ask_leases("node", [node(ready="Unknown")])
    assert list(history.of(NodeAsked)[0].confirmed) == ["node1-uid"]
