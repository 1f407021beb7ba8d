"""Running, training and storing transformers. Every method uses this code."""
