"""Which tests there are, what they are called, and how flags change that."""

import pytest

from kubefault.lab.spec import DEFAULT_KUBERNETES, LabSpec

DEFAULT = LabSpec().label


def test_a_scenario_is_named_after_its_file_its_variant_and_its_lab(add_scenario, collected):
    add_scenario("plain")
    add_scenario("web", "variants: {a: , b: {lab: {distro: labsnap, kubernetes: 1.30}}}")
    assert collected() == [
        f"plain[kubeadm,debian-13,{DEFAULT_KUBERNETES}]",
        f"web[a,kubeadm,debian-13,{DEFAULT_KUBERNETES}]",
        "web[b,labsnap,debian-13,1.30]",
    ]


def test_marks_nearer_to_a_python_test_override_the_others_key_by_key(project, collected):
    project.makepyfile("""
        import pytest

        pytestmark = pytest.mark.lab(distro="labsnap", os="debian-12", kubernetes="1.31")

        @pytest.mark.lab(distro="kubeadm")
        def test_near(lab, node, host): pass

        def test_far(host): pass
        """)
    assert collected() == ["test_near[kubeadm,debian-12,1.31]", "test_far[labsnap,debian-12,1.31]"]


def test_a_list_of_versions_gives_one_test_each(add_scenario, collected):
    add_scenario()
    assert collected("--lab-kubernetes=v1.30, 1.31.2,1.30") == [
        "web[kubeadm,debian-13,1.30]",
        "web[kubeadm,debian-13,1.31.2]",
    ]


def test_a_swap_of_what_the_distro_brings_is_skipped_before_anything_boots(project):
    scenario = """
        kubefault: 1
        summary: Another kubelet.
        steps:
          - {fault: swap-binary, component: kubelet, version: 1.31.4}
          - {check: up, always: {shell: uptime}, for: 8s}
        """
    project.makefile(".yaml", swap=scenario)
    result = project.runpytest("--lab-distro=microk8s", "--setup-only", "-rs")
    result.assert_outcomes(skipped=1)
    assert "replaces the kubelet, and microk8s brings its own" in result.stdout.str()
    project.runpytest("--lab-distro=labsnap", "--setup-only").assert_outcomes(skipped=0)


def test_repeats_are_numbered(project, add_scenario, collected):
    add_scenario()
    project.makepyfile("import pytest\n@pytest.mark.lab\ndef test_it(lab): pass")
    assert collected("--lab-repeat=2") == [
        f"{name}[{DEFAULT},{number}of2]" for name in ("test_it", "web") for number in (1, 2)
    ]


def test_flags_win_over_the_ini_file_setting_by_setting(project, add_scenario, collected):
    add_scenario()
    project.makeini("[pytest]\nlab_distro = labsnap\nlab_os = debian-12\nlab_kubernetes = 1.30")
    assert collected() == ["web[labsnap,debian-12,1.30]"]
    assert collected("--lab-distro=kubeadm") == ["web[kubeadm,debian-12,1.30]"]


def test_marks_of_a_file_need_no_registering_and_select_tests(add_scenario, collected):
    add_scenario(keys="marks: storage\nvariants: {a: {marks: slow}, b: }")
    assert collected("--strict-markers", "-m", "lab and storage and not slow") == [
        f"web[b,{DEFAULT}]"
    ]


def test_collecting_writes_nothing(project, add_scenario, collected, cache):
    add_scenario()
    assert len(collected()) == 1
    assert not (project.path / "reports").exists()
    assert not cache.exists()


def test_a_broken_scenario_is_a_collection_error_without_a_traceback(project, add_scenario):
    add_scenario(keys="mark: storage")
    run = project.runpytest("--collect-only")
    assert run.ret == pytest.ExitCode.INTERRUPTED
    run.stdout.fnmatch_lines(["*web.yaml:4: unknown key 'mark'; did you mean 'marks'?"])
    run.stdout.no_fnmatch_line("*loader.py*")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("distro='kubadm'", "did you mean 'kubeadm'?"),
        ("distros='kubeadm'", "did you mean 'distro'?"),
        ("'kubeadm'", "keywords only"),
    ],
)
def test_a_wrong_lab_mark_is_a_collection_error(project, arguments, words):
    project.makepyfile(f"import pytest\n@pytest.mark.lab({arguments})\ndef test_it(lab): pass")
    run = project.runpytest("--collect-only")
    assert run.ret == pytest.ExitCode.INTERRUPTED
    run.stdout.fnmatch_lines([f"*test_it: @pytest.mark.lab: *{words}"])


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("--lab-distro=kubadm", "did you mean 'kubeadm'?"),
        ("--lab-provider=docker", "qemu, vagrant"),
        ("--lab-accelerator=fast", "auto, kvm, tcg"),
        ("--lab-kubernetes=latest", "'latest' is not like 1.32"),
        ("--lab-kubernetes=1.30,", "'' is not like 1.32"),
        ("--lab-repeat=0", "at least 1"),
        ("--lab-repeat=twice", "invalid int value"),
        ("--override-ini=lab_os=windows", "unknown os 'windows'"),
    ],
)
def test_a_bad_setting_is_a_usage_error(project, argument, words):
    run = project.runpytest(argument)
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    assert words in run.stderr.str()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("kublet=web.yaml", "did you mean 'kubelet'?"),
        ("kubelet=absent", "cannot read *absent: No such file"),
        ("runc=web.yaml", "web.yaml is not a Linux program"),
    ],
)
def test_a_wrong_binary_is_refused_before_anything_runs(project, add_scenario, given, message):
    add_scenario()
    run = project.runpytest(f"--lab-binary={given}")
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    run.stderr.fnmatch_lines([f"*{message}*"])


def test_a_pod_that_no_step_creates_is_refused_unless_the_set_up_may_bring_it(project, collected):
    (project.path / "web.yaml").write_text(
        "{kubefault: 1, summary: s, steps: [{check: up, eventually: {ready: web}, within: 1s}]}"
    )
    run = project.runpytest("--collect-only", "web.yaml")
    run.assert_outcomes(errors=1)
    run.stdout.fnmatch_lines(["*web.yaml:1*no step creates pod/web*"])
    (project.path / "node.yaml").write_text("packages: [jq]")
    assert len(collected("web.yaml", "--lab-setup=node.yaml")) == 1
