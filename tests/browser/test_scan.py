import re

from playwright.sync_api import expect


def test_the_scan_fills_in_live_and_a_row_opens_its_pipeline(dashboard):
    page, frames = dashboard.page, []
    # A busy browser may draw nothing until the scan has ended, so look at what it is sent.
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    dashboard.open("scan?target=demo-trial-a&seed=7")  # A scan that no other test has stored.
    expect(page.get_by_text("Median AUC of 1,120", exact=True)).to_be_visible(timeout=240_000)
    expect(page.get_by_role("button", name="Cancel")).to_be_hidden(timeout=60_000)
    assert any(b" so far" in frame for frame in frames)

    def opened():
        return re.search(r"Response transform: .*", dashboard.text)[0]

    dashboard.settle().click("Leaderboard")
    best = opened()
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 122})
    dashboard.settle()
    assert opened() != best and dashboard.n_charts == 2
