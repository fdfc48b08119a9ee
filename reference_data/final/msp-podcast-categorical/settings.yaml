# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: c3f6c251eea45be8
demo: true
