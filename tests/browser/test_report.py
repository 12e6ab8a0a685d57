from precise_core import Library, write_report

LETTER_PRINTABLE_PIXELS = 965


def test_the_report_opens_offline_keeps_names_as_text_and_fits_its_pages(
    hostile, browser, tmp_path
):
    sample, out = Library().open("trial").samples.index[0], tmp_path / "report.html"
    write_report("lines", "trial", hostile.drug, out=out, sample=sample)
    context = browser.new_context(offline=True)
    page, requests, errors = context.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(out.as_uri())
    page.wait_for_function("() => document.querySelectorAll('.plot .cartesianlayer').length == 6")
    page.emulate_media(media="print")
    first, second = page.locator("section").all()[:2]
    assert hostile.drug in first.inner_text() and sample in second.inner_text()
    assert "Supported" in first.inner_text() and "research use only" in first.inner_text()
    assert max(s.bounding_box()["height"] for s in (first, second)) < LETTER_PRINTABLE_PIXELS
    assert not page.evaluate("window.hacked") and not page.locator("img").count()
    assert requests == [out.as_uri()] and not errors
    context.close()
