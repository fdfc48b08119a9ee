# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 9ae793189ae9f52e 8d27a9d6271d5331
demo: true
