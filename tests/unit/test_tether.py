import signal
import subprocess
import sys
import time

from kubefault.providers.tether import Tether


def wait_for(file):
    deadline = time.monotonic() + 30
    while not file.exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_command_runs_when_its_owner_is_killed(tmp_path):
    owner = f"""if True:
        import os
        from kubefault.providers.tether import Tether
        tether = Tether(["touch", {str(tmp_path / "a b")!r}])
        os.kill(os.getpid(), 9)
        """
    assert subprocess.run([sys.executable, "-c", owner]).returncode == -signal.SIGKILL
    wait_for(tmp_path / "a b")


def test_a_program_that_waits_for_its_child_ends_with_its_owner(tmp_path):
    child = "trap 'touch ended; exit' TERM; kill -KILL $OWNER; sleep 60 & wait"
    owner = f"""if True:
        import os
        from kubefault.host import programs
        waits = "trap : TERM; sh -c \\"$0\\"; true"
        programs.run("sh", "-c", waits, {child!r}, env={{"OWNER": str(os.getpid())}})
        """
    assert subprocess.run([sys.executable, "-c", owner], cwd=tmp_path).returncode == -signal.SIGKILL
    wait_for(tmp_path / "ended")


def test_a_program_can_speak_and_clean_up_after_its_owner_is_killed(tmp_path):
    farewell = 'trap "" TERM; sleep 0.2; echo bye; echo bye >&2; touch ended; exit'
    program = f"trap '{farewell}' TERM; kill -KILL $OWNER; sleep 60 & wait"
    owner = f"""if True:
        import os
        from kubefault.host import programs
        programs.run("sh", "-c", {program!r}, env={{"OWNER": str(os.getpid())}})
        """
    assert subprocess.run([sys.executable, "-c", owner], cwd=tmp_path).returncode == -signal.SIGKILL
    wait_for(tmp_path / "ended")


def test_a_tether_that_was_cut_does_nothing(tmp_path):
    tether = Tether(["touch", str(tmp_path / "ran")])
    tether.cut()  # waits for the watcher to end
    tether.cut()
    assert not (tmp_path / "ran").exists()
