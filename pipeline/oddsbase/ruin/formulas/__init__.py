"""Two and three towers by formula: a whole total at once, or one state of any size."""
