"""`python -m benchmark [PART...]` prints the table, and fails if a part could not measure."""

import logging
import sys
from argparse import ArgumentParser

from benchmark import beside_vagrant, edited_test, judging, observing, sweep_rate
from benchmark.figures import report
from kubefault.errors import unknown_word
from kubefault.progress import log

PARTS = {
    "judging": judging.figures,
    "vagrant": beside_vagrant.figures,
    "observing": observing.figures,
    "edit": edited_test.figures,
    "sweep": sweep_rate.figures,
}

parser = ArgumentParser(prog="python -m benchmark")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
parts = parser.parse_args().parts or list(PARTS)
for part in parts:
    if part not in PARTS:
        parser.error(unknown_word("part", part, PARTS))

log.addHandler(logging.StreamHandler())
log.setLevel(logging.INFO)
sys.exit(report({part: PARTS[part] for part in parts}))
