"""Builds the default guest, so that a later run needs no network."""

import logging

from kubefault.guests.payload import guest_and_payload
from kubefault.lab.spec import LabSpec

logging.basicConfig(level=logging.INFO, format="%(message)s")
guest_and_payload(LabSpec.os, LabSpec.kubernetes)
