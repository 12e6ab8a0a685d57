def test_from_the_heatmap_to_a_running_sum_and_the_predictor(dashboard):
    dashboard.open("biology?n_vectors=8&drug=Hormonix&method=precise")
    assert dashboard.n_charts == 2
    assert "Source vectors in 420 cell lines" in dashboard.click("Its own cell lines").text
    assert "Leading edge" in dashboard.click("One vector").text
    assert "with target vector 3" in dashboard.choose("Vector", "3").text
    assert "weigh most for Hormonix" in dashboard.click("The drug's predictor").text
