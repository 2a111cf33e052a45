"""A mistake in a scenario is refused with its file, its line and what was probably meant."""

import pytest

HEAD = "kubefault: 1\nsummary: The node stays up.\n"
CHECK = "  - {check: up, always: {shell: uptime}, for: 1s}\n"
STEPS = "steps:\n" + CHECK


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("{shel: uptime}", "unknown step 'shel'; did you mean 'shell'?"),
        ("{shell: uptime, whithin: 5s}", "did you mean 'within'?"),
        ("{fault: restart-servce, unit: kubelet}", "did you mean 'restart-service'?"),
        ("{fault: restart-service, unit: kubelet, killmode: none}", "did you mean 'kill_mode'?"),
        ("{fault: restart-service, unit: kubelet, kill_mode: proces}", "did you mean 'process'?"),
        ("{fault: restart-service}", "`unit` is missing"),
        ("{fault: remove-controller, level: pod}", "needs `pod`"),
        ("{fault: shell, run: sync}", "`landed` is missing"),
        ("{fault: unload-profile, profile: 'a { file, }'}", "is not a profile's name"),
        ("{wait: {jornal: panic}}", "did you mean 'journal'?"),
        ("{wait: {journal: '('}}", "is not a regular expression"),
        ("{wait: {object: pod/web, is: Running}}", "needs a `field`"),
        ("{wait: {object: pod/web, field: 'a[', is: b}}", "is not a field path"),
        ("{wait: {copies: web}}", "say how it compares"),
        ("{wait: {copies: web, at_least: 2, at_most: 1}}", "`at_least` is above `at_most`"),
        ("{wait: {shell: w, at_least: 1Gi, at_most: 5Mi}}", "could never be true"),
        ("{wait: {object: web, count: -1}}", "`count` is -1, which is below zero"),
        ("{wait: {gone: {selector: a=b, count: -1}}}", "below zero"),
        ("{wait: {same_containers: node/node1}}", "takes a pod"),
        ("{wait: {leftovers: none, kind: mounts}}", "did you mean 'mount'?"),
        ("{wait: {all: []}}", "at least 1 item"),
        ("{pod: {name: Web}}", "is not a Kubernetes name"),
        ("{pod: web}", "`pod` should be a mapping"),
        ("{pod: {name: web, run: echo a, b}}", "quote this value"),
        ("{shell: uptime, node: worker}", "is not a node's name"),
        ('{kubectl: "get \'pods"}', "No closing quotation"),
        ("{apply: {kind: Pod}}", "needs apiVersion, kind and metadata.name"),
        ("{file: {to: etc/motd, content: hello}}", "is not the absolute path"),
        ("{file: {to: /etc/motd, content: hello, from: motd}}", "either `from` or `content`"),
        ("{pod: {name: web, spec: {containers: [side]}}}", "should be a list of mappings"),
        ("{undo: restart-service}", "unknown fault to undo"),
        ("{idle: 5}", "unknown step 'idle'"),
        ("uptime", "a step is a mapping"),
        ("{check: up, always: {shell: w}, for: 1s}", "a check called 'up' already"),
        ("{check: c, for: 1s}", "exactly one of"),
        ("{check: c, always: {shell: w}, never: {shell: w}, for: 1s}", "exactly one of"),
        ("{check: c, always: {shell: w}, within: 1s}", "take `for`"),
        ("{check: c, eventually: {shell: w}, for: 1s}", "takes `within`"),
        ("{check: c, eventually: {shell: w}, within: 5, stable_for: 5}", "must be shorter"),
        ("{check: c, always: {shell: w}, for: 1s, since: begin}", "fault, start, step"),
        ("{check: c, always: {shell: w}, for: 1s, control: false}", "a condition is a mapping"),
    ],
)
def test_a_mistake_in_a_step_is_explained_at_its_line(refusal, step, words):
    message = refusal(f"{HEAD}{STEPS}  - {step}\n")
    assert message.startswith("case.yaml:5: ")
    assert words in message


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("mark: [quick]", "did you mean 'marks'?"),
        ("marks: [kill-mode]", "is not a mark's name"),
        ("lab: {distro: kubadm}", "did you mean 'kubeadm'?"),
        ("lab: {distros: kubeadm}", "did you mean 'distro'?"),
        ("lab: {kubernetes: latest}", "is not a version or a range"),
        ("lab: {nodes: 0}", "greater than or equal to 1"),
        ("lab: {kubelet_flags: [v=4]}", "is not a flag"),
        ("lab: {images: absent.tar}", "there is no file absent.tar"),
        ("lab: kubeadm", "`lab` should be a mapping"),
        ("reproduces: {checks: [upp]}", "did you mean 'up'?"),
        ("reproduces: {shows: {shell: w}}", "`checks` is missing"),
        ("variants: [a, b]", "variants is a mapping"),
        ("variants: {a: {wiht: {x: 1}}}", "did you mean 'with'?"),
        ("summary: Again.", "the key 'summary' is given twice"),
        ("upstream: see: this", "quote this value"),
        ("\tmarks: [quick]", "indent with spaces"),
        ("upstream: *absent", "undefined alias"),
        ("upstream: !!python/name:os.getcwd ''", "for a tag"),
        ("upstream: ! test -e /run/x", "takes '!' for a tag; quote this value"),
        ("variants: {a:, b:}", "put a space after it"),
    ],
)
def test_a_mistake_at_the_top_level_is_explained_at_its_line(refusal, line, words):
    message = refusal(f"{HEAD}{STEPS}{line}\n")
    assert message.startswith("case.yaml:5: ")
    assert words in message


@pytest.mark.parametrize("value", ["!!int many", "!!bool maybe", "!!binary a", "\x07"])
def test_a_value_that_yaml_cannot_build_is_refused_without_a_traceback(refusal, value):
    assert refusal(f"{HEAD}{STEPS}upstream: {value}\n").startswith("case.yaml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "one YAML mapping"),
        ("- kubefault: 1\n", "one YAML mapping"),
        (f"{HEAD}{STEPS}---\n{HEAD}{STEPS}", "one YAML mapping"),
        (STEPS, "starts with `kubefault: 1`"),
        ("kubefault: 2\n", "format 2 is unknown"),
        ("kubefault: 1\n" + STEPS, "`summary` is missing"),
        (HEAD, "`steps` is missing"),
        (HEAD + "steps: [{shell: uptime}]", "at least one check"),
    ],
)
def test_a_file_of_the_wrong_shape_is_refused(refusal, text, words):
    assert words in refusal(text)


def test_the_line_is_that_of_the_innermost_key(refusal):
    message = refusal("""\
        kubefault: 1
        summary: The pod runs.
        steps:
          - check: runs
            for: 1s
            always:
              all:
                - gone: pod/old
                - object: pod/web
                  feild: status.phase
        """)
    assert message == "case.yaml:10: unknown key 'feild'; did you mean 'field'?"


def test_a_faults_parameter_is_blamed_at_its_own_line(refusal):
    fault = "  - fault: restart-service\n    unit: kubelet\n    kill_mode: mixd\n"
    assert refusal(HEAD + STEPS + fault).startswith("case.yaml:7: ")


def test_a_fault_that_does_not_last_cannot_be_undone(refusal):
    steps = "  - {fault: restart-service, unit: kubelet}\n  - undo: restart-service\n"
    assert refusal(HEAD + STEPS + steps).startswith("case.yaml:6: unknown fault to undo")


def test_a_file_over_a_mebibyte_is_refused(refusal):
    assert "1 MiB" in refusal(HEAD + STEPS + "#" * 2**20)


def test_more_than_a_thousand_steps_are_refused(refusal):
    assert "at most 1000" in refusal(HEAD + STEPS + "  - undo: all\n" * 1000)


def test_more_than_a_thousand_variants_are_refused(refusal):
    variants = "".join(f"  v{number}:\n" for number in range(1001))
    assert "at most 1000" in refusal(f"{HEAD}{STEPS}variants:\n{variants}")


def test_aliases_that_multiply_are_refused(refusal):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 10)]
    assert "with its aliases expanded" in refusal(HEAD + "a0: &a0 x\n" + "".join(levels))


@pytest.mark.parametrize(
    "value", ["&a [*a]", "&a {<<: *a}", "[" * 100 + "]" * 100], ids=["list", "merge", "deep"]
)
def test_endless_or_very_deep_nesting_is_refused(refusal, value):
    assert "64 levels" in refusal(f"{HEAD}upstream: {value}\n")


@pytest.mark.parametrize(
    ("name", "shown"),
    [("~no-user/a", "~no-user/a"), ("x" * 300, "xxx"), (r"a\0b", "is not a path")],
)
@pytest.mark.parametrize(
    "step",
    [
        "apply: NAME",
        "include: NAME",
        "file: {to: /a, from: NAME}",
        "helm: {name: a, chart: NAME}",
        "helm: {name: a, chart: ., values: NAME}",
    ],
)
def test_a_name_that_no_file_can_be_found_by_is_refused(refusal, tmp_path, step, name, shown):
    (tmp_path / "Chart.yaml").touch()
    message = refusal("kubefault: 1\nsummary: s\nsteps:\n- " + step.replace("NAME", f'"{name}"'))
    assert message.startswith("case.yaml:4: ") and shown in message


def test_a_trap_with_an_empty_line_is_refused(refusal):
    step = "{fault: kill-process, process: kubelet, when: {journal: ''}}"
    assert "case.yaml:4: `journal` is empty" in refusal(
        f"kubefault: 1\nsummary: s\nsteps:\n- {step}"
    )
