"""The programs of a node that another build can take the place of."""

from pathlib import Path
from typing import Literal, get_args

Component = Literal["kubelet", "containerd", "shim", "runc"]

COMPONENTS: tuple[str, ...] = get_args(Component)
PROGRAMS_SCRIPT = Path(__file__).with_suffix(".sh")
