"""Any betting rule and any number of players, by solving the rule's Markov chain."""
