"""The lanes of a trial's timeline. To add some, write a `LaneMaker` and list it here."""

from collections.abc import Callable, Iterable

from kubefault.report.page.lanes import checks, events, pods, steps, system, traffic
from kubefault.report.page.lanes.shapes import Lane
from kubefault.report.stored import StoredTrial

LaneMaker = Callable[[StoredTrial], Iterable[Lane]]

# From the top of the timeline to its foot.
LANE_MAKERS: tuple[LaneMaker, ...] = (
    steps.step_lanes,
    steps.trap_lanes,
    steps.fault_lanes,
    checks.check_lanes,
    traffic.traffic_lanes,
    pods.pod_lanes,
    pods.process_lanes,
    events.event_lanes,
    system.system_lanes,
)
