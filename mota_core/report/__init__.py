"""What people read: exported tables, figures, the HTML report and the page that steps through a search."""
