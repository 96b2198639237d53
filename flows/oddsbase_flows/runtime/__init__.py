"""What the flows run on: the run itself, its workers, the server, the schedule and signals."""
