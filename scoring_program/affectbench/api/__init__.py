"""What `import affectbench` offers: loading, scoring, comparing and writing entries."""
