"""Change a dataset: plan, stage each partition, and commit."""
