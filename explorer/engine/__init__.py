"""What a user can ask for, as cancellable jobs, and the threads that run them."""
