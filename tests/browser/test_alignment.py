"""The Alignment and Interpolation pages in Chromium, on the real cohorts."""

REAL = "source=gdsc&target=tcga-brca"


def test_suggested_counts_survive_a_page_change_and_a_reload(real_dashboard):
    dashboard = real_dashboard.open(f"alignment?{REAL}")
    assert dashboard.n_charts == 3
    assert "patterns of expression beyond chance" in dashboard.text
    dashboard.click("Use suggested").go_to("Interpolation").page.reload()
    assert "These are the suggested counts" in dashboard.settle().go_to("Alignment").text
    assert "Most like tcga-brca: breast" in dashboard.click("Compare sources").text


def test_the_slider_moves_both_distributions(real_dashboard):
    dashboard = real_dashboard.open(f"interpolation?{REAL}")
    shapes = dashboard.page.locator(".st-key-card-distributions .scatterlayer .js-line")

    def outlines():
        return [shape.get_attribute("d") for shape in shapes.all()]

    slider = dashboard.page.get_by_role("slider").first
    slider.press("Home")
    assert "At 0.00 the cohorts differ" in dashboard.settle().text
    before = outlines()
    slider.press("End")
    assert "At 1.00 the cohorts differ" in dashboard.settle().text
    assert [old != new for old, new in zip(before, outlines(), strict=True)] == [True, True]
