"""Tables for papers, figures and pages."""
