"""Draw scales, charts and plots as SVG."""
