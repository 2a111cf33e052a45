"""What `requests` makes of a client's history. The window is from 10 to 20."""

import pytest
from made_up import find, pod, seen

from kubefault.judge.history import Request, RequestsRead, StepBegan, TrafficBegan

SERVED = "always: {requests: shop, failed: 0}"
CLIENT = pod("client")
TERMINATING = CLIENT | {"metadata": CLIENT["metadata"] | {"deletionTimestamp": "soon"}}


def traffic(answers, *, origin=None, seconds=0):
    """One request a second from 8.5 on, so the third is the window's first. An x has failed."""
    requests = [
        Request(at=8.5 + number, seconds=seconds, failure="refused" * (mark == "x"))
        for number, mark in enumerate(answers)
    ]
    options = {"name": "shop", "http": "web"} | ({"from": origin} if origin else {})
    return [
        StepBegan(at=5, index=0, step={"traffic": options}),
        TrafficBegan(at=9, name="shop", node="node1", every=1),
        RequestsRead(at=23, name="shop", requests=requests),
    ]


@pytest.mark.parametrize(
    ("limit", "answers", "verdict"),
    [
        ("failed: 0", "..xxxxxxxxxxxx", "violated"),
        ("failed: 0", "..x...........", "violated"),
        ("failed: 3", "..xxxxxxxxxxxx", "violated"),
        ("outage: 3s", "..xxxxxxxxxxxx", "violated"),
        ("failed: 99", "..xxxxxxxxxxxx", "unknown"),
        ("outage: 60s", "..xxxxxxxxxxxx", "unknown"),
        ("outage: 3s", "..xx..........", "held"),
        ("failed: 0", "..............", "held"),
    ],
)
def test_an_eventually_needs_an_answer(limit, answers, verdict):
    assert find(f"eventually: {{requests: shop, {limit}}}", *traffic(answers)).verdict == verdict


@pytest.mark.parametrize(
    "leaving",
    [
        seen(15, TERMINATING),
        seen(15, CLIENT, deleted=True),
        seen(15, pod("client", phase="Failed")),
    ],
)
def test_a_client_whose_pod_is_torn_down_does_not_blame_the_server(leaving):
    found = find(SERVED, seen(1, CLIENT), leaving, *traffic("........xxxxxx", origin="pod/client"))
    assert (found.verdict, found.evidence) == (
        "unknown",
        "the requests of shop failed while its own pod was being torn down",
    )


@pytest.mark.parametrize(
    ("answers", "options", "verdict"),
    [
        ("..............", {}, "held"),
        (".............x", {}, "held"),
        ("........xx....", {}, "violated"),
        (".....xxxxxxxxx", {}, "violated"),
        (".....xxxxxxxxx", {"seconds": 5}, "unknown"),
        ("........xxxxxx", {"origin": None}, "violated"),
        ("........xxxxxx", {"origin": "pod/other"}, "violated"),
    ],
)
def test_only_what_the_teardown_may_have_failed_is_set_aside(answers, options, verdict):
    sent = traffic(answers, **{"origin": "pod/client"} | options)
    assert find(SERVED, seen(1, CLIENT), seen(15, TERMINATING), *sent).verdict == verdict


def test_an_earlier_pod_of_that_name_excuses_nothing():
    earlier = CLIENT | {"metadata": CLIENT["metadata"] | {"uid": "earlier"}}
    pods = seen(1, earlier), seen(2, earlier, deleted=True), seen(3, CLIENT)
    assert (
        find(SERVED, *pods, *traffic("........xxxxxx", origin="pod/client")).verdict == "violated"
    )
