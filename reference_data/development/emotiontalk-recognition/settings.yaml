# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 365004759f446f2c 945972e4144c1abb
demo: true
