"""The picture of an alignment: the branches of both hierarchies, and bands for the mappings between them."""

from html import escape
from pathlib import Path

import streamlit as st
from streamlit.components.v2 import component

from ontolace.api.review_session import ReviewSession
from ontolace.core.text import markdown_text
from ontolace.review.branches import SHOWN, BranchMap, BranchSummary
from ontolace.ui import asking, session_state

#: A branch's height with its gap, and that of all bands which leave the busiest one, in pixels.
_ROW, _THICKEST = 52, 40
_SCRIPT = """export default function ({data, parentElement, setTriggerValue}) {
  const root = parentElement.querySelector("#root");
  root.innerHTML = data;
  root.onclick = (event) => {
    const button = event.target.closest("button[data-act]");
    if (button && event.detail < 2) setTriggerValue("clicked", {...button.dataset});
  };
  root.onmouseover = root.onmouseleave = (event) => {
    const place = event.target.closest("[data-place]")?.dataset.place;
    for (const band of root.querySelectorAll("path"))
      band.classList.toggle("lit", band.classList.contains(place));
  };
}"""
_draw = component(
    "branches", html='<div id="root"></div>', css=Path(__file__).with_suffix(".css").read_text(), js=_SCRIPT
)

#: A side, one of its classes, and how many of that one's largest branches are passed over.
Place = tuple[int, str, int]


def show_picture(session: ReviewSession) -> None:
    trail: list[Place] = session_state.of_alignment().setdefault("trail", [])
    trail[:] = [
        place for place in trail if not place[1] or place[1] in session.hierarchies[place[0]].entities
    ]
    side, iri, start = trail[-1] if trail else (0, "", 0)
    found = session.branches(side, iri, start)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        _trail(session, trail)
        for page in ("review", "table") if iri else ():
            if st.button(f"Open in {page.title()}"):
                _open(session, side, iri, page)
    html = _html(found, (session.run.source, session.run.target))
    if clicked := _draw(data=html, key="picture", on_clicked_change=lambda: None).clicked:
        end, branch = int(clicked["side"]), clicked["iri"]
        if clicked["act"] != "down":
            _open(session, end, branch, clicked["act"])
        trail.append((end, branch, 0) if branch else (end, iri, start * (end == side) + SHOWN))
        st.rerun()


def _trail(session: ReviewSession, trail: list[Place]) -> None:
    titles = [
        "Smaller branches" if start else session.hierarchies[side].entities[iri].label
        for side, iri, start in trail
    ]
    for depth, title in enumerate(["Whole alignment", *titles] if trail else ()):
        st.button(
            markdown_text(title),
            key=f"trail {depth}",
            type="tertiary",
            icon=":material/chevron_right:" if depth else ":material/home:",
            on_click=trail.__delitem__,
            args=(slice(depth, None),),
        )


def _open(session: ReviewSession, side: int, iri: str, page: str) -> None:
    asking.narrow_to(None)
    session_state.of_alignment().update({"under": session.branch_name(side, iri), "unmapped": False})
    if page == "table":
        session_state.of_alignment().update(session_state.ALL_MAPPINGS)
    st.switch_page(st.session_state["pages"][page])


def _html(found: BranchMap, versions: tuple[str, str]) -> str:
    titles = [f"<b>{escape(version)}</b>" for version in versions]
    left, right = (
        "".join(_branch(one, side, n) for n, one in enumerate(found.sides[side])) for side in (0, 1)
    )
    legend = "".join(
        f'<span><i class="{kind}"></i>{words}</span>'
        for kind, words in (("reviewed", "Mapped and accepted"), ("mapped", "Mapped"), ("bar", "Not mapped"))
    )
    return (
        f'<div class="picture">{titles[0]}<span></span>{titles[1]}'
        f"<div>{left}</div>{_bands(found)}<div>{right}</div></div>"
        f'<p class="legend">{legend}<span>A wider band has more mappings. Click a branch to go in.</span></p>'
    )


def _branch(branch: BranchSummary, side: int, place: int) -> str:
    def button(act: str, name: str, content: str) -> str:
        does = (
            f'data-act="{act}" data-side="{side}" data-iri="{escape(branch.iri)}"'
            if branch.iri or branch.has_children
            else "disabled"
        )
        return f'<button {does} title="{escape(name)}" aria-label="{escape(name)}">{content}</button>'

    figures = f"{branch.mapped:,} of {branch.classes:,} mapped" + f", {branch.reviewed:,} accepted" * bool(
        branch.reviewed
    )
    bar = "".join(
        f'<i class="{kind}" style="width: {count / branch.classes:.1%}"></i>'
        for kind, count in (("mapped", branch.mapped), ("reviewed", branch.reviewed))
    )
    arrow = " &rsaquo;" * branch.has_children
    content = f"<span>{escape(branch.label)}{arrow}</span><small>{figures}</small>"
    buttons = [button("down" if branch.has_children else "review", f"{branch.label}: {figures}", content)]
    buttons += [
        button(page.lower(), f"{page}: {branch.label}", page) for page in ("Review", "Table") if branch.iri
    ]
    buttons.append(f'<span class="bar">{bar}</span>')
    return f'<div class="branch" data-place="p{side}-{place}">{"".join(buttons)}</div>'


def _bands(found: BranchMap) -> str:
    """A branch's bands lie on top of each other, around its middle. That to its best match stands out."""
    overlap = {
        ends: n / sum(found.sides[side][ends[side]].mapped for side in (0, 1))
        for ends, n in found.bands.items()
    }
    best = {(side, ends[side]): ends for ends in sorted(overlap, key=overlap.__getitem__) for side in (0, 1)}
    totals = [
        [
            sum(n for ends, n in found.bands.items() if ends[side] == place)
            for place in range(len(found.sides[side]))
        ]
        for side in (0, 1)
    ]
    scale = _THICKEST / max([3, *totals[0], *totals[1]])
    tops = [
        [(place + 0.5) * _ROW - 2 - total * scale / 2 for place, total in enumerate(side)] for side in totals
    ]
    paths = []
    for (one, other), count in sorted(found.bands.items()):
        a, b, width = tops[0][one], tops[1][other], max(count * scale, 0.7)
        tops[0][one], tops[1][other] = a + count * scale, b + count * scale
        c, d = a + width, b + width
        outline = f"M0 {a:.1f}C50 {a:.1f} 50 {b:.1f} 100 {b:.1f}V{d:.1f}C50 {d:.1f} 50 {c:.1f} 0 {c:.1f}Z"
        title = f"{count:,} mapping(s) from {found.sides[0][one].label} to {found.sides[1][other].label}"
        kinds = f"p0-{one} p1-{other}" + " best" * ((one, other) in best.values())
        paths.append(f'<path class="{kinds}" d="{outline}"><title>{escape(title)}</title></path>')
    height = _ROW * max(1, *map(len, found.sides))
    return (
        f'<svg viewBox="0 0 100 {height}" preserveAspectRatio="none" height="{height}">{"".join(paths)}</svg>'
    )
