"""Where blocks of targets are solved: threads or a cluster, with checkpoints."""
