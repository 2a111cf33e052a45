"""`functions.pl`, on a small program that is laid out as Go's linker would."""

import struct
import subprocess
from pathlib import Path

import pytest

from kubefault.faults import traps

SCRIPT = Path(traps.__file__).with_name("functions.pl").read_text()
MAIN = """
load_program($ARGV[0]);
my ($name, @found) = function_called($ARGV[1]);
print join('|', $name, map { join ' ', map { offset_of($_) } @$_ }
    [map { entry_of($_) } @found], [map { returns_of($_) } @found]);
"""
BASE, TEXT, SIZE = 0x400000, 0x100, 64
X86, ARM = 62, 183

# From which byte on the frame has which size. It returns at 24 and 40, and grows its stack at 48.
FRAMED = [(0, 0), (8, 8), (12, 200), (20, 8), (24, 0), (28, 200), (40, 0), (44, 200), (48, 0)]
FUNCTIONS = [
    ("example.org/shim.(*task).Start", FRAMED),
    ("example.org/client.(*task).Start", FRAMED),
    ("example.org/client.(*task).Restart", FRAMED),
    ("main.leaf", [(0, 0)]),
    ("main.run", FRAMED),
    ("example.org/main.run", FRAMED),
    ("main.sorted[...]", FRAMED),
    ("main.sorted[...]", FRAMED),
]
INLINED = "example.org/client.(*task).Started"


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128, number >> 7])


def frame_table(frames, quantum):
    table, before = b"", -1
    for (at, size), end in zip(frames, [*(at for at, _ in frames[1:]), SIZE], strict=True):
        change, before = size - before, size
        table += varint(2 * change if change > 0 else -2 * change - 1)
        table += varint((end - at) // quantum)
    return table + b"\0"


def function_table(quantum, text):
    names = "".join(f"{name}\0" for name in dict.fromkeys([*dict(FUNCTIONS), INLINED])).encode()
    deltas, index, records, count = b"\0", b"", b"", len(FUNCTIONS)
    for number, (name, frames) in enumerate(FUNCTIONS):
        index += struct.pack("<2I", number * SIZE, 8 * count + 8 + len(records))
        named_at = (b"\0" + names).index(f"\0{name}\0".encode())
        records += struct.pack("<2I8xI24x", number * SIZE, named_at, len(deltas))
        deltas += frame_table(frames, quantum)
    rest = 72 + len(names)
    header = struct.pack("<I2x2B3Q", 0xFFFFFFF1, quantum, 8, count, 0, text)
    header += struct.pack("<5Q", 72, rest, rest, rest, rest + len(deltas))
    return header + names + deltas + index + struct.pack("<I4x", count * SIZE) + records


def program(machine=X86, has_text_start=True, has_module=True):
    quantum, ret = (4, b"\xc0\x03\x5f\xd6") if machine == ARM else (1, b"\xc3\x90\x90\x90")
    code = (b"\x90" * 24 + ret + b"\x90" * 12 + ret + b"\x90" * 20) * len(FUNCTIONS)
    decoy = b"\xf1\xff\xff\xff\0\0\1\x08" + b"\xff" * 64
    table = decoy + function_table(quantum, (BASE + TEXT) * has_text_start)
    at_table = TEXT + len(code)
    pointer = BASE + at_table + len(decoy)
    module = struct.pack("<Q152x3Q", pointer * has_module, BASE + TEXT, 0, BASE + TEXT)
    parts = [(5, TEXT, code), (4, at_table, table), (6, at_table + len(table), module)]
    header = struct.pack("<5s13xH12xQ16xH6x", b"\x7fELF\2", machine, 64, len(parts))
    for flags, at, data in parts:
        header += struct.pack("<2I2Q8xQ16x", 1, flags, at, BASE + at, len(data))
    return header.ljust(TEXT, b"\0") + code + table + module


@pytest.fixture
def find(tmp_path):
    """The whole name, the entries and the returns, from the first function on; or the error."""

    def ask(wanted, content=None):
        (file := tmp_path / "program").write_bytes(program() if content is None else content)
        command = ["perl", "-e", SCRIPT + MAIN, file, wanted]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=60)
        if ran.returncode:
            return ran.stderr.replace(f"{tmp_path}/", "").splitlines()
        assert ran.stderr == ""
        name, *places = ran.stdout.split("|")
        return name, *([int(at) - TEXT for at in each.split()] for each in places)

    return ask


@pytest.mark.parametrize("form", [{}, {"machine": ARM}, {"has_text_start": False}])
def test_a_function_is_entered_once_its_frame_is_made_and_left_at_each_return(find, form):
    found = find("client.(*task).Start", program(**form))
    assert found == ("example.org/client.(*task).Start", [SIZE + 12], [SIZE + 24, SIZE + 40])


def test_a_function_with_no_frame_has_an_entry_and_no_known_return(find):
    assert find("leaf") == ("main.leaf", [3 * SIZE], [])


def test_each_instance_of_a_generic_function_counts(find):
    assert find("sorted[...]")[1] == [6 * SIZE + 12, 7 * SIZE + 12]


def test_a_whole_name_is_not_ambiguous_for_being_anothers_ending(find):
    assert find("main.run")[:2] == ("main.run", [4 * SIZE + 12])


def test_an_ambiguous_ending_lists_its_functions(find):
    assert find("(*task).Start") == [
        "(*task).Start is the ending of 2 functions:",
        "  example.org/client.(*task).Start",
        "  example.org/shim.(*task).Start",
    ]


def test_an_ending_is_never_half_a_word(find):
    assert find("estart")[0].startswith("this program has no function estart")


def test_an_inlined_function_is_named_as_such_and_never_suggested(find):
    first, *nearest = find("(*task).Started")
    assert first.startswith("(*task).Started is inlined in this program")
    assert "  example.org/client.(*task).Start" in nearest
    assert f"  {INLINED}" not in nearest


def test_a_slip_gets_the_nearest_name_first(find):
    assert find("shim.(*task).Strat")[1] == "  example.org/shim.(*task).Start"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "program is not a 64-bit program"),
        (b"#!/bin/sh\n", "program is not a 64-bit program"),
        (
            program().replace(b"\xf1\xff", b"\xfa\xff"),
            "program is not a program of Go 1.18 or later",
        ),
        (program(X86, False, False), "cannot tell where this program's code begins"),
    ],
    ids=["empty", "script", "old", "no-module"],
)
def test_what_cannot_be_read_is_refused(find, content, said):
    assert find("main.run", content) == [said]
