# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 408294bbfd0f3983
demo: true
