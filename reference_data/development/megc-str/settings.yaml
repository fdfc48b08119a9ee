# Synthetic labels from `affectbench demo`. They describe no recording.
# Fingerprints of the synthetic files: 622239165010a7a3 dcd1b89084aba295 02daa4dbba7d30ec
demo: true
