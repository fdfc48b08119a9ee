"""The one reading layer, for entries, labels and corpora, as people really save them."""
