"""What the workflow's rules call. docs/development.md follows one number through it."""
