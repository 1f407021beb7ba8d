"""Says who may reach the dashboard."""

#: This is set in the environment of a dashboard that other people than its owner can reach.
IS_SHARED = "ONTOLACE_UI_IS_SHARED"


def has_login() -> bool:
    """Say whether Streamlit's login is configured for the dashboard."""
    import streamlit

    return bool(streamlit.secrets.load_if_toml_exists() and streamlit.secrets.get("auth"))
