"""The Train page: data, recipe, live plots and past runs."""
