"""The type of what is handed to a template."""

TemplateData = dict[str, object]  # text, numbers, lists and functions, which only a template looks inside
