"""Says who may reach the dashboard."""


def has_login() -> bool:
    """Say whether Streamlit's login is configured for the dashboard."""
    import streamlit

    return bool(streamlit.secrets.load_if_toml_exists() and streamlit.secrets.get("auth"))
