# The views.
