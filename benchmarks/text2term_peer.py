"""Runs in text2term's own environment: text2term_peer.py OWL CACHE [STRINGS].

Without strings it only caches.
"""

import json
import sys
from pathlib import Path

import text2term

if __name__ == "__main__":
    owl, cache, *strings = sys.argv[1:]
    name = Path(owl).stem
    if not strings:
        text2term.cache_ontology(owl, name, cache_folder=cache)
        sys.exit()
    texts = json.loads(Path(strings[0]).read_text())
    frame = text2term.map_terms(
        texts, name, use_cache=True, cache_folder=cache, max_mappings=5, min_score=0, excl_deprecated=True
    )
    found = {text: list(rows["Mapped Term IRI"]) for text, rows in frame.groupby("Source Term")}
    print(json.dumps([found.get(text, []) for text in texts]))
