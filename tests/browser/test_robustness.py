def test_from_the_drugs_rank_to_what_the_winner_is_worth(dashboard):
    dashboard.open("robustness?target=demo-trial-a&drug=Transferin")
    assert "Transferin ranks 1st of 14 drugs" in dashboard.text
    dashboard.click("Settings").page.keyboard.press("Escape")
    dashboard.choose("Drawn from", "Guideline").click("The winner")
    dashboard.page.get_by_text("took no part in choosing it").wait_for()
    assert dashboard.settle().n_charts == 2
