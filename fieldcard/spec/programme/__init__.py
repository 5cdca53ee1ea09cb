"""programme.toml, read into a checked ProgrammeSpec that holds an ordinary Spec for each species."""
