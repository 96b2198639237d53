"""Publish a dataset as a release, and fetch one."""
