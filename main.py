"""Starts Hinter: `python main.py ARGS` is `hinter ARGS`."""

from hinter.cli.main import main

if __name__ == "__main__":
    main()
