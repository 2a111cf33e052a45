"""An export of a stored run into which secrets have been put."""

import base64
import json
import re
import shutil
import tarfile
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml

from kubefault.cli import main
from kubefault.host.archive import add_bytes
from kubefault.judge.history import Began, History
from kubefault.record.secrets.places import PLACES, note_secrets
from kubefault.run.runner import PYTHON_COPY

VALUE = "LEAK7/from a controller"
PATTERN = "failed to fetch token: serviceaccounts .* is forbidden"
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}
APPLY = {"apply": [SECRET | {"stringData": {"dsn": "LEAK1applied.Value", "debug": "true"}}]}


def b64(text):
    return base64.b64encode(text.encode()).decode()


def from_api(value):
    return {"metadata": {"name": "made"}, "data": {"k": b64(value)}}


@pytest.fixture
def folder(stored_run):
    return stored_run / "refresh-duplicates-pods_revision_labsnap_debian-13_1.32.3"


@pytest.fixture
def ran(folder):
    """Makes these the test's steps, followed by a violated check of the condition."""

    def record(steps, condition, *seen):
        steps = [*steps, {"check": "it", "never": condition, "for": 2}]
        (folder / "scenario.yaml.txt").write_text(yaml.safe_dump({"kubefault": 1, "steps": steps}))
        old = map(json.loads, (folder / "history.jsonl").read_text().splitlines())
        entries = [entry for entry in old if entry["kind"] in ("began", "object")] + list(seen)
        for index, step in enumerate(steps):
            entries += [{"kind": "step-began", "index": index, "step": step}]
            entries += [{"kind": "step-ended", "index": index}]
        window = dict.fromkeys(["opened", "reached", "until", "baseline"], 1)
        checked = {"name": "it", "verdict": "violated", "evidence": "-", "window": window}
        entries += [{"kind": "checked"} | checked]
        lines = (json.dumps({"at": 1} | entry) + "\n" for entry in entries)
        (folder / "history.jsonl").write_text("".join(lines))

    return record


@pytest.fixture
def export(folder, tmp_path):
    """The exit status, and every file of the archive by name."""

    def unpacked(archive):
        for member in filter(tarfile.TarInfo.isfile, archive):
            file = archive.extractfile(member)
            if member.name.endswith(".tar.gz"):
                with tarfile.open(fileobj=file) as inner:
                    yield from unpacked(inner)
            else:
                yield member.name.removeprefix("bug/"), file.read().decode()

    def run():
        if status := main(["export", str(folder), "--out", str(tmp_path / "bug")]):
            assert not list(tmp_path.glob("bug*"))
            return status, {}
        with tarfile.open(tmp_path / "bug.tar.gz") as archive:
            return status, dict(unpacked(archive))

    return run


def test_the_secrets_of_the_steps_are_in_no_file_and_the_check_is_as_it_was(ran, export):
    heredoc = yaml.safe_dump(SECRET | {"stringData": {"k": "LEAK2heredoc"}})
    env = [
        {"name": "CLIENT_SECRET", "value": "LEAK3client"},
        {"name": "HTTPS_PROXY", "value": "http://bob:LEAK4/p@ssLEAK5@proxy.example:3128"},
    ]
    steps = [
        APPLY,
        {"shell": f"kubectl apply -f - <<EOF\n{heredoc}EOF\n"},
        {"pod": {"name": "web", "container": {"env": env}}},
    ]
    ran(steps, {"journal": PATTERN})
    _, files = export()
    assert [name for name, text in files.items() if "LEAK" in text] == []
    for name in ("reproduce.sh", "scenario.yaml", "issue.md", "evidence/history.jsonl"):
        assert PATTERN in files[name]
        assert "http://bob:redacted00000005@proxy.example:3128" in files[name]


def test_a_value_that_only_the_api_knew_is_found_again_and_never_stored(folder, export):
    spelt = "{} {} {}\n".format
    logged = spelt(VALUE, quote(VALUE), b64(f"bob:{VALUE}"))
    (folder / "node1/containers.log").write_text(f"é\r\n{logged}")
    (folder / "control/node1/containers.log").write_text("pw LEAK8inner, line LEAK9 of two\n")
    with tarfile.open(folder / "node1/inspection-report.tar.gz", "w:gz") as archive:
        add_bytes(archive, "report/args", b"LEAK0archived\n")
        add_bytes(archive, "report/db", b"\0LEAK0archived")
    values = [VALUE, "db://u:LEAK8inner@h", "first\nline LEAK9 of two", "LEAK0archived", "default"]
    note_secrets(folder, list(map(from_api, values)))
    notes = (folder / PLACES).read_text()
    assert "LEAK" not in notes
    assert b64(VALUE)[:8] not in notes

    _, files = export()
    assert [name for name, text in files.items() if "LEAK" in text] == []
    new = files["evidence/node1/containers.log"].split()[1]
    assert files["evidence/node1/containers.log"] == "é\n" + spelt(new, new, b64(f"bob:{new}"))
    assert files["report/args"].startswith("redacted")
    assert '"namespace": "default"' in files["evidence/history.jsonl"]


def test_a_value_has_one_placeholder_whether_the_api_or_a_step_gave_it(folder, ran, export):
    ran([{"apply": [SECRET | {"stringData": {"k": VALUE}}]}], {"journal": "x"})
    (folder / "node1/containers.log").write_text(quote(VALUE))
    note_secrets(folder, [from_api(VALUE)])
    _, files = export()
    assert f"k: {files['evidence/node1/containers.log']}\n" in files["reproduce.sh"]


def test_a_file_that_has_changed_since_its_secrets_were_noted_is_refused(folder, export, capsys):
    (folder / "node1/containers.log").write_text(VALUE)
    note_secrets(folder, [from_api(VALUE)])
    (folder / "node1/containers.log").write_text(f"moved {VALUE}")
    assert export() == (2, {})
    assert "containers.log has changed since the test" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("condition", "why"),
    [
        ({"shell": "cat /s", "is": "LEAK1applied.Value"}, "it holds the value of `dsn`"),
        ({"not": {"journal": r"got LEAK1applied\.Value"}}, "it holds the value of `dsn`"),
        ({"shell": f"grep {b64('LEAK1applied.Value')} /s"}, "it holds the value of `dsn`"),
        ({"any": [{"event": "got LEAK1.*"}]}, "it holds part of the value of `dsn`"),
        ({"object": "secret/db", "field": "data.x", "is": "eA=="}, "it compares a Secret's data"),
        ({"shell": "cat /s/debug", "is": True}, "it reads the value of `debug`"),
        ({"shell": "wc -c </s/dsn", "is": "18"}, "it reads the value of `dsn`"),
        ({"journal": "got [A-Z]{4}"}, "what it saw matches differently without the value of `dsn`"),
    ],
)
def test_a_check_that_depends_on_a_secret_is_refused(condition, why, ran, export, capsys):
    line = {"kind": "journal", "node": "node1", "unit": "kubelet", "text": "got LEAK1applied.Value"}
    ran([APPLY], condition, line)
    assert export() == (2, {})
    said = capsys.readouterr().err
    assert f"the check it depends on a secret: {why}" in said
    assert "LEAK" not in said


def test_so_is_a_wait_and_a_signature(ran, export, capsys):
    dependent = {"journal": "LEAK1applied"}
    ran([APPLY, {"wait": dependent}], {"journal": "x"})
    assert export() == (2, {})
    assert "the wait of step 2 depends on a secret" in capsys.readouterr().err
    bug = {"kind": "known-bug", "checks": ["it"], "sometimes": False, "shown": True}
    ran([APPLY], {"journal": "x"}, bug | {"shows": dependent})
    assert export() == (2, {})
    assert "the signature in `shows` depends on a secret" in capsys.readouterr().err


@pytest.mark.parametrize(
    "condition",
    [
        {"object": "pod/web", "field": "status.containerStatuses[0].ready", "is": True},
        {"shell": "test -e /s/debug || true"},
        {"journal": "Value .* was applied"},
    ],
)
def test_a_check_that_only_shares_a_word_with_a_secret_is_kept(condition, ran, export):
    ran([APPLY], condition)
    assert yaml.safe_load(export()[1]["scenario.yaml"])["steps"][-1]["never"] == condition


def test_the_evidence_loses_the_home_path_and_still_opens(export, rewrite, monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/someone"))
    rewrite("/data/log", "/home/someone/log")
    _, files = export()
    assert [name for name, text in files.items() if "someone" in text] == []
    assert "/home/user/log" in files["reproduce.sh"]
    assert History.load(tmp_path / "bug/evidence/history.jsonl").of(Began)


def leaks(export):
    status, files = export()
    assert status == 0
    return {
        (name, found)
        for name, text in files.items()
        for found in re.findall(r"LEAK\w*|TEVBS", text)
    }


def test_the_files_that_a_scenario_names_leave_no_secret(ran, export, folder, load_text, tmp_path):
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "conf"}}
    files = {
        "deploy/a.yaml": SECRET | {"data": {"k": b64("LEAK1folder")}},
        "deploy/b.yaml": config | {"data": {"redis.conf": "port 1\nrequirepass LEAK2conf\n"}},
        "more.yaml": [
            {"shell": "echo LEAK3included | docker login --password-stdin reg"},
            {"file": {"to": "/etc/app/db-password", "content": "LEAK4file\n"}},
        ],
    }
    (tmp_path / "deploy").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(yaml.safe_dump(content))
    source = (
        "kubefault: 1\nsummary: s\nsteps:\n- apply: deploy\n- include: more.yaml\n"
        "- traffic: {name: t, http: 'http://web/a?key=LEAK5key&token=LEAK6token&sig=LEAK7sig'}\n"
        "- {check: up, always: {shell: w}, for: 1s}\n"
    )
    ran([step.plain() for step in load_text(source)[None].steps[:-1]], {"journal": "x"})
    (folder / "scenario.yaml.txt").write_text(source)
    (folder / "node1/containers.log").write_text("LEAK1folder LEAK2conf LEAK4file LEAK5key\n")
    assert leaks(export) == set()


def test_what_a_kustomization_renders_leaves_no_secret(ran, export, load_text, tmp_path):
    if not shutil.which("kubectl"):
        pytest.skip("needs kubectl")
    (tmp_path / "overlay").mkdir()
    (tmp_path / "overlay/kustomization.yaml").write_text(
        f"secretGenerator: [{{name: a, literals: [k=LEAK1{'Generated7' * 9}]}}]\n"
        "configMapGenerator: [{name: b, literals: [GITHUB_PAT=LEAK2literal]}]\n"
    )
    head = "kubefault: 1\nsummary: s\nsteps:\n- {check: up, always: {shell: w}, for: 1s}\n"
    ran([load_text(f"{head}- apply: overlay\n")[None].steps[1].plain()], {"journal": "x"})
    assert leaks(export) == set()


def test_a_charts_values_leave_no_secret(ran, export, folder):
    ran([{"apply": [SECRET | {"data": {"k": b64("u:LEAK1rendered")}}]}, APPLY], {"journal": "x"})
    values = {
        "login": "LEAK1applied.Value",
        "auth": {"rootPassword": "LEAK2named", "replicas": 2},
        "extraEnv": [{"name": "API_TOKEN", "value": "LEAK3env"}],
        "secrets": {"smtp": "LEAK4grouped"},
        "adminPassword": {"value": "LEAK5nested"},
        "phrase": "LEAK1rendered",
    }
    step = {"helm": {"chart": "c", "name": "a", "values": values}}
    (folder / "scenario.yaml.txt").write_text(yaml.safe_dump({"kubefault": 1, "steps": [step]}))
    assert leaks(export) == set()


@pytest.mark.parametrize(("cut", "shown"), [(500, str), (200, repr)])
def test_a_line_that_the_evidence_cut_short_leaves_no_part(cut, shown, ran, export, rewrite):
    text = f"{'.' * (cut - 13)}\tgot\tLEAK1applied.Value"
    where = {"node": "node1", "folders": "default_", "pod_uid": "u", "container": "main"}
    probed = {"kind": "probed", "probe": "p", "answers": [{"exit": 0, "output": text}]}
    line = {"kind": "log", "stamp": "1", "text": text} | where
    ran([APPLY], {"logs": "got", "pod": "web"}, line, probed)
    rewrite('"evidence": "-"', f'"evidence": {json.dumps(f"saw {shown(text[:cut])} (at 1 s)")}')
    assert leaks(export) == set()


def test_a_difference_from_the_control_leaves_no_secret(folder, export, rewrite):
    rewrite("failed to resolve runtime path", "failed with LEAK1api at h/?sig=LEAK2signed")
    note_secrets(folder, [from_api("LEAK1api")])
    _, files = export()
    assert "failed with redacted" in files["evidence/differences.txt"]
    assert [name for name, text in files.items() if "LEAK" in text] == []


def test_the_other_tests_of_a_python_file_leave_no_secret(folder, export):
    (folder / PYTHON_COPY).write_text(
        'KEY = os.environ.get("API_TOKEN", "LEAK1default")\n'
        '@pytest.mark.parametrize("password", ["LEAK2param"])\n'
        '@pytest.mark.parametrize(("user", "token"), [("bob", "LEAK3param")])\n'
        "def test_other(lab, password):\n"
        '    lab.kubectl("create", "secret", "docker-registry", "--docker-password", "LEAK4word")\n'
        '    run(["docker", "login", "-p", "LEAK5list"])\n'
        '    get(url, auth=("bob", "LEAK6pair"))\n'
        '    lab.helm("c", values={"db": {"password": "LEAK7value"}})\n'
    )
    assert leaks(export) == set()
