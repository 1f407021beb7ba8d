"""SeMRA's way from SSSOM files to one id for each thing. It runs in an environment of its own."""

import resource
import sys
import time

import bioregistry

NAMES = ["alpha", "beta", "gamma", "delta", "omega"]
# SeMRA takes only the prefixes that Bioregistry knows.
for name in NAMES:
    address = f"http://purl.obolibrary.org/obo/{name.upper()}_$1"
    bioregistry.manager.add_resource(bioregistry.Resource(prefix=name, name=name, uri_format=address))

from semra import api, inference, io  # noqa: E402


def report(what):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"SeMRA, {what}: {time.perf_counter() - started:.1f} s so far, {peak:.1f} GB", flush=True)


started = time.perf_counter()
mappings = [mapping for file in sys.argv[1:] for mapping in io.from_sssom(file)]
report(f"read {len(mappings):,} mappings")
mappings = inference.infer_reversible(api.filter_many_to_many(mappings, progress=False), progress=False)
# infer_chains is left out: it lists every path, and had not ended after ten minutes on 100,000 mappings.
report(f"gave {len(api.prioritize(mappings, NAMES, progress=False)):,} a canonical id")
