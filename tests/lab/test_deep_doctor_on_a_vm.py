"""`kubefault doctor --deep` on a real VM."""

import pytest

from kubefault.cli import main
from kubefault.report.stored import load_run

pytestmark = pytest.mark.lab


def test_a_sound_lab_passes_the_deep_checkup(project):
    assert main(["doctor", "--deep", "--distro=labsnap"]) == 0
    run = project.path / "reports/latest"
    verdicts = [test.result["verdict"] for test in load_run(run) if not test.retried]
    assert verdicts == ["held", "violated"]
    assert "distro: labsnap" in (run / "doctor.txt").read_text()
