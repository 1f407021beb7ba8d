"""What reviewers see is what they decide, and every page gives the same account of it."""

import re
from urllib.parse import urljoin

import pytest
from dashboard import click, dashboard, downloaded, enter, press, settled, shows, upload, visit
from playwright.sync_api import expect
from support import A, B, classes, mapping_file, turtle

from ontolace import Decision, Verdict
from ontolace.core.iri import OBO
from ontolace.ui.export import FORMATS

LEFT = classes("Part", "Sail < Part", "Mast < Part", "Keel < Part", "Crew") + ":hoists a owl:ObjectProperty ."
RIGHT = (
    classes("Gear", "Canvas < Gear", "Spar < Gear", "Boom < Gear", "Fin < Gear", "Hand")
    + ":Gear owl:disjointWith :Hand . :raises a owl:ObjectProperty . :handles a owl:ObjectProperty ."
)
ROWS = "Sail = Canvas .55", "Mast = Boom .6", "Keel = Fin .7", "Part = Gear .9", "hoists = raises .95"


@pytest.fixture(scope="module")
def browsers(home):
    with dashboard(home) as page:
        page.goto("/")
        yield page, page.context.browser.new_page(base_url=urljoin(page.url, "/"))


@pytest.fixture
def one(browsers, workspace, tmp_path):
    sides = turtle(tmp_path, "a", LEFT), turtle(tmp_path, "b", RIGHT)
    workspace.import_mappings(*sides, mapping_file(tmp_path, *ROWS))
    browsers[0].goto("/review?reviewer=first")
    asks(browsers[0], "Sail", "Canvas")
    return browsers[0]


@pytest.fixture
def other(browsers, one):
    browsers[1].goto("/review?reviewer=second")
    yield browsers[1]
    browsers[1].goto("about:blank")


def asks(page, *labels):
    expect(page.locator(".card h3")).to_have_text(list(labels))
    settled(page)


def decided(workspace):
    return [
        (d.reviewer, d.subject.removeprefix(A), d.claim[2], d.object.removeprefix(B), d.verdict, d.comment)
        for d in workspace.review_session("a-b").recorded()
    ]


def say(workspace, reviewer, verdict, *pairs):
    decisions = [Decision(A + s, B + o, verdict) for s, o in map(str.split, pairs)]
    workspace.review("a-b", decisions, reviewer=reviewer)


def test_a_pair_and_its_comment_stay_while_a_colleague_decides_it(one, other, workspace):
    asks(other, "Mast", "Boom")
    other.get_by_role("textbox", name="Comment").fill("A boom is no mast")
    press(one, "a")
    asks(one, "Keel", "Fin")
    say(workspace, "first", Verdict.ACCEPT, "Mast Boom")
    other.keyboard.press("Tab")
    shows(other, ": accept.")
    press(other, "x")
    shows(other, "1 decided by you")
    assert decided(workspace)[-1] == ("second", "Mast", "=", "Boom", "reject", "A boom is no mast")

    press(one, "s")
    for page in (other, one):
        shows(page, "Reviewers disagree")
        asks(page, "Mast", "Boom")
    click(one, "Settle as rejected")
    expect(one.get_by_test_id("stAlertContentError")).to_contain_text("reason")
    enter(one, "Comment", "It lies flat")
    click(one, "Settle as rejected")
    shows(one, "3 decided by you")
    # The other screen still shows the dispute.
    other.get_by_role("textbox", name="Comment").fill("It stands after all")
    other.get_by_role("button", name="Settle as accepted").dispatch_event("click")
    shows(other, "first has settled this dispute meanwhile")
    assert (A + "Mast", B + "Boom") not in {mapping.pair for mapping in workspace.mappings("a-b")}
    other.get_by_role("textbox", name="Comment").fill("")
    other.keyboard.press("Enter")

    other.get_by_text("Give a second opinion").click()
    asks(other, "Sail", "Canvas")
    expect(other.get_by_text(": accept.")).to_have_count(0)


def test_ticks_stay_and_a_preview_tells_a_dispute_from_a_loss(one, workspace):
    visit(one, "Table")
    shows(one, "Shown: 5")
    one.get_by_test_id("data-grid-canvas").first.wait_for()
    settled(one)
    one.get_by_test_id("stDataFrame").first.click(position={"x": 16, "y": 52})
    shows(one, "Selected: 1")
    say(workspace, "second", Verdict.ACCEPT, "Keel Fin", "Sail Canvas")
    click(one, "Reject…")
    shows(one, "The alignment keeps its mappings. Another reviewer says otherwise of 1")
    click(one, "Reject 1")
    shows(one, "Decisions recorded: 1")
    assert decided(workspace)[2:] == [("first", "Sail", "=", "Canvas", "reject", "")]


def test_choices_outlast_other_pages_a_reload_and_going_back(one, workspace, tmp_path):
    workspace.import_mappings("a", "b", mapping_file(tmp_path, "Crew = Hand .8"), name="newer")
    visit(one, "Table")
    enter(one, "Labels contain", "keel")
    shows(one, "Shown: 1")
    visit(one, "Evaluate")
    reference = mapping_file(tmp_path, "Sail = Canvas", "Mast = Spar", name="right.tsv")
    upload(one, "Reference mappings", reference)
    shows(one, "a-b against right.tsv")
    visit(one, "Explore")
    click(one, "Part (3 below)")
    asks(one, "Part", "Gear")
    visit(one, "Start")
    one.reload()
    shows(one, "Align two ontologies")
    settled(one)
    one.go_back()
    asks(one, "Part", "Gear")
    expect(one.get_by_role("textbox", name="Reviewer")).to_have_value("first")
    visit(one, "Table")
    expect(one.get_by_role("textbox", name="Labels contain")).to_have_value("keel")
    visit(one, "Evaluate")
    shows(one, "a-b against right.tsv")
    shows(one, "1 of 2 were found")
    click(one, "Remove right.tsv")
    shows(one, "Upload a reference")
    (tmp_path / "other.tsv").write_text("subject\tobject\nhttp://example.org/x#1\thttp://example.org/y#1\n")
    upload(one, "Reference mappings", tmp_path / "other.tsv")
    expect(one.get_by_test_id("stAlertContentWarning")).to_be_visible()


def test_a_correction_is_one_act_and_one_undo(one, workspace):
    press(one, "b")
    asks(one, "Mast", "Boom")
    press(one, "z")
    asks(one, "Sail", "Canvas")
    one.get_by_role("textbox", name="Comment").fill("Same cloth")
    one.keyboard.press("Escape")
    press(one, "a")
    asks(one, "Mast", "Boom")
    assert decided(workspace) == [("first", "Sail", "=", "Canvas", "accept", "Same cloth")]

    enter(one, "Comment", "Upright")
    enter(one, "Search for another target", "spar")
    click(one, re.compile(r"^Spar \("))
    asks(one, "Mast", "Spar")
    press(one, "a")
    asks(one, "Keel", "Fin")
    assert sorted(decided(workspace))[:2] == [
        ("first", "Mast", "=", "Boom", "reject", "Upright"),
        ("first", "Mast", "=", "Spar", "accept", "Upright"),
    ]
    press(one, "z")
    asks(one, "Mast", "Boom")
    assert len(decided(workspace)) == 1

    for following in (("Keel", "Fin"), ("Part", "Gear"), ("hoists", "raises")):
        press(one, "s")
        asks(one, *following)
    enter(one, "Search for another target", "hand")
    expect(one.get_by_role("button", name=re.compile(r"^hand", re.IGNORECASE))).to_have_text(
        [re.compile("handles")]
    )


def test_one_undo_says_what_it_takes_back_does_so_once_and_is_redone(one, workspace):
    press(one, "a")
    asks(one, "Mast", "Boom")
    press(one, "x")
    shows(one, "Undo takes back rejecting Mast = Boom")
    click(one, "Learn from 2 decision")
    shows(one, "Mast = Boom, and what was learnt from it")
    visit(one, "Table")
    click(one, "Undo", twice=True)
    shows(
        one,
        "Undo takes back accepting Sail = Canvas, and what was learnt from it. Redo repeats rejecting Mast",
    )
    assert len(decided(workspace)) == 1
    click(one, "Redo")
    shows(one, "Done again: rejecting Mast = Boom")
    assert [verdict for *_, verdict, _ in decided(workspace)] == ["accept", "reject"]
    assert workspace.review_session("a-b").unlearnt() == 0


def test_the_picture_leads_into_a_branch_and_on_to_its_pairs(one, workspace):
    say(workspace, "first", Verdict.ACCEPT, "Keel Fin")
    visit(one, "Overview")
    expect(one.locator(".picture path")).to_have_count(4)
    expect(one.get_by_role("button", name="Fin: 1 of 1 mapped, 1 accepted")).to_be_visible()
    click(one, "Table: Mast")
    shows(one, "Shown: 1")
    visit(one, "Overview")
    click(one, "Canvas: 1 of 1 mapped")
    asks(one, "Sail", "Canvas")
    shows(one, "1 to review. The whole queue has 4")
    press(one, "a")
    shows(one, "Outside it, 3 pair(s) are open")


def test_the_browser_s_dark_mode_is_followed(one):
    for scheme, colour in (("dark", r"rgb\(\d\d?, "), ("light", r"rgb\(2\d\d, ")):
        one.emulate_media(color_scheme=scheme)
        one.reload()
        expect(one.get_by_test_id("stApp")).to_have_css("background-color", re.compile(colour))


def test_every_format_is_downloaded(one):
    visit(one, "Export")
    titles = one.get_by_role("radiogroup", name="Format").locator("[data-testid=stMarkdownContainer]")
    expect(titles.first).to_have_text("SSSOM")
    for title, (ending, _) in zip(titles.all(), FORMATS.items(), strict=True):
        title.click()
        expect(one.get_by_role("radio", checked=True)).to_have_accessible_name(
            re.compile(f"^{title.inner_text()}")
        )
        if ending in (".usagi.csv", ".source_to_concept_map.csv"):
            expect(one.get_by_test_id("stAlertContentError")).to_contain_text("OMOP")
            continue
        shows(one, f"as a-b{ending}")
        content = downloaded(one, "Download", as_text=False)
        assert content.startswith(b"PK") if ending == ".xlsx" else b"Canvas" in content, ending


def test_incoherence_is_told_until_it_is_mended_and_the_button_counts_the_file(one, workspace):
    say(workspace, "first", Verdict.ACCEPT, "Part Gear")
    enter(one, "Search for another target", "hand")
    click(one, re.compile(r"^Hand \("))
    asks(one, "Sail", "Hand")
    press(one, "a")
    shows(one, "What you accepted makes the alignment incoherent")
    press(one, "z")
    asks(one, "Sail", "Canvas")
    say(workspace, "first", Verdict.ACCEPT, "Keel Hand")
    workspace.learn("a-b")
    for name in ("Overview", "Export"):
        visit(one, name)
        shows(one, "The alignment is incoherent")
    say(workspace, "first", Verdict.REJECT, "Keel Hand")
    one.get_by_role("combobox", name="Status").click()
    one.get_by_role("option", name="rejected").click()
    one.keyboard.press("Escape")
    shows(one, "Download 0 mappings and 1 other row")
    expect(one.get_by_text("The alignment is incoherent")).to_have_count(0)
    with one.expect_download() as download:
        click(one, "Download")
    assert len([line for line in download.value.path().read_text().splitlines() if line[0] != "#"]) == 2


def test_a_release_has_one_count_and_a_restore_is_previewed(one, workspace, tmp_path):
    say(workspace, "first", Verdict.REJECT, "Keel Fin")
    merged = f":Boom owl:deprecated true ; <{OBO}IAO_0100001> :Spar ."
    workspace.update("a-b", target=turtle(tmp_path, "b", RIGHT + merged))
    for _ in range(2):
        visit(one, "Versions")
        shows(one, "Needs review (1)")
        click(one, "Review just these 1")
        asks(one, "Mast", "Spar")
        press(one, "s")
        shows(one, "that you skipped")
    say(workspace, "first", Verdict.ACCEPT, "Mast Spar")
    visit(one, "Versions")
    shows(one, "By reviewers (2)")
    one.get_by_role("tab", name="Removed (1)").click()
    assert "Mast,'=,Boom" in downloaded(one, "Download as CSV")
    click(one, "Restore that run")
    shows(one, "Held back (1)")
    click(one, "Restore run 1")
    shows(one, "restores run 1")
    assert {m.object for m in workspace.mappings("a-b") if m.subject == A + "Mast"} == {B + "Boom"}
    visit(one, "Review")
    shows(one, "4 in the queue")
    click(one, "Undo")
    shows(one, "Redo repeats restoring run 1")
    assert {m.object for m in workspace.mappings("a-b") if m.subject == A + "Mast"} == {B + "Spar"}


def test_explore_reaches_every_class_and_reads_numbers_as_numbers(one, workspace, tmp_path):
    ropes = (
        classes(*(f"Rope{n:02} < Part" for n in range(30)))
        + ":Part owl:equivalentClass :Piece . :Piece a owl:Class ."
    )
    workspace.update("a-b", source=turtle(tmp_path, "a", LEFT + ropes))
    workspace.review("a-b", [Decision(A + "Sail", B + "Gear", Verdict.ACCEPT, "<")])
    visit(one, "Explore")
    click(one, re.compile(r"Part \("))
    click(one, "Next")
    # Gear's side already has a button that starts with "Sail", and opens Review.
    click(one, re.compile("Sail$"))
    asks(one, "Sail", "Canvas")
    expect(one.get_by_role("button", name="Sail is narrower than Gear (accepted)")).to_have_count(1)
    enter(one, "Search b", "rais")
    shows(one, "raises (object property)")
    enter(one, "Search b", "example")
    shows(one, "No class or property has these words")
    one.get_by_text("Cypher", exact=True).click()
    one.get_by_role("textbox", name="Cypher").fill(
        "MATCH ()-[m:MAPS_TO]->() WHERE m.score > $min RETURN m.score"
    )
    one.get_by_role("textbox", name="Cypher").blur()
    enter(one, "min", "0.8")
    click(one, "Run")
    shows(one, "Rows: 2")
    one.get_by_role("textbox", name="Cypher").fill("MATCH ()-[m:MAPS_TO]->() RETURN m")
    one.get_by_role("textbox", name="Cypher").blur()
    expect(one.get_by_role("textbox", name="min")).to_have_count(0)
    click(one, "Run")
    expect(one.get_by_test_id("stGraphVizChart")).to_contain_text("Canvas")


def test_pairs_that_differ_in_the_same_words_are_decided_together(one, workspace, tmp_path):
    names = "Bow", "Stern", "Deck"
    sides = [
        turtle(tmp_path, side, "".join(f':{n} a owl:Class ; rdfs:label "{n} {word}" .' for n in names))
        for side, word in (("c", "rope"), ("d", "line"))
    ]
    rows = (f"http://example.org/c#{n}\thttp://example.org/d#{n}\t0.6\n" for n in names)
    (file := tmp_path / "ropes.tsv").write_text("subject\tobject\tscore\n" + "".join(rows))
    workspace.import_mappings(*sides, file)
    one.goto("/review?alignment=c-d&reviewer=first")
    shows(one, "These 3 pairs differ only in rope / line")
    for left in (2, 3):
        settled(one)
        one.get_by_text("Deck rope = Deck line").click()
        shows(one, f"Accept all ({left})")
        one.reload()
    click(one, "Accept all (3)")
    shows(one, "Nothing is left")
    assert workspace.review_session("c-d").rules() == {"rope / line": True}
