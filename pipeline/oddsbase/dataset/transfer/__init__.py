"""Find a published release, and download it."""
