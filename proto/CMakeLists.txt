# Everything that is generated before compiling, and so before linting.
add_custom_target(spanfire_generated)
