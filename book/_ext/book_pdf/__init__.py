"""Print the built site as one PDF: `pages` extracts the HTML, and `printing` renders it."""
