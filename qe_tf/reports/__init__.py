"""Results as terminal text, Markdown, CSV, LaTeX, HTML and figures."""
