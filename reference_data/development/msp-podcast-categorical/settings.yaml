# Synthetic labels from `affectbench demo`. They describe no recording.
demo: true
