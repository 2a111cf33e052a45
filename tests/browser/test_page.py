"""The report's page in a real browser."""

import json
import shutil

import pytest

from kubefault.cli import main

playwright = pytest.importorskip("playwright.sync_api", reason="run `tox -e browser`")
expect = playwright.expect

MARKUP = "</script></pre><img src=x onerror=document.title='broken'>"


@pytest.fixture
def open_report(stored_run, tmp_path):
    """The page is opened away from its run, and may neither fail nor fetch anything."""
    mishaps = []
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        page = driver.chromium.launch(executable_path=program).new_page()
        page.on("pageerror", mishaps.append)
        page.on("request", lambda r: r.is_navigation_request() or mishaps.append(r.url))

        def show():
            assert main(["report", str(stored_run), "--out", str(tmp_path / "alone.html")]) == 0
            page.goto((tmp_path / "alone.html").as_uri())
            return page

        yield show
    assert not mishaps


def open_the_bug(page):
    page.locator("#matrix tr", has_text="[revision]").get_by_role("link").click()
    return page.locator(".test[open]")


def test_the_matrix_leads_to_the_timeline_with_its_control_beside_it(open_report):
    trial, control = open_the_bug(open_report()).locator(".timeline").all()
    expect(trial.locator("i.violated")).to_have_count(4)
    expect(control.locator("i.held")).to_have_count(4)
    assert trial.bounding_box()["y"] == control.bounding_box()["y"]


def test_logs_can_be_searched(open_report):
    test = open_the_bug(open_report())
    expect(test.locator(".logs pre")).to_contain_text("Started snap.labsnap")
    test.get_by_label("Search").fill("INVALID custom binary")
    expect(test.locator(".logs pre")).not_to_contain_text("Started snap.labsnap")
    expect(test.locator(".logs pre")).to_contain_text("invalid custom binary path")
    test.get_by_label("Log").select_option("control/node1/journal.log")
    expect(test.locator(".logs span")).to_contain_text("0 of")
    expect(test.locator(".logs pre")).to_be_empty()


def test_text_from_nodes_and_scenarios_stays_text(open_report, rewrite):
    for text in ("httpd", "one-writer", "containerd-shim-runc-v2"):
        rewrite(text, MARKUP)
    page = open_report()
    test = open_the_bug(page)
    for part in (".reason", ".census", ".timeline", ".logs pre"):
        expect(test.locator(part).first).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_a_lab_error_does_not_look_like_a_violation(open_report, stored_run):
    summary = json.loads((stored_run / "summary.json").read_text())
    summary["results"][0] |= {"outcome": "failed"}
    summary["results"][1] |= {"outcome": "error", "verdict": "inconclusive", "lab_error": True}
    (stored_run / "summary.json").write_text(json.dumps(summary))
    badges = open_report().locator("#urgent .badge")
    expect(badges).to_have_text(["new violation", "lab error"])
    assert len(set(badges.evaluate_all("all => all.map(b => getComputedStyle(b).background)"))) == 2
