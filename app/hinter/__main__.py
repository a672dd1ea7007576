"""`python -m hinter`, which is how Hinter starts a copy of itself."""

from hinter.cli.main import main

main()
