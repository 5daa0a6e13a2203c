"""The parts of the manuscript, as blocks. `views.document` puts them together."""
