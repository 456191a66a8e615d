"""The calculator under a person's hands: real keys, a mouse and a finger, in two browsers."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import plainscore as ps
from plainscore.coding.item import MEASUREMENT, ORDERED, Answer, Item
from plainscore.rough.conditions import Between
from plainscore.scores.card.line import Line

LAB = Item(
    "lab",
    MEASUREMENT,
    missing=(999, -99, "Not Done"),
    lowest=-50,
    highest=2e4,
    unit="mg/dl",
    doubtful=(9999,),
)
PAIN = Item("pain", ORDERED, answers=(Answer(0, "no"), Answer(1, "yes")))
CARD = ps.Scorecard(
    "Liver",
    "stage is 4",
    ps.Codebook((LAB, PAIN)),
    (Line("lab", {}, step=1, blank=7), Line("pain", {"0": 0, "1": 2}, blank=1)),
    intercept=-2,
    slope=0.3,
    most_blanks=1,
)
FIELD, NO, YES = ".number", "[name=item-1][value='0']", "label:nth-of-type(2) [name=item-1]"

NUMBERS = {
    "1.1": 1.1,
    "1,1": 1.1,
    ",5": 0.5,
    "0,234": 0.234,
    "1234,567": 1234.567,
    "1.234": 1.234,
    " 12 ": 12,
    "+007": 7,
    "-3": -3,
    "−3,5": -3.5,
    "１２．５": 12.5,
    "－１，５": -1.5,
    "-50": -50,
    "20000": 20000,
}
MISSING = ["999", "999.0", "999,0", "−99", "９９９", "NA", "not done"]
REFUSED = {
    "Write 1234 or 1.234": ["1,234"],
    "Write only a number": [
        *["1 234", "1 5", "1.234,5", "1,234.5", "1'234", "1..2", "1-2", "--1", "<5"],
        *["1.1 mg/dl", "5%", "1e3", "1e", "0x10", "Infinity", "1²", "½", "٣", "<b>1"],
    ],
    "Finish the number": ["-", ".", "1.", "1,"],
    "outside the valid range": ["-50,1", "20001"],
    "too long": ["0" * 16],
    "may be a code for no answer": ["9999"],
}
# WebDriver's codes for the keys that type no letter.
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Space": " ",
    "ArrowUp": "\ue013",
    "ArrowDown": "\ue015",
}
TAKE_BACK = ".questions tbody tr:nth-child({}) .take-back"


class InChromium:
    def __init__(self, page):
        self.page = page
        self.value, self.click, self.tap = page.evaluate, page.click, page.tap
        self.type, self.press = page.keyboard.type, page.keyboard.press

    def open(self, path):
        self.page.goto(path.as_uri())

    def turn_wheel(self, selector):
        self.page.hover(selector)
        self.page.mouse.wheel(0, 120)


class InFirefox:
    def __init__(self, firefox):
        self.firefox = firefox
        self.open, self.value, self.click = firefox.open, firefox.value, firefox.press

    def tap(self, selector):
        self.firefox.press(selector, pointer="touch")

    def type(self, text):
        steps = [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        self.firefox.act("key", steps)

    def press(self, key):
        self.type(KEYS[key])

    def turn_wheel(self, selector):
        box = self.value(f"document.querySelector({selector!r}).getBoundingClientRect()")
        at = {"x": round(box["x"]) + 9, "y": round(box["y"]) + 9}
        self.firefox.act("wheel", [{"type": "scroll", **at, "deltaX": 0, "deltaY": 120}])


@pytest.fixture(
    scope="module", params=["chromium en-GB", "chromium de-DE", "firefox en-GB", "firefox de-DE"]
)
def user(request):
    """Someone at a browser that is set to their language."""
    program, language = request.param.split()
    if program == "firefox":
        with request.getfixturevalue("start_firefox")(language) as firefox:
            assert firefox.value("navigator.language") == language
            yield InFirefox(firefox)
    else:
        page = request.getfixturevalue("browser").new_page(locale=language, has_touch=True)
        yield InChromium(page)
        page.close()


@pytest.fixture(scope="module")
def cut_rules():
    """Rules that say yes from a lab value of 5, and wherever there is pain."""
    table = pd.DataFrame({"lab": [1.1, 2.5, 4.5, 5.5, 9.5, 11.5] * 8, "pain": [0] * 24 + [1] * 24})
    ill = ((table["lab"] > 5) | (table["pain"] == 1)).map({False: "no", True: "yes"})
    rules = ps.RoughClassifier().fit(table, ill).rules_
    assert any(isinstance(one, Between) for rule in rules for one in rule.conditions)
    return replace(rules, codebook=CARD.codebook, most_blanks=1, development=None)


@pytest.fixture(params=["score", "rules"])
def model(request, cut_rules):
    return CARD if request.param == "score" else cut_rules


@pytest.fixture
def path(model, tmp_path):
    ps.write_calculator(model, tmp_path / "calculator.html")
    return tmp_path / "calculator.html"


def text_of(user, selector):
    return user.value(f"document.querySelector({selector!r}).textContent").replace("−", "-")


def enter(user, text):
    """Types over what the field held, and gives the words beside it."""
    user.value(f"(field => (field.focus(), field.select(), 0))(document.querySelector({FIELD!r}))")
    user.type(text)
    assert user.value(f"document.querySelector({FIELD!r}).value") == text
    return text_of(user, "tbody tr .reading")


def assert_agrees(user, model, person, blanks):
    said, expected = text_of(user, "output"), model.apply(person).iloc[0]
    assert expected["problem"] == "", person
    if isinstance(model, ps.Scorecard):
        assert float(re.match(r"Total (\S+)\. ", said)[1]) == expected["total"], person
    else:
        assert said.startswith(f"Result: “class: {expected['predicted']}”."), person
        assert float(text_of(user, ".totals .box")) == expected["total"], person
    assert said.endswith("Missing: 1 of 2.") == bool(blanks), person


def assert_no_result(user):
    assert re.match("No total|No result|Nothing", text_of(user, "output"))
    assert "%" not in text_of(user, "output")
    assert text_of(user, "tfoot .box, .totals .box") == ""
    assert user.value("document.querySelectorAll('.chosen').length") == 0


def test_a_typed_number_is_read_as_apply_reads_it(user, model, path):
    user.open(path)
    user.click(NO)
    for text, number in NUMBERS.items():
        note = enter(user, text)
        assert note == ("Taken as a decimal, not as 1234." if text == "1.234" else "")
        assert_agrees(user, model, {"lab": text, "pain": 0}, blanks=0)
        assert_agrees(user, model, {"lab": number, "pain": 0}, blanks=0)
    for text in MISSING:
        assert enter(user, text) == "Taken as a missing answer."
        assert_agrees(user, model, {"lab": text, "pain": 0}, blanks=1)


def test_any_other_text_is_refused_beside_the_field(user, path):
    user.open(path)
    user.click(NO)
    for reason, texts in REFUSED.items():
        for text in texts:
            assert reason in enter(user, text), text
            assert_no_result(user)
    assert text_of(user, "output").endswith("correct the answer to “lab”.")
    assert user.value(f"document.querySelector({FIELD!r}).ariaInvalid") == "true"
    assert enter(user, "2") == ""
    assert user.value(f"document.querySelector({FIELD!r}).ariaInvalid") == "false"


def test_the_wheel_the_arrows_and_enter_leave_a_number_alone(user, model, path):
    user.open(path)
    user.click(NO)
    enter(user, "4,5")
    for key in ["ArrowUp", "ArrowUp", "ArrowDown", "Enter"]:
        user.press(key)
    user.turn_wheel(FIELD)
    assert user.value(f"document.querySelector({FIELD!r}).value") == "4,5"
    assert_agrees(user, model, {"lab": 4.5, "pain": 0}, blanks=0)


@pytest.mark.parametrize("way", ["click", "tap", "Space", "Enter"])
def test_one_answer_can_be_taken_back(user, model, path, way):
    def take_back(row):
        if way in KEYS:
            user.press("Tab")
            user.press(way)
        else:
            getattr(user, way)(TAKE_BACK.format(row))
        assert user.value("document.activeElement.name") == f"item-{row - 1}"

    user.open(path)
    user.click(YES)
    enter(user, "9")
    take_back(1)
    assert_agrees(user, model, {"lab": None, "pain": 1}, blanks=1)
    enter(user, "9")
    user.click(YES)
    take_back(2)
    assert user.value("document.querySelectorAll(':checked').length") == 0
    assert user.value(f"document.querySelector({FIELD!r}).value") == "9"
    assert re.search("(Missing|Still to answer): 1", text_of(user, "output"))


@pytest.mark.parametrize("limit", [None, 0, 1, 2])
@pytest.mark.parametrize("required", [(), ("age",)])
def test_the_calculator_refuses_the_blanks_that_apply_refuses(
    rules, browser, tmp_path, limit, required
):
    model = replace(rules.rules_, most_blanks=limit, required=required)
    assert len(model.codebook) > 3
    ps.write_calculator(model, tmp_path / "rules.html")
    page = browser.new_page()
    page.goto((tmp_path / "rules.html").as_uri())
    assert model.missing_rule.strip() in page.inner_text("main")
    person = dict.fromkeys(item.name for item in model.codebook)
    for item, row in zip(model.codebook, page.locator(".questions tbody tr").all(), strict=True):
        if item.answers:
            person[item.name] = item.answers[0].value
            row.locator("input").first.click()
        else:
            person[item.name] = 50
            row.locator("input").press_sequentially("50")
        said, problem = page.inner_text("output"), model.apply(person)["problem"].item()
        assert said.startswith("No result" if problem else "Total")
        missing = list(person.values()).count(None)
        assert (f"Missing: {missing} of {len(person)}." in said) == (missing > 0)
    page.close()


def test_a_printout_keeps_the_result_and_an_untouched_form_is_clean(path, browser):
    def on_paper():
        page.emulate_media(media="print")
        assert page.locator("button:visible").count() == 0
        text = page.inner_text("form")
        page.emulate_media(media="screen")
        return text

    page = browser.new_page()
    page.goto(path.as_uri())
    clean = on_paper()
    assert not re.search("Nothing|Missing:", clean)
    assert set(page.locator(".box").all_inner_texts()) == {""}
    page.click(YES)
    page.locator(FIELD).press_sequentially("999")
    said = page.inner_text("output")
    assert re.fullmatch(r"(Total|Result).* Risk .* Missing: 1 of 2\.", said)
    assert said in on_paper()
    assert "Taken as a missing answer." in on_paper()
    page.click(".clear-all")
    page.wait_for_selector("form:not(.started)")
    assert on_paper() == clean
    page.close()


def test_a_number_field_has_its_unit_and_its_range(path):
    cell = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").select_one("tbody td")
    assert cell.input.next_sibling.split()[0] == "mg/dl"
    assert cell.select_one(".range").text == "valid: −50 to 20000"


def test_a_users_words_stay_text(browser, watch, tmp_path):
    words = "'\"><img src=x onerror=alert(1)></script>"
    item = replace(LAB, name=words, unit=words, missing=(words,))
    card = ps.Scorecard("Odd", "", ps.Codebook((item,)), (Line(words, {}, step=1),))
    ps.write_calculator(card, path := tmp_path / "calculator.html")
    page = browser.new_page()
    faults = watch(page, path.as_uri())
    page.goto(path.as_uri())
    page.fill(FIELD, words)
    assert page.inner_text(".reading") == "Taken as a missing answer."
    page.fill(FIELD, "x")
    assert words in page.inner_text("output")
    assert page.locator("img").count() == 0 and faults == []
    page.close()
