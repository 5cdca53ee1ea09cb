"""The page that `fieldcard open` serves. This is the only package that knows HTTP."""
