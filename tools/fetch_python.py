"""Install a current Python from conda-forge into a folder. `./dev` runs this under an old one."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def fetch(prefix: str) -> None:
    channel = os.environ.get("KUBEFAULT_CONDA_CHANNEL", "conda-forge")
    records = await solve([channel], ["python 3.12.*"], virtual_packages=VirtualPackage.detect())
    await install(records, prefix)


asyncio.run(asyncio.wait_for(fetch(sys.argv[1]), timeout=1800))
