"""Speed, memory and quality measurements. docs/results.md has the current figures."""
