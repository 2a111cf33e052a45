"""Scenario files are read as people save them, along with the files beside them."""

import codecs
import json

import jsonschema
import pytest
import yaml

from kubefault.scenario.json_schema import json_schema
from kubefault.scenario.sniff import is_scenario

HEAD = "kubefault: 1\nsummary: Der Knoten läuft.\n"
STEPS = "steps:\n  - {check: up, always: {shell: uptime}, for: 1s}\n"
TEXT = HEAD + STEPS + "  - shell: |\n      sync\n      uptime\n"
DATA = yaml.safe_load(TEXT)
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\n"


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(TEXT.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(TEXT.encode("utf-8-sig"), id="bom"),
        pytest.param(codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"), id="utf-16-le"),
        pytest.param(codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"), id="utf-16-be"),
        pytest.param(f"%YAML 1.1\n---\n# a comment\n{TEXT}...\n".encode(), id="markers"),
        pytest.param(TEXT.replace("1\n", "1\t# a tab\n").encode(), id="tab"),
        pytest.param(json.dumps(dict(reversed(DATA.items()))).encode(), id="json-line"),
        pytest.param(json.dumps(DATA, indent="\t").encode("utf-16"), id="json-tabs"),
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(load_text, tmp_path, content):
    loaded = load_text(content)
    assert is_scenario(tmp_path / "case.yaml")
    assert loaded == load_text(TEXT)


def test_a_space_from_a_web_page_is_named_at_its_own_line(refusal):
    message = refusal("# pasted\nkubefault:\xa01\nsummary: It holds.\n")
    assert message.startswith("case.yaml:2: a no-break space")


def test_another_encoding_is_refused_at_its_first_odd_byte(refusal):
    assert refusal(TEXT.encode("latin-1")).startswith("case.yaml:2: not UTF-8")


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("summary: first\nkubefault: 1\n", True),
        ("  kubefault: 1\n  summary: indented\n", True),
        ('{"kubefault": 1}', True),
        ("kubefault: 1\nsteps: [unclosed\n", True),
        ("", False),
        ("# kubefault: 1\n", False),
        ("jobs:\n  kubefault:\n    image: python\n", False),
        ("script: |\n  kubefault: 1\n", False),
        ("name: kubefault\nkubefault_version: 1\n", False),
        ("- kubefault: 1\n", False),
        ('{"summary": "a } \\" {", "steps": [{}], "kubefault": "1"}', True),
        ('{"kubefault": 1, "steps": [', True),
        ("# flow\n{summary: first, kubefault: 1}", True),
        ('{\n"tools": {\n"kubefault": 1\n}\n}', False),
        ('[\n{"kubefault": 1}\n]', False),
        ('{"kubefault": "0.1.0"}', False),
        ('{"note": "kubefault: 1, or so"}', False),
    ],
)
def test_only_a_top_level_key_makes_a_file_a_scenario(tmp_path, text, ours):
    (tmp_path / "some.yaml").write_text(text)
    assert is_scenario(tmp_path / "some.yaml") is ours


def test_json_is_collected_if_it_is_a_scenario(project, collected):
    scenario = {"$schema": "kubefault.schema.json", **DATA}
    jsonschema.validate(scenario, json_schema())
    project.makefile(".json", web=json.dumps(scenario), schema=json.dumps(json_schema()), bad="{")
    with (project.path / "huge.json").open("wb") as huge:
        huge.truncate(2**34)
    assert [name.partition("[")[0] for name in collected()] == ["web"]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('{"shel": "echo \\ud83d\\ude00"}', "did you mean 'shell'?"),
        ('{"shell": "w", "shell": "w"}', "given twice"),
        ('{"shell": "w" "name": "w"}', "expected ','"),
    ],
)
def test_a_mistake_in_json_is_refused_at_its_line(refusal, step, words):
    message = refusal(f'{{"kubefault": 1,\n"summary": "[{{", "steps": [\n{step}\n]}}')
    assert message.startswith("case.yaml:3: ")
    assert words in message


def test_anchors_and_merges_work_and_own_keys_win(load_text):
    first, second = load_text("""
        kubefault: 1
        summary: The node stays up.
        steps:
          - &first {check: first, always: {shell: uptime}, for: 1s}
          - {check: second, <<: *first, for: 2s}
        """)[None].steps
    assert (second.check, second.always, second.seconds) == ("second", first.always, 2)


def test_a_key_given_twice_in_a_step_is_refused_at_the_second(refusal):
    message = refusal(HEAD + STEPS + "  - shell: sync\n    shell: uptime\n")
    assert message == "case.yaml:6: the key 'shell' is given twice"


def test_an_unquoted_version_keeps_its_last_zero(load_text):
    scenario = load_text(
        f"{HEAD}{STEPS}  - wait: {{shell: minor, is: 1.30}}\n"
        "lab: {kubernetes: 1.30}\nreproduces: {checks: up, runtime: [1.70]}\n"
    )[None]
    assert scenario.lab.kubernetes == ["1.30"]
    assert scenario.reproduces[0].runtime == ["1.70"]
    assert scenario.steps[1].wait.is_ == "1.30"


@pytest.mark.parametrize("text", ["0755", "12:30", "2024-01-31"])
def test_text_to_compare_with_keeps_its_spelling(load_text, text):
    steps = load_text(f"{HEAD}{STEPS}  - wait:\n      shell: w\n      is: {text}\n")[None].steps
    assert steps[1].wait.compare(text, "")[0]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("30", 30), ("0.5", 0.5), ("30s", 30), ("500ms", 0.5), ("1m30s", 90), ("24h", 86400)],
)
def test_durations_are_read_in_seconds(load_text, text, seconds):
    steps = load_text(f"{HEAD}{STEPS}  - {{shell: w, within: {text}}}\n")[None].steps
    assert steps[1].within == seconds


@pytest.mark.parametrize("text", ["0", "0s", "-5", "25h", "soon", "5 minutes", "true", ".inf"])
def test_a_duration_that_makes_no_sense_is_refused(refusal, text):
    message = refusal(f"{HEAD}{STEPS}  - {{shell: w, within: {text}}}\n")
    assert message.startswith("case.yaml:5: ")
    assert "duration" in message


def test_apply_reads_every_document_of_a_file_beside_the_scenario(load_text, tmp_path):
    (tmp_path / "maps.yaml").write_text(f"{CONFIG_MAP % 'a'}---\n{CONFIG_MAP % 'b'}---\n")
    step = load_text(f"{HEAD}{STEPS}  - apply: maps.yaml\n")[None].steps[1]
    assert [manifest["metadata"]["name"] for manifest in step.apply] == ["a", "b"]


def test_apply_takes_a_manifest_as_text_or_as_a_mapping(load_text):
    manifest = "".join(f"      {line}\n" for line in (CONFIG_MAP % "a").splitlines())
    _, text, mapping = load_text(f"{HEAD}{STEPS}  - apply: |\n{manifest}  - apply:\n{manifest}")[
        None
    ].steps
    assert text == mapping


def test_a_broken_manifest_is_blamed_in_both_files(refusal, tmp_path):
    (tmp_path / "maps.yaml").write_text("kind: Pod\nmetadata: a: b\n")
    message = refusal(f"{HEAD}{STEPS}  - apply: maps.yaml\n")
    assert message.startswith("case.yaml:5: maps.yaml:2: ")


def test_file_carries_the_content_of_its_source_in_every_variant(load_text, tmp_path):
    (tmp_path / "driver.sh").write_bytes(b"cat <<EOF >>log\r\n<<kept>>\r\n")
    step = "  - file: {from: driver.sh, to: /opt/driver}\n"
    variants = load_text(f"{HEAD}{STEPS}{step}variants: {{a: , b: }}\n")
    contents = [scenario.steps[1].file.content for scenario in variants.values()]
    assert contents == ["cat <<EOF >>log\n<<kept>>\n"] * 2


@pytest.mark.parametrize("step", ["apply: absent", "file: {from: absent, to: /opt/driver}"])
def test_a_missing_file_is_blamed_on_the_step_that_names_it(refusal, step):
    message = refusal(f"{HEAD}{STEPS}  - {step}\n")
    assert message == "case.yaml:5: absent: No such file or directory"


def test_images_are_found_beside_the_scenario(load_text, tmp_path):
    (tmp_path / "app.tar").touch()
    scenario = load_text(f"{HEAD}{STEPS}lab: {{images: app.tar}}\n")[None]
    assert scenario.lab.images.root == [tmp_path / "app.tar"]
