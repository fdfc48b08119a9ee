"""From checked predictions and labels to sums for each group."""
