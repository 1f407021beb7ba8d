"""Shows a table with a download in which text stays text. Streamlit's own download is switched off."""

import io
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ontolace.exchange.spreadsheet import write_rows

Table = Sequence[Mapping[str, Any]] | Mapping[str, Sequence[Any]]


def show_table(table: Table, name: str, **options: Any) -> Any:
    """Show rows, or columns, under a name of their own on the page. The rest is as for st.dataframe."""
    event = st.dataframe(table, hide_index=True, **options)
    st.download_button(
        "Download as CSV",
        # Streamlit calls this on a click, and not each time that it draws the page.
        partial(_as_csv, table),
        f"{name}.csv",
        key=f"download {name}",
        type="tertiary",
        icon=":material/download:",
        on_click="ignore",
    )
    return event


def _as_csv(table: Table) -> str:
    if isinstance(table, Mapping):
        rows = [list(table), *zip(*table.values(), strict=True)]
    else:
        rows = [list(table[0]), *(list(row.values()) for row in table)] if table else []
    write_rows(rows, sheet := io.StringIO())
    return sheet.getvalue()
