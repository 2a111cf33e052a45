"""The census, on what real nodes answered."""

from recordings import recorded, until

from kubefault.history import CensusTaken, LeftBehind
from kubefault.observe.census import describe, settled

BROKEN = recorded("duplicates")


def test_nothing_is_left_behind_until_cleanup_has_had_its_time():
    early = list(settled(until(BROKEN, 215).of(CensusTaken)))
    assert early
    assert all(census.found and not lasting for census, lasting in early)


def test_what_one_census_saw_in_passing_is_not_left_behind():
    censuses = list(settled(BROKEN.of(CensusTaken)))
    assert "mount" in {leftover.kind for census, _ in censuses for leftover in census.found}
    assert "mount" not in {leftover.kind for _, lasting in censuses for leftover in lasting}


def test_what_outlasts_cleanup_is_left_behind_and_counted_by_kind():
    *_, (_, lasting) = settled(BROKEN.of(CensusTaken))
    assert lasting == BROKEN.of(LeftBehind)[0].found
    assert describe(lasting).startswith("left behind: 4 process, 2 shim, 1 duplicate, 1 port;")
