"""The organizer's report on their own labels, to read before launch.

A track needs no module here. One that is named after it may define any of these:

- `COLUMNS`: further columns of `labels.csv` that it reads, as optional `Column`s;
- `SETTINGS`: settings to override while auditing;
- `truth(labels)`: the rows of a perfect entry, empty where a cell is not scored;
- `ALIKE`: manifest columns; the guesses for an item come from items with the same values;
- `constant(labels)`, `prior(labels, rng)`: an entry's rows, if it has no one row an item;
- `GUESSES`: sentences that describe those two;
- `simulate(labels, skill, rng)`: checked predictions that get a share `skill` right, if
  mistakes are finer than the items of the track's tally;
- `classes(labels)`: series of class names, by title, to count;
- `subjects(labels)`: a series with the subjects, and `SUBJECTS`, the word for them;
- `oddities(labels)`: sentences on what the organizer should look at;
- `agreement(labels)`: a `Section` on the raters, or None.

`labels` is a `Labelled`, and an entry's rows are those that `entry_files.render` takes.
"""
