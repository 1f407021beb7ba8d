"""The words from which variants are made. None of them is consulted when two classes are compared."""

import re


def _listed(text: str) -> list[str]:
    return re.split(r"\s+\|\s+", text)


def _rows(text: str) -> list[list[str]]:
    return [entry.split("/") for entry in _listed(text)]


NUMBERS = _listed("one | two | three | four | five | six | seven | eight | nine | ten | eleven | twelve")
ORDINALS = _listed(
    """first | second | third | fourth | fifth | sixth | seventh | eighth | ninth | tenth | eleventh |
    twelfth"""
)
ROMAN = _listed("I | II | III | IV | V | VI | VII | VIII | IX | X | XI | XII")
#: Words that a number follows.
COUNTED = _listed(
    """type | class | grade | stage | group | level | phase | zone | size | series | form | factor | no."""
)
LINKS = _listed(
    """to | from | for | by | with | without | in | on | under | over | before | after | against | near |
    inside | outside | via"""
)
#: These name something else than the name in them.
DENIALS = _listed(
    """no {} | non-{} | not {} | without {} | {} absent | absence of {} | {}-free | former {} | pseudo-{} |
    anti-{} | fake {} | suspected {} | risk of {} | history of {} | lack of {} | {} substitute | {}-like"""
)
#: After a name, each of these takes it back.
REMARKS = _listed(
    """excluded | not present | none | negative | no | never | unlikely | suspected | in a relative |
    denies | not found | planned | cancelled | refused | resolved | imitation | spare parts | rejected |
    missing"""
)
#: The first eight are the rest of a class, and the others a class without a part.
LEFTOVERS = _listed(
    """other {} | {}, other | {} n.e.c. | {} (other) | miscellaneous {} | {} not elsewhere classified |
    all other {} | remaining {} | {} except {} | {} excluding {} | {} (excl. {}) | {} other than {}"""
)
#: These say no more than the name in them.
GENERIC = _listed(
    """{} structure | structure of {} | entire {} | {} entity | {} type | {} category | {} in general"""
)
TAGS = _listed(
    """concept | general | entity | category | class | term | generic | object | substance | product |
    finding | disorder"""
)
#: Each row is one unit.
UNITS = _rows(
    """mm/millimetre | cm/centimeter | km/kilometre | m/meter | kg/kilogram | mg/milligram | g/gram |
    ml/millilitre | l/liter | oz/ounce | lb/pound | ft/foot | in/inch | h/hour | min/minute | s/second |
    d/day | wk/week | mo/month | yr/year | V/volt | kV/kilovolt | W/watt | kW/kilowatt | MHz/megahertz |
    GB/gigabyte | MB/megabyte | %/percent"""
)
#: The prefixes of a row exclude each other.
PREFIXES = _rows(
    """hyper/hypo | pre/post/peri | intra/inter/extra | endo/exo/ecto/epi | micro/macro |
    sub/super/supra/infra | homo/hetero | over/under | up/down | in/ex/out | ab/ad | uni/bi/tri/multi |
    mono/di/poly | pro/anti"""
)
#: A pattern, and another way to spell it.
SPELLINGS = _rows(
    r"""or\b/our | er\b/re | iz/is | yz/ys | hem/haem | emia/aemia | ped/paed | \be(?=[sd])/oe | sulf/sulph
    | og\b/ogue | (?<=[a-z])c(?=[ao])/k | ph/f | ense\b/ence | (?<=e)l(?=ing|ed)/ll"""
)
GREEK = dict(
    zip(
        _listed("alpha | beta | gamma | delta | kappa | omega"),
        "\u03b1\u03b2\u03b3\u03b4\u03ba\u03c9",
        strict=True,
    )
)
SIGNS = (("+", " positive", "-positive", " (+)", " plus"), ("-", " negative", "-negative", " (-)", " minus"))
#: By language: words that exclude each other, in the same order. The first two rows are prepositions.
CONTRARIES = {
    "en": _rows(
        """with/without | before/after | left/right | upper/lower |
        inner/outer | acute/chronic | public/private"""
    ),
    "de": _rows(
        """mit/ohne | vor/nach | linker/rechter | oberer/unterer |
        innerer/äußerer | akute/chronische | öffentliche/private"""
    ),
    "fr": _rows(
        """avec/sans | avant/après | gauche/droit | supérieur/inférieur |
        interne/externe | aigu/chronique | public/privé"""
    ),
    "es": _rows(
        """con/sin | antes de/tras | izquierdo/derecho | superior/inferior |
        interno/externo | agudo/crónico | público/privado"""
    ),
    "it": _rows(
        """con/senza | prima di/dopo | sinistro/destro | superiore/inferiore |
        interno/esterno | acuto/cronico | pubblico/privato"""
    ),
    "nl": _rows(
        """met/zonder | voor/na | linker/rechter | bovenste/onderste |
        binnenste/buitenste | acute/chronische | openbare/private"""
    ),
}
