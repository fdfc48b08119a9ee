"""The micro-expression corpora of the MEGC challenges, such as SAMM and CAS(ME)³."""
