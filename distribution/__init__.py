"""Locking the dependencies, and building and checking the Windows zip. See docs/starting.md."""
