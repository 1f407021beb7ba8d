"""What the heading of a column in a table of terms says about its role."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ontolace.core.errors import InputError
from ontolace.core.parsers.tables import heading
from ontolace.core.text import split_camel_case

SCOPES = ("exact", "related", "broad", "narrow")
#: Each role's usual headings, the most telling first.
_NAMES = {
    "id": "id iri uri curie termid classid conceptid identifier",
    "code": "code notation",
    "label": "label preflabel preferredlabel name term rdfslabel",
    "synonyms": "synonyms synonym altlabel altlabels aliases alternativeterm iao0000118",
    **{s: f"{s}synonyms {s}synonym oboinowlhas{s}synonym has{s}synonym" for s in SCOPES},
    "parent": "parent parents parentid parentids subclassof isa broader sc",
    "definition": "definition definitions description iao0000115",
    "obsolete": "obsolete deprecated isobsolete owldeprecated",
    "status": "status",
    "replaced_by": "replacedby isreplacedby termreplacedby iao0100001",
    "type": "type",
    "depth": "level depth lvl hierarchylevel ebene niveau nivel livello taso",
}
_ROLE_OF = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
#: Failing those, one word of a heading tells its role. An earlier line here holds over a later one.
_WORDS = {
    "ignore": r"exclu\w*|seq|sequence|order|sort\w*|row|date|url|link",
    "context": r"inclu\w*|notes?|examples?|units?|comments?|remarks?",
    "parent": r"parents?|broader|\w*übergeordnet\w*|père|padre",
    "path": r"path|breadcrumbs?|hierarchy|pfad",
    "synonyms": r"synonyms?|synonyme|alias(es)?|alt|alternative|short|abbrev\w*|kurz\w*",
    "code": r"\w*codes?|notation|nr|no|num|number|nummer|numéro|c[oó]digo|codice|kode?|koodi|schlüssel",
    "id": r"(item|concept|term|unique)?ids?|identifier|key|uri|iri",
    "label": r"titles?|labels?|names?|term|text|titel|\w*bezeichnung|libell[eé]|intitul[eé]|nom|nombre|nome"
    r"|t[ií]tulo|denominaci[oó]n|naam|namn|navn|nimi|nimike|nazwa",
    "definition": r"desc\w*|defini\w*|beschreibung|omschrijving",
}
ROLES = (*(role for role in _NAMES), "level", "path", "context", "ignore")
_LEVEL = re.compile(
    r"(level|lvl|tier|l)\d+|.*(section|division|group|class|chapter|sector|category|segment|family|major|minor"
    r"|broad|detailed|block|heading|industry|commodity).*"
)
_LANGUAGES = "ar bg ca cs cy da de el en es et eu fi fr ga he hr hu is it ja ko"
_LANGUAGES += " lt lv mt nb nl nn pl pt ro ru se sk sl sr sv tr uk zh"
_TAGGED = re.compile(rf"(?i)(.+?)[\s_@.:(\[-]+((?:{_LANGUAGES.replace(' ', '|')})(?:-[a-z]{{2}})?)[)\]]?")


class Heading(NamedTuple):
    """``role`` is empty if the heading says nothing. The lower the ``rank``, the surer the role."""

    role: str = ""
    rank: int = 99
    language: str = ""
    #: Whether it may name a level of a hierarchy, as "Major group" does.
    is_level: bool = False

    @property
    def is_usual(self) -> bool:
        return self.rank < _BY_WORD


_BY_WORD = 50


@lru_cache(maxsize=4096)
def read_heading(written: str) -> Heading:
    """A property's IRI counts as its last part, and a language tag may follow the name."""
    written = re.sub(r"^\w+://\S*[#/]|^skos:", "", written[:200])
    if usual := _ROLE_OF.get(heading(written)):
        return Heading(*usual)
    if (tagged := _TAGGED.fullmatch(written)) and (plain := read_heading(tagged[1])).role not in (
        "",
        "id",
        "code",
    ):
        return plain._replace(language=tagged[2].lower())
    words = re.findall(r"[^\W\d_]+", split_camel_case(written).lower())
    is_level = bool(_LEVEL.fullmatch(heading(written)) or re.search(r"(?i)(level|lvl|tier)[ _]?\d", written))
    roles = [role for role, pattern in _WORDS.items() if any(re.fullmatch(pattern, word) for word in words)]
    # "Code description" is no code.
    texts = [role for role in roles if role not in ("code", "id")]
    is_text_last = bool(texts and re.fullmatch(_WORDS[texts[-1]], words[-1]))
    role = next(iter(texts if is_text_last else roles), "")
    return Heading(role, _BY_WORD if role else 99, "", is_level)


def stated_columns(given: Mapping[str, str | Sequence[str]]) -> tuple[str, ...]:
    """Check the roles that a user has given, and write each as ``ROLE=HEADING``."""
    stated = []
    for written, headings in given.items():
        name = heading(written)
        role = next((role for role in ROLES if heading(role) == name), None) or _ROLE_OF.get(name, [""])[0]
        if not (role := role or {"title": "label"}.get(name, "")):
            raise InputError(f"A column has no role {written!r}. The roles are {', '.join(ROLES)}")
        stated += [f"{role}={one.strip()}" for one in ([headings] if isinstance(headings, str) else headings)]
    return tuple(stated)
