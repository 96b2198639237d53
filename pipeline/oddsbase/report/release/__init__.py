"""A release: its versions, their metadata, and the page."""
