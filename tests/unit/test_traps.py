"""Real runs of tests that invite a wrong verdict, judged again from their observations alone."""

import pytest
from recordings import FOLDER

from kubefault.judge.blame import Pair
from kubefault.judge.history import Checked, Entry, History
from kubefault.judge.verdict import judge
from kubefault.report.steps import steps_of
from kubefault.run.windows import finding_of
from kubefault.scenario.steps import CheckStep


def judged_again(folder):
    """With each named check's verdict worked out anew, and not read from the record."""
    if not folder.exists():
        return None
    history = History.load(folder / "history.jsonl.gz")
    checks = {r.step.check: r.step for r in steps_of(history) if isinstance(r.step, CheckStep)}

    def anew(entry):
        if not (isinstance(entry, Checked) and entry.name in checks):
            return entry
        found = finding_of(checks[entry.name], history, entry.window)
        return entry.model_copy(update={"verdict": found.verdict, "evidence": found.evidence})

    return History(map(anew, history.of(Entry)))


def pair_in(folder):
    return Pair(judged_again(folder), judged_again(folder / "control"))


def checks_of(name):
    return {c.name: c.verdict for c in judged_again(FOLDER / "traps" / name).of(Checked)}


def judgement_of(name):
    first = pair_in(folder := FOLDER / "traps" / name)
    return judge(first.trial, first.control, [pair_in(f) for f in sorted(folder.glob("again-*"))])


def test_no_untrue_check_holds():
    false = """recovers-though-it-never-can never-zero-ready-replicas no-container-unready quantity
        yaml-no count-zero"""
    unreadable = "filter-matches-nothing filter-case two-lines misspelt-command"
    expected = dict.fromkeys(false.split(), "violated")
    assert checks_of("untrue-checks") == expected | dict.fromkeys(unreadable.split(), "unknown")


def test_a_pod_that_can_never_recover_is_blamed_on_the_fault_once_confirmed():
    judgement = judgement_of("untrue-checks")
    assert judgement.blamed == ["recovers-though-it-never-can"]
    assert judgement.counts["recovers-though-it-never-can"].confirmations == 1


def test_a_power_cut_is_a_gap_but_takes_back_no_line():
    assert checks_of("power-cut") == {"journald-always-runs": "unknown", "never-logged": "violated"}


@pytest.mark.parametrize(
    ("name", "verdict", "outcome", "reason"),
    [
        ("frozen-api-always", "inconclusive", "error", "the API server is not answering"),
        ("frozen-api-eventually", "inconclusive", "error", "the API server is not answering"),
        ("signature-in-control", "violated", "failed", "signature shows without the fault too"),
        ("signature-in-control", "violated", "failed", "pod/wbe never existed"),
        ("other-signature", "violated", "failed", "not the known bug's signature"),
        ("pause", "inconclusive", "error", "no-file fails in the control too"),
        ("node-command", "inconclusive", "error", "no-file fails in the control too"),
        ("plain-assert", "inconclusive", "error", ".py:28 fails in the control too"),
        ("coin-shared", "inconclusive", "error", "tails fails without the fault too"),
        ("coin-not-again", "inconclusive", "error", "tails did not recur"),
    ],
)
def test_the_verdict_is_right(name, verdict, outcome, reason):
    judgement = judgement_of(name)
    assert (judgement.verdict, judgement.outcome) == (verdict, outcome)
    assert reason in judgement.reason
