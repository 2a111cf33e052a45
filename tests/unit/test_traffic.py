"""The real client, against servers on loopback; and what a `traffic:` step accepts."""

import os
import signal
import socket
import struct
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from kubefault.judge.history import History, RequestsRead, TrafficBegan
from kubefault.node.channel import Completed
from kubefault.record.traffic import CLIENT, Traffic
from kubefault.scenario.loader import read
from kubefault.scenario.requirements import NodeSetup
from kubefault.scenario.traffic import Destination, TrafficOptions

needs_linux = pytest.mark.skipif(not Path("/proc/uptime").exists(), reason="it runs on nodes")

OK = b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nhi"


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    """Returns the port. With no `answer`, it is bound by TCP, and nothing listens."""

    def start(kind, answer=None):
        server = stack.enter_context(socket.socket(type=kind if answer else socket.SOCK_STREAM))
        server.bind(("127.0.0.1", 0))

        def go_on():
            with suppress(OSError):
                while kind == socket.SOCK_STREAM:
                    answer(stack.enter_context(server.accept()[0]))
                while True:
                    data, peer = server.recvfrom(999)
                    if reply := answer(data, peer):
                        server.sendto(reply, peer)

        if answer:
            if kind == socket.SOCK_STREAM:
                server.listen(128)
            threading.Thread(target=go_on, daemon=True).start()
        return server.getsockname()[1]

    return start


@pytest.fixture
def client(stack):
    def start(port, variables=None, **options):
        settings = TrafficOptions(name="c", **{"rate": 20, "timeout": 30} | options).environment
        settings |= {"ADDRESS": "127.0.0.1", "PORT": str(port), "PATH": os.environ["PATH"]}
        # The alarm ends a client that prints nothing, and with it the wait for a line.
        command = ["perl", "-e", f"alarm 60; {CLIENT}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = subprocess.Popen(command, env=settings | (variables or {}), **pipes)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    return start


def failures(process, count=2):
    return [process.stdout.readline().rstrip("\n").split(" ", 2)[2] for _ in range(count)]


def saying(data):
    def answer(connection):
        connection.recv(999)
        connection.sendall(data)
        connection.close()

    return answer


def reset(connection):
    connection.recv(999)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


@needs_linux
@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (saying(OK), ""),
        (saying(b"HTTP/1.1 302 Found\n\n"), ""),
        (saying(b"HTTP/1.0 200 OK\r\nContent-Length: 200000\r\n\r\n" + b"." * 200_000), ""),
        (saying(b"HTTP/1.0 500 Oops\r\n\r\n"), "HTTP 500"),
        (saying(b"HTTP/1.0 404 Not Found\r\n\r\n"), "HTTP 404"),
        (saying(OK[:-1]), "the answer was cut short"),
        (saying(OK[:20]), "no whole HTTP answer"),
        (saying(b"SSH-2.0\r\n\r\n"), "no whole HTTP answer"),
        (saying(b""), "closed with no answer"),
        (reset, "Connection reset by peer"),
        (None, "Connection refused"),
    ],
)
def test_http_is_answered_only_by_a_whole_and_good_answer(serve, client, answer, failure):
    assert failures(client(serve(socket.SOCK_STREAM, answer), http="web")) == [failure] * 2


@needs_linux
def test_http_asks_for_the_path_and_the_host(serve, client):
    asked = []
    port = serve(socket.SOCK_STREAM, lambda link: (asked.append(link.recv(999)), link.close()))
    failures(client(port, http="http://web.shop/a%20b?c=$d"))
    assert asked[0] == b"GET /a%%20b?c=$d HTTP/1.0\r\nHost: web.shop:%d\r\n\r\n" % port


@needs_linux
@pytest.mark.parametrize(("answer", "failure"), [(id, ""), (None, "Connection refused")])
def test_tcp_needs_only_a_connection(serve, client, answer, failure):
    assert failures(client(serve(socket.SOCK_STREAM, answer), tcp="db:1")) == [failure] * 2


@needs_linux
@pytest.mark.parametrize("options", [{"http": "web"}, {"udp": "a:1"}, {"dns": "web"}])
def test_silence_is_a_failure(serve, client, options):
    kind = socket.SOCK_STREAM if "http" in options else socket.SOCK_DGRAM
    process = client(serve(kind, lambda *_: None), timeout=0.2, **options)
    assert failures(process) == ["no answer in 0.2 s"] * 2


@needs_linux
def test_a_late_answer_is_a_failure_however_low_the_rate(serve, client):
    port = serve(socket.SOCK_STREAM, lambda link: (time.sleep(8), saying(OK)(link)))
    assert failures(client(port, http="web", rate=0.1, timeout=0.1), 1) == ["no answer in 0.1 s"]


@needs_linux
def test_a_client_that_was_held_up_does_not_blame_the_server(serve, client):
    asked, is_stopped = threading.Event(), threading.Event()

    def answer(link):
        link.recv(999)
        asked.set()
        is_stopped.wait(60)
        link.sendall(OK)
        link.close()

    process = client(serve(socket.SOCK_STREAM, answer), http="web", timeout=2)
    assert asked.wait(60)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    time.sleep(2.2)
    process.send_signal(signal.SIGCONT)
    time.sleep(0.1)
    is_stopped.set()
    assert failures(process, 1) == [""]


@needs_linux
def test_a_client_ends_with_its_pods_network(serve, client, tmp_path):
    (netns := tmp_path / "cni-1").touch()
    process = client(serve(socket.SOCK_STREAM, id), {"NETNS": str(netns)}, tcp="db:1")
    assert failures(process) == ["", ""]
    netns.unlink()
    assert process.wait(30) == 0


@needs_linux
def test_udp_keeps_one_port_and_knows_which_request_was_lost(serve, client):
    peers = set()

    def echo(data, peer):
        peers.add(peer)
        return None if b"00002" in data else data

    process = client(serve(socket.SOCK_DGRAM, echo), udp="a:1", timeout=2)
    assert failures(process, 3) == ["", "no answer in 2 s", ""]
    assert len(peers) == 1


@needs_linux
@pytest.mark.parametrize("options", [{"udp": "a:1"}, {"dns": "web"}])
def test_a_closed_port_refuses_datagrams(serve, client, options):
    assert failures(client(serve(socket.SOCK_DGRAM), **options)) == ["Connection refused"] * 2


@needs_linux
@pytest.mark.parametrize(
    ("code", "answers", "failure"),
    [
        (0, 1, ""),
        (0, 0, "no address"),
        (2, 0, "SERVFAIL"),
        (3, 0, "NXDOMAIN"),
        (4, 1, "DNS error 4"),
    ],
)
def test_dns_is_answered_only_by_an_address(serve, client, code, answers, failure):
    questions = set()

    def answer(query, _):
        questions.add(query[12:])
        return query[:2] + struct.pack("!5H", 0x8180 | code, 1, answers, 0, 0) + query[12:]

    assert failures(client(serve(socket.SOCK_DGRAM, answer), dns="web")) == [failure] * 2
    assert questions == {b"\3web\7default\3svc\7cluster\5local\0\0\1\0\1"}


def test_a_log_is_read_in_whole_lines_and_placed_on_the_labs_clock():
    outputs = ["500 runs\n498.00 0.01 \n499.00 0.50 HTTP 500\n499.5", "500 gone\n499.50 0.00 \n"]
    firsts = []

    def run(script, env):
        firsts.append(env["FIRST"])
        return Completed(0, outputs.pop(0), "")

    history = History([TrafficBegan(at=0, name="c", node="node1", every=1)])
    history.now = iter([10, 10, 10, 13, 13, 13]).__next__  # the second answer comes 3 s late
    traffic = Traffic({"node1": SimpleNamespace(run=run)}, history)
    traffic.read_all()
    traffic.read_all()
    reads = history.of(RequestsRead)
    seen = [(request.at, request.failure) for read in reads for request in read.requests]
    assert (seen, firsts) == ([(8, ""), (9, "HTTP 500"), (9.5, "")], ["1", "3"])
    assert [read.error for read in reads] == ["", "the client c is no longer running"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"http": "web"}, ("http", "web", 80, "/")),
        ({"http": "http://Web.shop:8080/a?b=c"}, ("http", "web.shop", 8080, "/a?b=c")),
        ({"tcp": "10.0.0.1:5432"}, ("tcp", "10.0.0.1", 5432)),
        ({"dns": "web.shop"}, ("dns", "kube-dns.kube-system", 53, "web.shop.svc.cluster.local")),
        ({"dns": "example.org."}, ("dns", "kube-dns.kube-system", 53, "example.org")),
    ],
)
def test_destinations(given, expected):
    assert TrafficOptions(name="c", **given).destination == Destination(*expected)


def scenario(*steps):
    check = "{check: c, always: {shell: w}, for: 1s}"
    return "kubefault: 1\nsummary: s\nsteps:\n" + "".join(f"- {s}\n" for s in [*steps, check])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("rate: 5", "exactly one of http, tcp, udp, dns"),
        ("http: web, tcp: 'db:1'", "exactly one of"),
        ("http: 'https://web/'", "is not like http://web:8080/"),
        ("http: 'http://web/a b'", "is not like"),
        ("http: 'http://:word@web/'", "is not like"),
        ("http: 'web:0'", "is not like"),
        ("http: 'web:65536'", "is not like"),
        ("http: '10.0.0.256'", "is not like"),
        ("http: '$(reboot)'", "is not like"),
        ("tcp: db", "is not like db:5432"),
        ("udp: 'a:1/b'", "is not like"),
        ("dns: web..shop", "is not like web"),
        (f"dns: {'a' * 64}", "is not like"),
        ("http: web, rate: 0", "rate"),
        ("http: web, timeout: 31s", "timeout"),
    ],
)
def test_bad_traffic_is_refused_with_its_line(refusal, options, said):
    message = refusal(scenario(f"traffic: {{name: c, {options}}}"))
    assert message.startswith("case.yaml:4") and said in message


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("traffic: {name: shop, http: db}", "there is traffic called 'shop' already"),
        ("wait: {requests: shpo, failed: 0}", "shop"),
        ("{check: d, always: {shell: w}, for: 1s, control: {requests: shpo, failed: 0}}", "shop"),
        ("wait: {requests: shop}", "say how many may have `failed`"),
    ],
)
def test_a_step_that_does_not_fit_the_traffic_is_refused(refusal, step, said):
    message = refusal(scenario("traffic: {name: shop, http: web}", step))
    assert message.startswith("case.yaml:5") and said in message


def test_a_signature_that_names_no_client_is_refused(refusal):
    known_bug = "reproduces: {checks: c, shows: {requests: shpo, failed: 0}}"
    message = refusal(scenario("traffic: {name: shop, http: web}") + known_bug)
    assert message.startswith("case.yaml:6") and "did you mean 'shop'" in message


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("traffic: {name: b, http: web, from: clinet}", "pod/clinet; did you mean 'client'?"),
        ("wait: {ready: clinet}", "pod/clinet; did you mean 'client'?"),
    ],
)
def test_a_pod_that_no_step_creates_is_refused_in_and_after_traffic(tmp_path, step, said):
    pods = "pod: {name: client}", "pod: {name: web, replicas: 2}"
    (file := tmp_path / "case.yaml").write_text(
        scenario(*pods, "traffic: {name: a, http: web-0}", step)
    )
    assert read(file, NodeSetup()).errors == [f"{file}:7: no step creates {said}"]
