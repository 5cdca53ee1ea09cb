"""The phone page, which holds one card or all of a programme's."""
