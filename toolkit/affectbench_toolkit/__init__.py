"""What runs on people's own machines. Its public surface is the `affectbench` command."""
