# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: e808d213ea3a4c7c a3d319d104dcd647 e38c1e4b795bfeb2
demo: true
