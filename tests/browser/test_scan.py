import re

from playwright.sync_api import expect


def test_the_scan_fills_in_live_and_a_row_opens_its_pipeline(dashboard):
    page = dashboard.open("scan?target=demo-trial-a").page
    assert dashboard.n_charts == 2 and "so far" in dashboard.text
    expect(page.get_by_text("Median AUC of 1,120", exact=True)).to_be_visible(timeout=240_000)
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden(timeout=60_000)

    def opened():
        return re.search(r"Response transform: .*", dashboard.text)[0]

    dashboard.settle().click("Leaderboard")
    best = opened()
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 122})
    dashboard.settle()
    assert opened() != best and dashboard.n_charts == 2
