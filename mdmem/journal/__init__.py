"""The private record of what happened in sessions. Hooks import `entries`, `capture` and `files`: keep those light."""
