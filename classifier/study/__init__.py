"""Three models on one cohort: training, judging, explaining, using and saving them."""
