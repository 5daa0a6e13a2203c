"""Blocks as a Word file, and Plotly figures as pictures. Slow to import, so load it on use."""

import logging
from unittest.mock import patch

import matplotlib

# On import, matplotlib saves a list of the computer's fonts in its cache folder, and has no setting
# against that. Under a file no folder can exist, so it keeps the list in memory, and logs why.
with (
    patch.object(matplotlib, "get_cachedir", return_value=__file__),
    patch.object(logging.getLogger("matplotlib.font_manager"), "disabled", True),
):
    import matplotlib.font_manager
