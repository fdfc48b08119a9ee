# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 2072adfdace2c4ac
demo: true
