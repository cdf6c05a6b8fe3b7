"""So that nothing is lost: drafts of unsaved work, their recovery, and unexpected errors."""
