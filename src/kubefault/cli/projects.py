"""`kubefault init` and `schema`: writing scenarios, with no VM."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kubefault.errors import InvalidInput
from kubefault.scenario.json_schema import json_schema

_STARTER = Path(__file__).with_name("starter")


def init_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="where (here)")


def init(options: Namespace) -> None:
    """start a project with one scenario"""
    files = {source.stem: source.read_text() for source in sorted(_STARTER.glob("*.txt"))}
    files |= {"kubefault.schema.json": _schema_text(), ".gitignore": "/reports/\n"}
    if taken := [name for name in files if (options.folder / name).exists()]:
        raise InvalidInput(f"{options.folder} has {', '.join(taken)} already; nothing was written")
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (options.folder / name).write_text(text)
    except OSError as error:
        raise InvalidInput(f"cannot write to {options.folder}: {error.strerror}") from error
    print(f"wrote {', '.join(files)}; run `pytest` in {options.folder.resolve()}")


def schema(_: Namespace) -> None:
    """print the JSON Schema of scenario files, with the installed faults"""
    print(_schema_text(), end="")


def _schema_text() -> str:
    return json.dumps(json_schema(), indent=1) + "\n"
