"""`kubefault doctor`: whether a lab can run here, and whether its verdicts can be trusted."""

import textwrap
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from kubefault.checkup.attachment import write_attachment
from kubefault.checkup.examination import Examination
from kubefault.checkup.stages import go_through, table
from kubefault.cli.choosing import chosen_lab, chosen_reports, lab_options, reports_option
from kubefault.errors import LabError
from kubefault.lab.needs import all_needs_of, obstacles
from kubefault.lab.spec import LabSpec
from kubefault.search.recorded_run import RecordedRun


def doctor_options(parser: ArgumentParser) -> None:
    lab_options(parser)
    parser.add_argument(
        "--deep", action="store_true", help="also boot the lab, and test its verdicts"
    )
    reports_option(parser)


def doctor(options: Namespace) -> None:
    """say whether this machine can run a lab, and what to do if not"""
    spec = chosen_lab(options)
    print(f"{spec.label} under {spec.provider}:", flush=True)
    if options.deep:
        _examine(spec, chosen_reports(options))
    else:
        _list_needs(spec)


def _list_needs(spec: LabSpec) -> None:
    found = obstacles(all_needs_of(spec))
    for need, obstacle in found.items():
        print(f"  {'PROBLEM' if obstacle else 'ok':<8} {need}")
        if obstacle:
            print(textwrap.indent(obstacle, " " * 11))
    if any(found.values()):
        raise LabError("this lab cannot run here yet")


def _examine(spec: LabSpec, reports: Path) -> None:
    run = RecordedRun(reports)
    # Now, so that a folder which cannot be written costs no boot.
    folder = run.folder.create()
    run.folder.write_summary([])
    with closing(Examination(spec, run)) as examination:
        rows = go_through(examination.stages)
    print(f"\n{table(rows)}\n", flush=True)
    file = write_attachment(folder, spec, examination.described, rows)
    print(f"To report this, attach {file}; the rest of its folder is not scrubbed.", flush=True)
    if any(row.result == "interrupted" for row in rows):
        raise KeyboardInterrupt
    if failed := [row.stage for row in rows if row.result == "FAILED"]:
        raise LabError(f"verdicts on this lab cannot be trusted yet; failed: {', '.join(failed)}")
