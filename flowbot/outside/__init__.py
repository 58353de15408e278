"""The real network: HTTP and SMTP."""
