"""How labels are compared."""

import re
import unicodedata

# At four bytes a character this stays under Neo4j's 8 kB limit on index keys.
MAX_TEXT = 1000

_WORD_START = re.compile(r"(?<=[^\W_])(?=[A-Z][a-z])")
_CAPITALS_START = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")


def collapse(written: str) -> str:
    """Turn each run of white space into one space."""
    return " ".join(written.split())


def split_camel_case(name: str) -> str:
    """``PVCHose`` becomes ``PVC Hose`` and ``hasURL`` ``has URL``; ``mRNA`` and ``pH`` stay whole."""
    return _CAPITALS_START.sub(" ", _WORD_START.sub(" ", name))


def spaced(written: str) -> str:
    """Put spaces between a label's words, however those were joined, and keep their case."""
    text = unicodedata.normalize("NFKC", written)
    if " " not in text:
        text = split_camel_case(text)
    return collapse(text.replace("_", " ") if text.strip("_ ") else text)


def normalise(written: str) -> str:
    """Give a label the form that the graph shares and the matcher reads."""
    return spaced(written).lower()[:MAX_TEXT].rstrip()


def is_symbol(written: str) -> bool:
    """Say whether a label is an acronym, a formula or a unit's symbol, such as MS, SCA12, Co or kg."""
    if " " in written or len(written) > 12:
        return False
    letters = [letter for letter in written if letter.isalpha()]
    capitals, small = sum(map(str.isupper, letters)), sum(map(str.islower, letters))
    is_short = capitals + small == len(letters) <= 5
    return is_short and (0 < len(letters) <= 2 or (capitals >= 2 and small <= 2))


def markdown_text(text: object) -> str:
    """Escape text for Markdown. A word joiner keeps it from becoming a link, an icon or a mention."""
    broken = re.sub(
        r"(?<=:)(?=/|[\w+\-]+[:/\[])|(?<=[@#])(?=\S)|(?<=www)(?=\.)", "\u2060", collapse(str(text))
    )
    return re.sub(r"[!#$&*+:<=>@\[-`{-~]|^-|(?<=-)-|(?<=\d)[.)](?!\S)", r"\\\g<0>", broken)
