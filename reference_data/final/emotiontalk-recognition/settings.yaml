# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 28ecf2f3e5ca8f01
demo: true
