# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 1951fc514715955c d5cbe10d9ec146b0
demo: true
