"""What a trial has and its control lacks: on recorded pairs, and where a run shows it."""

import re
import shutil
from html import escape
from types import SimpleNamespace

import pytest
from allure_commons.model2 import TestResult as AllureResult
from stored_runs import unpacked

from kubefault.judge.history import Checked, KnownBug
from kubefault.plugin import allure, summary
from kubefault.report.difference import compare, differences_of, line_of
from kubefault.report.difference.sightings import template_of
from kubefault.report.page import section_of
from kubefault.report.stored import StoredTrial, load_run

REFRESH = "invalid custom binary path"
DENIAL = 'apparmor="DENIED"'
SIGNATURES = {
    "refresh-duplicates-pods": REFRESH,
    "rolling-refresh": REFRESH,
    "force-delete": DENIAL,
    "daemonset-stuck-terminating": DENIAL,
    "refresh-kill-mode": "cleaning up after shim disconnected",
    "proxy-without-port": "address already in use",
    "init-device-fails-admission": "no healthy devices present",
    "hosts-file-ignored": "invalid `host` tree",
    "claim-twice-in-a-pod": "unmounted volumes=[data], unattached volumes=[]",
    "eviction-waits-for-grace": "ExceededGracePeriod",
    "pinned-memory-fails-admission": "AdmissionError",
    "clock-jump-looks-like-reboot-containerd-2": "failed to read bootstrap.json",
}
BELOW_THE_TOP = {
    "refresh-kill-mode-containerd-2": "cleaning up after shim disconnected",
    "clock-jump-looks-like-reboot": "failed to clean up after shim disconnected",
}


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    return unpacked("pairs", tmp_path_factory.mktemp("pairs"))


@pytest.fixture
def pair(pairs, tmp_path):
    """A copy, to alter."""
    return shutil.copytree(pairs / "proxy-without-port", tmp_path / "pair")


def compared(folder):
    return compare(StoredTrial(folder), StoredTrial(folder / "control"), folder.glob("held"))


def rank_of(text, differences):
    return next((n for n, d in enumerate(differences.ranked, 1) if text in d.first.text), None)


def log(folder, *lines):
    """Adds them to the journal, at the time of its last line about kube-proxy's container."""
    journal = folder / "node1/journal.log"
    old = journal.read_text().splitlines()
    place = max(n for n, line in enumerate(old) if "StartContainer" in line)
    new = [f"{old[place][:22]} {line}" for line in lines]
    journal.write_text("\n".join([*old[:place], *new, *old[place:], ""]))


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_signature_is_among_the_top_five_with_no_bug_declared(pairs, name):
    assert not StoredTrial(pairs / name).history.of(KnownBug)
    top = compared(pairs / name).top
    assert len(top) == 5
    assert any(SIGNATURES[name] in each.first.text for each in top)
    assert [each.first.at for each in top] == sorted(each.first.at for each in top)


@pytest.mark.parametrize("name", BELOW_THE_TOP)
def test_a_signature_that_misses_the_top_five_is_still_quoted_in_an_issue(pairs, name):
    assert rank_of(BELOW_THE_TOP[name], compared(pairs / name)) <= 30


def test_a_trial_does_not_differ_from_itself(pairs):
    trial = StoredTrial(pairs / "refresh-duplicates-pods")
    assert compare(trial, trial).ranked == []


def test_what_a_variant_that_held_has_too_sinks(pair):
    assert rank_of("address already in use", compared(pair)) == 1
    shutil.copytree(pair / "control", pair / "held")
    shutil.copy(pair / "node1/containers.log", pair / "held/node1")
    assert rank_of("address already in use", compared(pair)) > 1


def test_lines_of_one_template_are_one_and_an_indented_line_goes_on(pair):
    head = "kubelet[7]: E1231 09:00:00.000000       7 a.go:1] "
    log(pair, *(f'{head}"Lost" id={n} err=<' for n in (1, 22)), "kubelet[7]:     the reason")
    log(pair, *(f"app[7]: cannot reach 10.0.0.{n} after {n}.5s" for n in (1, 22)))
    differences = compared(pair)
    assert rank_of('"Lost" id=22 err=< the reason', differences)
    assert differences.ranked[rank_of("cannot reach", differences) - 1].count == 2


def test_a_log_that_the_control_lacks_is_named_and_not_compared(pair):
    (pair / "control/node1/containers.log").unlink()
    differences = compared(pair)
    assert rank_of("address already in use", differences) is None
    assert "node1/containers.log" in differences.note


def test_the_leftover_that_a_check_found_comes_first_if_the_control_took_a_census(pairs, tmp_path):
    pair = shutil.copytree(pairs / "refresh-duplicates-pods", tmp_path / "pair")
    *_, check = StoredTrial(pair).history.of(Checked)
    best, *others = compared(pair).top[::-1]
    assert check.evidence.endswith(f"the first is {best.first.text}")
    assert best == compared(pair).ranked[0]
    assert best.first.source not in [each.first.source for each in others]

    control = pair / "control/history.jsonl"
    control.write_text(re.sub(r'.*"kind":"census".*\n', "", control.read_text()))
    assert rank_of(best.first.text, compared(pair)) is None
    assert "census" in compared(pair).note


def test_a_line_rises_if_it_has_an_id_from_the_checks_evidence(pair):
    uid = "a1f28b28-6ef8-9392-6594-a5b0446ef65a"
    log(pair, "systemd[1]: Mounted run-netns-" + uid.replace("-", r"\x2d"))
    before = rank_of("run-netns", compared(pair))
    history, evidence = pair / "history.jsonl", '"verdict":"violated","evidence":"'
    history.write_text(history.read_text().replace(evidence, f"{evidence}{uid} "))
    assert rank_of("run-netns", compared(pair)) < before


def test_with_no_control_it_claims_no_comparison(pair):
    differences = compare(StoredTrial(pair), None)
    assert "no control" in differences.heading
    assert rank_of("address already in use", differences) <= 5


def test_a_line_is_short_keeps_its_end_and_cannot_steer_a_terminal(pair):
    log(pair, f"app[7]: failed \x1b[2J {'long ' * 500}the cause")
    differences = compared(pair)
    line = line_of(differences.ranked[rank_of("the cause", differences) - 1], 100)
    assert re.fullmatch(r" *[\d.]+ s  app: failed \[2J [ -~]{70,85}the cause", line)


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("pod/db-595d46bfcd-t6hnt took 1m2.5s", "pod/db-7c9f8b6d54-x2x4z took 40ms", True),
        (
            "uid 912c1fda_ba3b_460a_acbb_6e3dda3b926e",
            "uid abcdefab_aaaa_460a_acbb_6e3dda3b926e",
            True,
        ),
        (
            "slice pod4cda6096_70a5_4083_8833_fd76ae553ee9",
            "slice podbf265396_51ea_492f_9acc_ed43f114fdd3",
            True,
        ),
        (r"kube\x2dapi\x2daccess\x2dt6hnt.mount", r"kube\x2dapi\x2daccess\x2dx2x4z.mount", True),
        ("pod/web-front failed", "pod/web-store failed", False),
    ],
)
def test_templates(one, other, is_alike):
    assert (template_of(one) == template_of(other)) == is_alike


class Terminal(list):
    def line(self, text, **colours):
        self.append(text)

    write = line


@pytest.fixture
def tests(stored_run):
    tests = load_run(stored_run)
    for test in tests:
        item = {"address": test.result["id"]}
        test.result.update(summary="", upstream=[], item=item)
    return tests


def test_the_terminal_has_five_for_each_violated_test_and_none_for_its_repeats(tests, stored_run):
    results = [test.result for test in tests]
    summary.write_results(terminal := Terminal(), stored_run, [*results, results[0]])
    assert sum("not in its control (5 of " in line for line in terminal) == 2
    lines = [line for line in terminal if re.match(r" +[\d.]+ s  ", line)]
    assert len(lines) == 10
    assert any(REFRESH in line for line in lines[:5])


def test_the_terminal_explains_only_the_first_of_a_kind_in_a_sweep(tests, stored_run, monkeypatch):
    violated = [test for test in tests if test.result["verdict"] == "violated"]
    moments = [SimpleNamespace(test=test) for test in violated]
    sweep = SimpleNamespace(name="s", counts=[], moments=moments, failures={"kind": moments})
    monkeypatch.setattr(summary.SweepFinder, "among", lambda self, tests: [sweep])
    summary.write_results(terminal := Terminal(), stored_run, [test.result for test in tests])
    [place] = [n for n, line in enumerate(terminal) if "not in its control" in line]
    assert terminal[place - 1].endswith("and 1 more")


def test_the_page_has_them_as_text_and_the_labs_caveats(rewrite, stored_run):
    rewrite("failed to resolve", "<script>failed")
    rewrite('"kind":"began",', '"kind":"began","caveats":["The driver is <ours>."],')
    tests = load_run(stored_run)
    page = section_of(tests[0], tests)
    assert (escape("<script>failed") in page, "<script>" in page) == (True, False)
    assert f"{len(differences_of(tests[0], tests).rest)} more" in page
    assert page.count(escape("The driver is <ours>.")) == 1
    assert "not in its control" not in section_of(tests[1], tests)


def test_allure_has_them_all(tests):
    attached = {}
    listener = SimpleNamespace(
        allure_logger=SimpleNamespace(get_test=lambda uuid: AllureResult()),
        attach_data=lambda body, name, *types: attached.update({name: body}),
    )
    allure.describe(listener, tests[0], [], tests)
    assert REFRESH in attached["differences"].partition("The rest")[0]
    assert attached["differences"].count("\n") > len(differences_of(tests[0], tests).ranked)
