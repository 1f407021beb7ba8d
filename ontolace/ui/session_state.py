"""What one browser has chosen and typed. It stays through other pages, other people's decisions and a reload.

Streamlit forgets a widget that is not on the page, and everything at a reload. So values live in a dict,
which the server keeps, and which the address names.
"""

import copy
import threading
import uuid
from collections.abc import Callable, Collection
from typing import Any

import streamlit as st

#: The server keeps the state of so many tabs.
MOST_TABS = 200
#: The filters of the Table page, as they list every mapping.
ALL_MAPPINGS = {
    "labels": "",
    "states": ["mapped", "accepted", "reopened"],
    "origins": [],
    "scores": (0.0, 1.0),
    "verdicts": [],
}
_LOCK = threading.Lock()


@st.cache_resource(show_spinner=False)
def _kept_states() -> dict[str, dict[str, Any]]:
    return {}


def restore(user: str | None, page: str) -> None:
    """Give a new tab a copy of the state that its address names, unless that is someone else's."""
    state, asked = st.session_state, st.query_params
    if "tab" not in state:
        with _LOCK:
            old = _kept_states().get(asked.get("tab", ""), {})
            is_theirs = old.get("reviewer") == (user or asked.get("reviewer"))
            # A copy keeps its id, since a new address would add a step to the browser's history.
            state["tab"] = {"id": uuid.uuid4().hex[:16]} | (copy.deepcopy(old) if is_theirs else {})
        state["tab"] |= {key: asked[key] for key in ("alignment", "reviewer") if asked.get(key)}
    with _LOCK:
        # Of the tabs that share an address, the one that was used last is kept.
        _kept_states().pop(state["tab"]["id"], None)
        _kept_states()[state["tab"]["id"]] = state["tab"]
        for stale in list(_kept_states())[:-MOST_TABS]:
            del _kept_states()[stale]
    if user:
        state["tab"]["reviewer"] = user
    state["is new page"], state["page"] = state.get("page") != page, page


def publish() -> None:
    """Write the state's id into the address, for a reload."""
    wanted = {
        "alignment": whole().get("alignment"),
        "reviewer": whole().get("reviewer"),
        "tab": whole()["id"],
    }
    if (wanted := {key: value for key, value in wanted.items() if value}) != st.query_params.to_dict():
        st.query_params.from_dict(wanted)


def whole() -> dict[str, Any]:
    """Give what holds for every alignment."""
    values: dict[str, Any] = st.session_state["tab"]
    return values


def of_alignment() -> dict[str, Any]:
    """Give what holds for the chosen alignment."""
    values: dict[str, Any] = whole().setdefault(f"of {whole().get('alignment')}", {})
    return values


def kept(
    widget: Callable[..., Any],
    label: str,
    name: str,
    default: Any,
    store: dict[str, Any] | None = None,
    **options: Any,
) -> Any:
    """Draw a widget whose value stays under ``name``, by default with the chosen alignment."""
    state, key = st.session_state, name if store is whole() else f"{name} of {whole().get('alignment')}"
    store, changed = of_alignment() if store is None else store, options.pop("on_change", None)
    value = store[name] = _offered(store.get(name, default), options.get("options"), default)
    if state["is new page"] or key not in state or state[key] != value:
        state[key] = value

    def keep() -> None:
        store[name] = state[key]
        if changed:
            changed()

    return widget(label, key=key, on_change=keep, **options)


def _offered(value: Any, options: Collection[Any] | None, default: Any) -> Any:
    if options is None or value is None:
        return value
    if isinstance(value, list):
        return [item for item in value if item in options]
    return value if value in options else default
