"""Rules on tool calls: reading a call, matching it, and knowing which rules the user trusts."""
