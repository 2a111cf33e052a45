"""The report's page in a real browser."""

import json
import re
import shutil

import pytest

from kubefault.cli import main

playwright = pytest.importorskip("playwright.sync_api", reason="run `tox -e browser`")
expect = playwright.expect

MARKUP = "</script></pre><img src=x onerror=document.title='broken'>"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def open_report(stored_run, tmp_path):
    """The page is opened away from its run, and may neither fail nor fetch anything."""
    mishaps = []
    with playwright.sync_playwright() as driver:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        browser = driver.chromium.launch(executable_path=program, args=OFFLINE)
        page = browser.new_page()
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
    test.get_by_label("Log").select_option("node1/journal.log")
    expect(test.locator(".logs pre")).to_contain_text("Started snap.labsnap")
    test.get_by_label("Search").fill("INVALID custom binary")
    expect(test.locator(".logs pre")).not_to_contain_text("Started snap.labsnap")
    expect(test.locator(".logs pre")).to_contain_text("invalid custom binary path")
    test.get_by_label("Log").select_option("control/node1/journal.log")
    expect(test.locator(".logs [role=status]")).to_contain_text("0 of")
    expect(test.locator(".logs pre")).to_be_empty()


def test_text_from_nodes_and_scenarios_stays_text(open_report, rewrite):
    for text in ("httpd", "one-writer", "containerd-shim-runc-v2"):
        rewrite(text, MARKUP)
    page = open_report()
    test = open_the_bug(page)
    test.get_by_label("Search").fill("onerror")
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


def test_a_click_on_a_mark_shows_the_lines_around_it(open_report):
    test = open_the_bug(open_report())
    mark = test.locator(".lane", has_text="daemon-containerd").locator("i.started").last
    mark.click()
    line = test.locator(".logs .now")
    expect(line).to_contain_text("Started snap.labsnap.daemon-containerd")
    expect(line).to_be_in_viewport()
    assert float(line.locator("time").inner_text()) == float(mark.get_attribute("data-at"))
    cursor = test.locator(".cursor:visible")
    assert cursor.bounding_box()["x"] == pytest.approx(mark.bounding_box()["x"], abs=1)

    expect(test.locator(".logs .event").first).to_contain_text(re.compile("Normal|Warning"))
    times = [float(text) for text in test.locator(".logs time").all_inner_texts()]
    assert times == sorted(times)


def test_a_click_on_the_control_shows_its_own_log_at_that_time(open_report):
    test = open_the_bug(open_report())
    test.get_by_label("Log").select_option("node1/journal.log")
    control = test.locator(".timeline").last
    axis = control.locator(".axis .track")
    axis.click(position={"x": 100, "y": 5})
    pixel = float(control.get_attribute("data-seconds")) / axis.bounding_box()["width"]
    expect(test.get_by_label("Log")).to_have_value("control/node1/journal.log")
    moment = float(test.get_by_label("Moment").input_value())
    assert moment == pytest.approx(100 * pixel, abs=pixel)
    expect(control.locator(".cursor")).to_be_visible()
    expect(test.locator(".cursor:visible")).to_have_count(1)


def test_a_click_on_a_lines_time_marks_it_on_the_timeline(open_report):
    test = open_the_bug(open_report())
    test.get_by_label("Search").fill("restart-service: landed")
    expect(test.locator(".logs time")).to_have_count(1)
    test.locator(".logs time").click()
    bar = test.locator("i.fault", has_text="restart-service")
    cursor = test.locator(".cursor:visible")
    box = bar.bounding_box()
    assert cursor.bounding_box()["x"] == pytest.approx(box["x"] + box["width"], abs=1)


def test_every_line_of_a_long_log_can_be_reached(open_report, stored_run):
    for file in stored_run.glob("*revision*/node1/console.log"):
        file.write_text("".join(f"line {number}.\n" for number in range(1800)))
    test = open_the_bug(open_report())
    test.get_by_label("Log").select_option("node1/console.log")
    expect(test.get_by_role("status")).to_contain_text("1 to 1000 are shown")
    for shown in ("501 to 1500", "801 to 1800"):
        test.get_by_role("button", name="Later").click()
        expect(test.get_by_role("status")).to_contain_text(shown)
    expect(test.locator(".logs pre")).to_contain_text("line 1799.")
    expect(test.get_by_role("button", name="Later")).to_be_disabled()


LABEL_FLAWS = """test => [...test.querySelectorAll(".track b")].flatMap((label, _, labels) => {
    const box = label.getBoundingClientRect();
    const track = label.closest(".track").getBoundingClientRect();
    const shared = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    const isCovered = labels.some((o) => o !== label && shared(box, o.getBoundingClientRect()));
    const sticksOut = box.left < track.left - 1 || box.right > track.right + 4
        || box.bottom > track.bottom + 1 || label.scrollWidth > label.clientWidth;
    return isCovered || sticksOut ? [label.textContent] : [];
})"""


@pytest.mark.parametrize("width", [700, 1100, 1900])
def test_labels_are_whole_and_do_not_cover_each_other(open_report, width):
    page = open_report()
    test = open_the_bug(page)
    page.set_viewport_size({"width": width, "height": 800})
    expect(test.locator("b.outside", has_text="pod: writer").first).to_be_visible()
    page.evaluate("new Promise((r) => requestAnimationFrame(() => requestAnimationFrame(r)))")
    assert test.evaluate(LABEL_FLAWS) == []
