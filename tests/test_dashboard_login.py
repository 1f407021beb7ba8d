from dashboard import click, dashboard, free_port, press, shows
from identity_provider import identity_provider
from playwright.sync_api import expect
from support import classes, mapping_file, turtle


def test_the_identity_provider_names_the_reviewer(workspace, home, tmp_path):
    sides, port = (turtle(tmp_path, "a", classes("P")), turtle(tmp_path, "b", classes("U"))), free_port()
    workspace.import_mappings(*sides, mapping_file(tmp_path, "P = U .6"))
    with identity_provider("first@example.org") as metadata:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit" / "secrets.toml").write_text(
            f'[auth]\nredirect_uri = "http://127.0.0.1:{port}/oauth2callback"\ncookie_secret = "{"s" * 32}"\n'
            f'client_id = "ontolace"\nclient_secret = "any"\nserver_metadata_url = "{metadata}"\n'
        )
        with dashboard(home, port, tmp_path) as page:
            page.goto("/review?reviewer=second")
            click(page, "Log in")
            shows(page, "Align two ontologies")
            page.goto("/review?reviewer=second")
            shows(page, "Reviewer: first@example.org")
            expect(page.get_by_role("textbox", name="Reviewer")).to_have_count(0)
            shows(page, "0 decided by you")
            press(page, "a")
            shows(page, "Nothing is left")
    assert [decision.reviewer for decision in workspace.decisions("a-b")] == ["first@example.org"]
