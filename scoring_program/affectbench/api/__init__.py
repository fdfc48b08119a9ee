"""What `import affectbench` offers: loading, scoring, mistakes, comparing and writing entries."""
