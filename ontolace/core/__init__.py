"""The values that several packages share, text normalisation, errors, safe writing and the parsers."""
