"""Set-up steps: what makes a node the user's own. Each is a model beside its script."""

from typing import Any

from kubefault.setup.addons import Addons
from kubefault.setup.base import SetupStep
from kubefault.setup.contents import Files, Images, Packages, Provision
from kubefault.setup.kubelet import KubeadmConfig, KubeletConfig, KubeletFlags
from kubefault.setup.programs import OciRuntime, OwnBinaries, RuntimeRelease
from kubefault.setup.runtime import CgroupDriver, ContainerdConfig, ShimPath

# In the order in which they run.
SETUP_STEPS: tuple[type[SetupStep[Any]], ...] = (
    RuntimeRelease,
    Packages,
    Files,
    KubeadmConfig,
    Addons,
    Provision,
    Images,
    OwnBinaries,
    ShimPath,
    ContainerdConfig,
    OciRuntime,
    CgroupDriver,
    KubeletConfig,
    KubeletFlags,
)
# The others follow from the lab that is chosen.
WRITTEN_STEPS = [s for s in SETUP_STEPS if s not in (RuntimeRelease, OwnBinaries, OciRuntime)]
