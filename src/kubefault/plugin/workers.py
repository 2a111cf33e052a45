"""How many labs this machine can run at once."""

from kubefault.host import resources

_CORES_A_LAB = 2
_BYTES_A_LAB = 5 * resources.GB


def labs_that_fit() -> int:
    return max(1, min(resources.cores() // _CORES_A_LAB, resources.free_memory() // _BYTES_A_LAB))
