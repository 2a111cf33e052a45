import pytest

from kubefault.judge.containers import changes_in_words
from kubefault.judge.history import Process


def named(*names):
    return [Process(pid=2, parent=1, started=0, command="", container_name=name) for name in names]


@pytest.mark.parametrize(
    ("lost", "gained", "words"),
    [
        (["", "main", "main"], [], "lost its sandbox and container main"),
        (["main"], ["main"], "got a new container main"),
        (["log"], [""], "lost its container log, and gained a sandbox"),
    ],
)
def test_a_change_of_containers_in_words(lost, gained, words):
    assert changes_in_words(named(*lost), named(*gained)) == words


def test_one_pods_restart_does_not_hide_anothers_loss():
    [main] = named("main")
    lost = [main, main.model_copy(update={"pod_uid": "other"})]
    assert changes_in_words(lost, [main]) == "lost its container main, and got a new container main"
