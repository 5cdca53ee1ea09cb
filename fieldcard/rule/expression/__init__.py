"""Expressions: small saved trees of arithmetic. Each use of one is a single walk over it."""
