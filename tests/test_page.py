"""The HTML report in a real browser."""

import os

import pytest
from selenium import webdriver

from tests.support import program
from tests.talk import Talk

HOSTILE = "error: <script>document.title='x'</script><img src=x onerror=alert(1)></style>{{ 7*7 }}" + "W" * 90
pytestmark = pytest.mark.system
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --disable-dev-shm-usage"
)


@pytest.fixture
def page(guardian, home):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in [*FLAGS.split(), f"--user-data-dir={home}/browser", *["--no-sandbox"] * (os.getuid() == 0)]:
        options.add_argument(flag)
    talk = Talk(cwd='/srv/"><u>shop').usage(130_000).compact().usage(30_000).fail(5, HOSTILE)
    talk.save(home / "runs" / "s.jsonl")
    Talk(HOSTILE, branch=HOSTILE).edit(HOSTILE.replace("{{ 7*7 }}", "")).say(HOSTILE).save(home / "runs" / "calm.jsonl")
    assert guardian("report", "runs", "--html", home / "page.html").status == 0
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as browser:
        browser.get((home / "page.html").as_uri())
        yield browser


def test_the_page_plots_the_session_and_shows_hostile_text_as_text(page):
    def texts(selector):
        return [element.text for element in page.find_elements("css selector", selector)]

    page.execute_script("document.querySelectorAll('.more').forEach(fold => fold.open = true)")
    assert texts("h2") == ["Failing or flagged 1", "Not proven 1", "By project"]
    assert texts(".wrong .plot b") == ["Context", "Fatigue", "Erosion"]
    assert (texts(".strip .mark"), texts(".strip .mark.urgent"), len(texts(".compaction"))) == (["1", "2"], ["2"], 3)
    assert HOSTILE in texts("ol summary")[-1]
    assert (texts("script, img, u"), page.title) == ([], "Guardian: 1 failing or flagged, 1 not proven")
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_task_proof_and_results_show_while_plots_and_replies_are_folded(page):
    looping, calm = page.find_elements("css selector", "a.lane")
    assert [len(lane.find_elements("css selector", ".bar.looping")) for lane in (looping, calm)] == [1, 0]
    card = page.find_element("css selector", calm.get_dom_attribute("href"))
    assert card.find_element("css selector", ".facts").text == "unchecked: no check ran\n1 file changed"
    assert not any(plot.is_displayed() for plot in page.find_elements("css selector", ".plot, dd"))
    card.find_element("css selector", "summary").click()
    assert card.find_element("css selector", "dd").text == HOSTILE


def test_the_page_fits_a_phone_in_light_and_dark(page):
    phone, backgrounds = {"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True}, set()
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.execute_script("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    for scheme in ("light", "dark"):
        page.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        )
        assert page.execute_script("return document.documentElement.scrollWidth") <= 360
        backgrounds.add(page.execute_script("return getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
