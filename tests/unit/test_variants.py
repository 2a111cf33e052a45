"""Variants, and the `<<name>>` values that they fill in."""

import shlex

import pytest

START = """\
kubefault: 1
summary: The node stays up.
steps:
  - {check: up, always: {shell: uptime}, for: 1s}
"""


@pytest.fixture
def filled(load_text):
    """The step, with `<<x>>` standing for the value."""

    def fill(step, value):
        text = f"{START}  - {step}\nvariants:\n  only:\n    with:\n      x: {value}\n"
        return load_text(text)["only"].steps[1]

    return fill


def test_a_file_without_variants_is_one_scenario(load_text):
    assert list(load_text(START)) == [None]


def test_variants_keep_their_order_and_the_spelling_of_their_names(load_text):
    variants = load_text(START + "variants: {z: , 1.30: , off: , a: }")
    assert list(variants) == ["z", "1.30", "off", "a"]


def test_a_variant_adds_its_marks_and_overrides_the_lab_key_by_key(load_text):
    variants = load_text(
        START + "marks: shared\nlab: {distro: labsnap, os: debian-12}\n"
        "variants: {own: {marks: extra, lab: {distro: kubeadm}}, plain: }"
    )
    own, plain = variants.values()
    assert (own.marks, own.lab.distro) == (["shared", "extra"], ["kubeadm"])
    assert (plain.marks, plain.lab.distro) == (["shared"], ["labsnap"])
    assert own.lab.os == plain.lab.os == ["debian-12"]


def test_a_variant_inherits_replaces_or_clears_the_known_bug(load_text):
    inherits, replaces, clears = load_text(
        START + "reproduces: {checks: up}\n"
        "variants: {a: , b: {reproduces: {checks: up, sometimes: true}}, c: {reproduces: []}}"
    ).values()
    assert [bug.sometimes for bug in inherits.reproduces] == [False]
    assert [bug.sometimes for bug in replaces.reproduces] == [True]
    assert clears.reproduces == []


@pytest.mark.parametrize(
    ("written", "value"),
    [("3", 3), ("true", True), ("'3'", "3"), ("[a, b]", ["a", "b"]), ("{a: 1}", {"a": 1})],
)
def test_a_whole_value_keeps_its_type(filled, written, value):
    found = filled("pod: {name: web, spec: {field: <<x>>}}", written).pod.spec["field"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("step", "script_of"),
    [
        ("shell: echo <<x>>", lambda step: step.shell),
        ("pod: {name: web, run: echo <<x>>}", lambda step: step.pod.run),
        ("wait: {shell: echo <<x>>}", lambda step: step.wait.shell),
        ("{fault: shell, run: w, landed: echo <<x>>}", lambda step: step.fault.landed),
        ("{fault: shell, run: w, landed: w, undo: echo <<x>>}", lambda step: step.fault.undo),
        ("kubectl: echo <<x>>", lambda step: shlex.join(step.kubectl)),
    ],
    ids=["shell", "pod", "condition", "landed", "undo", "kubectl"],
)
def test_in_a_script_a_value_arrives_as_one_quoted_word(filled, step, script_of):
    script = script_of(filled(step, "it's $HOME; a b"))
    assert script == "echo " + shlex.quote("it's $HOME; a b")


@pytest.mark.parametrize(("written", "text"), [("a b", "a b"), ("1.30", "1.30"), ("true", "true")])
def test_in_other_text_a_value_arrives_as_it_was_written(filled, written, text):
    assert filled("wait: {journal: saw <<x>> twice}", written).wait.journal == f"saw {text} twice"


def test_a_here_document_is_not_taken_for_a_name(filled):
    assert filled('shell: "cat <<EOF >>log"', "unused").shell == "cat <<EOF >>log"


@pytest.mark.parametrize(
    ("variant", "line", "words"),
    [
        ("with: {mod: a}", 5, "did you mean 'mod'?"),
        ("with: {mode: [a]}", 5, "must stand alone"),
        ("with: {mode: a}\n    lab: {os: debian}", 9, "unknown os"),
        ("with: {mode: a}\n    reproduces: {checks: down}", 9, "unknown check"),
        ("with: {mode: a}\n    marks: [kill-mode]", 9, "is not a mark's name"),
    ],
)
def test_a_mistake_names_its_line_and_its_variant(refusal, variant, line, words):
    message = refusal(f"{START}  - shell: echo <<mode>>\nvariants:\n  odd:\n    {variant}\n")
    assert message.startswith(f"case.yaml:{line}: ")
    assert words in message
    assert message.endswith("(in the variant odd)")
