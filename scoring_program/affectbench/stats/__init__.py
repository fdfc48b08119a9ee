"""From predictions to sums by group, and from those to scores, intervals and tests."""
