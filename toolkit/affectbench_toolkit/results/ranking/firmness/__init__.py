"""How firm a ranking is: under other scores, in subgroups, and against the labels."""
