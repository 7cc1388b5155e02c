"""One absl binary to a file: flags and printing only."""
