"""Speed, as ratios within one run. `make bench` prints them as a Markdown table."""
