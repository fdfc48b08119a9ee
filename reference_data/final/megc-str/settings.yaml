# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 31fb24dadf8ddc1b
demo: true
