"""Figures, and the release with its page."""
