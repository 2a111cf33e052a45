"""`kubefault report`, on a stored run and on copies with other results."""

import json
import re
import shutil

import pytest

from kubefault.cli import main
from kubefault.report.categories import category_of
from kubefault.report.changes import changes, tallies
from kubefault.report.page import Page
from kubefault.report.page.timeline import lanes_of
from kubefault.report.stored import find_runs, load_run
from kubefault.report.stored import tests_of as stored

HELD = {"verdict": "held", "outcome": "passed", "control": None}
FIXED = HELD | {"outcome": "failed", "reason": "no longer reproduces: one-writer held"}
KNOWN = {"verdict": "violated", "outcome": "reproduced", "control": "held"}
NEW = KNOWN | {"outcome": "failed"}
UNSURE = {"verdict": "inconclusive", "outcome": "error", "control": None}


@pytest.fixture
def repeats(stored_run):
    """The run's first test, once for each way of ending."""
    first = load_run(stored_run)[0].result
    return lambda *endings: stored(stored_run, [first | ending for ending in endings])


def test_the_timeline_shows_two_writers_where_the_api_shows_one(stored_run):
    lanes = lanes_of(load_run(stored_run)[0].trial())
    [api] = [lane for lane in lanes if (lane.group, lane.name) == ("the API's pods", "writer")]
    old, new = [x.spans[0] for x in lanes if (x.group, x.name) == ("real processes", "writer")]
    assert api.spans[-1].label == "Running, 1 restart"
    assert old.start < new.start < old.end

    faults = [lane.spans[0] for lane in lanes if lane.group == "faults"]
    [restarts] = [lane.spans for lane in lanes if lane.name == "daemon-containerd"]
    starts = [span.start for span in restarts if span.label == "Started"]
    assert len(faults) == 3
    assert all(f.start < at < f.end for f, at in zip(faults, starts, strict=True))


def test_a_run_gets_its_page_again(stored_run, monkeypatch, capsys):
    monkeypatch.chdir(stored_run.parents[2])
    assert main(["report"]) == 0
    assert capsys.readouterr().out == f"wrote {stored_run}/index.html\n"
    assert "2 reproduced" in (stored_run / "index.html").read_text()


@pytest.mark.parametrize("text", ["", "<!doctype html><html><head><title>kubefault: notes</title>"])
@pytest.mark.parametrize("name", ["index.html", "notes.html"])
def test_a_file_that_is_not_a_report_is_not_overwritten(stored_run, capsys, name, text):
    (file := stored_run / name).write_text(text)
    out = [] if name == "index.html" else ["--out", str(file)]
    assert main(["report", str(stored_run), *out]) == 2
    assert f"{file} exists, and is not a kubefault report" in capsys.readouterr().err
    assert file.read_text() == text


def test_a_report_replaces_an_earlier_one_and_nothing_beside_it(stored_run, tmp_path):
    (tmp_path / "all.html.new").write_text("mine")
    arguments = ["report", str(stored_run), "--out", str(tmp_path / "all.html")]
    assert main(arguments) == 0
    assert main([*arguments, "--since", str(stored_run)]) == 0
    assert "Nothing has changed" in (tmp_path / "all.html").read_text()
    assert (tmp_path / "all.html.new").read_text() == "mine"


def test_a_damaged_or_missing_history_costs_only_its_own_timeline(stored_run):
    first, second, _ = load_run(stored_run)
    (first.folder / "history.jsonl").write_text("{}\n")
    shutil.rmtree(second.folder)
    assert main(["report", str(stored_run)]) == 0
    page = (stored_run / "index.html").read_text()
    assert "is not a history" in page
    assert page.count("<h3>With the faults</h3>") == 1
    assert page.count("<h3>The control</h3>") == 2


def test_runs_are_merged_and_each_counts_once(stored_run, tmp_path):
    other = shutil.copytree(stored_run, tmp_path / "lane/runs/other")
    shutil.copytree(stored_run, tmp_path / "lane/latest")
    places = [tmp_path / "lane", tmp_path / "reports", tmp_path / "reports/latest"]
    assert find_runs(places) == [other, stored_run]
    assert main(["report", *map(str, places), "--out", str(tmp_path / "new/all.html")]) == 0
    assert "reproduced 2 of 2, control 0 of 2" in (tmp_path / "new/all.html").read_text()


@pytest.mark.parametrize(
    ("summary", "message"),
    [(None, "has no summary.json"), ("{", "not the summary"), ('{"format": 2}', "a newer")],
)
def test_what_is_not_a_run_is_refused(tmp_path, capsys, summary, message):
    if summary:
        (tmp_path / "summary.json").write_text(summary)
    assert main(["report", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ([HELD], [HELD], []),
        ([KNOWN], [KNOWN], []),
        ([], [KNOWN], []),
        ([UNSURE], [KNOWN], []),
        ([], [NEW], ["new violation"]),
        ([HELD], [NEW], ["new violation"]),
        ([KNOWN], [NEW], ["new violation"]),
        ([NEW], [NEW], []),
        ([KNOWN], [FIXED], ["stopped reproducing"]),
        ([KNOWN], [KNOWN, FIXED], ["flaky"]),
        ([KNOWN], [UNSURE], ["newly inconclusive"]),
        ([KNOWN], [UNSURE, KNOWN | {"attempt": 2}], []),
        ([KNOWN], [], ["no longer run"]),
    ],
)
def test_changes(repeats, old, new, kinds):
    assert [change.kind for change in changes(repeats(*old), repeats(*new))] == kinds


A, B = {"source": "a/web.yaml"}, {"source": "b/web.yaml"}


def test_tests_of_one_name_have_a_row_and_a_tally_each(repeats, tmp_path):
    tests = repeats(KNOWN | A, HELD | B)
    assert [tally.is_flaky for tally in tallies(tests).values()] == [False, False]
    Page().write(tmp_path / "index.html", tests)
    assert re.findall(r"<th>refresh\S+ (.*)</th>", (tmp_path / "index.html").read_text()) == [
        "(a/web.yaml)",
        "(b/web.yaml)",
    ]


def test_results_with_no_source_count_towards_the_only_test_of_their_name(repeats):
    [tally] = tallies(repeats(KNOWN, KNOWN | A)).values()
    assert (tally.tests[1].title, len(tally.tests)) == ("refresh-duplicates-pods[revision]", 2)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([KNOWN | A, HELD | B], [KNOWN | A, HELD | B], []),
        ([KNOWN | A, HELD | B], [KNOWN | A, NEW | B], [("new violation", B)]),
        ([KNOWN | A, HELD | B], [HELD | B], [("no longer run", A)]),
        ([KNOWN | A], [HELD | B], [("no longer run", A)]),
        ([KNOWN | {"source": "tests/a/web.yaml"}], [FIXED | A], [("stopped reproducing", A)]),
        ([KNOWN], [KNOWN | A], []),
        ([KNOWN], [FIXED | A], [("stopped reproducing", A)]),
        ([KNOWN, HELD], [KNOWN | A, HELD | B], []),
        ([KNOWN], [KNOWN | A, HELD | B | {"summary": "Another."}], []),
        ([HELD, HELD], [HELD | A, KNOWN | B], [("new violation", B)]),
    ],
)
def test_a_test_is_compared_with_its_own_past(repeats, old, new, expected):
    found = changes(repeats(*old), repeats(*new))
    assert [(c.kind, {"source": c.tally.tests[0].key.source}) for c in found] == expected


def test_since_prints_the_changes(stored_run, tmp_path, capsys):
    old = shutil.copytree(stored_run, tmp_path / "old")
    summary = json.loads((stored_run / "summary.json").read_text())
    summary["results"][0] |= FIXED
    (stored_run / "summary.json").write_text(json.dumps(summary))
    assert main(["report", str(stored_run), "--since", str(old)]) == 0
    assert capsys.readouterr().out.splitlines()[0] == (
        "stopped reproducing: refresh-duplicates-pods[revision] on labsnap 1.32.3, debian-13, qemu"
    )


def test_a_rate_leaves_out_what_could_not_tell_and_what_was_tried_again(repeats):
    [tally] = tallies(repeats(KNOWN, FIXED, UNSURE, UNSURE, KNOWN | {"attempt": 2})).values()
    assert tally.rate == "reproduced 2 of 3, control 0 of 2, 1 inconclusive"


def test_a_single_tests_rate_counts_its_confirmations_alone(repeats):
    counts = {"c": {"violated": 2, "trials": 2, "controls": 2}}
    [tally] = tallies(repeats(KNOWN | {"counts": counts})).values()
    assert tally.rate == "c was violated in 2 of 2 with the fault, 0 of 2 without"


def test_a_lab_error_is_not_taken_for_a_finding(repeats):
    endings = [KNOWN, FIXED, NEW, UNSURE, UNSURE | {"lab_error": True}]
    assert [category_of(test.result) for test in repeats(*endings)] == [
        "reproduced", "no longer reproduces", "new violation", "inconclusive", "lab error",
    ]  # fmt: skip
