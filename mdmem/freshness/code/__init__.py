"""The project's code: its files at any commit, and what each defines."""
