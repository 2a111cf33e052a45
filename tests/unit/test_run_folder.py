"""The folder that a run leaves."""

import json
import re

import pytest

from kubefault.errors import InvalidInput
from kubefault.report.run_folder import RunFolder
from kubefault.run.folders import new_test_folder


@pytest.fixture
def run(tmp_path):
    folder = RunFolder(tmp_path / "reports", "first")
    folder.create()
    return folder


def test_latest_points_at_the_newest_run_even_after_a_move(run, tmp_path):
    RunFolder(tmp_path / "reports", "second").create()
    moved = (tmp_path / "reports").rename(tmp_path / "moved")
    assert (moved / "latest").resolve(strict=True) == moved / "runs/second"
    assert sorted(path.name for path in moved.iterdir()) == ["latest", "runs"]


@pytest.mark.parametrize("name", ["latest", "notes"], ids=["file", "link"])
def test_a_latest_that_is_somebody_elses_is_kept(tmp_path, name):
    (tmp_path / name).write_text("mine")
    if name != "latest":
        (tmp_path / "latest").symlink_to(name)
    with pytest.raises(InvalidInput, match="latest exists, and is not a link to a run"):
        RunFolder(tmp_path, "first").create()
    assert (tmp_path / "latest").read_text() == "mine"


def test_the_same_test_gets_a_new_folder_each_time(run):
    assert len({new_test_folder(run.path, "web[kubeadm]") for _ in range(3)}) == 3


@pytest.mark.parametrize("test_id", ["web[a b,c/d]", "../../up", "..", "節点", "long" * 100])
def test_any_id_gives_a_plainly_named_folder_inside_the_run(run, test_id):
    folder = new_test_folder(run.path, test_id)
    assert folder.resolve(strict=True).parent == run.path
    assert re.fullmatch(r"[A-Za-z0-9_.-]{1,128}", folder.name)


def test_the_summary_is_replaced_whole(run):
    run.write_summary([{"id": "a"}])
    with (run.path / "summary.json").open() as opened_earlier:
        run.write_summary([{"id": "a"}, {"id": "b"}])
        assert json.load(opened_earlier) == {"format": 1, "results": [{"id": "a"}]}
    (summary,) = run.path.iterdir()
    assert len(json.loads(summary.read_text())["results"]) == 2
