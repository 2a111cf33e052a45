"""`yes`, `no`, `on` and `off` are text where text is meant, and booleans elsewhere."""

import json

import pytest

from kubefault.search.draft import Draft

START = "kubefault: 1\nsummary: Up.\nsteps:\n- {check: up, always: {shell: w}, for: 1s}\n"
WORDS = ["yes", "No", "ON", "off", "y"]

TEXTS = {
    "file: {to: /a, content: %s}": lambda step: step.file.content,
    "{fault: set-sysctl, key: a, value: %s}": lambda step: step.fault.value,
    "shell: %s": lambda step: step.shell,
    "kubectl: [get, %s]": lambda step: step.kubectl[1],
    "wait: {shell: w, matches: %s}": lambda step: step.wait.matches,
    "wait: {shell: w, is: %s}": lambda step: step.wait.is_,
    "wait: {gone: {selector: {a: %s}}}": lambda step: step.wait.gone.selector.removeprefix("a="),
}


@pytest.fixture(params=["in place", "from a variant"])
def step_with(request, load_text):
    def load(step, word):
        written = word if request.param == "in place" else "<<n>>"
        text = f"{START}- {step % written}\nvariants: {{only: {{with: {{n: {word}}}}}}}\n"
        return load_text(text)["only"].steps[1]

    return load


@pytest.mark.parametrize("step", TEXTS)
def test_a_word_keeps_its_spelling_as_text(step_with, step):
    found = [TEXTS[step](step_with(step, word)) for word in WORDS]
    assert (found, set(map(type, found))) == (WORDS, {str})


def test_a_word_keeps_its_spelling_inside_other_text(step_with):
    assert step_with("shell: echo %s >/a", "Off").shell == "echo Off >/a"


def test_a_variants_name_is_plain_text(load_text):
    names = load_text(START + "variants: {off: , Yes: }")
    assert [(name, type(name)) for name in names] == [("off", str), ("Yes", str)]


@pytest.mark.parametrize(("word", "value"), [("true", True), ("True", True), ("FALSE", False)])
def test_true_and_false_are_booleans_to_compare_with_and_text_to_match(step_with, word, value):
    assert step_with("wait: {shell: w, is: %s}", word).wait.is_ is value
    assert step_with("wait: {shell: w, matches: %s}", word).wait.matches == word


@pytest.mark.parametrize(("word", "value"), [("yes", True), ("No", False), ("OFF", False)])
def test_a_word_is_a_boolean_for_a_switch_and_in_an_object(step_with, word, value):
    assert step_with("{fault: stop-service, unit: a, setup: %s}", word).setup is value
    assert step_with("pod: {name: a, wait: %s}", word).pod.wait is value
    assert step_with("pod: {name: a, spec: {a: [%s]}}", word).pod.spec["a"][0] is value
    assert step_with("pod: {name: a, container: {tty: %s}}", word).pod.container["tty"] is value
    manifest = "apply: {apiVersion: v1, kind: Secret, metadata: {name: a}, immutable: %s}"
    assert step_with(manifest, word).apply[0]["immutable"] is value


def test_a_word_is_a_boolean_to_the_kubelet(load_text):
    lab = "lab: {kubelet_config: {failSwapOn: no}, kubelet_flags: {fail-swap-on: no}}"
    lab = load_text(START + lab)[None].lab
    assert json.dumps(lab.kubelet_config.root) == '{"failSwapOn": false}'
    assert lab.kubelet_flags.root == ["--fail-swap-on=false"]


def test_a_variant_says_no_to_the_known_bug(load_text):
    text = START + "reproduces: {checks: up}\nvariants: {fixed: {reproduces: no}}"
    assert load_text(text)["fixed"].reproduces == []


def test_text_is_still_text_once_a_search_has_saved_it(load_text):
    words = ["y", "N", "off", "1e3", "0o17", "089"]
    scenario = load_text(f"{START}- pod: {{name: a, container: {{args: {words}}}}}")[None]
    assert load_text(Draft.of(scenario).text)[None].steps[1].pod.container["args"] == words
