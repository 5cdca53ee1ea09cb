"""Translations: the strings that a card prints, and the PO files that hold them in other languages."""
