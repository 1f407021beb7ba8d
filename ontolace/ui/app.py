"""The script that Streamlit runs."""

from ontolace.ui.frame import show

show()
