"""What did we find, and can we trust it?"""

from pages.widgets.display import page_header

page_header("Overview", "What did we find, and can we trust it?")
