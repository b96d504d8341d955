"""Work for models: jobs, their browser and their guard. The hook loads this: import nothing."""
