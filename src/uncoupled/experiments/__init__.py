"""What the workflow's rules call. Nothing in here is public."""
