"""The parts that pages are made of. They ask, call the package and show; they compute nothing."""
