"""Says whether an alignment is coherent as it is now, whatever its last repair found."""

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.mapping import Outcome
from ontolace.core.text import markdown_text
from ontolace.ui import asking
from ontolace.ui.text import show_conflict, worded

_SHOWN = 20


def warn_if_incoherent(session: ReviewSession) -> None:
    if not (conflicts := session.conflicts()):
        return
    st.error(
        "The alignment is incoherent: with these mappings, some classes can have "
        "no members. Reject one mapping of each conflict."
    )
    mappings = {c.mapping.pair: c.mapping for c in session.pairs() if c.is_mapped}
    for number, conflict in enumerate(conflicts[:_SHOWN]):
        with st.expander(markdown_text(conflict.reason), expanded=len(conflicts) == 1):
            show_conflict(conflict)
            for mapping in (mappings[pair] for pair in conflict.mappings if pair in mappings):
                title = markdown_text(f"Review {worded(mapping)} ({mapping.status})")
                if st.button(
                    title, key=f"conflict {number} {mapping.claim}", type="tertiary", icon=":material/rule:"
                ):
                    asking.open_in_review(mapping.claim)
    if conflicts[_SHOWN:]:
        st.caption("There are more conflicts. They show once these are resolved.")


def show_repair(session: ReviewSession) -> None:
    pairs, checked = session.pairs(), session.run.record.coherence or {}
    removed = [candidate for candidate in pairs if candidate.outcome == Outcome.REMOVED]
    st.subheader("Coherence", anchor=False)
    is_sure = checked.get("complete") and not any(
        c.is_mapped and c.proposed not in ("", Outcome.MAPPED) for c in pairs
    )
    if session.conflicts():
        now = "**Incoherent**, as shown above."
    else:
        now = "Coherent." if is_sure else "No conflict was found, by a check that may miss some."
    repair = (
        f"Mappings left out to keep it coherent: {len(removed):,}."
        if checked.get("checked_by")
        else "It was not repaired."
    )
    st.write(f"{now} {repair}")
    for candidate in removed[:_SHOWN]:
        if candidate.conflict:
            with st.expander(markdown_text(f"Left out: {worded(candidate.mapping)}")):
                show_conflict(candidate.conflict)
