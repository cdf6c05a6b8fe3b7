"""What every other package may use: errors, jobs, safe writing, settings and wording."""
