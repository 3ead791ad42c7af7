"""Make `python -m uncoupled` run the `uncoupled` command."""

from uncoupled.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
