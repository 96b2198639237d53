"""The dataset on disk: plan, write, commit, verify, open, publish and fetch."""
