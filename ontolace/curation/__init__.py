"""Users' own mapping files: to check, import, extend and write back."""
