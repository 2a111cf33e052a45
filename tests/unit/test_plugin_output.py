"""What a run prints, and what it keeps of a test that was interrupted."""

import re
import shlex
import socket
import struct
import threading
from pathlib import Path

import paramiko
import pytest
from test_plugin_outcomes import NO_LAB

from kubefault.errors import LabError
from kubefault.node.channel import Channel, Endpoint

ON_A_FAKE_LAB = f"""
import sys
import pytest
sys.path.append({str(Path(__file__).parent)!r})
from fake_lab import FakeLab, build_instead

@pytest.fixture(autouse=True)
def fake(monkeypatch):
    build_instead(monkeypatch, FakeLab())
"""


@pytest.mark.parametrize(("flags", "live", "captured"), [([], 1, 0), (["-q"], 0, 1)])
def test_progress_is_shown_once(project, flags, live, captured):
    project.makeconftest(ON_A_FAKE_LAB)
    project.makepyfile("""
        import logging, pytest

        @pytest.mark.lab
        def test_it(lab):
            logging.getLogger("mine").warning("my own line")
            lab.shell("false")
        """)
    run = project.runpytest_subprocess(*flags)
    shown = [text.count(" s  shell: false") for text in (run.stderr.str(), run.stdout.str())]
    assert shown == [live, captured]
    run.stdout.fnmatch_lines(["*Captured log call*", "WARNING*my own line"])


@pytest.mark.parametrize("flags", [[], ["-n1"], ["--rootdir=elsewhere", "sub dir"]])
def test_each_name_in_the_summary_selects_its_test(project, add_scenario, collected, flags):
    project.mkdir("elsewhere")
    project.mkdir("sub dir")
    add_scenario("sub dir/web", "variants: {a: {}, b: {}}")
    test = "class TestA:\n    @pytest.mark.lab\n    def test_it(self, lab): ..."
    project.makepyfile(**{"sub dir/test_x": f"import pytest\n{test}"})
    summary = project.runpytest(*NO_LAB, *flags).stdout.str()
    names = re.findall(r"(?m)^ERROR {6}(.*)$", summary)
    chosen = [collected(*NO_LAB, *shlex.split(name)) for name in names]
    assert chosen == [[name] for name in collected(*NO_LAB)]


@pytest.mark.parametrize("workers", ["0", "1"])
@pytest.mark.parametrize("ending", ["INT", "TERM"])
def test_an_interrupted_test_is_on_record(project, results, workers, ending):
    project.makeconftest(ON_A_FAKE_LAB)
    project.makepyfile(f"""
        import os, signal, time, pytest

        @pytest.mark.lab
        def test_first(lab):
            lab.check("c", never={{"shell": "test -e broken"}}, seconds=0.01)

        @pytest.mark.lab
        def test_second(lab):
            lab.shell("touch so-far")
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if {(workers, ending) == ("1", "TERM")}:  # `timeout` signals the whole group
                while not os.path.exists("reports/latest/index.html"):
                    time.sleep(0.05)
                os.kill(os.getppid(), signal.SIGTERM)
            os.kill(os.getpid(), signal.SIG{ending})
            time.sleep(30)
        """)
    run = project.runpytest_subprocess("-n", workers)
    assert run.ret == pytest.ExitCode.INTERRUPTED
    run.stdout.fnmatch_lines(["ERROR *::test_second*", "*interrupted before its verdict"])
    first, second = results()
    assert "interrupted" not in first
    assert (second["verdict"], second["interrupted"]) == ("inconclusive", True)
    page = (project.path / "reports/latest/index.html").read_text()
    assert "1 interrupted" in page
    assert "shell: touch so-far" in page
    assert not list(project.path.glob("reports/latest/.interrupted*"))


def test_a_connection_that_is_reset_is_an_error_of_ours_and_not_a_log_line(tmp_path, caplog):
    paramiko.ECDSAKey.generate().write_private_key_file(key := tmp_path / "key")

    def reset(server):
        with server.accept()[0] as link:
            link.sendall(b"SSH-2.0-test\r\n")
            received = b""
            while not received.partition(b"\n")[2]:  # until the key exchange has begun
                received += link.recv(4096)
            link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=reset, args=[server], daemon=True).start()
        with pytest.raises(LabError, match="ConnectionResetError"):
            Channel(Endpoint(*server.getsockname(), key)).wait_for_login(0)
    assert caplog.text == ""
