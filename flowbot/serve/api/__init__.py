"""The JSON API. Routes, validation and the OpenAPI document derive from its operations."""
