"""Python imports this at start-up, because `spanfire run` puts its folder first on PYTHONPATH.

Every interpreter that the program starts reads it, so it keeps to syntax that all of them know.
"""
import sys

if sys.hexversion < 0x030A0000:
    sys.stderr.write("spanfire: %s is not recorded; that needs Python 3.10 or later\n" % sys.executable)
else:
    import spanfire_bootstrap

    spanfire_bootstrap.start()
