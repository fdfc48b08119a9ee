"""An entry's files: finding, checking and writing them. Nothing here sees a label."""
