"""Manifests are read as kubectl reads them. The scalars' values are those of kubectl 1.32."""

import json

import pytest

from kubefault.errors import InvalidInput
from kubefault.run.python import Lab
from kubefault.scenario.manifest_files import read_manifests

HEAD = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: %s\n"
A, B = ({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}} for name in "ab")
YAML_A, YAML_B, JSON_A, JSON_B = HEAD % "a", HEAD % "b", json.dumps(A), json.dumps(B)
SCENARIO = "kubefault: 1\nsummary: Up.\nsteps:\n- {check: up, always: {shell: w}, for: 1s}\n"


def listed(*items, kind="List"):
    return {"apiVersion": "v1", "kind": kind, "items": list(items)}


@pytest.fixture
def read(tmp_path):
    def save_and_read(text):
        (tmp_path / "m.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_manifests("m.yaml", tmp_path)

    return save_and_read


FORMS = {
    "empty documents": f"---\n---\n# none\n---\n{YAML_A}--- # next\nnull\n---\n{YAML_B}---\n",
    "tabs": HEAD % "a\t" + "---\n" + HEAD % "\tb\t# comment",
    "crlf": f"{YAML_A}---\n{YAML_B}".replace("\n", "\r\n"),
    "powershell": f"{YAML_A}---\n{YAML_B}".replace("\n", "\r\n").encode("utf-16"),
    "joined": f"\ufeff{YAML_A}---\n\ufeff{YAML_B}",
    "joined before the marker": f"\ufeff---\n{YAML_A}\ufeff---\n{YAML_B}",
    "joined utf-16": f"{YAML_A}---\n".encode("utf-16") + YAML_B.encode("utf-16"),
    "json stream": JSON_A + json.dumps(B, indent="\t"),
    "json, then yaml": f"{JSON_A}\n---\n{YAML_B}",
    "list": f"apiVersion: v1\nkind: List\nitems:\n- {JSON_A}\n- {JSON_B}\n",
    "typed list": json.dumps(listed(A, {"metadata": {"name": "b"}}, kind="PodList")),
    "nested lists": json.dumps(listed(listed(A), listed(), listed(B, kind="PodList"))),
    "list of nothing": f"{YAML_A}---\nkind: List\nitems:\n---\n{YAML_B}",
    "large": f"{YAML_A}{'#' * 2**21}\n---\n{YAML_B}",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_objects(read, form):
    assert read(FORMS[form]) == [A, B]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[(word, True) for word in ("y", "Yes", "ON", "True")],
        *[(word, False) for word in ("N", "no", "off", "FALSE")],
        *[(text, text) for text in ("oN", "12:30", "2024-01-31", "2024-01-31T10:00:00Z", "=")],
        *[(text, text) for text in ("0x_", "_1", "1e999", "500m")],
        *[(text, 493) for text in ("0755", "0o755", "0x1ED", "4_93", "493.0", "4.93e2", "0493")],
        ("1.30", 1.3),
        ("~", None),
        ("'no'", "no"),
        ("!!str 1", "1"),
        ("!!binary aGk=", "hi"),
        ("!own 1", "1"),
        ("|\n  last line", "last line\n"),
        ("{on: 1, 0x10: 2, 'off': 3}", {"true": 1, "16": 2, "off": 3}),
        ("{a: {b: 1}, a: {c: 2}}", {"a": {"c": 2}}),
        ("{a: 1, <<: [{a: 2, b: 2}, {a: 3}], b: 4}", {"a": 2, "b": 4}),
        ("[&l 1, *l, &l 2, *l]", [1, 1, 2, 2]),
    ],
)
def test_values(read, written, value):
    found = read(f"{YAML_A}spec: {written}")[0]["spec"]
    assert (found, type(found)) == (value, type(value))


def test_json_has_its_own_escapes():
    [pod] = read_manifests(JSON_A[:-1] + r', "spec": ["\ud83d\ude00\/", 1e3, "no"]}', None)
    assert pod["spec"] == ["\N{GRINNING FACE}/", 1000, "no"]


def test_a_kind_that_only_sounds_like_a_list_is_an_object(read):
    assert read(json.dumps(A | {"kind": "AllowList"})) == [A | {"kind": "AllowList"}]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (f"{YAML_A}---\n---\nkind: Pod\n", "7: a manifest needs"),
        (f"kind: List\nitems:\n- {JSON_A}\n- kind: Pod\n", "4: a manifest needs"),
        (f"\ufeff{YAML_A}---\n\ufeff{YAML_B}\tspec: 1\n", "10: a tab"),
        (f'{JSON_A}\n{JSON_B}\n{{"kind": }}', "3: not JSON"),
        (f'{JSON_A}\n\n{{"kind": "Pod"}}', "3: a manifest needs"),
        (f"{YAML_A}a: &l 1\n---\n{YAML_B}b: *l\n", "11: found undefined alias"),
        (f"{YAML_A}spec: .inf\n", "5: JSON has no number"),
        (f"{YAML_A}spec: ä\x07\n", "5: control characters"),
        (HEAD % "no", "4: a name must be text"),
        ("# nothing\n", "1: there is no object"),
    ],
)
def test_a_mistake_names_its_line(read, text, start):
    with pytest.raises(InvalidInput, match=f"^m.yaml:{start}"):
        read(text)


def test_a_manifest_inside_a_scenario_follows_the_same_rules(load_text):
    items = f"[{JSON_A}, {{metadata: {{name: c, name: b}}}}]"
    text = f"{SCENARIO}- apply: {{apiVersion: v1, kind: PodList, items: {items}}}\n"
    assert load_text(text)[None].steps[1].apply == [A, B]


@pytest.mark.parametrize("form", [dict, json.dumps])
def test_python_applies_a_list(tmp_path, form):
    class Take:
        def __init__(self):
            self.asked = []
            self.perform_after_a_pause = self.asked.append

    take = Take()
    Lab(lambda: take, tmp_path).apply(form(listed(A, B)))
    assert [step.apply for step in take.asked] == [[A, B]]
