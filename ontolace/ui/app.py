"""The script that Streamlit runs."""

import gc

from ontolace.ui.frame import show

# A page builds objects for every pair, and by default the collector would then go through the ontologies too.
gc.set_threshold(50_000)
show()
