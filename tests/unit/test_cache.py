"""Build once, and never show a half-made entry."""

import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubefault.errors import LabError
from kubefault.images.cache import cached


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
