"""A sample in a kept shell ends as the same script does in a session of its own."""

import resource

import pytest

from kubefault.errors import LabError
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.node.channel import Completed
from kubefault.node.interpreters import Perl

pytestmark = pytest.mark.lab

SCRIPTS = [
    "true",
    "printf 'no newline'; printf 'nor here' >&2; exit 3",
    "set -e; false; echo unreached",
    "cat",
    "printf 'caf\\303\\251 \\377 \\0'",
    'echo "$WORD"',
    "pgrep -f this-very-script",
]


@pytest.fixture(scope="module")
def channel():
    with LabSnapshot(LabSpec(distro="labsnap")).restore() as cluster:
        yield cluster.node().channel()


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_sample_ends_as_a_run_does(channel, script):
    arguments = script, 30, {"WORD": "it's $(text)\n"}
    assert [channel.sample(*arguments) for _ in range(2)] == [channel.run(*arguments)] * 2


def test_a_sample_leaves_nothing_to_the_next(channel):
    channel.sample("cd /etc; left=1; exec >/dev/null", 30)
    assert channel.sample('echo "$PWD${left:-}"', 30).stdout == "/root\n"


def test_a_sample_that_runs_out_of_time_is_killed(channel):
    late = channel.sample("echo begun; sleep 9876", 2)
    assert (late.timed_out, late.stdout) == (True, "begun\n")
    assert channel.sample("pgrep -fx 'sleep 9876'", 30).exit == 1


def test_a_shell_that_dies_is_replaced(channel):
    assert channel.sample("kill -KILL $$", 30).exit == 137
    assert channel.sample("true", 30).ok


def test_perl_stays_after_a_program_dies_and_is_replaced_after_one_hangs(channel):
    def sample(program, seconds=30):
        return channel.sample(program, seconds, {"WORD": "it's $(text)\n"}, Perl)

    pid = sample("print $$").stdout
    assert sample('print $ENV{WORD}; die "why\\n"') == Completed(1, "it's $(text)\n", "why\n")
    assert "syntax error" in sample("if").complaint
    assert sample("print $$").stdout == pid
    assert channel.run("pgrep perl", 30).exit == 1
    assert sample("sleep 9876", 2).timed_out
    assert sample("print $$").stdout not in ("", pid)
    assert not channel.run(f"kill -0 {pid}", 30).ok


@pytest.mark.parametrize("way", ["run", "sample"])
def test_a_command_whose_connection_drops_is_not_sent_again(channel, way):
    drop = f"echo sent >>/run/{way}; pkill -KILL -f '^sshd(-session)?: root'; sleep 5"
    with pytest.raises(LabError, match="stopped answering"):
        getattr(channel, way)(drop, 30)
    assert channel.run(f"cat /run/{way}", 30).stdout == "sent\n"


@pytest.mark.parametrize("way", ["run", "sample"])
def test_100_mb_on_each_stream_keeps_their_ends_in_bounded_memory(channel, way):
    flood = "head -c 100M /dev/zero >&2 & head -c 100M /dev/zero; wait; echo out; echo err >&2"
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    result = getattr(channel, way)(flood, 600)
    assert (result.exit, result.stdout[-4:], result.stderr[-4:]) == (0, "out\n", "err\n")
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 150 * 1024
