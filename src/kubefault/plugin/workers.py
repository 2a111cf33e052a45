"""How many labs this machine can run at once."""

from kubefault import host

_CORES_A_LAB = 2
_BYTES_A_LAB = 5 * host.GB


def labs_that_fit() -> int:
    return max(1, min(host.cores() // _CORES_A_LAB, host.free_memory() // _BYTES_A_LAB))
