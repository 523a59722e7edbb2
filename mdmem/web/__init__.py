"""Serving over HTTP: the local page, and the guard that it shares with `mdmem serve --http`."""
