"""`kubefault report` and `export`: what is made from stored runs."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from kubefault.cli.settings import project_reports
from kubefault.errors import InvalidInput
from kubefault.report.changes import changes
from kubefault.report.export import export_test, violation_at
from kubefault.report.export.issue import known_forms
from kubefault.report.page import Page, is_page
from kubefault.report.stored import StoredTest, find_runs, load_run


def report_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="*", type=Path, help="run folders, or folders of them (reports/latest)"
    )
    parser.add_argument("--since", type=Path, metavar="OLD", help="list what has changed since")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="the page (index.html: in the one run, or here)"
    )


def report(options: Namespace) -> None:
    """write one page about stored runs"""
    runs = find_runs(options.runs or [project_reports() / "latest"])
    tests = _tests_in(runs)
    changed = changes(_tests_in(find_runs([options.since])), tests) if options.since else None
    target = options.out or (runs[0] if len(runs) == 1 else Path()) / "index.html"
    try:
        if (target.exists() or target.is_symlink()) and not is_page(target):
            raise InvalidInput(
                f"{target} exists, and is not a kubefault report; move it, or choose another --out"
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        Page().write(target, tests, changed)
    except OSError as error:
        raise InvalidInput(f"cannot write {target}: {error.strerror}") from error
    if changed is not None:
        print("\n".join(map(str, changed)) or "nothing has changed")
    print(f"wrote {target}")


def export_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "test",
        nargs="?",
        type=Path,
        help="RUN_FOLDER/TEST; or a folder of runs, for its latest violation (reports)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument(
        "--for",
        dest="form",
        choices=known_forms(),
        help="whose bug form (the distro's, or kubernetes)",
    )


def export(options: Namespace) -> None:
    """write a reproducer and a bug report that need no kubefault"""
    test = violation_at(options.test or project_reports())
    archive = export_test(test, options.out, options.form)
    print(f"exported {test.result['id']} to {options.out} and {archive}")


def _tests_in(runs: list[Path]) -> list[StoredTest]:
    return [test for run in runs for test in load_run(run)]
