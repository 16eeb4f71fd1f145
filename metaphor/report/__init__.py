"""report.html: one file that works offline. Python makes every view; the page only shows them."""
