"""Build once, and never show a half-made entry."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubefault.errors import LabError
from kubefault.host.cache import build_of, cached, seal_of
from kubefault.host.resources import free_disk


def build(folder):
    (folder / "disk").write_text("whole")


def test_an_entry_is_built_once_however_many_ask_at_a_time():
    builds = []
    with ThreadPoolExecutor(4) as pool:
        entries = set(pool.map(lambda _: cached("guest", ["a"], builds.append), range(8)))
    assert len(entries) == len(builds) == 1


def test_an_entry_is_private_and_lies_in_the_chosen_folder(cache):
    entry = cached("guest", [], build)
    assert (entry.parent, stat.S_IMODE(entry.stat().st_mode)) == (cache, 0o700)
    assert (entry / "disk").read_text() == "whole"


@pytest.mark.parametrize("failure", [LabError, KeyboardInterrupt])
def test_a_failed_build_leaves_nothing_and_is_tried_again(cache, failure):
    def fail(folder):
        (folder / "half").touch()
        raise failure

    with pytest.raises(failure):
        cached("guest", [], fail)
    assert [path for path in cache.iterdir() if path.suffix != ".lock"] == []
    assert [path.name for path in cached("guest", [], build).iterdir()] == ["disk"]


def test_what_a_killed_build_left_does_not_get_into_the_entry():
    entry = cached("guest", [], lambda folder: (folder / "half").touch())
    entry.rename(f"{entry}.partial")
    assert [path.name for path in cached("guest", [], build).iterdir()] == ["disk"]


def test_different_words_give_different_entries():
    inputs = [["a", "b"], ["b", "a"], ["ab"], ["a"]]
    assert len({cached("guest", words, build) for words in inputs}) == len(inputs)


def test_a_file_stands_for_its_content_wherever_it_lies(tmp_path):
    def entry(name, text):
        (tmp_path / name).write_text(text)
        return cached("guest", [tmp_path / name], build)

    assert entry("here", "old") == entry("there", "old") != entry("here", "new")


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda script: script.write_text("new"), id="edited"),
        pytest.param(lambda script: script.rename(script.with_name("other")), id="renamed"),
        pytest.param(lambda script: script.with_name("other").touch(), id="added"),
    ],
)
def test_any_change_inside_a_folder_gives_a_new_entry(tmp_path, change):
    script = tmp_path / "sources/deep/script"
    script.parent.mkdir(parents=True)
    script.write_text("old")
    before = cached("guest", [tmp_path / "sources"], build)
    change(script)
    assert cached("guest", [tmp_path / "sources"], build) != before


def test_a_cache_that_cannot_be_written_is_a_lab_error(cache):
    cache.write_text("a file is in the way")
    with pytest.raises(LabError, match="cannot build"):
        cached("guest", [], build)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda entry: os.truncate(entry / "disk", 2), id="truncated"),
        pytest.param(lambda entry: (entry / "disk").write_text("wrong"), id="overwritten"),
        pytest.param(lambda entry: (entry / "disk").unlink(), id="deleted"),
        pytest.param(lambda entry: seal_of(entry).write_text("{"), id="seal-cut-short"),
    ],
)
def test_a_damaged_entry_is_built_again_and_so_is_what_was_made_from_it(damage):
    guest = cached("guest", [], build)
    snapshot = cached("snapshot", [build_of(guest)], build)
    os.utime(guest / "disk", (0, 0))
    damage(guest)
    assert (cached("guest", [], build) / "disk").read_text() == "whole"
    assert cached("snapshot", [build_of(guest)], build) != snapshot


def test_a_copy_of_the_cache_is_whole_without_its_times_and_holes(cache, tmp_path, monkeypatch):
    def sparse(folder):
        with (folder / "ram").open("wb") as ram:
            ram.seek(2**20 + 5)
            ram.write(b"page")
            ram.truncate(2**22)

    built = build_of(cached("snapshot", [], sparse))
    shutil.copytree(cache, tmp_path / "copy", copy_function=shutil.copyfile)
    monkeypatch.setenv("KUBEFAULT_CACHE", str(tmp_path / "copy"))
    assert build_of(cached("snapshot", [], sparse)) == built


def test_a_build_that_cannot_fit_is_refused_before_it_starts(cache):
    with pytest.raises(LabError, match=r"GB free; run `kubefault gc`"):
        cached("guest", [], pytest.fail, room=2 * free_disk(cache))
