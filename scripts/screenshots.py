"""The manual's screenshots, of the simulated study: python -m scripts.screenshots"""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.driver import Dashboard, chromium, serve

IMAGES = Path(__file__).parents[1] / "docs" / "images"
TRIAL = "?target=demo-trial-a"
SHOTS = {
    "overview": (TRIAL,),
    "guided-demo": (TRIAL, "Guided demo", "A lucky scan", "Next", "Next"),
    "data": ("data",),
    "alignment": ("alignment",),
    "interpolation": ("interpolation",),
    "biology": ("biology",),
    "prediction": (f"prediction{TRIAL}",),
    "scan": (f"scan{TRIAL}",),
    "robustness": (f"robustness{TRIAL}",),
    "patient": (f"patient{TRIAL}",),
}


def main() -> None:
    with TemporaryDirectory() as home, serve(home) as server, chromium() as browser:
        for name, (link, *clicks) in SHOTS.items():
            dashboard = Dashboard(browser, server.url, height=920).open(link)
            for text in clicks:
                dashboard.click(text)
            dashboard.page.get_by_role("button", name="Cancel").wait_for(state="detached")
            dashboard.page.mouse.move(0, 0)
            dashboard.settle().page.screenshot(path=IMAGES / f"{name}.png")
            dashboard.context.close()


if __name__ == "__main__":
    main()
