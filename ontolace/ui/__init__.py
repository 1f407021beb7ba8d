"""The dashboard, a Streamlit app over the workspace."""
