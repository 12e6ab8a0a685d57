def open_tab(dashboard, name):
    dashboard.page.get_by_role("tab", name=name).click()
    return dashboard.settle()


def test_the_settings_tried_survive_a_reload(dashboard):
    dashboard.open("prediction?target=demo-trial-a")
    assert "Supported" in dashboard.text and dashboard.n_charts == 5
    dashboard.choose("Method", "PRECISE")
    dashboard.page.reload()
    assert "even allowing for the 2 settings tried" in dashboard.settle().text


def test_lapatinib_against_her2_in_real_tumours(real_dashboard):
    real_dashboard.open("prediction?source=gdsc&target=tcga-brca&drug=Lapatinib&method=precise")
    assert "Cannot be judged" in real_dashboard.text
    real_dashboard.choose("Outcome", "HER2_ihc")
    assert "Agrees with a biomarker" in real_dashboard.text
    assert "of 542 drugs" in open_tab(real_dashboard, "Biomarkers").text
    assert "prognosis, not benefit" in open_tab(real_dashboard, "Survival").text
    assert "TCGA-" not in real_dashboard.page.url
