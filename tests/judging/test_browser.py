"""A script plays the judges in Chromium, so the ratings are simulated."""

import wave

import pytest

pytestmark = pytest.mark.slow

MARKUP = '=1+1 </script><img src=x> "a,b" 好'
HAS_PLAYED = """(audio) => new Promise((done, failed) => {
    audio.ontimeupdate = done;
    setTimeout(() => (audio.currentTime ? done : failed)(), 5000);
}).then(() => null)"""
LEVELS = {"the": "5", "something": "3", "=1+1": "1"}


@pytest.fixture
def study(study):
    study.team("Merlin", lambda clip: MARKUP)
    (study.track / "media").mkdir()
    for number in range(40):
        with wave.open(str(study.track / "media" / f"clip{number}.wav"), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(32_000))
    study.judge("--items", 3, "--judges", 2)
    return study


def rate_by_keyboard(tab, answers):
    for _ in range(answers):
        tab.keyboard.press(LEVELS[tab.inner_text(".current .text").split()[0]])


def save(tab, path):
    with tab.expect_download() as download:
        tab.keyboard.press("s")
    download.value.save_as(path)
    return path.read_text()


def test_judges_rate_reload_and_save_and_rank_merges_their_files(study, browser):
    tab = browser.new_context(offline=True).new_page()
    requests, errors = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("pageerror", errors.append)
    tab.goto(address := (study.pages / "judge-1.html").as_uri())
    assert MARKUP in tab.locator(".text").all_inner_texts() and not tab.locator("img").count()
    tab.keyboard.press("p")
    tab.locator("audio").evaluate(HAS_PLAYED)

    rate_by_keyboard(tab, 3)
    tab.keyboard.press("2")  # One key too many changes nothing.
    tab.keyboard.press("Enter")
    rate_by_keyboard(tab, 1)
    partial = save(tab, study.pages / "early.csv")
    tab.reload()
    assert tab.inner_text("#count") == "4 of 9 rated"
    assert tab.inner_text("#place") == "Item 2 of 3"
    assert tab.locator("input:checked").count() == 1
    for key in ("ArrowUp", "Backspace"):
        tab.keyboard.press(key)
    assert tab.inner_text("#count") == "3 of 9 rated"
    rate_by_keyboard(tab, 3)
    tab.keyboard.press("n")
    rate_by_keyboard(tab, 3)
    assert tab.is_visible("#done")
    assert "1+1" not in save(tab, study.pages / "judge-1.csv") + partial
    assert {url.split("#")[0] for url in requests if not url.startswith("data:")} == {address}

    # The second judge uses the same browser, at a phone's width, and stops after one item.
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.goto((study.pages / "judge-2.html").as_uri())
    assert tab.inner_text("#count") == "0 of 9 rated"
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    for answer in tab.locator(".answer").all():
        answer.get_by_label("Poor", exact=False).last.click()
    save(tab, study.pages / "judge-2.csv")
    assert not errors

    assert "judge-1 9, judge-2 3" in study.rank().stderr
    ratings = {team: float(row["rating"]) for team, row in study.rows().items()}
    assert ratings == pytest.approx({"Kestrel": 4.5, "Lapwing": 8.5 / 3, "Merlin": 3.5 / 3})


def test_without_storage_the_page_warns_and_a_saved_file_brings_the_ratings_back(study, browser):
    tab = browser.new_page()
    tab.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})")
    tab.goto((study.pages / "judge-1.html").as_uri())
    assert tab.is_visible("#no-storage")
    rate_by_keyboard(tab, 2)
    saved = save(tab, study.folder / "saved.csv")
    tab.reload()
    assert tab.inner_text("#count") == "0 of 9 rated"
    tab.set_input_files("#file", study.folder / "saved.csv")
    tab.get_by_text("Loaded 2 ratings.").wait_for()
    assert save(tab, study.folder / "again.csv") == saved
