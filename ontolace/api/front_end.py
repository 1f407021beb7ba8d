"""Passes on what the front ends need from the layers below. None of it is public."""

# ruff: noqa: F401

from ontolace.cypher.named import named_queries, parameter_value, parameters_of
from ontolace.cypher.query import QueryResult
from ontolace.evaluate.comparison import compare
from ontolace.evaluate.metrics import Evaluation
from ontolace.exchange.formats import read_mappings
from ontolace.exchange.spreadsheet import write_rows
from ontolace.review.hierarchy import Hierarchy
from ontolace.system.files import path_of, scratch_folder

#: This is set in the environment of a dashboard that other people than its owner can reach.
IS_SHARED = "ONTOLACE_UI_IS_SHARED"


def has_login() -> bool:
    """Say whether Streamlit's login is configured for the dashboard."""
    import streamlit

    return bool(streamlit.secrets.load_if_toml_exists() and streamlit.secrets.get("auth"))
