"""The search is a function of verdicts, so these tests supply the verdicts."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kubefault.cli import bisecting, main
from kubefault.guests import conda
from kubefault.lab.spec import LabSpec
from kubefault.runtimes.containerd import Containerd
from kubefault.search import releases
from kubefault.search.bisect import Bisection, NoChange, ReleaseVerdict

RELEASES = ["1.29.4", "1.30.3", "1.31.4", "1.32.2", "1.32.3", "1.33.2", "1.34.3"]


@settings(derandomize=True, deadline=None)
@given(st.data(), st.permutations(["held", "violated"]))
def test_the_nearest_releases_with_a_verdict_are_found_in_either_direction(data, order):
    turn = data.draw(st.integers(1, len(RELEASES) - 1))
    old, new = RELEASES[:turn], RELEASES[turn:]
    sound = {data.draw(st.sampled_from(old)), data.draw(st.sampled_from(new))}
    broken = data.draw(st.sets(st.sampled_from(RELEASES))) - sound
    search = Bisection(lambda v: "inconclusive" if v in broken else order[v in new])
    assert search.change_in(RELEASES) == (
        ReleaseVerdict([v for v in old if v not in broken][-1], order[0]),
        ReleaseVerdict(next(v for v in new if v not in broken), order[1]),
    )


def test_a_thousand_releases_take_few_trials():
    search = Bisection(lambda v: "held" if int(v) < 700 else "violated")
    assert search.change_in(list(map(str, range(1000))))[1].release == "700"
    assert len(search.trials) <= 13


def test_a_chance_pass_is_found_out_and_the_search_repeats_its_trials():
    luck = {"1.32.2": ["held"], "1.31.4": ["held", "held"]}

    def run(release):
        return "held" if release < "1.31" else (luck.get(release) or ["violated"]).pop()

    assert [side.release for side in Bisection(run).change_in(RELEASES)] == ["1.30.3", "1.31.4"]


@pytest.mark.parametrize(
    ("verdict", "message"),
    [("held", "held on both 1.29.4 and 1.34.3"), ("inconclusive", "fewer than two releases")],
)
def test_no_pair_is_made_up(verdict, message):
    with pytest.raises(NoChange, match=message):
        Bisection(lambda _: verdict).change_in(RELEASES)


def test_a_release_with_no_verdict_is_skipped_and_not_tried_again():
    verdicts = {"1": "held", "2": "inconclusive", "3": "violated"}
    search = Bisection(verdicts.get)
    assert [side.release for side in search.change_in(list(verdicts))] == ["1", "3"]
    assert [trial.release for trial in search.trials].count("2") == 1


def test_a_stock_guest_has_every_published_release(monkeypatch):
    newest = {"1.30.txt": "v1.30.2\n", "1.31.txt": "v1.31.9"}
    monkeypatch.setattr(releases, "text_if_any", lambda d: newest[d.url.rpartition("-")[2]])
    found = releases.releases_for(LabSpec(os="ubuntu-24.04"), "kubernetes", "1.30.1", "1.31.0")
    assert found == ["1.30.1", "1.30.2", "1.31.0"]


@pytest.fixture
def labs():
    """Those on which the scenario was run."""
    return []


@pytest.fixture
def bisect(project, add_scenario, monkeypatch, labs):
    def conclude(_, job, further_pairs):
        labs.append(spec := job.identity.spec)
        has_bug = spec.runtime_version < "2" if spec.runtime_version else spec.kubernetes < "1.31"
        return {"verdict": "violated" if has_bug else "held", "reason": "why"}

    runtimes = ["1.5.9", "1.6.20", "1.7.24", "2.1.9", "2.2.0"]
    monkeypatch.setattr(conda, "available_versions", lambda: ["1.24.3", *RELEASES])
    monkeypatch.setattr(Containerd, "releases", lambda _, guest: runtimes)
    monkeypatch.setattr(bisecting.RecordedRun, "conclude", conclude)
    add_scenario(keys="variants: {a: {lab: {kubernetes: 1.30}}, b: {lab: {kubernetes: 1.31}}}")
    return lambda *arguments: main(["bisect", "web.yaml", *arguments])


def test_the_answer_has_its_trials_its_gap_and_its_link(bisect, capsys):
    assert bisect("--kubernetes", "1.29..v1.34.3", "--json") == 0
    out, err = capsys.readouterr()
    answer = json.loads(out)
    assert answer["before"] == {"kubernetes": "1.30.3", "verdict": "violated"}
    assert answer["after"] == answer["trials"][-1] == {"kubernetes": "1.31.4", "verdict": "held"}
    assert "1.29.4: violated; why\n" in err
    assert "releases that were not to be had" in err
    assert err.endswith("kubernetes/compare/v1.30.3...v1.31.4\n")


def test_the_runtime_is_bisected_on_one_kubernetes(bisect, add_scenario, labs, capsys):
    add_scenario(keys="lab: {runtime: '1.7'}")
    assert bisect("--runtime", "1.6..2.1", "--kubernetes=1.33.2", "--json") == 0
    out, err = capsys.readouterr()
    answer = json.loads(out)
    assert answer["before"] == {"runtime": "1.7.24", "verdict": "violated"}
    assert answer["after"] == {"runtime": "2.1.9", "verdict": "held"}
    assert err.endswith("containerd/containerd/compare/v1.7.24...v2.1.9\n")
    assert {lab.runtime_version for lab in labs} == {"1.6.20", "1.7.24", "2.1.9"}
    assert {lab.kubernetes for lab in labs} == {"1.33.2"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kubernetes=1.30"], "is not a range such as"),
        (["--kubernetes=1.26..1.29"], "fewer than two releases"),
        (["--kubernetes=1.29..1.34", "--variant=c"], "unknown variant 'c'"),
        (["--kubernetes=1.29..1.34", "--distro=microk8s"], "another --distro"),
        (["--runtime=1.6..2.1", "--variant=a", "--distro=microk8s"], "its own containerd"),
        (["--runtime=2.1"], "is not a range such as 1.6..2.1"),
        (["--runtime=1.6..2.1", "--kubernetes=1.29..1.34"], "give a range to one of"),
        ([], "give a range to one of"),
    ],
)
def test_bad_input_is_refused_before_any_trial(bisect, capsys, arguments, message):
    assert bisect(*arguments) == 2
    assert message in capsys.readouterr().err
