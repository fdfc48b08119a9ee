# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 8926463cc5ee5dea
demo: true
