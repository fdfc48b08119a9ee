"""How features become an entry's rows, for each kind of track.

A method is a module with `train`, which learns from labelled rows, and `predict`, which gives an
entry's rows.
"""
