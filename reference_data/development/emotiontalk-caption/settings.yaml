# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 5dfa8d88253b5084 283f6bac08e1548b
demo: true
