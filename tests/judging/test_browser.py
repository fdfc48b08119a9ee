"""A script plays the judges in Chromium, so the ratings are simulated."""

import wave

import pytest
from PIL import Image

pytestmark = pytest.mark.slow

MARKUP = '=1+1 </script><img src=x> "a,b" 好'
HAS_PLAYED = """(audio) => new Promise((done, failed) => {
    audio.ontimeupdate = done;
    setTimeout(() => (audio.currentTime ? done : failed)(), 5000);
}).then(() => null)"""
LEVELS = {"the": "5", "something": "3", "=1+1": "1"}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
GREY = """(clip) => {
    const canvas = document.createElement("canvas").getContext("2d");
    canvas.drawImage(clip, 0, 0);
    return canvas.getImageData(9, 9, 1, 1).data[0];
}"""
LINES_OF_WORDS = """() => [...document.querySelectorAll(".points small")].flatMap((label) =>
    [...label.textContent.matchAll(/\\S+/g)].map((word) => {
        const range = new Range(), box = label.parentNode.getBoundingClientRect();
        range.setStart(label.firstChild, word.index);
        range.setEnd(label.firstChild, word.index + word[0].length);
        const { left, right } = range.getBoundingClientRect();
        return left >= box.left && right <= box.right ? range.getClientRects().length : 0;
    }))"""
SEVEN = "Unacceptable,Very poor,Unsatisfactory,Neutral,Satisfactory,Very good,Outstanding"


@pytest.fixture
def voiced(study):
    study.team("Merlin", lambda clip: MARKUP)
    (study.track / "media").mkdir()
    for number in range(40):
        with wave.open(str(study.track / "media" / f"clip{number}.wav"), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(32_000))
    study.judge("--items", 3, "--judges", 2)


def rate_by_keyboard(tab, answers):
    for _ in range(answers):
        tab.keyboard.press(LEVELS[tab.inner_text(".current .text").split()[0]])


def save(tab, path):
    with tab.expect_download() as download:
        tab.keyboard.press("s")
    download.value.save_as(path)
    return path.read_text()


def visit(tab, study, judge="judge-1"):
    tab.goto("about:blank")
    tab.goto((study.pages / f"{judge}.html").as_uri())
    return tab


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def chosen(tab):
    """The rating of each answer on the screen, or a dash."""
    find = "cards => cards.map(card => card.querySelector(':checked')?.value ?? '-').join('')"
    return tab.locator(".answer").evaluate_all(find)


def load(tab, path):
    tab.evaluate("document.getElementById('notice').hidden = true")
    tab.set_input_files("#file", path)
    tab.wait_for_selector("#notice")
    return tab.inner_text("#message")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tap(tab, spot, *seconds):
    """Taps at these times of the browser's clock, however busy the machine is."""
    session = tab.context.new_cdp_session(tab)
    start = tab.evaluate("Date.now()") / 1000
    for second in seconds:
        for kind, points in {
            "touchStart": [dict(zip("xy", spot, strict=True))],
            "touchEnd": [],
        }.items():
            event = {"type": kind, "touchPoints": points, "timestamp": start + second}
            session.send("Input.dispatchTouchEvent", event)
    tab.evaluate("new Promise(requestAnimationFrame)")


def test_judges_rate_reload_and_save_and_rank_merges_their_files(study, voiced, browser):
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


def test_without_storage_the_page_warns_and_a_saved_file_brings_the_ratings_back(
    study, voiced, browser
):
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


@pytest.mark.parametrize("button", ["#next", "#previous", "#unrated", "#close"])
def test_a_double_tap_rates_nothing_that_comes_under_the_finger(study, browser, button):
    study.entries += [study.team(f"Team{n}", lambda clip, n=n: f"answer {n}") for n in range(6)]
    study.judge("--items", 3, "--judges", 1)
    tab = browser.new_page(**PHONE)
    near_misses = 0
    for shift in range(0, 160, 40):
        visit(tab, study)
        press(tab, "ArrowRight", *"121212121")
        tab.evaluate("scrollTo(0, 0)")
        if button == "#close":
            press(tab, "s")
            tab.evaluate(f"scrollTo(0, {shift})")
        else:
            place = "(button, y) => scrollBy(0, button.getBoundingClientRect().y - y)"
            tab.locator(button).evaluate(place, 530 + shift)
        spot = middle(tab.locator(button))
        tap(tab, spot, 0, 0.15, 0.3)
        near_misses += tab.evaluate(
            "([x, y]) => document.elementFromPoint(x, y).type == 'radio'", spot
        )
        assert tab.evaluate("Object.values(localStorage).sort().join('')") == "111112222"
        tab.evaluate("localStorage.clear()")
    assert near_misses


def test_a_fast_judge_loses_no_tap(study, browser):
    study.judge("--items", 3, "--judges", 1)
    tab = visit(browser.new_page(**PHONE), study)
    for _ in range(2):
        for card, point in zip(tab.locator(".answer").all(), "223", strict=True):
            card.locator(f"[value='{point}']").tap()
        assert chosen(tab) == "223"
        tab.tap("#next")
    tap(tab, middle(tab.locator("[value='4']").first), 0, 0.1)
    assert (chosen(tab), tab.inner_text("#count")) == ("4--", "7 of 9 rated")


def test_a_key_rates_only_an_answer_that_was_seen(study, browser):
    for team in ("Kestrel", "Lapwing", "Merlin"):
        study.team(team, lambda clip, team=team: f"{team} goes on\n" * 30)
    study.judge("--items", 2, "--judges", 1)
    tab = visit(browser.new_page(viewport={"width": 900, "height": 300}), study)
    press(tab, "4")
    assert chosen(tab) == "---" and tab.evaluate("scrollY") > 0
    tab.set_viewport_size({"width": 900, "height": 720})
    visit(tab, study)
    # Both at once, however busy the machine is.
    key = "new KeyboardEvent('keydown', {key: '4', bubbles: true})"
    tab.evaluate(f"[{key}, {key}].forEach((key) => document.body.dispatchEvent(key))")
    assert chosen(tab) == "4--"
    for _ in range(4):
        tab.keyboard.down("2")
    assert chosen(tab) == "42-"


def test_backspace_undoes_the_last_rating(study, browser):
    study.judge("--items", 2, "--judges", 1)
    tab = visit(browser.new_page(viewport={"width": 1280, "height": 900}), study)
    for keys, expected in [
        (["5", "Backspace"], "---"),
        (["1", "2", "3", "Backspace"], "12-"),
        (["4", "Enter", "Backspace"], "12-"),
        (["4", "ArrowUp", "ArrowUp", "ArrowUp", "5"], "524"),
        (["Backspace"], "124"),
        (["ArrowDown", "Backspace"], "1-4"),
        (["ArrowDown", "Delete"], "1--"),
    ]:
        press(tab, *keys)
        assert (chosen(tab), tab.inner_text("#place")) == (expected, "Item 1 of 2"), keys


def test_two_folders_share_nothing_and_one_keeps_its_progress(study, browser):
    study.judge("--items", 2, "--judges", 2)
    tab = visit(browser.new_page(), study)
    press(tab, "1", "2")
    save(tab, first := study.folder / "first.csv")
    assert "is by judge-1, and this page is for judge-2" in load(
        visit(tab, study, "judge-2"), first
    )
    study.judge("--items", 3, "--judges", 2, "--overwrite")
    assert chosen(visit(tab, study)) == "12-"

    moved = study.pages.rename(study.folder / "pilot")
    study.judge("--items", 3, "--judges", 2)
    assert "another judging folder" in load(visit(tab, study), first)
    assert chosen(tab) == "---"
    press(tab, "5")
    study.pages = moved
    assert chosen(visit(tab, study)) == "12-"


def test_an_older_file_changes_a_rating_only_if_the_judge_says_so(study, browser):
    study.judge("--items", 1, "--judges", 1)
    tab = visit(browser.new_page(), study)
    press(tab, "1", "2", "3")
    text = save(tab, older := study.folder / "older.csv")
    press(tab, "ArrowUp", "Delete", "ArrowUp", "5")
    tab.reload()
    said = load(tab, older)
    assert "answer B: 5 here, 2 in the file" in said and "answer C: cleared here" in said
    assert chosen(tab) == "15-"
    tab.click("#act")
    assert chosen(tab) == "123"

    rows = [line.split(",") for line in text.splitlines()]
    for content in (
        "\n".join(";".join(row) for row in rows).replace(";1;A", ";1,0;A").encode("utf-8-sig"),
        "\n".join("\t".join(row[::-1]) for row in rows).upper().encode("utf-16"),
        ("Mine\n\n" + "\n".join(",".join(['"a, b"', *row]) for row in rows) + "\n,,,").encode(),
    ):
        tab.evaluate("localStorage.clear()")
        older.write_bytes(content)
        assert (load(visit(tab, study), older), chosen(tab)) == ("Loaded 3 ratings.", "123")
    assert "not a CSV file" in load(tab, study.pages / "private-key.json")


def test_ratings_made_on_a_released_page_go_on_but_not_past_a_correction(released, browser):
    study, options = released, ("--items", 3, "--judges", 1)
    tab = visit(browser.new_page(), study)
    press(tab, *"123", "Enter", *"444")
    save(tab, saved := study.pages / "released.csv")
    study.correct(study.sampled()[1])
    study.judge(*options)
    assert visit(tab, study).inner_text("#count") == "3 of 9 rated"
    assert (tab.inner_text("#place"), chosen(tab)) == ("Item 2 of 3", "---")
    press(tab, "ArrowLeft", "Delete")
    tab.reload()
    assert chosen(tab) == "-23"
    elsewhere = visit(browser.new_page(), study)
    assert load(elsewhere, saved).startswith("Loaded 3 ratings. Left out 3")
    assert chosen(elsewhere) == "123"

    study.pages = study.folder / "another"
    study.judge(*options)
    assert "another judging folder" in load(visit(tab, study), saved)
    assert tab.inner_text("#count") == "0 of 9 rated"


@pytest.mark.parametrize("name", ["h264.mp4", "vp9.webm", "frames"])
def test_a_short_clip_lies_free_loops_slows_and_steps(study, browser, name):
    study.labels(scored=["yes"] + ["no"] * 39)
    if name == "frames":
        (folder := study.track / "media" / "clip0").mkdir(parents=True)
        for number in range(25):
            Image.new("L", (64, 48), 10 * number).save(folder / f"{number}.png")
    else:
        study.add_video(name)
    study.judge()
    tab = visit(browser.new_page(**PHONE), study)
    clip = tab.locator("#media > *")
    tab.get_by_text("/ 25").wait_for()
    box = clip.bounding_box()
    assert not clip.evaluate("clip => clip.controls") and not tab.is_visible("#no-media")
    assert tab.locator("#controls").bounding_box()["y"] >= box["y"] + box["height"]

    def shows(frame):
        is_shown = f"clip => Math.abs(({GREY})(clip) - {10 * frame}) < 5"
        tab.wait_for_function(is_shown, arg=clip.element_handle(), timeout=10_000)

    tab.locator("#seek").fill("10")
    shows(10)
    for button, frame in [("#frame-on", 11), ("#frame-on", 12), ("#frame-back", 11)]:
        tab.tap(button)
        shows(frame)
    tab.select_option("#speed", "0.1")
    assert clip.evaluate("clip => clip.playbackRate") == 0.1
    tab.locator("#seek").fill("23")
    shows(23)
    tab.tap("#play")
    tab.wait_for_function("() => document.getElementById('seek').value < 23")
    assert tab.inner_text("#play") == "Pause"


def test_a_video_that_plays_as_sound_is_announced(study, browser):
    study.add_video("mpeg4.mp4")
    study.judge("--items", 1)
    visit(browser.new_page(**PHONE), study).get_by_text("cannot play the clip").wait_for()


def test_long_scales_keep_their_words_whole_on_a_phone(study, browser):
    tab = browser.new_page(**PHONE)
    for scale in (SEVEN, "0=Unacceptable,5=Neutral,10=Outstanding", "0=Wrong,10=Right"):
        study.judge("--items", 1, "--scale", scale, "--overwrite")
        visit(tab, study)
        for width in (390, 320, 720):
            tab.set_viewport_size({"width": width, "height": 720})
            tab.evaluate("new Promise(requestAnimationFrame)")
            assert set(tab.evaluate(LINES_OF_WORDS)) == {1}, (scale, width)
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.locator(".points label").first.bounding_box()["width"] >= 40


def test_saving_is_confirmed_with_the_number_of_unrated_answers(study, browser):
    study.judge("--items", 2, "--judges", 1)
    tab = visit(browser.new_page(**PHONE), study)
    for card in tab.locator(".answer").all():
        card.locator("[value='3']").tap()
    with tab.expect_download():
        tab.tap("#save")
    said = tab.inner_text("#message")
    assert "Saved judge-1.csv" in said and "3 ratings" in said and "unrated: 3 answers" in said
    box = tab.locator("#notice").bounding_box()
    assert 0 < box["y"] < box["y"] + box["height"] <= 720
    tab.tap("#act")
    assert (tab.inner_text("#place"), tab.is_visible("#notice")) == ("Item 2 of 2", False)
