# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: ee2a4712bdb4020a 27b8f0ec2a07471e
demo: true
