"""The figures. Each function returns a Matplotlib figure."""
