"""Dating journal lines when a node's clock has been moved. tests/lab moves a real one."""

import pytest

from kubefault.node.boot import Boot
from kubefault.record.clocks import Clocks

BOOTED = 1_000_000


def line(boot, uptime, clock):
    stamps = {"__MONOTONIC_TIMESTAMP": uptime, "__REALTIME_TIMESTAMP": clock}
    return {"_BOOT_ID": boot} | {key: str(int(value * 1e6)) for key, value in stamps.items()}


@pytest.fixture
def clocks():
    clocks = Clocks(epoch=BOOTED + 10)
    clocks.remember(Boot("first", began=BOOTED, clock_error=0.4))
    return clocks


def test_a_true_clock_is_believed(clocks):
    assert clocks.date_of(line("first", 50, BOOTED + 50.5)) == BOOTED + 50.5
    assert clocks.earliest == BOOTED + 10


@pytest.mark.parametrize("step", [3600, -60])
def test_a_line_under_a_stepped_clock_keeps_its_date_even_after_a_reboot(clocks, step):
    clocks.remember(Boot("second", began=BOOTED + 100, clock_error=0))
    assert clocks.date_of(line("first", 50, BOOTED + 50 + step)) == BOOTED + 50


def test_once_a_clock_has_been_wrong_no_line_is_too_old_to_be_read(clocks):
    clocks.remember(Boot("first", began=BOOTED, clock_error=-60))
    clocks.remember(Boot("first", began=BOOTED, clock_error=0))
    assert clocks.earliest == 0
