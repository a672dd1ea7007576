"""`python -m app`, which is how Hinter starts a copy of itself."""

from app.cli.main import main

main()
