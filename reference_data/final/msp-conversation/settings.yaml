# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 99e12aca3312915b
demo: true
