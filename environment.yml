# Everything that fieldcard needs, with no administrator's rights. See docs/installing.md.
name: fieldcard
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Not the newest: pip needs a compiler for a library that has no wheel for it yet.
  - python=3.13
  - pango
  - harfbuzz
  - font-ttf-noto
  - pip
  - pip:
      - .
