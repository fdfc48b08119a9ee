"""Baselines that read real media and write valid entries.

Each track has a module here, found by its name, with:

- `train(corpus)`: the trained parameters, as arrays by name;
- `predict(corpus, parameters)`: an entry's rows, with the manifest's and the entry's columns;
- optionally `OPTIONS`: what `train --with NAME` may switch on, with a line about each.
"""
