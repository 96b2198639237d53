"""Write a dataset: settle what is wanted, plan, stage each partition, and commit."""
