import io
import re

import openpyxl
import pytest
from chat_endpoint import chat_endpoint, says
from dashboard import (
    click,
    dashboard,
    downloaded,
    enter,
    free_port,
    press,
    served,
    settled,
    shows,
    upload,
    visit,
)
from playwright.sync_api import expect
from support import KITCHEN, SHOP, classes, mapping_file, orchestra, turtle

from ontolace.core.iri import OBO


@pytest.fixture(scope="module")
def browser_page(home):
    with dashboard(home) as page:
        yield page


@pytest.fixture
def page(browser_page, workspace):
    """It must ask nothing of any other host."""
    asked = []
    browser_page.on("request", lambda request: asked.append(request.url))
    yield browser_page
    assert [url for url in asked if not url.startswith(("http://127.0.0.1:", "blob:", "data:"))] == []


def match(page, *files):
    page.goto("/")
    for label, file in zip(("Source ontology", "Target ontology", "Your curated set"), files, strict=False):
        upload(page, label, file)
    page.get_by_role("button", name="Match", exact=True).click()


def test_from_two_uploads_to_a_reviewed_file(page, workspace):
    match(page, KITCHEN, SHOP)
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Review it").click(timeout=180_000)
    for done, key in enumerate("xa"):
        expect(page.get_by_text(f"{done} decided by you")).to_be_visible()
        press(page, key)
    expect(page.get_by_text("2 decided by you")).to_be_visible()
    assert [decision.verdict for decision in workspace.decisions("kitchen-shop")] == ["reject", "accept"]

    visit(page, "Explore")
    page.get_by_text("Cypher", exact=True).click()
    answers = {"MATCH (d:Decision) RETURN d.verdict": "Rows: 2", "CREATE (n)": "The query was refused"}
    for cypher, answer in answers.items():
        page.get_by_role("textbox", name="Cypher").fill(cypher)
        page.get_by_role("textbox", name="Cypher").blur()
        settled(page)
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.get_by_text(answer)).to_be_visible()

    visit(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_text().count("\tNot\t") == 1


def test_a_crosswalk_is_started_reviewed_and_downloaded(page, workspace):
    page.goto("/")
    page.get_by_text("A crosswalk", exact=True).click()
    for label, name in (("Source ontology", "trades.csv"), ("Target ontology", "activities.csv")):
        upload(page, label, KITCHEN.with_name(name))
    click(page, "Place the codes")
    page.get_by_role("button", name="Review it").click(timeout=180_000)
    expect(page.locator(".card h3")).to_have_text("Astrologers")
    press(page, "m")
    shows(page, "1 decided by you")
    enter(page, "Search for another target", "bars")
    page.get_by_text("043 Cafés and bars").click()
    click(page, "Accept the ticked targets")
    shows(page, "2 decided by you")
    said = [(d.verdict, d.object_label) for d in workspace.decisions("trades-to-activities")]
    assert said[0] == ("no_match", "") and ("accept", "Cafés and bars") in said
    visit(page, "Export")
    with page.expect_download() as download:
        click(page, "Download")
    rows = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).active.values
    assert [*rows][-1][7] == "no target, confirmed"


def test_a_bad_upload_and_a_cancelled_match_leave_a_message_and_no_alignment(page, workspace, tmp_path):
    (tmp_path / "page.owl").write_text("<!DOCTYPE html><html></html>")
    match(page, tmp_path / "page.owl", SHOP)
    expect(page.get_by_text("this is an HTML page")).to_be_visible()
    expect(page.get_by_role("button", name=f"Remove {SHOP.name}")).to_be_visible()
    match(page, SHOP, SHOP)
    click(page, "Match it with itself")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The match was cancelled")).to_be_visible()
    assert workspace.list().runs == ()


def test_labels_stay_text_on_every_page(page, workspace, tmp_path):
    label = "<img src=http://example.invalid/a> ![b](http://example.invalid/b) **c** :red[d]"
    body = f':X a owl:Class ; rdfs:label "{label}" . :Y rdfs:subClassOf :X ; rdfs:label "{label} y" .'
    sides = turtle(tmp_path, "a", body), turtle(tmp_path, "b", body)
    workspace.import_mappings(*sides, mapping_file(tmp_path, "X = X .6", "X = Y .7"))
    page.goto("/review")
    expect(page.locator(".card h3").first).to_have_text(label)
    for name in ("Overview", "Table", "Explore", "Evaluate", "Versions", "Export", "Review"):
        visit(page, name)
        main = page.get_by_test_id("stMain")
        expect(main.locator("img, a[href*=invalid], [data-testid=stAlertContentError]")).to_have_count(0)


def test_a_table_s_download_keeps_a_label_as_text(page, workspace, tmp_path):
    sides = [turtle(tmp_path, name, ':X a owl:Class ; rdfs:label "=1+1" .') for name in "ab"]
    workspace.import_mappings(*sides, mapping_file(tmp_path, "X = X .6"))
    page.goto("/table")
    (table := page.get_by_test_id("stDataFrame")).hover()
    expect(table.get_by_role("button", name="Search")).to_be_visible()
    expect(table.get_by_role("button", name="Download")).to_have_count(0)
    with page.expect_download() as download:
        click(page, "Download as CSV")
    assert download.value.path().read_text().splitlines()[1].startswith("'=1+1,'=,'=1+1,0.6")


def test_a_release_that_costs_much_is_taken_after_a_yes(page, workspace, tmp_path):
    sides = turtle(tmp_path, "a", classes("P", "Q")), turtle(tmp_path, "b", classes("U", "V", "W"))
    workspace.import_mappings(*sides, mapping_file(tmp_path, "P = U .9", "Q = V .6"))
    page.goto("/versions")
    upload(page, "A release after b", turtle(tmp_path, "b", classes("W")))
    page.get_by_role("button", name="Update", exact=True).click()
    shows(page, "2 of the 2 accepted mappings")
    assert len(workspace.mappings("a-b")) == 2
    click(page, "Yes, take this version")
    shows(page, "is up to date, at run 2")
    for button, count in (("Undo", 2), ("Redo", 0)):
        shows(page, f"{button} {'takes back' if count else 'repeats'} the update of a-b")
        click(page, button)
        shows(page, f"{'Taken back' if count else 'Done again'}: the update")
        assert len(workspace.mappings("a-b")) == count


def test_a_release_is_uploaded_and_just_its_changes_are_reviewed(page, workspace, tmp_path):
    sides = turtle(tmp_path, "a", classes("P", "Q")), turtle(tmp_path, "b", classes("U", "V"))
    workspace.import_mappings(*sides, mapping_file(tmp_path, "P = U .9", "Q = V .6"))
    replaced = f":U owl:deprecated true ; <{OBO}IAO_0100001> :W ."
    page.goto("/versions")
    upload(page, "A release after b", turtle(tmp_path, "b", classes("U", "V", "W") + replaced))
    page.get_by_role("button", name="Update", exact=True).click()
    page.get_by_role("button", name="Review just these 1").click(timeout=180_000)
    expect(page.get_by_text("1 in the queue")).to_be_visible()
    expect(page.locator(".card h3").last).to_have_text("W")


def test_a_curated_set_goes_in_and_comes_back_with_the_decisions(page, workspace):
    curated = KITCHEN.with_name("kitchen-shop.sssom.tsv")
    match(page, KITCHEN, SHOP, curated)
    page.get_by_role("button", name="Review it").click(timeout=180_000)
    page.get_by_role("textbox", name="Only this branch").fill("Cheese")
    page.keyboard.press("Enter")
    expect(page.locator(".card h3").first).to_contain_text("heese")
    expect(page.get_by_text("Suggested for the set")).to_be_visible()
    settled(page)
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_text("1 decided by you")).to_be_visible()
    visit(page, "Export")
    expect(page.get_by_text("1 row(s) added, 0 changed, 7 unchanged")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="with the decisions").click()
    before, after = (file.read_text().splitlines() for file in (curated, download.value.path()))
    assert [line for line in after if "heese" not in line] == before != after


def test_pasted_strings_are_looked_up_picked_and_downloaded(page, workspace):
    page.goto("/lookup")
    page.get_by_role("textbox", name="Strings, one to a line").fill("lemmons\n<b>onions</b>\nlemmons")
    upload(page, "Or a new ontology", SHOP)
    page.get_by_role("button", name="Look up").click()
    expect(page.get_by_text("1 of 2 distinct strings have an answer")).to_be_visible(timeout=120_000)
    settled(page)
    page.get_by_role("combobox", name="onions").click()
    page.get_by_role("option", name="onions, red").click()
    expect(page.get_by_text("2 of 2 distinct strings have an answer")).to_be_visible()
    settled(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    rows = [line.split(",")[:2] for line in download.value.path().read_text().splitlines()[1:]]
    assert rows == [["lemmons", "SHOP:004"], ["<b>onions</b>", "SHOP:013"], ["lemmons", "SHOP:004"]]


def test_lookup_s_boxes_say_what_its_download_says(page, workspace, tmp_path):
    tools = classes("Tool", "Knife < Tool", "Mandoline < Tool", "Software")
    workspace.ingest(older := turtle(tmp_path, "a", tools))
    (tmp_path / "new").mkdir()
    workspace.ingest(turtle(tmp_path / "new", "a", tools + classes("Slicer < Tool")))
    page.goto("/lookup")
    page.get_by_role("textbox", name="Strings, one to a line").fill("slicer\nSlicer")
    page.get_by_role("textbox", name="Only this branch").fill("Tool")
    upload(page, "Or a new ontology", older)
    click(page, "Look up")
    expect(page.get_by_text("Searched a@\u20601.")).to_be_visible(timeout=120_000)

    def pick(text, answer):
        settled(page)
        (box := page.get_by_role("combobox", name=re.compile(f"Class of {text}"))).click()
        box.fill(answer)
        page.get_by_role("option", name=answer).first.click()

    def answers():
        return [line.split(",")[1] for line in downloaded(page, "Download as CSV").splitlines()[1:]]

    pick("slicer", "a:Knife")
    shows(page, "your choice for “slicer”")
    pick("Slicer", "a:Mandoline")
    shows(page, "your choice for “Slicer”")
    pick("slicer", "a:Software")
    shows(page, "is not in the branch Tool")
    assert answers() == ["a:Knife", "a:Mandoline"]
    pick("slicer", "No class")
    shows(page, "1 of 2 distinct strings")
    expect(page.get_by_text("You chose it")).to_have_count(2)
    assert answers() == ["", "a:Mandoline"]
    click(page, "Undo")
    shows(page, "2 of 2 distinct strings")
    assert answers() == ["a:Knife", "a:Mandoline"]
    for title, start in (("Excel", b"PK"), ("SSSOM", b"#")):
        page.get_by_text(title, exact=True).click()
        assert downloaded(page, f"Download as {title}", as_text=False).startswith(start)


def test_start_matches_what_it_shows_and_asks_before_it_joins_an_alignment(page, workspace, tmp_path):
    sides = turtle(tmp_path, "a", classes("Sail")), turtle(tmp_path, "b", classes("Sail"))
    workspace.import_mappings(*sides, mapping_file(tmp_path, "Sail = Sail .6"))
    page.goto("/")
    for side, file, stored in (("source", KITCHEN, "a@1"), ("target", SHOP, "b@1")):
        upload(page, f"{side.title()} ontology", file)
        page.get_by_role("combobox", name=f"Or a stored {side}").click()
        page.get_by_role("option", name=stored).click()
        expect(page.get_by_role("button", name=f"Remove {file.name}")).to_have_count(0)
    page.get_by_text("fast", exact=True).click()
    click(page, re.compile("^Match$"))
    expect(page.get_by_text("The alignment a-b exists already")).to_be_visible(timeout=120_000)
    assert len(workspace.list().runs) == 1
    click(page, "Go on with that alignment")
    expect(page.get_by_text("Undo takes back the new match of a-b")).to_be_visible(timeout=120_000)
    click(page, "Undo")
    shows(page, "Taken back")
    assert [(m.score, m.origin) for m in workspace.mappings("a-b")] == [(0.6, "imported")]


def test_a_database_that_is_down_is_named_on_every_page(page, tmp_path, monkeypatch):
    address = f"bolt://127.0.0.1:{free_port()}"
    for name, value in (("URI", address), ("PASSWORD", "secret")):
        monkeypatch.setenv(f"NEO4J_{name}", value)
    with served(tmp_path / "home") as url:
        for path in ("", "review", "lookup"):
            page.goto(f"{url}/{path}")
            error = page.get_by_test_id("stAlertContentError")
            expect(error).to_contain_text(address.rpartition("/")[2], timeout=90_000)
            expect(error).not_to_contain_text(re.compile(f"secret|Traceback|--|{tmp_path}"))


def test_a_public_address_needs_a_guard(cli):
    assert "--guarded" in cli("ui", "--host", "0.0.0.0").error


def test_a_cut_link_is_found_on_the_network_page_and_reviewed(page, workspace, tmp_path):
    orchestra(workspace, tmp_path)
    page.goto("/network")
    click(page, "Find the clusters")
    shows(page, "3 clusters. Mappings left out of them: 1.")
    with page.expect_download() as download:
        click(page, "Download as SSSOM")
    assert "semapv:MappingChaining" in download.value.path().read_text()
    assert "Oboe" in downloaded(page, "Download as a table")
    page.get_by_text("Clusters", exact=True).click()
    enter(page, "Search", "geige")
    expect(page.get_by_test_id("stGraphVizChart")).to_contain_text("Fiddle (a)")
    page.get_by_text("Mappings left out", exact=True).click()
    shows(page, "in a-c, score")
    click(page, "Review")
    # The reason is on both pages, so only the count shows that Review is there to take the key.
    shows(page, "0 decided by you")
    shows(page, "where it is the weakest link between two entities of a: Fiddle (a:Fiddle) = Violon")
    press(page, "x")
    shows(page, "1 decided by you")
    visit(page, "Network")
    shows(page, "Mappings left out of them: 0.")


def test_a_language_model_s_pass_is_started_read_and_taken_back(page, workspace, tmp_path):
    orchestra(workspace, tmp_path)
    page.goto("/review?alignment=a-c")
    page.get_by_text("Ask a language model").click()
    with chat_endpoint(lambda *_: says("reject", "<img src=x> **no**")) as server:
        enter(page, "Language model", "m")
        enter(page, "Endpoint", server.url)
        click(page, "Show what would be sent")
        shows(page, "2 call(s) would send")
        assert server.calls == []
        click(page, "Ask about these pairs")
        shows(page, "m answered 2 pair(s): 0 accepted, 2 rejected")
    shows(page, "Undo takes back the 2 verdict(s) of m")
    shows(page, "The language model m says reject: <img src=x> **no**")
    click(page, "List the verdicts")
    assert downloaded(page, "Download as CSV").count("m rejects,<img src=x> **no**") == 2
    visit(page, "Review")
    press(page, "a")
    shows(page, "It agrees with people on 0 of 1 pair(s)")
    workspace.review("a-c", [workspace.decisions("a-c")[0]], machine="later")
    page.reload()
    click(page, "Take back the last pass", twice=True)
    shows(page, "Redo repeats the 1 verdict(s) of later")
    assert list(workspace.review_session("a-c").machines()) == ["m"]
    click(page, "Take back the last pass")
    shows(page, "Redo repeats the 2 verdict(s) of m")
    assert len(workspace.mappings("a-c")) == 2
    click(page, "Redo")
    shows(page, "Undo takes back the 2 verdict(s) of m")
    assert len(workspace.mappings("a-c")) == 1
