"""`python -m curator` is the `curator` command."""

from curator.cli.app import main

main()
