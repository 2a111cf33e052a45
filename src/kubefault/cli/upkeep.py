"""`kubefault gc`: freeing the cache, and old runs."""

import shutil
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kubefault.cli.choosing import chosen_reports, reports_option
from kubefault.errors import InvalidInput
from kubefault.host import eviction
from kubefault.host.cache import cache_root
from kubefault.host.resources import GB
from kubefault.providers.kept import kept_labs
from kubefault.report.run_folder import runs_before
from kubefault.run.kept_setups import is_kept_set_up

_DAY = 24 * 3600


def gc_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--older-than", type=float, default=30, metavar="DAYS", help="since its last use (30)"
    )
    reports_option(parser)
    parser.add_argument("-n", "--dry-run", action="store_true", help="only show")


def gc(options: Namespace) -> None:
    """show the cache, and free what has not been used lately, saved set-ups, and old runs"""
    if not options.older_than >= 0:
        raise InvalidInput("--older-than is a number of days, 0 or more")
    reports = chosen_reports(options)
    cutoff = time.time() - options.older_than * _DAY
    try:
        freed = _sweep_cache(cutoff, options.dry_run)
        for run in runs_before(reports, cutoff):
            freed += (size := _size(run))
            if not options.dry_run:
                shutil.rmtree(run)
            _show("old" if options.dry_run else "freed", size, run)
    except OSError as error:
        raise InvalidInput(f"cannot free {error.filename}: {error.strerror}") from error
    print(f"{freed / GB:.1f} GB {'can be' if options.dry_run else 'were'} freed")
    if any(cache_root().glob("vagrant/*")):
        print("Vagrant's machines stay: see `vagrant global-status` and `vagrant destroy`")


def _sweep_cache(cutoff: float, dry_run: bool) -> int:
    keys = {node.key.parent for lab in kept_labs() for node in lab.nodes.values()}
    freed = 0
    for entry in eviction.entries():
        size = _size(entry)
        if eviction.last_use(entry) >= cutoff and not is_kept_set_up(entry):
            state = "recent"
        elif entry in keys:
            state = "in use"
        elif dry_run:
            state = "old"
        else:
            state = "freed" if eviction.remove_unless_in_use(entry) else "in use"
        freed += size * (state in ("old", "freed"))
        _show(state, size, entry)
    return freed


def _size(folder: Path) -> int:
    """What it takes on the disk, which for a sparse file is far below its length."""
    return sum(512 * path.lstat().st_blocks for path in folder.rglob("*"))


def _show(state: str, size: int, folder: Path) -> None:
    print(f"{state:<7}{size / GB:6.2f} GB  {folder}")
