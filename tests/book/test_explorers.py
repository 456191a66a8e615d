"""One explorer, driven as a reader would: in the built page from file://, and in JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from plainscore.publish.explorer import static_explorer
from plainscore.publish.notebooks import write_notebooks

pytestmark = pytest.mark.xdist_group("sample")
expect.set_options(timeout=30_000)

MARKUP = " <b>From $1 to $2</b>"
# Each step presses a key on a control, and names the caption that must follow.
STEPS = [
    ("Slope", "ArrowRight", "A straight line ends at 6."),
    ("Shape", "ArrowDown", "A bent line ends at 6."),
    ("Bend", "ArrowRight", "A bent line ends at 9."),
    ("Slope", "ArrowLeft", "A bent line ends at 7."),
    ("Shape", "ArrowUp", "A straight line ends at 4."),
]


def control(page, name):
    explorer = page.locator(".ps-explorer")
    return explorer.get_by_role("slider", name=name).or_(
        explorer.get_by_role("combobox", name=name)
    )


def follow_steps(page):
    caption, figure = page.locator(".ps-caption"), page.locator(".ps-stage svg")
    expect(caption).to_have_text("A straight line ends at 4." + MARKUP)
    expect(caption).to_have_attribute("aria-live", "polite")
    first = figure.inner_html()
    for name, key, text in STEPS:
        control(page, name).press(key)
        expect(caption).to_have_text(text + MARKUP)
        assert (figure.inner_html() == first) == text.endswith("4.")
    expect(figure).to_contain_text("<script>alert(1)</script>")


def assert_fills_screen(page):
    small = page.locator(".ps-stage svg").bounding_box()
    page.get_by_role("button", name="Full screen", exact=True).click()
    page.wait_for_function("document.fullscreenElement?.matches('.ps-explorer')")
    assert page.locator(".ps-stage svg").bounding_box()["height"] > 1.3 * small["height"]
    expect(page.locator(".ps-caption")).to_be_in_viewport(ratio=1)
    page.locator(".ps-enlarge").click()
    page.wait_for_function("!document.fullscreenElement")


@pytest.fixture
def visit(browser, sample, watch):
    """Opens a page of the sample book, and afterwards insists that nothing went wrong in it."""
    opened = []

    def open_page(name="book/judging/sample.html", **settings):
        page, home = browser.new_page(**settings), (sample / "_build/html").as_uri()
        opened.append((page, watch(page, home)))
        page.goto(f"{home}/{name}")
        if "judging" in name and settings.get("java_script_enabled", True):
            page.wait_for_selector(".ps-explorer[data-ready]")
        return page

    yield open_page
    for page, faults in opened:
        page.close()
        assert faults == []


def test_the_built_explorer_follows_the_keyboard(visit):
    page = visit()
    follow_steps(page)
    expect(control(page, "Bend")).to_be_disabled()
    expect(control(page, "Bend")).to_have_attribute("aria-valuetext", "it's sharp")
    expect(page.locator("option").last).to_have_text("<i>Bent</i>")


def test_the_built_explorer_fills_the_screen(visit):
    assert_fills_screen(visit(viewport={"width": 1280, "height": 800}))


def test_the_explorer_fits_a_phone_and_the_menu_opens(visit):
    page = visit(viewport={"width": 375, "height": 700})
    follow_steps(page)
    box = page.locator(".ps-stage svg").bounding_box()
    assert box["x"] >= 0 and box["width"] > 340 and box["x"] + box["width"] <= 375
    page.locator(".primary-toggle:visible").click()
    expect(page.get_by_role("dialog").get_by_text("Models a Person Can Read")).to_be_in_viewport()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_figures_take_the_colours_of_the_page(visit, scheme):
    page = visit(color_scheme=scheme)
    style = "(element, name) => getComputedStyle(element)[name]"
    ink, paper = (page.locator("body").evaluate(style, n) for n in ("color", "backgroundColor"))
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
    for figure in (page.get_by_role("img", name="A line that rises."), page.locator(".ps-stage")):
        assert figure.locator("text").first.evaluate(style, "fill") == ink
        assert figure.locator("path").first.evaluate(style, "fill") == paper


def test_the_first_state_shows_without_scripts(visit):
    page = visit(java_script_enabled=False)
    expect(page.locator(".ps-stage svg")).to_be_visible()
    expect(page.locator(".ps-caption")).to_have_text("A straight line ends at 4." + MARKUP)


def test_print_has_a_still_figure_whole_code_and_no_solution(visit):
    page = visit(viewport={"width": 700, "height": 900})
    clipped = "blocks => blocks.some(block => block.scrollWidth > block.clientWidth)"
    assert page.locator("article pre").evaluate_all(clipped)
    page.emulate_media(media="print")
    assert not page.locator("article pre").evaluate_all(clipped)
    expect(page.locator(".ps-stage svg")).to_be_visible()
    expect(
        page.locator(".ps-explorer input:visible, .solution:visible, .ps-why:visible")
    ).to_have_count(0)
    expect(page.get_by_text("What is twice 21?")).to_be_visible()


PLAY = "book/judging/play.html"


def drag_play_and_resample(page):
    caption = page.locator(".ps-caption")
    page.locator(".ps-explorer").scroll_into_view_if_needed()
    area = page.locator(".ps-drag").bounding_box()
    height = area["y"] + area["height"] / 2
    page.mouse.move(area["x"] + 0.05 * area["width"], height)
    page.mouse.down()
    # The axis runs from 0 to 10, and the line stands half a point below its cut-off.
    for share, cutoff in [(0.74, 8), (0.27, 4), (0.23, 2)]:
        page.mouse.move(area["x"] + share * area["width"], height)
        expect(caption).to_contain_text(f"Sample 0 at {cutoff}.")
    page.mouse.up()
    expect(caption.locator("tbody tr")).to_have_text("<u>row</u>−0.250")
    page.get_by_role("button", name="best").click()
    expect(caption).to_contain_text("Sample 0 at 4.")
    page.get_by_role("button", name="Draw another sample").click()
    expect(caption).to_contain_text("Sample 1 at 4.")
    page.locator(".ps-play, .widget-play button").first.click()
    expect(caption).to_contain_text("Sample 1 at 8.")


def test_dragging_marks_samples_and_play(visit):
    page = visit(PLAY, viewport={"width": 1280, "height": 800})
    before = page.locator(".ps-explorer").bounding_box()["height"]
    drag_play_and_resample(page)
    assert page.locator(".ps-explorer").bounding_box()["height"] == before <= 740
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".ps-caption")).to_contain_text("Sample 1 at 1.")


def test_a_choice_shows_its_own_explanation_without_scripts(visit):
    page = visit(java_script_enabled=False)
    for choice, why in [("longest", "✗ No. Length is not"), ("largest", "✓ Right. Steepness")]:
        page.get_by_role("radio", name=choice).check()
        expect(page.locator(".ps-why:visible")).to_contain_text(why)


def test_the_answer_boxes_judge_as_check_does(visit):
    page = visit(PLAY)
    page.get_by_label("Method").select_option("lasso")
    for label, typed, verdict in [
        ("Share", "", "○ Give your answer first."),
        ("Share", "0,2537", "✓ Right."),
        ("Share", "25.37 %", "✓ Right."),
        ("Share", "2537/10000", "✓ Right."),
        ("Share", "0.25", "✗ Not yet. Look again at: share. Give more decimals. Hint: A."),
        ("Share", "0.2537%", "✗ Not yet. Look again at: share. Hint: A."),
        (
            "Share",
            "25",
            "✗ Not yet. Look again at: share. Give a share from 0 to 1, not a percentage. Hint: A.",
        ),
        ("Share", "0.2537.", "✓ Right."),
        ("Items", "q10 q1", "✓ Right."),
        ("Items", "Q1 and Q10.", "✓ Right."),
        ("Items", "Q1, and Q10", "✓ Right."),
        ("People", "6707%", "✗ Not yet. Hint: C."),
        ("Items", "Q1", "✗ Not yet. Something is missing. Hint: B."),
        ("Items", "Q1, <b>", "✗ Not yet. Leave out: <b>. Hint: B."),
        ("People", "6,707", "✓ Right."),
        ("People", "6710", "✗ Not yet. Hint: C."),
        ("People", "many", "✗ Not yet. The answer is a number. Hint: C."),
    ]:
        form = page.locator(".ps-answer", has_text=label)
        form.get_by_label(label).fill(typed)
        form.get_by_label(label).press("Enter")
        expect(form.get_by_role("status")).to_have_text(verdict)
    expect(page.locator(".ps-needs-python")).to_have_count(1)


def test_a_verdict_goes_when_its_answer_changes(visit):
    form = visit(PLAY).locator(".ps-answer", has_text="People")
    form.get_by_label("People").fill("6707")
    form.get_by_role("button").click()
    expect(form.get_by_role("status")).to_have_text("✓ Right.")
    form.get_by_label("People").press("1")
    expect(form.get_by_role("status")).to_be_empty()
    expect(form.locator("[data-verdict]")).to_have_count(0)


def test_a_finger_drags_a_line_only_by_moving_sideways(visit):
    page = visit(PLAY, viewport={"width": 375, "height": 700}, has_touch=True)
    screen, caption = page.context.new_cdp_session(page), page.locator(".ps-caption")

    def swipe(across, down):
        page.locator(".ps-drag").evaluate("a => a.scrollIntoView({behavior: 'instant'})")
        area = page.locator(".ps-drag").bounding_box()
        x, y = area["x"] + 0.7 * area["width"], area["y"] + area["height"] / 2
        for step in range(13):
            points = [{"x": x + across * step, "y": y + down * step}] * (step < 12)
            kind = {0: "touchStart", 12: "touchEnd"}.get(step, "touchMove")
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    swipe(across=3, down=0)
    expect(caption).to_contain_text("Sample 0 at 8.")
    control(page, "Cutoff").press("Home")
    swipe(across=1, down=4)
    expect(caption).to_contain_text("Sample 0 at 1.")


CARDS = """
import plainscore as ps

alcohol = ps.datasets.alcohol_dependence().to_sample()

def draw(penalty):
    return ps.PointScore("lasso", 3, penalty).fit(alcohol).card().form(), f"Penalty {penalty}."
"""


def tick_and_change_cards(page):
    """The card at 40% has three questions, and that at 60% has two of them."""
    rows, verdict = page.locator(".questions tbody tr"), page.locator(".ps-form output")
    expect(rows).to_have_count(3)
    for row in rows.all():
        row.locator("label").last.click()
    for penalty, questions in [("60%", 2), ("40%", 3)]:
        control(page, "Penalty").select_option(label=penalty)
        expect(rows).to_have_count(questions)
        most = sum(int(row.locator("b").last.inner_text()) for row in rows.all())
        expect(verdict).to_contain_text(f"Total {most}. Risk")
    control(page, "Penalty").select_option(label="60%")
    expect(rows).to_have_count(2)
    page.get_by_role("button", name="Clear all").click()
    control(page, "Penalty").select_option(label="40%")
    expect(rows).to_have_count(3)
    expect(rows.locator(":checked")).to_have_count(0)


def test_ticks_are_kept_when_a_control_changes_the_card(browser):
    names = {}
    exec(CARDS, names)
    page = browser.new_page()
    page.set_content(static_explorer(names["draw"], penalty=["40%", "60%"]))
    page.wait_for_selector(".ps-explorer[data-ready]")
    tick_and_change_cards(page)
    page.close()


def test_a_citation_marks_its_entry(visit):
    page = visit()
    page.get_by_role("link", name="2003").click()
    page.wait_for_selector(".citation:target")
    marked = """all => all.filter(entry => getComputedStyle(entry).boxShadow != "none")
        .map(entry => entry.textContent)"""
    (entry,) = page.locator(".citation > p").evaluate_all(marked)
    assert "A third" in entry


def test_the_way_in_and_the_search_work_from_a_folder(visit):
    page = visit("index.html")
    expect(page.locator("article h1")).to_contain_text("A book for the tests")
    page = visit("search.html?q=average")
    expect(page.locator("#search-results")).to_contain_text("Straight lines")


def test_the_downloaded_notebook_gives_the_same_captions_in_jupyterlab(lab, sample):
    page = lab(sample / "_build/html/book/judging/sample.ipynb")
    follow_steps(page)
    expect(page.locator(".ps-explorer .widget-slider [disabled]").first).to_be_attached()
    assert_fills_screen(page)
    # The cell above has the only picture: the explorer left no stray figure behind.
    expect(page.locator(".jp-OutputArea img")).to_have_count(1)
    page.locator("summary", has_text="longest").click()
    expect(page.locator("blockquote", has_text="Length is not")).to_be_visible()
    expect(page.locator("blockquote", has_text="Height is the")).to_be_hidden()
    page.close()


def test_dragging_marks_samples_and_play_in_jupyterlab(lab, sample):
    page = lab(sample / "_build/html/book/judging/play.ipynb")
    drag_play_and_resample(page)
    page.close()


def test_a_card_adds_up_and_keeps_its_ticks_in_jupyterlab(lab, tmp_path):
    cell = nbformat.v4.new_code_cell(CARDS + 'ps.explore(draw, penalty=["40%", "60%"])')
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), tmp_path / "card.ipynb")
    page = lab(tmp_path / "card.ipynb")
    tick_and_change_cards(page)
    page.close()


def test_a_real_chapter_runs_in_jupyterlab_and_shows_no_markup(lab, tmp_path):
    page = lab(write_notebooks(tmp_path).written[1])
    expect(page.locator(".ps-stage svg").first).to_be_visible()
    expect(page.locator(".jp-OutputArea").get_by_text("has no answer yet").first).to_be_visible()
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    prose = "\n".join(page.locator(".jp-MarkdownOutput").all_inner_texts())
    assert "Exercise 2.1" in prose
    assert not [mark for mark in ("`", "{glue", "{term", "**", "$", ")=") if mark in prose]
    page.close()
