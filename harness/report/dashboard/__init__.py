"""The dashboard: `index.html`, and one small script of data a host, which the page loads when the host is opened."""

from harness.report.dashboard.site import write_dashboard, write_panel

__all__ = ["write_dashboard", "write_panel"]
