"""Speed measurements. docs/speed.md has the method and the results."""
