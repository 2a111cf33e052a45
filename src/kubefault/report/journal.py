"""The stamps in a journal that was gathered from a node."""

import math
import re
from datetime import UTC, datetime
from functools import lru_cache

_LINE = re.compile(r"(\w{3} \d\d \d\d:\d\d:\d\d)(\.\d{6}) (.*)")


def split_stamp(line: str, epoch: float) -> tuple[float | None, str]:
    """Its seconds since `epoch`, and the rest. A message's later lines have no stamp."""
    if not (found := _LINE.match(line)):
        return None, line
    return _second_of(found[1], epoch) + float(found[2]), found[3]


@lru_cache(maxsize=256)
def _second_of(stamp: str, epoch: float) -> float:
    start = datetime.fromtimestamp(epoch, UTC)
    # A stamp has no year. A trial may run into the next one, and its snapshot be of the last.
    year = start.year + {(12, "Jan"): 1, (1, "Dec"): -1}.get((start.month, stamp[:3]), 0)
    try:
        return datetime.strptime(f"{year} {stamp} Z", "%Y %b %d %H:%M:%S %z").timestamp() - epoch
    except ValueError:  # 29 February, by a clock that was set to another year
        return math.inf
