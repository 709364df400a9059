"""`python -m hinkit`."""

from hinkit.cli.main import main

if __name__ == "__main__":
    main()
