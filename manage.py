#!/usr/bin/env python
"""The `medley` command, for use from a checkout."""

from medley_site.cli import main

if __name__ == "__main__":
    main()
