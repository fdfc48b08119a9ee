"""Files on disk: writing them whole and private, zips, YAML, and the one walk of a folder."""
