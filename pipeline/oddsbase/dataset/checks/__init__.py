"""Check a dataset: its files against the manifest, and its rows against their tables."""
