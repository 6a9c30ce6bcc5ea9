"""`python -m symbolic` is the `diceproof` command."""

from symbolic.cli.main import main

main()
