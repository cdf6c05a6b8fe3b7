"""The Train page: data, hyperparameters, live plots and past runs."""
