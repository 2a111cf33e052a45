"""`python -m benchmark [PART...]` prints the table, and fails if a target is missed."""

import logging
import sys
from argparse import ArgumentParser

from benchmark import (
    beside_vagrant,
    footprint,
    judging,
    large_report,
    main_job,
    start_up,
    sweep_rate,
)
from benchmark.figures import Figure, table
from kubefault.errors import unknown_word
from kubefault.progress import log

PARTS = {
    "large-report": large_report.figures,
    "judging": judging.figures,
    "vagrant": beside_vagrant.figures,
    "footprint": footprint.figures,
    "main-job": main_job.figures,
    "sweep": sweep_rate.figures,
    "start-up": start_up.figures,
}

parser = ArgumentParser(prog="python -m benchmark")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
parts = parser.parse_args().parts or list(PARTS)
for part in parts:
    if part not in PARTS:
        parser.error(unknown_word("part", part, PARTS))

log.addHandler(logging.StreamHandler())
log.setLevel(logging.INFO)
figures: list[Figure] = []
try:
    for part in parts:
        figures += PARTS[part]()
finally:
    print(table(figures))
sys.exit(0 if all(figure.is_met for figure in figures) else 1)
