"""Folders, kustomizations, charts and included steps. Tests of a real renderer need it on PATH."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
import yaml

from kubefault.errors import InvalidInput, StepFailed
from kubefault.record.api import ApiError
from kubefault.report.export.scenario_file import contents_of, scrubbed_scenario
from kubefault.report.export.scrub import Scrubber
from kubefault.run import actions
from kubefault.run.python import Lab
from kubefault.scenario.json_schema import json_schema
from kubefault.scenario.needed_files import missing_files_note
from kubefault.scenario.sniff import is_scenario
from kubefault.scenario.steps import ApplyStep

HEAD = "kubefault: 1\nsummary: s\nsteps:\n- {check: up, always: {shell: w}, for: 1s}\n"
CHART = {"chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}"}
DEFINITION = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "carts.shop.example"},
    "spec": {"group": "shop.example", "names": {"kind": "Cart"}},
}
CART = {"apiVersion": "shop.example/v1", "kind": "Cart", "metadata": {"name": "cart"}}


def manifest(name, kind="ConfigMap", **metadata):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **metadata}}


def hook(name, events, weight="0"):
    return manifest(name, annotations={"helm.sh/hook": events, "helm.sh/hook-weight": weight})


def names(step):
    return " ".join(item["metadata"]["name"] for item in step.apply)


@pytest.fixture
def save(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else yaml.safe_dump(content)
            (tmp_path / name).write_text(text)

    return write


@pytest.fixture
def steps(load_text):
    def read(*written):
        text = HEAD + "".join(f"- {step}\n" for step in written)
        jsonschema.validate(yaml.safe_load(text), json_schema())
        return load_text(text)[None].steps[1:]

    return read


@pytest.fixture
def lab(tmp_path):
    take = SimpleNamespace(asked=[])
    take.perform_after_a_pause = take.asked.append
    return Lab(lambda: take, tmp_path), take.asked


@pytest.fixture
def fetched(tmp_path, monkeypatch):
    """Nothing is on PATH, and conda-forge has a program that prints these objects."""
    asked = []

    def provide(name, *objects):
        text = yaml.safe_dump_all(objects).replace("RANDOM", "r$$")
        (tmp_path / name).write_text(f"#!/bin/sh\ncat <<END\n{text}END\n")
        (tmp_path / name).chmod(0o755)
        return asked

    def programs_of(package, platform):
        asked.append(package)
        return tmp_path

    nothing = SimpleNamespace(which=lambda name: None)
    monkeypatch.setattr("kubefault.guests.host_tools.shutil", nothing)
    monkeypatch.setattr("kubefault.guests.host_tools.programs_of", programs_of)
    return provide


@pytest.fixture
def deploy(save):
    save({"deploy/b.yml": manifest("b"), "deploy/a.json": json.dumps(manifest("a"))})
    save({"deploy/z.yaml": manifest("z", "Namespace"), "deploy/empty.yaml": "# nothing\n"})
    save({"deploy/README.md": "no manifest", "deploy/more/c.yaml": manifest("c")})


@pytest.mark.parametrize(
    ("written", "applied"),
    [
        ("deploy", "z a b"),
        ("deploy/*.y*ml", "z b"),
        ("deploy/**/*.yaml", "z c"),
        (f"[deploy/more, {json.dumps(manifest('m'))}, deploy/a.json]", "c m a"),
        (json.dumps([CART, DEFINITION]), "carts.shop.example cart"),
    ],
)
def test_apply_takes_folders_globs_and_lists(deploy, steps, written, applied):
    assert names(*steps(f"apply: {written}")) == applied


def test_python_takes_the_same(deploy, lab):
    lab, asked = lab
    lab.apply([manifest("m"), Path("deploy/more"), "deploy/*.json"])
    lab.apply(Path("deploy"))
    assert list(map(names, asked)) == ["m c a", "z a b"]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("apply: deploy/*.jsno", "deploy/*.jsno has no file"),
        ("apply: chart", "chart is a chart; the step for it is `helm`"),
        ("apply: bad", "bad/a.yaml:2: a manifest needs"),
        ("apply: k/*", "k/* matches a kustomization and its parts"),
        ("helm: {chart: deploy, name: a}", "deploy is neither a folder with a Chart.yaml"),
        ("helm: {chart: chart}", "`name` is missing"),
        ("helm: {chart: chart, name: a, values: absent.yaml}", "absent.yaml: No such file"),
        ("helm: {chart: chart, name: a, values: [7]}", "`values` is a file, a mapping"),
        ("include: absent.yaml", "absent.yaml: No such file"),
        ("include: case.yaml", "a file cannot include itself"),
    ],
)
def test_a_mistake_is_named_at_its_step(deploy, save, refusal, step, message):
    save(CHART | {"bad/a.yaml": "#\nkind: Pod", "k/kustomization.yaml": "", "k/a.yaml": ""})
    assert refusal(f"{HEAD}- {step}\n").startswith(f"case.yaml:5: {message}")


@pytest.mark.skipif(not shutil.which("kubectl"), reason="needs kubectl")
def test_a_kustomization_is_rendered(save, steps, refusal):
    save(
        {"k/a.yaml": manifest("a"), "k/kustomization.yaml": "{resources: [a.yaml], namePrefix: x-}"}
    )
    assert list(map(names, steps("apply: k", "apply: k/kustomization.yaml"))) == ["x-a", "x-a"]
    save({"k/kustomization.yaml": "resources: [absent.yaml]"})
    assert refusal(f"{HEAD}- apply: k\n").startswith("case.yaml:5: kubectl kustomize failed")


@pytest.mark.skipif(not shutil.which("helm"), reason="needs Helm")
def test_a_chart_is_rendered_with_its_values(save, steps, refusal):
    said = (
        "{{ .Release.Name }} {{ .Values.a }} {{ .Values.b }} {{ .Capabilities.KubeVersion.Minor }}"
    )
    template = manifest("m") | {"data": {"said": said + "{{ if .Values.c }}!{{ end }}"}}
    save(CHART | {"chart/templates/m.yaml": json.dumps(template), "chart/crds/c.yaml": DEFINITION})
    save({"chart/templates/t.yaml": hook("t", "test"), "one,two.yaml": "\ufeffa: 1\r\nb: 1\r\n"})
    options = "namespace: store, kube_version: 1.30, values: ['one,two.yaml', {b: é, c: off}]"
    [step] = steps(f"helm: {{chart: chart, name: shop, {options}}}")
    assert names(step) == "store carts.shop.example m"
    assert step.apply[-1] == manifest("m", namespace="store") | {"data": {"said": "shop 1 é 30"}}
    save({"chart/templates/m.yaml": "{{ fail `say why` }}"})
    assert "say why" in refusal(HEAD + "- helm: {chart: chart, name: shop}\n")


def test_a_release_has_what_an_install_would_make(save, fetched, steps):
    save(CHART)
    hooks = [hook("post", "post-install"), hook("wipe", "pre-delete"), hook("pre", "pre-install")]
    hooks.append(hook("first", "pre-upgrade, pre-install", "-5"))
    own = [manifest("m"), manifest("other", namespace="other"), manifest("r", "ClusterRole")]
    asked = fetched("helm", *own, *hooks)
    [step] = steps("{helm: {chart: chart, name: a, namespace: store}, control: false}")
    assert (names(step), step.control) == ("store first pre m other r post", False)
    spaces = [item["metadata"].get("namespace") for item in step.apply[3:6]]
    assert (spaces, asked) == (["store", "other", None], ["kubernetes-helm"])


def test_a_namespace_that_a_step_has_made_is_not_applied_again(save, fetched, steps):
    save(CHART | {"space.yaml": manifest("store", "Namespace", labels={"a": "b"})})
    fetched("helm", manifest("m"))
    _, step = steps("apply: space.yaml", "helm: {chart: chart, name: a, namespace: store}")
    assert names(step) == "m"


def test_a_test_that_runs_again_gets_the_same_made_up_values(save, fetched, lab):
    save(CHART)
    fetched("helm", manifest("RANDOM"))
    lab, asked = lab
    for values in ({"a": 1}, {"a": 1}, {"a": 2}):
        lab.helm("chart", name="shop", values=values, within=5)
    assert asked[0] == asked[1] != asked[2]
    with pytest.raises(InvalidInput, match="did you mean 'values'"):
        lab.helm("chart", name="shop", value={})


@pytest.mark.parametrize(
    ("objects", "status", "message", "is_awaited"),
    [
        ([DEFINITION, CART], 404, "unknown kind 'Cart'", True),
        ([CART], 404, "unknown kind 'Cart'", False),
        ([DEFINITION, CART], 404, 'namespaces "a" not found', False),
        ([CART], 403, 'a/default: serviceaccount "default" not found', True),
        ([CART], 403, "exceeded quota", False),
    ],
)
def test_only_what_is_on_its_way_is_waited_for(monkeypatch, objects, status, message, is_awaited):
    monkeypatch.setattr(actions.time, "sleep", lambda _: None)
    refusals, applied, step = [ApiError(message, status)], [], ApplyStep(apply=objects)

    def apply(item):
        if item == CART and refusals:
            raise refusals.pop()
        applied.append(item)

    cluster = SimpleNamespace(api=SimpleNamespace(ensure_ready=lambda: None, apply=apply))
    if is_awaited:
        actions.apply(cluster, step, step.apply, "1.32.3", [step])
        assert applied == objects
    else:
        with pytest.raises(StepFailed, match=message):
            actions.apply(cluster, step, step.apply, "1.32.3", [step])


def test_included_steps_have_their_own_folder_and_the_variants_values(save, load_text, tmp_path):
    save({"common/app.yaml": "\ufeffsteps:\r\n- apply: m.yaml\r\n- include: in/pod.yaml\r\n"})
    save({"common/m.yaml": manifest("m"), "common/in/pod.yaml": "- pod: {name: <<a>>-<<round>>}"})
    text = "- {repeat: 2, steps: [include: common/app.yaml]}\nvariants: {v: {with: {a: web}}}\n"
    titles = [step.title for step in load_text(HEAD + text)["v"].steps[1:]]
    assert titles == ["apply: ConfigMap/m", "pod: web-1", "apply: ConfigMap/m", "pod: web-2"]
    assert not is_scenario(tmp_path / "common/app.yaml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("- shell: w\n- pod:\n    name: A\n", "a.yaml:3: 'A' is not a Kubernetes name"),
        ("steps:\n- shell: <<x>>\n", "a.yaml:2: unknown <<name>> 'x'"),
        ("- shell: w\n- {check: up, always: {shell: w}, for: 1}", "a.yaml:2: there is a check"),
        ("- include: b.yaml", "b.yaml:1: a file cannot include itself: case.yaml includes a.yaml"),
        (HEAD, "a.yaml:1: this is a scenario"),
        ("", "a.yaml:1: a file to include is a list of steps"),
        ("- a: [\n", "a.yaml:2: "),
    ],
)
def test_a_mistake_in_an_included_file_is_named_at_its_line(save, refusal, content, message):
    save({"a.yaml": content, "b.yaml": "- include: ./a.yaml"})
    assert refusal(f"{HEAD}- include: a.yaml\n").startswith(message)


def test_files_that_multiply_are_refused_at_the_limit(save, refusal):
    save({f"{n}.yaml": f"- include: {n + 1}.yaml\n" * 10 for n in range(12)})
    save({"12.yaml": "- shell: w\n" * 100})
    assert "at most 1000 steps" in refusal(f"{HEAD}- include: 0.yaml\n")


def test_a_copy_says_which_files_it_lacks_even_once_it_is_scrubbed():
    assert missing_files_note(HEAD) == ""
    source = HEAD + "- {repeat: 2, steps: [include: a.yaml]}\n"
    source += "- helm: {chart: c, values: [v.yaml, {pin: s3cr, size: 3}]}\n"
    source += "lab: {images: [nginx:1.27, i.tar]}\n"
    source += missing_files_note(source)
    rendered = {"apply": [manifest("s", "Secret") | {"data": {"code": "czNjcg=="}}]}
    copy = scrubbed_scenario(source, Scrubber([rendered, *contents_of(source)]))
    assert ("s3cr" in copy, "size: 3" in copy) == (False, True)
    assert copy.count("lacks") == 1
    assert copy.endswith("#   i.tar\n#   a.yaml\n#   c\n#   v.yaml\n")
