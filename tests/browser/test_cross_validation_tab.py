def test_one_run_cross_validates_every_drug(dashboard):
    dashboard.open("prediction?method=precise&drug=Transferin").click("Cross-validation")
    dashboard.page.get_by_text("PRECISE predicts Transferin in held-out").wait_for()
    assert dashboard.settle().n_charts == 2
    assert "does not clearly predict Noisomab" in dashboard.choose("Drug", "Noisomab").text
