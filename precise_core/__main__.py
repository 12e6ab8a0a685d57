"""`python -m precise_core` is `precise`."""

from precise_core.cli import main

if __name__ == "__main__":
    main()
