"""The gates, applied to each aid as it is read from paper."""
