"""Writing and reading histories."""

import gzip

import pytest
from recordings import FOLDER, NAMES, altered, recorded

from kubefault.errors import InvalidInput
from kubefault.judge.history import Began, Ended, Entry, History
from kubefault.judge.verdict import judge


def written(history, path):
    copy = History(file=path)
    for entry in history.of(Entry):
        copy.add(entry)
    return path


@pytest.mark.parametrize("name", NAMES)
def test_what_is_written_reads_back_the_same(name, tmp_path):
    path = written(recorded(name), tmp_path / "history.jsonl")
    assert History.load(path).of(Entry) == recorded(name).of(Entry)


def test_a_history_cut_in_mid_line_is_read_up_to_there_and_does_not_pass(tmp_path):
    content = gzip.decompress((FOLDER / "duplicates-control.jsonl.gz").read_bytes())
    (tmp_path / "history.jsonl").write_bytes(content[:-10])
    history = History.load(tmp_path / "history.jsonl")
    assert len(history.of(Entry)) == content.count(b"\n") - 1
    assert not history.of(Ended)
    assert (judge(history).outcome, judge(history).reason) == ("error", "the trial was cut short")


def test_a_damaged_line_in_the_middle_is_refused(tmp_path):
    content = gzip.decompress((FOLDER / "duplicates-control.jsonl.gz").read_bytes())
    (tmp_path / "history.jsonl").write_bytes(content.replace(b"}\n", b"\n", 1))
    with pytest.raises(InvalidInput, match="is not a history"):
        History.load(tmp_path / "history.jsonl")


def test_a_newer_format_is_refused(tmp_path):
    newer = altered(recorded("duplicates-control"), Began, to={"format": 3})
    with pytest.raises(InvalidInput, match="newer kubefault"):
        History.load(written(newer, tmp_path / "history.jsonl"))
