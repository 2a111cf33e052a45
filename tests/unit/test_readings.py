"""Three-valued truth over time. A signal is drawn with one letter a second."""

import pytest

from kubefault.judge.findings import at_some_point, throughout
from kubefault.judge.readings import (
    Doubt,
    Reading,
    all_of,
    any_of,
    negated,
    sampled,
    watched,
)

LETTERS = {
    "T": (True, Doubt.NONE),
    "F": (False, Doubt.NONE),
    "t": (True, Doubt.LATE),
    "f": (False, Doubt.LATE),
    ".": (None, Doubt.PENDING),
    "_": (None, Doubt.GAP),
    "?": (None, Doubt.UNREADABLE),
}


def signal(drawing):
    return [Reading(at, LETTERS[c][0], f"at {at}", LETTERS[c][1]) for at, c in enumerate(drawing)]


def draw(readings):
    letters = {meaning: letter for letter, meaning in LETTERS.items()}
    return "".join(letters[reading.truth, reading.doubt] for reading in readings)


@pytest.mark.parametrize(
    ("drawing", "verdict", "with_gaps_allowed"),
    [
        (".TT", "held", "held"),
        ("TtT", "held", "held"),
        ("TFT", "violated", "violated"),
        ("TfT", "violated", "violated"),
        ("?_F", "violated", "violated"),
        ("T_T", "unknown", "held"),
        ("___", "unknown", "unknown"),
        ("T?T", "unknown", "unknown"),
        ("TT.", "unknown", "unknown"),
        ("ftT", "unknown", "unknown"),
    ],
)
def test_always_needs_an_unbroken_view_to_hold_and_one_moment_to_fail(
    drawing, verdict, with_gaps_allowed
):
    assert throughout(signal(drawing)).verdict == verdict
    assert throughout(signal(drawing), allow_gaps=True).verdict == with_gaps_allowed


@pytest.mark.parametrize(
    ("drawing", "verdict", "with_gaps_allowed"),
    [
        ("FTF", "held", "held"),
        ("?_T", "held", "held"),
        (".FF", "violated", "violated"),
        ("F_F", "unknown", "violated"),
        ("FF_", "unknown", "unknown"),
        ("F?F", "unknown", "unknown"),
        ("FFt", "unknown", "unknown"),
        ("FtF", "unknown", "unknown"),
    ],
)
def test_eventually_needs_one_moment_to_hold_and_an_unbroken_view_to_fail(
    drawing, verdict, with_gaps_allowed
):
    assert at_some_point(signal(drawing), 3).verdict == verdict
    assert at_some_point(signal(drawing), 3, allow_gaps=True).verdict == with_gaps_allowed


@pytest.mark.parametrize(
    ("drawing", "verdict"),
    [("FTTT", "held"), ("TTTF", "held"), ("TTFTT", "violated"), ("TT_TT", "unknown")],
)
def test_stable_for_starts_again_after_every_interruption(drawing, verdict):
    assert at_some_point(signal(drawing), len(drawing), stable_for=3).verdict == verdict


def test_the_evidence_is_the_first_breach_or_the_last_thing_seen():
    assert throughout(signal("TFF")).evidence == "at 1"
    assert at_some_point(signal("FFF"), 3).evidence == "at 2"


@pytest.mark.parametrize(("drawing", "awaits"), [("T.", "sample"), ("T?", None), ("T_", None)])
def test_only_a_sample_under_way_is_worth_waiting_for(drawing, awaits):
    assert throughout(signal(drawing)).awaits == awaits


def test_unknown_stays_unknown_unless_the_other_part_decides():
    left, right = signal("TTTFFF???"), signal("TF?TF?TF?")
    assert draw(negated(right)) == "FT?FT?FT?"
    assert draw(all_of([left, right])) == "TF?FFF?F?"
    assert draw(any_of([left, right])) == "TTTTF?T??"


def test_parts_that_change_together_leave_no_state_in_between():
    assert draw(any_of([signal("TF"), signal("FT")])) == "TT"


def test_a_watched_state_still_stands_when_the_window_opens():
    readings = watched(signal("FTF"), 1.5, until=3)
    assert (draw(readings), readings[0].at) == ("TF", 1.5)


def test_a_sample_from_before_the_window_says_nothing():
    assert draw(sampled(signal("FTF"), 1.5, until=3)) == ".F"


@pytest.mark.parametrize(("next_sample", "verdict"), [(True, "held"), (False, "violated")])
def test_a_conjunction_does_not_rest_on_a_sample_from_before_it_came_true(next_sample, verdict):
    gone = signal("FFT")
    clean = sampled(
        [Reading(1, True, "before"), Reading(5, next_sample, "after")], start=0, until=6
    )
    assert at_some_point(all_of([gone, clean[:-1]]), until=4).awaits == "sample"
    assert at_some_point(all_of([gone, clean]), until=6).verdict == verdict
