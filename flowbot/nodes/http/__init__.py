"""What `request` and `sendWebhook` share: writing a request, and reading its reply."""
