import signal
import subprocess
import sys
import time

from kubefault.providers.tether import Tether


def test_the_command_runs_when_its_owner_is_killed(tmp_path):
    owner = f"""if True:
        import os
        from kubefault.providers.tether import Tether
        tether = Tether(["touch", {str(tmp_path / "a b")!r}])
        os.kill(os.getpid(), 9)
        """
    assert subprocess.run([sys.executable, "-c", owner]).returncode == -signal.SIGKILL
    deadline = time.monotonic() + 30
    while not (tmp_path / "a b").exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_tether_that_was_cut_does_nothing(tmp_path):
    tether = Tether(["touch", str(tmp_path / "ran")])
    tether.cut()  # waits for the watcher to end
    tether.cut()
    assert not (tmp_path / "ran").exists()
